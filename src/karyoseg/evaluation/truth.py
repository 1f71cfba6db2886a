"""A simulated sample, and the tables that say what was planted in it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.profile import ProbeMap, Profile


@dataclass(frozen=True, eq=False)
class SimulatedSample:
    profile: Profile
    # `sample chromosome start end probes log2`, free of noise; the baseline is exactly 0.
    truth: pl.DataFrame
    # Tumours only: `sample chromosome start end probes copy_number major minor`.
    copies: pl.DataFrame | None = None
    # The sample's row of the truth's sample table.
    facts: dict[str, Any] = field(default_factory=dict)


def constant_runs(sample: str, probes: ProbeMap, **columns: NDArray) -> pl.DataFrame:
    """One row for each stretch of a chromosome over which no column changes."""
    is_first = np.zeros(len(probes), np.bool_)
    is_first[probes.offsets[:-1]] = True
    for values in columns.values():
        is_first[1:] |= values[1:] != values[:-1]
    first = np.flatnonzero(is_first)
    stop = np.append(first[1:], len(probes))
    return pl.DataFrame(
        {
            "sample": [sample] * len(first),
            "chromosome": np.array(probes.chromosomes)[
                np.searchsorted(probes.offsets, first, "right") - 1
            ],
            "start": probes.positions[first],
            "end": probes.positions[stop - 1],
            "probes": stop - first,
        }
        | {name: values[first] for name, values in columns.items()}
    )
