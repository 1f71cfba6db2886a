"""How noisy a track is, probe by probe and in slow waves."""

import numpy as np

from karyoseg.segmentation.track import Fit, Floats, Track

# The median absolute difference of two standard normal values.
NORMAL_MAPD = 0.9539
# Enough differences to know their median within about 1%.
SAMPLE_SIZE = 16_384


def mapd(track: Track) -> float:
    """The median absolute difference of neighbouring probes, the vendors' measure of noise."""
    steps = np.delete(np.abs(np.diff(track.values)), track.bounds[1:-1] - 1)
    return float(np.median(steps)) if len(steps) else 0.0


def probe_sd(track: Track) -> float:
    """The robust SD of one probe of weight 1; 0 for constant input."""
    steps = _neighbour_steps(track)
    if len(steps) == 0:
        return 0.0
    return float(np.median(steps) or steps.mean()) / NORMAL_MAPD


def waviness(track: Track, fit: Fit) -> float:
    """The SD of the slow waves about the segments' levels."""
    size = 16
    residuals = track.values - np.repeat(fit.levels, np.diff(fit.cuts))
    means = residuals[: len(track) // size * size].reshape(-1, size).mean(axis=1)
    if len(means) == 0:
        return 0.0
    variance = (np.median(np.abs(means)) / 0.6745) ** 2
    return float(np.sqrt(max(variance - probe_sd(track) ** 2 / size, 0)))


def _neighbour_steps(track: Track) -> Floats:
    first = np.arange(0, len(track) - 1, len(track) // SAMPLE_SIZE + 1)
    variance = 1 / track.weights[first] + 1 / track.weights[first + 1]
    return np.abs(track.values[first + 1] - track.values[first]) * np.sqrt(2 / variance)
