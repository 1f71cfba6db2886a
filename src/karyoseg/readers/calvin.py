"""Affymetrix's Command Console ("Calvin") container, which holds CEL, CNCHP and CYCHP files."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.readers.binary import Cursor

MAGIC = bytes([59, 1])
Parameters = dict[str, str | int | float | bytes]

_NUMBER_COLUMNS = ("i1", "u1", ">i2", ">u2", ">i4", ">u4", ">f4")
LAST_NUMBER_TYPE = len(_NUMBER_COLUMNS) - 1
_TEXT_COLUMNS = {7: "latin-1", 8: "utf-16-be"}
_TEXT_PARAMETERS = {"text/ascii": "latin-1", "text/plain": "utf-16-be"}
_NUMBER_PARAMETERS = {
    "text/x-calvin-float": ">f",
    "text/x-calvin-integer-8": ">3xb",
    "text/x-calvin-integer-16": ">2xh",
    "text/x-calvin-integer-32": ">i",
    "text/x-calvin-unsigned-integer-8": ">3xB",
    "text/x-calvin-unsigned-integer-16": ">2xH",
    "text/x-calvin-unsigned-integer-32": ">I",
}
_LENGTH_BYTES = 4
_WIDEST_ROW = 1 << 20


@dataclass(frozen=True, eq=False)
class DataSet:
    """A table, as a view of the file's bytes: a column costs nothing until it is asked for."""

    group: str
    name: str
    parameters: Parameters
    rows: np.ndarray
    # Each column's name and type code, in the file's order.
    columns: dict[str, int]

    def numbers(self, column: str) -> np.ndarray:
        values = self.rows[f"f{list(self.columns).index(column)}"]
        return values.astype(values.dtype.newbyteorder("="))

    def series(self, column: str) -> pl.Series:
        """Any column, of numbers or of text."""
        encoding = _TEXT_COLUMNS.get(self.columns[column])
        if encoding is None:
            return pl.Series(column, self.numbers(column))
        cells = self.rows[f"f{list(self.columns).index(column)}"]
        letters = cells["letters"].astype(np.uint32)
        letters[np.arange(letters.shape[1]) >= cells["length"][:, None]] = 0
        letters[(letters >= 0xD800) & (letters < 0xE000)] = 0xFFFD  # half of a UTF-16 pair
        if letters.shape[1] == 0:
            return pl.Series(column, [""] * len(cells), pl.String)
        return pl.Series(column, letters.view(f"U{letters.shape[1]}")[:, 0], pl.String)


@dataclass(frozen=True, eq=False)
class CalvinFile:
    path: Path
    # Such as `affymetrix-calvin-intensity` or `affymetrix-multi-data-type-analysis`.
    kind: str
    parameters: Parameters
    # Those of the files that this one was made from, the nearest winning.
    inherited: Parameters
    sets: tuple[DataSet, ...]

    def find(self, name: str) -> DataSet | None:
        return next((found for found in self.sets if found.name == name), None)


def parse_calvin(data: bytes, path: Path) -> CalvinFile:
    """The header and every table of a file, whose whole structure is checked against its size."""
    if not data.startswith(MAGIC):
        raise KaryosegError(f"{path} is not an Affymetrix Command Console file.")
    cursor = Cursor(data, path, ">")
    cursor.skip(len(MAGIC), "the version")
    groups = cursor.count("the data groups", 16)
    (next_group,) = cursor.numbers("I", "the first group's offset")
    kind, parameters, parents = _header(cursor)
    inherited: Parameters = {}
    while parents:
        _, more, grandparents = _header(cursor)
        inherited |= {name: value for name, value in more.items() if name not in inherited}
        parents += grandparents - 1
    sets = []
    for _ in range(groups):
        cursor.advance_to(next_group, "a data group")
        next_group, next_set = cursor.numbers("II", "a data group")
        count = cursor.count("a group's data sets", 24)
        group = _wide_text(cursor, "a group's name")
        for _ in range(count):
            cursor.advance_to(next_set, f"a data set of group {group!r}")
            first_row, next_set = cursor.numbers("II", "a data set")
            sets.append(_data_set(cursor, group, first_row))
    return CalvinFile(path, kind, parameters, inherited, tuple(sets))


def _header(cursor: Cursor) -> tuple[str, Parameters, int]:
    kind = _decode(cursor.counted_bytes("the file type"), "latin-1")
    cursor.counted_bytes("the file's identifier")
    _wide_text(cursor, "the date")
    _wide_text(cursor, "the locale")
    return kind, _parameters(cursor), cursor.count("the parent headers", 24)


def _parameters(cursor: Cursor) -> Parameters:
    parameters: Parameters = {}
    for _ in range(cursor.count("the parameters", 12)):
        name = _wide_text(cursor, "a parameter's name")
        value = cursor.counted_bytes("a parameter's value")
        mime = _wide_text(cursor, "a parameter's type")
        if mime in _TEXT_PARAMETERS:
            parameters[name] = _decode(value, _TEXT_PARAMETERS[mime])
        elif mime in _NUMBER_PARAMETERS and len(value) >= 4:
            parameters[name] = struct.unpack_from(_NUMBER_PARAMETERS[mime], value)[0]
        else:
            parameters[name] = value
    return parameters


def _data_set(cursor: Cursor, group: str, first_row: int) -> DataSet:
    name = _wide_text(cursor, "a data set's name")
    parameters = _parameters(cursor)
    columns: dict[str, int] = {}
    formats, offsets, width = [], [], 0
    for _ in range(cursor.count(f"the columns of {name!r}", 9)):
        column = _wide_text(cursor, "a column's name")
        code, size = cursor.numbers("bi", "a column's type")
        cell = _cell_type(code, size) if width + size <= _WIDEST_ROW else None
        if cell is None:
            raise cursor.error(f"column {column!r} of {name!r} has type {code} and size {size}")
        columns[column if column not in columns else f"{column}.{len(columns)}"] = code
        formats.append(cell)
        offsets.append(width)
        width += size
    (count,) = cursor.numbers("I", f"the row count of {name!r}")
    cursor.advance_to(first_row, f"the first row of {name!r}")
    names = [f"f{index}" for index in range(len(formats))]
    row = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": width})
    rows = cursor.array(row, count, f"{count:,} rows of {name!r}") if width else np.empty(0, row)
    return DataSet(group, name, parameters, rows, columns)


def _cell_type(code: int, size: int) -> np.dtype | None:
    if 0 <= code < len(_NUMBER_COLUMNS):
        number = np.dtype(_NUMBER_COLUMNS[code])
        return number if number.itemsize == size else None
    if code not in _TEXT_COLUMNS or size < _LENGTH_BYTES:
        return None
    letter = np.dtype("u1" if _TEXT_COLUMNS[code] == "latin-1" else ">u2")
    room = (size - _LENGTH_BYTES) // letter.itemsize
    return np.dtype([("length", ">i4"), ("letters", letter, (room,))])


def _wide_text(cursor: Cursor, what: str) -> str:
    return _decode(cursor.take(2 * cursor.count(what, 2), what), "utf-16-be")


def _decode(value: bytes, encoding: str) -> str:
    """Text is padded with zeros to its reserved size."""
    return value.decode(encoding, errors="replace").partition("\0")[0]
