"""Profiles from data in memory: NumPy arrays, and pandas or polars frames."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.profile import ProbeMap, Profile
from karyoseg.readers.api import make_request
from karyoseg.readers.collect import collect
from karyoseg.readers.headings import CHROMOSOME
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.roles import infer_layout
from karyoseg.readers.scales import to_log2
from karyoseg.readers.table import FrameTable

_ONLY_SAMPLE = "sample"


def profiles_from(
    data: Any, options: ReadOptions | None = None, build: str | None = None
) -> list[Profile]:
    """A frame is read as a table in a file is.

    An array, or a frame without chromosomes, is one chromosome of log2 ratios at positions 1, 2
    and on: a vector is one sample, and a matrix has a column for each.
    """
    options = options or ReadOptions()
    if not hasattr(type(data), "columns"):
        return _from_array(data, None, options)
    frame = data if isinstance(data, pl.DataFrame | pl.LazyFrame) else _from_pandas(data)
    table = FrameTable("The data frame", frame.lazy())
    if not (table.find(*CHROMOSOME) or options.chromosome_column or options.probes):
        if table.find("position", "pos", "sample"):
            raise KaryosegError("The data frame needs a `chromosome` column beside its positions.")
        return _from_array(frame.lazy().collect().to_numpy(), table.columns, options)
    layout = infer_layout(table, options, "data frame", _ONLY_SAMPLE)
    reading = collect(layout, make_request(options, build, keep_names=True))
    return list(cast(Iterator[Profile], reading.samples))


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, since polars' own conversion needs pyarrow."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index()
    if frame.columns.has_duplicates:
        raise KaryosegError("The data frame has several columns of one name. Rename them.")
    return pl.DataFrame([_series(str(name), column) for name, column in frame.items()])


def _series(name: str, column: Any) -> pl.Series:
    if column.dtype.kind in "iu" and not column.hasnans:
        return pl.Series(name, column.to_numpy(np.int64))
    if column.dtype.kind in "iuf":
        return pl.Series(name, column.to_numpy(np.float64, na_value=np.nan), nan_to_null=True)
    texts = column.astype("string").to_numpy(object, na_value=None)
    return pl.Series(name, texts.tolist(), pl.String)


def _from_array(data: Any, names: list[str] | None, options: ReadOptions) -> list[Profile]:
    try:
        values = np.ma.filled(np.ma.asarray(data).astype(np.float32), np.nan)
    except (TypeError, ValueError) as error:
        raise KaryosegError(f"The values must be numbers ({error}).") from error
    if values.ndim not in (1, 2) or values.size == 0:
        raise KaryosegError(
            f"The values have shape {values.shape}. Give a vector, or probes by samples."
        )
    if names is None:
        many = values.ndim == 2
        names = [f"sample{n + 1}" for n in range(values.shape[1])] if many else [_ONLY_SAMPLE]
    probes = ProbeMap(("1",), np.array([0, len(values)]), np.arange(1, len(values) + 1))
    columns = values.reshape(len(values), -1).T
    return [
        Profile(name, probes, to_log2(np.array(column), options.scale or "log2"))
        for name, column in zip(names, columns, strict=True)
    ]
