"""FASeg (Yu et al. 2007): propose too many edges, then keep those that pass a t-test."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from karyoseg.segmentation.faseg_edges import propose_edges
from karyoseg.segmentation.faseg_selection import (
    Edges,
    EdgeTest,
    edges_at,
    refine_edges,
    select_edges,
)
from karyoseg.segmentation.levels import cluster_levels, segment_medians
from karyoseg.segmentation.noise import NORMAL_MAPD, probe_sd
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.segmentation.outliers import clip_outliers
from karyoseg.segmentation.track import Fit, Floats, Indices, Track

PAPER_SPAN = 25
# In probe SDs: the least height of a run (at the paper's span), of a jump, and of an outlier.
MIN_HEIGHT, MIN_JUMP, OUTLIER = 0.6, 5.0, 3.0
# The default cutoff is this, times (edges + 1) / probes.
FALSE_EDGE_RATE = 0.025
# Stands in for the SD of values without noise.
LEAST_SD = 1e-4
# Levels nearer than this, in log2, are taken for one copy number.
CLUSTER_WIDTH = 0.15
# Segments that follow waves hide them, so waves are measured again while a piece averages more
# segments than this. Further rounds would take the true changes that were dropped for waves.
PLAUSIBLE_SEGMENTS, WAVE_ROUNDS = 8, 3
SHORT_BLOCK, LONG_BLOCK = 8, 32
FEWEST_BLOCKS, MOST_BLOCKS = 10, 1000
# Edges are tested on values within this distance of the median, in log2 or in SDs if wider.
WIDEST_RANGE = 1000


@dataclass(frozen=True, eq=False, kw_only=True)
class FasegFit(Fit):
    # The t-test of each cut as a normal deviate; infinite where a chromosome or arm ends.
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
    sd = noise_sd(track)
    edges, settings = find_edges(tame(track, sd)[0], sd, options)
    cuts = edges.cuts
    levels = segment_medians(track, cuts)
    if options.two_copy is not None:
        settings["shift"] = _shift_to_two_copy(levels, cuts, options.two_copy)
        levels += settings["shift"]
    return FasegFit(cuts, levels, settings, z=edges.z)


def noise_sd(track: Track) -> float:
    return max(probe_sd(track), LEAST_SD)


def find_edges(track: Track, sd: float, options: SegmentOptions) -> tuple[Edges, dict[str, Any]]:
    """The edges selected in a tamed track, and the settings that gave them."""
    span = options.span or PAPER_SPAN
    min_height = options.min_height
    if min_height is None:
        min_height = MIN_HEIGHT * sd * (PAPER_SPAN / span) ** 0.5
    refine = options.p_value is None if options.refine is None else options.refine
    if options.p_value is None:
        rate = FALSE_EDGE_RATE / len(track)
        test, min_jump, rounds = EdgeTest(rate, rate), MIN_JUMP * sd, WAVE_ROUNDS
    else:
        test, min_jump, rounds = EdgeTest(options.p_value), np.inf, 0

    edges = select_edges(edges_at(track, propose_edges(track, span, min_height, min_jump)), test)
    for _ in range(rounds):
        test = _allow_for_waves(test, track, edges)
        edges = select_edges(edges, test)
        if len(edges.z) - 1 <= PLAUSIBLE_SEGMENTS * (len(track.bounds) - 1):
            break
    if refine:
        edges = select_edges(refine_edges(track, edges, 2 * span), test)
    return edges, {
        "span": span,
        "min_height": min_height,
        "p_value": test.cutoff + test.cutoff_per_edge * (len(edges.z) - len(track.bounds)),
        "wave_sd": test.wave_variance**0.5,
        "inflation": test.inflation,
        "refine": refine,
    }


def tame(track: Track, sd: float) -> tuple[Track, float]:
    """The track less its centre, without lone outliers, in a range that running sums can hold."""
    values = clip_outliers(track, OUTLIER * sd)
    centre = float(np.median(values[:: len(values) // 1000 + 1]))
    values -= centre
    limit = WIDEST_RANGE * max(sd, 1)
    return replace(track, values=values.clip(-limit, limit, out=values)), centre


def _allow_for_waves(test: EdgeTest, track: Track, edges: Edges) -> EdgeTest:
    """Fit noise / n + waves to the variance of means of n residuals, at two block sizes."""
    blocks = len(track) // LONG_BLOCK
    if blocks < FEWEST_BLOCKS:
        return test
    firsts = LONG_BLOCK * np.arange(0, blocks, blocks // MOST_BLOCKS + 1)
    rows = firsts[:, None] + np.arange(LONG_BLOCK)
    fitted = edges.means[np.searchsorted(edges.cuts, rows, "right") - 1]
    residuals = (track.values[rows] - fitted) * np.sqrt(track.weights[rows])
    single = float(np.mean(residuals**2))
    short, long = (_variance_of_means(residuals, size) for size in (SHORT_BLOCK, LONG_BLOCK))
    noise = max((short - long) / (1 / SHORT_BLOCK - 1 / LONG_BLOCK), single)
    return test._replace(
        wave_variance=max(long - noise / LONG_BLOCK, 0),
        inflation=noise / single if single else 1.0,
    )


def _variance_of_means(residuals: Floats, size: int) -> float:
    return 2 * float(np.median(np.abs(residuals.reshape(-1, size).mean(axis=1))) / NORMAL_MAPD) ** 2


def _shift_to_two_copy(levels: Floats, cuts: Indices, two_copy: float) -> float:
    """What puts the nearest cluster of levels on `two_copy`, not counting stray small ones."""
    centres, sizes = cluster_levels(levels, np.diff(cuts), CLUSTER_WIDTH)
    shifts = two_copy - centres[sizes >= sizes.max() / 10]
    return float(shifts[np.argmin(np.abs(shifts))])
