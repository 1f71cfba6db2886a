"""The default method: split while a stretch stands out from the sample's own noise."""

import numpy as np

from karyoseg.jit import kernel
from karyoseg.segmentation import noise
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.segmentation.track import Fit, Floats, Indices, Track


def fit(track: Track, options: SegmentOptions) -> Fit:
    sensitivity = options.sensitivity or 1.0
    sd = max(noise.probe_sd(track), 1e-4)
    padded = np.pad(track.values, 1, "edge")
    before, after = padded[:-2], padded[2:]
    median = np.clip(track.values, np.minimum(before, after), np.maximum(before, after))
    values = np.clip(track.values, median - 2 * sd, median + 2 * sd)
    sums = np.concatenate([[0], np.cumsum(values * track.weights)])
    weights = np.concatenate([[0], np.cumsum(track.weights)])
    is_cut = np.zeros(len(track) + 1, np.bool_)
    is_cut[track.bounds] = True
    threshold = (2 * np.log(len(track)) + 12) * sd**2 / sensitivity
    _split(sums, weights, track.positions, is_cut, threshold)
    cuts = np.flatnonzero(is_cut)
    return Fit(cuts, np.diff(sums[cuts]) / np.diff(weights[cuts]), {"sensitivity": sensitivity})


@kernel
def _split(
    sums: Floats, weights: Floats, positions: Indices, is_cut: np.ndarray, threshold: float
) -> None:
    start = 0
    while start < len(positions):
        end = start + 1
        while not is_cut[end]:
            end += 1
        total = weights[end] - weights[start]
        mean = (sums[end] - sums[start]) / total
        best, best_low, best_high, size = threshold, -1, -1, 2
        while size < 2 * (end - start):
            for centre in range(start, end, max(size // 8, 1)):
                low, high = max(centre - size // 2, start), min(centre + size // 2, end)
                if high - low == end - start or high - low < 2:
                    continue
                if low > start and positions[low] == positions[low - 1]:
                    continue
                if high < end and positions[high] == positions[high - 1]:
                    continue
                inside = weights[high] - weights[low]
                excess = sums[high] - sums[low] - mean * inside
                score = excess**2 / (inside * (1 - inside / total) * (1 + inside / 200) ** 0.5)
                if score > best:
                    best, best_low, best_high = score, low, high
            size *= 2
        if best_low < 0:
            start = end
        else:
            is_cut[best_low] = is_cut[best_high] = True
