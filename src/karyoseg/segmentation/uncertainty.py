"""Standard errors, breakpoint intervals and p-values, for the cuts of any method."""

import math

import numpy as np
import polars as pl

from karyoseg.segmentation import noise
from karyoseg.segmentation.placement import locate
from karyoseg.segmentation.totals import Totals
from karyoseg.segmentation.track import Fit, Floats, Indices, Track

# A method may put an edge this many probes from where the posterior has it.
SLACK = 25


def uncertainty_columns(track: Track, fit: Fit, segments: pl.DataFrame) -> pl.DataFrame:
    """`standard_error start_low start_high end_low end_high start_p_value end_p_value`.

    An end at the limit of a chromosome or arm is its own interval, and has no p-value. A p-value
    allows for waves, but not for the edge having been chosen from the same data.
    """
    start, end = segments["start"].to_numpy(), segments["end"].to_numpy()
    start_low, start_high, end_low, end_high = start.copy(), start.copy(), end.copy(), end.copy()
    errors, p_values = np.zeros(len(start)), np.full(len(start) + 1, np.nan)
    if len(track):
        totals = noise.weigh(track)
        cuts = totals.from_track(fit.cuts)
        inside = ~np.isin(cuts, totals.bounds)
        after = np.flatnonzero(inside)
        before = after - 1

        errors = standard_errors(totals, cuts)
        steps = np.abs(fit.levels[after] - fit.levels[before])
        scores = steps / np.hypot(errors[after], errors[before])
        p_values[after] = [math.erfc(score / math.sqrt(2)) for score in scores]

        # The change lies between two probes, so an interval takes in the gaps at both its ends.
        places = locate(totals, cuts, inside, SLACK, keep=True)
        last_before = track.positions[totals.to_track(places.low[after]) - 1]
        first_after = track.positions[totals.to_track(places.high[after])]
        start_low[after] = np.minimum(last_before + 1, start[after])
        start_high[after] = np.maximum(first_after, start[after])
        end_low[before] = np.minimum(last_before, end[before])
        end_high[before] = np.maximum(first_after - 1, end[before])
    columns = {
        "standard_error": errors,
        "start_low": start_low,
        "start_high": start_high,
        "end_low": end_low,
        "end_high": end_high,
        "start_p_value": p_values[:-1],
        "end_p_value": p_values[1:],
    }
    return pl.DataFrame(columns, nan_to_null=True)


def standard_errors(totals: Totals, cuts: Indices) -> Floats:
    weights, _, variances = totals.moments(cuts)
    waves = noise.wave_variances(totals, cuts)[totals.pieces(cuts[:-1])]
    decay = (noise.WAVE_BLOCK / weights) ** noise.WAVE_DECAY
    return np.sqrt(np.maximum(variances, totals.sd**2) / weights + waves * decay)
