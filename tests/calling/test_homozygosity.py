import numpy as np
import pytest
from calling.scenes import Scene, call, changed, state, summary

import karyoseg
from karyoseg.genome.builds import Genome
from karyoseg.genome.chromosomes import AUTOSOMES

RUNS = ("2:40-46Mb", "5:100-104Mb", "11:70-78Mb")


@pytest.mark.parametrize("platform", ["illumina", "snp6"])
@pytest.mark.parametrize("changes", [(), (("3", 1, 0), ("7", 2, 1), ("17p", 2, 0))])
def test_short_runs_are_reported_apart(platform, changes):
    result = Scene(changes, 0.5, platform=platform, homozygous=RUNS, spacing=15_000).call()
    assert changed(result) == ({"3", "7", "17"} if changes else set())
    runs = result.homozygosity.filter(
        result.homozygosity["end"] - result.homozygosity["start"] > 3e6
    )
    assert runs["chromosome"].to_list() == ["2", "5", "11"]
    assert np.allclose(runs["start"], [40e6, 100e6, 70e6], atol=5e5)
    assert runs["bands"][0] == "2p22.1p21"
    assert summary(result)["fraction_homozygous"] == pytest.approx(18 / 2881, rel=0.2)


def test_a_homozygous_chromosome_is_called_and_leaves_purity_undetermined():
    result = Scene(homozygous=("15",)).call()
    assert state(result, "15q") == (2, 0, "cnloh") and changed(result) == {"15"}
    assert summary(result)["purity"] is None
    assert summary(result)["fraction_homozygous"] == pytest.approx(102 / 2881, rel=0.05)


def test_a_short_run_inside_a_pure_tumours_segment_is_not_loh():
    changes = ("3", 1, 0), ("7", 2, 1), ("17p", 2, 0)
    result = Scene(changes, homozygous=("2:40-44Mb",), spacing=25_000).call()
    assert changed(result) == {"3", "7", "17"}
    assert result.homozygosity.filter(chromosome="2").height >= 1


def test_deletions_and_a_mans_x_are_no_runs():
    runs = Scene((("2:50-58Mb", 1, 0),), sex="male").call().homozygosity
    assert runs.filter(runs["chromosome"].is_in(["2", "X", "Y"])).is_empty()


def test_an_inbred_genome_is_called_by_log2_alone():
    result = Scene((("3", 1, 0),), homozygous=(*AUTOSOMES, "X"), chromosomes=AUTOSOMES).call()
    assert changed(result) == {"3"}
    assert summary(result)["fraction_homozygous"] > 0.9


def test_short_runs_on_a_real_snp6_array_are_not_loh(shared):
    tumour, normal = karyoseg.read(shared / "tables/tumour_normal_chr1.tsv.gz")
    states = call(tumour, Genome()).calls.select("major", "minor").rows()
    assert states == [(1, 0), (1, 1), (2, 1)]
    assert "cnloh" not in call(normal, Genome()).calls["call"]
