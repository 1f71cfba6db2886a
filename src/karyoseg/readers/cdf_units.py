"""What the two forms of CDF have in common, as it stands in the file."""

from dataclasses import dataclass

import numpy as np
import polars as pl

# The same code in both forms.
GENOTYPING_UNIT = 2


@dataclass(frozen=True, eq=False)
class Units:
    chips: tuple[str, ...]
    columns: int
    rows: int
    # For each unit:
    names: pl.Series
    genotyping: np.ndarray
    block_counts: np.ndarray
    # For each cell: its unit, which of that unit's blocks it is in, its place, and its bases as
    # ASCII codes.
    cell_units: np.ndarray
    cell_blocks: np.ndarray
    x: np.ndarray
    y: np.ndarray
    probe_bases: np.ndarray
    target_bases: np.ndarray
