import numpy as np
import pytest

from karyoseg.normalisation import clusters
from karyoseg.normalisation.genotypes import b_allele_frequencies

DOSE = np.array([-1.0, 0.0, 1.0])


def slow_clusters(values):
    """The same search, with the posterior and its cost written out in matrices."""
    values, fits = values[np.isfinite(values)], []
    precision = np.linalg.inv(clusters.prior_covariance())
    for start in (0.0, -0.4, 0.4):
        shifts = np.full(3, start)
        for _ in range(3):
            members = np.eye(3)[np.abs(values[:, None] - (DOSE + shifts)).argmin(axis=1)]
            system = precision + members.T @ members / clusters.NOISE_SD**2
            departures = values - members @ DOSE
            shifts = np.linalg.solve(system, members.T @ departures / clusters.NOISE_SD**2)
        misfit = np.sum((departures - members @ shifts) ** 2) / clusters.NOISE_SD**2
        fits.append((misfit + shifts @ precision @ shifts, list(DOSE + shifts)))
    return min(fits)[1]


@pytest.mark.parametrize("normals", [1, 2, 15])
def test_the_kernel_equals_the_slow_version(normals):
    rng = np.random.default_rng(normals)
    values = rng.integers(-1, 2, (normals, 60)) * rng.normal(1, 0.2, 60) + rng.normal(0, 0.25, 60)
    values = (values + rng.normal(0, 0.1, values.shape)).astype(np.float32)
    values[1:][rng.random(values[1:].shape) < 0.1] = np.nan
    expected = np.transpose([slow_clusters(snp) for snp in values.T])
    np.testing.assert_allclose(clusters.fit_clusters(values, (0, 1)), expected, atol=1e-4)


def test_a_probe_without_alleles_has_no_clusters():
    assert np.isnan(clusters.fit_clusters(np.full((3, 1), np.nan), (0, 1))).all()


def test_frequencies_are_0_half_and_1_at_the_clusters():
    centres = np.array([[-1.0], [0.7], [2.9]], np.float32)
    contrasts = np.array([-5, -1, 0.7, 2.9, 6, np.nan], np.float32)
    np.testing.assert_allclose(
        b_allele_frequencies(contrasts, centres), [0, 0, 0.5, 1, 1, np.nan], atol=1e-6
    )
