import polars as pl
import pytest
from profiles import long_table, write_table

import karyoseg
from karyoseg import KaryosegError


def sheet(tmp_path, *rows):
    (tmp_path / "sheet.tsv").write_text("\n".join("\t".join(row) for row in rows) + "\n")
    return tmp_path / "sheet.tsv"


def second_chip(table):
    return table.with_columns(pl.col("position") + 20_000, pl.col("log2") + 0.5)


def stating(path, build, name):
    path.write_text(f"#genome={build}\n" + long_table([name]).write_csv(separator="\t"))
    return path


def test_one_name_in_two_files_is_an_error(tmp_path):
    files = [write_table(tmp_path / f"{n}.tsv", long_table(["T1"])) for n in "ab"]
    with pytest.raises(KaryosegError, match=r"'T1' is in both .*a\.tsv and .*b\.tsv"):
        list(karyoseg.read(files))


@pytest.mark.parametrize("layout", ["a file a chip", "a file a chip type", "a column a chip"])
def test_chips_combine_through_the_sheet(tmp_path, layout):
    names = ("P", "P") if layout == "a file a chip type" else ("P_xba", "P_hind")
    chips = long_table(names[:1]), second_chip(long_table(names[1:], seed=1))
    if layout == "a column a chip":
        files, entries = [write_table(tmp_path / "both.tsv", pl.concat(chips))], names
    else:
        entries = "xba.tsv", "hind.tsv"
        files = [write_table(tmp_path / n, c) for n, c in zip(entries, chips, strict=True)]
    rows = sheet(tmp_path, ("sample", "file"), *(("P", entry) for entry in entries))
    (profile,) = karyoseg.read(files, samples=rows)
    segments = karyoseg.segment(profile).segments()
    assert profile.name == "P"
    assert segments["probes"].to_list() == [1200, 400, 400, 400, 1200]


def test_files_of_one_name_in_two_folders_are_told_apart(tmp_path):
    files = []
    for seed, folder in enumerate("ab"):
        (tmp_path / folder).mkdir()
        files.append(write_table(tmp_path / folder / "x.tsv", long_table(["x"], seed=seed)))
    rows = sheet(tmp_path, ("sample", "file"), ("B", "b/x.tsv"), ("A", "a\\x.tsv"))
    assert [profile.name for profile in karyoseg.read(files, samples=rows)] == ["A", "B"]


def test_a_missing_chip_or_normal_fails_that_sample_alone(tmp_path, caplog):
    table = write_table(tmp_path / "in.tsv", long_table(["A", "B", "C"]))
    rows = sheet(
        tmp_path,
        ("sample", "file", "normal"),
        ("A", "in.tsv", ""),
        ("A", "lost.tsv", ""),
        ("B", "", "blood"),
        ("typo", "", ""),
    )
    result = karyoseg.run(table, tmp_path / "out", samples=rows, no_report=True)
    assert result.names == ["C"]
    reasons = {failure.name: failure.reason for failure in result.failures}
    assert "2 chips" in reasons["A"] and "'blood'" in reasons["B"]
    assert "not in the input: typo" in caplog.text


def test_a_stated_build_serves_every_file_in_any_order(tmp_path):
    files = [stating(tmp_path / "a", "hg19", "A"), write_table(tmp_path / "b", long_table(["B"]))]
    for index, order in enumerate((files, files[::-1])):
        result = karyoseg.run(order, tmp_path / f"out{index}", no_report=True)
        assert result.genome.build == "hg19" and result.names == ["A", "B"]
        assert result.calls["bands"].null_count() == 0


def test_files_of_two_builds_are_not_mixed(tmp_path):
    files = [stating(tmp_path / "a", "hg19", "A"), stating(tmp_path / "b", "hg38", "B")]
    with pytest.raises(KaryosegError, match=r"a is hg19 but .*b is hg38"):
        karyoseg.run(files, tmp_path / "out", no_report=True)
