"""Recurrent focal peaks: found arm by arm, strongest first, each peeled off before the next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from karyoseg.cohort.background import Background
from karyoseg.cohort.coverage import Ruler
from karyoseg.cohort.focal import FocalScores, focal_scores
from karyoseg.cohort.options import CohortOptions
from karyoseg.cohort.statistics import q_values
from karyoseg.cohort.tables import DIRECTIONS

# A peak reaches as far as the score stays within this many standard errors of the summit's.
LIMIT_ERRORS = 2.5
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
    same_ends: float
    p_value: float


def find_peaks(pieces: pl.DataFrame, ruler: Ruler, options: CohortOptions) -> pl.DataFrame:
    """The peaks' places, sizes and q-values, from segments that are cut at the arms."""
    found: list[_Peak] = []
    searches = 0
    arms = pieces.with_columns(number=pl.col("sample").rank("dense")).partition_by("arm")
    for direction, sign in DIRECTIONS.items():
        scored = [focal_scores(arm, ruler, sign, options.broad_fraction) for arm in arms]
        shared = [(arm, s) for arm, s in zip(arms, scored, strict=True) if len(s.members) > 1]
        if shared:
            background = Background(scored)
            searches += len(shared)
            for arm, scores in shared:
                found += _peel(scores, background, direction, arm["chromosome"][0])
    peaks = pl.DataFrame(found, _Peak.__annotations__, orient="row")
    peaks = _joined_across_arms(peaks)
    return (
        peaks.with_columns(q_value=q_values(peaks["p_value"].to_numpy(), searches))
        .filter(pl.col("q_value") <= options.max_q)
        .sort("p_value", -pl.col("focal_samples"), "direction", "chromosome", "start")
    )


def _peel(
    scores: FocalScores, background: Background, direction: str, chromosome: str
) -> Iterator[_Peak]:
    p_value = 0.0
    while scores.total.max() > 0:
        summit = _summit(scores)
        # What remains after a peak is never more significant than that peak.
        p_value = max(p_value, background.p_value(scores, summit))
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
            *_extents(scores, summit),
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

    The summit's lead over a cell is a sum of paired differences, one for each sample. The height
    leaves out the strongest sample, so that no single one sets the limits.
    """
    own = scores.score[scores.steps_at(summit)]
    lead = own[scores.sample] - scores.score
    top = scores.total[summit]
    similar = top - scores.total <= LIMIT_ERRORS * np.sqrt(scores.summed(lead**2))
    return _run_around(similar & (2 * scores.total > top - own.max()), summit)


def _run_around(flags: np.ndarray, index: int) -> tuple[int, int]:
    breaks = np.concatenate([[-1], np.flatnonzero(~flags), [len(flags)]])
    after = np.searchsorted(breaks, index)
    return int(breaks[after - 1]) + 1, int(breaks[after])


def _extents(scores: FocalScores, summit: int) -> tuple[int, float]:
    """The median length of the changes at the summit, and the share with the commonest two ends.

    Each sample's change is measured at half its height.
    """
    own = scores.score[scores.steps_at(summit)][scores.sample]
    within = 2 * scores.connected(summit, summit + 1) > own
    steps = pl.DataFrame({"sample": scores.sample, "first": scores.first, "stop": scores.stop})
    spans = steps.filter(within).group_by("sample").agg(pl.min("first"), pl.max("stop"))
    lengths = scores.cell_ends[spans["stop"] - 1] - scores.cell_starts[spans["first"]] + 1
    commonest = spans.group_by("first", "stop").len()["len"].to_numpy().max()
    return int(np.median(lengths)), float(commonest / spans.height)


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
