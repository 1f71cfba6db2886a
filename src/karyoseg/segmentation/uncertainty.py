"""Standard errors, breakpoint intervals and p-values, for the cuts of any method."""

import math

import numpy as np
import polars as pl

from karyoseg.segmentation import noise
from karyoseg.segmentation.track import Fit, Track


def uncertainty_columns(track: Track, fit: Fit, segments: pl.DataFrame) -> pl.DataFrame:
    """`standard_error start_low start_high end_low end_high start_p_value end_p_value`.

    An end at the limit of a chromosome or arm is its own interval, and has no p-value.
    """
    cuts, sd = fit.cuts, max(noise.probe_sd(track), 1e-4)
    errors = np.sqrt((sd**2 + 16 * noise.waviness(track, fit) ** 2) / np.diff(cuts))
    inner = np.flatnonzero(~np.isin(cuts, track.bounds))
    steps = np.abs(fit.levels[inner] - fit.levels[inner - 1])
    p_values = np.full(len(cuts), np.nan)
    scores = steps / np.hypot(errors[inner], errors[inner - 1])
    p_values[inner] = [math.erfc(score / math.sqrt(2)) for score in scores]
    reach = (11 * (sd / np.maximum(steps, 1e-6)) ** 2).astype(np.int64)
    low = np.maximum(cuts[inner] - reach, cuts[inner - 1] + 1)
    high = np.minimum(cuts[inner] + reach, cuts[inner + 1] - 1)
    start, end = segments["start"].to_numpy(), segments["end"].to_numpy()
    start_low, start_high, end_low, end_high = start.copy(), start.copy(), end.copy(), end.copy()
    start_low[inner] = np.minimum(track.positions[low - 1] + 1, start[inner])
    start_high[inner] = np.maximum(track.positions[high], start[inner])
    end_low[inner - 1] = np.minimum(track.positions[low - 1], end[inner - 1])
    end_high[inner - 1] = np.maximum(track.positions[high] - 1, end[inner - 1])
    return pl.DataFrame(
        {
            "standard_error": errors,
            "start_low": start_low,
            "start_high": start_high,
            "end_low": end_low,
            "end_high": end_high,
            "start_p_value": p_values[:-1],
            "end_p_value": p_values[1:],
        },
        nan_to_null=True,
    )
