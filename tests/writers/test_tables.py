import polars as pl

from karyoseg.writers.filenames import file_stems
from karyoseg.writers.tables import write_table


def test_numbers_are_rounded_and_p_values_keep_their_size(tmp_path):
    frame = pl.DataFrame(
        {"log2": [-1e-9, 0.123456, float("nan")], "p_value": [1.234e-30, 0.5, None]}
    )
    write_table(frame, tmp_path / "t.tsv")
    lines = (tmp_path / "t.tsv").read_text().splitlines()
    assert lines == ["log2\tp_value", "0.0000\t1.23e-30", "0.1235\t0.5", "\t"]


def test_only_text_that_a_spreadsheet_would_run_is_changed(tmp_path):
    harmless, formulas = ["002018", "-7 clone", "T(1)", "=A1"], ["=SUM(A1)", "@x|y!z", "-1+F(2)"]
    write_table(pl.DataFrame({"=F(1)": harmless + formulas}), tmp_path / "t.tsv")
    lines = (tmp_path / "t.tsv").read_text().splitlines()
    assert lines == ["'=F(1)", *harmless, *(f"'{text}" for text in formulas)]


def test_file_stems_are_safe_and_distinct():
    names = ["T1", "t1", "a/b", "a_b", "a b", "../x", "NUL", "患者", "-rf", "x" * 300]
    stems = file_stems(names)
    assert (stems["T1"], stems["a_b"]) == ("T1", "a_b")
    assert len({stem.lower() for stem in stems.values()}) == len(names)
    for stem in stems.values():
        assert stem.isascii() and "/" not in stem and stem[0] not in ".-" and len(stem) < 100
