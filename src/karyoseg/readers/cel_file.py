"""The cells of an Affymetrix CEL file, in its text, XDA or Calvin form."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.readers import calvin
from karyoseg.readers.binary import Cursor
from karyoseg.readers.source import Source

XDA_MAGIC = bytes([64, 0, 0, 0, 4, 0, 0, 0])
XDA_CELL = np.dtype([("mean", "<f4"), ("sd", "<f4"), ("pixels", "<i2")])
_CALVIN_KIND = b"affymetrix-calvin-intensity"
_TEXT_MAGIC = re.compile(rb"(?:\xef\xbb\xbf)?\[CEL\]")
_TEXT_COLUMNS = {"X": pl.Int32, "Y": pl.Int32, "MEAN": pl.Float32}
_AGAIN = "The file is truncated or corrupt; copy or export it again."


@dataclass(frozen=True, eq=False)
class Cel:
    form: str
    chip: str | None
    columns: int
    rows: int
    # Cell (x, y) is at y * columns + x.
    intensities: NDArray[np.float32]


def is_cel(head: bytes) -> bool:
    is_calvin = head.startswith(calvin.MAGIC) and _CALVIN_KIND in head[:64]
    return is_calvin or head.startswith(XDA_MAGIC) or _TEXT_MAGIC.match(head) is not None


def read_cel(source: Source) -> Cel:
    if not is_cel(source.magic):
        raise source.error("this is not an Affymetrix CEL file.")
    data = source.read_whole()
    parse = _xda if data.startswith(XDA_MAGIC) else _text if _TEXT_MAGIC.match(data) else _calvin
    cel = parse(data, source)
    sound = (cel.intensities >= 0) & (cel.intensities < np.inf)
    if not sound.all():
        y, x = divmod(cell := int(np.argmin(sound)), cel.columns)
        raise source.error(f"cell ({x}, {y}) has the intensity {cel.intensities[cell]}. {_AGAIN}")
    return cel


def _calvin(data: bytes, source: Source) -> Cel:
    file = calvin.parse_calvin(data, source.path)
    columns, rows = (file.parameters.get(f"affymetrix-cel-{side}") for side in ("cols", "rows"))
    cells = file.find("Intensity")
    if cells is None or not cells.columns or max(cells.columns.values()) > calvin.LAST_NUMBER_TYPE:
        raise source.error(f"it has no data set of intensities. {_AGAIN}")
    if not (isinstance(columns, int) and isinstance(rows, int) and min(columns, rows) > 0):
        raise source.error(f"its header does not give the chip's size. {_AGAIN}")
    if len(cells.rows) != columns * rows:
        raise source.error(
            f"its data set 'Intensity' has {len(cells.rows):,} cells, not {columns} x {rows}. "
            f"{_AGAIN}"
        )
    values = cells.numbers(next(iter(cells.columns))).astype(np.float32, copy=False)
    chip = str(file.parameters.get("affymetrix-array-type", "")).strip()
    return Cel("Calvin", chip or None, columns, rows, values)


def _xda(data: bytes, source: Source) -> Cel:
    cursor = Cursor(data, source.path, "<")
    cursor.skip(len(XDA_MAGIC) + 8, "the header")
    count = cursor.count("the cells", XDA_CELL.itemsize)
    # The two sizes above are in an order on which specification and vendor's reader disagree.
    chip, columns, rows = _header(cursor.counted_bytes("the header's text"), source)
    if count != columns * rows:
        raise cursor.error(f"it has {count:,} cells, not {columns} x {rows}")
    cursor.counted_bytes("the algorithm's name")
    cursor.counted_bytes("the algorithm's parameters")
    _, outliers, masked, _ = cursor.numbers("iIIi", "the header")
    values = cursor.array(XDA_CELL, count, "the cells")["mean"].astype(np.float32)
    cursor.skip(4 * (masked + outliers), "the masked and outlying cells")
    return Cel("XDA", chip, columns, rows, values)


def _text(data: bytes, source: Source) -> Cel:
    found = re.search(rb"\[INTENSITY\]\s+NumberCells=.*\s+CellHeader=(.*)\n", data[: 1 << 20])
    headings = found[1].decode("latin-1").split() if found else []
    if found is None or headings[:3] != list(_TEXT_COLUMNS) or len(set(headings)) < len(headings):
        raise source.error(f"its header leads to no [INTENSITY] table of X, Y and MEAN. {_AGAIN}")
    chip, columns, rows = _header(data[: found.start()], source)
    first_line = data.count(b"\n", 0, found.end()) + 1
    end = data.find(b"[", found.end())
    if end < 0 and not data.endswith(b"\n"):
        raise source.error(f"the file stops inside this line. {_AGAIN}", data.count(b"\n") + 1)
    cells = _text_cells(data[found.end() : None if end < 0 else end].rstrip(), headings)
    sound = cells.select(
        pl.col("X").is_between(0, columns - 1)
        & pl.col("Y").is_between(0, rows - 1)
        & pl.col("MEAN").is_not_null()
    ).to_series()
    if not sound.all(ignore_nulls=False):
        line = first_line + sound.fill_null(False).not_().arg_true()[0]
        raise source.error(f"this is no cell of a {columns} x {rows} chip. {_AGAIN}", line)
    if cells.height != columns * rows:
        problem = f"the table ends after {cells.height:,} cells, not {columns * rows:,}."
        raise source.error(f"{problem} {_AGAIN}", first_line + cells.height)
    values = np.full(cells.height, np.nan, np.float32)
    values[cells["Y"].to_numpy() * columns + cells["X"].to_numpy()] = cells["MEAN"].to_numpy()
    return Cel("text", chip, columns, rows, values)


def _text_cells(table: bytes, headings: list[str]) -> pl.DataFrame:
    """X, Y and MEAN, null where they are no numbers."""
    schema = dict.fromkeys(headings, pl.String) | _TEXT_COLUMNS
    try:
        return pl.read_csv(
            table,
            has_header=False,
            separator="\t",
            schema=schema,
            columns=[0, 1, 2],
            quote_char=None,
            encoding="utf8-lossy",
            ignore_errors=True,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:  # the first line is not of the header's shape
        return pl.DataFrame(schema=_TEXT_COLUMNS).clear(1)


def _header(text: bytes, source: Source) -> tuple[str | None, int, int]:
    """The chip's type, columns and rows."""
    sizes = [re.search(rb"(?m)^%b=([1-9][0-9]{0,4})\s*$" % key, text) for key in (b"Cols", b"Rows")]
    if sizes[0] is None or sizes[1] is None:
        raise source.error(f"its header does not give the chip's Cols and Rows. {_AGAIN}")
    chip = re.search(rb"DatHeader=[^\x14\n]*\x14[^\x14\n]*\x14 *([^\x14\n.]+)\.", text)
    return chip[1].decode("latin-1") if chip else None, int(sizes[0][1]), int(sizes[1][1])
