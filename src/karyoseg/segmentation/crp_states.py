"""CRP's states: given, learned from regions of known copy number, or learned from the sample."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from karyoseg.errors import KaryosegError
from karyoseg.segmentation import faseg
from karyoseg.segmentation.crp_regions import known_copies
from karyoseg.segmentation.levels import Clusters, cluster_levels
from karyoseg.segmentation.noise import NORMAL_MAPD
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.segmentation.track import Floats, Indices, Track

# The pilot of a long track works on means of neighbouring probes, about this many of them.
PILOT_SIZE, MOST_BINNED = 8_000, 16
# Learned states lie apart by this many probe SDs at least, and this many SDs of the waves.
LEAST_GAP, LEAST_WAVE_GAP = 0.4, 5.0
# A level with less than this share of the probes must lie this many SDs from the other states.
RARE_SHARE, RARE_GAP = 0.02, 1.25
# Any level must lie this many standard errors from them.
LEAST_Z = 4.0
MOST_LEARNED = 10
# A loss and a gain of this many SDs are always open to the path: a spare state is added this far
# past the outermost, unless that is as far from the commonest level already.
SPARE_GAP = 3.0
# What arrays typically keep of a log ratio, and the copies that a probe shows without DNA.
COMPRESSION, BACKGROUND_COPIES = 0.6, 0.25
PAPER_COPIES = (0, 1, 2, 3, 4)
# A state's own SD is learned from this many probes or more.
FEWEST_FOR_SD = 30


class States(NamedTuple):
    """In order of rising mean."""

    means: Floats
    sds: Floats
    copies: Indices

    @property
    def neutral(self) -> int:
        """The index of the state with two copies, or the nearest to it."""
        return int(np.argmin(np.abs(self.copies - 2)))


@dataclass(frozen=True, eq=False)
class Pilot:
    """A rough segmentation by FASeg, which tells what levels, edges and waves to expect."""

    levels: Floats
    sizes: Indices
    edges: int
    wave_sd: float


class Sample:
    """What is learned from a track, each part when it is first needed."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.sd = faseg.noise_sd(track)

    @cached_property
    def pilot(self) -> Pilot:
        binned = _binned(self.track)
        sd = self.sd if binned is self.track else faseg.noise_sd(binned)
        tamed, centre = faseg.tame(binned, sd)
        edges, settings = faseg.find_edges(tamed, sd, SegmentOptions())
        count = len(edges.cuts) - len(binned.bounds)
        sizes = np.diff(edges.cuts) * round(len(self.track) / len(binned))
        return Pilot(edges.means + centre, sizes, count, settings["wave_sd"])


def choose_states(sample: Sample, options: SegmentOptions) -> States:
    two_copy = options.two_copy or 0.0
    if options.means is not None:
        means = np.array(options.means)
        copies = options.copies or _consecutive_copies(means, two_copy)
        states = States(means, np.full(len(means), sample.sd), np.array(copies, np.int64))
    elif options.known_regions is not None:
        states = _from_known(sample, known_copies(sample.track, options.known_regions), two_copy)
    else:
        states = _from_sample(sample, two_copy)
    if options.sds is None:
        return states
    return states._replace(sds=np.resize(options.sds, len(states.means)))


def _from_sample(sample: Sample, two_copy: float) -> States:
    pilot = sample.pilot
    width = max(LEAST_GAP * sample.sd, LEAST_WAVE_GAP * pilot.wave_sd)
    clusters = _main_clusters(pilot, width, sample.sd)
    while len(clusters.sizes) > MOST_LEARNED:
        width *= 1.25
        clusters = _main_clusters(pilot, width, sample.sd)
    means = clusters.centres
    neutral = means[np.argmin(np.abs(means - two_copy))]
    commonest, gap = means[np.argmax(clusters.sizes)], max(SPARE_GAP * sample.sd, width)
    if means[0] > commonest - gap:
        means = np.append(means[0] - gap, means)
    if means[-1] < commonest + gap:
        means = np.append(means, means[-1] + gap)
    return States(means, np.full(len(means), sample.sd), _copies_by_ratio(means, neutral))


def _main_clusters(pilot: Pilot, width: float, sd: float) -> Clusters:
    """Near states call for a stiffer chain everywhere, so a rare level must stand well apart."""
    centres, sizes = cluster_levels(pilot.levels, pilot.sizes, width)
    kept = np.arange(len(sizes)) == np.argmax(sizes)
    for index in np.argsort(-sizes, kind="stable")[1:]:
        gap = np.abs(centres[kept] - centres[index]).min() / sd
        is_common = sizes[index] >= RARE_SHARE * sizes.sum()
        kept[index] = (is_common or gap > RARE_GAP) and gap * np.sqrt(sizes[index]) > LEAST_Z
    return Clusters(centres[kept], sizes[kept])


def _from_known(sample: Sample, known: Floats, two_copy: float) -> States:
    """The stated copy numbers' own values; those of 0 to 4 that are not stated, by a log line."""
    track = sample.track
    means, sds = {}, {}
    for copies in np.unique(known[np.isfinite(known)]).astype(int).tolist():
        values, weights = track.values[known == copies], track.weights[known == copies]
        means[copies] = np.median(values)
        spread = np.median(np.abs(values - means[copies]) * np.sqrt(weights))
        if len(values) >= FEWEST_FOR_SD and spread > 0:
            sds[copies] = spread * np.sqrt(2) / NORMAL_MAPD
    if 2 not in means:
        means[2] = _unstated_baseline(sample, means, two_copy)
    stated = sorted(means)
    levels, ratios = np.array([means[k] for k in stated]), _log_ratios(stated)
    _check_rising(stated, levels)
    others = [k for k in PAPER_COPIES if k not in means]
    slope = (levels - means[2]) @ ratios / (ratios @ ratios) if len(stated) > 1 else COMPRESSION
    for copies, ratio in zip(others, _log_ratios(others), strict=True):
        beyond = ratio - np.clip(ratio, ratios[0], ratios[-1])
        means[copies] = np.interp(ratio, ratios, levels) + slope * beyond
    order = sorted(means)
    return States(
        np.array([means[k] for k in order]),
        np.array([sds.get(k, sample.sd) for k in order]),
        np.array(order),
    )


def _unstated_baseline(sample: Sample, means: dict[int, float], two_copy: float) -> float:
    """The commonest level between the stated losses and the stated gains."""
    pilot, margin = sample.pilot, LEAST_GAP * sample.sd / 2
    low = max((mean for copies, mean in means.items() if copies < 2), default=-np.inf)
    high = min((mean for copies, mean in means.items() if copies > 2), default=np.inf)
    between = (pilot.levels > low + margin) & (pilot.levels < high - margin)
    if not between.any():
        return two_copy
    centres, sizes = cluster_levels(pilot.levels[between], pilot.sizes[between], 2 * margin)
    return centres[np.argmax(sizes)]


def _check_rising(copies: list[int], levels: Floats) -> None:
    for index in np.flatnonzero(np.diff(levels) <= 0):
        raise KaryosegError(
            f"--known-regions do not fit this sample: its level is {levels[index]:.3f} at "
            f"{copies[index]} copies and {levels[index + 1]:.3f} at {copies[index + 1]}. "
            "Check the regions, or give --means."
        )


def _log_ratios(copies: list[int]) -> Floats:
    return np.log2(np.maximum(copies, BACKGROUND_COPIES) / 2)


def _consecutive_copies(means: Floats, two_copy: float) -> Indices:
    neutral = np.argmin(np.abs(means - two_copy))
    if neutral > 2:
        return _copies_by_ratio(means, means[neutral])
    return np.arange(len(means)) - neutral + 2


def _copies_by_ratio(means: Floats, neutral: float) -> Indices:
    """The copies that the ratio implies, and one more or less than two at the least."""
    ratios = np.minimum(means - neutral, 10)
    # Undoing a compression that is not there would inflate gains; it cannot make one copy none.
    copies = np.rint(2 * 2 ** np.minimum(ratios, ratios / COMPRESSION)).astype(np.int64)
    return np.where(copies == 2, 2 + np.sign(ratios).astype(np.int64), copies)


def _binned(track: Track) -> Track:
    size = min(len(track) // PILOT_SIZE, MOST_BINNED)
    if size < 2:
        return track
    firsts = np.concatenate([np.arange(*piece, size) for piece in pairwise(track.bounds)])
    means = np.add.reduceat(track.values, firsts) / np.diff(firsts, append=len(track))
    bounds = np.searchsorted(firsts, track.bounds)
    return Track(means, track.positions[firsts], bounds, np.ones(len(firsts)))
