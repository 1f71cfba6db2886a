"""Where each edge lies: its posterior, given the levels and spreads on its two sides."""

import math
from typing import NamedTuple

import numpy as np

from karyoseg.jit import kernel
from karyoseg.segmentation.totals import SUM, WEIGHT, Totals
from karyoseg.segmentation.track import Floats, Indices

# Waves and errors in the two levels make the plain likelihood too sure of itself.
TEMPER = 0.85
# The spread of a side leans on that of both as much as on this many probes of its own.
VARIANCE_PRIOR = 20
# A probe this many squared SDs beyond both levels speaks for neither.
WILD = 9.0
# An edge goes where most of the posterior lies within this many probes.
NEAR = 10
# The posterior is followed until the expected log-likelihood has fallen this far.
DEPTH = 12


class Places(NamedTuple):
    best: Indices
    # The first and last cut of the central 95% of the posterior.
    low: Indices
    high: Indices


def locate(
    totals: Totals, cuts: Indices, movable: np.ndarray, slack: int, keep: bool = False
) -> Places:
    """The places of the movable cuts, which may be off by `slack` more than noise explains.

    Each is placed between its neighbours, after the one before it has moved, unless they `keep`
    their places and only the intervals are wanted.
    """
    weights, means, variances = totals.moments(cuts)
    places = Places(cuts.copy(), cuts.copy(), cuts.copy())
    squares = weights * variances
    _locate(
        totals.sums,
        totals.linked,
        totals.shared,
        weights,
        means,
        squares,
        totals.sd**2,
        movable,
        slack,
        keep,
        *places,
    )
    return places


@kernel
def _locate(
    sums: Floats,
    linked: np.ndarray,
    shared: float,
    weights: Floats,
    means: Floats,
    squares: Floats,
    variance: float,
    movable: np.ndarray,
    slack: int,
    keep: bool,
    cuts: Indices,
    low: Indices,
    high: Indices,
) -> None:
    for edge in range(1, len(cuts) - 1):
        if not movable[edge]:
            continue
        left, right = edge - 1, edge
        both = (squares[left] + squares[right] + 10 * variance) / (
            weights[left] + weights[right] + 8
        )
        variance_1 = (squares[left] + VARIANCE_PRIOR * both) / (weights[left] + VARIANCE_PRIOR)
        variance_2 = (squares[right] + VARIANCE_PRIOR * both) / (weights[right] + VARIANCE_PRIOR)
        step2 = (means[left] - means[right]) ** 2 / both
        reach = int(min(2 * DEPTH / (step2 + 1e-9), 1e9)) + 2 * NEAR + slack
        first = max(cuts[edge] - reach, cuts[edge - 1] + 1)
        last = min(cuts[edge] + reach, cuts[edge + 1] - 1)

        chances = np.empty(last - first + 1)
        wild, spread_ratio = WILD + step2, math.log(variance_2 / variance_1)
        likelihood, most, previous = 0.0, -np.inf, 0.0
        step, coupling = means[right] - means[left], shared / (1 - shared**2) / both
        for site in range(first - 1, last + 1):
            weight = sums[WEIGHT, site + 1] - sums[WEIGHT, site]
            value = (sums[SUM, site + 1] - sums[SUM, site]) / weight
            if site >= first:
                # Probes that share their noise differ by little, unless the step lies between.
                jump = value - previous
                gain = min(coupling * jump**2, WILD) - min(coupling * (jump - step) ** 2, WILD)
                chances[site - first] = likelihood + TEMPER / 2 * gain * linked[site]
                most = max(most, chances[site - first])
            misfit_1 = min((value - means[left]) ** 2 / variance_1, wild)
            misfit_2 = min((value - means[right]) ** 2 / variance_2, wild)
            likelihood += TEMPER / 2 * weight * (misfit_2 - misfit_1 + spread_ratio)
            previous = value
        for i in range(len(chances)):
            chances[i] = math.exp(chances[i] - most) if chances[i] > most - 12 else 0.0
        if not keep:
            cuts[edge] = first + _densest(chances)
        lowest, highest = _central(chances)
        low[edge], high[edge] = first + lowest, first + highest


@kernel
def _densest(chances: Floats) -> int:
    """Of the places with a fair chance themselves, the one with most chance around it."""
    best, most = 0, 0.0
    for i in range(len(chances)):
        if chances[i] > 0.02:
            mass = 0.0
            for j in range(max(i - NEAR, 0), min(i + NEAR + 1, len(chances))):
                mass += chances[j] * ((NEAR + 1) ** 2 - (i - j) ** 2)
            if mass > most:
                best, most = i, mass
    return best


@kernel
def _central(chances: Floats) -> tuple[int, int]:
    """Trim the lighter tail while 95% remains: in whole probes, two tails of 2.5% keep more."""
    spare = 0.0
    for chance in chances:
        spare += 0.05 * chance
    low, high = 0, len(chances) - 1
    below = above = 0.0
    while True:
        from_below = below + chances[low] <= above + chances[high]
        if below + above + chances[low if from_below else high] > spare:
            return low, high
        if from_below:
            below, low = below + chances[low], low + 1
        else:
            above, high = above + chances[high], high - 1
