from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from tracks import stepped_track, track_of

from karyoseg.segmentation import faseg
from karyoseg.segmentation.faseg_edges import propose_edges, smooth
from karyoseg.segmentation.faseg_selection import EdgeTest, edges_at, refine_edges, select_edges
from karyoseg.segmentation.options import SegmentOptions


def fit(track, **options):
    return faseg.fit(track, SegmentOptions(method="faseg", **options))


def slow_smooth(values, weights, span):
    fitted = []
    for centre in range(len(values)):
        x = np.arange(len(values)) - centre
        near = np.abs(x) <= span // 2
        kernel = weights * np.exp(-0.5 * (x / (span / 5)) ** 2)
        degree = min(1, near.sum() - 1)
        fitted.append(np.polyfit(x[near], values[near], degree, w=np.sqrt(kernel[near]))[-1])
    return np.array(fitted)


def slow_proposals(fitted, min_height):
    turns = np.flatnonzero(np.diff(np.sign(np.diff(fitted)))) + 1
    edges = []
    for run in np.split(np.arange(len(fitted) - 1), turns):
        heights = fitted[run[0] : run[-1] + 2]
        if abs(heights[-1] - heights[0]) >= min_height:
            above = heights > (heights[0] + heights[-1]) / 2
            edges.append(run[0] + np.argmax(above != above[0]))
    return edges


def slow_p(track, left, edge, right):
    """The t-test of a step, by weighted least squares."""
    root, df = np.sqrt(track.weights[left:right]), right - left - 2
    if df < 1:
        return 1.0
    design = np.column_stack([root, root * (np.arange(left, right) >= edge)])
    (_, step), (squares,), *_ = np.linalg.lstsq(design, root * track.values[left:right])
    error = np.sqrt(squares / df * np.linalg.inv(design.T @ design)[1, 1])
    return 2 * stats.t.sf(abs(step) / error, df)


def slow_selection(track, candidates, cutoff):
    """The paper's second step, word for word. Also counts the reinstatements."""
    cuts, reinstated = list(candidates), 0
    while len(cuts) > 2:
        p, place = max((slow_p(track, *cuts[i - 1 : i + 2]), i) for i in range(1, len(cuts) - 1))
        if p <= cutoff:
            break
        left, removed, right = cuts[place - 1], cuts.pop(place), cuts[place]
        earlier = [edge for edge in candidates if left < edge < right and edge != removed]
        best_p, best = min(((slow_p(track, left, e, right), e) for e in earlier), default=(1, 0))
        if best_p < p:
            cuts.insert(place, best)
            reinstated += 1
    return cuts, reinstated


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("size", "span"), [(1, 25), (2, 25), (20, 25), (60, 50), (1100, 7)])
def test_smooth_is_local_linear_regression(size, span, weighted):
    track = stepped_track(size, size, weighted=weighted)
    expected = slow_smooth(track.values, track.weights, span)
    assert smooth(track.values, track.weights, span) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_each_tall_run_proposes_its_half_height(seed):
    track = stepped_track(seed, 300)
    expected = slow_proposals(slow_smooth(track.values, track.weights, 25), 0.1)
    assert propose_edges(track, 25, 0.1, np.inf).tolist() == [0, *expected, 300]


def test_selection_equals_the_papers():
    reinstatements = 0
    for seed in range(16):
        track = stepped_track(seed, 250, weighted=seed % 2)
        candidates, cutoff = propose_edges(track, 15, 0.05, np.inf), [0.05, 0.001][seed // 2 % 2]
        expected, reinstated = slow_selection(track, candidates, cutoff)
        assert select_edges(edges_at(track, candidates), EdgeTest(cutoff)).cuts.tolist() == expected
        reinstatements += reinstated
    assert reinstatements > 10


def test_p_values_are_students():
    track = stepped_track(3, 600)
    result = fit(track, p_value=0.2)
    tamed, _ = faseg.tame(track, faseg.noise_sd(track))
    thirds = np.lib.stride_tricks.sliding_window_view(result.cuts, 3)
    expected = [slow_p(tamed, *cuts) for cuts in thirds]
    assert len(expected) > 5
    assert result.p_values == pytest.approx(expected, rel=1e-3, abs=0)


def test_p_values_keep_their_logarithm_when_they_underflow():
    values = np.random.default_rng(0).normal(np.repeat([0, 2, 2], 3000), 0.2)
    logs = fit(track_of(values, bounds=[0, 6000, 9000]), p_value=1e-9).log10_p_values
    assert logs[0] == pytest.approx(-3000 * np.log10(1 + 25), rel=0.02)
    assert np.isnan(logs[1])


def test_refinement_finds_the_best_place_for_the_two_means():
    track = stepped_track(1, 200, weighted=True)
    edges = edges_at(track, np.array([0, 90, 200]))
    low, high = edges.means
    errors = {
        cut: track.weights @ (track.values - np.where(np.arange(200) < cut, low, high)) ** 2
        for cut in range(60, 121)
    }
    assert refine_edges(track, edges, 30).cuts[1] == min(errors, key=errors.get)


def test_rescaling_puts_the_nearest_cluster_on_the_two_copy_value():
    levels = np.repeat([0.3, 0.9, 1.4, 0.9, 0.3], [600, 300, 300, 200, 600])
    track = track_of(np.random.default_rng(0).normal(levels, 0.1))
    result = fit(track, two_copy=1.0)
    assert result.levels == pytest.approx([0.4, 1.0, 1.5, 1.0, 0.4], abs=0.03)
    assert result.levels - result.settings["shift"] == pytest.approx(fit(track).levels)


def test_default_cutoff_follows_the_size_and_the_waves():
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.2, 40_000)
    assert fit(track_of(noise)).settings["p_value"] < fit(track_of(noise[:400])).settings["p_value"]
    waves = np.interp(np.arange(40_000), np.arange(0, 40_001, 40), rng.normal(0, 0.08, 1001))
    wavy = track_of(noise + waves + (np.arange(40_000) >= 15_000))
    assert len(fit(wavy, p_value=1e-4).cuts) > 100
    assert 15_000 in fit(wavy).cuts
    assert len(fit(wavy).cuts) < 12


def test_scale_changes_only_the_levels():
    track = stepped_track(5, 2000)
    assert fit(replace(track, values=track.values * 8)).cuts.tolist() == fit(track).cuts.tolist()
