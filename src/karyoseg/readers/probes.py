"""Probe names and their positions: a NetAffx CSV, an Illumina manifest or any plain table."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.readers.cells import to_numbers
from karyoseg.readers.headings import CHROMOSOME, GC, PROBE, key
from karyoseg.readers.limits import MAX_POSITION
from karyoseg.readers.positions import PLACE, in_bases, unit_of
from karyoseg.readers.source import Source, visible_entries
from karyoseg.readers.stated import agreed_build, build_in, stated_build
from karyoseg.readers.text import Table, find_table, headerless_table

_COLUMNS = ("name", "chromosome", "position", "gc")
_FRAGMENT = re.compile("frag(ment)?(len|enzyme)")


@dataclass(frozen=True, eq=False)
class ProbeTable:
    """`frame` has one row a name: `name chromosome position gc fragment_lengths`.

    Chromosomes are the file's own labels. `fragment_lengths` lists one length an enzyme, in the
    order of `enzymes`, null where unknown. `gc` is a fraction.
    """

    path: Path
    frame: pl.DataFrame
    build: str | None = None
    chip_types: tuple[str, ...] = ()
    enzymes: tuple[str, ...] = ()

    @cached_property
    def _index(self) -> tuple[pl.Series, pl.Series]:
        """The names as categories, which polars looks up by hash, and each category's row."""
        names = self.frame["name"].cast(pl.Categorical(pl.Categories.random()))
        rows = pl.repeat(
            None, int(names.to_physical().to_numpy().max()) + 2, dtype=pl.UInt32, eager=True
        )
        return names, rows.scatter(names.to_physical(), np.arange(len(names), dtype=np.uint32))

    def rows_of(self, names: pl.Series) -> pl.Series:
        """The row of each name, null where it is absent."""
        known, rows = self._index
        return rows.gather(names.cast(known.dtype).to_physical().clip(upper_bound=len(rows) - 1))


def read_probe_table(path: Path) -> ProbeTable:
    """One file, or a folder of them: NetAffx annotates SNPs and copy-number probes apart."""
    path = Path(path)
    files = [file for file in visible_entries(path) if file.is_file()] if path.is_dir() else [path]
    sources = [Source(file) for file in files if file == path or "readme" not in file.name.lower()]
    if not sources:
        raise KaryosegError(f"{path}: the folder given as --probes is empty.")
    frames, build = [], None
    for source in sources:
        frame, stated = _read(source)
        frames.append(frame)
        build = agreed_build(str(source.path), stated, build, "Keep one build's files in --probes.")
    frame = _one_row_a_name(pl.concat(frames, how="diagonal", rechunk=True))
    enzymes = [column for column in frame.columns if column not in _COLUMNS]
    lengths = pl.concat_list(enzymes) if enzymes else pl.lit(None, pl.List(pl.Float32))
    lines = (line for source in sources for line in source.lines)
    chip_types = (
        line.partition("=")[2].strip() for line in lines if line.startswith("#%chip_type=")
    )
    frame = frame.select(*_COLUMNS, fragment_lengths=lengths)
    return ProbeTable(path, frame, build, tuple(dict.fromkeys(chip_types)), tuple(enzymes))


def _read(source: Source) -> tuple[pl.DataFrame, str | None]:
    """`_COLUMNS` and a column for each enzyme, with the build that the file states."""
    table, (name, chromosome, position) = _with_header(source) or _headerless(source)
    fragments = [column for column in table.columns if _FRAGMENT.search(key(column))]
    gc, unit = table.find("fragment gc", *GC), unit_of(position)
    # An Illumina manifest ends with a section of controls, in shorter rows.
    is_manifest = table.find("IlmnID") is not None
    texts = dict.fromkeys(filter(None, [name, chromosome, position, gc, *fragments]), pl.String)
    rows = table.read(texts, ragged=is_manifest).drop_nulls([name, *[chromosome] * is_manifest])
    if rows.is_empty():
        raise source.error("the table of probes has no rows.")
    numbers = {position: pl.Int64 if unit == 1 else pl.Float64} | ({gc: pl.Float32} if gc else {})
    numbered = table.convert(rows, numbers)
    bases = in_bases(numbered[position], unit)
    frame = pl.DataFrame(
        {
            "name": rows[name],
            "chromosome": rows[chromosome],
            "position": bases.set(~bases.is_between(1, MAX_POSITION), None),
            "gc": as_fraction(numbered[gc]) if gc else pl.Series(dtype=pl.Float32).clear(len(rows)),
            **_fragment_lengths(rows, fragments, table),
        }
    )
    return frame, _build(source, table)


def _with_header(source: Source) -> tuple[Table, list[str]] | None:
    table = find_table(source, CHROMOSOME, PLACE)
    if table is None:
        return None
    place = [str(table.find(*CHROMOSOME)), str(table.find(*PLACE))]
    name = table.find(*PROBE) or next((c for c in table.columns if c not in place), None)
    if name is None:
        raise source.error("--probes needs a column of probe names.")
    return table, [name, *place]


def as_fraction(gc: pl.Series) -> pl.Series:
    return gc / 100 if (gc > 1).any() else gc


def _headerless(source: Source) -> tuple[Table, list[str]]:
    """GISTIC's markers (name, chromosome, position), or PLINK's `.map` and `.bim`."""
    table = headerless_table(source)
    order = {3: (0, 1, 2), 4: (1, 0, 3), 6: (1, 0, 3)}.get(len(table.columns))
    if order is None or to_numbers(table.preview[:, order[2]], False).has_nulls():
        raise source.error("--probes needs a table with the columns name, chromosome and position.")
    return table, [table.columns[index] for index in order]


def _fragment_lengths(rows: pl.DataFrame, columns: list[str], table: Table) -> dict[str, pl.Series]:
    """Each enzyme's fragment lengths, from NetAffx's packed column or from plain ones."""
    lengths = {}
    for column in columns:
        cells = rows[column]
        if not cells.str.contains("//", literal=True).any():
            lengths[column] = table.convert(rows, {column: pl.Float32})[column]
            continue
        # `///` parts the enzymes, whose fields end with length, start and stop.
        length = r"(\d+) *//[^/]*//[^/]*(?:///|$)"
        named = cells.head(10_000).str.extract_all(r"\b[A-Z][a-z]{2}[IV]+\b").explode()
        enzymes = sorted(named.drop_nulls().unique())
        for enzyme in enzymes:
            pattern = rf"\b{enzyme} *//(?:[^/]*//)?? *{length}"
            lengths[enzyme] = cells.str.extract(pattern).cast(pl.Float32)
        if not enzymes:
            lengths[column] = cells.str.extract(length).cast(pl.Float32)
    return lengths


def _one_row_a_name(frame: pl.DataFrame) -> pl.DataFrame:
    """A name that is given two places has none."""
    if frame["name"].n_unique() == frame.height:
        return frame
    frame = frame.unique(["name", "chromosome", "position"], keep="first", maintain_order=True)
    position = pl.when(pl.col("name").is_unique()).then("position")
    return frame.with_columns(position=position).unique("name", keep="first", maintain_order=True)


def _build(source: Source, table: Table) -> str | None:
    column = table.find("genome build")
    named = table.preview[column].drop_nulls().mode().sort() if column else pl.Series()
    return stated_build(source.lines) or (build_in(named[0]) if len(named) else None)
