"""The column of positions, in bases, kilobases or megabases."""

import polars as pl

from karyoseg.readers.headings import POSITION, START, key, with_units

_UNIT_OF = {
    key(name): bases for name, bases in (with_units(*POSITION) | with_units(*START)).items()
}
_UNIT_OF |= {"kb": 1_000, "mb": 1_000_000}
# Every heading that can place a probe, the most exact first.
PLACE = tuple(sorted(_UNIT_OF, key=_UNIT_OF.__getitem__))


def unit_of(column: str) -> int:
    name = key(column)
    return _UNIT_OF.get(name) or {"kb": 1_000, "mb": 1_000_000}.get(name[-2:], 1)


def in_bases(positions: pl.Series, unit: int) -> pl.Series:
    return positions if unit == 1 else (positions * unit).round().cast(pl.Int64, strict=False)
