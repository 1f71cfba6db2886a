"""The compiled loops against slow, obvious versions."""

from itertools import pairwise

import numpy as np
import pytest
from calling.scenes import HG19, Scene

from karyoseg.calling import chain
from karyoseg.calling.baf import BINS, NO_BAF, bin_baf, count_bins, learn_response
from karyoseg.calling.evidence import OUTLIER_SDS, UNKNOWN, Evidence, Measurements
from karyoseg.calling.groups import group_segments
from karyoseg.segmentation.api import segment_profile
from karyoseg.segmentation.options import SegmentOptions


def test_bins_and_their_counts():
    baf = np.array([0.004, -0.03, 0.505, np.nan, 1.0, 1.1, 2.0, 0.255], np.float32)
    bins = bin_baf(baf, np.arange(8))
    assert bins.tolist() == [0, 0, 50, NO_BAF, 99, 99, NO_BAF, 25]
    counts = count_bins(bins, np.array([0, 3, 8]))
    assert [row.nonzero()[0].tolist() for row in counts] == [[0, 50], [25, 99]]
    assert counts.sum() == 6


@pytest.mark.parametrize("platform, sd, reach", [("illumina", 0.03, 0.49), ("snp6", 0.053, 0.36)])
def test_the_response_is_learned(platform, sd, reach):
    baf = Scene((("1", 2, 1), ("2", 1, 0)), 0.6, platform=platform).profile().baf
    response = learn_response(bin_baf(baf, np.arange(len(baf))))
    assert response.sd == pytest.approx(sd, rel=0.12)
    assert response.reach == pytest.approx(reach, abs=0.015)
    assert response.heterozygous_share == pytest.approx(0.365, abs=0.02)


def test_homozygous_snps_are_brought_to_one_place_at_every_level():
    changes = *((name, 1, 0) for name in "123"), *((name, 2, 2) for name in "456")
    profile = Scene(changes, platform="snp6").profile()
    found = segment_profile(profile, SegmentOptions(), HG19)

    def difference(bins):
        distance = np.where(bins == NO_BAF, np.nan, np.abs(bins - 49.5))
        lost, gained = (distance[profile.probes.on(name)] for name in "14")
        return np.mean(gained[gained > 25]) - np.nanmean(lost)

    raw = difference(bin_baf(profile.baf, found.rows))
    assert abs(difference(bin_baf(profile.baf, found.rows, found.fit))) < raw / 2


@pytest.mark.parametrize("seed", range(10))
def test_the_path_is_the_best_and_its_edges_are_posterior_medians(seed):
    rng, size = np.random.default_rng(seed), 400
    states = chain.States(
        rng.dirichlet(np.ones(BINS), 3), rng.normal(0, 1, 3), rng.uniform(3, 6, 3)
    )
    truth = np.repeat(rng.integers(3, size=8), 50)
    bins = np.array([rng.choice(BINS, p=states.densities[state]) for state in truth], np.uint8)
    bins[rng.random(size) < 0.5] = NO_BAF
    values = states.levels[truth] + rng.normal(0, 1, size)
    sums, weights = np.append(0, values.cumsum()), np.arange(size + 1.0)
    signal = chain.Signal(np.arange(size), np.array([0, 200, size]), bins, sums, weights)
    table = np.vstack([np.log(states.densities).T, np.zeros(3)])
    gains = table[bins] - 0.5 * (values[:, None] - states.levels) ** 2

    cuts, path = [], []
    for first in 0, 200:
        best = [(-cost, [(first, state)]) for state, cost in enumerate(states.entry_costs)]
        for block in range(first, first + 200, chain.SMALLEST_BLOCK):
            top, history = max(best)
            for state, cost in enumerate(states.entry_costs):
                score, steps = max(best[state], (top - cost, [*history, (block, state)]))
                best[state] = score + gains[block : block + 4, state].sum(), steps
        cuts += [step[0] for step in max(best)[1]]
        path += [step[1] for step in max(best)[1]]
    cuts.append(size)
    for edge, (left, right) in enumerate(pairwise(path), 1):
        if cuts[edge] != 200:
            low, high = cuts[edge - 1] + 1, cuts[edge + 1]
            scores = np.cumsum(gains[:, left] - gains[:, right])[low - 1 : high - 1]
            mass = np.exp(scores - scores.max()).cumsum()
            cuts[edge] = low + np.searchsorted(mass, mass[-1] / 2)

    found = chain.best_path(signal, states, 1.0)
    assert (found.cuts.tolist(), found.states.tolist()) == (cuts, path)
    assert ((found.low <= found.cuts) & (found.cuts <= found.high)).all()


def test_the_path_never_parts_equal_positions():
    values, positions = np.repeat([0.0, 1.0], [42, 58]), np.arange(100) // 5
    sums = np.append(0, values.cumsum())
    bins = np.full(100, NO_BAF, np.uint8)
    signal = chain.Signal(positions, np.array([0, 100]), bins, sums, np.arange(101.0))
    states = chain.States(np.full((2, BINS), 1 / BINS), np.array([0.0, 1.0]), np.full(2, 5.0))
    assert chain.best_path(signal, states, 25.0).cuts.tolist() == [0, 40, 100]


def test_new_segments_get_means_of_clipped_values():
    profile = Scene(platform="cgh", chromosomes=("21",)).profile()
    profile.log2[200] = -26
    found = segment_profile(profile, SegmentOptions(), HG19)
    measurements = Measurements(found)
    limit = OUTLIER_SDS * measurements.probe_sd
    clipped = np.clip(profile.log2, found.fitted - limit, found.fitted + limit)
    levels = measurements.levels(np.array([150, 250, 300]))
    assert levels == pytest.approx([clipped[150:250].mean(), clipped[250:300].mean()], abs=1e-6)


def test_groups_gather_segments_that_agree_within_their_errors():
    level = np.array([0.5, 0.0, 0.02, 0.0, 0.48])
    spread = np.array([0.1, 0.03, 0.03, 0.3, 0.0])
    probes = np.array([200.0, 900, 800, 100, 50])
    variance = np.array([1e-4, 1e-4, 1e-4, 1e-4, UNKNOWN])
    segments = Evidence(probes, probes * 2e4, level, np.full(5, 4e-4), spread, variance, spread)
    groups, broad = group_segments(segments)
    assert groups.probes.tolist() == [1700, 250, 100]
    assert groups.level == pytest.approx([0.01, 0.49, 0])
    assert groups.spread == pytest.approx([0.03, 0.1, 0.3])
    assert broad.tolist() == [1, 1, 0]
