"""Probe names and their positions: a NetAffx CSV, an Illumina manifest or any plain table."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from karyoseg.readers.cells import to_numbers
from karyoseg.readers.headings import CHROMOSOME, GC, PROBE, key
from karyoseg.readers.limits import MAX_POSITION
from karyoseg.readers.positions import PLACE, find_position, in_bases
from karyoseg.readers.source import Source
from karyoseg.readers.stated import build_in, stated_build
from karyoseg.readers.text import Table, find_table, headerless_table


@dataclass(frozen=True, eq=False)
class ProbeTable:
    """`frame` has one row a name: `name chromosome position fragment_lengths gc`.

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

    def __getstate__(self) -> dict[str, object]:
        # Categories are numbered anew in each process.
        return {name: value for name, value in vars(self).items() if name != "_index"}


def read_probe_table(path: Path) -> ProbeTable:
    source = Source(path)
    table = find_table(source, CHROMOSOME, PLACE)
    if table is None:
        table, (name, chromosome, position), unit = *_headerless(source), 1
    else:
        chromosome = str(table.find(*CHROMOSOME))
        position, unit = find_position(table) or ("", 1)
        others = (column for column in table.columns if column not in (chromosome, position))
        name = table.find(*PROBE) or next(others, "")
        if not name:
            raise source.error("--probes needs a column of probe names.")
    fragments = [
        column
        for column in table.columns
        if re.match("frag(ment)?(len|enz)|.*fragmentlength", key(column))
    ]
    gc = table.find("fragment gc", *GC)
    types = {name: pl.String, chromosome: pl.String, position: pl.String}
    types |= dict.fromkeys(fragments, pl.String)
    # An Illumina manifest ends with a section of controls, in rows of another shape.
    rows = table.read(types | ({gc: pl.Float64} if gc else {}), ragged=bool(table.find("IlmnID")))
    rows = rows.filter(
        rows[name].is_not_null() & (rows[chromosome].is_not_null() | (not table.find("IlmnID")))
    )
    lengths = _fragment_lengths(rows, fragments, table)
    frame = pl.DataFrame(
        {
            "name": rows[name],
            "chromosome": rows[chromosome],
            "position": in_bases(
                table.convert(rows, {position: pl.Int64 if unit == 1 else pl.Float64})[position],
                unit,
            ),
        }
    ).with_columns(
        fragment_lengths=pl.concat_list(map(pl.lit, lengths.values()))
        if lengths
        else pl.lit(None, pl.List(pl.Float32)),
        gc=pl.lit(as_fraction(rows[gc]) if gc else None).cast(pl.Float32),
    )
    frame = frame.with_columns(
        position=pl.when(pl.col("position").is_between(1, MAX_POSITION)).then("position")
    )
    if frame.is_empty():
        raise source.error("the table of probes has no rows.")
    chip_types = [
        line.partition("=")[2].strip() for line in source.lines if line.startswith("#%chip_type=")
    ]
    return ProbeTable(
        Path(path), _one_row_a_name(frame), _build(source, table), tuple(chip_types), tuple(lengths)
    )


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
