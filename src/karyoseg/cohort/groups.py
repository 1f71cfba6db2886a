"""Whether a change is commoner in one group of samples than in the others."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.cohort.statistics import q_values
from karyoseg.cohort.tables import DIRECTIONS, GROUP_COLUMNS
from karyoseg.columns import schema

_COUNTS = ("changed", "samples", "versus_changed", "versus_samples")


def compare_groups(
    features: pl.DataFrame, changes: NDArray[np.float64], groups: Mapping[str, NDArray[np.bool_]]
) -> pl.DataFrame:
    """Test one kind of feature: two groups against each other, or each of more against the rest.

    `features` has `kind name chromosome start end`, and a `direction` if only one is of interest.
    `changes` is features by samples, NaN where unmeasured; `groups` marks each group's samples.
    """
    columns = pl.Schema(schema(GROUP_COLUMNS))
    if len(groups) < 2:
        return columns.to_frame()
    names = sorted(groups)
    pairs = [(names[0], names[1])] if len(names) == 2 else [(name, "rest") for name in names]
    grouped = np.any(list(groups.values()), axis=0)
    measured = np.isfinite(changes)
    parts = []
    for direction, sign in DIRECTIONS.items():
        changed = changes * sign > 0
        wanted = pl.col("direction") == direction if "direction" in features else pl.lit(True)
        for name, versus in pairs:
            sides = groups[name], grouped & ~groups[name]
            counts = [flags[:, side].sum(axis=1) for side in sides for flags in (changed, measured)]
            parts.append(
                features.with_columns(**dict(zip(_COUNTS, counts, strict=True)))
                .filter(wanted)
                .with_columns(
                    direction=pl.lit(direction), group=pl.lit(name), versus=pl.lit(versus)
                )
            )
    tests = pl.concat(parts).filter(
        pl.col("changed") + pl.col("versus_changed") > 0,
        pl.min_horizontal("samples", "versus_samples") > 0,
    )
    p_values = np.array([_fisher(*counts) for counts in tests.select(_COUNTS).iter_rows()])
    tests = tests.with_columns(p_value=p_values, q_value=q_values(p_values))
    return tests.select(columns.names()).cast(columns)


@cache
def _fisher(changed: int, samples: int, other_changed: int, other_samples: int) -> float:
    from scipy.stats import fisher_exact  # slow to import, and only groups need it

    table = [[changed, samples - changed], [other_changed, other_samples - other_changed]]
    return float(fisher_exact(table).pvalue)
