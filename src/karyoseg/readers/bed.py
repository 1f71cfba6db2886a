"""Regions from a BED file, or from a table with a header."""

from pathlib import Path

import polars as pl

from karyoseg.readers.numbering import chromosome_column
from karyoseg.readers.source import Source
from karyoseg.readers.stated import agreed_build, stated_build
from karyoseg.readers.text import CHROMOSOME, END, LINE, START, find_table, headerless_table

SCHEMA = {"chromosome": pl.String, "start": pl.Int64, "end": pl.Int64, "name": pl.String}


def read_regions(path: Path, build: str | None = None) -> pl.DataFrame:
    """`chromosome start end name`, 1-based and inclusive. The file's starts are 0-based, as in BED.

    `name` is the fourth column as text, or null. A file that states another build is refused.
    """
    source = Source(path, may_be_empty=True)
    agreed_build(str(path), stated_build(source.lines), build, remedy=f"Use regions on {build}.")
    if source.is_blank:
        return pl.DataFrame(schema=SCHEMA)
    if table := find_table(source, CHROMOSOME, START, END):
        place = [str(table.find(*aliases)) for aliases in (CHROMOSOME, START, END)]
        others = [c for c in table.columns if c not in place and c not in table.unnamed]
        columns = place + ([name] if (name := table.find("name")) else others[:1])
    else:
        table = headerless_table(source)
        columns = table.columns[:4]
    if len(columns) < 3:
        raise source.error("a BED file needs three columns: chromosome, start and end.")
    rows = table.read(dict(zip(columns, SCHEMA.values(), strict=False)), ragged=True)
    rows = rows.rename(dict(zip(columns, SCHEMA, strict=False)))
    sound = pl.col("chromosome").is_not_null() & pl.col("start").is_between(0, pl.col("end"))
    for line in rows.filter(~sound.fill_null(False))[LINE]:
        raise table.error(line, "a region needs a chromosome, a start, and an end not before it.")
    return rows.select(
        chromosome=chromosome_column(rows, build, str(path)),
        start=pl.min_horizontal(pl.col("start") + 1, "end"),
        end="end",
        name="name" if len(columns) == 4 else pl.lit(None, pl.String),
    ).drop_nulls("chromosome")
