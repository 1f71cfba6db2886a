"""Delimited text as a table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.readers.cells import MISSING_WORDS, uses_decimal_comma
from karyoseg.readers.headings import SAMPLE
from karyoseg.readers.limits import MAX_LINE_BYTES
from karyoseg.readers.source import BLOCK_BYTES, Source, decode
from karyoseg.readers.table import LINE, PREVIEW_ROWS, Table, Types, numbered


class TextTable(Table):
    """Delimited text, whose rows begin after `skip` lines.

    Polars parses a regular block straight to its types. A block with comments, blank lines or
    rows of another width goes through the `csv` module, which can name the line at fault.
    """

    def __init__(self, source: Source, headings: Sequence[str], separator: str, skip: int) -> None:
        super().__init__(str(source.path), headings)
        self.source, self.separator, self.skip = source, separator, skip
        # A sample may be called `#12`, where a chromosome or a probe may not.
        self._hash_may_lead = self.columns[0] == self.find(*SAMPLE)
        width = len(self.columns)
        rows = [split(line, separator) for line in source.lines[skip : skip + PREVIEW_ROWS]]
        self._first_rows = [(row + [""] * width)[:width] for row in rows if self._is_data(row)]
        self.decimal_comma = uses_decimal_comma(self._first_cells)

    @cached_property
    def preview(self) -> pl.DataFrame:  # type: ignore[override]
        """The first rows, as text."""
        return pl.DataFrame(
            pl.Series(name, [row[index].strip() or None for row in self._first_rows], pl.String)
            for name, index in sorted(self._index.items(), key=lambda item: item[1])
        )

    @cached_property
    def _first_cells(self) -> list[str]:
        return [cell for row in self._first_rows for cell in row[:50]]

    def error(self, line: int | None, message: str) -> KaryosegError:
        return self.source.error(message, line)

    def _blocks(self, types: Types, ragged: bool) -> Iterator[pl.DataFrame]:
        spellings = Counter(cell for cell in self._first_cells if cell.lower() in MISSING_WORDS[1:])
        missing = spellings.most_common(1)[0][0] if spellings else "NA"
        line = self.skip + 1
        for block in self.source.blocks(self.skip):
            if b"\0" in block:
                line += block.count(b"\n", 0, block.index(b"\0"))
                raise self.error(line, "the text is damaged by zero bytes. Copy the file again.")
            if not ragged and not block.endswith(b"\n"):
                self._check_last_line(block, line)
            frame = self._parse_regular(block, types, missing, line)
            if frame is None:
                frame = self._parse_irregular(block, types, ragged, line)
                line += block.count(b"\n")
            else:
                line += frame.height
            yield frame

    def _parse_regular(
        self, block: bytes, types: Types, missing: str, line: int
    ) -> pl.DataFrame | None:
        if (b"#" in block and re.search(rb'(?m)^"?#', block)) or not block[:4096].strip():
            return None
        frame = self._parse(block, types, missing)
        if frame is not None:
            frame = numbered(frame, line)
            return self.convert(frame, types) if b" " in block else frame
        frame = self._parse(block, dict.fromkeys(types, pl.String), missing)
        if frame is None or any((frame[name] == name).any() for name in types):
            return None
        return self.convert(numbered(frame, line), types)

    def _parse(self, block: bytes, types: Types, missing: str) -> pl.DataFrame | None:
        """One row a line, or None unless every line has every field and all of them parse."""
        fields = {str(self._index[name]): name for name in types}
        schema = {
            str(n): types.get(fields.get(str(n), ""), pl.String) for n in range(len(self.columns))
        }
        quoted = b'"' in block
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator=self.separator,
                schema=schema,
                columns=None if quoted else sorted(map(int, fields)),
                quote_char='"' if quoted else None,
                null_values={n: missing for n in fields if schema[n] != pl.String} or None,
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
        frame = pl.DataFrame([frame[field].alias(name) for field, name in fields.items()])
        if all(dtype == pl.String for dtype in types.values()) and self._repeats_header(frame):
            return None
        return self.convert(numbered(frame, 0), types).drop(LINE) if b'""' in block else frame

    @staticmethod
    def _repeats_header(frame: pl.DataFrame) -> bool:
        return any((column == column.name).any() for column in frame)

    def _parse_irregular(self, block: bytes, types: Types, ragged: bool, line: int) -> pl.DataFrame:
        width = len(self.columns)
        needed = 0 if ragged else 1 + max(self._index[name] for name in types)
        rows, lines = [], []
        for number, row in self._rows(block, line, ragged):
            if len(row) < needed or any(cell.strip() for cell in row[width:]):
                raise self.error(
                    number,
                    f"the row has {len(row)} fields, where the table has {width}. The file may "
                    f"be cut short or damaged, or a value may hold an unquoted {self.separator!r}.",
                )
            rows.append(row + [""] * (width - len(row)))
            lines.append(number)
        if not rows and len(block) >= BLOCK_BYTES:
            raise self.error(line, f"the next {BLOCK_BYTES >> 20} MB hold no row of the table.")
        cells = {name: [row[self._index[name]] or None for row in rows] for name in types}
        schema = dict.fromkeys(types, pl.String) | {LINE: pl.Int64}
        return self.convert(pl.DataFrame(cells | {LINE: lines}, schema), types)

    def _rows(self, block: bytes, line: int, ragged: bool) -> Iterator[tuple[int, list[str]]]:
        """Each row of data with its line. Only in a typed table may a quoted cell span lines."""
        text = decode(block)
        if not self._hash_may_lead:
            text = re.sub(r"(?m)^#.*", "", text)
        reader = _reader(io.StringIO(text, newline="\n"), self.separator, strict=True)
        number = line
        try:
            for row in reader:
                if line + reader.line_num > number + 1 and not ragged:
                    raise csv.Error
                if self._is_data(row):
                    yield number, row
                number = line + reader.line_num
        except csv.Error as error:
            raise self.error(number, "a quotation mark or line break is out of place.") from error

    def _is_data(self, row: list[str]) -> bool:
        """Not blank, a comment, or the header again, as in files that were joined."""
        if not any(map(str.strip, row)) or (
            len(row) > 1 and row[1:] == self.columns[1 - len(row) :]
        ):
            return False
        if row[0].startswith("#"):
            return self._hash_may_lead and row[0][1:2].isalnum() and len(row) == len(self.columns)
        return not row[0].startswith(("track ", "browser "))

    def _check_last_line(self, block: bytes, line: int) -> None:
        """A file that stops inside a line was typed so, or was cut: the rows above tell which."""
        tail = block[-MAX_LINE_BYTES:].rsplit(b"\n", 51)[-51:]
        rows = [split(text.decode(errors="replace"), self.separator) for text in tail]
        *above, last = rows
        if not self._is_data(last):
            return
        decimals = {
            len(re.split("[.,]", row[-1])[-1])
            for row in above
            if re.search("[.,]", row[-1] if row else "")
        }
        fixed = (
            len(above) == 50
            and len(decimals) == 1
            and all(row and re.search(r"[.,]\d+$", row[-1]) for row in above)
        )
        shorter = fixed and re.fullmatch(
            rf"-?\d*([.,]\d{{0,{max(min(decimals) - 1, 0)}}})?", last[-1]
        )
        if shorter or len(last) < min(len(row) for row in [*above, self.columns] if row):
            raise self.error(
                line + block.count(b"\n"),
                "the file stops in the middle of this row. Copy or export it again.",
            )
        self.notes.append("the last line has no line break: check that the file is whole")


def split(line: str, separator: str) -> list[str]:
    try:
        return next(_reader([line], separator), [])
    except csv.Error:
        return [line]


def _reader(lines, separator: str, strict: bool = False):  # type: ignore[no-untyped-def]
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _count(block: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))
