"""Running totals of a cleaned track, from which any stretch's mean and spread cost the same."""

from dataclasses import dataclass

import numpy as np

from karyoseg.jit import kernel
from karyoseg.segmentation.outliers import clip_outliers
from karyoseg.segmentation.track import Floats, Indices, Track

# The rows of `Totals.sums`.
WEIGHT, SUM, SQUARES = range(3)
# A probe is held within this many SDs of the median of the five around it.
OUTLIER = 2.2
# Values are held within this distance of the centre, in log2 or in SDs if wider, so that the
# sums of squares keep their precision.
WIDEST_RANGE = 1000


@dataclass(frozen=True, eq=False)
class Totals:
    """Sums of weights, values and squares over the sites before each cut.

    A site is a position: probes that repeat one are added as one, so no cut can part them.
    """

    sums: Floats
    bounds: Indices
    # What was subtracted from the values.
    centre: float
    sd: float
    # The correlation of the noise on the two sides of a cut, and the cuts that have it.
    shared: float
    linked: np.ndarray
    # The shares of probes that were outliers below and above their neighbours.
    outliers: tuple[float, float]
    # The rows of the track that repeat the position before them.
    repeats: Indices

    def __len__(self) -> int:
        return int(self.bounds[-1])

    def from_track(self, cuts: Indices) -> Indices:
        return cuts - np.searchsorted(self.repeats, cuts)

    def to_track(self, cuts: Indices) -> Indices:
        sites = self.repeats - np.arange(len(self.repeats))
        return cuts + np.searchsorted(sites, cuts, "right")

    def moments(self, cuts: Indices) -> tuple[Floats, Floats, Floats]:
        """The weight, mean and variance between each cut and the next, along the last axis."""
        at_cuts = self.sums.take(cuts, axis=1)
        weights, sums, squares = at_cuts[..., 1:] - at_cuts[..., :-1]
        means = sums / weights
        return weights, means, np.maximum(squares / weights - means**2, 0)

    def pieces(self, cuts: Indices) -> Indices:
        """The piece that follows each cut; for the final cut, the last piece."""
        return np.searchsorted(self.bounds[:-1], cuts, "right") - 1

    def mirror(self, start: int, end: int) -> None:
        """Reverse the sites between two cuts, in place."""
        for row in self.sums:
            row[start + 1 : end] = row[start] + row[end] - row[end - 1 : start : -1]
        self.linked[start + 1 : end] = self.linked[end - 1 : start : -1]


def running_totals(track: Track, sd: float, shared: float, fragment: int) -> Totals:
    """Neighbours nearer than `fragment` bases have noise of correlation `shared`."""
    size, bounds = len(track), track.bounds
    values = clip_outliers(track, OUTLIER * sd)
    low, high = np.count_nonzero(track.values < values), np.count_nonzero(track.values > values)
    pieces, offsets = offsets_within(np.diff(bounds), size // 250 + 1)
    from_both_ends = np.concatenate([bounds[pieces] + offsets, bounds[pieces + 1] - 1 - offsets])
    centre = float(np.median(values[from_both_ends]))

    repeated = track.positions[1:] == track.positions[:-1]
    repeated[bounds[1:-1] - 1] = False
    repeats = np.flatnonzero(repeated) + 1
    sums, linked = (
        np.empty((3, size - len(repeats) + 1)),
        np.zeros(size - len(repeats) + 1, np.bool_),
    )
    limit = WIDEST_RANGE * max(sd, 1.0)
    _accumulate(
        values,
        track.weights,
        track.positions,
        bounds,
        centre,
        limit,
        fragment,
        shared,
        sums,
        linked,
    )
    bounds = bounds - np.searchsorted(repeats, bounds)
    return Totals(sums, bounds, centre, sd, shared, linked, (low / size, high / size), repeats)


def offsets_within(lengths: Indices, stride: int) -> tuple[Indices, Indices]:
    """0, `stride`, ... below each length, end to end, beside the index of that length."""
    counts = -(-lengths // stride)
    owners = np.repeat(np.arange(len(lengths)), counts)
    return owners, (np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]) * stride


@kernel
def _accumulate(
    values: Floats,
    weights: Floats,
    positions: Indices,
    bounds: Indices,
    centre: float,
    limit: float,
    fragment: int,
    shared: float,
    sums: Floats,
    linked: np.ndarray,
) -> None:
    # Gives the mean its least variance when the noise of close probes is a Markov chain.
    discount = shared / (1 + shared)
    # Unsigned indices need no check for wrapping.
    cut = one = np.uint64(1)
    weight = total = squares = 0.0
    sums[WEIGHT, 0] = sums[SUM, 0] = sums[SQUARES, 0] = 0
    for piece in range(len(bounds) - 1):
        end, near_previous = np.uint64(bounds[piece + 1]), False
        for i in range(np.uint64(bounds[piece]), end):
            gap = positions[i + one] - positions[i] if i + one < end else fragment
            if gap == 0 and values[i + one] == values[i]:
                continue  # a row given twice is no second measurement
            near = gap < fragment
            share = weights[i] * (1 - discount * near_previous - discount * near)
            value = min(max(values[i] - centre, -limit), limit)
            weight += share
            total += share * value
            squares += share * value * value
            sums[WEIGHT, cut], sums[SUM, cut], sums[SQUARES, cut] = weight, total, squares
            linked[cut] = near_previous = near
            cut += np.uint64(gap != 0)
