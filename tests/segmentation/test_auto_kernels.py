"""The default method's kernels against slow, obvious versions."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import norm
from tracks import stepped_track, track_of

from karyoseg.segmentation import auto_chain, auto_merge, auto_scan, noise, placement
from karyoseg.segmentation.outliers import clip_outliers
from karyoseg.segmentation.totals import OUTLIER, running_totals

SEEDS = range(6)


@pytest.mark.parametrize("seed", SEEDS)
def test_outliers_are_held_near_the_median_of_five(seed):
    values = np.random.default_rng(seed).standard_cauchy(60)
    expected = values.copy()
    for start, end in ((0, 25), (29, 60)):
        for i in range(start, end):
            first = min(max(i - 2, start), end - 5)
            centre = np.median(values[first : first + 5])
            expected[i] = np.clip(values[i], centre - 0.7, centre + 0.7)
    assert clip_outliers(track_of(values, bounds=[0, 25, 29, 60]), 0.7) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_weights_give_the_least_squares_mean_under_shared_noise(seed):
    rng = np.random.default_rng(seed)
    gaps = rng.choice([200, 5000], 40)
    track = track_of(rng.normal(0, 0.3, 40), np.cumsum(gaps))
    fragment, index = np.cumsum(gaps > 1000), np.arange(40)
    covariance = (fragment[:, None] == fragment) * 0.5 ** np.abs(index[:, None] - index)
    best = np.linalg.solve(covariance, np.ones(40))
    totals = running_totals(track, 0.3, 0.5, 1000)
    weight, mean, _ = totals.moments(totals.bounds)
    assert weight == pytest.approx(best.sum())
    clipped = clip_outliers(track, OUTLIER * 0.3)
    assert mean + totals.centre == pytest.approx(np.average(clipped, weights=best))


def slow_scan(totals, thresholds):
    weights, means, _ = totals.moments(np.arange(len(totals) + 1))
    found = set(totals.bounds)

    def explained(one, other):
        if len(one) == 0 or len(other) == 0:
            return 0.0
        step = np.subtract(*(np.average(means[r], weights=weights[r]) for r in (one, other)))
        return step**2 / (1 / weights[one].sum() + 1 / weights[other].sum())

    def contrasts(start, end, cut, width):
        def rows(low, high):
            return np.arange(max(cut + low * width, start), min(cut + high * width, end))

        flanks = np.append(rows(-2, 0), rows(1, 3))
        return explained(rows(0, 1), rows(-1, 0)), explained(rows(0, 1), flanks)

    for start, end in pairwise(totals.bounds):
        for scale, threshold in enumerate(thresholds):
            stride = 2**scale
            width = auto_scan.WINDOW * stride
            if scale and width > end - start:
                break
            for cut in range(start, end, stride):
                near = [contrasts(start, end, cut + move * stride, width) for move in (-1, 0, 1)]
                before, own, after = np.array(near)
                is_step, is_bump = (own > threshold) & (before <= own) & (own > after)
                for edge in [cut] * int(is_step | is_bump) + [min(cut + width, end)] * int(is_bump):
                    if not any(abs(edge - f) < stride and start <= f <= end for f in found):
                        found.add(edge)
    return sorted(found)


@pytest.mark.parametrize("seed, size", [(0, 1500), (1, 300), (2, 90), (3, 7)])
def test_the_scan(seed, size):
    totals = noise.weigh(stepped_track(seed, size, weighted=True))
    thresholds, is_cut = np.full(7, 0.5), np.isin(np.arange(size + 1), totals.bounds)
    auto_scan._scan(totals.sums, totals.bounds, thresholds, is_cut)
    assert np.flatnonzero(is_cut).tolist() == slow_scan(totals, thresholds)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_chain_against_its_full_transition_matrix(seed):
    rng, count, blocks = np.random.default_rng(seed), 3, 30
    likelihoods, moments = rng.uniform(0.05, 1, (blocks, count)), rng.random((blocks, 4))
    advance, targets = rng.uniform(0.05, 0.5, count), rng.dirichlet([3] * count)
    jumps = np.outer(advance / (1 - targets), targets) * (1 - np.eye(count))
    # The states are each level's early phase, and then each one's late phase.
    moves = np.block([[np.diag(1 - advance), np.diag(advance)], [jumps, np.diag(1 - advance)]])
    emitted = np.tile(likelihoods, 2)
    forward, backward = emitted.copy(), np.ones_like(emitted)
    for t in range(1, blocks):
        forward[t] *= forward[t - 1] @ moves
        backward[-t - 1] = moves @ (emitted[-t] * backward[-t])
    total = forward[-1].sum()
    posterior = (forward * backward / total).reshape(blocks, 2, count).sum(axis=1)
    entries = (forward[:-1, count:] @ jumps * likelihoods[1:] * backward[1:, :count]).sum(axis=0)

    statistics, opens = np.zeros((5, count)), np.arange(blocks) == 0
    auto_chain._forward_backward(likelihoods, moments, opens, advance, targets, statistics)
    assert likelihoods == pytest.approx(posterior)
    assert statistics == pytest.approx(np.vstack([moments.T @ posterior, entries / total]))


@pytest.mark.parametrize("seed", SEEDS)
def test_merging_removes_the_weakest_edge_each_time(seed):
    totals = noise.weigh(stepped_track(seed, 900))
    cuts = np.union1d(np.random.default_rng(seed).integers(900, size=150), totals.bounds)
    rule, waves = auto_merge._rule(totals, 20, auto_merge.LEVEL_WAVES), np.full((901, 2), 0.1**2)
    kept = cuts.tolist()
    while len(kept) > 2:
        padded = [0, *kept, 900]
        doubts = [
            auto_merge._doubt(totals.sums, tuple(padded[i : i + 5]), False, waves, rule)
            for i in range(len(kept) - 2)
        ]
        if max(doubts) <= 1:
            break
        del kept[1 + np.argmax(doubts)]
    edges = auto_merge.Edges(cuts, np.isin(cuts, totals.bounds), np.zeros(len(cuts), bool))
    steps = auto_merge.WaveSteps(np.array([0.1]), np.array([0.1]))
    assert len(kept) > 2
    assert auto_merge.merge(totals, edges, steps, 1.0, 20).cuts.tolist() == kept


@pytest.mark.parametrize("seed", SEEDS)
def test_an_interval_holds_just_95_percent_of_the_posterior(seed):
    # Uniform noise has no outliers, and mirrored noise gives both sides one spread.
    wobble = np.random.default_rng(seed).uniform(-0.4, 0.4, 200)
    values = np.concatenate([wobble, 0.25 + wobble[::-1]])
    totals = running_totals(track_of(values), 0.5, 0.0, 1000)
    sd = np.sqrt((400 * wobble.var() + 10 * 0.5**2) / 408)
    sd = np.sqrt((200 * wobble.var() + placement.VARIANCE_PRIOR * sd**2) / 220)
    left, right = (norm.logpdf(values, wobble.mean() + level, sd) for level in (0, 0.25))
    scores = [placement.TEMPER * (left[:cut].sum() + right[cut:].sum()) for cut in range(1, 400)]
    chances = np.exp(np.array([-np.inf, *scores]) - np.max(scores))
    chances /= chances.sum()
    places = placement.locate(totals, np.array([0, 200, 400]), np.array([False, True, False]), 25)
    low, high = places.low[1], places.high[1]
    below, above = chances[:low].sum(), chances[high + 1 :].sum()
    assert below + above <= 0.05
    # The next probe to go, on the side that would then be lighter, is one too many.
    next_out = low if below + chances[low] <= above + chances[high] else high
    assert below + above + chances[next_out] > 0.05
    assert low <= places.best[1] <= high


@pytest.mark.parametrize("wave_sd", [0.0, 0.1])
def test_waves_are_measured_apart_from_probe_noise(wave_sd):
    rng = np.random.default_rng(0)
    waves = np.repeat(rng.normal(0, wave_sd, 400), 256)
    totals = noise.weigh(track_of(waves + rng.normal(0, 0.2, len(waves))))
    assert totals.sd == pytest.approx(0.2, rel=0.04)
    assert np.sqrt(noise.wave_variances(totals, totals.bounds)) == pytest.approx(wave_sd, abs=0.015)
