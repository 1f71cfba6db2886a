"""Segment on BAF too, and tell inherited runs of homozygosity from a tumour's LOH."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from karyoseg.calling.baf import NO_BAF, BafResponse, bin_baf, learn_response
from karyoseg.calling.chain import Path, Signal, States, best_path
from karyoseg.calling.evidence import Measurements
from karyoseg.calling.groups import group_segments
from karyoseg.calling.layout import Layout, Place
from karyoseg.profile import Profile
from karyoseg.segmentation.result import Segmentation
from karyoseg.segmentation.track import Indices

IMBALANCE_STEP = 0.03
# Log likelihoods that a change of state must earn. Runs of homozygosity are common, so cheap.
CHANGE_COST, RUN_COST = 9.0, 4.0
# A run of homozygosity this long is called as LOH in any sample: it may be uniparental disomy.
LONG_RUN = 10e6
# In a pure tumour LOH looks like such a run. There a run is LOH from this length, or from
# any length if it ends at a change of level or at the end of an arm.
TUMOUR_RUN = 5e6
# A sample is such a tumour if this share of it is in runs over 3 Mb, and as much is off its median.
TUMOUR_SHARE = 0.05
# One of the method's cuts and one of ours this close, in probes, may be the same edge.
SAME_EDGE = 25
SMALLEST_GROUP = 100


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
    bins = bin_baf(segmentation.profile.baf, segmentation.rows)
    germline = (
        None if normal is None or normal.baf is None else bin_baf(normal.baf, segmentation.rows)
    )
    platform = None if germline is None else learn_response(germline)
    if germline is not None and platform is not None:
        bins[~platform.heterozygous_bins()[germline]] = NO_BAF
    response = learn_response(bins, homozygous_left_out=platform is not None)
    if response is None:
        return plain
    signal = plain.measurements.signal
    path, runs = _imbalance_path(signal._replace(bins=bins), response)
    if germline is not None and platform is not None:
        runs = _imbalance_path(signal._replace(bins=germline), platform)[1]
        genotyped = germline != NO_BAF
    else:
        platform, genotyped = response, bins != NO_BAF
        runs, hidden = _inherited_runs(segmentation, layout, runs)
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
    imbalances = response.imbalances(IMBALANCE_STEP)
    costs = np.full(len(imbalances), CHANGE_COST)
    if response.homozygous is not None:
        costs[-1] = RUN_COST
    states = States(response.densities(imbalances, response.centre), 0 * imbalances, costs)
    path = best_path(signal, states, precision=0.0)
    if response.homozygous is None:
        return path, _no_runs()
    spans = np.column_stack([path.cuts[:-1], path.cuts[1:]])
    return path, spans[path.states == len(imbalances) - 1]


def _inherited_runs(
    segmentation: Segmentation, layout: Layout, runs: Indices
) -> tuple[Indices, Indices]:
    """The runs taken as inherited, and those of them too short to be called as LOH."""
    track, fit = segmentation.track, segmentation.fit
    lengths = run_lengths(track.positions, runs)
    sizes = np.diff(fit.cuts) * (layout.places(fit.cuts[:-1]) == Place.AUTOSOME)
    in_long_runs = np.diff(
        runs[(lengths > 3e6) & (layout.places(runs[:, 0]) == Place.AUTOSOME)]
    ).sum()
    median = np.quantile(fit.levels, 0.5, weights=sizes + 1e-9, method="inverted_cdf")
    altered = sizes[np.abs(fit.levels - median) > 0.15].sum()
    if min(in_long_runs, altered) <= TUMOUR_SHARE * sizes.sum():
        return runs, runs[lengths < LONG_RUN]
    at_edge = (_distance_to(fit.cuts, runs) <= SAME_EDGE).any(axis=1)
    inherited = runs[(lengths < TUMOUR_RUN) & ~at_edge]
    return inherited, inherited


def _joint_path(measurements: Measurements, response: BafResponse, cuts: Indices) -> Path:
    """The path through the combinations of level and imbalance that these segments show."""
    groups = group_segments(measurements.evidence(cuts))
    groups = groups[groups.probes >= min(SMALLEST_GROUP, groups.probes[0])]
    imbalances = np.sqrt(np.maximum(groups.spread**2 - response.sd**2, 0))
    imbalances[imbalances > response.reach - 0.01] = response.reach
    imbalances[~groups.has_baf] = 0
    costs = CHANGE_COST - 0.5 * np.log(groups.probes / groups.probes[0])
    states = States(response.densities(imbalances, groups.centre), groups.level, costs)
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
