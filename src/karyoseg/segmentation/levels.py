"""The levels of segments, and the clusters that they form."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from karyoseg.segmentation.track import Floats, Indices, Track


class Clusters(NamedTuple):
    centres: Floats
    sizes: Floats


def segment_medians(track: Track, cuts: Indices) -> Floats:
    """Each segment's median, weighted where the probes' weights differ."""
    spans = list(pairwise(cuts.tolist()))
    if track.weights.min() == track.weights.max():
        return np.array([median(track.values[low:high]) for low, high in spans])
    return np.array([_weighted_median(track.values[a:b], track.weights[a:b]) for a, b in spans])


def cluster_levels(levels: Floats, sizes: Indices, width: float) -> Clusters:
    """Group levels about the modes of their distribution; the centres rise, over `width` apart.

    The window of +-`width` / 2 that holds most probes gives a centre and claims all levels within
    `width` of it; the rest are treated likewise.
    """
    order = np.argsort(levels, kind="stable")
    levels, weights = levels[order], sizes[order].astype(np.float64)
    found = []
    while len(levels):
        total = np.concatenate([[0], np.cumsum(weights)])
        lows = np.searchsorted(levels, levels - width / 2)
        highs = np.searchsorted(levels, levels + width / 2, "right")
        best = np.argmax(total[highs] - total[lows])
        core = slice(lows[best], highs[best])
        centre = _weighted_median(levels[core], weights[core])
        claimed = np.abs(levels - centre) <= width
        found.append((centre, weights[claimed].sum()))
        levels, weights = levels[~claimed], weights[~claimed]
    return Clusters(*np.array(sorted(found)).T.copy())


def median(values: Floats) -> float:
    # Several times as fast as np.median, which selects at three ranks and not at one.
    half = len(values) // 2
    parted = np.partition(values, half)
    return parted[half] if len(values) % 2 else (parted[:half].max() + parted[half]) / 2


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    total = np.cumsum(weights[order])
    low, high = (
        np.searchsorted(total, total[-1] / 2),
        np.searchsorted(total, total[-1] / 2, "right"),
    )
    return (values[order[low]] + values[order[min(high, len(values) - 1)]]) / 2
