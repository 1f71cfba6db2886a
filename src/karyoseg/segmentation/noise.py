"""The noise model: probes' own noise, the part that close probes share, and slow waves.

The mean of probes of total weight n has variance sd² / n + waves * (WAVE_BLOCK / n)^WAVE_DECAY.
"""

from typing import NamedTuple

import numpy as np

from karyoseg.jit import kernel
from karyoseg.segmentation.levels import median
from karyoseg.segmentation.totals import SUM, WEIGHT, Totals, offsets_within, running_totals
from karyoseg.segmentation.track import Fit, Floats, Indices, Track

# The median absolute difference of two standard normal values.
NORMAL_MAPD = 0.9539
# Stands in for the SD of values without noise.
LEAST_SD = 1e-4
# Enough pairs of neighbours to know their median difference within about 1.5%.
MOST_PAIRS = 8192
# Probes nearer than this, in bases, may lie on one PCR fragment and share its noise.
FRAGMENT = 1000
# That share is measured when there are this many pairs both nearer and further apart.
FEWEST_PAIRS = 100
MOST_SHARED = 0.95
# Waves are measured on blocks of this many probes.
WAVE_BLOCK = 32
# They average out over longer stretches, but slowly: probe noise has 1 in this place.
WAVE_DECAY = 0.125
# A chromosome's waves lean on the whole sample's as much as on this many blocks of its own.
WAVE_PRIOR = 70


class ProbeNoise(NamedTuple):
    # The SD of a probe of weight 1, which is never 0.
    sd: float
    # The correlation of neighbours nearer than FRAGMENT.
    shared: float


def mapd(track: Track) -> float:
    """The median absolute difference of neighbouring probes, the vendors' measure of noise."""
    steps = np.delete(np.abs(np.diff(track.values)), track.bounds[1:-1] - 1)
    return median(steps) if len(steps) else 0.0


def probe_sd(track: Track) -> float:
    """The robust SD of one probe of weight 1; 0 for constant input."""
    return _robust_sd(_neighbour_pairs(track)[0])


def probe_noise(track: Track) -> ProbeNoise:
    """Like `probe_sd`, but from probes too far apart to share a fragment, where there are any."""
    steps, gaps = _neighbour_pairs(track)
    near, far = steps[(gaps > 0) & (gaps < FRAGMENT)], steps[gaps >= FRAGMENT]
    if min(len(near), len(far)) < FEWEST_PAIRS:
        return ProbeNoise(max(_robust_sd(steps[gaps > 0]), LEAST_SD), 0.0)
    sd = max(_robust_sd(far), LEAST_SD)
    return ProbeNoise(sd, min(max(1 - (_robust_sd(near) / sd) ** 2, 0), MOST_SHARED))


def weigh(track: Track) -> Totals:
    """The track's running totals, weighted as its own noise requires."""
    return running_totals(track, *probe_noise(track), FRAGMENT)


def waviness(track: Track, fit: Fit) -> float:
    """The SD of the slow waves about the segments' levels."""
    totals = weigh(track)
    variances = wave_variances(totals, totals.from_track(fit.cuts))
    return float(np.sqrt(np.average(variances, weights=np.diff(totals.bounds))))


def wave_variances(totals: Totals, cuts: Indices) -> Floats:
    """For each piece, how much more blocks vary about their segments than probe noise explains."""
    by_segment = np.zeros((3, len(cuts) - 1))
    _measure_blocks(totals.sums, cuts, WAVE_BLOCK, by_segment)
    by_piece = np.add.reduceat(by_segment, np.searchsorted(cuts, totals.bounds[:-1]), axis=1)
    overall = by_piece.sum(axis=1, keepdims=True)
    if overall[0] == 0:
        return np.zeros(len(totals.bounds) - 1)
    blocks, deviations, white = by_piece + WAVE_PRIOR * overall / overall[0]
    # Absolute deviations, so that a few missed events count for little.
    return np.maximum(np.pi / 2 * deviations**2 - (white * totals.sd) ** 2, 0) / blocks**2


def _neighbour_pairs(track: Track) -> tuple[Floats, Indices]:
    """Absolute differences, scaled to probes of weight 1, and distances, of a sample of pairs.

    They are counted from both ends of each piece, so that a reversed track gives the same.
    """
    stride = len(track) // MOST_PAIRS + 1
    pieces, offsets = offsets_within(np.diff(track.bounds) // 2, stride)
    left = np.concatenate([track.bounds[pieces] + offsets, track.bounds[pieces + 1] - 2 - offsets])
    right = left + 1
    scale = np.sqrt(2 / (1 / track.weights[left] + 1 / track.weights[right]))
    steps = np.abs(track.values[right] - track.values[left]) * scale
    return steps, track.positions[right] - track.positions[left]


def _robust_sd(steps: Floats) -> float:
    # Where most neighbours are equal, as in coarsely rounded values, the median says nothing.
    return (median(steps) or float(steps.mean())) / NORMAL_MAPD if len(steps) else 0.0


@kernel
def _measure_blocks(sums: Floats, cuts: Indices, size: int, found: Floats) -> None:
    """For each segment: its blocks, their absolute deviations, and their SDs under unit noise."""
    weight, total = sums[WEIGHT], sums[SUM]
    for segment in range(len(cuts) - 1):
        start, end = cuts[segment], cuts[segment + 1]
        if end - start < 2 * size:
            continue
        whole = weight[end] - weight[start]
        level = (total[end] - total[start]) / whole
        for offset in range(0, (end - start) // 2, size):
            for first in (start + offset, end - offset - size):
                part = weight[first + size] - weight[first]
                deviation = (total[first + size] - total[first]) / part - level
                found[0, segment] += 1
                # A block is part of the level that it is compared with.
                found[1, segment] += abs(deviation) / np.sqrt(1 - part / whole)
                found[2, segment] += 1 / np.sqrt(part)
