"""CRP's answer for each probe, as a table."""

import numpy as np
import polars as pl

from karyoseg.columns import Column, schema
from karyoseg.errors import KaryosegError
from karyoseg.segmentation.crp import CrpFit
from karyoseg.segmentation.result import Segmentation

PROBABILITY_COLUMNS = (
    Column("sample", pl.String, "The sample's name."),
    Column("chromosome", pl.String, "The probe's chromosome."),
    Column("position", pl.Int64, "The probe's position."),
    Column("log2", pl.Float64, "The value that was segmented."),
    Column("copy_number", pl.Int64, "The copy number of the probe's state."),
    Column("state", pl.Int64, "The probe's state on the path, from 1 in order of rising mean."),
    Column("state_mean", pl.Float64, "The mean of that state."),
    Column("probability", pl.Float64, "The probability of that state; `p_state_N` gives each."),
)


def probability_frame(result: Segmentation) -> pl.DataFrame:
    """One row for each measured probe: `PROBABILITY_COLUMNS`, then `p_state_1` and so on."""
    fit, track = result.fit, result.track
    if len(track) == 0:
        return pl.DataFrame(schema=schema(PROBABILITY_COLUMNS))
    if not isinstance(fit, CrpFit):
        raise KaryosegError("State probabilities come from CRP alone. Add --method crp.")
    chances = fit.state_probabilities
    columns = [
        pl.repeat(result.profile.name, len(track), eager=True),
        result.profile.probes.chromosome_column().gather(result.rows).cast(pl.String),
        track.positions,
        track.values,
        fit.copy_numbers,
        fit.path.astype(np.int64) + 1,
        fit.states.means[fit.path],
        chances[np.arange(len(track)), fit.path],
    ]
    each = {f"p_state_{state}": column for state, column in enumerate(chances.T, 1)}
    return pl.DataFrame(dict(zip(schema(PROBABILITY_COLUMNS), columns, strict=True)) | each)
