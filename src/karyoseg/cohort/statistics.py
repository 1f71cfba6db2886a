"""Small statistics over segments and p-values."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

LENGTH = pl.col("end") - pl.col("start") + 1


def share(condition: pl.Expr) -> pl.Expr:
    """The share of the segments' length for which `condition` holds."""
    return (LENGTH * condition).sum() / LENGTH.sum()


def level_at(column: str, quantile: float | pl.Expr) -> pl.Expr:
    """A quantile of the segments' values, weighted by length."""
    below = LENGTH.sort_by(column).cum_sum()
    return pl.col(column).sort().filter(below >= quantile * LENGTH.sum()).first()


def q_values(p_values: NDArray[np.float64], searches: int | None = None) -> NDArray[np.float64]:
    """Benjamini and Hochberg's.

    The p-values may instead be the best finds of `searches`, each repeated after a find.
    """
    order = np.argsort(p_values, kind="stable")
    rank = np.arange(1, len(order) + 1)
    factor = (len(order) if searches is None else searches + rank - 1) / rank
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate((p_values[order] * factor)[::-1])[::-1]
    return np.minimum(adjusted, 1)
