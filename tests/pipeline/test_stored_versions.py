"""Folders that earlier releases wrote still open, whole. They are never to be made again."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from profiles import read_table

import karyoseg

VERSION_1 = Path(__file__).with_name("version1")


def assert_holds(table, written):
    expected = read_table(written)
    found = table.select(expected.columns)
    assert expected.height > 0
    assert_frame_equal(found, expected.cast(found.schema), abs_tol=1e-4, rel_tol=0.01)


def test_a_run_of_version_1_has_its_tables_probes_and_genes():
    run = karyoseg.open_run(VERSION_1 / "run")
    assert_holds(run.calls, VERSION_1 / "run/calls.tsv")
    assert_holds(run.samples, VERSION_1 / "run/samples.tsv")
    for name in ("arms", "solutions"):
        assert_holds(run.table(name), VERSION_1 / f"run/{name}.tsv")
    assert run.genome.genes["gene"].to_list() == ["EGFR", "CDKN2A"]
    assert run.segment_options.method == "auto"
    for name, count in run.samples.select("sample", "probes").rows():
        probes = run.profile(name).to_frame()
        last = run.calls.filter(sample=name).row(-1, named=True)
        inside = probes.filter(
            pl.col("position").is_between(last["start"], last["end"]), chromosome=last["chromosome"]
        )
        assert (probes.height, inside.height) == (count, last["probes"])
        assert inside["log2"].mean() == pytest.approx(last["log2"], abs=0.05)


def test_a_cohort_of_version_1_has_its_tables_and_can_be_made_from_the_run():
    stored = karyoseg.open_cohort(VERSION_1 / "cohort")
    for cohort in (stored, karyoseg.analyse_cohort(VERSION_1 / "run")):
        assert_holds(cohort.samples, VERSION_1 / "cohort/samples.tsv")
        assert_holds(cohort.gene_frequencies, VERSION_1 / "cohort/gene_frequencies.tsv")


@pytest.mark.parametrize(("folder", "kind"), [("run", "fit"), ("run", None), ("cohort", None)])
def test_version_1_can_be_drawn(folder, kind, tmp_path, karyoseg_command):
    options = ("--kind", kind, "--sample", "T1") if kind else ()
    karyoseg_command("plot", VERSION_1 / folder, *options, "-o", tmp_path / "figure.png")
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["run", "cohort"])
def test_a_later_version_is_refused(name, tmp_path):
    record = shutil.copytree(VERSION_1 / name, tmp_path / name) / f"{name}.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 99}))
    with pytest.raises(karyoseg.KaryosegError, match="later karyoseg"):
        getattr(karyoseg, f"open_{name}")(tmp_path / name)
