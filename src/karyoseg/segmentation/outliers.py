"""Pull in lone wild probes, which would otherwise swamp every mean and variance near them."""

import numpy as np

from karyoseg.jit import kernel
from karyoseg.segmentation.track import Floats, Track


def clip_outliers(track: Track, reach: float) -> Floats:
    """The values, each held within `reach` of the median of the five probes around it.

    Steps, and events of three probes or more, pass unchanged.
    """
    clipped = track.values.copy()
    for low, high in zip(track.bounds[:-1], track.bounds[1:], strict=True):
        if high - low >= 5:
            _clip(track.values[low:high], reach, clipped[low:high])
    return clipped


@kernel
def _clip(values: Floats, reach: float, clipped: Floats) -> None:
    size = len(values)
    for i in range(size - 4):
        centre = _median_of_five(values, i)
        clipped[i + 2] = min(max(values[i + 2], centre - reach), centre + reach)
    for i in (0, 1, size - 2, size - 1):
        centre = _median_of_five(values, 0 if i < 2 else size - 5)
        clipped[i] = min(max(values[i], centre - reach), centre + reach)


@kernel
def _median_of_five(values: Floats, first: int) -> float:
    # Unsigned indices need no check for wrapping, so the caller's loop can use vectors.
    i, one = np.uint64(first), np.uint64(1)
    a, b, c = values[i], values[i + one], values[i + one + one]
    d, e = values[i + np.uint64(3)], values[i + np.uint64(4)]
    low, high = max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
    return max(min(low, high), min(max(low, high), e))
