"""Segment on BAF too, and tell inherited runs of homozygosity from a tumour's LOH."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from karyoseg.calling.baf import NO_BAF, BafResponse, Bins, bin_baf, imbalance_of, learn_response
from karyoseg.calling.chain import EDGE_WINDOW, Path, States, best_path
from karyoseg.calling.evidence import Measurements
from karyoseg.calling.groups import group_segments
from karyoseg.calling.layout import Layout, Place
from karyoseg.calling.mixture import BROAD_LENGTH
from karyoseg.profile import Profile
from karyoseg.segmentation.result import Segmentation
from karyoseg.segmentation.track import Fit, Indices

IMBALANCE_STEP = 0.03
# Log likelihoods that a change of state must earn. Runs of homozygosity are common, so cheap.
CHANGE_COST, RUN_COST = 7.5, 4.0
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
    # Those that are the method's own, perhaps moved, and stand whatever the calls.
    kept_cuts: Indices
    # The path that added cuts to the method's, if there was one.
    path: Path | None = None
    # The first probe of each inherited run of homozygosity, and the one after its last.
    runs: Indices = field(default_factory=_no_runs)
    # The platform's imbalance at pure LOH, if homozygous SNPs show it.
    reach: float | None = None
    # Which probes have BAF; None if runs of homozygosity cannot be seen.
    genotyped: NDArray[np.bool_] | None = None
    # Whether the runs are those of a matched normal.
    paired: bool = False


def segment_alleles(segmentation: Segmentation, layout: Layout, normal: Profile | None) -> Alleles:
    fit, baf = segmentation.fit, segmentation.profile.baf
    plain = Alleles(Measurements(segmentation), fit.cuts, fit.cuts)
    if baf is None:
        return plain
    bins = bin_baf(baf, segmentation.rows, fit)
    if normal is not None and normal.baf is not None:
        germline = bin_baf(normal.baf, segmentation.rows)
        if platform := learn_response(germline):
            return _with_normal(plain, bins, germline, platform)
    response = learn_response(bins)
    if response is None:
        return plain
    path, runs = _imbalance_path(plain.measurements, bins, response)
    if response.homozygous is None:
        return _resegment(plain, bins, response, path.cuts)
    plain = replace(plain, runs=runs, genotyped=bins != NO_BAF)
    if len(layout.track.bounds) > INBRED_PIECES and np.diff(runs).sum() > INBRED_SHARE * len(bins):
        return plain
    runs, hidden = _inherited_runs(layout, fit, runs, _is_pure(layout, fit, path, response))
    for first, stop in hidden:
        bins[first:stop] = NO_BAF
    plain = replace(plain, runs=runs, reach=response.reach)
    return _resegment(plain, bins, response, np.setdiff1d(path.cuts, hidden))


def _with_normal(plain: Alleles, bins: Bins, germline: Bins, platform: BafResponse) -> Alleles:
    """Only the normal's heterozygous SNPs speak of the tumour, and the runs are the normal's."""
    bins[~platform.heterozygous_bins()[germline]] = NO_BAF
    if platform.homozygous is not None:
        _, runs = _imbalance_path(plain.measurements, germline, platform)
        genotyped = germline != NO_BAF
        plain = replace(plain, runs=runs, reach=platform.reach, genotyped=genotyped, paired=True)
    response = learn_response(bins, homozygous_left_out=True)
    if response is None:
        return plain
    path, _ = _imbalance_path(plain.measurements, bins, response)
    return _resegment(plain, bins, response, path.cuts)


def _resegment(plain: Alleles, bins: Bins, response: BafResponse, baf_cuts: Indices) -> Alleles:
    measurements = plain.measurements.with_bins(bins, response)
    cuts = np.union1d(plain.cuts, baf_cuts)
    # The first round's segments are cleaner, and so are the groups that the second one learns.
    for _ in range(2):
        path = _joint_path(measurements, response, cuts)
        cuts, kept = _combine_cuts(measurements, path.cuts)
        if len(cuts) == len(kept):
            break
    return replace(plain, measurements=measurements, cuts=cuts, kept_cuts=kept, path=path)


def run_lengths(positions: Indices, runs: Indices) -> Indices:
    """Each run's length in bases, less its widest gap: a centromere shows nothing."""
    gaps = [np.diff(positions[first:stop]).max(initial=0) for first, stop in runs]
    return positions[runs[:, 1] - 1] - positions[runs[:, 0]] - np.array(gaps, np.int64)


def _imbalance_path(
    measurements: Measurements, bins: Bins, response: BafResponse
) -> tuple[Path, Indices]:
    """The stretches of equal imbalance, and those among them with no heterozygous SNP."""
    spreads = response.spreads(IMBALANCE_STEP)
    costs = np.full(len(spreads), CHANGE_COST)
    if response.homozygous is not None:
        costs[-1] = RUN_COST
    states = States(response.densities(spreads, response.centre), 0 * spreads, costs)
    path = best_path(measurements.signal._replace(bins=bins), states, precision=0.0)
    if response.homozygous is None:
        return path, _no_runs()
    spans = np.column_stack([path.cuts[:-1], path.cuts[1:]])
    extreme = imbalance_of(spreads, response.sd)[path.states] > response.reach - 1.5 * response.sd
    is_run = (path.states == len(spreads) - 1) | _short_islands(measurements, spans, extreme)
    return path, _joined(spans[is_run], measurements.signal.bounds)


def _short_islands(measurements: Measurements, spans: Indices, extreme: np.ndarray) -> np.ndarray:
    """Which spans lie in a short stretch of extreme ones.

    Biased probes can make a few homozygous SNPs look merely very unbalanced.
    """
    signal = measurements.signal
    islands = _joined(spans[extreme], signal.bounds)
    short = islands[run_lengths(signal.positions, islands) < BROAD_LENGTH]
    return np.searchsorted(short.ravel(), spans[:, 0], "right") % 2 == 1


def _joined(spans: Indices, bounds: Indices) -> Indices:
    """Spans that touch within a piece, as one."""
    opens = ~np.isin(spans[:, 0], np.setdiff1d(spans[:, 1], bounds))
    return np.column_stack([spans[opens, 0], spans[np.roll(opens, -1), 1]])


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


def _combine_cuts(measurements: Measurements, ours: Indices) -> tuple[Indices, Indices]:
    """All the cuts, and those that are the method's. Of two for one edge, the better is kept."""
    theirs = measurements.segmentation.fit.cuts
    cuts = np.union1d(theirs, ours)
    probes, levels = np.diff(cuts).astype(np.float64), measurements.levels(cuts)
    variances = measurements.level_variance(probes)
    is_step = np.pad(np.diff(levels) ** 2 > 9 * (variances[1:] + variances[:-1]), 1)
    is_new = ~np.isin(cuts, theirs)
    # A cut of theirs moves to ours beside it if the probes between are like those behind it.
    may_move = ~np.isin(cuts, ours) & ~is_step
    may_move[np.searchsorted(cuts, measurements.segmentation.track.bounds)] = False
    near = probes <= EDGE_WINDOW
    forward, back = may_move[:-1] & is_new[1:] & near, may_move[1:] & is_new[:-1] & near
    moved = np.append(forward, False) | np.append(False, back)
    kept = ~is_new & ~moved | np.append(False, forward) | np.append(back, False)
    unmatched = np.setdiff1d(cuts[kept], ours)
    added = is_new & (_distance_to(unmatched, cuts) > SAME_EDGE)
    return cuts[kept | added], cuts[kept]


def _distance_to(marks: Indices, points: Indices) -> Indices:
    """How far each point is from the nearest of the sorted marks."""
    padded = np.concatenate([[-(2**40)], marks, [2**40]])
    after = np.searchsorted(padded, points)
    return np.minimum(padded[after] - points, points - padded[after - 1])
