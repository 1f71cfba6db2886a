"""FASeg's second step: forward-backward selection of edges, and their refinement.

Real p-values underflow, so edges are ranked by z, the normal deviate of the same two-sided p.
"""

import math
from typing import NamedTuple

import numpy as np

from karyoseg.jit import kernel
from karyoseg.segmentation.track import Floats, Indices, Track

# The rows of the running totals at each cut.
WEIGHT, SUM, SQUARES, COUNT = range(4)
# An edge returns only when it is better by more than rounding, so that none swap for ever.
MARGIN = 1 + 1e-9


class Test(NamedTuple):
    """When an edge stays. `Test(cutoff)` is the paper's rule."""

    cutoff: float
    # Added to the cutoff for each edge that is left, as in control of the false discovery rate.
    cutoff_per_edge: float = 0.0
    # The variance of a segment's mean that more probes do not shrink.
    wave_variance: float = 0.0
    # Keeps the test defined on values without noise.
    least_variance: float = 1e-12


def select_edges(track: Track, candidates: Indices, test: Test) -> tuple[Indices, Floats]:
    """The cuts that survive, and the z of each; the track's bounds have an infinite z."""
    totals = np.zeros((4, len(candidates)))
    z = np.zeros(len(candidates))
    z[np.searchsorted(candidates, track.bounds)] = np.inf
    _accumulate(track.values, track.weights, candidates, z, totals)
    totals[COUNT] = candidates
    kept = np.ones(len(candidates), np.bool_)
    before, after = np.arange(-1, len(z) - 1), np.arange(1, len(z) + 1)
    leaves = 1 << len(z).bit_length()
    tree = np.full(2 * leaves, np.inf)
    _eliminate(totals, z, kept, before, after, tree, *map(float, test))
    return candidates[kept], z[kept]


def refine_edges(track: Track, cuts: Indices, reach: int) -> Indices:
    """Move each edge, by `reach` probes at most, to where its two segments' means fit best."""
    weights = np.add.reduceat(track.weights, cuts[:-1])
    sums = np.add.reduceat(track.weights * track.values, cuts[:-1])
    refined = cuts.copy()
    movable = np.flatnonzero(~np.isin(cuts, track.bounds))
    _refine(track.values, track.weights, track.positions, sums / weights, movable, reach, refined)
    return refined


@kernel
def _accumulate(values: Floats, weights: Floats, cuts: Indices, z: Floats, totals: Floats) -> None:
    weight = total = squares = origin = 0.0
    for cut in range(len(cuts) - 1):
        # Each piece counts from its own first value, so a far level costs no precision.
        if z[cut] == np.inf:
            origin = values[cuts[cut]]
        part, part_weights = values[cuts[cut] : cuts[cut + 1]], weights[cuts[cut] :]
        for i in range(len(part)):
            value = part[i] - origin
            weight += part_weights[i]
            total += part_weights[i] * value
            squares += part_weights[i] * value * value
        totals[WEIGHT, cut + 1] = weight
        totals[SUM, cut + 1] = total
        totals[SQUARES, cut + 1] = squares


@kernel
def _eliminate(
    totals: Floats,
    z: Floats,
    kept: np.ndarray,
    before: Indices,
    after: Indices,
    tree: Floats,
    cutoff: float,
    cutoff_per_edge: float,
    wave_variance: float,
    least_variance: float,
) -> None:
    """Remove the weakest edge until all pass. `tree` holds the least z below each node."""
    leaves, remaining = len(tree) // 2, 0
    for edge in range(len(z)):
        if z[edge] < np.inf:
            z[edge] = _z(totals, edge - 1, edge, edge + 1, wave_variance, least_variance)
            tree[leaves + edge] = z[edge]
            remaining += 1
    for node in range(leaves - 1, 0, -1):
        tree[node] = min(tree[2 * node], tree[2 * node + 1])

    while remaining and math.erfc(tree[1] / math.sqrt(2)) > cutoff + cutoff_per_edge * remaining:
        node = 1
        while node < leaves:
            node = 2 * node + (tree[2 * node + 1] < tree[2 * node])
        weakest = node - leaves
        left, right = before[weakest], after[weakest]
        kept[weakest] = False
        _set_leaf(tree, node, np.inf)
        best = _best_split(totals, left, weakest, right)
        if best == weakest:
            after[left], before[right] = right, left
            remaining -= 1
        else:
            kept[best] = True
            after[left] = before[right] = best
            before[best], after[best] = left, right
        for edge in (left, best, right):
            if kept[edge] and z[edge] < np.inf:
                z[edge] = _z(totals, before[edge], edge, after[edge], wave_variance, least_variance)
                _set_leaf(tree, leaves + edge, z[edge])


@kernel
def _set_leaf(tree: Floats, node: int, value: float) -> None:
    while node and tree[node] != value:
        tree[node] = value
        value = min(value, tree[node ^ 1])
        node //= 2


@kernel
def _best_split(totals: Floats, left: int, present: int, right: int) -> int:
    """The edge between two others that explains most. All share one df, so it has the least p."""
    weight, total = totals[WEIGHT], totals[SUM]
    whole = weight[right] - weight[left]
    mean = (total[right] - total[left]) / whole
    part = weight[present] - weight[left]
    excess = total[present] - total[left] - part * mean
    best, most = present, MARGIN * excess * excess / (part * (whole - part))
    for edge in range(left + 1, right):
        part = weight[edge] - weight[left]
        excess = total[edge] - total[left] - part * mean
        if excess * excess > most * part * (whole - part):
            best, most = edge, excess * excess / (part * (whole - part))
    return best


@kernel
def _z(
    totals: Floats, left: int, edge: int, right: int, wave_variance: float, least_variance: float
) -> float:
    """Student's t-test between an edge's two segments, as a normal deviate."""
    df = totals[COUNT, right] - totals[COUNT, left] - 2
    if df < 1:
        return 0.0
    weight_1 = totals[WEIGHT, edge] - totals[WEIGHT, left]
    weight_2 = totals[WEIGHT, right] - totals[WEIGHT, edge]
    mean_1 = (totals[SUM, edge] - totals[SUM, left]) / weight_1
    mean_2 = (totals[SUM, right] - totals[SUM, edge]) / weight_2
    squares = totals[SQUARES, right] - totals[SQUARES, left]
    variance = max((squares - weight_1 * mean_1**2 - weight_2 * mean_2**2) / df, least_variance)
    t_squared = (mean_1 - mean_2) ** 2 / (
        variance / weight_1 + variance / weight_2 + 2 * wave_variance
    )
    # Hill's expansion (1970), algorithm 395 of the ACM.
    y, b = (df - 0.5) * math.log1p(t_squared / df), 48 * (df - 0.5) ** 2
    series = (((-0.4 * y - 3.3) * y - 24) * y - 85.5) / (0.8 * y * y + 100 + b)
    return ((series + y + 3) / b + 1) * math.sqrt(y)


@kernel
def _refine(
    values: Floats,
    weights: Floats,
    positions: Indices,
    means: Floats,
    movable: Indices,
    reach: int,
    cuts: Indices,
) -> None:
    for edge in movable:
        step, middle = means[edge] - means[edge - 1], (means[edge] + means[edge - 1]) / 2
        first = max(cuts[edge] - reach, cuts[edge - 1] + 1)
        last = min(cuts[edge] + reach, cuts[edge + 1] - 1)
        cost, least = 0.0, np.inf
        for cut in range(first, last + 1):
            if cost < least and positions[cut] != positions[cut - 1]:
                least, cuts[edge] = cost, cut
            cost += weights[cut] * step * (values[cut] - middle)
