"""What the default method promises, on generated and on real profiles."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter
from tracks import stepped_track

import karyoseg

SEEDS = range(5)


def breakpoints(values, **options):
    return karyoseg.segment(np.asarray(values, float), **options).breakpoints.tolist()


def rows_of(values, positions):
    return pl.DataFrame({"chromosome": "1", "position": positions, "log2": values})


@pytest.mark.parametrize("seed", SEEDS)
def test_reversing_or_shifting_changes_only_coordinates_or_level(seed):
    values = np.round(stepped_track(seed, 4000).values * 1024) / 1024  # exact in single precision
    found = karyoseg.segment(values)
    assert len(found.breakpoints) > 10
    assert breakpoints(values[::-1]) == sorted(4000 - found.breakpoints)
    assert karyoseg.segment(values + 3).fitted == pytest.approx(found.fitted + 3)


@pytest.mark.parametrize("seed", SEEDS)
def test_greater_sensitivity_only_adds_edges(seed):
    values = stepped_track(seed, 6000).values
    found = [set(breakpoints(values, sensitivity=s)) for s in (0.2, 0.5, 0.9, 1, 1.1, 2, 5, 20)]
    assert all(fewer <= more for fewer, more in pairwise(found))
    assert len(found[0]) < len(found[3]) < len(found[-1])


def test_intervals_hold_the_true_edge():
    rng, held = np.random.default_rng(0), []
    true = np.arange(300, 30_000, 300)
    for _ in range(5):
        values = np.repeat(np.resize([0, 0.3], 100), 300) + rng.normal(0, 0.25, 30_000)
        starts = karyoseg.segment(values).to_frame().select("start", "start_low", "start_high")
        for start, low, high in starts[1:].iter_rows():
            held.append(low <= true[np.abs(true - start).argmin()] + 1 <= high)
    assert len(held) > 450
    assert 0.93 < np.mean(held) < 0.995


def test_standard_errors_grow_with_waves():
    rng = np.random.default_rng(1)
    values = rng.normal(0, 0.2, 20_000)
    wavy = values + 0.06 * np.sin(np.arange(20_000) / 30)
    plain, waved = (karyoseg.segment(v).to_frame()["standard_error"].item() for v in (values, wavy))
    assert plain < 0.01 < 0.02 < waved


@pytest.mark.parametrize("values", [[0.3], [0.3, 0.5], [0.3] * 500])
def test_tiny_and_constant_input_is_one_segment(values):
    assert karyoseg.segment(np.array(values)).fitted == pytest.approx(np.mean(values))


def test_a_step_without_noise():
    assert breakpoints(np.repeat([0, 0.4, 0], 50)) == [50, 100]


@pytest.mark.parametrize("wild", [-26, 1e6, np.nan, np.inf])
def test_wild_and_missing_probes_neither_make_nor_hide_an_edge(wild):
    values = np.repeat([0, 0.6], 300) + np.random.default_rng(0).normal(0, 0.1, 600)
    values[[0, 100, 101, 290, 450, 599]] = wild
    result = karyoseg.segment(values)
    assert result.breakpoints.tolist() == [300]
    assert result.fit.levels == pytest.approx([0, 0.6], abs=0.03)


def test_no_edge_parts_equal_positions():
    values = np.repeat([0, 1.0], [301, 299]) + np.random.default_rng(0).normal(0, 0.1, 600)
    segments = karyoseg.segment(rows_of(values, 5000 * (1 + np.arange(600) // 3))).segments()
    assert segments["probes"].to_list() == [300, 300]


def test_ripples_are_not_taken_for_dense_events():
    rng = np.random.default_rng(0)
    ripples = lfilter([0.24 * np.sqrt(1 - 0.96**2)], [1, -0.96], rng.standard_normal(100_000))
    values = ripples + rng.normal(0, 0.35, 100_000)
    values[70_000:] += 0.5
    values[20_000:20_040] -= 2
    found = np.array(breakpoints(values))
    assert len(found) < 20
    assert {20_000, 20_040} <= set(found)
    assert np.abs(found - 70_000).min() < 250  # a few ripples' length


def test_many_clear_events_are_not_taken_for_ripples():
    values = np.repeat(np.resize([0, 0.6], 1000), 100)
    values += np.random.default_rng(0).normal(0, 0.2, len(values))
    found = np.array(breakpoints(values))
    assert np.abs(found[:, None] - np.arange(100, 100_000, 100)).min(axis=0).max() <= 10
    assert len(found) < 1.04 * 999


def test_probes_on_one_fragment_count_as_one():
    rng = np.random.default_rng(0)
    fragment = np.cumsum(rng.random(20_000) > 0.6)
    within = np.arange(20_000) - np.searchsorted(fragment, fragment)
    values = rng.normal(0, 0.3, 20_001)[fragment] + rng.normal(0, 0.1, 20_000)
    result = karyoseg.segment(rows_of(values, 20_000 * (fragment + 1) + 50 * within))
    assert result.settings["shared_noise"] == pytest.approx(0.9, abs=0.04)
    assert len(result.breakpoints) == 0


def only(path, **options):
    (profile,) = karyoseg.read(path)
    return karyoseg.segment(profile, **options)


def test_the_glioblastomas(shared):
    amplified = np.flatnonzero(only(shared / "tables/GBM29_chr7.tsv.gz").fitted > 2) + 1
    assert amplified.tolist() == [*range(82, 86), *range(90, 97), *range(124, 134)]
    lost = only(shared / "tables/GBM31_chr13.tsv.gz")
    assert lost.breakpoints == pytest.approx([540], abs=4)
    assert lost.fit.levels[0] == pytest.approx(-0.28, abs=0.03)


@pytest.mark.parametrize("genome", [None, "hg18"])
def test_the_parents_deletions(shared, genome):
    known = {
        "father": [("3", 75_580_000), ("11", 81_190_000), ("20", 10_480_000)],
        "mother": [("11", 55_160_000)],
    }
    for parent, deletions in known.items():
        segments = only(shared / f"penncnv/{parent}.txt.gz", genome=genome).segments()
        lost = segments.filter(pl.col("log2") < -0.3).select("chromosome", "start", "end").rows()
        assert len(lost) == len(deletions)
        for (chromosome, start, end), (name, middle) in zip(lost, deletions, strict=True):
            assert chromosome == name and start < middle < end < start + 200_000
        assert len(segments.filter(chromosome="X")) <= 4


def test_a_long_lower_tail_is_no_level(shared):
    folder = shared / "illumina"
    for profile in karyoseg.read([*folder.glob("Final*")], probes=folder / "SNP_info.csv"):
        assert len(karyoseg.segment(profile).fit.levels) < 15


def test_the_cell_lines_keep_their_steps(shared):
    for profile in karyoseg.read(shared / "tables/HindForGISTIC.hg16.cn"):
        edges = len(karyoseg.segment(profile).fit.levels) - len(profile.probes.chromosomes)
        assert edges == 0 if profile.name == "Ref103_H" else 90 < edges < 250
