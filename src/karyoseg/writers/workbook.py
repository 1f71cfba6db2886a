"""An xlsx workbook of large tables, in which text stays text and the bytes never vary.

XlsxWriter makes the workbook, its styles and its header rows. It takes microseconds for each
cell, though, so polars renders the rows below the headers, a column at a time.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl
import xlsxwriter
from xlsxwriter.utility import xl_range

MAX_CELL_CHARACTERS = 32_767
_CREATED = datetime(2000, 1, 1)
_ROWS_END = "</sheetData>"


@dataclass(frozen=True)
class Sheet:
    name: str
    header: Sequence[str]
    height: int
    # An array column of numbers stands for as many columns of the sheet.
    blocks: Iterable[pl.DataFrame]
    width: int = 14


def write_workbook(path: Path, sheets: Sequence[Sheet]) -> None:
    parts = {f"xl/worksheets/sheet{n}.xml": sheet for n, sheet in enumerate(sheets, 1)}
    with (
        zipfile.ZipFile(_headers_only(sheets)) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            # Opened by name, an entry gets the fixed date of 1980.
            with target.open(name, "w") as stream:
                for text in _filled(source.read(name).decode(), parts.get(name)):
                    stream.write(text.encode())


def _headers_only(sheets: Sequence[Sheet]) -> io.BytesIO:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        bold = book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
        for sheet in sheets:
            page = book.add_worksheet(sheet.name)
            for column, title in enumerate(sheet.header):
                page.write_string(0, column, title, bold)
                page.set_column(column, column, max(sheet.width, len(title) + 4))
            page.freeze_panes(1, 1)
            if len(sheet.header) > 1:
                page.autofilter(0, 0, sheet.height, len(sheet.header) - 1)
    return buffer


def _filled(xml: str, sheet: Sheet | None) -> Iterable[str]:
    if sheet is None:
        yield xml
        return
    head, tail = xml.split(_ROWS_END)
    extent = xl_range(0, 0, sheet.height, len(sheet.header) - 1)
    yield re.sub(r'<dimension ref="[^"]*"', f'<dimension ref="{extent}"', head)
    for block in sheet.blocks:
        cells = [_cell(pl.col(name), dtype) for name, dtype in block.schema.items()]
        rows = pl.concat_str(pl.lit("<row>"), *cells, pl.lit("</row>"))
        yield block.select(rows.str.join()).item()
    yield _ROWS_END + tail


def _cell(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if isinstance(dtype, pl.Array):
        return column.arr.to_list().list.eval(_cell(pl.element(), pl.Float64())).list.join("")
    if dtype.is_numeric():
        return pl.format("<c><v>{}</v></c>", column).fill_null("<c/>")
    too_long = column.str.len_chars() > MAX_CELL_CHARACTERS
    text = (
        pl.when(too_long)
        .then(column.str.head(MAX_CELL_CHARACTERS - 3) + "...")
        .otherwise(column)
        .str.replace_all(r"[\x00-\x1f\x{fffe}\x{ffff}]", " ")
        .str.replace_many({"&": "&amp;", "<": "&lt;", ">": "&gt;", "_x": "_x005F_x"})
    )
    return pl.format('<c t="inlineStr"><is><t>{}</t></is></c>', text).fill_null("<c/>")
