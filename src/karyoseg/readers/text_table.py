"""Delimited text as a table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.readers.ahead import one_ahead
from karyoseg.readers.cells import is_missing, uses_decimal_comma
from karyoseg.readers.headings import SAMPLE
from karyoseg.readers.source import BLOCK_BYTES, Source, decode
from karyoseg.readers.table import LINE, PREVIEW_ROWS, Table, Types, numbered

# So many rows that end in the same number of decimals show how the last row should end.
_ROWS_OF_EVIDENCE = 50
_DECIMALS = re.compile(r"[.,](\d+)$")


class TextTable(Table):
    """A table whose rows begin after `skip` lines.

    Polars parses a regular block straight to its types. A block with comments, blank lines or
    rows of another width goes through the `csv` module, which can name the line at fault.
    """

    def __init__(self, source: Source, headings: Sequence[str], separator: str, skip: int) -> None:
        super().__init__(str(source.path), headings)
        self.source, self.separator, self.skip = source, separator, skip
        # A sample may be called `#12`, where a chromosome or a probe may not.
        self._hash_may_lead = self.columns[0] == self.find(*SAMPLE)
        # How the file spells a missing number, once one has been met.
        self._missing: str | None = None

    @cached_property
    def _first_rows(self) -> list[list[str]]:
        width, lines = len(self.columns), self.source.lines[self.skip : self.skip + PREVIEW_ROWS]
        rows = (split(line, self.separator) for line in lines)
        return [(row + [""] * width)[:width] for row in rows if self._is_data(row)]

    @cached_property
    def preview(self) -> pl.DataFrame:  # type: ignore[override]
        return pl.DataFrame(
            [
                pl.Series(name, [row[index].strip() or None for row in self._first_rows], pl.String)
                for name, index in sorted(self._index.items(), key=lambda item: item[1])
            ]
        )

    @cached_property
    def decimal_comma(self) -> bool:  # type: ignore[override]
        return uses_decimal_comma([cell for row in self._first_rows for cell in row[:50]])

    def error(self, line: int | None, message: str) -> KaryosegError:
        return self.source.error(message, line)

    def _blocks(self, types: Types, ragged: bool) -> Iterator[pl.DataFrame]:
        line = self.skip + 1
        for block in one_ahead(self.source.blocks(self.skip)):
            if b"\0" in block:
                line += block.count(b"\n", 0, block.index(b"\0"))
                raise self.error(line, "the text is damaged by zero bytes. Copy the file again.")
            if not ragged and not block.endswith(b"\n"):
                self._check_last_line(block, line)
            frame = self._parse_regular(block, types, line)
            if frame is None:
                frame = self._parse_irregular(block, types, ragged, line)
                line += block.count(b"\n")
            else:
                line += frame.height
            yield frame

    def _parse_regular(self, block: bytes, types: Types, line: int) -> pl.DataFrame | None:
        has_comment = b"#" in block and (
            block.startswith((b"#", b'"#')) or re.search(b'\n"?#', block)
        )
        if has_comment or not block[:4096].strip():
            return None
        numbers = [name for name in types if types[name] != pl.String]
        if numbers and (frame := self._parse(block, types)) is not None:
            frame = numbered(frame, line)
            return self.convert(frame, types) if b" " in block or b'"' in block else frame
        frame = self._parse(block, dict.fromkeys(types, pl.String))
        if frame is None or all((column == column.name).any() for column in frame):
            return None
        if numbers and self._missing is None:
            cells = pl.concat([frame[name] for name in numbers[:50]]).drop_nulls()
            spellings = Counter(cells.filter(is_missing(cells)))
            self._missing = max(spellings, key=spellings.__getitem__, default=None)
        return self.convert(numbered(frame, line), types)

    def _parse(self, block: bytes, types: Types) -> pl.DataFrame | None:
        """One row a line, or None unless every line has every field and all of them parse."""
        fields = {str(self._index[name]): name for name in types}
        schema = dict.fromkeys(map(str, range(len(self.columns))), pl.String)
        numbers = [field for field, name in fields.items() if types[name] != pl.String]
        quoted = b'"' in block
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator=self.separator,
                schema=schema | {field: types[name] for field, name in fields.items()},
                columns=None if quoted else sorted(map(int, fields)),
                quote_char='"' if quoted else None,
                null_values=dict.fromkeys(numbers, self._missing) if self._missing else None,
                decimal_comma=self.decimal_comma and self.separator != ",",
            )
        except pl.exceptions.PolarsError:
            return None
        # Polars pads short rows, and overlooks long ones when it skips columns.
        in_doubt = frame.width < len(schema) or frame.to_series(-1).has_nulls()
        if in_doubt and _count(block, self.separator) != frame.height * (len(schema) - 1):
            return None
        if quoted and _count(block, "\n") + (not block.endswith(b"\n")) != frame.height:
            return None
        frame = frame[list(fields)]
        frame.columns = list(fields.values())
        return frame

    def _parse_irregular(self, block: bytes, types: Types, ragged: bool, line: int) -> pl.DataFrame:
        width = len(self.columns)
        needed = 0 if ragged else 1 + max(self._index[name] for name in types)
        rows, lines = [], []
        for number, row in self._rows(block, line, ragged):
            if len(row) < needed or any(cell.strip() for cell in row[width:]):
                raise self.error(
                    number,
                    f"the row has {len(row)} fields, where the table has {width}. Keep the "
                    f"separator of an empty cell, and quote a value that holds {self.separator!r}; "
                    "or else the file is cut short or damaged.",
                )
            rows.append(row + [""] * (width - len(row)))
            lines.append(number)
        if not rows and len(block) >= BLOCK_BYTES:
            raise self.error(line, f"the next {BLOCK_BYTES >> 20} MB hold no row of the table.")
        cells = {name: [row[self._index[name]] or None for row in rows] for name in types}
        schema = dict.fromkeys(types, pl.String) | {LINE: pl.Int64}
        return self.convert(pl.DataFrame(cells | {LINE: lines}, schema), types)

    def _rows(self, block: bytes, line: int, ragged: bool) -> Iterator[tuple[int, list[str]]]:
        """Each row of data with its line. A quoted cell may span lines, but not hold a row."""
        text = decode(block)
        if not self._hash_may_lead:
            text = re.sub(r"(?m)^#.*", "", text)
        reader = _reader(io.StringIO(text, newline="\n"), self.separator, strict=True)
        number = line
        try:
            for row in reader:
                spans_lines = line + reader.line_num > number + 1 and not ragged
                if spans_lines and "".join(row).count(self.separator) >= len(self.columns) - 1:
                    raise csv.Error
                if self._is_data(row):
                    yield number, row
                number = line + reader.line_num
        except csv.Error as error:
            raise self.error(number, "a quotation mark or line break is out of place.") from error

    def _is_data(self, row: list[str]) -> bool:
        """Not blank, a comment, or the header again, as in files that were joined."""
        if not any(map(str.strip, row)):
            return False
        if len(row) > 1 and row[1:] == self.columns[1 - len(row) :]:
            return False
        if row[0].startswith("#"):
            return self._hash_may_lead and row[0][1:2].isalnum() and len(row) == len(self.columns)
        return not row[0].startswith(("track ", "browser "))

    def _check_last_line(self, block: bytes, line: int) -> None:
        """A file that stops inside a line was saved so, or was cut: the rows above tell which."""
        tail = block.rsplit(b"\n", _ROWS_OF_EVIDENCE + 1)[-_ROWS_OF_EVIDENCE - 1 :]
        *above, last = (split(text.decode(errors="replace"), self.separator) for text in tail)
        if not self._is_data(last):
            return
        above = [row for row in above if row]
        too_few = len(last) < min(map(len, [*above, self.columns]))
        if too_few or _is_cut_number(last[-1], [row[-1] for row in above]):
            raise self.error(
                line + block.count(b"\n"),
                "the file stops in the middle of this row. Copy or export it again.",
            )
        self.notes.append("the last line has no line break: check that the file is whole")


def _is_cut_number(cell: str, cells_above: list[str]) -> bool:
    places = {len(found[1]) if (found := _DECIMALS.search(text)) else 0 for text in cells_above}
    if len(cells_above) < _ROWS_OF_EVIDENCE or len(places) > 1 or places == {0}:
        return False
    begun = re.fullmatch(r"-?\d*(?:[.,](\d*))?", cell)
    return begun is not None and len(begun[1] or "") < places.pop()


def split(line: str, separator: str) -> list[str]:
    try:
        return next(_reader([line], separator), [])
    except csv.Error:
        return [line]


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _count(block: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))
