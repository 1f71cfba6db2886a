"""Segment on BAF too, and tell inherited runs of homozygosity from a tumour's LOH."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from karyoseg.calling.baf import NO_BAF, BafResponse, bin_baf, learn_response
from karyoseg.calling.chain import Path, Signal, States, best_path
from karyoseg.calling.evidence import Measurements
from karyoseg.calling.groups import group_segments
from karyoseg.calling.layout import Layout, Place
from karyoseg.profile import Profile
from karyoseg.segmentation.result import Segmentation
from karyoseg.segmentation.track import Fit, Indices

IMBALANCE_STEP = 0.03
# Log likelihoods that a change of state must earn. Runs of homozygosity are common, so cheap.
CHANGE_COST, RUN_COST = 9.0, 4.0
# A run of homozygosity this long is called as LOH in any sample: it may be uniparental disomy.
LONG_RUN = 10e6
# In a pure tumour LOH looks like such a run. There a run is LOH from the first length, or from
# the second if it ends at a change of level or at the end of an arm.
TUMOUR_RUN, TUMOUR_RUN_AT_EDGE = 5e6, 5e5
# A sample is such a tumour if this share of it is in runs over 3 Mb, and as much is off its median.
TUMOUR_SHARE = 0.03
# One of the method's cuts and one of ours this close, in probes, may be the same edge.
SAME_EDGE = 25
SMALLEST_GROUP = 100
# With this share of so many pieces homozygous, as in an inbred strain, BAF says nothing.
INBRED_SHARE, INBRED_PIECES = 0.97, 15


def _no_runs() -> Indices:
    return np.zeros((0, 2), np.int64)


@dataclass(frozen=True, eq=False)
class Alleles:
    measurements: Measurements
    cuts: Indices
    # The path that added cuts to the method's, if there was one.
    path: Path | None = None
    # The first probe of each inherited run of homozygosity, and the one after its last.
    runs: Indices = field(default_factory=_no_runs)
    # The platform's imbalance at pure LOH, if homozygous SNPs show it.
    reach: float | None = None
    # Which probes have BAF; None if runs of homozygosity cannot be seen.
    genotyped: NDArray[np.bool_] | None = None


def segment_alleles(segmentation: Segmentation, layout: Layout, normal: Profile | None) -> Alleles:
    plain = Alleles(Measurements(segmentation), segmentation.fit.cuts)
    if segmentation.profile.baf is None:
        return plain
    bins = bin_baf(segmentation.profile.baf, segmentation.rows, segmentation.fit)
    germline = (
        None if normal is None or normal.baf is None else bin_baf(normal.baf, segmentation.rows)
    )
    platform = None if germline is None else learn_response(germline)
    if germline is not None and platform is not None:
        bins[~platform.heterozygous_bins()[germline]] = NO_BAF
    response = learn_response(bins, homozygous_left_out=platform is not None)
    if response is None:
        return plain
    fit, signal = segmentation.fit, plain.measurements.signal
    path, runs = _imbalance_path(signal._replace(bins=bins), response)
    if germline is not None and platform is not None:
        runs = _imbalance_path(signal._replace(bins=germline), platform)[1]
        genotyped = germline != NO_BAF
    else:
        platform, genotyped = response, bins != NO_BAF
        if len(signal.bounds) > INBRED_PIECES and np.diff(runs).sum() > INBRED_SHARE * len(bins):
            return replace(plain, runs=runs, genotyped=genotyped)
        runs, hidden = _inherited_runs(layout, fit, runs, _is_pure(layout, fit, path, response))
        for first, stop in hidden:
            bins[first:stop] = NO_BAF
        path = path._replace(cuts=np.setdiff1d(path.cuts, hidden))
    measurements = plain.measurements.with_bins(bins, response)
    cuts = np.union1d(segmentation.fit.cuts, path.cuts)
    for _ in range(2):
        path = _joint_path(measurements, response, cuts)
        cuts = _combine_cuts(measurements, path.cuts)
    if platform.homozygous is None:
        return Alleles(measurements, cuts, path)
    return Alleles(measurements, cuts, path, runs, platform.reach, genotyped)


def run_lengths(positions: Indices, runs: Indices) -> Indices:
    """Each run's length in bases, less its widest gap: a centromere shows nothing."""
    gaps = [np.diff(positions[first:stop]).max(initial=0) for first, stop in runs]
    return positions[runs[:, 1] - 1] - positions[runs[:, 0]] - np.array(gaps, np.int64)


def _imbalance_path(signal: Signal, response: BafResponse) -> tuple[Path, Indices]:
    """The stretches of equal imbalance, and those among them with no heterozygous SNP."""
    spreads = response.spreads(IMBALANCE_STEP)
    costs = np.full(len(spreads), CHANGE_COST)
    if response.homozygous is not None:
        costs[-1] = RUN_COST
    states = States(response.densities(spreads, response.centre), 0 * spreads, costs)
    path = best_path(signal, states, precision=0.0)
    if response.homozygous is None:
        return path, _no_runs()
    spans = np.column_stack([path.cuts[:-1], path.cuts[1:]])
    return path, spans[path.states == len(spreads) - 1]


def _is_pure(layout: Layout, fit: Fit, path: Path, response: BafResponse) -> bool:
    """Whether the sample is a tumour whose LOH leaves next to no heterozygous SNPs."""
    sizes = np.diff(fit.cuts) * (layout.places(fit.cuts[:-1]) == Place.AUTOSOME)
    median = np.quantile(fit.levels, 0.5, weights=sizes + 1e-9, method="inverted_cdf")
    altered = sizes[np.abs(fit.levels - median) > 0.15].sum()
    positions = layout.track.positions
    lost = response.spreads(IMBALANCE_STEP)[path.states] > response.reach - 2 * response.sd
    lost &= positions[path.cuts[1:] - 1] - positions[path.cuts[:-1]] > 3e6
    lost &= layout.places(path.cuts[:-1]) == Place.AUTOSOME
    return bool(min(np.diff(path.cuts)[lost].sum(), altered) > TUMOUR_SHARE * sizes.sum())


def _inherited_runs(
    layout: Layout, fit: Fit, runs: Indices, is_pure: bool
) -> tuple[Indices, Indices]:
    """The runs taken as inherited, and those of them too short to be called as LOH."""
    lengths = run_lengths(layout.track.positions, runs)
    if not is_pure:
        return runs, runs[lengths < LONG_RUN]
    at_edge = (_distance_to(fit.cuts, runs) <= SAME_EDGE).any(axis=1)
    inherited = runs[lengths < np.where(at_edge, TUMOUR_RUN_AT_EDGE, TUMOUR_RUN)]
    return inherited, inherited


def _joint_path(measurements: Measurements, response: BafResponse, cuts: Indices) -> Path:
    """The path through the combinations of level and imbalance that these segments show."""
    groups, _ = group_segments(measurements.evidence(cuts))
    groups = groups[groups.probes >= min(SMALLEST_GROUP, groups.probes[0])]
    spreads = np.where(groups.has_baf, groups.spread, response.sd)
    spreads[spreads > response.widest - 0.01] = response.widest
    costs = CHANGE_COST - 0.5 * np.log(groups.probes / groups.probes[0])
    states = States(response.densities(spreads, groups.centre), groups.level, costs)
    return best_path(measurements.signal, states, measurements.precision)


def _combine_cuts(measurements: Measurements, ours: Indices) -> Indices:
    """The method's cuts and ours. Where both mark one edge, the better placed is kept."""
    track, theirs = measurements.segmentation.track, measurements.segmentation.fit.cuts
    cuts = np.union1d(theirs, ours)
    probes, levels = np.diff(cuts).astype(np.float64), measurements.levels(cuts)
    variances = measurements.level_variance(probes)
    is_step = np.pad(np.diff(levels) ** 2 > 9 * (variances[1:] + variances[:-1]), 1)
    is_new, is_ours = ~np.isin(cuts, theirs), np.isin(cuts, ours)
    beside_new = np.pad(is_new[:-2] | is_new[2:], 1)
    near = _distance_to(cuts[is_new], cuts) <= 10 * SAME_EDGE
    moved = ~is_ours & beside_new & near & ~is_step
    unmatched = cuts[~is_ours & ~moved]
    repeats = is_new & (_distance_to(unmatched, cuts) <= SAME_EDGE)
    return np.union1d(cuts[~moved & ~repeats], track.bounds)


def _distance_to(marks: Indices, points: Indices) -> Indices:
    """How far each point is from the nearest of the sorted marks."""
    padded = np.concatenate([[-(2**40)], marks, [2**40]])
    after = np.searchsorted(padded, points)
    return np.minimum(padded[after] - points, points - padded[after - 1])
