"""Values measured at known copy numbers, from which FASeg's simulation resamples."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.readers.headings import LOG2
from karyoseg.readers.source import Source
from karyoseg.readers.text import find_table

_COPIES = ("copies", "copy number", "cn")


def read_pools(path: Path) -> dict[int, NDArray[np.float32]]:
    """The log2 values at each copy number, from a table with the columns `copies` and `log2`."""
    source = Source(path)
    table = find_table(source, _COPIES, LOG2)
    if table is None:
        raise source.error("--pools needs a table with the columns copies and log2.")
    copies, log2 = str(table.find(*_COPIES)), str(table.find(*LOG2))
    rows = table.read({copies: pl.Int64, log2: pl.Float32}).drop_nulls()
    return {key: pool[log2].to_numpy() for (key,), pool in rows.group_by(copies)}
