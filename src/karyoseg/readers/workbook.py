"""One worksheet of an Excel or OpenDocument workbook, as tab-separated text."""

import zipfile
from pathlib import Path

import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.readers.limits import MAX_WHOLE_BYTES

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# A second worksheet of this many rows, and half the cells of the largest, is data and not notes.
_DATA_ROWS = 30


def is_workbook(path: Path, signature: bytes) -> bool:
    if not signature.startswith(b"PK"):
        return signature.startswith(_OLD_EXCEL)
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        return False
    if _WORKBOOK_PARTS.isdisjoint(member.filename for member in members):
        return False
    if sum(member.file_size for member in members) > MAX_WHOLE_BYTES:
        raise KaryosegError(
            f"{path}: the workbook unpacks to over {MAX_WHOLE_BYTES >> 30} GB, the limit. "
            "Save the table as text."
        )
    return True


def worksheet_as_text(path: Path, worksheet: str | None) -> tuple[bytes, list[str]]:
    """The named worksheet or else the largest, and a note if there were others."""
    import fastexcel

    try:
        book = fastexcel.read_excel(path.read_bytes())
        if worksheet is not None and worksheet not in book.sheet_names:
            raise KaryosegError(
                f"{path}: there is no worksheet {worksheet!r}, only {', '.join(book.sheet_names)}."
            )
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in (book.sheet_names if worksheet is None else [worksheet])
        }
    except fastexcel.FastExcelError as error:
        reason = str(error).splitlines()[0]
        raise KaryosegError(
            f"{path}: the workbook is damaged or protected ({reason}). Save it again."
        ) from error
    cells = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
    chosen, *others = sorted(sheets, key=lambda name: -cells[name])
    if any(sheets[n].height >= _DATA_ROWS and 2 * cells[n] >= cells[chosen] for n in others):
        raise KaryosegError(
            f"{path}: several worksheets hold tables ({', '.join(sheets)}). "
            "Choose one with --worksheet."
        )
    one_line = sheets[chosen].select(pl.all().str.replace_all(r"\s*[\r\n]\s*", " "))
    text = one_line.write_csv(separator="\t", include_header=False)
    passed_over = ", ".join(name for name in others if cells[name])
    notes = [f"read worksheet {chosen}, and not {passed_over}"] if passed_over else []
    return text.encode(), notes
