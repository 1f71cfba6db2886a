"""The default method. A scan and a chain propose edges; the sample's own noise decides."""

import numpy as np

from karyoseg.segmentation import noise
from karyoseg.segmentation.auto_chain import block_size, chain_edges
from karyoseg.segmentation.auto_merge import Edges, WaveSteps, merge
from karyoseg.segmentation.auto_scan import scan_edges
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.segmentation.placement import locate
from karyoseg.segmentation.totals import Totals
from karyoseg.segmentation.track import Fit, Floats, Indices, Track

# Waves make steps of up to this many of their SDs.
WAVE_SDS = 4.3
# Nor is a step of this share of the sample's typical step taken for a change in copies.
TYPICAL_SHARE = 0.18
# In log2. The upper limit is what tells dense events from strong waves, which look alike.
LEAST_WAVE_STEP, MOST_WAVE_STEP = 0.02, 0.28
# A genome has at most about so many edges, and so many more for each chromosome. Where there seem
# to be more they are ripples, and the upper limit rises in proportion.
MOST_EDGES, MOST_EDGES_A_CHROMOSOME = 200, 25
# In a small sample a few missed events pass for waves, so so many probes without any are added.
WAVELESS_PROBES = 700
WAVE_ROUNDS = 2
# Edges that are still to be placed look weaker than they are.
UNPLACED_LENIENCY = 1.5
# Greater sensitivities change nothing more.
MOST_SENSITIVITY = 8.0


def fit(track: Track, options: SegmentOptions) -> Fit:
    sensitivity = float(options.sensitivity or 1)
    totals = noise.weigh(track)
    mirrored = _orient(totals)
    most_edges = MOST_EDGES + MOST_EDGES_A_CHROMOSOME * len(set(track.chromosomes))
    scanned, waves = _scan_and_measure_waves(totals, most_edges)
    chained = chain_edges(totals)
    edges = _edges(np.union1d(scanned, chained), totals.bounds, supported=chained)
    count = len(chained) - len(totals.bounds)
    for leniency in (UNPLACED_LENIENCY, 1.0):
        edges = _place(totals, merge(totals, edges, waves, leniency, count))
        count = _count(edges)

    # The default's edges are thinned or added to, never redone, so the results are nested.
    if sensitivity < 1:
        edges = merge(totals, edges, None, sensitivity**2, count)
    elif sensitivity > 1:
        edges = _edges(np.union1d(edges.cuts, scan_edges(totals, faint=True)), fixed=edges.cuts)
        edges = _place(totals, merge(totals, edges, waves, MOST_SENSITIVITY, count))
        edges = merge(totals, edges, waves, min(sensitivity, MOST_SENSITIVITY), count)

    settings = {
        "sensitivity": sensitivity,
        "probe_sd": float(totals.sd),
        "shared_noise": float(totals.shared),
        "wave_step": float(np.hypot(*waves).mean()),
    }
    cuts, levels = _restore(totals, edges.cuts, mirrored)
    return Fit(cuts, levels, settings)


def _scan_and_measure_waves(totals: Totals, most_edges: int) -> tuple[Indices, WaveSteps]:
    """The scan's likely cuts, and the steps that waves can make.

    Edges cut from waves hide them, so they are measured again once those are gone. The chain's
    edges are left out: its levels can follow a wave all the way.
    """
    edges = _edges(scan_edges(totals), totals.bounds)
    least = np.full(len(totals.bounds) - 1, LEAST_WAVE_STEP)
    edges = fewer = merge(
        totals, edges, WaveSteps(least, 0 * least), UNPLACED_LENIENCY, _count(edges)
    )
    crowding = max(_count(edges) / most_edges, 1)
    for _ in range(WAVE_ROUNDS):
        fewer = merge(totals, fewer, _wave_steps(totals, fewer, crowding), 1.0, _count(fewer))
    return edges.cuts, _wave_steps(totals, fewer, crowding)


def _wave_steps(totals: Totals, edges: Edges, crowding: float) -> WaveSteps:
    levels = totals.moments(edges.cuts)[1]
    # Steps of more than 1 are of several copies, and say nothing more about the size of one.
    steps = np.minimum(np.abs(levels[1:] - levels[:-1])[~edges.fixed[1:-1]], 1)
    typical = (steps**2).sum() / (steps.sum() + 1)
    trust = len(totals) / (len(totals) + WAVELESS_PROBES)
    waves = WAVE_SDS * np.sqrt(trust * noise.wave_variances(totals, edges.cuts))
    whole = np.hypot(waves, TYPICAL_SHARE * typical).clip(
        LEAST_WAVE_STEP, MOST_WAVE_STEP * crowding
    )
    slow = np.minimum(whole, MOST_WAVE_STEP)
    return WaveSteps(slow, np.sqrt(whole**2 - slow**2))


def _edges(cuts: Indices, fixed: Indices, supported: Indices | None = None) -> Edges:
    edges = Edges(cuts, np.zeros(len(cuts), np.bool_), np.zeros(len(cuts), np.bool_))
    edges.fixed[np.searchsorted(cuts, fixed)] = True
    if supported is not None:
        edges.supported[np.searchsorted(cuts, supported)] = True
    return edges


def _count(edges: Edges) -> int:
    return int(np.count_nonzero(~edges.fixed))


def _place(totals: Totals, edges: Edges) -> Edges:
    return edges._replace(cuts=locate(totals, edges.cuts, ~edges.fixed, block_size(totals)).best)


def _orient(totals: Totals) -> np.ndarray:
    """Mirror, in place, each piece whose first half lies above its second, and say which.

    Blocks and windows are laid out from a piece's start. This gives a reversed profile the same.
    """
    starts, ends = totals.bounds[:-1], totals.bounds[1:]
    half = (ends - starts + 1) // 2
    first = totals.moments(np.stack([starts, starts + half], axis=1))[1]
    second = totals.moments(np.stack([ends - half, ends], axis=1))[1]
    mirrored = (first > second).ravel()
    for start, end in zip(starts[mirrored], ends[mirrored], strict=True):
        totals.mirror(start, end)
    return mirrored


def _restore(totals: Totals, cuts: Indices, mirrored: np.ndarray) -> tuple[Indices, Floats]:
    """The cuts and levels in the track's own direction, rows and level."""
    pieces = totals.pieces(cuts[:-1])
    reflected = totals.bounds[pieces] + totals.bounds[pieces + 1] - cuts[1:]
    starts = np.where(mirrored[pieces], reflected, cuts[:-1])
    order = np.argsort(starts)
    levels = totals.moments(cuts)[1] + totals.centre
    return totals.to_track(np.append(starts[order], len(totals))), levels[order]
