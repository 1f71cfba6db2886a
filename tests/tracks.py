"""Small tracks for the tests of the segmentation methods."""

import numpy as np

from karyoseg.segmentation.track import Track


def track_of(values, positions=None, bounds=None, weights=None):
    size = len(values)
    bounds = np.array([0, size] if bounds is None else bounds)
    return Track(
        np.array(values, np.float64),
        5000 * np.arange(1, size + 1) if positions is None else np.array(positions),
        bounds,
        np.ones(size) if weights is None else np.array(weights, np.float64),
        tuple(str(number) for number in range(1, len(bounds))),
    )


def stepped_track(seed, size, weighted=False):
    """Random steps under noise of SD 0.3, at uneven positions."""
    rng = np.random.default_rng(seed)
    levels = rng.choice([-0.6, 0, 0, 0.5], size)[np.cumsum(rng.random(size) < 0.02) % size]
    weights = rng.choice([0.5, 1.5], size) if weighted else np.ones(size)
    positions = np.cumsum(rng.integers(1, 300_000, size))
    return track_of(rng.normal(levels, 0.3 / np.sqrt(weights)), positions, weights=weights)
