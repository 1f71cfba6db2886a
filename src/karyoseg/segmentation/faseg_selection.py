"""FASeg's second step: forward-backward selection of edges, and their refinement.

Real p-values underflow, so edges are ranked by z, the normal deviate of the same two-sided p.
"""

import math
from typing import NamedTuple

import numpy as np

from karyoseg.jit import kernel, vector_kernel
from karyoseg.segmentation.track import Floats, Indices, Track

# The rows of the running totals at each cut.
WEIGHT, SUM, SQUARES, COUNT = range(4)
# An edge returns only when it is better by more than rounding, so that none swap for ever.
MARGIN = 1 + 1e-9
# Keeps the test defined on values without noise.
LEAST_VARIANCE = 1e-12
# Over more probes than this, waves average out too, if only with the square root of the number.
WAVE_LENGTH = 100


class EdgeTest(NamedTuple):
    """When an edge stays. `EdgeTest(cutoff)` is the paper's rule."""

    cutoff: float
    # Added to the cutoff for each edge that is left, as in control of the false discovery rate.
    cutoff_per_edge: float = 0.0
    # What waves add to the variance of a short segment's mean.
    wave_variance: float = 0.0
    # The factor on the rest of its variance, as neighbouring probes share some noise.
    inflation: float = 1.0


class Edges(NamedTuple):
    """Cuts, with the running totals that make each test cost the same."""

    totals: Floats
    # The test of each cut, once selected; infinite at the track's bounds.
    z: Floats

    @property
    def cuts(self) -> Indices:
        return self.totals[COUNT].astype(np.int64)

    @property
    def means(self) -> Floats:
        return np.diff(self.totals[SUM]) / np.diff(self.totals[WEIGHT])


def edges_at(track: Track, cuts: Indices) -> Edges:
    """`cuts` include the track's bounds. Values far from 0 cost precision: centre them first."""
    totals, z = np.zeros((4, len(cuts))), np.zeros(len(cuts))
    _accumulate(track.values, track.weights, cuts, totals)
    z[np.searchsorted(cuts, track.bounds)] = np.inf
    return Edges(totals, z)


def select_edges(edges: Edges, test: EdgeTest) -> Edges:
    size, z = len(edges.z), edges.z.copy()
    kept = np.ones(size, np.bool_)
    before, after = np.arange(-1, size - 1), np.arange(1, size + 1)
    tree = np.full(2 << size.bit_length(), np.inf)
    _eliminate(edges.totals, z, kept, before, after, tree, *map(float, test))
    return Edges(np.ascontiguousarray(edges.totals[:, kept]), z[kept])


def refine_edges(track: Track, edges: Edges, reach: int) -> Edges:
    """Move each edge, by `reach` probes at most, to where its two segments' means fit best."""
    cuts = edges.cuts
    _refine(track.values, track.weights, track.positions, edges.means, edges.z, reach, cuts)
    return edges_at(track, cuts)


@vector_kernel
def _accumulate(values: Floats, weights: Floats, cuts: Indices, totals: Floats) -> None:
    for cut in range(1, len(cuts)):
        part, part_weights = values[cuts[cut - 1] : cuts[cut]], weights[cuts[cut - 1] :]
        weight = total = squares = 0.0
        for i in range(len(part)):
            weight += part_weights[i]
            total += part_weights[i] * part[i]
            squares += part_weights[i] * part[i] * part[i]
        totals[WEIGHT, cut] = totals[WEIGHT, cut - 1] + weight
        totals[SUM, cut] = totals[SUM, cut - 1] + total
        totals[SQUARES, cut] = totals[SQUARES, cut - 1] + squares
        totals[COUNT, cut] = cuts[cut]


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
    inflation: float,
) -> None:
    """Remove the weakest edge until all pass. `tree` holds the least z below each node."""
    leaves, remaining = len(tree) // 2, 0
    for edge in range(len(z)):
        if z[edge] < np.inf:
            z[edge] = _z(totals, edge - 1, edge, edge + 1, wave_variance, inflation)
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
                z[edge] = _z(totals, before[edge], edge, after[edge], wave_variance, inflation)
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
    totals: Floats, left: int, edge: int, right: int, wave_variance: float, inflation: float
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
    variance = max((squares - weight_1 * mean_1**2 - weight_2 * mean_2**2) / df, LEAST_VARIANCE)
    error = inflation * variance * (1 / weight_1 + 1 / weight_2)
    error += wave_variance / math.sqrt(1 + weight_1 / WAVE_LENGTH)
    error += wave_variance / math.sqrt(1 + weight_2 / WAVE_LENGTH)
    t_squared = (mean_1 - mean_2) ** 2 / error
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
    z: Floats,
    reach: int,
    cuts: Indices,
) -> None:
    for edge in range(len(cuts)):
        if z[edge] == np.inf:
            continue
        step, middle = means[edge] - means[edge - 1], (means[edge] + means[edge - 1]) / 2
        first = max(cuts[edge] - reach, cuts[edge - 1] + 1)
        last = min(cuts[edge] + reach, cuts[edge + 1] - 1)
        cost, least = 0.0, np.inf
        for cut in range(first, last + 1):
            if cost < least and positions[cut] != positions[cut - 1]:
                least, cuts[edge] = cost, cut
            cost += weights[cut] * step * (values[cut] - middle)
