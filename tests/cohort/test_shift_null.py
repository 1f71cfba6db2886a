from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, false_discovery_control

from karyoseg.cohort.shift_null import SMALLEST_P, maximum_p_value, point_p_value
from karyoseg.cohort.statistics import q_values


def steps(circles):
    samples, cells = circles.shape
    return np.arange(samples).repeat(cells), circles.ravel(), np.full(circles.size, 1 / cells)


@pytest.mark.parametrize("seed", range(5))
def test_against_every_rotation(seed):
    """Each sample's cells are offset a little, as no two steps coincide on a true circle."""
    circles = np.random.default_rng(seed).choice([0, 0, 0, 1, 3], (4, 6))
    sums, rises = [], []
    for shifts in product(range(6), repeat=4):
        fine = [
            np.roll(c.repeat(4), 4 * s + n)
            for n, (c, s) in enumerate(zip(circles, shifts, strict=True))
        ]
        sums.append(np.sum(fine, axis=0))
    sums = np.array(sums)
    for total in range(1, circles.max(axis=1).sum() + 1):
        reached = sums >= total
        rises = (reached & ~np.roll(reached, 1, axis=1)).sum(axis=1).mean()
        assert point_p_value(*steps(circles), total) == pytest.approx(reached.mean())
        bound = maximum_p_value(*steps(circles), total)
        assert bound == pytest.approx(min(1, reached.mean() + rises))
        assert bound >= reached.any(axis=1).mean() - 1e-12


def test_far_tails_keep_their_precision():
    circles = np.tile([1] + [0] * 99, (200, 1))
    assert point_p_value(*steps(circles), 100) == pytest.approx(
        binom.sf(99, 200, 0.01), rel=1e-9, abs=0
    )
    assert point_p_value(*steps(circles), 200) == SMALLEST_P
    assert point_p_value(*steps(circles), 0) == 1


def test_q_values():
    p_values = np.random.default_rng(0).random(50) ** 4
    assert q_values(p_values) == pytest.approx(false_discovery_control(p_values))
    assert q_values(np.array([0.004, 0.001]), searches=10) == pytest.approx([0.022, 0.01])
