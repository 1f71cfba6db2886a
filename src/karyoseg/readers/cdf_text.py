"""The text form of a CDF: sections of `Key=value` lines, and a line for each cell."""

import re

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.readers.cdf_units import GENOTYPING_UNIT, Units
from karyoseg.readers.limits import MAX_WHOLE_BYTES
from karyoseg.readers.source import Source, decode

_FIELDS = ("X", "Y", "PBASE", "TBASE")
_KEYS = ("Name", "UnitType", "NumberBlocks", "NumCells", "Cols", "Rows", "NumberOfUnits")
_BASES = {chr(code): code for code in range(32, 127)}
_LARGEST_SIDE = 65_535


def read_text_cdf(source: Source) -> Units:
    keys, cells = _scan(source)
    sections = _sections(keys)
    chip = sections.filter(title="[Chip]").drop_nulls(["Cols", "Rows", "NumberOfUnits"])
    if chip.is_empty() or max(chip["Cols"][0], chip["Rows"][0]) > _LARGEST_SIDE:
        raise _damaged(source, "no [Chip] section gives Cols, Rows and NumberOfUnits", 1)
    is_unit = pl.col("title").str.contains(r"^\[Unit\d+\]$")
    is_block = pl.col("title").str.contains(r"^\[Unit\d+_Block\d+\]$")
    sections = sections.with_columns(unit=is_unit.cum_sum().cast(pl.Int64) - 1, is_block=is_block)
    sections = sections.with_columns(block=is_block.cum_sum().over("unit").cast(pl.Int64) - 1)
    units, blocks = sections.filter(is_unit), sections.filter(is_block)
    owners = np.searchsorted(sections["line"], cells["line"]) - 1
    kept = sections["is_block"].to_numpy()[owners]
    cells, owners = cells.filter(kept), owners[kept]

    _require(source, blocks, blocks["unit"] >= 0, "this block is in no unit")
    _require(
        source,
        cells,
        cells.select(pl.all_horizontal(pl.all().is_not_null())).to_series(),
        "this is no cell",
    )
    found = np.bincount(owners, minlength=sections.height)[sections["is_block"].to_numpy()]
    _require(source, blocks, blocks["NumCells"] == found, "this block lacks its stated cells")
    block_counts = np.bincount(blocks["unit"], minlength=units.height)
    _require(
        source, units, units["NumberBlocks"] == block_counts, "this unit lacks its stated blocks"
    )
    if units.height != chip["NumberOfUnits"][0]:
        problem = f"the file has {units.height:,} units, not {chip['NumberOfUnits'][0]:,}"
        raise _damaged(source, problem, sections["line"][-1])
    # Expression units are called NONE, and their block has the name.
    first_blocks = units.select("unit").join(
        blocks.filter(block=0), "unit", "left", maintain_order="left"
    )
    names = units["Name"].replace("NONE", None).fill_null(first_blocks["Name"]).fill_null("")
    return Units(
        tuple(chip["Name"].drop_nulls()),
        chip["Cols"][0],
        chip["Rows"][0],
        names.alias("name"),
        units["UnitType"].eq_missing(GENOTYPING_UNIT).to_numpy(),
        block_counts,
        *(sections[name].to_numpy()[owners] for name in ("unit", "block")),
        *(cells[name].to_numpy() for name in _FIELDS),
    )


def _scan(source: Source) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The section titles and keys that matter, and the cells, each with its line."""
    keys, cells, header = (
        [],
        [_cells(pl.DataFrame(schema={"line": pl.Int64, "text": pl.String}), list(_FIELDS))],
        None,
    )
    line, size = 1, 0
    for block in source.blocks(0):
        if (size := size + len(block)) > MAX_WHOLE_BYTES:
            raise source.error(f"it holds over {MAX_WHOLE_BYTES >> 30} GB, the limit.")
        text = pl.Series([decode(block)]).str.split("\n")[0].str.strip_chars(" \r")
        lines = text.to_frame("text").with_columns(line=pl.int_range(line, line + len(text)))
        line += len(text) - 1
        headers = lines.filter(text.str.contains(r"^CellHeader=.*\bPBASE\b"))
        if header is None and headers.height:
            header = headers["text"][0]
            if not set(_FIELDS) <= set(re.split("[=\t]", header)[1:]):
                raise _damaged(source, "the cells lack X, Y or TBASE", headers["line"][0])
        _require(
            source,
            headers,
            headers["text"].eq_missing(header),
            "this header differs from the first",
        )
        wanted = lines.filter(text.str.contains(rf"^(\[|({'|'.join(_KEYS)})=)"))
        if wanted.is_empty() and len(block) > 1 << 20:
            raise _damaged(source, "no section follows for a megabyte", lines["line"][0])
        keys.append(wanted)
        if header is not None:
            cells.append(_cells(lines, re.split("[=\t]", header)[1:]))
    return pl.concat(keys), pl.concat(cells)


def _cells(lines: pl.DataFrame, headings: list[str]) -> pl.DataFrame:
    """The fields of each cell's line, null where they are unfit."""
    fields = pl.col("text").str.replace(r"^[^=]*=", "").str.split("\t")
    x, y, probe, target = (
        pl.col("text").list.get(headings.index(name), null_on_oob=True).alias(name)
        for name in _FIELDS
    )
    return (
        lines.filter(pl.col("text").str.contains(r"^Cell\d+="))
        .with_columns(fields)
        .select(
            "line",
            *(place.cast(pl.UInt16, strict=False) for place in (x, y)),
            *(
                b.replace_strict(_BASES, default=None, return_dtype=pl.UInt8)
                for b in (probe, target)
            ),
        )
    )


def _sections(keys: pl.DataFrame) -> pl.DataFrame:
    """One row a section: its line, its title and its keys."""
    text = pl.col("text")
    values = {key: text.str.extract(f"^{key}=(.*)$") for key in _KEYS}
    numbers = {key: values[key].cast(pl.UInt32, strict=False) for key in _KEYS if key != "Name"}
    return (
        keys.with_columns(section=text.str.starts_with("[").cum_sum(), **values | numbers)
        .group_by("section", maintain_order=True)
        .agg(pl.first("line"), pl.col(_KEYS).drop_nulls().first(), title=text.first())
    )


def _require(source: Source, rows: pl.DataFrame, sound: pl.Series, problem: str) -> None:
    faulty = rows.filter(~sound.fill_null(False))
    if faulty.height:
        raise _damaged(source, problem, faulty["line"][0])


def _damaged(source: Source, problem: str, line: int) -> KaryosegError:
    return source.error(f"{problem}. The file is truncated or corrupt; copy it again.", line)
