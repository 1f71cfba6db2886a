"""Recurrent focal peaks: found arm by arm, strongest first, each peeled off before the next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from karyoseg.cohort.coverage import Ruler
from karyoseg.cohort.focal import FocalScores, focal_scores
from karyoseg.cohort.options import CohortOptions
from karyoseg.cohort.statistics import q_values
from karyoseg.cohort.tables import DIRECTIONS

# A peak reaches as far as the score stays within this many standard errors of the summit's.
LIMIT_ERRORS = 2.0
# An arm is searched no further once its best peak is this likely by chance.
WEAKEST_P = 0.25


class _Peak(NamedTuple):
    direction: str
    chromosome: str
    start: int
    end: int
    summit: int
    focal_samples: int
    median_length: int
    p_value: float


def find_peaks(pieces: pl.DataFrame, ruler: Ruler, options: CohortOptions) -> pl.DataFrame:
    """The peaks' places, sizes and q-values, from segments that are cut at the arms."""
    found: list[_Peak] = []
    tests = 0
    for arm in pieces.partition_by("arm"):
        for direction, sign in DIRECTIONS.items():
            if scores := focal_scores(arm, ruler, sign, options.broad_fraction):
                tests += 1
                found += _peel(scores, direction, arm["chromosome"][0])
    peaks = pl.DataFrame(found, _Peak.__annotations__, orient="row")
    peaks = _joined_across_arms(peaks)
    return (
        peaks.with_columns(q_value=q_values(peaks["p_value"].to_numpy(), tests))
        .filter(pl.col("q_value") <= options.max_q)
        .sort("p_value", -pl.col("focal_samples"), "direction", "chromosome", "start")
    )


def _peel(scores: FocalScores, direction: str, chromosome: str) -> Iterator[_Peak]:
    p_value = 0.0
    while scores.total.max() > 0:
        # What remains after a peak is never more significant than that peak.
        p_value = max(p_value, scores.p_value())
        summit = _summit(scores)
        carriers = np.count_nonzero(scores.score[scores.steps_at(summit)])
        if p_value > WEAKEST_P or carriers < 2:
            return
        first, stop = _limits(scores, summit)
        starts, ends = scores.cell_starts, scores.cell_ends
        yield _Peak(
            direction,
            chromosome,
            int(starts[first]),
            int(ends[stop - 1]),
            int(starts[summit] + ends[summit]) // 2,
            int(carriers),
            _median_length(scores, summit),
            p_value,
        )
        scores = scores.peeled(first, stop)


def _summit(scores: FocalScores) -> int:
    """The middle of the first run of cells with the top score."""
    first, stop = _run_around(scores.total == scores.total.max(), int(scores.total.argmax()))
    reached = scores.cell_sizes[first:stop].cumsum()
    return first + int(np.searchsorted(reached, reached[-1] / 2))


def _limits(scores: FocalScores, summit: int) -> tuple[int, int]:
    """The cells around the summit that the samples cannot tell from it, down to half its height.

    The summit's lead over a cell is a sum of paired differences, one for each sample.
    """
    lead = scores.score[scores.steps_at(summit)][scores.sample] - scores.score
    top = scores.total[summit]
    similar = top - scores.total <= LIMIT_ERRORS * np.sqrt(scores.summed(lead**2))
    return _run_around(similar & (2 * scores.total > top), summit)


def _run_around(flags: np.ndarray, index: int) -> tuple[int, int]:
    breaks = np.concatenate([[-1], np.flatnonzero(~flags), [len(flags)]])
    after = np.searchsorted(breaks, index)
    return int(breaks[after - 1]) + 1, int(breaks[after])


def _median_length(scores: FocalScores, summit: int) -> int:
    """Each sample's change is measured at half its height."""
    own = scores.score[scores.steps_at(summit)][scores.sample]
    within = 2 * scores.connected(summit, summit + 1) > own
    bases = scores.cell_ends[scores.stop - 1] - scores.cell_starts[scores.first] + 1
    lengths = np.bincount(scores.sample, bases * within)
    return int(np.median(lengths[lengths > 0]))


def _joined_across_arms(peaks: pl.DataFrame) -> pl.DataFrame:
    """Peaks that touch are one: the border of an inferred arm can cut a peak in two."""
    place = ["direction", "chromosome"]
    apart = (pl.col("start") > pl.col("end").shift().over(place) + 1).fill_null(True)
    return (
        peaks.sort(*place, "start")
        .with_columns(run=apart.cum_sum())
        .with_columns(pl.min("start").over("run"), pl.max("end").over("run"))
        .sort("p_value", maintain_order=True)
        .unique("run", keep="first", maintain_order=True)
        .drop("run")
    )
