"""CRP's potentials: the local evidence for each state, and the cost of changing state."""

import numpy as np
from numpy.typing import NDArray

from karyoseg.jit import vector_kernel
from karyoseg.segmentation.track import Floats, Indices

Singles = NDArray[np.float32]

# Probes scored at once: few enough to stay in the processor's first cache.
BLOCK = 1024
# A value this many SDs past the outermost mean counts as lying on that mean. Otherwise no state
# would have evidence within an amplification, and the path would run through it unchanged.
OPEN_END = 3.0


def local_evidence(
    values: Floats, weights: Floats, means: Floats, sds: Floats, window: int
) -> Singles:
    """States by probes: the greatest geometric mean of the density over a probe's windows.

    The windows hold `window` probes or more, and reach `window` - 1 probes to either side at most.
    They lie within the values; fewer values than `window` are one window.
    """
    window = min(window, len(values))
    evidence = np.empty((len(means), len(values)), np.float32)
    single_weights = weights.astype(np.float32)
    scratch = np.empty((4, BLOCK + 2 * window), np.float32)
    _log_evidence(
        values, single_weights, np.log(single_weights), means, sds, window, scratch, evidence
    )
    return np.exp(evidence, out=evidence)


def change_costs(distances: Indices, states: int, rates: Floats | None = None) -> Singles:
    """Over each distance, the potential of keeping a state less that of changing it.

    The chance of a change is Haldane's function of the distance in Mb, times the local rate.
    """
    bases = (distances if rates is None else distances * rates).astype(np.float32)
    change = (1 - np.exp(bases * -2e-6)) / 2
    return 1 - change * (states / (states - 1))


@vector_kernel
def _log_evidence(
    values: Floats,
    weights: Singles,
    log_weights: Singles,
    means: Floats,
    sds: Floats,
    window: int,
    scratch: Singles,
    evidence: Singles,
) -> None:
    folded, density, total, best = scratch[0], scratch[1], scratch[2], scratch[3]
    lowest, highest = means[0] - OPEN_END * sds[0], means[-1] + OPEN_END * sds[-1]
    bottom, top, half = means[0], means[-1], np.float32(0.5)
    for start in range(0, len(values), BLOCK):
        # The scratch rows begin `window` - 1 probes before the block.
        origin, size = start - window + 1, min(BLOCK, len(values) - start)
        first, stop = max(origin, 0), min(start + size + window - 1, len(values))
        near, weight, log_weight = values[first:stop], weights[first:], log_weights[first:]
        for i in range(len(near)):
            value = bottom if near[i] < lowest else near[i]
            folded[i] = (top if value > highest else value) - bottom
        for i in range(len(density)):
            density[i] = -np.inf
        inside = density[first - origin :]
        for state in range(len(means)):
            mean, precision = np.float32(means[state] - bottom), np.float32(sds[state] ** -2.0)
            peak = np.float32(-np.log(sds[state] * np.sqrt(2 * np.pi)))
            for i in range(len(near)):
                gap = folded[i] - mean
                inside[i] = peak + half * (log_weight[i] - weight[i] * precision * gap * gap)
            _best_windows(density, window, total, best, evidence[state][start : start + size])


@vector_kernel
def _best_windows(
    density: Singles, window: int, total: Singles, best: Singles, evidence: Singles
) -> None:
    """The best mean over m(m + 1) / 2 windows in 2m - 1 passes.

    After the pass for a length, `best[i]` covers the windows from `i` up to that length: just
    those from `i` that are open to the probe whose reach ends where the longest of them does.
    """
    for i in range(len(evidence) + window - 1):
        total[i], best[i] = 0, -np.inf
    for i in range(len(evidence)):
        evidence[i] = -np.inf
    for length in range(1, 2 * window):
        last = density[length - 1 :]
        if length < window:
            for i in range(len(evidence) + window - 1):
                total[i] += last[i]
            continue
        share, lead = np.float32(1 / length), 2 * window - 1 - length
        for i in range(len(evidence) + lead):
            total[i] += last[i]
            best[i] = max(best[i], total[i] * share)
        ending = best[lead:]
        for i in range(len(evidence)):
            evidence[i] = max(evidence[i], ending[i])
