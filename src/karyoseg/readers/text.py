"""Finding the table in a file: its header row, its separator and where its rows begin."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate

import polars as pl

from karyoseg.readers.headings import CHROMOSOME, END, SAMPLE, START, key
from karyoseg.readers.source import NOT_ROWS, Source
from karyoseg.readers.table import LINE, FrameTable, Table
from karyoseg.readers.text_table import TextTable, split

__all__ = ["CHROMOSOME", "END", "LINE", "SAMPLE", "START", "Table"]

# In order of trust: a title or a name may hold the later ones.
_SEPARATORS = "\t;,| "
# How much may stand above the header, comments aside.
_TITLE_LINES, _TITLE_BYTES = 60, 100_000


def find_table(source: Source, *required: Iterable[str]) -> Table | None:
    """The table whose header has a name from each of the required groups, if there is one."""
    groups = [set(map(key, names)) for names in required]
    return table_with(source, lambda keys: all(not group.isdisjoint(keys) for group in groups))


def table_with(
    source: Source, is_header: Callable[[list[str]], bool], spaces: bool = True
) -> Table | None:
    """The table under the first line that passes a test, which sees each heading's `key`.

    Without `spaces`, columns parted by spaces are not tried, since prose would pass a loose test.
    """
    if source.is_parquet:
        table = FrameTable(str(source.path), pl.scan_parquet(source.path.resolve(), glob=False))
        return table if is_header(list(map(key, table.columns))) else None
    for separator, number, headings, keys in _possible_headers(source):
        if (spaces or separator != " ") and is_header(keys):
            return _table_under(source, headings, separator, number + 1)
    return None


@lru_cache(maxsize=1)
def _possible_headers(source: Source) -> list[tuple[str, int, list[str], list[str]]]:
    """Separator, line, headings and keys for each way to read a header, the likeliest first."""
    lines = source.lines
    plain = [n for n, line in enumerate(lines) if line.strip() and not line.startswith(("#", "@"))]
    sizes = accumulate((len(lines[n]) for n in plain), initial=0)
    plain = [n for n, size in zip(plain[:_TITLE_LINES], sizes, strict=False) if size < _TITLE_BYTES]
    # The header may itself be the last comment, as `#chrom` is.
    last_comments = [n - 1 for n in [*plain, len(lines)] if n and lines[n - 1].startswith("#")]
    ways = [(s, n) for s in _SEPARATORS for n in plain + last_comments if s in lines[n]]
    ways = [(s, n) for s, n in ways if s != " " or _fits_next_line(lines, n)]
    ways += [("\t", n) for n in plain if "\t" not in lines[n]]  # a table of one column
    headings = (split(lines[n].removeprefix("#"), separator) for separator, n in ways)
    return [
        (*way, row, list(map(key, row))) for way, row in zip(ways, headings, strict=True) if row
    ]


def _fits_next_line(lines: list[str], number: int) -> bool:
    """Whether a line of words is as wide as the next, which tells a header from a sentence."""
    below = next((line for line in lines[number + 1 :] if line.strip()), "")
    return len(split(below, " ")) - len(split(lines[number].removeprefix("#"), " ")) in (0, 1)


def _table_under(source: Source, headings: list[str], separator: str, skip: int) -> Table:
    # CNAT opens a section between its header and its rows.
    skip += "".join(source.lines[skip : skip + 1]).startswith("[Data]")
    lines = [line for line in source.lines[skip : skip + 20] if line.strip() and line[0] != "#"]
    rows = [split(line, separator) for line in lines]
    longer = [row for row in rows if len(row) == len(headings) + 1]
    if 2 * len(longer) > len(rows):
        # R gives its row names no heading; other programs end each row with a separator.
        headings = ["", *headings] if any(row[-1] for row in longer) else [*headings, ""]
    return TextTable(source, headings, separator, skip)


def headerless_table(source: Source) -> Table:
    """Columns `column_1` and on, from the first line that has as many fields as most do."""
    if source.is_parquet:
        raise source.error("the columns of this Parquet file do not have the names we need.")
    numbers = [
        n for n, line in enumerate(source.lines) if line.strip() and not line.startswith(NOT_ROWS)
    ]
    for separator in _SEPARATORS:
        widths = {n: len(split(source.lines[n], separator)) for n in numbers}
        if 2 * sum(width > 1 for width in widths.values()) > len(widths):
            usual = Counter(widths.values()).most_common(1)[0][0]
            wide = [n for n, width in widths.items() if width >= min(usual, 3)]
            # A title stays in its first cell. A line with a digit further on is never skipped.
            first = next((n for n in wide if _has_number(source.lines[n], separator)), wide[0])
            return TextTable(source, [""] * max(widths.values()), separator, first)
    raise source.error("no table was found: its columns should be parted by tabs or commas.")


def _has_number(line: str, separator: str) -> bool:
    return any(re.search(r"\d", cell) for cell in split(line, separator)[1:])
