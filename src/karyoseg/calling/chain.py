"""The likeliest path of a few states along a track, from log2 ratios and BAF together."""

import math
from typing import NamedTuple

import numpy as np

from karyoseg.calling.baf import NO_BAF, Bins
from karyoseg.jit import kernel
from karyoseg.segmentation.track import Floats, Indices

# The path moves in blocks of probes; its edges are then placed to the probe.
SMALLEST_BLOCK, MOST_BLOCKS = 4, 40_000
EDGE_WINDOW = 250
EDGE_QUANTILES = (0.025, 0.5, 0.975)


class Signal(NamedTuple):
    """A track as the chain reads it. `sums` and `weights` are running totals from 0."""

    positions: Indices
    bounds: Indices
    bins: Bins
    sums: Floats
    weights: Floats


class States(NamedTuple):
    # `[state, bin]`: the share of SNPs in each BAF bin.
    densities: Floats
    levels: Floats
    # The log likelihood that entering each state costs.
    entry_costs: Floats


class Path(NamedTuple):
    cuts: Indices
    states: Indices
    # The 95% interval of each cut.
    low: Indices
    high: Indices


def best_path(signal: Signal, states: States, precision: float) -> Path:
    """`precision` is the inverse variance of a probe's log2 ratio; 0 reads BAF alone."""
    table = np.zeros((NO_BAF + 1, len(states.levels)))
    table[:NO_BAF] = np.log(states.densities).T
    block = max(SMALLEST_BLOCK, len(signal.bins) // MOST_BLOCKS)
    blocks = np.arange(0, len(signal.bins), block)
    blocks = np.union1d(blocks, signal.bounds)
    data = signal.bins, signal.sums, signal.weights, table, states.levels, precision
    by_block = _viterbi(*data, blocks, np.isin(blocks, signal.bounds), states.entry_costs)
    first = np.flatnonzero(by_block >= 0)
    cuts, path = np.append(blocks[first], len(signal.bins)), by_block[first]
    low, high = cuts.copy(), cuts.copy()
    movable = ~np.isin(cuts, signal.bounds)
    _place_edges(*data, signal.positions, path, movable, cuts, low, high)
    kept = np.diff(cuts) > 0
    ends = np.append(kept, True)
    return Path(cuts[ends], path[kept], low[ends], high[ends])


@kernel
def _viterbi(
    bins: Bins,
    sums: Floats,
    weights: Floats,
    table: Floats,
    levels: Floats,
    precision: float,
    blocks: Indices,
    is_bound: np.ndarray,
    entry_costs: Floats,
) -> Indices:
    """The state that begins at each block, or -1 where the last one goes on."""
    count = len(blocks) - 1
    scores, entered = np.empty(len(levels)), np.empty(len(levels), np.int64)
    best_state, best_entered = np.empty(count, np.int64), np.empty(count, np.int64)
    best = 0.0
    for block in range(count):
        low, high = blocks[block], blocks[block + 1]
        total = (sums[high] - sums[low]) * precision
        weight = (weights[high] - weights[low]) * precision
        for state in range(len(levels)):
            if is_bound[block] or scores[state] < best - entry_costs[state]:
                scores[state], entered[state] = best - entry_costs[state], block
            scores[state] += levels[state] * (total - 0.5 * weight * levels[state])
        for probe in range(low, high):
            row = bins[probe]
            if row != NO_BAF:
                for state in range(len(levels)):
                    scores[state] += table[row, state]
        winner = 0
        for state in range(len(levels)):
            if scores[state] > scores[winner]:
                winner = state
        best, best_state[block], best_entered[block] = scores[winner], winner, entered[winner]
    block = count - 1
    while block >= 0:
        first, state = best_entered[block], best_state[block]
        for inside in range(first, block + 1):
            best_state[inside] = -1
        best_state[first], block = state, first - 1
    return best_state


@kernel
def _place_edges(
    bins: Bins,
    sums: Floats,
    weights: Floats,
    table: Floats,
    levels: Floats,
    precision: float,
    positions: Indices,
    path: Indices,
    movable: np.ndarray,
    cuts: Indices,
    low: Indices,
    high: Indices,
) -> None:
    """Move each cut to its posterior median, which leaves the fewest probes on the wrong side."""
    mass = np.empty(2 * EDGE_WINDOW + 1)
    for edge in range(1, len(cuts) - 1):
        if not movable[edge]:
            continue
        left, right = path[edge - 1], path[edge]
        first = max(cuts[edge] - EDGE_WINDOW, cuts[edge - 1] + 1)
        last = min(cuts[edge] + EDGE_WINDOW, cuts[edge + 1] - 1)
        step, middle = levels[left] - levels[right], (levels[left] + levels[right]) / 2
        score, top = 0.0, -math.inf
        for cut in range(first, last + 1):
            mass[cut - first] = score if positions[cut] != positions[cut - 1] else -math.inf
            top = max(top, mass[cut - first])
            excess = sums[cut + 1] - sums[cut] - middle * (weights[cut + 1] - weights[cut])
            score += table[bins[cut], left] - table[bins[cut], right] + precision * step * excess
        if top == -math.inf:  # every place here would part equal positions
            cuts[edge] = low[edge] = high[edge] = cuts[edge - 1]
            continue
        total = 0.0
        for index in range(last + 1 - first):
            if mass[index] > top - 20:
                total += math.exp(mass[index] - top)
            mass[index] = total
        for cut in range(last, first - 1, -1):
            share = mass[cut - first] / total
            if share >= EDGE_QUANTILES[0]:
                low[edge] = cut
            if share >= EDGE_QUANTILES[1]:
                cuts[edge] = cut
            if share >= EDGE_QUANTILES[2]:
                high[edge] = cut
