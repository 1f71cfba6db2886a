"""Find the purity, ploidy and platform response that put most of a genome at whole copies."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.calling.baf import imbalance_of, softmax
from karyoseg.calling.evidence import LEVEL_SCATTER, Evidence
from karyoseg.calling.grid import Anchor, Grid, Points, Scores
from karyoseg.calling.groups import group_segments
from karyoseg.calling.mixture import (
    FOCAL_TOLERANCE,
    IMBALANCE_TOLERANCE,
    LEVEL_TOLERANCE,
    SMALLEST_SHIFT,
    STATE_COSTS,
    TOTAL,
    Solution,
    expected_spread,
    ideal_log2,
)
from karyoseg.profile import SampleFacts
from karyoseg.segmentation.track import Floats, Indices

PURITIES = np.arange(10, 101, 2) / 100
CURVATURES = np.array([0, -0.2, 0.15])
# Where no homozygous SNPs show how far pure LOH reaches.
REACHES = np.array([0.5, 0.42, 0.35])
# The copies that the largest group of segments may have. Doubling does not show without BAF.
MAIN_COPIES, MAIN_COPIES_WITHOUT_BAF = np.arange(1, 7), np.arange(1, 4)
# SNP arrays give little over half the ideal log2 ratio; array-CGH more, and sequencing all of it.
USUAL_COMPRESSION, USUAL_COMPRESSION_WITHOUT_BAF, COMPRESSION_SCATTER = 0.62, 0.72, 0.3

# Costs and bonuses are in log likelihood. Many samples are pure, and many inputs are already at 0
# for two copies.
PURE_BONUS, INPUT_LEVEL_BONUS = 2.0, 4.0
# Doubling is one event, though the largest group pays for its extra copies by its size.
DOUBLING_BONUS, UNCHANGED = 6.0, 0.95
# Groups are not quite independent evidence, so odds between solutions are taken to this power.
TEMPERING = 0.8
# A group may be a subclone, but the more segments share its place the less that is chance.
MISFIT_COST, MISFIT_MEMBER_COST = 4.0, 2.0
# A nearly normal sample with a trisomy or deletion in every cell is likely constitutional, and its
# few other changes mosaic.
NEARLY_NORMAL, FEW_CHANGES, CONSTITUTIONAL_BONUS = 0.8, 4, 7.0
# Without BAF, four or more copies cost this much more, so that a lone step is one copy.
SECOND_GAIN_COST = 2.2
# There, a level with more than this share of the genome is two copies, ever more surely.
DOMINANT_SHARE, DOMINANT_COST = 0.6, 40.0

# A group with this share of the probes counts once; others by the root of their share.
UNIT_SHARE = 0.03
# Groups with a smaller share say nothing of purity.
BROAD_SHARE = 0.004
# No cell lives without any copy of this many bases.
VITAL_LENGTH = 25e6
# A smaller shift that BAF does not confirm may be a wave, and costs only this much to ignore.
CLEAR_SHIFT, WAVE_COST = 0.2, 2.2

MOST_SOLUTIONS = 5
LANDSCAPE_PLOIDIES = np.arange(10, 61) / 10
LANDSCAPE_SCHEMA = dict.fromkeys(("purity", "ploidy", "score"), pl.Float64)


class Platform(NamedTuple):
    # The SD of balanced BAF; 0 without BAF.
    baf_sd: float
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
    landscape: pl.DataFrame


def fit_purity(
    segments: Evidence, platform: Platform, facts: SampleFacts, anchor: Anchor | None
) -> PurityFit:
    """`segments` are the autosomal ones, and `anchor` is the baseline that the sheet states."""
    groups, members = group_segments(segments)
    shares = groups.probes / segments.probes.sum()
    platform = platform._replace(baf_sd=_balanced_spread(groups, shares, platform.baf_sd))
    broad = ((shares >= BROAD_SHARE) & (members > 0)) | (shares >= UNIT_SHARE)
    shifted, imbalanced = _find_changes(groups, platform)
    broad &= shifted | groups.has_baf
    aberrant = bool((broad & (shifted | imbalanced)).any())
    if not platform.baf_sd:  # groups too near the largest to be a change are part of it
        shares[0] += shares[1:][~shifted[1:]].sum()
    # Without broad changes, clear focal ones are all that shows the compression.
    used = broad if aberrant else shifted & (np.abs(groups.level - groups.level[0]) > CLEAR_SHIFT)
    used[0] = True
    groups, shares, members = groups[used], shares[used], members[used]
    grid = _make_grid(groups, platform, facts, anchor, aberrant)
    points = _points(groups, shares, members, platform, grid.anchor, aberrant)
    relative_only = not platform.baf_sd and facts.ploidy is None
    scores = grid.score(points, STATE_COSTS + SECOND_GAIN_COST * relative_only * (TOTAL > 3))
    total = scores.log_likelihood + _log_prior(grid, segments, shares[0], facts)
    nearly_normal = shares[0] > NEARLY_NORMAL and members[1:].sum() <= FEW_CHANGES
    if nearly_normal and _has_constitutional_change(groups, platform):
        total += CONSTITUTIONAL_BONUS * (grid.purity == 1) * (grid.copies == 2)
    if facts.ploidy is not None:
        total -= 0.5 * ((scores.ploidy - facts.ploidy) / 0.05) ** 2
    landscape = pl.DataFrame(schema=LANDSCAPE_SCHEMA)
    if aberrant and platform.baf_sd:
        landscape = _landscape(grid, scores, total)
    solutions = _solutions(grid, scores, total)
    return PurityFit(solutions, aberrant, len(groups) > 1, landscape)


def _balanced_spread(groups: Evidence, shares: Floats, sd: float) -> float:
    """The narrowest large group's spread, unless it is too wide to be one band."""
    narrowest = groups.spread[groups.has_baf & (shares >= UNIT_SHARE)].min(initial=1)
    return float(narrowest) if narrowest < 1.2 * sd else sd


def _is_homozygous(groups: Evidence, platform: Platform) -> NDArray[np.bool_]:
    return groups.spread > (platform.reach or 1) - platform.baf_sd


def _find_changes(
    groups: Evidence, platform: Platform
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which groups differ from the largest in level, and which are imbalanced."""
    shifts = np.abs(groups.level - groups.level[0])
    widening = (groups.spread - platform.baf_sd) / np.sqrt(groups.spread_variance)
    shifted = shifts > np.maximum(SMALLEST_SHIFT, 3 * np.sqrt(groups.level_variance))
    shifted &= (widening > 2) | ~groups.has_baf | (shifts > CLEAR_SHIFT)
    return shifted, (widening > 4) & ~_is_homozygous(groups, platform)


def _has_constitutional_change(groups: Evidence, platform: Platform) -> bool:
    shifts = groups.level - groups.level[0]
    trisomy = expected_spread(np.array(2), np.array(1), platform.reach or 0.5, platform.baf_sd)
    gained = (shifts > CLEAR_SHIFT) & (np.abs(groups.spread / trisomy - 1) < 0.12)
    lost = (shifts < -CLEAR_SHIFT) & _is_homozygous(groups, platform)
    return bool((groups.has_baf & (gained | lost)).any())


def _make_grid(
    groups: Evidence, platform: Platform, facts: SampleFacts, anchor: Anchor | None, aberrant: bool
) -> Grid:
    has_baf = platform.baf_sd > 0
    copies = MAIN_COPIES if has_baf else MAIN_COPIES_WITHOUT_BAF
    purities, curvatures = PURITIES, CURVATURES if has_baf else CURVATURES[:1]
    if not aberrant:
        copies, purities, curvatures = np.array([2]), np.ones(1), CURVATURES[:1]
    return Grid(
        purities if facts.purity is None else np.array([facts.purity]),
        anchor or Anchor(float(groups.level[0]), copies if facts.ploidy is None else MAIN_COPIES),
        curvatures,
        np.array([platform.reach]) if platform.reach else REACHES if has_baf else REACHES[:1],
        platform.baf_sd,
    )


def _points(
    groups: Evidence,
    shares: Floats,
    members: Indices,
    platform: Platform,
    anchor: Anchor,
    aberrant: bool,
) -> Points:
    shifts = np.abs(groups.level - anchor.level)
    level_error = shifts * (LEVEL_TOLERANCE if aberrant else FOCAL_TOLERANCE)
    misfit_cost = MISFIT_COST + MISFIT_MEMBER_COST * members.clip(1, 5) * groups.has_baf
    misfit_cost[~groups.has_baf & (shifts < CLEAR_SHIFT)] = WAVE_COST
    imbalance = imbalance_of(groups.spread, platform.baf_sd)
    spread_error = IMBALANCE_TOLERANCE * imbalance**2 / (groups.spread + 1e-9)
    return Points(
        level=groups.level,
        level_scale=0.5 / (groups.level_variance + LEVEL_SCATTER**2 + level_error**2),
        spread=groups.spread,
        spread_scale=0.5 / (groups.spread_variance + spread_error**2),
        weight=np.sqrt(np.maximum(shares / UNIT_SHARE, 0.4)) if aberrant else np.ones(len(groups)),
        share=shares / shares.sum(),
        misfit_cost=misfit_cost,
        vital=groups.length >= VITAL_LENGTH,
        somatic=~_is_homozygous(groups, platform),
        defining=(shares >= UNIT_SHARE) | (np.arange(len(groups)) < 2),
    )


def _log_prior(grid: Grid, segments: Evidence, main_share: float, facts: SampleFacts) -> Floats:
    # A doubled genome soon gathers other changes, so a nearly unchanged one gets no bonus.
    changed = np.clip((UNCHANGED - main_share) / (UNCHANGED - NEARLY_NORMAL), 0, 1)
    prior = np.zeros(grid.shape) + DOUBLING_BONUS * changed * main_share**2 * (grid.copies == 4)
    # Without BAF little else speaks of purity, and a much changed genome is seldom pure.
    prior += PURE_BONUS * (grid.purity == 1) * (1 if grid.baf_sd else main_share**4)
    usual = USUAL_COMPRESSION if grid.baf_sd else USUAL_COMPRESSION_WITHOUT_BAF
    prior -= 0.5 * (np.log(grid.compression / usual) / COMPRESSION_SCATTER) ** 2
    prior -= (grid.curvature != 0) + 0.5 * np.arange(len(grid.reaches))
    # The input's 0 says nothing if the sample was centred on its own median or mean.
    mean = np.average(segments.level, weights=segments.probes)
    if abs(segments.median_level) > 0.05 and abs(mean) > 0.03:
        prior += INPUT_LEVEL_BONUS * np.exp(-0.5 * (grid.baseline / 0.05) ** 2)
    elif not grid.baf_sd and facts.ploidy is None:
        prior -= (1 + DOMINANT_COST * max(main_share - DOMINANT_SHARE, 0)) * (grid.copies != 2)
    if not grid.baf_sd and facts.purity is None:
        prior -= 100 * (grid.compression * ideal_log2(2 + grid.purity) < SMALLEST_SHIFT)
    return prior


def _solutions(grid: Grid, scores: Scores, total: Floats) -> list[Solution]:
    """The best candidate of each reading, with the probability of all that share it."""
    posterior = softmax(total.ravel())
    likely = np.flatnonzero(posterior > posterior.max() * 1e-12)
    likely = likely[np.argsort(-posterior[likely], kind="stable")]
    _, best, readings = np.unique(scores.reading.flat[likely], True, True)
    mass = np.bincount(readings, posterior[likely]) ** TEMPERING
    mass /= mass.sum()
    return [
        grid.solution(likely[best[reading]], scores, float(mass[reading]))
        for reading in np.argsort(-mass, kind="stable")[:MOST_SOLUTIONS]
    ]


def _landscape(grid: Grid, scores: Scores, total: Floats) -> pl.DataFrame:
    """The best score near each purity and ploidy."""
    purity, ploidy = np.meshgrid(grid.purity.ravel(), LANDSCAPE_PLOIDIES, indexing="ij")
    column = np.rint((scores.ploidy - LANDSCAPE_PLOIDIES[0]) * 10).astype(np.int64)
    inside = (column >= 0) & (column < len(LANDSCAPE_PLOIDIES))
    cell = np.arange(len(purity)).reshape(grid.purity.shape) * len(LANDSCAPE_PLOIDIES) + column
    best = np.full(purity.size, np.nan)
    np.fmax.at(best, cell[inside], total[inside] - total.max())
    columns = {"purity": purity.ravel(), "ploidy": ploidy.ravel(), "score": best}
    return pl.DataFrame(columns, nan_to_null=True)
