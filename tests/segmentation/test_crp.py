from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp
from tracks import stepped_track, track_of

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.profile import ProbeMap, Profile
from karyoseg.segmentation import crp
from karyoseg.segmentation.api import segment_profile
from karyoseg.segmentation.crp_evidence import OPEN_END, local_evidence
from karyoseg.segmentation.crp_table import probability_frame
from karyoseg.segmentation.options import SegmentOptions

MEANS, SDS = np.array([-0.6, 0, 0.5]), np.array([0.25, 0.3, 0.4])
GIVEN = {"means": MEANS, "sds": SDS}


def fit(track, **options):
    return crp.fit(track, SegmentOptions(method="crp", **options))


def noisy(levels, sizes, sd=0.1, **more):
    return track_of(np.random.default_rng(0).normal(np.repeat(levels, sizes), sd), **more)


def slow_evidence(track, window):
    """Equation 4: the best rescaled product over every pattern."""
    x = np.where(track.values > MEANS[-1] + OPEN_END * SDS[-1], MEANS[-1], track.values)
    x = np.where(x < MEANS[0] - OPEN_END * SDS[0], MEANS[0], x)
    density = stats.norm.pdf(x[:, None], MEANS, SDS / np.sqrt(track.weights[:, None]))
    window = min(window, len(x))
    return np.array(
        [
            np.max(
                [
                    density[t - a : t + b + 1].prod(axis=0) ** (1 / (a + b + 1))
                    for a, b in product(range(window), repeat=2)
                    if a + b + 1 >= window and t - a >= 0 and t + b < len(x)
                ],
                axis=0,
            )
            for t in range(len(x))
        ]
    )


def slow_transitions(track, stiffness):
    """Equation 3, as a matrix for each pair of neighbours."""
    theta = (1 - np.exp(-2 * np.diff(track.positions) / 1e6))[:, None, None] / 2
    return stiffness * np.where(np.eye(3), 1 - theta, theta / 2)


@pytest.mark.parametrize(
    ("size", "window"), [(1, 4), (3, 4), (4, 4), (40, 1), (40, 2), (60, 9), (1030, 4), (2050, 3)]
)
def test_local_evidence_is_the_best_of_all_patterns(size, window):
    track = stepped_track(size, size, weighted=window % 2)
    track.values[size // 2] = 9
    found = local_evidence(track.values, track.weights, MEANS, SDS, window)
    assert pytest.approx(slow_evidence(track, window), rel=1e-4, abs=1e-9) == found.T


@pytest.mark.parametrize("seed", range(8))
def test_path_and_probabilities_equal_a_sum_over_all_paths(seed):
    rng = np.random.default_rng(seed)
    track = track_of(rng.normal(np.repeat([0.5, -0.6], 4), 0.4), np.cumsum(rng.integers(1, 1e6, 8)))
    window, stiffness, probes = seed % 3 + 1, [0, 0.3, 1, 4][seed % 4], np.arange(8)
    paths = np.array(list(product(range(3), repeat=8)))
    scores = slow_evidence(track, window)[probes, paths].sum(axis=1)
    scores += slow_transitions(track, stiffness)[probes[:-1], paths[:, :-1], paths[:, 1:]].sum(1)
    logs = scores - logsumexp(scores)
    marginals = np.einsum("p,ptk->tk", np.exp(logs), np.eye(3)[paths])

    result = fit(track, window=window, stiffness=stiffness, **GIVEN)
    assert result.path.tolist() == paths[np.argmax(logs)].tolist()
    assert result.log_path_probability == pytest.approx(logs.max(), abs=1e-4)
    assert result.state_probabilities == pytest.approx(marginals, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_long_paths_equal_plain_viterbi(seed):
    track = stepped_track(seed, 400, weighted=seed % 2)
    evidence, sources = slow_evidence(track, 4), []
    best = evidence[0]
    for transition, here in zip(slow_transitions(track, 1), evidence[1:], strict=True):
        sources.append(np.argmax(best[:, None] + transition, axis=0))
        best = np.max(best[:, None] + transition, axis=0) + here
    path = [np.argmax(best)]
    for source in reversed(sources):
        path.append(source[path[-1]])
    assert fit(track, window=4, stiffness=1, **GIVEN).path.tolist() == path[::-1]


def test_probabilities_stay_finite_without_noise_and_at_repeated_positions():
    track = track_of(np.repeat([0.0, 1.0], 50), np.repeat(np.arange(50), 2))
    result = fit(track, means=(0, 1), sds=1e-6)
    assert result.state_probabilities[[0, -1]] == pytest.approx(np.eye(2))
    assert result.log_path_probability == pytest.approx(0, abs=1e-3)


def test_values_far_beyond_the_states_go_to_the_outermost():
    result = fit(noisy([0, 5, 0, -4, 0], [100, 20, 100, 20, 100]), means=(-0.4, 0, 0.4))
    assert result.copy_numbers[[50, 110, 170, 230, 290]].tolist() == [2, 3, 2, 1, 2]
    assert result.levels == pytest.approx([0, 5, 0, -4, 0], abs=0.1)


@pytest.mark.parametrize(
    ("options", "copies"),
    [
        ({"means": (-2, -0.5, 0, 0.3, 0.55)}, [0, 1, 2, 3, 4]),
        ({"means": (0.25, 1.03, 1.45), "two_copy": 1}, [1, 2, 3]),
        ({"means": (0, 1.5), "copies": (2, 8)}, [2, 8]),
        ({"means": (-3, -1, -0.2, 0, 1)}, [0, 1, 1, 2, 4]),
    ],
)
def test_copy_numbers_of_given_states(options, copies):
    assert fit(noisy([0], [50]), **options).settings["copies"] == copies


def test_states_are_learned_from_the_sample():
    result = fit(noisy([0, -0.5, 0, 0.3, 1.0], [900, 400, 300, 400, 200]))
    assert result.states.means == pytest.approx([-0.5, 0, 0.3, 1.0], abs=0.02)
    assert result.states.sds == pytest.approx([0.1] * 4, rel=0.1)
    assert result.states.copies.tolist() == [1, 2, 3, 4]


def test_states_are_learned_from_known_regions(tmp_path):
    bed = tmp_path / "known.bed"
    bed.write_text("chr2\t0\t99000000\t1\nchr3\t0\t99000000\t3\n")
    sds = np.repeat([0.1, 0.2, 0.1], 1000)
    track = noisy([0.1, -0.4, 0.4], [1000] * 3, sds, bounds=[0, 1000, 2000, 3000])
    states = fit(track, known_regions=bed).states
    assert states.copies.tolist() == [0, 1, 2, 3, 4]
    assert states.means == pytest.approx([-1.4, -0.4, 0.1, 0.4, 0.6], abs=0.05)
    assert states.sds[[1, 3]] == pytest.approx([0.2, 0.1], rel=0.1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1\t0\t500000\tgain\n", "has gain in its fourth column"),
        ("1\t0\t500000\n", "has nothing in its fourth column"),
        ("1\t0\t500000\t2.5\n", "has 2.5 in its fourth column"),
        ("1\t0\t500000\t70\n", "64 copies or more"),
        ("9\t0\t500000\t3\n", "no measured probe"),
        ("1\t0\t500000\t3\n1\t500000\t1000000\t1\n", "do not fit this sample"),
    ],
)
def test_unusable_known_regions_are_explained(tmp_path, rows, message):
    (tmp_path / "known.bed").write_text(rows)
    with pytest.raises(KaryosegError, match=message):
        fit(noisy([0, 1], [100, 100]), known_regions=tmp_path / "known.bed")


def test_a_hotspot_lets_a_short_change_through_there_alone(tmp_path):
    (tmp_path / "hot.bed").write_text("chr1\t450000\t600000\t1000\n")
    track = noisy([0, 0.5, 0, 0.5, 0], [100, 8, 100, 8, 100])
    options = {"means": (0, 0.5), "stiffness": 30}
    assert fit(track, **options).cuts.tolist() == [0, 316]
    hot = fit(track, transition_priors=tmp_path / "hot.bed", **options)
    assert hot.cuts.tolist() == [0, 100, 108, 316]


def test_priors_that_cover_no_probe_are_reported(tmp_path, caplog):
    (tmp_path / "hot.bed").write_text("chr9\t0\t600000\t1000\n")
    fit(noisy([0], [100]), transition_priors=tmp_path / "hot.bed")
    assert "no measured probe" in caplog.text


def test_a_deep_learned_loss_has_no_copies():
    assert fit(noisy([0, -1.0, 0, -1.7], [500, 200, 500, 50])).states.copies[:3].tolist() == [
        0,
        1,
        2,
    ]


def test_the_window_grows_with_the_noise():
    quiet, loud = (fit(noisy([0], [500], sd), means=(-0.4, 0, 0.4)) for sd in (0.1, 0.7))
    assert quiet.settings["window"] < 4 < loud.settings["window"]


def test_the_filter_returns_only_improbable_regions_to_two_copies():
    track = noisy([0, 0.5, 0], [1500, 100, 1500], 0.4)
    options = {"means": (-0.4, 0, 0.4), "stiffness": 1}
    plain, filtered = fit(track, **options), fit(track, min_probability=0.5, **options)
    probable = np.repeat(plain.region_probabilities >= 0.5, np.diff(plain.cuts))
    assert filtered.copy_numbers.tolist() == np.where(probable, plain.copy_numbers, 2).tolist()
    assert len(filtered.cuts) < len(plain.cuts)
    assert 3 in filtered.copy_numbers[1500:1600]


def test_the_table_has_a_row_for_each_measured_probe():
    values = noisy([0, -0.6], [60, 40]).values.astype(np.float32)
    values[3] = np.nan
    profile = Profile("A", ProbeMap(("1", "X"), np.array([0, 60, 100]), np.arange(100)), values)
    options = SegmentOptions(method="crp", means=MEANS)
    table = probability_frame(segment_profile(profile, options, Genome()))
    assert table["position"].to_list() == [*range(3), *range(4, 100)]
    assert table.select("chromosome", "copy_number").unique().sort("chromosome").rows() == [
        ("1", 2),
        ("X", 1),
    ]
    assert table.select("^p_state_.*$").sum_horizontal().to_list() == pytest.approx([1] * 99)
    with pytest.raises(KaryosegError, match="--method crp"):
        probability_frame(segment_profile(profile, SegmentOptions(method="faseg"), Genome()))
