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
    z2_slope: float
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
    size, log_count = len(totals), math.log(count + 1)
    low_tail, high_tail = (
        TAIL_WEIGHT * max((share * size + 5) / (size + 300) - NORMAL_OUTLIERS, 1e-3)
        for share in totals.outliers
    )
    rule = _Rule(
        variance=NEIGHBOUR_NOISE * totals.sd**2,
        z2=STRICTNESS * (math.log(size + PRIOR_PROBES) - log_count),
        z2_slope=STRICTNESS,
        support_z2=STRICTNESS * SUPPORT_Z2 * log_count,
        support_step=math.exp(-SUPPORT_STEP * log_count),
        low_tail=low_tail,
        high_tail=high_tail,
        level_share=0.0 if wave_steps is None else LEVEL_WAVES**2,
        wave_block=float(WAVE_BLOCK),
        wave_decay=WAVE_DECAY,
    )
    cuts, fixed, supported = edges.cuts, edges.fixed, edges.supported.copy()
    waves = np.zeros((len(cuts), 2))
    if wave_steps is not None:
        waves = np.column_stack(wave_steps)[totals.pieces(cuts)] ** 2
    kept = np.ones(len(cuts), np.bool_)
    _eliminate(totals.sums.take(cuts, axis=1), cuts, fixed, supported, waves, rule, leniency, kept)
    return Edges(cuts[kept], fixed[kept], supported[kept])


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
    # The edges whose doubt is out of date: at first all, then a removed one's two neighbours.
    edge, last = 0, len(cuts) - 1
    while True:
        while edge <= last:
            if not fixed[edge]:
                left, right = before[edge], after[edge]
                doubts[edge] = _doubt(sums, left, edge, right, supported[edge], waves, rule)
                if doubts[edge] > leniency:
                    heapq.heappush(heap, (-doubts[edge], edge))
            edge = after[edge]
        priority, weakest = heapq.heappop(heap)
        if weakest < 0:
            return
        if kept[weakest] and doubts[weakest] == -priority:
            kept[weakest] = False
            edge, last = before[weakest], after[weakest]
            after[edge], before[last] = last, edge
            left_gap, right_gap = cuts[weakest] - cuts[edge], cuts[last] - cuts[weakest]
            if supported[weakest] and min(left_gap, right_gap) <= SAME_EDGE:
                supported[edge if left_gap < right_gap else last] = True


@kernel
def _doubt(
    sums: Floats, left: int, edge: int, right: int, supported: bool, waves: Floats, rule: _Rule
) -> float:
    weight_1 = sums[WEIGHT, edge] - sums[WEIGHT, left]
    weight_2 = sums[WEIGHT, right] - sums[WEIGHT, edge]
    mean_1 = (sums[SUM, edge] - sums[SUM, left]) / weight_1
    mean_2 = (sums[SUM, right] - sums[SUM, edge]) / weight_2
    n, step2 = weight_1 * weight_2 / (weight_1 + weight_2), (mean_1 - mean_2) ** 2 + 1e-30
    explained = weight_1 * mean_1**2 + weight_2 * mean_2**2
    squares = sums[SQUARES, right] - sums[SQUARES, left] - explained
    # How much noisier than the sample these two segments are.
    df = weight_1 + weight_2 - 2
    local = max((squares / rule.variance + VARIANCE_PRIOR) / (df + VARIANCE_PRIOR), 1.0)

    shorter_is_higher = (mean_1 - mean_2) * (weight_2 - weight_1) > 0
    tail = rule.high_tail if shorter_is_higher else rule.low_tail
    z2 = n * math.log1p(tail * step2 / (local * rule.variance)) / tail
    needed_z2 = max(rule.z2 - rule.z2_slope * math.log(n) - rule.support_z2 * supported, 1.0)

    slow = waves[edge, 0] + rule.level_share * min(mean_1**2 + mean_2**2, 2.0)
    shortness = rule.wave_block / n
    needed_step2 = slow * shortness**rule.wave_decay + waves[edge, 1] * shortness**RIPPLE_DECAY
    needed_step2 *= local
    if supported:
        needed_step2 *= rule.support_step
    return math.hypot(needed_z2 / z2, needed_step2 / step2)
