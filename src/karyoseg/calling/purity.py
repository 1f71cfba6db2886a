"""Find the purity, ploidy and platform response that put most of a genome at whole copies."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from karyoseg.calling.baf import softmax
from karyoseg.calling.evidence import Evidence
from karyoseg.calling.groups import group_segments
from karyoseg.calling.mixture import (
    IMBALANCE_TOLERANCE,
    LEVEL_TOLERANCE,
    MAJOR,
    MINOR,
    STATE_COSTS,
    TOTAL,
    Solution,
    expected_spread,
    ideal_log2,
)
from karyoseg.jit import kernel
from karyoseg.profile import SampleFacts
from karyoseg.segmentation.track import Floats, Indices

PURITIES = np.arange(10, 101, 2) / 100
COMPRESSIONS = np.geomspace(0.3, 1.1, 15)
# Arrays give about half the ideal log2 ratio, and sequencing all of it.
USUAL_COMPRESSION, COMPRESSION_SCATTER = 0.65, 0.3
# Heterozygous SNPs may fall short of the homozygous ones even in pure LOH.
REACH_SHARES = np.array([1, 0.85, 0.7])
# The copies that the largest group of segments may have.
MAIN_COPIES = np.arange(1, 7)
# Costs are in log likelihood. Many samples are pure; a group may fit no whole state.
PURE_BONUS, MISFIT_COST, MISFIT_COST_WITHOUT_BAF = 2.0, 7.0, 4.5
# A group with this share of the probes counts once; others by the root of their share.
UNIT_SHARE = 0.03
# Smaller groups, and those of shorter segments, may be inherited and say nothing of purity.
BROAD_SHARE, BROAD_LENGTH = 0.004, 3e6
# Without BAF, a shift below this cannot be told from the array's own unevenness.
SMALLEST_SHIFT = 0.1
MOST_SOLUTIONS = 5
LANDSCAPE_PLOIDIES = np.arange(10, 61) / 10
LANDSCAPE_SCHEMA = dict.fromkeys(("purity", "ploidy", "score"), pl.Float64)


class Anchor(NamedTuple):
    """A level of the input, and the copies that it may stand for."""

    level: float
    copies: Indices


class Platform(NamedTuple):
    # None without BAF.
    baf_sd: float | None
    # None if no homozygous SNPs show it.
    reach: float | None


@dataclass(frozen=True, eq=False)
class PurityFit:
    # Best first.
    solutions: list[Solution]
    # Whether the sample has broad changes, without which purity cannot be told.
    aberrant: bool
    # Whether any change at all shows the platform's compression.
    responsive: bool
    landscape: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=LANDSCAPE_SCHEMA))


def fit_purity(
    segments: Evidence, platform: Platform, facts: SampleFacts, anchor: Anchor | None
) -> PurityFit:
    """`segments` are the autosomal ones, and `anchor` is the baseline that the sheet states."""
    groups = group_segments(segments)
    shares = groups.probes / segments.probes.sum()
    broad = (shares >= BROAD_SHARE) & ((groups.length >= BROAD_LENGTH) | (shares >= UNIT_SHARE))
    broad[0] = True
    baf_sd = _balanced_spread(groups, shares, platform)
    shifted = np.abs(groups.level - groups.level[0]) > np.maximum(
        SMALLEST_SHIFT, 3 * np.sqrt(groups.level_variance)
    )
    imbalanced = groups.spread - baf_sd > 4 * np.sqrt(groups.spread_variance)
    if platform.reach is not None:  # homozygosity alone may be inherited
        imbalanced &= groups.spread < platform.reach - baf_sd
    aberrant = bool((broad & (shifted | imbalanced)).any())
    if aberrant:
        groups, shares = groups[broad], shares[broad]
    weights = np.sqrt(shares / UNIT_SHARE) if aberrant else np.ones(len(groups))
    free = aberrant or facts.ploidy is not None
    anchor = anchor or Anchor(float(groups.level[0]), MAIN_COPIES if free else np.array([2]))
    purities = PURITIES if aberrant else np.ones(1)
    grid = _Grid(
        purities if facts.purity is None else np.array([facts.purity]),
        anchor,
        (platform.reach or 0.5)
        * REACH_SHARES[: None if platform.baf_sd and not platform.reach else 1],
        baf_sd,
    )
    scores, ploidies, readings = grid.score(groups, weights, shares, platform)
    scores += grid.log_prior(platform, _keeps_input_level(segments), facts)
    if facts.ploidy is not None:
        scores -= 0.5 * ((ploidies - facts.ploidy) / 0.05) ** 2
    solutions = grid.solutions(scores, ploidies, readings)
    if not aberrant or platform.baf_sd is None:
        return PurityFit(solutions, aberrant, bool(shifted.any()))
    return PurityFit(solutions, True, bool(shifted.any()), grid.landscape(scores, ploidies))


def _balanced_spread(groups: Evidence, shares: Floats, platform: Platform) -> float:
    """The narrowest large group's spread, unless it is too wide to be one band."""
    if platform.baf_sd is None:
        return 0.0
    narrowest = groups.spread[groups.has_baf & (shares >= UNIT_SHARE)].min(initial=1)
    return float(narrowest) if narrowest < 1.2 * platform.baf_sd else platform.baf_sd


def _keeps_input_level(segments: Evidence) -> bool:
    """Whether the input's 0 says anything: it does not if the sample was centred on itself."""
    median = np.quantile(segments.level, 0.5, weights=segments.probes, method="inverted_cdf")
    return bool(
        abs(median) > 0.05 and abs(np.average(segments.level, weights=segments.probes)) > 0.03
    )


class _Grid:
    """Every candidate solution, on the axes purity, anchor's copies, compression and reach."""

    def __init__(self, purities: Floats, anchor: Anchor, reaches: Floats, baf_sd: float) -> None:
        self.purities, self.reaches, self.baf_sd = purities, reaches, baf_sd
        self.anchor = anchor
        self.purity = purities[:, None, None, None]
        self.compression = COMPRESSIONS[:, None]
        self.typical = self.purity * anchor.copies[:, None, None] + 2 * (1 - self.purity)
        self.baseline = anchor.level - self.compression * ideal_log2(self.typical)
        self.shape = len(purities), len(anchor.copies), len(COMPRESSIONS), len(reaches)

    def score(
        self, groups: Evidence, weights: Floats, shares: Floats, platform: Platform
    ) -> tuple[Floats, Floats, Indices]:
        """Each candidate's log likelihood, its ploidy, and a digest of the states that it gives."""
        major, minor = (self.purity * copies + 1 - self.purity for copies in (MAJOR, MINOR))
        spreads = expected_spread(major, minor, self.typical, self.reaches[:, None], self.baf_sd)
        distance = groups.level - self.anchor.level
        imbalance = np.sqrt(np.maximum(groups.spread**2 - self.baf_sd**2, 0))
        spread_tolerance = IMBALANCE_TOLERANCE * imbalance**2 / np.maximum(groups.spread, 1e-6)
        points = np.column_stack(
            [
                groups.level,
                0.5 / (groups.level_variance + (LEVEL_TOLERANCE * distance) ** 2),
                groups.spread,
                0.5 / (groups.spread_variance + spread_tolerance**2),
                weights,
                shares / shares.sum(),
            ]
        )
        scores, ploidies = np.zeros(self.shape), np.zeros(self.shape)
        readings = np.zeros(self.shape, np.int64)
        _score_grid(
            points,
            np.ascontiguousarray(ideal_log2(major + minor)[:, 0, 0]),
            np.ascontiguousarray(self.baseline[..., 0]),
            spreads,
            MISFIT_COST_WITHOUT_BAF if platform.baf_sd is None else MISFIT_COST,
            scores,
            ploidies,
            readings,
        )
        return scores, ploidies, readings

    def log_prior(self, platform: Platform, keeps_input_level: bool, facts: SampleFacts) -> Floats:
        prior = np.zeros(self.shape) + PURE_BONUS * (self.purity == 1)
        prior -= 0.5 * (np.log(self.compression / USUAL_COMPRESSION) / COMPRESSION_SCATTER) ** 2
        prior -= np.arange(len(self.reaches)) * 0.5
        if keeps_input_level:
            prior += 4 * np.exp(-0.5 * (self.baseline / 0.05) ** 2)
        if platform.baf_sd is None and facts.purity is None:
            prior -= 100 * (self.compression * ideal_log2(2 + self.purity) < SMALLEST_SHIFT)
        return prior

    def solutions(self, scores: Floats, ploidies: Floats, readings: Indices) -> list[Solution]:
        """The best candidate of each reading, with the probability of all that share it."""
        posterior = softmax(scores.ravel())
        likely = np.flatnonzero(posterior > posterior.max() * 1e-12)
        likely = likely[np.argsort(-posterior[likely], kind="stable")]
        _, best, members = np.unique(readings.ravel()[likely], True, True)
        mass = np.bincount(members, posterior[likely])
        found = []
        for reading in np.argsort(-mass, kind="stable")[:MOST_SOLUTIONS]:
            at = purity, copies, compression, reach = np.unravel_index(
                likely[best[reading]], self.shape
            )
            found.append(
                Solution(
                    float(self.purities[purity]),
                    float(ploidies[at]),
                    float(COMPRESSIONS[compression]),
                    float(self.baseline[purity, copies, compression, 0]),
                    float(self.reaches[reach]),
                    self.baf_sd,
                    float(self.typical[purity, copies, 0, 0]),
                    float(mass[reading]),
                )
            )
        return found

    def landscape(self, scores: Floats, ploidies: Floats) -> pl.DataFrame:
        """The best score near each purity and ploidy."""
        column = np.rint((ploidies - LANDSCAPE_PLOIDIES[0]) * 10).astype(np.int64)
        inside = (column >= 0) & (column < len(LANDSCAPE_PLOIDIES))
        cell = np.arange(self.shape[0])[:, None, None, None] * len(LANDSCAPE_PLOIDIES) + column
        best = np.full(self.shape[0] * len(LANDSCAPE_PLOIDIES), np.nan)
        np.fmax.at(best, cell[inside], scores[inside] - scores.max())
        purity, ploidy = np.meshgrid(self.purities, LANDSCAPE_PLOIDIES, indexing="ij")
        columns = {"purity": purity.ravel(), "ploidy": ploidy.ravel(), "score": best}
        return pl.DataFrame(columns, nan_to_null=True)


@kernel
def _score_grid(
    points: Floats,
    ideal: Floats,
    baselines: Floats,
    spreads: Floats,
    misfit_cost: float,
    scores: Floats,
    ploidies: Floats,
    readings: Indices,
) -> None:
    """Give each group its cheapest state under each candidate."""
    for purity, copies, compression, reach in np.ndindex(scores.shape):
        score, ploidy, reading = 0.0, 0.0, 0
        for group in range(len(points)):
            level = points[group, 0] - baselines[purity, copies, compression]
            cost, state, nearest, total = misfit_cost, -1, np.inf, 0
            for other in range(len(TOTAL)):
                miss = level - COMPRESSIONS[compression] * ideal[purity, other]
                level_cost = miss * miss * points[group, 1]
                if level_cost < nearest:
                    nearest, total = level_cost, TOTAL[other]
                if level_cost < cost:
                    miss = points[group, 2] - spreads[purity, copies, reach, other]
                    full = level_cost + miss * miss * points[group, 3] + STATE_COSTS[other]
                    if full < cost:
                        cost, state = full, other
                elif miss < 0:
                    break
            if state >= 0:
                total = TOTAL[state]
            score -= points[group, 4] * cost
            ploidy += points[group, 5] * total
            if points[group, 5] >= UNIT_SHARE or group < 2:
                reading = reading * 31 + total
        at = purity, copies, compression, reach
        scores[at], ploidies[at], readings[at] = score, ploidy, reading
