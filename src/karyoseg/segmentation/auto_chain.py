"""Propose edges by a Markov chain over the levels that the sample itself returns to.

An event too faint to stand out alone is still likely when many others share its level. Each level
has two phases that are passed in turn, which makes very short visits rare.
"""

from typing import NamedTuple

import numpy as np

from karyoseg.jit import kernel
from karyoseg.segmentation.totals import Totals, offsets_within
from karyoseg.segmentation.track import Floats, Indices

# The chain steps over blocks. A genome has some hundreds of edges however many probes measure it,
# so their number need not grow with the array; what is finer is left to the scan.
MOST_BLOCKS, MOST_BLOCKS_A_PIECE, LEAST_BLOCK = 7000, 1500, 3
MOST_LEVELS, MOST_ROUNDS = 10, 12
# Levels nearer than this, in probe SDs or in log2 if wider, are one.
GAP_SDS, LEAST_GAP = 0.4, 0.15
# A long tail on one side would pass for a level. The gap widens by so many SDs times the
# difference between the shares of low and of high outliers.
SKEW_SDS = 20
# The SD of the waves allowed for, before any have been measured.
WAVE_SD = 0.04
# A level's variance leans on the sample's as much as on this many probes of its own.
VARIANCE_PRIOR = 50
FIRST_ADVANCE = 0.08
SETTLED = 0.01
FEW = 10


class Levels(NamedTuple):
    means: Floats
    variances: Floats
    # The chance, at each block, of moving on from a phase.
    advance: Floats
    # Where a jump lands, before the level that it leaves is ruled out.
    targets: Floats


def block_size(totals: Totals) -> int:
    blocks = min(MOST_BLOCKS, MOST_BLOCKS_A_PIECE * (len(totals.bounds) - 1))
    return max(LEAST_BLOCK, len(totals) // blocks)


def chain_edges(totals: Totals) -> Indices:
    """Cuts, with the pieces' bounds: where the posterior median level changes."""
    pieces, offsets = offsets_within(np.diff(totals.bounds), block_size(totals))
    cuts, opens = np.append(totals.bounds[pieces] + offsets, len(totals)), offsets == 0
    weights, means, variances = totals.moments(cuts)
    weights /= 1 + weights * (WAVE_SD / totals.sd) ** 2
    squares = variances + means**2
    moments = np.stack([np.ones(len(means)), weights, weights * means, weights * squares], axis=1)
    skew = abs(totals.outliers[0] - totals.outliers[1])
    gap = max((GAP_SDS + SKEW_SDS * skew) * totals.sd, LEAST_GAP)
    levels, jumps = _first_levels(totals, cuts, gap), np.inf
    for _ in range(MOST_ROUNDS):
        if len(levels.means) < 2:
            return totals.bounds
        posterior, statistics = _expect(levels, moments, opens)
        jumps, before = statistics[-1].sum(), jumps
        if jumps < FEW or abs(jumps - before) < SETTLED * jumps:
            break
        levels = _maximise(statistics, gap, totals.sd)
    median = np.count_nonzero(np.cumsum(posterior.T, axis=0) < 0.5, axis=0)
    opens[1:] |= median[1:] != median[:-1]
    return cuts[np.append(opens, True)]


def _first_levels(totals: Totals, cuts: Indices, gap: float) -> Levels:
    """The most visited rungs of a ladder that is a little wider than the least gap."""
    # Means of 16 probes or more, so that noise alone does not fill the ladder.
    _, means, _ = totals.moments(cuts[:: max(16 // block_size(totals), 1)])
    rung = 1.3 * gap
    rungs, visits = np.unique(np.round(means / rung), return_counts=True)
    means = rung * np.sort(rungs[np.argsort(-visits, kind="stable")[:MOST_LEVELS]])
    each = np.ones(len(means))
    return Levels(means, each * totals.sd**2, each * FIRST_ADVANCE, each / len(means))


def _expect(levels: Levels, moments: Floats, opens: np.ndarray) -> tuple[Floats, Floats]:
    """Each block's chance of each level; and by level, the blocks' moments and the jumps in."""
    means, variances = levels.means, levels.variances
    # A block's log-likelihood at a level is linear in its moments.
    terms = np.stack([means**2 + variances * np.log(variances), -2 * means, np.ones(len(means))])
    posterior = np.empty((len(moments), len(means)))
    _log_likelihoods(moments, terms / (-2 * variances), posterior)
    np.exp(posterior, out=posterior)
    statistics = np.zeros((5, len(means)))
    _forward_backward(posterior, moments, opens, levels.advance, levels.targets, statistics)
    return posterior, statistics


def _maximise(statistics: Floats, gap: float, sd: float) -> Levels:
    statistics = statistics[:, statistics[0] > 0.5]
    statistics = statistics[:, np.argsort(statistics[2] / statistics[1])]
    while len(gaps := np.diff(statistics[2] / statistics[1])) and gaps.min() < gap:
        lower = int(gaps.argmin())
        statistics[:, lower] += statistics[:, lower + 1]
        statistics = np.delete(statistics, lower + 1, axis=1)
    blocks, weights, sums, squares, entries = statistics
    means, entries = sums / weights, entries + 0.05
    variances = (squares - sums * means + VARIANCE_PRIOR * sd**2) / (weights + VARIANCE_PRIOR)
    return Levels(
        means, variances, np.minimum(2 * entries / (blocks + 1), 0.9), entries / entries.sum()
    )


@kernel
def _log_likelihoods(moments: Floats, terms: Floats, found: Floats) -> None:
    """Relative to each block's best level, with a floor: it may belong to none of them."""
    for block in range(len(moments)):
        weight, total, squares = moments[block, 1], moments[block, 2], moments[block, 3]
        best = -np.inf
        for k in range(terms.shape[1]):
            found[block, k] = terms[0, k] * weight + terms[1, k] * total + terms[2, k] * squares
            best = max(best, found[block, k])
        for k in range(terms.shape[1]):
            found[block, k] = max(found[block, k] - best, -20.0)


@kernel
def _forward_backward(
    chances: Floats,
    moments: Floats,
    opens: np.ndarray,
    advance: Floats,
    targets: Floats,
    statistics: Floats,
) -> None:
    """Turn likelihoods into posterior `chances`, and add up what the next round needs.

    All jumps share `targets`, so a block costs as many steps as there are levels.
    """
    blocks, count = chances.shape
    early, late = np.empty((blocks, count)), np.empty((blocks, count))
    entered, scales = np.empty((blocks, count)), np.empty(blocks)
    leave = np.empty(count)
    for k in range(count):
        leave[k] = advance[k] / (1 - targets[k])
    leaving = scale = 0.0
    for t in range(blocks):
        total = next_leaving = 0.0
        for k in range(count):
            if opens[t]:
                entry, first, second = 0.0, 1.0, 1.0
            else:
                entry = targets[k] * (leaving - leave[k] * late[t - 1, k]) * scale
                first = early[t - 1, k] * (1 - advance[k]) * scale + entry
                second = (late[t - 1, k] * (1 - advance[k]) + early[t - 1, k] * advance[k]) * scale
            first, second = first * chances[t, k], second * chances[t, k]
            early[t, k], late[t, k], entered[t, k] = first, second, entry * chances[t, k]
            total += first + second
            next_leaving += leave[k] * second
        leaving, scale = next_leaving, 1 / total
        scales[t] = scale

    ahead_early, ahead_late = np.empty(count), np.empty(count)
    landing = 0.0
    for t in range(blocks - 1, -1, -1):
        closes, next_landing = t == blocks - 1 or opens[t + 1], 0.0
        for k in range(count):
            first = second = scales[t]
            if not closes:
                first *= ahead_early[k] * (1 - advance[k]) + ahead_late[k] * advance[k]
                elsewhere = landing - targets[k] * ahead_early[k]
                second *= ahead_late[k] * (1 - advance[k]) + leave[k] * elsewhere
            ahead_early[k], ahead_late[k] = first * chances[t, k], second * chances[t, k]
            next_landing += targets[k] * ahead_early[k]
            chance = early[t, k] * first + late[t, k] * second
            chances[t, k] = chance
            for moment in range(4):
                statistics[moment, k] += chance * moments[t, moment]
            statistics[4, k] += entered[t, k] * first
        landing = next_landing
