"""Output columns are declared once, for the frames and the manual alike."""

from typing import NamedTuple

import polars as pl


class Column(NamedTuple):
    name: str
    dtype: type[pl.DataType]
    meaning: str


def schema(columns: tuple[Column, ...]) -> dict[str, type[pl.DataType]]:
    return {column.name: column.dtype for column in columns}
