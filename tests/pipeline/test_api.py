import numpy as np
import polars as pl
import pytest
from profiles import SPACING, long_table, read_table, write_table

import karyoseg
from karyoseg import KaryosegError

METHODS = ["auto", "faseg", "crp"]


def steps(columns):
    levels = np.repeat([0.0, 1.0, 0.0], 100)
    return levels[:, None] + np.random.default_rng(0).normal(0, 0.1, (300, columns))


@pytest.mark.parametrize("method", METHODS)
def test_a_vector_gives_breakpoints_and_a_matrix_a_matrix(method):
    matrix = steps(3)
    matrix[7, 1] = np.nan
    assert karyoseg.segment(matrix[:, 1], method=method).breakpoints.tolist() == [100, 200]
    fitted = karyoseg.segment(matrix, method=method).fitted
    assert np.array_equal(np.isnan(fitted), np.isnan(matrix))
    assert np.nanmax(np.abs(fitted - np.repeat([0, 1, 0], 100)[:, None])) < 0.05
    assert karyoseg.segment(matrix[:, :1], method=method).fitted.shape == (300, 1)


def test_files_frames_and_the_command_agree(tmp_path, karyoseg_command):
    table = long_table(["a", "b"])
    path = write_table(tmp_path / "in.tsv", table)
    karyoseg_command("segment", path, "-o", tmp_path / "out.seg")
    written = read_table(tmp_path / "out.seg")
    for data in (karyoseg.read(path), table):
        segments = karyoseg.segment(data).segments()
        assert segments[:, :5].rows() == written[:, :5].rows()
        assert segments["log2"].to_list() == pytest.approx(written["seg.mean"].to_list(), abs=1e-4)


def test_convert_reads_back_with_baf_in_only_the_last_file(tmp_path, karyoseg_command):
    tables = [long_table(["002018"]), long_table(["b"]).with_columns(baf=0.5)]
    files = [write_table(tmp_path / f"{index}.tsv", table) for index, table in enumerate(tables)]
    karyoseg_command("convert", *files, "-o", tmp_path / "out.tsv")
    assert read_table(tmp_path / "out.tsv").equals(pl.concat(tables, how="diagonal"))


def test_segments_part_at_the_centromere_and_have_width():
    positions = [1_000_000, *range(130_000_000, 140_000_000, SPACING)]
    table = pl.DataFrame({"chromosome": "1", "position": positions, "log2": 0.1})
    spans = karyoseg.segment(table, genome="hg19").segments().select("start", "end")
    assert spans.rows() == [(1_000_000, 1_000_001), (130_000_000, positions[-1])]


@pytest.mark.parametrize("method", METHODS)
def test_row_order_does_not_matter_at_repeated_positions(method):
    table = long_table(["a"]).with_columns(pl.col("position") // (7 * SPACING) + 1)
    results = [
        karyoseg.segment(rows, method=method).segments()
        for rows in (table, table.sample(fraction=1, shuffle=True, seed=1))
    ]
    assert results[0].equals(results[1])
    second = results[0].filter(chromosome="2")
    assert len(second) >= 3 and (second["start"][1:] > second["end"][:-1]).all()


def test_mistakes_name_the_remedy(tmp_path):
    with pytest.raises(KaryosegError, match="Did you mean 'p_value'"):
        karyoseg.segment(steps(1), pvalue=0.1)
    with pytest.raises(KaryosegError, match=r"karyoseg\.read"):
        karyoseg.segment("tumours.txt")
    with pytest.raises(KaryosegError, match="no such file"):
        karyoseg.read(tmp_path / "absent.tsv")
