"""Sex, and X and Y against their expected copies."""

from dataclasses import replace

import polars as pl
import pytest
from calling.scenes import Scene, at, call, changed, probe_map, state, summary

from karyoseg.genome.builds import Genome, load_genome

WITHOUT_Y = (*map(str, range(1, 23)), "X")
TUMOUR = (("3", 1, 0), ("7", 2, 1), ("17p", 2, 0))


@pytest.mark.parametrize("platform", ["illumina", "snp6", "cgh"])
@pytest.mark.parametrize("chromosomes", [(), WITHOUT_Y])
@pytest.mark.parametrize("sex, copies", [("female", 2), ("male", 1)])
@pytest.mark.parametrize("x_shift", [0, 0.25])
def test_a_normal_x_is_no_change_even_when_centred_between_the_sexes(
    platform, chromosomes, sex, copies, x_shift
):
    result = Scene(sex=sex, platform=platform, chromosomes=chromosomes, x_shift=x_shift).call()
    assert summary(result)["sex"] == sex
    assert not changed(result)
    assert at(result, "Xq")["copy_number"] == at(result, "Xq")["expected_copies"] == copies


@pytest.mark.parametrize("sex", ["female", "male"])
def test_a_male_reference_changes_nothing(sex):
    result = Scene(sex=sex, x_shift=0.6).call()
    assert summary(result)["sex"] == sex and not changed(result)


def test_a_mans_pseudoautosomal_region_has_two_copies():
    scene = Scene(sex="male", spacing=20_000, chromosomes=("21", "22", "X"))
    result = scene.call()
    assert not changed(result)
    assert at(result, "X:1-2Mb")["copy_number"] == 2
    assert result.calls.filter(chromosome="X", expected_copies=1)["start"][0] == 2_710_000
    deleted = replace(scene, changes=(("X:1-2699520", 1, 0),)).call()
    assert state(deleted, "X:1-2Mb") == (1, 0, "loss")


@pytest.mark.parametrize("build", [None, "hg17"])
def test_the_ends_of_a_mans_x_are_uncalled_where_their_borders_are_unknown(build):
    profile = Scene(sex="male", spacing=20_000, chromosomes=("21", "22", "X")).profile()
    result = call(profile, load_genome(build))
    assert not changed(result)
    assert result.calls.filter(chromosome="X")["expected_copies"][0] is None


def test_changes_on_a_mans_x_are_against_one_copy():
    result = Scene((("X:30-34Mb", 0, 0), ("X:100-110Mb", 2, 0)), sex="male").call()
    assert state(result, "X:30-34Mb") == (0, 0, "deep_loss")
    assert state(result, "X:100-110Mb") == (2, 0, "gain")


@pytest.mark.parametrize("chromosomes", [(), WITHOUT_Y])
def test_a_womans_tumour_that_lost_one_x(chromosomes):
    result = Scene((*TUMOUR, ("X", 1, 0)), 0.7, chromosomes=chromosomes).call()
    assert summary(result)["sex"] == "female"
    assert state(result, "Xq") == (1, 0, "loss")


def test_a_pure_tumour_with_one_x_and_no_y_needs_the_sheet():
    scene = Scene((*TUMOUR, ("X", 1, 0)))
    assert summary(scene.call())["sex"] == "undetermined"
    stated = scene.call(sex="female")
    assert state(stated, "Xq") == (1, 0, "loss") and summary(stated)["qc"] == "pass"


def test_a_mans_tumour_that_lost_y():
    result = Scene((*TUMOUR, ("Y", 0, 0)), 0.7, sex="male").call()
    assert summary(result)["sex"] == "male"
    assert (at(result, "Yq")["copy_number"], at(result, "Xq")["call"]) == (0, "neutral")


@pytest.mark.parametrize(
    "sex, copies, name",
    [("female", (1, 0), "loss"), ("female", (2, 1), "gain"), ("male", (1, 1), "gain")],
)
def test_sex_chromosome_aneuploidy(sex, copies, name):
    low, high = load_genome("hg19").x_outside_par
    result = Scene(((f"X:{low}-{high}", *copies),), sex=sex).call()
    assert summary(result)["sex"] == sex
    assert state(result, "Xq") == (*copies, name)


@pytest.mark.parametrize(
    "true, stated, name", [("male", "female", "loss"), ("female", "male", "gain")]
)
def test_stated_sex_wins_and_a_conflict_is_reported(true, stated, name):
    result = Scene(sex=true).call(sex=stated)
    row = summary(result)
    assert (row["sex"], row["qc"]) == (stated, "warn")
    assert row["qc_reason"] == f"stated {stated}, but looks {true}"
    assert at(result, "Xq")["call"] == name


@pytest.mark.parametrize("sex", ["female", "male"])
@pytest.mark.parametrize("platform", ["illumina", "cgh"])
def test_x_alone(sex, platform):
    scene = Scene(
        (("X:40-50Mb", 0, 0),), sex=sex, platform=platform, chromosomes=("X",), centred=False
    )
    result = scene.call()
    assert summary(result)["sex"] == sex and "no autosomes" in summary(result)["notes"]
    assert result.calls.filter("reported")["call"].unique().to_list() == ["deep_loss"]


def test_other_species_have_no_sex_chromosomes_by_number():
    profile = Scene((("3", 1, 0),), platform="cgh", chromosomes=("1", "2", "3", "4")).profile()
    probes = probe_map(100_000, ("1", "2", "3", "4"))
    renamed = type(probes)(("22", "23", "24", "scaffold_9"), probes.offsets, probes.positions)
    result = call(type(profile)("dog", renamed, profile.log2), Genome())
    assert summary(result)["sex"] == "undetermined"
    assert changed(result) == {"24"}
    assert result.calls.select((pl.col("expected_copies") == 2).all()).item()


def test_a_tumour_that_lost_most_of_one_x_is_not_taken_for_male():
    chromosomes = (*map(str, range(1, 23)), "X")
    changes = ("Xq", 1, 0), ("3", 1, 0), ("7", 2, 1)
    result = Scene(changes, platform="cgh", chromosomes=chromosomes).call()
    assert summary(result)["sex"] == "undetermined"
    assert (state(result, "Xp")[2], state(result, "Xq")[2]) == ("neutral", "loss")
