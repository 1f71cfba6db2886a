"""Quality verdicts, and samples with next to nothing in them."""

from dataclasses import replace

import numpy as np
import pytest
from calling.scenes import HG19, Scene, call, changed, summary

from karyoseg.genome.builds import Genome
from karyoseg.profile import ProbeMap, Profile


@pytest.mark.parametrize("noise, verdict", [(0.15, "pass"), (0.45, "warn"), (0.9, "fail")])
def test_noise_sets_the_verdict(noise, verdict):
    row = summary(Scene(noise=noise, platform="cgh").call())
    assert row["qc"] == verdict
    assert row["noise"] == pytest.approx(0.954 * noise, rel=0.06)
    assert verdict == "pass" or "noise" in row["qc_reason"]


def test_a_rearranged_tumour_passes():
    changes = tuple((f"{n}q", 1 + n % 3, n % 2) for n in range(1, 23))
    assert summary(Scene(changes, 0.9).call())["qc"] == "pass"


def test_missing_values_and_absent_chromosomes():
    profile = Scene(platform="cgh").profile()
    log2 = np.where(profile.probes.on("1", "2", "3", "4", "Y"), np.nan, profile.log2)
    row = summary(call(replace(profile, log2=log2)))
    assert row["missing"] == pytest.approx(np.isnan(log2).mean())
    assert (row["absent_chromosomes"], row["qc"]) == ("1 2 3 4", "warn")
    assert "missing" in row["qc_reason"] and "4 chromosomes" in row["qc_reason"]


@pytest.mark.parametrize("value, reason", [(0.3, "the same value"), (np.nan, "no probe")])
@pytest.mark.parametrize("baf", [None, 0.5, 1.0, np.nan])
def test_a_constant_or_empty_column_gives_a_flagged_result(value, reason, baf):
    profile = Scene(platform="cgh", spacing=1_000_000).profile()
    baf = None if baf is None else np.full_like(profile.log2, baf)
    result = call(replace(profile, log2=np.full_like(profile.log2, value), baf=baf))
    assert summary(result)["qc"] == "fail" and reason in summary(result)["qc_reason"]
    assert not changed(result) and summary(result)["purity"] is None


def test_chromosomes_and_arms_of_one_or_two_probes_are_flagged():
    positions = np.array([5, 5, 9, *range(1, 51), 150, 160]) * 10**6
    probes = ProbeMap(("1", "2", "3"), np.array([0, 1, 3, 55]), positions)
    log2 = np.random.default_rng(0).normal(0, 0.1, 55).astype(np.float32)
    result = call(Profile("few", probes, log2), HG19)
    assert "fewer than 3 probes on 1, 2, 3q" in summary(result)["qc_reason"]
    assert result.calls["probes"].sum() == 55


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_odd_little_samples_give_a_whole_table(seed):
    rng = np.random.default_rng(seed)
    names = tuple(name for name in ("1", "2", "X", "Y") if rng.random() < 0.6) or ("Y",)
    sizes = rng.choice([1, 2, 7, 90, 900], len(names))
    span = rng.choice([30, 5 * 10**7])
    positions = np.concatenate([np.sort(rng.integers(span, size=size)) for size in sizes])
    stretch = np.arange(len(positions)) // rng.choice([3, 60, 300])
    log2 = rng.choice([0, 0, -0.5, 0.4, 4, -26], 1200)[stretch] + rng.normal(0, 0.1, len(stretch))
    baf = 0.5 + rng.choice([0, 0.2, 0.5], 1200)[stretch] * rng.choice([-1, 1], len(stretch))
    baf = np.where(rng.random(len(baf)) < rng.choice([0, 0.7]), rng.integers(2, size=len(baf)), baf)
    log2[1:][rng.random(len(log2) - 1) < 0.1] = np.nan
    probes = ProbeMap(names, np.cumsum([0, *sizes]), positions)
    profile = Profile("odd", probes, log2.astype(np.float32), baf.astype(np.float32))
    facts = [{}, {"purity": 0.05}, {"ploidy": 7.5}, {"sex": "male"}][seed % 4]
    normal = profile if seed % 5 == 0 else None
    calls = call(profile, [HG19, Genome()][seed % 3 == 0], normal=normal, **facts).calls
    assert calls["probes"].sum() == np.isfinite(log2).sum()
    assert calls["probability"].is_between(0, 1 + 1e-9).fill_null(False).all()
    assert (calls["copy_number"] >= 0).all()
    same = calls["chromosome"][1:] == calls["chromosome"][:-1]
    assert (~same | (calls["start"][1:] > calls["end"][:-1])).all()
