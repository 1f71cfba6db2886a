"""The exact null distribution of a sum of randomly rotated step functions.

Each sample's scores lie on a circle, and turn to a uniformly random angle, independently of the
others. Adding one sample at a time gives the law of the sum at a point, and the expected number
of places where the sum rises through a level. No permutation is drawn, so there is no seed, and
no floor on p-values but that of floating point.
"""

import numpy as np
from numpy.typing import NDArray

from karyoseg.jit import kernel

SMALLEST_P = 1e-300


def point_p_value(sample: np.ndarray, scores: np.ndarray, shares: np.ndarray, total: int) -> float:
    """The chance that the sum at one fixed point reaches `total`.

    The arrays hold one entry a step, sample by sample, in their order on the circle. Scores are
    whole and not negative, and each sample's `shares` of the circle add up to 1.
    """
    tail, _ = _exceedance(sample, scores, shares, total)
    return min(max(tail, SMALLEST_P), 1.0)


def maximum_p_value(
    sample: np.ndarray, scores: np.ndarray, shares: np.ndarray, total: int
) -> float:
    """An upper bound on the chance that the sum reaches `total` anywhere, tight when small.

    To reach it, the sum must either start there or rise through it (Rice's bound).
    """
    return min(max(sum(_exceedance(sample, scores, shares, total)), SMALLEST_P), 1.0)


def _exceedance(
    sample: np.ndarray, scores: np.ndarray, shares: np.ndarray, total: int
) -> tuple[float, float]:
    offsets = np.append(np.unique(sample, return_index=True)[1], len(sample))
    return _tail_and_crossings(offsets, scores.astype(np.int64), shares.astype(np.float64), total)


@kernel
def _tail_and_crossings(
    offsets: NDArray[np.int64], scores: NDArray[np.int64], shares: NDArray[np.float64], total: int
) -> tuple[float, float]:
    # Level s is at index pad + s. Levels up to 0 are always reached, and never crossed.
    pad = 0
    for score in scores:
        pad = max(pad, score)
    size = pad + total + 1
    tail, next_tail = np.zeros(size), np.zeros(size)
    crossings, next_crossings = np.zeros(size), np.zeros(size)
    for index in range(pad + 1):
        tail[index] = next_tail[index] = 1.0

    for sample in range(len(offsets) - 1):
        first, stop = offsets[sample], offsets[sample + 1]
        for index in range(pad + 1, size):
            next_tail[index] = next_crossings[index] = 0.0
        for step in range(first, stop):
            # Views, so that the loops count from 0 and compile to vector instructions.
            score, share = scores[step], shares[step]
            reached, crossed = next_tail[pad + 1 :], next_crossings[pad + 1 :]
            rest, rest_crossings = tail[pad + 1 - score :], crossings[pad + 1 - score :]
            for index in range(total):
                reached[index] += share * rest[index]
                crossed[index] += share * rest_crossings[index]
            before = scores[step - 1 if step > first else stop - 1]
            if score > before:
                rest_before = tail[pad + 1 - before :]
                for index in range(total):
                    crossed[index] += rest[index] - rest_before[index]
        tail, next_tail = next_tail, tail
        crossings, next_crossings = next_crossings, crossings
    return tail[size - 1], crossings[size - 1]
