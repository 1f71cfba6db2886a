import numpy as np
import pytest
from normal_arrays import Platform

from karyoseg.normalisation.regression import curve, remove_patterns
from karyoseg.normalisation.summaries import (
    block_means,
    block_starts,
    column_medians,
    running_mean,
)

PLATFORM = Platform(size=1500)


def cleaned(values, *patterns):
    single = [pattern.astype(np.float32) for pattern in patterns]
    return remove_patterns(values.astype(np.float32), single, PLATFORM.probes)


def noise(seed):
    return np.random.default_rng(seed).normal(0, 0.1, PLATFORM.size)


def test_a_curved_effect_is_removed():
    effect = 0.3 * np.tanh((PLATFORM.probes.gc - 0.42) / 0.05)
    left = cleaned(effect + noise(0), *curve(PLATFORM.probes.gc)) - noise(0)
    assert left.std() < 0.1 * effect.std()
    assert left[PLATFORM.autosomes].mean() == pytest.approx(effect.mean(), abs=0.005)


def test_waves_are_removed_without_adding_the_patterns_own_noise():
    waves = 0.1 * PLATFORM.wave
    left = cleaned(waves + noise(0), waves + noise(1)) - noise(0)
    assert left.std() < 0.5 * waves.std()


def test_an_unrelated_pattern_changes_nothing():
    values = noise(0).astype(np.float32)
    np.testing.assert_allclose(cleaned(values, noise(1), PLATFORM.wave), values, atol=0.02)


def test_changes_that_follow_a_pattern_keep_their_height():
    """A plain regression would take the gain of the GC-rich chromosomes for a GC effect."""
    rich = PLATFORM.probes.on("2", "5", "7", "11")
    gc = 0.3 * noise(1) + 0.1 * rich
    values = 0.4 * rich + 1.5 * gc + noise(0)
    assert np.polyfit(gc, values, 1)[0] > 4
    result = cleaned(values, gc)
    assert result[rich].mean() - result[~rich].mean() == pytest.approx(0.4, abs=0.015)


@pytest.mark.parametrize("seed", range(4))
def test_a_shattered_genome_with_outliers_keeps_its_steps(seed):
    rng = np.random.default_rng(seed)
    pieces = np.cumsum(rng.random(PLATFORM.size) < 0.05)
    copies = rng.choice([-0.6, 0, 0.35, 2], pieces[-1] + 1)[pieces]
    values = copies + 0.1 * PLATFORM.wave + noise(seed + 10)
    values[rng.integers(PLATFORM.size, size=20)] = [np.nan, -26] * 10
    result = cleaned(values, PLATFORM.wave)
    assert np.array_equal(np.isnan(result), np.isnan(values))
    usual = values > -20
    design = np.column_stack([copies, PLATFORM.wave, np.ones(len(copies))])[usual]
    height, wave, _ = np.linalg.lstsq(design, result[usual])[0]
    assert height == pytest.approx(1, abs=0.01) and abs(wave) < 0.02


def test_degenerate_input_comes_back_as_it_is():
    flat = np.zeros(PLATFORM.size, np.float32)
    np.testing.assert_array_equal(cleaned(flat, PLATFORM.wave), flat)
    np.testing.assert_array_equal(cleaned(noise(0), flat, flat * np.nan), noise(0).astype("f4"))
    assert np.isnan(cleaned(flat * np.nan, PLATFORM.wave)).all()


@pytest.mark.parametrize("seed", range(5))
def test_summaries_equal_their_obvious_versions(seed):
    rng = np.random.default_rng(seed)
    offsets = np.append(0, np.cumsum(rng.integers(1, 30, 5)))
    values = rng.normal(size=offsets[-1]).astype(np.float32)
    chromosomes = np.split(values, offsets[1:-1])
    means = [part[max(i - 3, 0) : i + 4].mean() for part in chromosomes for i in range(len(part))]
    np.testing.assert_allclose(running_mean(values, offsets, 3), means, atol=1e-6)
    starts = block_starts(offsets, 4)
    assert set(offsets[:-1]) <= set(starts)
    blocks = [block.mean() for block in np.split(values, starts[1:])]
    np.testing.assert_allclose(block_means(values, [starts])[0], blocks, atol=1e-6)
    matrix = np.where(rng.random((7, 20)) < 0.2, np.nan, rng.normal(size=(7, 20)))
    np.testing.assert_allclose(column_medians(matrix), np.nanmedian(matrix, axis=0), atol=1e-6)
