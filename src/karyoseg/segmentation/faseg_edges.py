"""FASeg's first step: an over-sensitive search for edges in a smooth of the values."""

import numpy as np

from karyoseg.jit import kernel, vector_kernel
from karyoseg.segmentation.track import Floats, Indices, Track

# The span covers this many SDs of the Gaussian kernel.
SDS_IN_SPAN = 5
# Probes convolved at once: few enough to stay in the processor's first cache.
BLOCK = 1024


def smooth(values: Floats, weights: Floats, span: int) -> Floats:
    """LOESS of degree one, with a Gaussian kernel over `span` evenly spaced probes."""
    half = span // 2
    taps = np.exp(-0.5 * (np.arange(-half, half + 1) * SDS_IN_SPAN / span) ** 2)
    taps /= taps.sum()
    fitted = np.zeros(len(values))
    if len(values) > 2 * half and weights.min() == weights.max():
        # Under a symmetric kernel the slope drops out, and the line's value is a convolution.
        _convolve(values, taps, fitted[half:-half])
        _fit_lines(values, weights, taps, 0, half, fitted)
        _fit_lines(values, weights, taps, len(values) - half, len(values), fitted)
    else:
        _fit_lines(values, weights, taps, 0, len(values), fitted)
    return fitted


def propose_edges(track: Track, span: int, min_height: float, min_jump: float) -> Indices:
    """Candidate cuts, with the track's bounds.

    Each monotone run of the smooth that is `min_height` tall gives one, and so does each jump of
    more than `min_jump` between two probes, which the smooth would blur into its neighbours.
    """
    is_edge = np.zeros(len(track) + 1, np.bool_)
    for low, high in zip(track.bounds[:-1], track.bounds[1:], strict=True):
        values, marks = track.values[low:high], is_edge[low : high + 1]
        _mark_jumps(values, min_jump, marks[1:])
        _mark_runs(smooth(values, track.weights[low:high], span), min_height, marks)
        _move_off_ties(track.positions[low:high], marks)
    is_edge[track.bounds] = True
    return np.flatnonzero(is_edge)


def _move_off_ties(positions: Indices, is_edge: np.ndarray) -> None:
    """Move each edge that parts equal positions to the nearer end of their group."""
    edges = np.flatnonzero(is_edge[1:-1]) + 1
    tied = edges[positions[edges] == positions[edges - 1]]
    firsts = np.searchsorted(positions, positions[tied])
    stops = np.searchsorted(positions, positions[tied], "right")
    is_edge[tied] = False
    is_edge[np.where(tied - firsts < stops - tied, firsts, stops)] = True


@kernel
def _mark_jumps(values: Floats, min_jump: float, jumps_after: np.ndarray) -> None:
    for i in range(len(values) - 1):
        jumps_after[i] = abs(values[i + 1] - values[i]) > min_jump


@vector_kernel
def _convolve(values: Floats, taps: Floats, fitted: Floats) -> None:
    for start in range(0, len(fitted), BLOCK):
        block = fitted[start : start + BLOCK]
        for offset in range(len(taps)):
            shifted, tap = values[start + offset :], taps[offset]
            for i in range(len(block)):
                block[i] += tap * shifted[i]


@kernel
def _fit_lines(
    values: Floats, weights: Floats, taps: Floats, first: int, stop: int, fitted: Floats
) -> None:
    half = len(taps) // 2
    for centre in range(first, stop):
        total = sum_x = sum_xx = sum_y = sum_xy = 0.0
        for i in range(max(centre - half, 0), min(centre + half + 1, len(values))):
            x, y = i - centre, values[i] - values[centre]
            weight = taps[x + half] * weights[i]
            total += weight
            sum_x += weight * x
            sum_xx += weight * x * x
            sum_y += weight * y
            sum_xy += weight * x * y
        spread = total * sum_xx - sum_x * sum_x
        lift = (sum_xx * sum_y - sum_x * sum_xy) / spread if spread > 0 else 0.0
        fitted[centre] = values[centre] + lift


@kernel
def _mark_runs(fitted: Floats, min_height: float, is_edge: np.ndarray) -> None:
    start = 0
    while start < len(fitted) - 1:
        end = start + 1
        sign = 1.0 if fitted[end] > fitted[start] else -1.0
        while end < len(fitted) - 1 and sign * (fitted[end + 1] - fitted[end]) > 0:
            end += 1
        height = sign * (fitted[end] - fitted[start])
        if height >= min_height and height > 0:
            middle, edge = (fitted[start] + fitted[end]) / 2, start + 1
            while sign * (fitted[edge] - middle) < 0:
                edge += 1
            is_edge[edge] = True
        start = end
