"""The scale of a file's values, judged from all of them, and their conversion to log2 ratios."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from karyoseg.errors import KaryosegError
from karyoseg.readers.layout import NotAProfile, Values
from karyoseg.readers.options import Scale
from karyoseg.readers.table import Table
from karyoseg.wording import listed

_EDGES = (-0.25, 0.0, 0.25, 0.5, 0.75, 1.25, 1.5, 8.0)
# The ratio that stands for zero copies or fewer, which have no logarithm: a deep loss.
_NO_COPIES = 2.0**-8
_NO_BAF = 2
_ODD = ("intensities or counts", "allele frequencies")


class Tally:
    """How many values of each column are finite and, if `detailed`, lie below each edge."""

    def __init__(self, columns: int, detailed: bool) -> None:
        self._edges = _EDGES if detailed else ()
        self.finite = np.zeros(columns, np.int64)
        self._below = np.zeros((len(_EDGES), columns), np.int64)

    def add(self, columns: NDArray[np.float32]) -> None:
        """Count each row of `columns`, where infinite values become NaN."""
        finite = np.isfinite(columns)
        if not finite.all():
            columns[~finite] = np.nan
        self.finite += _count(finite)
        for index, edge in enumerate(self._edges):
            self._below[index] += _count(columns < edge)

    def shares_below(self, column: int) -> dict[float, float]:
        return dict(zip(_EDGES, self._below[:, column] / max(self.finite[column], 1), strict=True))


def _count(flags: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1, dtype=np.int64)


@dataclass(frozen=True)
class Scales:
    """The scale of each column that is a sample, by its index, and what to tell the user."""

    of: dict[int, Scale]
    notes: list[str]


def decide_scales(table: Table, columns: Sequence[Values], tally: Tally) -> Scales:
    """Columns that do not state their scale share one: the one that most of them look like."""
    stated = {index: values.scale for index, values in enumerate(columns) if values.scale}
    looks = {
        index: _looks_like(tally.shares_below(index), values.likely_scale)
        for index, values in enumerate(columns)
        if index not in stated and tally.finite[index]
    }
    odd = {index: look for index, look in looks.items() if look in _ODD}
    votes = Counter(look for look in looks.values() if look not in _ODD)
    unsure = votes.pop(None, 0)
    if looks and not stated and (len(votes) != 1 or unsure > votes.total()):
        fault = KaryosegError if votes or unsure else NotAProfile
        raise fault(f"{table.label}: {_question(columns, looks)}")
    shared = cast(Scale, max(votes, key=votes.__getitem__, default="log2"))
    return Scales(
        {index: stated.get(index, shared) for index in range(len(columns)) if index not in odd},
        [
            f"column {columns[index].ratio} looks like {look}, and was not read"
            for index, look in odd.items()
        ],
    )


def looks_like_baf(below: dict[float, float]) -> bool:
    """Between 0 and 1, and heaped at both ends by the homozygous SNPs, though not all there."""
    inside = below[1.25] - below[-0.25] > 0.99 and below[0.0] < 0.1
    ends = below[0.25], 1 - below[0.75]
    return inside and min(ends) > 0.12 and 0.42 < sum(ends) < 0.97


def _looks_like(below: dict[float, float], likely: Scale | None) -> str | None:
    if below[8.0] < 0.5 and likely != "copy-number":
        return _ODD[0]
    if likely is None and looks_like_baf(below):
        return _ODD[1]
    near_zero = below[0.75] >= 0.5 and (below[0.0] > 0 or below[0.25] > 0.1)
    if below[0.0] > 0.1 or (near_zero and likely != "ratio"):
        return "log2"
    if likely == "ratio" or (likely and below[1.25] < 0.5):
        return likely
    return "copy-number" if below[1.5] < 0.5 else None


def _question(columns: Sequence[Values], looks: dict[int, str | None]) -> str:
    def named(look: str | None) -> str:
        return listed(columns[index].ratio for index in looks if looks[index] == look)

    kinds = list(dict.fromkeys(looks.values()))
    if None in kinds:
        return (
            f"the values of {named(None)} lie near 1, which is two copies as a ratio or as a log2 "
            "copy number, but a gain in log2. Say which with --scale ratio, --scale "
            "log2-copy-number, --scale copy-number or --scale log2."
        )
    found = "; ".join(f"the values of {named(look)} look like {look}" for look in kinds)
    return (
        f"{found}. We need ratios or copy numbers on one scale: state it with --scale, or choose "
        "the columns with --value-columns. A table of B-allele frequencies goes with its table "
        "of log ratios."
    )


def check_baf(table: Table, column: str, below: dict[float, float]) -> None:
    """Refuse a column of B-allele frequencies that holds something else."""
    outside = below[-0.25] + 1 - below[1.25]
    if outside > 0.1 or (below[0.0] > 0.3 and below[0.75] > 0.95):
        raise table.error(
            None,
            f"column {column!r} should hold B-allele frequencies, from 0 to 1, but its values "
            "look like ratios or percentages. Check that ratios and frequencies are not swapped.",
        )


def drop_baf_marks(baf: NDArray[np.float32]) -> None:
    baf[baf == _NO_BAF] = np.nan


def to_log2(values: NDArray[np.float32], scale: Scale) -> NDArray[np.float32]:
    """Log2 ratios with NaN for missing, made in place."""
    values[np.isinf(values)] = np.nan
    if scale == "log10":
        values *= math.log2(10)
    elif scale == "log2-copy-number":
        values -= 1
    elif scale != "log2":
        values /= 2 if scale == "copy-number" else 1
        values[values <= 0] = _NO_COPIES
        np.log2(values, out=values)
    return values


def to_baf(values: NDArray[np.float32]) -> NDArray[np.float32] | None:
    """Frequencies that stray a little outside 0 to 1 are kept. None if all are missing."""
    values[np.abs(values - 0.5) > 1] = np.nan
    return None if np.isnan(values).all() else values
