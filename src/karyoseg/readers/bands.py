"""The user's own cytobands: UCSC's cytoBand, or a plain table."""

from pathlib import Path

import polars as pl

from karyoseg.genome.builds import BAND_SCHEMA
from karyoseg.genome.chromosomes import chromosome_order
from karyoseg.readers.cells import to_numbers
from karyoseg.readers.intervals import (
    END_NAMES,
    START_NAMES,
    checked_intervals,
    refuse_other_build,
)
from karyoseg.readers.source import Source
from karyoseg.readers.text import CHROMOSOME, LINE, Table, find_table, headerless_table

_NAMES = ("band", "cytoband", "name", "arm")
_STAINS = ("gie stain", "stain")


def read_bands(path: Path, build: str | None) -> pl.DataFrame:
    """`chromosome start end band stain`, 1-based and in genome order."""
    source = Source(path)
    refuse_other_build(source, build)
    table = find_table(source, CHROMOSOME, START_NAMES, END_NAMES)
    if table is None:
        table = headerless_table(source)
        found = _columns_by_place(table)
    else:
        found = [
            table.find(*names) for names in (CHROMOSOME, START_NAMES, END_NAMES, _NAMES, _STAINS)
        ]
    if len(found) < 4 or found[3] is None:
        raise source.error("--bands needs the columns chromosome, start, end and band.")
    names = {column: name for column, name in zip(found, BAND_SCHEMA, strict=False) if column}
    rows = table.read({column: BAND_SCHEMA[name] for column, name in names.items()}, ragged=True)
    rows = pl.concat([pl.DataFrame(schema=BAND_SCHEMA), rows.rename(names)], how="diagonal")
    bands = checked_intervals(rows.select(*BAND_SCHEMA, LINE), source, build)
    if bands.is_empty():
        raise source.error(f"the file holds no band on {build or 'any'} chromosomes.")
    order = pl.Enum(sorted(bands["chromosome"].unique(), key=chromosome_order))
    bands = bands.unique().sort(pl.col("chromosome").cast(order), "start")
    # UCSC counts from 0, so each band starts where the last one ended.
    previous_end = pl.col("end").shift(fill_value=0).over("chromosome")
    bands = bands.with_columns(
        pl.col("start") + (pl.col("start") == previous_end),
        # `7q21.1` and `q21.1` are the same band.
        band=pl.col("band")
        .str.strip_prefix("chr")
        .str.strip_prefix(pl.col("chromosome"))
        .fill_null(""),
        stain=pl.col("stain").fill_null("gneg"),
    )
    if (overlapping := bands.filter(pl.col("start") <= previous_end)).height:
        chromosome, start, *_ = overlapping.row(0)
        raise source.error(f"bands overlap at {chromosome}:{start}. Is this a file of cytobands?")
    return bands


def _columns_by_place(table: Table) -> list[str | None]:
    placed = table.preview[:, 1:3]
    is_ucsc = placed.width == 2 and not any(to_numbers(c, False).has_nulls() for c in placed)
    return [*table.columns[:5]] if is_ucsc else []
