"""Cut, damaged and oversized files give an error that names the place, and no samples."""

import bz2
import gzip
import re
import tracemalloc

import numpy as np
import polars as pl
import pytest
from readers.reading import as_long, clean_wide, contents, error, table, tsv, write
from readers.test_saved_forms import parquet, workbook, zipped
from readers.vendor_files import FILES, final_report

from karyoseg.errors import KaryosegError
from karyoseg.readers import collect, source, spill
from karyoseg.readers.bed import read_regions
from karyoseg.readers.probes import read_probe_table
from karyoseg.readers.sheet import read_sheet

WIDE = clean_wide()
LONG = tsv(as_long(WIDE), float_precision=3).encode()
PACKED = {
    "gzip": gzip.compress(LONG),
    "bzip2": bz2.compress(LONG),
    "zip": zipped(LONG),
    "xlsx": workbook(Data=WIDE),
    "Parquet": parquet(WIDE),
    "chp": FILES["chp"][0],
}
TEXTS = {name: FILES[name][0].encode() for name in FILES if name != "chp"}


def damaged(content, random):
    """With a few bytes overwritten, removed or inserted, or its end cut off."""
    at, size = random.integers(len(content)), random.integers(1, 9)
    noise = random.choice([random.bytes(size), b'"', b"\n", b"\t", b"\xff" * 4, b"9" * 30])
    return [
        content[:at] + noise + content[at + len(noise) :],
        content[:at] + content[at + size :],
        content[:at] + noise + content[at:],
        content[:at],
    ][random.integers(4)]


@pytest.mark.parametrize("name", PACKED)
def test_a_cut_binary_or_compressed_file_is_always_refused(name, tmp_path):
    for size in np.random.default_rng(0).integers(20, len(PACKED[name]) - 1, 15):
        message = error(write(tmp_path / "cut", PACKED[name][:size]))
        assert re.search(r"byte|row|offset", message), message


@pytest.mark.parametrize("content", [LONG, final_report("A", "B").encode()], ids=["long", "report"])
def test_text_cut_inside_a_line_is_always_refused(content, tmp_path):
    start = content.rindex(b"\n", 0, -1) + 1
    for size in range(start + 1, len(content) - 1):
        assert f"line {content.count(10)}:" in error(write(tmp_path / "cut", content[:size]))


@pytest.mark.parametrize("name", [*PACKED, *TEXTS, "long"])
def test_damage_gives_an_error_or_a_well_formed_profile(name, tmp_path):
    random, content = np.random.default_rng(1), (PACKED | TEXTS | {"long": LONG})[name]
    for _ in range(30):
        file = contents(write(tmp_path / "file", damaged(content, random)))
        if file.error:
            assert file.error.startswith(str(file.path))
            assert list(file.samples) == []
        for profile in file.samples:
            assert len(profile.log2) == len(profile.probes) == profile.probes.offsets[-1]
            assert not np.isinf(profile.log2).any()
            for _, part in profile.probes.slices():
                assert np.all(np.diff(profile.probes.positions[part], prepend=0) >= 0)


@pytest.mark.parametrize(
    ("read", "content"),
    [
        (read_sheet, b"sample,sex,purity,normal\nT1,F,0.6,N1\nN1,M,,\n"),
        (read_regions, b"track name=a\nchr1\t0\t100\tfirst\nchrX\t50\t900\tsecond\n"),
        (read_probe_table, b"name,chr,pos,gc,fragment_length\na,1,5,0.4,300\nb,X,9,0.5,700\n"),
    ],
)
def test_damaged_side_files_give_our_own_errors(read, content, tmp_path):
    random, messages = np.random.default_rng(2), []
    for _ in range(80):
        try:
            read(write(tmp_path / "side", damaged(content, random)))
        except KaryosegError as fault:
            messages.append(str(fault))
    assert messages
    assert all("side" in message for message in messages)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("002018\t1\t5\t0.1x", "holds '0.1x', which is not a number"),
        ("002018\t1\t5", "has 3 fields"),
        ("002018\t1\t5\t0.1\t0.2", "has 5 fields"),
        ("\t1\t5\t0.1", "has no sample"),
        ("002018\t1\t5\0\0\0\t0.1", "zero bytes"),
        ('"002018\t1\t5\t0.1', "quotation mark"),
    ],
)
def test_a_bad_row_deep_in_the_file_is_named(row, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 500)
    lines = ["# a comment", *LONG.decode().splitlines()]
    lines[100:100] = ["", "# another"]
    lines.insert(299, row)
    message = error(write(tmp_path / "t", "\n".join([*lines, ""])))
    assert "line 300: " in message
    assert cause in message


def test_two_lines_run_together_are_seen_though_columns_are_skipped(tmp_path):
    text = table("chr pos log2 note\n1 1 0.1 a\n1 2 0.2 b1 3 0.3 c\n1 4 0.4 d")
    assert "line 3: the row has 7 fields" in error(write(tmp_path / "t", text))


def test_a_vcf_with_a_damaged_header_line_is_refused(tmp_path):
    content = TEXTS["vcf"].replace(b"\tFORMAT\t", b"\tFORM\t")
    assert "#CHROM line is damaged" in error(write(tmp_path / "v", content))


def test_a_count_in_a_binary_header_is_checked_against_the_size(tmp_path):
    content = PACKED["chp"]
    at = content.index("Log2Ratio".encode("utf-16-be")) + 18 + 5
    forged = content[:at] + (2_000_000_000).to_bytes(4) + content[at + 4 :]
    assert "2,000,000,000 rows" in error(write(tmp_path / "f", forged))


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_PROBES", "over 1 probes"), ("MAX_SAMPLES", "over 1 samples")]
)
def test_limits_are_enforced(limit, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(collect, limit, 1)
    assert cause in error(write(tmp_path / "t", PACKED["gzip"]))


@pytest.mark.parametrize(("filler", "cause"), [(b"\n", "hold no row"), (b"1", "longer than")])
def test_a_compressed_flood_is_refused_from_its_start(filler, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 1 << 16)
    monkeypatch.setattr("karyoseg.readers.text_table.BLOCK_BYTES", 1 << 16)
    flood = gzip.compress(LONG) + gzip.compress(filler * (8 << 20)) * 500
    assert cause in error(write(tmp_path / "t", flood))


@pytest.mark.parametrize("shape", ["wide", "long", "shuffled"])
def test_arrays_held_do_not_grow_with_the_samples(shape, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 1 << 18)
    monkeypatch.setattr(spill, "_IN_MEMORY_BYTES", 1)
    base, peaks = clean_wide(probes=8000), []
    for count in 4, 4, 40:
        frame = base[:, :3].with_columns(base["002018"].alias(f"S{n}") for n in range(count))
        if shape != "wide":
            frame = as_long(frame).sample(fraction=1, shuffle=shape == "shuffled", seed=0)
        path = write(tmp_path / "t", tsv(frame.with_columns(pl.col(pl.Float32).round(3))))
        tracemalloc.start()
        assert sum(1 for _ in contents(path).samples) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # Holding the values alone would add 3.5 MB.
    assert peaks[2] - peaks[1] < 1_500_000
