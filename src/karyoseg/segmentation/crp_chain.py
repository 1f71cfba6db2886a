"""Inference on a chain whose path scores its states' evidence, less a cost for each change.

`evidence` is states by probes. `costs[t]` is paid for a change between probes `t` - 1 and `t`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from karyoseg.jit import kernel
from karyoseg.segmentation.crp_evidence import Singles
from karyoseg.segmentation.track import Floats

Path = NDArray[np.uint8]


def best_path(evidence: Singles, costs: Singles) -> Path:
    """Viterbi's path. Where a change and none score the same, it makes none."""
    states, size = evidence.shape
    path = np.empty(size, np.uint8)
    _viterbi(evidence, costs, np.zeros(states), np.empty(size, np.uint64), path)
    return path


def log_probability(evidence: Singles, costs: Singles, path: Path) -> float:
    score = evidence[path, np.arange(len(path))].sum(dtype=np.float64)
    score -= costs[1:][path[1:] != path[:-1]].sum(dtype=np.float64)
    arrivals, log_scale = _arrivals(evidence, costs)
    return min(float(score - log_scale - np.logaddexp.reduce(arrivals[-1] + evidence[:, -1])), 0.0)


def state_probabilities(evidence: Singles, costs: Singles) -> Floats:
    """Probes by states, by the forward and backward passes."""
    logs, _ = _arrivals(evidence, costs)
    logs += _arrivals(evidence[:, ::-1].copy(), np.roll(costs[::-1], 1))[0][::-1]
    logs += evidence.T
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _arrivals(evidence: Singles, costs: Singles) -> tuple[Floats, float]:
    """The log weight of all paths into each probe and state, and the scale taken off the last."""
    arrivals = np.zeros(evidence.shape[::-1])
    return arrivals, _forward(evidence, costs, arrivals)


@kernel
def _viterbi(
    evidence: Singles, costs: Singles, scores: Floats, changed: NDArray[np.uint64], path: Path
) -> None:
    """All changes cost the same, so a state is reached from itself or from the leading state.

    Going forward, `path` holds the leaders, and `changed` a bit for each state reached by a change.
    """
    lead = 0.0
    for probe in range(len(path)):
        floor, bits, bit = lead - costs[probe], np.uint64(0), np.uint64(1)
        lead, leader = -np.inf, 0
        for state in range(len(scores)):
            bits |= bit * np.uint64(scores[state] < floor)
            bit += bit
            score = max(scores[state], floor) + evidence[state, probe]
            scores[state] = score
            leader = state if score > lead else leader
            lead = max(lead, score)
        changed[probe], path[probe] = bits, leader
    for probe in range(len(path) - 1, 0, -1):
        if not (changed[probe] >> np.uint64(path[probe])) & np.uint64(1):
            path[probe - 1] = path[probe]


@kernel
def _forward(evidence: Singles, costs: Singles, arrivals: Floats) -> float:
    log_scale = 0.0
    for probe in range(1, len(arrivals)):
        last, now = arrivals[probe - 1], arrivals[probe]
        lead, total = -np.inf, 0.0
        for state in range(len(now)):
            now[state] = last[state] + evidence[state, probe - 1]
            lead = max(lead, now[state])
        for state in range(len(now)):
            total += math.exp(now[state] - lead)
        scale, cost = lead + math.log(total), np.float64(costs[probe])
        log_scale += scale
        # Any state may pay the cost and move here; this state gets back what it need not pay.
        refund = math.log1p(-math.exp(-cost))
        for state in range(len(now)):
            stay = now[state] - scale + refund
            now[state] = max(stay, -cost) + math.log1p(math.exp(-abs(stay + cost)))
    return log_scale
