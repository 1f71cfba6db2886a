"""What files of segments, genes and bands have in common: stretches that must fit the build."""

import re

import polars as pl

from karyoseg.genome.builds import build_name
from karyoseg.readers.limits import MAX_POSITION
from karyoseg.readers.numbering import Extent, any_outside_par, decode_labels
from karyoseg.readers.options import ChromosomeCodes
from karyoseg.readers.source import Source
from karyoseg.readers.stated import build_in, stated_build
from karyoseg.readers.text import END, LINE, START, Table

START_NAMES = (*START, "start bp", "seg start", "segment start", "from")
END_NAMES = (*END, "end bp", "seg end", "segment end", "stop position", "to")


def checked_intervals(
    rows: pl.DataFrame,
    file: Source | Table,
    build: str | None,
    codes: ChromosomeCodes | None = None,
) -> pl.DataFrame:
    """Rows of `chromosome start end` and `LINE`, with plain names, and without other contigs."""
    start, end = pl.col("start"), pl.col("end")
    faults = {
        "the chromosome, start or end is missing.": pl.any_horizontal(
            pl.col("chromosome", "start", "end").is_null()
        ),
        "the end lies before the start.": end < start,
        f"a position lies outside 0 to {MAX_POSITION:,}.": (start < 0) | (end > MAX_POSITION),
    }
    for message, fault in faults.items():
        if (faulty := rows.filter(fault)).height:
            raise file.error(message=f"{message} Correct or remove the row.", line=faulty[LINE][0])
    extents = {}
    for (label,), part in rows.group_by("chromosome"):
        points = pl.concat([part["start"], (part["start"] + part["end"]) // 2, part["end"]])
        extents[label] = Extent(
            part.height, points.to_numpy().max(), any_outside_par(points.to_numpy())
        )
    label = file.label if isinstance(file, Table) else str(file.path)
    names = decode_labels(label, dict(sorted(extents.items())), build, codes).names
    chromosome = pl.col("chromosome").replace_strict(names, return_dtype=pl.String)
    return rows.with_columns(chromosome).drop_nulls("chromosome").drop(LINE)


def refuse_other_build(source: Source, build: str | None) -> None:
    """A gene or band file states its build in its comments, or failing that in its name."""
    comments = [line for line in source.lines if line.startswith("#")]
    # GENCODE's lifted files name the build they came from before the one they are on.
    lifted = re.search(r"mapped to (\S+)", "\n".join(comments))
    in_header = build_in(lifted[1]) if lifted else stated_build(comments)
    in_name = [name for name in map(build_name, re.split(r"[\W_]+", source.path.name)) if name]
    stated = [in_header] if in_header else in_name
    if build and stated and build not in stated:
        raise source.error(
            f"its {'header' if in_header else 'name'} says that it is on {stated[0]}, but the "
            f"data are on {build}. Use the file for {build}, or correct --genome."
        )
