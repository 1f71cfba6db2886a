"""Remove, weakest first, the edges that probe noise and waves explain.

An edge's doubt joins two ratios of what it needs to what it has: one for its z² against probe
noise, and one for its squared step against waves. `n` is 1 / (1 / n1 + 1 / n2), for the weights
of its two sides.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from karyoseg.jit import kernel
from karyoseg.segmentation.noise import WAVE_BLOCK, WAVE_DECAY
from karyoseg.segmentation.totals import SQUARES, SUM, WEIGHT, Totals
from karyoseg.segmentation.track import Floats, Indices

# z² must pass this times the log of the number of places, for each edge, where n probes could lie.
STRICTNESS = 4.0
# Empty probes added to that count, so that a few edges in a small sample do not pass for many.
PRIOR_PROBES = 5000
# The more edges a sample has, the likelier is one between its own levels. For the chain's edges,
# the places and the squared step needed are divided by these powers of their number.
SUPPORT_Z2, SUPPORT_STEP = 0.4, 0.12
# A short segment is judged by Student's t. Its 1 / df is this times the share of outliers on that
# side, beyond those of normal noise.
TAIL_WEIGHT, NORMAL_OUTLIERS = 24.0, 0.013
# Probes answer unequally to a change in copies, so waves grow by this share of a level.
LEVEL_WAVES = 0.32
# Differences of neighbours miss the noise that neighbours share: it adds about a fifth.
NEIGHBOUR_NOISE = 1.2
# The local variance leans on the sample's as much as on this many probes of its own.
VARIANCE_PRIOR = 10
# Ripples average out faster than slow waves do.
RIPPLE_DECAY = 0.5
# An edge that goes hands the chain's support to a neighbour this near, which is the same edge.
SAME_EDGE = 10
# The two flanks of a segment are at one level if they differ by less than this share of its step.
SAME_LEVEL = 0.35


class Edges(NamedTuple):
    cuts: Indices
    # Which of them stay as they are, as the pieces' bounds always do.
    fixed: np.ndarray
    # Which of them the chain proposed.
    supported: np.ndarray


class WaveSteps(NamedTuple):
    """The steps that waves can make in each piece, between blocks of `WAVE_BLOCK` probes."""

    slow: Floats
    ripples: Floats


class _Rule(NamedTuple):
    """The scalars of `_doubt`. `z2` is what n = 1 needs."""

    variance: float
    z2: float
    support_z2: float
    support_step: float
    low_tail: float
    high_tail: float
    level_share: float
    wave_block: float
    wave_decay: float


def merge(
    totals: Totals, edges: Edges, wave_steps: WaveSteps | None, leniency: float, count: int
) -> Edges:
    """Keep the edges whose doubt is at most `leniency`, which does not affect the order of removal.

    Without `wave_steps`, the size of a step does not matter. `count` is how many edges the sample
    is thought to have.
    """
    cuts, fixed, supported = edges.cuts, edges.fixed, edges.supported.copy()
    waves = np.zeros((len(cuts), 2))
    if wave_steps is not None:
        waves = np.column_stack(wave_steps)[totals.pieces(cuts)] ** 2
    rule = _rule(totals, count, 0.0 if wave_steps is None else LEVEL_WAVES)
    kept = np.ones(len(cuts), np.bool_)
    _eliminate(totals.sums.take(cuts, axis=1), cuts, fixed, supported, waves, rule, leniency, kept)
    return Edges(cuts[kept], fixed[kept], supported[kept])


def _rule(totals: Totals, count: int, level_waves: float) -> _Rule:
    size, log_count = len(totals), math.log(count + 1)
    low_tail, high_tail = (
        TAIL_WEIGHT * max((share * size + 5) / (size + 300) - NORMAL_OUTLIERS, 1e-3)
        for share in totals.outliers
    )
    return _Rule(
        variance=NEIGHBOUR_NOISE * totals.sd**2,
        z2=STRICTNESS * (math.log(size + PRIOR_PROBES) - log_count),
        support_z2=STRICTNESS * SUPPORT_Z2 * log_count,
        support_step=math.exp(-SUPPORT_STEP * log_count),
        low_tail=low_tail,
        high_tail=high_tail,
        level_share=level_waves**2,
        wave_block=float(WAVE_BLOCK),
        wave_decay=WAVE_DECAY,
    )


@kernel
def _eliminate(
    sums: Floats,
    cuts: Indices,
    fixed: np.ndarray,
    supported: np.ndarray,
    waves: Floats,
    rule: _Rule,
    leniency: float,
    kept: np.ndarray,
) -> None:
    before, after = np.arange(-1, len(cuts) - 1), np.arange(1, len(cuts) + 1)
    doubts = np.zeros(len(cuts))
    # The first entry comes out last, and ends the loop.
    heap = [(-leniency, -1)]
    # The edges whose doubt is out of date: at first all, then two on each side of a removed one.
    edge, last = 0, len(cuts) - 1
    while True:
        while edge <= last:
            if not fixed[edge]:
                left, right = before[edge], after[edge]
                far_left = left if fixed[left] else before[left]
                far_right = right if fixed[right] else after[right]
                around = far_left, left, edge, right, far_right
                doubts[edge] = _doubt(sums, around, supported[edge], waves, rule)
                if doubts[edge] > leniency:
                    heapq.heappush(heap, (-doubts[edge], edge))
            edge = after[edge]
        priority, weakest = heapq.heappop(heap)
        if weakest < 0:
            return
        if kept[weakest] and doubts[weakest] == -priority:
            kept[weakest] = False
            left, right = before[weakest], after[weakest]
            after[left], before[right] = right, left
            left_gap, right_gap = cuts[weakest] - cuts[left], cuts[right] - cuts[weakest]
            if supported[weakest] and min(left_gap, right_gap) <= SAME_EDGE:
                supported[left if left_gap < right_gap else right] = True
            edge, last = max(before[left], 0), min(after[right], len(cuts) - 1)


@kernel
def _doubt(
    sums: Floats,
    around: tuple[int, int, int, int, int],
    supported: bool,
    waves: Floats,
    rule: _Rule,
) -> float:
    """`around` is the edge, with two cuts on each side. At a piece's end the outer one repeats."""
    far_left, left, edge, right, far_right = around
    short, short_mean = _stretch(sums, left, edge)
    long, long_mean = _stretch(sums, edge, right)
    explained = short * short_mean**2 + long * long_mean**2
    squares = sums[SQUARES, right] - sums[SQUARES, left] - explained
    # How much noisier than the sample these two segments are.
    df = short + long - 2
    local = max((squares / rule.variance + VARIANCE_PRIOR) / (df + VARIANCE_PRIOR), 1.0)
    beyond, beyond_mean = _stretch(sums, far_left, left)
    if short > long:
        short, short_mean, long, long_mean = long, long_mean, short, short_mean
        beyond, beyond_mean = _stretch(sums, right, far_right)
    # Where the level returns to what it was, both flanks of the short segment measure that level.
    if abs(beyond_mean - long_mean) < SAME_LEVEL * abs(short_mean - long_mean):
        long, long_mean = long + beyond, (long * long_mean + beyond * beyond_mean) / (long + beyond)
    n, step2 = short * long / (short + long), (short_mean - long_mean) ** 2 + 1e-30

    tail = rule.high_tail if short_mean > long_mean else rule.low_tail
    z2 = n * math.log1p(tail * step2 / (local * rule.variance)) / tail
    needed_z2 = max(rule.z2 - STRICTNESS * math.log(n) - rule.support_z2 * supported, 1.0)

    slow = waves[edge, 0] + rule.level_share * min(short_mean**2 + long_mean**2, 2.0)
    shortness = rule.wave_block / n
    needed_step2 = slow * shortness**rule.wave_decay + waves[edge, 1] * shortness**RIPPLE_DECAY
    needed_step2 *= local
    if supported:
        needed_step2 *= rule.support_step
    return math.hypot(needed_z2 / z2, needed_step2 / step2)


@kernel
def _stretch(sums: Floats, start: int, end: int) -> tuple[float, float]:
    """The weight and mean between two cuts."""
    weight = sums[WEIGHT, end] - sums[WEIGHT, start]
    return weight, (sums[SUM, end] - sums[SUM, start]) / max(weight, 1e-30)
