from itertools import groupby

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from karyoseg.errors import KaryosegError
from karyoseg.evaluation.metrics import score
from karyoseg.evaluation.truth import constant_runs
from karyoseg.profile import ProbeMap

PROBES = ProbeMap(("1", "2"), np.array([0, 100, 200]), np.tile(10 * np.arange(1, 101), 2))
POSITIONS = pl.DataFrame({"chromosome": ["1"] * 100 + ["2"] * 100, "position": PROBES.positions})


def segments(*changes, name="A"):
    levels = np.zeros(200)
    for first, stop, level in changes:
        levels[first:stop] = level
    return constant_runs(name, PROBES, log2=levels)


def test_a_worked_example():
    truth = segments((10, 30, 0.5), (60, 70, -0.5), (150, 160, 0.5))
    found = segments((15, 36, 0.4), (60, 70, 0.4), (120, 124, -0.3), (170, 180, 0.1))
    scores = score(found, truth, POSITIONS)
    assert (scores.true_edges, scores.found_edges, scores.matched_edges) == (6, 8, 3)
    assert (scores.sensitivity, scores.fdr, scores.f1) == (3 / 6, 5 / 8, 6 / 14)
    assert (scores.probe_precision, scores.probe_recall) == (15 / 35, 15 / 40)
    assert (scores.region_precision, scores.region_recall) == (1 / 3, 1 / 3)
    precision, recall = (15 / 35 + 1 / 3) / 2, (15 / 40 + 1 / 3) / 2
    assert scores.f == pytest.approx(2 / (1 / precision + 1 / recall))
    assert score(found, truth, POSITIONS, tolerance=6).matched_edges == 4
    assert score(found, truth, POSITIONS, threshold=0.05).region_precision == 1 / 4


@pytest.mark.parametrize("seed", range(12))
def test_scores_equal_a_count_probe_by_probe(seed):
    rng = np.random.default_rng(seed)
    true, found = (
        rng.choice([-1.0, 0, 0, 0, 1, 2], 200)[np.cumsum(rng.random(200) < 0.15)] for _ in range(2)
    )
    scores = score(*(constant_runs("A", PROBES, log2=x) for x in (found, true)), POSITIONS)

    a, b = (np.setdiff1d(np.flatnonzero(np.diff(x)) + 1, [100]) for x in (true, found))
    near = (np.abs(a[:, None] - b) <= 5) & ((a[:, None] < 100) == (b < 100))
    assert scores.matched_edges == (maximum_bipartite_matching(csr_array(near)) >= 0).sum()
    baseline = np.quantile(found[true == 0], 0.5, method="lower")
    true, found = np.sign(true), np.sign(found - baseline)
    hit = (true == found) & (true != 0)

    def regions_hit(signs):
        runs = groupby(range(200), lambda probe: (probe // 100, signs[probe]))
        return np.mean([hit[list(run)].any() for (_, sign), run in runs if sign])

    assert scores.probe_precision == hit.sum() / np.count_nonzero(found)
    assert scores.probe_recall == hit.sum() / np.count_nonzero(true)
    assert scores.region_precision == regions_hit(found)
    assert scores.region_recall == regions_hit(true)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda seg: seg.with_columns(pl.col("log2") + 1.3),
        lambda seg: seg.filter(pl.col("log2") != 0),
        lambda seg: seg.reverse(),
        lambda seg: seg.with_columns(pl.col("start") - 1, pl.col("end") + 4),
        lambda seg: seg.with_columns(pl.col("start") + 10 * (pl.col("log2") == 0)),
    ],
    ids=["shifted", "changes only", "unsorted", "between probes", "probes left out"],
)
def test_other_tools_habits_cost_no_edges(rewrite):
    truth = segments((10, 30, 0.5), (90, 100, -0.5), (150, 160, 0.5))
    scores = score(rewrite(truth), truth, POSITIONS)
    assert (scores.f1, scores.region_precision, scores.probe_recall) == (1, 1, 1)


def test_a_sample_without_segments_is_missed():
    truth = pl.concat([segments((10, 30, 0.5), name=name) for name in "AB"])
    half = score(truth.filter(sample="A"), truth, POSITIONS)
    assert (half.sensitivity, half.fdr, half.probe_recall) == (0.5, 0, 0.5)
    assert score(truth.clear(), truth, POSITIONS).f == 0


def test_edges_at_centromeres_are_not_scored():
    truth, found = segments((10, 30, 0.5)), segments((10, 30, 0.5), (50, 100, 0.01))
    assert score(found, truth, POSITIONS).fdr == 1 / 3
    assert score(found, truth, POSITIONS, centromeres={"1": 505, "X": 9}).fdr == 0


def test_overlapping_segments_are_refused():
    truth = segments((10, 30, 0.5))
    with pytest.raises(KaryosegError, match="Segments of A overlap"):
        score(truth.with_columns(pl.col("end") + 50), truth, POSITIONS)


def test_segments_may_share_a_repeated_position():
    truth = segments((10, 30, 0.5))
    found = truth.with_columns(pl.col("end").replace(100, 110))
    repeated = pl.concat([POSITIONS, POSITIONS.filter(position=110)])
    assert score(found, truth, repeated, tolerance=0).f1 == 1
