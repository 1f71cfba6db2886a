import numpy as np
import pytest
from tracks import stepped_track, track_of

from karyoseg.segmentation.levels import cluster_levels, segment_medians
from karyoseg.segmentation.outliers import clip_outliers


def test_medians_count_each_probe_by_its_weight():
    rng, cuts = np.random.default_rng(0), np.array([0, 1, 3, 10, 50, 101])
    values = rng.normal(size=101)
    for weights in (np.ones(101, int), rng.integers(1, 4, 101)):
        parts = zip(np.split(values, cuts[1:-1]), np.split(weights, cuts[1:-1]), strict=True)
        expected = [np.median(np.repeat(*part)) for part in parts]
        assert segment_medians(track_of(values, weights=weights), cuts).tolist() == expected


def test_clusters_form_about_the_heaviest_levels():
    levels, sizes = np.array([0.52, 0.0, 0.03, -0.5, 0.5, 0.12]), np.array([5, 90, 30, 8, 40, 2])
    centres, totals = cluster_levels(levels, sizes, 0.15)
    assert (centres.tolist(), totals.tolist()) == ([-0.5, 0, 0.5], [8, 122, 45])


@pytest.mark.parametrize("size", [5, 6, 200])
def test_clipping_is_about_the_median_of_five(size):
    values = stepped_track(size, size).values
    centres = np.array([np.median(values[min(max(i - 2, 0), size - 5) :][:5]) for i in range(size)])
    expected = np.clip(values, centres - 0.2, centres + 0.2)
    assert clip_outliers(track_of(values), 0.2).tolist() == expected.tolist()
