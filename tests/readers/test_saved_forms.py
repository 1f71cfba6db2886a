"""The same table, however it was saved, reads the same."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal
from readers.reading import as_long, clean_wide, contents, error, long_frame, tsv, write

from karyoseg.readers import source

WIDE = clean_wide()
LONG = as_long(WIDE)


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "About")
        archive.writestr("table.txt", text)
    return content.getvalue()


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, frame in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write(0, 0, "Exported on Monday")
            for number, row in enumerate([frame.columns, *frame.rows()], 2):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def parquet(frame):
    content = io.BytesIO()
    frame.with_columns(pl.col("chromosome").cast(pl.Categorical)).write_parquet(content)
    return content.getvalue()


def from_r(frame, separator):
    """Quoted text, row names without a heading, and round numbers as `1e+05`."""
    header, *lines = tsv(frame, separator=separator, quote_style="non_numeric").splitlines()
    text = "\n".join([header, *(f'"{n}"{separator}{line}' for n, line in enumerate(lines, 1)), ""])
    return re.sub(r"\b([1-9])00000\b", r"\1e+05", text)


def grouped(frame, mark):
    positions = [f"{position:,}".replace(",", mark) for position in frame["position"]]
    return frame.with_columns(position=pl.Series(positions))


def with_line(text, number, line):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[:number], line, *lines[number:]])


FORMS = {
    "tabs": tsv,
    "commas": lambda f: tsv(f, separator=","),
    "commas and spaces": lambda f: tsv(f, separator=",").replace(",", ", "),
    "decimal commas": lambda f: tsv(f, decimal_comma=True),
    "semicolons": lambda f: tsv(f, separator=";", decimal_comma=True),
    "quoted decimal commas": lambda f: tsv(f, separator=",", decimal_comma=True),
    "thousands": lambda f: tsv(grouped(f, ",")),
    "German thousands": lambda f: tsv(grouped(f, "."), separator=";", decimal_comma=True),
    "French thousands": lambda f: tsv(grouped(f, "\u202f"), separator=";", decimal_comma=True),
    "positions as floats": lambda f: tsv(f.cast({"position": pl.Float64})),
    "kilobases": lambda f: tsv(f.with_columns(position_kb=f["position"] / 1e3).drop("position")),
    "megabases": lambda f: tsv(
        f.with_columns(f["position"] / 1e6).rename({"position": "Pos (Mb)"})
    ),
    "typographic minus": lambda f: tsv(f).replace("\t-", "\t\u2212"),
    "BOM": lambda f: tsv(f).encode("utf-8-sig"),
    "UTF-16": lambda f: tsv(f, line_terminator="\r\n").encode("utf-16"),
    "Windows-1252": lambda f: tsv(f).encode("cp1252"),
    "CRLF": lambda f: tsv(f, line_terminator="\r\n"),
    "CR": lambda f: tsv(f, line_terminator="\r"),
    "no last line break": lambda f: tsv(f).rstrip(),
    "quotes": lambda f: tsv(f, quote_style="always"),
    "title rows": lambda f: "Log2 by chromosome and position\nBatch 3\t\t\n\n" + tsv(f),
    "comments": lambda f: "# made by hand\n" + with_line(tsv(f), 9, '# the "second part\n'),
    "header as a comment": lambda f: "#" + tsv(f),
    "blank rows": lambda f: with_line(tsv(f), 5, "\n\t\t\t\n") + "\n\n",
    "header again": lambda f: with_line(tsv(f), 70, "\t".join(f.columns) + "\n"),
    "trailing tabs": lambda f: tsv(f).replace("\n", "\t\n"),
    "trailing tabs below the header": lambda f: (
        tsv(f).replace("\n", "\t\n").replace("\t\n", "\n", 1)
    ),
    "R row names": lambda f: from_r(f, "\t"),
    "R with spaces": lambda f: from_r(f, " "),
    "pandas index": lambda f: tsv(f.with_row_index(""), separator=","),
    "a note of two lines": lambda f: tsv(f.with_columns(note=pl.lit("seen\ntwice"))),
    "chr prefix": lambda f: tsv(f.with_columns(chromosome="Chr" + f["chromosome"])),
    "other headings": lambda f: tsv(f.rename({"chromosome": "CHROM", "position": "MapInfo"})),
    "shuffled rows": lambda f: tsv(f.sample(fraction=1, shuffle=True, seed=1)),
    "rows by position": lambda f: tsv(f.sort("position")),
    "reversed columns": lambda f: tsv(f.select(reversed(f.columns))),
    "gzip": lambda f: gzip.compress(tsv(f).encode()),
    "bzip2": lambda f: bz2.compress(tsv(f).encode()),
    "xz": lambda f: lzma.compress(tsv(f).encode()),
    "zip": lambda f: zipped(tsv(f)),
    "xlsx": lambda f: workbook(Notes=f.head(2), Data=f),
    "Parquet": parquet,
}


@pytest.mark.parametrize("frame", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_table(form, frame, tmp_path):
    assert_frame_equal(long_frame(write(tmp_path / "any.name", FORMS[form](frame))), LONG)


@pytest.mark.parametrize("form", ["shuffled rows", "UTF-16", "Windows-1252", "comments", "CRLF"])
def test_the_size_of_blocks_does_not_matter(form, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 301)
    assert_frame_equal(long_frame(write(tmp_path / "t", FORMS[form](LONG))), LONG)


def test_a_long_shuffled_table_keeps_each_value_with_its_sample_and_place(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 30_000)
    long = as_long(clean_wide(probes=2000))
    assert_frame_equal(long_frame(write(tmp_path / "t", FORMS["shuffled rows"](long))), long)


def test_an_accent_far_down_a_windows_file_is_kept(tmp_path):
    long = as_long(clean_wide(probes=2000))
    assert_frame_equal(long_frame(write(tmp_path / "t", tsv(long).encode("cp1252"))), long)


def test_a_workbook_of_several_tables_asks_which(tmp_path):
    path = write(tmp_path / "t.xlsx", workbook(Tumours=WIDE, Normals=clean_wide(seed=1)))
    assert "--worksheet" in error(path)
    assert_frame_equal(long_frame(path, worksheet="Tumours"), LONG)
    assert "only Tumours, Normals" in error(path, worksheet="Sheet1")


def test_the_summary_names_the_worksheet(tmp_path):
    path = write(tmp_path / "t.xlsx", FORMS["xlsx"](WIDE))
    assert "read worksheet Data, and not Notes" in str(contents(path).summary)


def test_convert_reads_back_the_same(tmp_path, karyoseg_command):
    path = write(tmp_path / "t.csv", FORMS["semicolons"](WIDE))
    karyoseg_command("convert", path, "-o", tmp_path / "long.tsv")
    assert_frame_equal(long_frame(tmp_path / "long.tsv"), LONG, check_exact=True)
