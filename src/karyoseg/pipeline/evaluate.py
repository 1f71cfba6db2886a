"""Score a SEG file against the folder that `karyoseg simulate` wrote."""

import json
import logging
from pathlib import Path

import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.evaluation.metrics import Scores, score
from karyoseg.genome.builds import load_genome
from karyoseg.pipeline.simulate import PROBES, RECORD, TRUTH
from karyoseg.readers.seg import read_seg
from karyoseg.readers.source import Source
from karyoseg.readers.text import find_table
from karyoseg.wording import listed

# Simulated CEL files keep their positions in the chip's annotation.
POSITION_FILES = (PROBES, "annotation.tsv")
log = logging.getLogger(__name__)


def evaluate(
    found: Path | str | pl.DataFrame,
    truth: Path | str,
    *,
    tolerance: int = 5,
    threshold: float | None = None,
) -> Scores:
    """`found` is a SEG file, the folder of a run, or `sample chromosome start end log2`."""
    folder = Path(truth)
    positions = [folder / name for name in POSITION_FILES if (folder / name).is_file()]
    if not positions or not (folder / TRUTH).is_file():
        raise KaryosegError(
            f"{folder} is not a folder with {TRUTH} and {PROBES}. "
            "Give --truth the folder that `karyoseg simulate` wrote."
        )
    if not isinstance(found, pl.DataFrame):
        found = read_seg(Path(found, "segments.seg") if Path(found).is_dir() else Path(found))
    true = read_seg(folder / TRUTH)
    _check_samples(found, true)
    return score(
        found,
        true,
        _distinct_positions(positions[0]),
        tolerance=tolerance,
        threshold=threshold,
        centromeres=load_genome(_build(folder), genes=False).q_starts,
    )


def _check_samples(found: pl.DataFrame, truth: pl.DataFrame) -> None:
    given, true = set(found["sample"]), set(truth["sample"])
    if given and not given & true:
        raise KaryosegError(
            f"The segments are of samples such as {min(given)}, and the truth of samples such as "
            f"{min(true)}. Give --truth the simulation that was segmented, and keep its names."
        )
    if absent := sorted(true - given):
        log.warning("No segments for %s: all their changes count as missed", listed(absent))
    if extra := sorted(given - true):
        log.warning("No truth for %s: not scored", listed(extra))


def _distinct_positions(path: Path) -> pl.DataFrame:
    source = Source(path)
    table = find_table(source, ["chromosome"], ["position"])
    if table is None:
        raise source.error("the columns chromosome and position are missing. Simulate again.")
    types = {"chromosome": pl.String, "position": pl.Int64}
    distinct, fresh = pl.DataFrame(schema=types), []
    for block in table.blocks(types):
        fresh.append(block.select(*types).drop_nulls())
        # Merging only once as many rows have gathered keeps the time linear and the memory flat.
        if sum(map(len, fresh)) > len(distinct):
            distinct, fresh = pl.concat([distinct, *fresh]).unique(), []
    return pl.concat([distinct, *fresh]).unique()


def _build(folder: Path) -> str | None:
    path = folder / RECORD
    try:
        return json.loads(path.read_bytes())["genome"] if path.is_file() else None
    except (ValueError, KeyError, TypeError):
        raise KaryosegError(f"{path} is damaged. Simulate again.") from None
