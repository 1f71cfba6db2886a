"""Tab-separated tables that open safely in a spreadsheet."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

DECIMALS = 4
_TINY_VALUES = cs.ends_with("p_value", "q_value")
# The start of a formula, and then a function call or a link to another program or file.
_FORMULA = r"(?s)^(\s*[=@+-].*[(|!\[])"


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """Numbers get four decimals, and p-values three digits."""
    headings = pl.select(defused(pl.lit(pl.Series(frame.columns)))).to_series()
    cells = frame.with_columns(
        defused(cs.string()),
        rounded(cs.float() - _TINY_VALUES),
        *map(_three_digits, frame.select(cs.float() & _TINY_VALUES)),
    )
    cells.columns = headings.to_list()
    cells.write_csv(path, separator="\t", float_precision=DECIMALS)


def defused(text: pl.Expr) -> pl.Expr:
    """An apostrophe before text that a spreadsheet would run. All other names stay exact."""
    return text.str.replace(_FORMULA, "'$1")


def rounded(values: pl.Expr) -> pl.Expr:
    """Four decimals, with NaN as an empty cell and no negative zero."""
    nearest = values.fill_nan(None).round(DECIMALS)
    return pl.when(nearest != 0).then(nearest).otherwise(nearest.abs()).name.keep()


def _three_digits(values: pl.Series) -> pl.Series:
    texts = [None if value is None else f"{value:.3g}" for value in values.fill_nan(None)]
    return pl.Series(values.name, texts, pl.String)
