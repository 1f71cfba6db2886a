"""A table in a file, read in bounded blocks of typed columns."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.readers.cells import is_missing, to_numbers
from karyoseg.readers.headings import key
from karyoseg.readers.limits import MAX_PROBES

# Every block has this column: the line of the file that each row stands on.
LINE = "#line"
Types = Mapping[str, type[pl.DataType]]

_FRAME_CELLS = 1_000_000
PREVIEW_ROWS = 150


class Table:
    """Named columns. A column without a heading is called `column_N`, and is in `unnamed`."""

    # The first rows, as text.
    preview: pl.DataFrame
    decimal_comma = False

    def __init__(self, label: str, headings: Sequence[str]) -> None:
        self.label = label
        self.columns = [name.strip() or f"column_{n}" for n, name in enumerate(headings, 1)]
        self.unnamed = {
            new for new, old in zip(self.columns, headings, strict=True) if new != old.strip()
        }
        self.notes: list[str] = []
        self._index = {name: index for index, name in reversed(list(enumerate(self.columns)))}
        self._by_key = {key(name): name for name in reversed(self.columns)}

    def find(self, *aliases: str) -> str | None:
        """The column that the earliest alias names, whatever its case and punctuation."""
        return next((self._by_key[k] for k in map(key, aliases) if k in self._by_key), None)

    def error(self, line: int | None, message: str) -> KaryosegError:
        place = "" if line is None else f", row {line}"
        return KaryosegError(f"{self.label}{place}: {message}")

    def blocks(self, types: Types, *, ragged: bool = False) -> Iterator[pl.DataFrame]:
        """The wanted columns and `LINE`. If `ragged`, rows may stop short, as typed ones do."""
        for name, count in Counter(self.columns).items():
            if count > 1 and name in types:
                raise self.error(None, f"{count} columns are called {name!r}. Rename them.")
        for block in self._blocks(types, ragged):
            if all(block[name].has_nulls() for name in types):
                block = block.filter(~pl.all_horizontal(pl.exclude(LINE).is_null()))
            if block.height:
                yield block

    def read(self, types: Types, *, ragged: bool = False) -> pl.DataFrame:
        """All the blocks in one frame."""
        blocks, rows = [pl.DataFrame(schema={**types, LINE: pl.Int64})], 0
        for block in self.blocks(types, ragged=ragged):
            blocks.append(block)
            rows += block.height
            if rows > MAX_PROBES:
                raise self.error(None, f"the table has over {MAX_PROBES:,} rows, the limit.")
        return pl.concat(blocks, rechunk=True)

    def _blocks(self, types: Types, ragged: bool) -> Iterator[pl.DataFrame]:
        raise NotImplementedError

    def convert(self, block: pl.DataFrame, types: Types) -> pl.DataFrame:
        """A block with these columns as these types. A cell that does not fit is an error."""
        lines = block[LINE]
        columns = [self._converted(block[name], dtype, lines) for name, dtype in types.items()]
        return pl.DataFrame([*columns, lines])

    def _converted(self, cells: pl.Series, dtype: type[pl.DataType], lines: pl.Series) -> pl.Series:
        if dtype == pl.String:
            return cells.cast(pl.String).str.strip_chars().replace("", None)
        if cells.dtype == dtype:
            return cells
        numbers = cells
        if not cells.dtype.is_numeric():
            cells = cells.cast(pl.String)
            numbers = to_numbers(cells, self.decimal_comma, grouped=dtype != pl.Float32)
            if numbers.null_count() > cells.null_count():
                self._refuse(numbers.is_null() & ~is_missing(cells), cells, lines, "a number")
        if dtype.is_integer() and numbers.dtype.is_float():
            numbers = numbers.fill_nan(None)
            unfit = (numbers != numbers.floor()) | (numbers.abs() > 2.0**53)
            self._refuse(unfit, cells, lines, "a whole number")
        return numbers.cast(dtype, strict=False)

    def _refuse(self, unfit: pl.Series, cells: pl.Series, lines: pl.Series, wanted: str) -> None:
        if unfit.any():
            row = unfit.arg_true()[0]
            raise self.error(
                lines[row],
                f"column {cells.name!r} holds {str(cells[row])[:40]!r}, which is not {wanted}. "
                "Correct it, or write NA for a missing value.",
            )


class FrameTable(Table):
    """A Parquet file, or a frame in memory."""

    def __init__(self, label: str, frame: pl.LazyFrame) -> None:
        self.label, self._frame = label, frame
        first = self._slice(frame, 0, PREVIEW_ROWS)
        super().__init__(label, first.columns)
        self._frame = frame.rename(dict(zip(first.columns, self.columns, strict=True)))
        self.preview = pl.DataFrame(
            [
                pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)
                for name, cells in zip(self.columns, first, strict=True)
            ]
        )

    def _blocks(self, types: Types, ragged: bool) -> Iterator[pl.DataFrame]:
        wanted, start = self._frame.select(map(pl.selectors.by_name, types)), 0
        while (block := self._slice(wanted, start, _FRAME_CELLS // len(types) + 1)).height:
            yield self.convert(numbered(block, start + 1), types)
            start += block.height

    def _slice(self, frame: pl.LazyFrame, start: int, rows: int) -> pl.DataFrame:
        try:
            return frame.slice(start, rows).collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            reason = str(error).partition("\n")[0]
            raise self.error(
                start + 1, f"the file is cut short or damaged from here on ({reason})."
            ) from error


class DerivedTable(Table):
    """Columns that a format computes from some columns of another table, block by block."""

    def __init__(
        self, table: Table, types: Types, derive: Callable[[pl.DataFrame], pl.DataFrame]
    ) -> None:
        self._table, self._types, self._derive = table, types, derive
        texts = [name for name in types if types[name] == pl.String]
        first = table.preview.select(
            pl.selectors.by_name(texts),
            *(pl.lit(0, types[n]).alias(n) for n in types.keys() - texts),
        )
        self.preview = derive(numbered(first, 0)).drop(LINE)
        super().__init__(table.label, self.preview.columns)
        self.notes = table.notes

    def error(self, line: int | None, message: str) -> KaryosegError:
        return self._table.error(line, message)

    def _blocks(self, types: Types, ragged: bool) -> Iterator[pl.DataFrame]:
        for block in self._table.blocks(self._types):
            yield self.convert(self._derive(block), types)


def numbered(frame: pl.DataFrame, first: int) -> pl.DataFrame:
    return frame.hstack([pl.Series(LINE, np.arange(first, first + frame.height))])
