"""SEG, as IGV, GISTIC and cBioPortal read it."""

from pathlib import Path

import polars as pl

from karyoseg.writers.tables import DECIMALS, rounded

SEG_HEADERS = {
    "sample": "ID",
    "chromosome": "chrom",
    "start": "loc.start",
    "end": "loc.end",
    "probes": "num.mark",
    "log2": "seg.mean",
}


def write_seg(segments: pl.DataFrame, path: Path) -> None:
    """Exactly six columns, since other tools take the last as the value."""
    table = segments.select(*SEG_HEADERS).with_columns(rounded(pl.col("log2")))
    table.rename(SEG_HEADERS).write_csv(path, separator="\t", float_precision=DECIMALS)
