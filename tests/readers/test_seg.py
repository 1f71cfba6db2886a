import gzip

import numpy as np
import polars as pl
import pytest

from karyoseg.errors import KaryosegError
from karyoseg.readers.seg import read_seg

HEADER = "ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean\n"
ROWS = "007\t1\t1\t100000\t10\t0.5\n007\tX\t5\t9000000\t20\t-0.25\n"
EXPECTED = [("007", "1", 1, 100_000, 10, 0.5), ("007", "X", 5, 9_000_000, 20, -0.25)]


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **options):
        path = tmp_path / "cohort.seg"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_seg(path, *arguments, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        HEADER + ROWS,
        ROWS,
        HEADER + ROWS + "007\tY\tNA\tNA\t0\tNA\n",
        gzip.compress(ROWS.encode(), mtime=0),  # the bytes are the test's name
        (HEADER + ROWS).replace("\n", "\r\n").encode("utf-16"),
        "#track graphType=heatmap\n" + HEADER + ROWS.replace("\t1\t1", "\tchr1\t1"),
        HEADER + ROWS.replace("X", "23").replace("100000", "1e+05"),
        (HEADER + ROWS).replace("\t", ";").replace("0.", "0,"),
        "Sample\tChromosome\tStart.bp\tEnd.bp\tNum.Markers\tSeg.CN\n" + ROWS,
        "tumour\tchr\tstart\tstop\tmarkers\tlevel\n" + ROWS,
        HEADER + "".join(f'"{n}"\t{row}\n' for n, row in enumerate(ROWS.splitlines())),
        HEADER + "".join(reversed(ROWS.splitlines(True))) + HEADER + ROWS,
    ],
)
def test_the_same_segments_saved_in_other_ways(read, content):
    assert read(content).rows() == EXPECTED


def test_a_table_without_samples_or_probes_is_one_sample(read):
    frame = read("chromosome\tstart\tend\tlog2\tdepth\nchr2\t5\t9\t0.1\t77\n")
    assert frame.rows() == [("cohort", "2", 5, 9, None, 0.1)]


def test_missing_values_are_dropped_or_kept(read):
    text = HEADER + "A\t1\t1\t9\t3\tNA\nA\t1\t10\t19\t3\t0.5\nB\t1\t1\t9\t3\t-Inf\n"
    assert read(text)["start"].to_list() == [10]
    assert read(text, keep_missing=True)["log2"].to_list() == [None, 0.5, None]


def test_touching_ends_go_to_the_first_and_overlaps_to_the_shorter(read):
    rows = [(0, 100, 0.0), (100, 900, 0.1), (300, 399, 2.0), (850, 999, -1.0)]
    frame = read("".join(f"A\t1\t{start}\t{end}\t8\t{log2}\n" for start, end, log2 in rows))
    assert frame.select("start", "end", "log2").rows() == [
        (0, 100, 0.0),
        (101, 299, 0.1),
        (300, 399, 2.0),
        (400, 849, 0.1),
        (850, 999, -1.0),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_overlaps_equal_painting_the_longest_first(read, seed):
    rng = np.random.default_rng(seed)
    lengths = np.sort(rng.choice(np.arange(1, 200, 2), 12, replace=False))[::-1]
    rows = [(2 * rng.integers(1, 200), length, n) for n, length in enumerate(lengths)]
    expected, found = np.full(700, -1), np.full(700, -1)
    for start, length, value in rows:
        expected[start : start + length + 1] = value
    frame = read("".join(f"A\t1\t{s}\t{s + n}\t9\t{value}\n" for s, n, value in rows))
    for start, end, value in frame.select("start", "end", "log2").iter_rows():
        assert (found[start : end + 1] == -1).all()
        found[start : end + 1] = value
    assert (found == expected).all()


def test_a_real_chromosome_23_is_not_x(read):
    frame = read("".join(f"dog\t{n}\t1\t50000000\t9\t0\n" for n in (1, 23, 38)))
    assert set(frame["chromosome"]) == {"1", "23", "38"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "no segment"),
        (HEADER + "A\t1\t9\t5\t3\t0\n", "line 2: the end lies before"),
        (HEADER + ROWS + "A\t1\t\t5\t3\t0\n", "line 4: the chromosome, start or end is missing"),
        (HEADER + "\t1\t1\t5\t3\t0\n", "line 2: the segment has no sample"),
        (HEADER + "A\t1\t1\t5\t3\tgain\n", "line 2.*'gain'"),
        (HEADER + "A\t2\t1\t243000000\t3\t0\n", "past the end of chromosome 2 in hg38"),
        ("sample\tchromosome\tposition\tlog2\nA\t1\t5\t0.1\n", "not a SEG file"),
        ("sample\tchromosome\tposition\tlog2\tbaf\nA\t1\t5\t0.1\t0\n", "not a SEG file"),
        ("sample\tchr\tstart\tend\nA\t1\t5\t9\n", "no column holds the segments' values"),
    ],
)
def test_bad_files_are_explained(read, content, message):
    with pytest.raises(KaryosegError, match=message):
        read(content, "hg38")


def test_real_files(shared):
    glioma = read_seg(shared / "segments/glioma.hg16.seg", "hg16")
    assert (glioma.height, glioma["sample"].n_unique()) == (20_521, 227)
    assert glioma.filter(pl.col("chromosome") == "X").height == 445
    own = read_seg(shared / "sequencing/p2-9_2.cns")
    assert own["log2"].abs().max() < 30 and own["sample"].n_unique() == 1
