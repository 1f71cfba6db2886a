"""FASeg (Yu et al. 2007): propose too many edges, then keep those that pass a t-test."""

from dataclasses import dataclass, replace

import numpy as np

from karyoseg.segmentation.faseg_edges import propose_edges
from karyoseg.segmentation.faseg_selection import Test, refine_edges, select_edges
from karyoseg.segmentation.levels import cluster_levels, segment_medians
from karyoseg.segmentation.noise import probe_sd
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.segmentation.outliers import clip_outliers
from karyoseg.segmentation.track import Fit, Floats, Indices, Track

PAPER_SPAN = 25
# In probe SDs: the least height of a run, of a jump, and of an outlier above its neighbours.
MIN_HEIGHT, MIN_JUMP, OUTLIER = 0.4, 5.0, 3.0
# The default cutoff is this, times (edges + 1) / probes.
FALSE_EDGE_RATE = 0.02
# Stands in for the SD of values without noise.
LEAST_SD = 1e-4
# Levels nearer than this, in log2, are taken for one copy number.
CLUSTER_WIDTH = 0.15
WAVE_SHARE = 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class FasegFit(Fit):
    # The t-test of each of `cuts` as a normal deviate; infinite at the ends of chromosomes and arms.
    z: Floats

    @property
    def log10_p_values(self) -> Floats:
        """log10 of the p-value of each breakpoint; NaN where a chromosome or arm starts."""
        from scipy.special import log_ndtr

        z = self.z[1:-1]
        return np.where(np.isinf(z), np.nan, (log_ndtr(-z) + np.log(2)) / np.log(10))

    @property
    def p_values(self) -> Floats:
        return 10**self.log10_p_values


def fit(track: Track, options: SegmentOptions) -> FasegFit:
    sd = max(probe_sd(track), LEAST_SD)
    clipped = replace(track, values=clip_outliers(track, OUTLIER * sd))
    span = options.span or PAPER_SPAN
    min_height = MIN_HEIGHT * sd if options.min_height is None else options.min_height
    refine = options.p_value is None if options.refine is None else options.refine
    if options.p_value is None:
        rate = FALSE_EDGE_RATE / len(track)
        test, min_jump = Test(rate, rate, WAVE_SHARE * wave_variance(clipped, sd)), MIN_JUMP * sd
    else:
        test, min_jump = Test(options.p_value), np.inf

    cuts, z = select_edges(clipped, propose_edges(clipped, span, min_height, min_jump), test)
    if refine:
        cuts, z = select_edges(clipped, refine_edges(clipped, cuts, 2 * span), test)
    levels = segment_medians(track, cuts)
    settings = {
        "span": span,
        "min_height": min_height,
        "p_value": test.cutoff + test.cutoff_per_edge * (len(cuts) - len(track.bounds)),
        "wave_sd": test.wave_variance**0.5,
        "refine": refine,
    }
    if options.two_copy is not None:
        settings["shift"] = _shift_to_two_copy(levels, cuts, options.two_copy)
        levels += settings["shift"]
    return FasegFit(cuts, levels, settings, z=z)


def wave_variance(track: Track, sd: float, size: int = 32) -> float:
    count = len(track) // size
    if count < 30:
        return 0.0
    means = track.values[: count * size].reshape(count, size).mean(axis=1)
    return max(float(np.median(np.abs(np.diff(means))) / 0.9539) ** 2 - sd**2 / size, 0)


def _shift_to_two_copy(levels: Floats, cuts: Indices, two_copy: float) -> float:
    """What puts the nearest cluster of levels on `two_copy`, not counting stray small ones."""
    centres, sizes = cluster_levels(levels, np.diff(cuts), CLUSTER_WIDTH)
    shifts = two_copy - centres[sizes >= sizes.max() / 10]
    return float(shifts[np.argmin(np.abs(shifts))])
