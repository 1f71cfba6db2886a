import json

import polars as pl
import pytest

from karyoseg.errors import KaryosegError
from karyoseg.evaluation.sequences import simulate_crp
from karyoseg.pipeline.evaluate import evaluate
from karyoseg.pipeline.simulate import write_simulation


def test_tumours_from_simulation_to_scores(karyoseg_command, tmp_path):
    karyoseg_command("simulate", "tumour", "-o", "made", "--samples", 2, cwd=tmp_path)
    segment = ["segment", "made/probes.tsv", "--genome", "hg38", "--method", "faseg"]
    karyoseg_command(*segment, "-o", "found.seg", cwd=tmp_path)
    done = karyoseg_command("evaluate", "found.seg", "--truth", "made", "--json", cwd=tmp_path)
    scores = json.loads(done.stdout)
    assert scores["sensitivity"] > 0.8
    assert scores["fdr"] < 0.2
    assert scores["f"] > 0.8


def test_faseg_takes_pools_from_a_table(karyoseg_command, tmp_path):
    (tmp_path / "pools.csv").write_text("Copies,log2\n" + "1,0\n2,1\n3,1.5\n" * 2)
    options = ["--chromosomes", 1, "--pools", "pools.csv"]
    karyoseg_command("simulate", "faseg", "-o", "made", *options, cwd=tmp_path)
    probes = pl.read_csv(tmp_path / "made/probes.tsv", separator="\t")
    assert set(probes.filter(sample="loss_15_40_1")["log2"]) == {-1, 0}
    done = karyoseg_command("evaluate", "made/truth.seg", "--truth", "made", cwd=tmp_path)
    assert "360 true, 360 found, 360 matched" in done.stdout


def test_an_impossible_size_is_refused_before_anything_is_written(karyoseg_command, tmp_path):
    done = karyoseg_command("simulate", "tumour", "-o", tmp_path / "made", "--probes", 5, status=1)
    assert "--probes must be from 1,000" in done.stderr
    assert not (tmp_path / "made").exists()


def test_the_wrong_truth_is_explained(tmp_path):
    with pytest.raises(KaryosegError, match="the folder that `karyoseg simulate` wrote"):
        evaluate(tmp_path / "found.seg", tmp_path)
    write_simulation(simulate_crp(1), tmp_path)
    (tmp_path / "found.seg").write_text("T1\t1\t1\t500\t5\t0.1\n")
    with pytest.raises(KaryosegError, match="samples such as T1, and the truth"):
        evaluate(tmp_path / "found.seg", tmp_path)
