import json
import logging

import numpy as np
import polars as pl
import pytest
from profiles import SPACING, long_table, read_table, visible_files, write_table

import karyoseg
from karyoseg import KaryosegError


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "in.tsv", long_table(["T10", "T2"]))


def run(inputs, output, **options):
    return karyoseg.run(inputs, output, **{"no_report": True, "jobs": 1} | options)


@pytest.mark.parametrize("method", ["auto", "faseg", "crp"])
def test_every_method_calls_the_planted_loss_about_a_baseline_of_0(tmp_path, method):
    raised = long_table(["T10", "T2"]).with_columns(pl.col("log2") + 0.3)
    result = run(write_table(tmp_path / "in.tsv", raised), tmp_path / "out", method=method)
    calls = read_table(tmp_path / "out/calls.tsv")
    losses = calls.filter(pl.col("call") != "neutral")
    assert losses.select("sample", "chromosome", "start", "end", "call").rows() == [
        (name, "2", 201 * SPACING, 400 * SPACING, "loss") for name in ("T2", "T10")
    ]
    assert losses["log2"].to_list() == pytest.approx([-0.6, -0.6], abs=0.03)
    assert result.samples["baseline_shift"].to_list() == pytest.approx([0.3, 0.3], abs=0.02)
    assert read_table(tmp_path / "out/segments.seg").rows() == calls[:, :6].rows()
    assert np.median(result.profile("T2").log2[:600]) == pytest.approx(0, abs=0.02)


def test_the_record_repeats_the_run(table, tmp_path):
    run(table, tmp_path / "a", method="crp", means=(-0.6, 0, 0.4), genome="hg19")
    record = json.loads((tmp_path / "a/run.json").read_text())
    karyoseg.run(record["inputs"], tmp_path / "b", **record["options"])
    assert visible_files(tmp_path / "a") == visible_files(tmp_path / "b")


def test_only_new_and_changed_samples_are_computed(table, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    run(table, tmp_path / "out")
    write_table(table, pl.concat([long_table(["T2", "T3"]), long_table(["T10"], seed=1)]))
    run(table, tmp_path / "out")
    assert "Reused the stored results of 1 sample" in caplog.text
    run(table, tmp_path / "fresh")
    assert visible_files(tmp_path / "out") == visible_files(tmp_path / "fresh")


@pytest.mark.parametrize(
    ("option", "before", "after"),
    [
        ("regions", "2\t0\t20000000\tfirst\n", "2\t0\t20000000\tother\n"),
        ("exclude", "1\t0\t1000000\n", "1\t0\t2000000\n"),
        ("samples", "sample\tsex\nT2\tM\n", "sample\tsex\nT2\tF\n"),
    ],
)
def test_an_edited_side_file_is_never_served_stale(table, tmp_path, option, before, after):
    side, seen = tmp_path / "side.txt", []
    for text in (before, after):
        side.write_text(text)
        result = run(table, tmp_path / "out", **{option: side})
        seen.append((result.calls.rows(), result.samples.rows()))
    run(table, tmp_path / "fresh", **{option: side})
    assert seen[0] != seen[1]
    assert visible_files(tmp_path / "out") == visible_files(tmp_path / "fresh")


def test_a_damaged_stored_result_is_computed_again(table, tmp_path):
    run(table, tmp_path / "out")
    whole = visible_files(tmp_path / "out")
    for bundle in (tmp_path / "out/store").iterdir():
        bundle.write_bytes(bundle.read_bytes()[:-50])
    with pytest.raises(KaryosegError, match="missing or damaged"):
        karyoseg.open_run(tmp_path / "out").profile("T2")
    run(table, tmp_path / "out")
    assert visible_files(tmp_path / "out") == whole


def test_a_run_without_results_keeps_the_earlier_ones(table, tmp_path):
    run(table, tmp_path / "out")
    before = visible_files(tmp_path / "out")
    table.write_text("sample\tchromosome\tposition\tlog2\nT2\t1\tfive\t0.1\n")
    with pytest.raises(KaryosegError, match=r"in\.tsv"):
        run(table, tmp_path / "out")
    assert visible_files(tmp_path / "out") == before


def test_a_bad_file_or_sample_stops_no_other(table, tmp_path, karyoseg_command):
    (tmp_path / "bad.tsv").write_text("chromosome\tposition\tlog2\n1\tfive\t0.1\n")
    empty = long_table(["empty"]).with_columns(log2=pl.lit(None, pl.Float64))
    write_table(table, pl.concat([long_table(["T2"]), empty]))
    arguments = table, tmp_path / "bad.tsv", "-o", tmp_path / "out", "--no-report"
    done = karyoseg_command("run", *arguments, status=3)
    samples = read_table(tmp_path / "out/samples.tsv")
    assert samples["sample"].to_list() == ["bad.tsv", "empty", "T2"]
    assert (samples["qc"] == "error").to_list() == [True, True, False]
    assert "five" in samples["failure"][0] and "no values" in samples["failure"][1]
    assert "five" in done.stderr and done.stdout == ""


def test_excluded_probes_are_left_out_and_size_filters_spare_the_seg(table, tmp_path):
    (tmp_path / "x.bed").write_text(f"chr2\t{200 * SPACING}\t{400 * SPACING}\n")
    excluded = run(table, tmp_path / "a", exclude=tmp_path / "x.bed")
    assert excluded.calls.filter(chromosome="2")["probes"].to_list() == [400, 400]
    run(table, tmp_path / "b", min_probes=201)
    assert set(read_table(tmp_path / "b/calls.tsv")["call"]) == {"neutral"}
    assert len(read_table(tmp_path / "b/segments.seg")) == 10


def test_crp_writes_each_probes_state_on_request(table, tmp_path):
    run(table, tmp_path / "out", method="crp", means=(-0.6, 0, 0.4), probabilities=True)
    states = read_table(tmp_path / "out/probabilities/T2.tsv")
    assert states["copy_number"].to_list() == [2] * 800 + [1] * 200 + [2] * 800
    with pytest.raises(KaryosegError, match="needs --method crp"):
        run(table, tmp_path / "out", probabilities=True)


def test_fasegs_two_copy_value_names_the_baseline(table, tmp_path):
    result = run(table, tmp_path / "out", method="faseg", two_copy=-0.55)
    assert result.samples["baseline_shift"].to_list() == pytest.approx([-0.6, -0.6], abs=0.03)


def test_a_folder_from_a_later_version_is_refused(table, tmp_path):
    run(table, tmp_path / "out")
    record = tmp_path / "out/run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 99}))
    with pytest.raises(KaryosegError, match="later karyoseg"):
        karyoseg.open_run(tmp_path / "out")
