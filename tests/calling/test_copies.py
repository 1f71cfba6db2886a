"""Copies, alleles and cell fractions, in germline samples and tumours."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from calling.scenes import Scene, at, call, changed, state, summary

from karyoseg.calling.tables import CALL_COLUMNS
from karyoseg.columns import schema
from karyoseg.genome.builds import Genome
from karyoseg.segmentation.api import segment_profile
from karyoseg.segmentation.options import SegmentOptions

TUMOUR = (
    ("1p", 1, 0),
    ("10", 1, 0),
    ("1q", 2, 1),
    ("7", 2, 1),
    ("8q", 3, 1),
    ("5q", 2, 0),
    ("17", 2, 0),
    ("12", 2, 2),
    ("3q", 3, 0),
)
INHERITED = (("2:50-53Mb", 1, 0), ("4:20-24Mb", 2, 1), ("6:90-92Mb", 0, 0), ("9:90-94Mb", 1, 0))


def assert_tumour_is_right(result):
    for region, major, minor in TUMOUR:
        assert state(result, region)[:2] == (major, minor), region
    assert state(result, "2q") == (1, 1, "neutral")
    assert at(result, "5q")["call"] == "cnloh"


@pytest.mark.parametrize("platform", ["illumina", "snp6"])
@pytest.mark.parametrize("purity", [0.3, 0.6, 1.0])
def test_alleles_and_purity_without_a_normal(platform, purity):
    result = Scene(TUMOUR, purity, platform=platform, spacing=50_000).call()
    assert_tumour_is_right(result)
    assert summary(result)["purity"] == pytest.approx(
        purity, abs=0.13 if platform == "snp6" else 0.04
    )
    assert summary(result)["ploidy"] == pytest.approx(2.2, abs=0.06)


@pytest.mark.parametrize("method", ["faseg", "crp"])
def test_any_method_gives_the_same_copies(method):
    assert_tumour_is_right(Scene(TUMOUR, 0.7).call(method=method))


@pytest.mark.parametrize("compression", [0.4, 0.65, 1.0])
def test_compression_is_learned(compression):
    result = Scene(TUMOUR, 0.7, compression=compression).call()
    assert_tumour_is_right(result)
    assert summary(result)["compression"] == pytest.approx(compression, rel=0.11)


def test_a_matched_normal_gives_the_genotypes():
    scene = Scene(TUMOUR, platform="snp6", spacing=50_000, homozygous=("2:100-130Mb",))
    result = scene.call(normal=replace(scene, changes=()).profile())
    assert_tumour_is_right(result)
    # Without the normal, this run would look like the tumour's LOH.
    assert state(scene.call(), "2:100-130Mb")[2] == "cnloh"
    assert state(result, "2:100-130Mb") == (1, 1, "neutral")
    assert result.homozygosity["chromosome"].to_list() == ["2"]


def test_baf_of_heterozygous_snps_alone():
    scene = Scene(TUMOUR, 0.8)
    profile, normal = scene.profile(), replace(scene, changes=()).profile()
    baf = np.where(np.abs(normal.baf - 0.5) < 0.2, profile.baf, np.nan)
    result = call(replace(profile, baf=baf))
    assert_tumour_is_right(result)
    assert summary(result)["fraction_homozygous"] is None


def test_copy_neutral_loh_gets_its_own_edges():
    result = Scene((*TUMOUR, ("4:80-120Mb", 2, 0)), 0.5).call()
    row = at(result, "4:80-120Mb")
    assert row["call"] == "cnloh"
    assert row["start_low"] <= 80.1e6 and row["start_high"] >= 80e6
    assert row["end_low"] <= 120e6 and row["end_high"] >= 119.9e6
    assert row["start_high"] - row["start_low"] < 4e6
    assert row["start_p_value"] < 1e-10
    assert row["baf"] == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("platform", ["illumina", "snp6", "cgh"])
@pytest.mark.parametrize("compression", [0.5, 0.95])
def test_inherited_changes_are_whole_copies(platform, compression):
    result = Scene(INHERITED, platform=platform, compression=compression, noise=0.1).call()
    assert changed(result) == {"2", "4", "6", "9"}
    for region, major, minor in INHERITED:
        assert at(result, region)["copy_number"] == major + minor
        assert at(result, region)["cell_fraction"] is None
    assert at(result, "6:90-92Mb")["call"] == "deep_loss"


def test_an_inherited_deletion_in_an_impure_tumour_has_one_copy():
    row = at(Scene((*TUMOUR, ("2:50-52Mb", 1, 0, 1.0)), 0.35).call(), "2:50-52Mb")
    assert (row["copy_number"], row["cell_fraction"]) == (1, None)


@pytest.mark.parametrize("major, minor, name", [(2, 1, "gain"), (1, 0, "loss"), (2, 0, "cnloh")])
@pytest.mark.parametrize("fraction", [0.2, 0.5])
@pytest.mark.parametrize("beside", [(), (("21", 2, 1),), (("18q", 1, 0),)])
def test_a_mosaic_gets_its_cell_fraction(major, minor, name, fraction, beside):
    result = Scene((("8", major, minor, fraction), *beside)).call()
    assert state(result, "8q") == (major, minor, name)
    assert at(result, "8q")["cell_fraction"] == pytest.approx(fraction, abs=0.06)
    assert len(changed(result)) == 1 + len(beside)
    for region, *copies in beside:
        assert state(result, region)[:2] == tuple(copies)


def test_a_subclone_is_told_from_the_main_clone():
    result = Scene((*TUMOUR, ("4", 1, 0, 0.3)), 0.8).call()
    assert_tumour_is_right(result)
    assert at(result, "4q")["subclonal"] and not at(result, "10q")["subclonal"]
    assert at(result, "4q")["cell_fraction"] == pytest.approx(0.3, abs=0.05)
    assert at(result, "10q")["cell_fraction"] == pytest.approx(0.8, abs=0.05)


def test_a_mosaic_without_baf_is_not_rounded_to_neutral():
    changes = ("8", 1, 0, 0.35), ("18q", 1, 0), ("21", 2, 1)
    result = Scene(changes, platform="cgh", compression=0.85).call()
    assert [at(result, change[0])["copy_number"] for change in changes] == [1, 1, 3]
    assert at(result, "8q")["cell_fraction"] == pytest.approx(0.35, abs=0.08)
    assert at(result, "8q")["minor"] is None


def test_high_amplification_is_counted():
    row = at(Scene((*TUMOUR, ("11:68-71Mb", 24, 1)), 0.7).call(), "11:68-71Mb")
    assert row["call"] == "amplification"
    assert row["copy_number"] == pytest.approx(25, abs=6)


def test_the_table_is_complete_and_keeps_the_methods_edges():
    profile = Scene(INHERITED).profile()
    calls = call(profile, Genome()).calls
    assert calls.schema == pl.Schema(schema(CALL_COLUMNS))
    assert calls["probes"].sum() == len(profile.log2)
    assert calls.select((pl.col("start") > pl.col("end").shift()).over("chromosome").all()).item()
    assert calls["probability"].is_between(0, 1).all()
    found = segment_profile(profile, SegmentOptions(), Genome()).segments()
    assert len(calls) >= len(found)
