"""Cells of text as numbers, in the spellings that programs and spreadsheets use."""

import re

import polars as pl

# In lower case. The likes of `1.#inf` come from Windows programs, `#num!` from Excel.
MISSING_WORDS = (
    *("", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "<na>", "nd", "n.d.", "missing"),
    *(".", "-", "--", "---", "?", "\u2013", "\u2014", "\\n", "n. def.", "neun", "nan(ind)"),
    *("#n/a", "#num!", "#div/0!", "#value!", "#name?", "#nv", "#zahl!", "\u221e", "-\u221e"),
    *("1.#inf", "-1.#inf", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan", "-nan(ind)"),
)
_COMMA_GROUPS = r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
_DOT_GROUPS = r"^-?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"


def uses_decimal_comma(cells: list[str]) -> bool:
    """Whether some number has a comma that cannot mark thousands, and fewer have such a point."""
    votes = 0
    for cell in cells if "," in "".join(cells) else ():
        if number := re.fullmatch(r"\s*[-+\u2212]?[\d.,]*([.,])\d+([eE][-+]?\d+)?\s*", cell):
            comma = number[1] == ","
            if not re.match(_COMMA_GROUPS if comma else _DOT_GROUPS, cell.strip()):
                votes += 1 if comma else -1
    return votes > 0


def is_missing(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().str.to_lowercase().is_in(MISSING_WORDS).fill_null(True)


def to_numbers(text: pl.Series, decimal_comma: bool, grouped: bool = True) -> pl.Series:
    """Floats, null where a cell is no number. Only `grouped` numbers may mark their thousands."""
    if not decimal_comma:
        numbers = text.cast(pl.Float64, strict=False)
        if numbers.null_count() == text.null_count():
            return numbers
    cell = pl.first().str.strip_chars().str.replace("\u2212", "-", literal=True)
    if grouped:
        cell = cell.str.replace_all(r"(\d)[ '\u2019\u00a0\u202f](\d{3})", "${1}${2}")
        cell = cell.str.replace_all(r"(\d)[ '\u2019\u00a0\u202f](\d{3})", "${1}${2}")
        dots = decimal_comma or text.str.contains(r"\d\.\d{3}\.\d{3}").any()
        pattern, mark = (_DOT_GROUPS, ".") if dots else (_COMMA_GROUPS, ",")
        bare = cell.str.replace_all(mark, "", literal=True)
        cell = pl.when(cell.str.contains(pattern)).then(bare).otherwise(cell)
    number = cell.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return text.to_frame().select(number).to_series().alias(text.name)
