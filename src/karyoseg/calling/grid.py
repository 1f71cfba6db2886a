"""Score every combination of purity, ploidy and platform response against a sample's groups."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from karyoseg.calling.mixture import (
    MAJOR,
    MINOR,
    MOST_COPIES,
    Solution,
    bend,
    expected_spread,
    ideal_log2,
)
from karyoseg.jit import kernel
from karyoseg.segmentation.track import Floats, Indices

COMPRESSIONS = np.geomspace(0.3, 1.1, 15)
# The most that a group costs for lying where no subclone could put it.
IMPOSSIBLE_COST = 8.0


class Anchor(NamedTuple):
    """A level of the input, and the copies that it may stand for."""

    level: float
    copies: Indices


class Points(NamedTuple):
    """The groups as the grid reads them. A cost is a miss squared times its `_scale`."""

    level: Floats
    level_scale: Floats
    spread: Floats
    spread_scale: Floats
    weight: Floats
    share: Floats
    # What it costs to leave the group unexplained, as a subclone.
    misfit_cost: Floats
    # Whether the group is too long to have no copies, or very many.
    vital: NDArray[np.bool_]
    # False if the group's imbalance may be inherited homozygosity.
    somatic: NDArray[np.bool_]
    # Whether giving the group other copies makes another solution, and no mere variant.
    defining: NDArray[np.bool_]


class Scores(NamedTuple):
    log_likelihood: Floats
    ploidy: Floats
    # A digest of the copies that the defining groups get.
    reading: Indices


class Grid:
    """Candidate solutions, on the axes purity, anchor's copies, response and reach."""

    def __init__(
        self, purities: Floats, anchor: Anchor, curvatures: Floats, reaches: Floats, baf_sd: float
    ) -> None:
        self.anchor, self.reaches, self.baf_sd = anchor, reaches, baf_sd
        self.purity = purities[:, None, None, None]
        self.copies = anchor.copies[:, None, None]
        responses = np.meshgrid(COMPRESSIONS, curvatures)
        self.compression, self.curvature = (axis.reshape(-1, 1) for axis in responses)
        self.baseline = anchor.level - self._levels(self.copies)
        self.shape = len(purities), len(anchor.copies), len(self.compression), len(reaches)

    def score(self, points: Points, state_costs: Floats) -> Scores:
        major, minor = (self.purity * copies + 1 - self.purity for copies in (MAJOR, MINOR))
        spreads = expected_spread(major, minor, self.reaches[:, None], self.baf_sd)[:, 0].copy()
        levels = self._levels(np.arange(MOST_COPIES + 1))[:, 0].copy()
        scores = Scores(np.zeros(self.shape), np.zeros(self.shape), np.zeros(self.shape, np.int64))
        _score(points, levels, self.baseline[..., 0].copy(), spreads, state_costs, scores)
        return scores

    def solution(self, index: int, scores: Scores, probability: float) -> Solution:
        purity, copies, response, reach = np.unravel_index(index, self.shape)
        return Solution(
            purity=self.purity[purity].item(),
            ploidy=float(scores.ploidy.flat[index]),
            compression=self.compression[response].item(),
            curvature=self.curvature[response].item(),
            baseline=self.baseline[purity, copies, response].item(),
            anchor=self.anchor.level,
            reach=self.reaches[reach].item(),
            baf_sd=self.baf_sd,
            probability=probability,
        )

    def _levels(self, copies: Indices) -> Floats:
        ratios = ideal_log2(self.purity * copies + 2 * (1 - self.purity))
        return self.compression * bend(ratios, self.curvature)


@kernel
def _score(
    points: Points,
    levels: Floats,
    baselines: Floats,
    spreads: Floats,
    state_costs: Floats,
    scores: Scores,
) -> None:
    """Give each group its cheapest state under each candidate."""
    for at in np.ndindex(scores.ploidy.shape):
        purity, copies, response, reach = at
        for group in range(len(points.level)):
            level = points.level[group] - baselines[purity, copies, response]
            spread, lowest = points.spread[group], int(points.vital[group])
            level_scale, spread_scale = points.level_scale[group], points.spread_scale[group]
            total = lowest
            while total < MOST_COPIES and 2 * level > (
                levels[purity, response, total] + levels[purity, response, total + 1]
            ):
                total += 1
            # A subclone lies between whole states: not outside their levels, nor beyond full LOH.
            outside = max(levels[purity, response, lowest] - level, 0)
            outside += max(level - levels[purity, response, MOST_COPIES], 0) * points.vital[group]
            beyond = max(
                spread - spreads[purity, reach, _loh_state(min(total + 1, MOST_COPIES))], 0
            )
            impossible = outside**2 * level_scale + beyond**2 * spread_scale * points.somatic[group]
            impossible += points.vital[group] * max(state_costs[_loh_state(total + 1) - 1] - 3, 0)
            cost = points.misfit_cost[group] + min(impossible, IMPOSSIBLE_COST)
            for other in range(max(total - 1, lowest), min(total + 1, MOST_COPIES) + 1):
                level_cost = (level - levels[purity, response, other]) ** 2 * level_scale
                if level_cost < cost:
                    for state in range(_loh_state(other), _loh_state(other + 1)):
                        spread_cost = (spread - spreads[purity, reach, state]) ** 2 * spread_scale
                        if level_cost + spread_cost + state_costs[state] < cost:
                            cost, total = level_cost + spread_cost + state_costs[state], other
            scores.log_likelihood[at] -= points.weight[group] * cost
            scores.ploidy[at] += points.share[group] * total
            if points.defining[group]:
                scores.reading[at] = scores.reading[at] * 31 + total


@kernel
def _loh_state(total: int) -> int:
    """The first of the states with this total, the one with no minor copy."""
    return (total + 1) ** 2 // 4
