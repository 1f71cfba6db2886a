"""Purity, ploidy and the baseline."""

from dataclasses import replace

import numpy as np
import pytest
from calling.scenes import Scene, at, call, changed, state, summary

from karyoseg.calling.grid import IMPOSSIBLE_COST, Anchor, Grid, Points
from karyoseg.calling.mixture import MAJOR, MINOR, STATE_COSTS, TOTAL, expected_spread
from karyoseg.errors import KaryosegError

MOST = [str(number) for number in range(1, 10)]
SIMPLE = (("3", 1, 0), ("7", 2, 1), ("17p", 2, 0))


@pytest.mark.parametrize("platform", ["illumina", "snp6", "cgh"])
def test_a_flat_sample_is_diploid_with_undetermined_purity(platform):
    result = Scene(platform=platform).call()
    row = summary(result)
    assert (row["purity"], row["ploidy"], row["qc"]) == (None, 2, "pass")
    assert "purity undetermined" in row["notes"]
    assert not changed(result) and result.solutions.is_empty()


@pytest.mark.parametrize("platform", ["illumina", "snp6", "cgh"])
@pytest.mark.parametrize("major, minor, other", [(1, 0, (2, 1)), (2, 1, (1, 0))])
def test_the_baseline_when_most_of_the_genome_has_changed(platform, major, minor, other):
    changes = [*((name, major, minor) for name in MOST), ("20", *other), ("13", *other)]
    scene = Scene(tuple(changes), 0.9, platform=platform, compression=0.7)
    result = scene.call()
    assert at(result, "2q")["copy_number"] == major + minor
    assert at(result, "12q")["call"] == "neutral"
    assert at(result, "12q")["log2"] == pytest.approx(0, abs=0.02)
    twelve = scene.profile().log2[scene.profile().probes.on("12")].mean()
    assert abs(twelve) > 0.15
    assert summary(result)["baseline_shift"] == pytest.approx(twelve, abs=0.02)


def test_the_inputs_level_decides_on_one_chromosome_without_baf():
    changes = (("13:1-80Mb", 1, 0),)
    result = Scene(changes, 0.6, platform="cgh", chromosomes=("13",), centred=False).call()
    assert [at(result, region)["call"] for region in ("13:20-80Mb", "13:80-99Mb")] == [
        "loss",
        "neutral",
    ]


def test_doubling_is_found_from_odd_copies_and_the_runner_up_is_given():
    doubled = [(str(number), 2, 2) for number in range(1, 23)]
    odd = ("2", 2, 1), ("5", 2, 1), ("9q", 2, 1), ("8q", 3, 2), ("17", 2, 0), ("3p", 2, 0)
    result = Scene((*doubled, *odd), 0.6).call()
    assert (summary(result)["purity"], round(summary(result)["ploidy"], 1)) == (0.6, 3.7)
    assert result.solutions["rank"].to_list()[:2] == [1, 2]
    assert result.solutions["probability"].is_sorted(descending=True)
    best = result.landscape.drop_nulls().sort("score").row(-1)
    assert best == (0.6, 3.7, 0)


def test_without_baf_gains_and_losses_are_called_and_the_assumption_is_stated():
    result = Scene(SIMPLE, 0.6, platform="cgh").call()
    assert [at(result, region)["call"] for region, *_ in SIMPLE] == ["loss", "gain", "neutral"]
    assert summary(result)["purity"] is None
    assert "copies assume purity" in summary(result)["notes"]


def test_a_stated_ploidy_or_purity_wins():
    scene = Scene(SIMPLE, 0.7)
    assert state(scene.call(), "3q")[:2] == (1, 0)
    doubled = scene.call(ploidy=4.0)
    assert (state(doubled, "3q")[:2], state(doubled, "2q")[:2]) == ((2, 0), (2, 2))
    assert summary(doubled)["ploidy"] == 4
    pure = scene.call(purity=1.0)
    assert summary(pure)["purity"] == 1 and at(pure, "3q")["subclonal"]


def test_a_stated_purity_that_implies_negative_copies_stops_at_zero():
    result = Scene((("3", 1, 0),), platform="cgh", compression=0.9).call(purity=0.2)
    assert at(result, "3q")["copy_number"] == 0
    assert changed(result) == {"3"}
    assert "fewer than 0 copies" in summary(result)["qc_reason"]


@pytest.mark.parametrize("baseline", ["12=2", "2q=1", "0.4", "0,4"])
def test_a_stated_baseline(baseline):
    scene = Scene(tuple((name, 1, 0) for name in MOST), platform="cgh", centred=False)
    profile = scene.profile()
    result = call(replace(profile, log2=profile.log2 + 0.4), baseline=baseline)
    assert changed(result) == set(MOST)
    assert summary(result)["baseline_shift"] == pytest.approx(0.4, abs=0.04)


@pytest.mark.parametrize("baseline", ["low", "5q=", "5q=1.5", "99=2", "21=2"])
def test_a_bad_baseline_is_refused(baseline):
    with pytest.raises(KaryosegError, match=r"baseline|region"):
        Scene(chromosomes=("5",)).call(baseline=baseline)


def test_the_grid_equals_a_slow_version():
    rng, count = np.random.default_rng(1), 6
    points = Points(
        rng.normal(0, 0.4, count),
        rng.uniform(300, 900, count),
        rng.uniform(0.03, 0.4, count),
        rng.uniform(1000, 5000, count),
        *rng.uniform(0.5, 7, (3, count)),
        *(rng.random((3, count)) < 0.5),
    )
    anchor = Anchor(0.1, np.array([2, 3]))
    grid = Grid(np.array([0.4, 1]), anchor, np.array([0, -0.2]), np.array([0.5, 0.4]), 0.03)
    scores = grid.score(points, STATE_COSTS)
    for index in range(scores.ploidy.size):
        solution = grid.solution(index, scores, 1)
        major, minor = (solution.purity * (copies - 1) + 1 for copies in (MAJOR, MINOR))
        levels = solution.baseline + solution.level_of(major + minor)
        spreads = expected_spread(major, minor, solution.reach, 0.03)
        expected = 0
        for group in map(Points._make, zip(*points, strict=True)):
            allowed = group.vital <= TOTAL
            nearest = TOTAL[allowed][np.abs(levels[allowed] - group.level).argmin()]
            costs = (levels - group.level) ** 2 * group.level_scale + STATE_COSTS
            costs += (spreads - group.spread) ** 2 * group.spread_scale
            outside = max(levels[allowed].min() - group.level, 0)
            outside += max(group.level - levels.max(), 0) * group.vital
            beyond = max(group.spread - spreads[min(nearest + 1, 8) == TOTAL].max(), 0)
            extra = outside**2 * group.level_scale + beyond**2 * group.spread_scale * group.somatic
            extra += group.vital * max(STATE_COSTS[nearest == TOTAL][-1] - 3, 0)
            misfit = group.misfit_cost + min(extra, IMPOSSIBLE_COST)
            expected -= group.weight * min(
                costs[allowed & (abs(TOTAL - nearest) <= 1)].min(), misfit
            )
        assert scores.log_likelihood.flat[index] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_many_inherited_changes_do_not_make_a_genome_doubled(seed):
    changes = [(f"{n}:20-{24 + n % 5}Mb", 1 + n % 2, n % 2) for n in range(1, 21)]
    result = Scene(tuple(changes), spacing=250_000, seed=seed).call()
    assert state(result, "1q") == (1, 1, "neutral")
