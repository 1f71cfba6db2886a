"""Run DNAcopy, the incumbent. Needs Debian's r-bioc-dnacopy and r-cran-data.table.

python benchmarks/dnacopy.py TABLE.tsv FOUND.seg
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import polars as pl

from karyoseg.readers.seg import SEG_SCHEMA

SCRIPT = Path(__file__).with_suffix(".R")


class Timing(NamedTuple):
    """The time spent in smoothing and segmenting, without start-up, reading or writing."""

    seconds: float
    cpu_seconds: float


def segment_file(table: Path, seg: Path, **settings: float) -> Timing:
    """From a long table to a SEG file. The settings are alpha, nperm, smooth and undo_sd."""
    pairs = [f"{name}={float(value)}" for name, value in settings.items()]
    done = subprocess.run(
        ["Rscript", SCRIPT, table, seg, *pairs], check=True, stdout=subprocess.PIPE
    )
    return Timing(**json.loads(done.stdout))


def segment_frame(probes: pl.DataFrame, **settings: float) -> tuple[pl.DataFrame, Timing]:
    """From `sample chromosome position log2` to `sample chromosome start end probes log2`."""
    with tempfile.TemporaryDirectory() as folder:
        table, seg = Path(folder, "probes.tsv"), Path(folder, "found.seg")
        probes.select("sample", "chromosome", "position", "log2").write_csv(table, separator="\t")
        timing = segment_file(table, seg, **settings)
        found = pl.read_csv(seg, separator="\t", infer_schema=False)
    return found.rename(dict(zip(found.columns, SEG_SCHEMA, strict=True))).cast(SEG_SCHEMA), timing


if __name__ == "__main__":
    import cyclopts

    print(cyclopts.run(segment_file))
