"""Remove known patterns from a profile without touching its copy number.

Copy number is constant but for rare steps, so it cancels from the difference of neighbours, while
a pattern does not. Coefficients are therefore fitted on differences, robustly: first of single
probes, then of ever longer blocks, since waves need not be as strong as a pattern's fine grain.
The level of a chromosome never enters a fit.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from karyoseg.normalisation.summaries import (
    SD_PER_MAD,
    Values,
    autosomal,
    running_mean,
    thinned,
    zero_filled,
)
from karyoseg.profile import ProbeMap, Profile

BLOCK_GROWTH = 4
LONGEST_BLOCK = 1024
# One event can pull a fit by about patterns / differences of its height: at most 2.5%.
DIFFERENCES_PER_PATTERN = 40
_FEWEST_DIFFERENCES = 150
_MOST_DIFFERENCES = 20_000
# A pattern must reach this t statistic, and is shrunk towards 0 just above it.
_LEAST_T = 2.5
# With nothing but GC to go by, ratios are left exactly as they are unless its effect is certain.
_CERTAIN_T = 4.5
_TUKEY_SDS = 4.0
_ROUNDS = 4


def remove_patterns(
    values: Values,
    patterns: Sequence[Values],
    probes: ProbeMap,
    *,
    longest_block: int = LONGEST_BLOCK,
    least_t: float = _LEAST_T,
) -> Values:
    """`values` less what the patterns explain. The mean level of the autosomes is kept.

    Where there are too few differences to fit all the patterns, the first ones are fitted.
    """
    if not patterns:
        return values
    rows = np.flatnonzero(autosomal(probes) & np.isfinite(values))
    if len(rows) <= _FEWEST_DIFFERENCES:
        return values
    design = np.empty((len(patterns), len(values)), np.float32)
    for row, pattern in zip(design, patterns, strict=True):
        row[:] = zero_filled(pattern)
        row -= row[rows].mean()
    chromosomes = np.searchsorted(probes.offsets, rows, side="right")
    blocks, used, width = design, rows, 1
    while width <= longest_block:
        ends = chromosomes[: len(used) * width].reshape(-1, width)
        pairs = thinned(np.flatnonzero(ends[:-1, 0] == ends[1:, -1]), _MOST_DIFFERENCES)
        if len(pairs) < _FEWEST_DIFFERENCES:
            break
        blocks = blocks[: len(pairs) // DIFFERENCES_PER_PATTERN]
        levels = _merge(values[rows], width)
        coefficients = _fit(
            (levels[pairs + 1] - levels[pairs]).astype(np.float64),
            (blocks[:, used[pairs + 1]] - blocks[:, used[pairs]]).astype(np.float64),
            np.atleast_2d(np.cov(blocks[:, thinned(used, _MOST_DIFFERENCES)])),
            least_t,
        )
        if coefficients.any():
            effect = np.einsum("k,kp->p", coefficients.astype(np.float32), design[: len(blocks)])
            if width > 1:
                effect = running_mean(effect, probes.offsets, width // 2)
            values = values - effect
        blocks = np.array([_merge(row[used], BLOCK_GROWTH) for row in blocks])
        used, width = np.arange(blocks.shape[1]), width * BLOCK_GROWTH
    return values


def remove_gc_effect(profile: Profile) -> Values:
    """The profile's own array, if GC has no certain effect on it."""
    patterns = [*line(profile.probes.gc), *curve(profile.probes.gc)]
    return remove_patterns(profile.log2, patterns, profile.probes, least_t=_CERTAIN_T)


def steps_without(arrays: Values, patterns: Sequence[Values]) -> Values:
    """Neighbours' differences in each row, less the patterns: a quick way to compare noise."""
    steps = np.diff(arrays, axis=1)
    if not patterns:
        return steps
    design = np.diff(patterns, axis=1).astype(np.float64).T
    return steps - (design @ np.linalg.lstsq(design, zero_filled(steps).T)[0]).T.astype(np.float32)


def curve(covariate: Values | None, knots: int = 4) -> list[Values]:
    """Patterns that add up to any broken line in a covariate, level beyond its usual range."""
    if covariate is None or not np.isfinite(covariate).any():
        return []
    known = thinned(covariate[np.isfinite(covariate)])
    edges = np.unique(np.quantile(known, np.linspace(0.002, 0.998, knots + 2))).tolist()
    filled = np.where(np.isfinite(covariate), covariate, np.median(known))
    return [np.clip(filled, low, high) for low, high in pairwise(edges)]


def line(covariate: Values | None) -> list[Values]:
    return curve(covariate, knots=0)


def quadratic(covariate: Values | None) -> list[Values]:
    return [term for first in line(covariate) for term in (first, (first - first.mean()) ** 2)]


def _merge(values: Values, width: int) -> Values:
    """Means of `width` neighbours. Over so short an axis, einsum is much faster than mean."""
    grouped = values[: len(values) // width * width].reshape(-1, width)
    return np.einsum("bw->b", grouped) / np.float32(width)


def _fit(
    steps: np.ndarray, pattern_steps: np.ndarray, covariance: np.ndarray, least_t: float
) -> np.ndarray:
    """Robust, shrunken coefficients of `steps` on `pattern_steps`."""
    axes = _independent_axes(pattern_steps, covariance)
    design = axes.T @ pattern_steps
    weights, fitted = np.ones(len(steps)), np.zeros(len(design))
    for _ in range(_ROUNDS):
        residuals = steps - fitted @ design
        scale = SD_PER_MAD * np.median(np.abs(residuals))
        if scale == 0:
            break
        weights = np.clip(1 - (residuals / (_TUKEY_SDS * scale)) ** 2, 0, None) ** 2
        weighted = design * weights
        # The ridge says that an effect is seldom much larger than the noise. It matters where
        # a pattern hardly changes between neighbours, and a small error would become a large wave.
        ridge = 0.25 * np.eye(len(design))
        fitted = np.linalg.solve(weighted @ design.T + ridge, weighted @ steps)
    # Neighbouring differences share a block, which widens the errors by up to this factor.
    variances = 1.5 * scale**2 / np.maximum(design**2 @ weights, 1e-12)
    kept = 1 - least_t**2 * variances / np.maximum(fitted**2, 1e-30)
    return axes @ (fitted * np.clip(kept, 0, 1))


def _independent_axes(pattern_steps: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Mixtures of the patterns with unit variance, uncorrelated both in value and in step."""
    sds = np.sqrt(np.diag(covariance))
    scaling = np.diag(1 / np.where(sds > 0, sds, np.inf))
    sizes, axes = np.linalg.eigh(scaling @ covariance @ scaling)
    distinct = sizes > 1e-4
    white = scaling @ axes[:, distinct] / np.sqrt(sizes[distinct])
    return white @ np.linalg.eigh(white.T @ (pattern_steps @ pattern_steps.T) @ white)[1]
