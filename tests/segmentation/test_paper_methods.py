"""What FASeg and CRP must both do, with their defaults."""

from dataclasses import replace

import numpy as np
import pytest
from tracks import stepped_track, track_of

import karyoseg
from karyoseg.segmentation import crp, faseg
from karyoseg.segmentation.options import SegmentOptions

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(params=["faseg", "crp"])
def method(request):
    return request.param


@pytest.fixture
def fit(method):
    return lambda track: {"faseg": faseg, "crp": crp}[method].fit(
        track, SegmentOptions(method=method)
    )


def step(sd=0.1):
    return np.random.default_rng(0).normal(np.repeat([0.0, 1.0, 0.0], 200), sd)


@pytest.mark.parametrize("size", [1, 2, 3, 30, 20_000])
def test_constant_values_are_one_segment(fit, size):
    result = fit(track_of(np.full(size, 0.1)))
    assert (result.cuts.tolist(), result.levels.tolist()) == ([0, size], [0.1])


def test_steps_without_noise_are_exact(fit):
    assert fit(track_of(step(sd=0))).cuts.tolist() == [0, 200, 400, 600]


def test_pieces_of_one_and_two_probes_are_segments(fit):
    result = fit(track_of([3, -1, -1.2, *step()], bounds=[0, 1, 3, 603]))
    assert result.cuts.tolist() == [0, 1, 3, 203, 403, 603]
    assert result.levels[:2] == pytest.approx([3, -1.1])


@pytest.mark.parametrize("wild", [25, -1e6, 3e38])
def test_wild_probes_neither_make_edges_nor_hide_them(fit, wild):
    values = step()
    values[[0, 100, 300, 500, 501, 599]] = wild
    assert fit(track_of(values)).cuts.tolist() == [0, 200, 400, 600]


def test_a_wild_piece_does_not_spoil_the_next(fit):
    result = fit(track_of([1e30, 1e30, *step()], bounds=[0, 2, 602]))
    assert result.cuts.tolist() == [0, 2, 202, 402, 602]


@pytest.mark.parametrize("seed", range(6))
def test_equal_positions_are_never_parted(fit, seed):
    positions = np.cumsum(np.random.default_rng(seed).random(1500) < 0.3)
    edges = fit(replace(stepped_track(seed, 1500), positions=positions)).cuts[1:-1]
    assert len(edges) > 3
    assert np.all(positions[edges] > positions[edges - 1])


def test_one_position_is_one_segment(fit):
    assert fit(track_of(step(), np.ones(600, np.int64))).cuts.tolist() == [0, 600]


def test_noisy_probes_count_for_less(fit):
    weights = np.tile([1.98, 0.02], 600)
    values = np.random.default_rng(1).normal(np.repeat([0, 0.4], 600), 0.2 / np.sqrt(weights))
    result = fit(track_of(values, weights=weights))
    assert result.cuts == pytest.approx([0, 600, 1200], abs=3)
    assert result.levels == pytest.approx([0, 0.4], abs=0.03)


def test_a_shift_changes_only_the_levels(fit):
    track = stepped_track(2, 3000)
    plain, shifted = fit(track), fit(replace(track, values=track.values + 7))
    assert shifted.cuts.tolist() == plain.cuts.tolist()
    assert shifted.levels == pytest.approx(plain.levels + 7)


def test_noise_alone_has_no_edges(fit):
    values = 0.2 * np.random.default_rng(0).standard_t(8, 50_000)
    assert fit(track_of(values, bounds=range(0, 50_001, 2500))).cuts.size == 21


def test_glioblastoma_answers(shared, method):
    def segmented(name):
        (path,) = (shared / "tables").glob(f"{name}*")
        return karyoseg.segment(next(iter(karyoseg.read(path))), method=method)

    amplified = np.flatnonzero(segmented("GBM29").fitted > 2) + 1
    assert amplified.tolist() == [*range(82, 86), *range(90, 97), *range(124, 134)]
    loss = segmented("GBM31")
    assert np.abs(loss.breakpoints - 540).min() <= 6
    assert np.median(loss.fitted[:540]) == pytest.approx(-0.28, abs=0.03)
    assert len(loss.breakpoints) <= 5
