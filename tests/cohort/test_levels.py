import polars as pl
import pytest
from cohort_data import CHROMOSOMES, HG19, MB, profile, segments

from karyoseg.cohort.levels import as_log2, levels_from_calls, levels_from_seg
from karyoseg.cohort.options import CohortOptions
from karyoseg.errors import KaryosegError
from karyoseg.profile import SampleFacts

WITH_X = (*CHROMOSOMES, "X", "Y")


def changed(frames, facts=None, **options):
    levels = levels_from_seg(pl.concat(frames), HG19, facts or {}, CohortOptions(**options))
    found = levels.segments.filter(pl.col("change") != 0).sort("sample", "chromosome", "start")
    return found.select("sample", "chromosome", pl.col("change").round(3)).rows()


def whole(chromosome, height):
    return chromosome, 1, HG19.lengths[chromosome], height


def test_an_uncentred_sample_is_centred():
    sample = profile("A", [whole("7", 0.5)], level=0.3)
    assert changed([sample]) == [("A", "7", 0.5)]
    assert len(changed([sample], centre="none")) == len(CHROMOSOMES)


def test_a_centred_sample_that_lost_most_of_its_genome_is_left_alone():
    sample = profile("A", [whole(name, -0.5) for name in "123"])
    assert changed([sample]) == [("A", name, -0.5) for name in "123"]
    assert changed([sample], centre="median") == [("A", name, 0.5) for name in "789"]


@pytest.mark.parametrize("baseline", ["0.4", "8q=2", "1=1"])
def test_the_sheet_states_the_baseline(baseline):
    sample = profile("A", [whole(name, -1.0) for name in "123"], level=0.4)
    facts = {"A": SampleFacts(baseline=baseline)}
    assert changed([sample], facts) == [("A", name, -1.0) for name in "123"]


def test_a_baseline_region_must_be_measured():
    with pytest.raises(KaryosegError, match="5q has no measured"):
        changed([profile("A")], {"A": SampleFacts(baseline="5q=2")})


@pytest.mark.parametrize("x_level", [-0.8, -0.21, 0.22, 0.8])
def test_the_level_of_x_is_no_change_but_a_deletion_on_it_is(x_level):
    events = [
        ("X", 2_700_000, HG19.lengths["X"], x_level),
        ("X", 31 * MB, 33 * MB, -2.0),
        whole("Y", -3),
    ]
    assert changed([profile("A", events, chromosomes=WITH_X)]) == [("A", "X", -2.0)]


def test_with_stated_sexes_a_lost_x_or_y_shows():
    normal = {"female": [whole("X", 0.3), whole("Y", -3)], "male": [whole("X", -0.4)]}
    lost = {"female0": [whole("X", -0.7)], "male0": [whole("Y", -2)]}
    sexes = {f"{sex}{n}": sex for sex in normal for n in range(5)}
    frames = [
        profile(name, normal[sex] + lost.get(name, []), chromosomes=WITH_X)
        for name, sex in sexes.items()
    ]
    facts = {name: SampleFacts(sex=sex) for name, sex in sexes.items()}
    assert changed(frames, facts) == [("female0", "X", -0.7), ("male0", "Y", -2.0)]


def test_copy_numbers_become_log2_ratios():
    copies = profile("A", [whole("7", 2), whole("9", -1)], level=2.0)
    assert changed([as_log2(copies)]) == [("A", "7", 1.0), ("A", "9", -1.0)]
    ratios = profile("A", [whole("7", 2)])
    assert as_log2(ratios) is ratios


def test_a_run_s_calls_decide():
    calls = segments(
        ("M", "1", 1, 99, 0.15),
        ("M", "2", 1, 99, -0.06),
        ("M", "X", 1, 899, -0.6),
        ("M", "X", 900, 999, 0.0),
        ("F", "Y", 1, 99, -3.0),
    ).with_columns(
        call=pl.Series(["neutral", "loss", "neutral", "gain", "neutral"]),
        copy_number=pl.Series([2, 1, 1, 2, 0]),
        expected_copies=pl.Series([2, 2, 1, 1, 0]),
    )
    change = levels_from_calls(calls, CohortOptions()).segments["change"]
    assert change.to_list() == [0, -0.1, 0, pytest.approx(0.6), None]
    narrowed = levels_from_calls(calls, CohortOptions(loss_threshold=0.2)).segments["change"]
    assert narrowed[1] == 0


@pytest.mark.parametrize(
    "option",
    [
        {"gain_threshold": -1},
        {"loss_threshold": 0},
        {"max_q": 0},
        {"broad_fraction": 70},
        {"min_probes": 0},
    ],
)
def test_bad_options_name_their_flag(option):
    with pytest.raises(KaryosegError, match="--" + next(iter(option)).replace("_", "-")):
        CohortOptions(**option)
