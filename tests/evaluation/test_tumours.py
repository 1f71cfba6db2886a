import numpy as np
import polars as pl
import pytest

from karyoseg.evaluation.tumours import simulate_tumours
from karyoseg.genome.builds import load_genome


@pytest.fixture(scope="module")
def tumours():
    return list(simulate_tumours())


def per_probe(table, column):
    return np.repeat(table[column].to_numpy(), table["probes"])


def test_the_example_has_every_kind_of_change(tumours):
    copies = pl.concat(tumour.copies for tumour in tumours)
    at_egfr = copies.filter(pl.col("start") < 55.1e6, pl.col("end") > 55.1e6, chromosome="7")
    at_cdkn2a = copies.filter(pl.col("start") < 21.98e6, pl.col("end") > 21.98e6, chromosome="9")
    assert at_egfr["copy_number"].max() > 6
    assert at_cdkn2a["copy_number"].min() == 0
    assert len(copies.filter(major=2, minor=0)) > 0
    assert {tumour.facts["sex"] for tumour in tumours} == {"female", "male"}


def test_values_follow_the_copies_and_the_purity(tumours):
    for tumour in tumours:
        profile, purity = tumour.profile, tumour.facts["purity"]
        assert 0.1 < np.std(profile.log2 - per_probe(tumour.truth, "log2")) < 0.3
        assert (profile.log2[profile.probes.on("Y")].mean() < -2) == (
            tumour.facts["sex"] == "female"
        )
        total, minor = (per_probe(tumour.copies, name) for name in ("copy_number", "minor"))
        expected = (purity * minor + 1 - purity) / (purity * total + 2 * (1 - purity))
        folded = np.minimum(profile.baf, 1 - profile.baf)
        telling = (expected > 0.15) & (expected < 0.4) & (folded > 0.06)
        telling &= ~profile.probes.on("X", "Y")
        assert np.mean((folded - expected)[telling]) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("size", [1000, 300_001])
def test_probes_are_distinct_and_fit_the_build(size):
    probes = next(simulate_tumours(1, size)).profile.probes
    assert (len(probes), len(probes.chromosomes)) == (size, 24)
    for name, rows in probes.slices():
        ends = [0, *probes.positions[rows], load_genome("hg38").lengths[name] + 1]
        assert np.all(np.diff(ends) > 0)


def test_a_tumour_depends_on_the_seed_and_not_on_the_others(tumours):
    assert np.array_equal(next(simulate_tumours(1)).profile.log2, tumours[0].profile.log2)
    assert not next(simulate_tumours(1, seed=1)).truth.equals(tumours[0].truth)
