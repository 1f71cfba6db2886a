"""Ratios by the CRP paper's method, that of CNAG (Nannya et al. 2005)."""

import numpy as np

from karyoseg.normalisation.comparison import Comparison
from karyoseg.normalisation.regression import quadratic, remove_patterns, steps_without
from karyoseg.normalisation.summaries import Values, column_means, mean_of, zero_filled


def cnag_ratios(comparison: Comparison) -> tuple[Values, int]:
    """The ratios to the mean of the best-fit normals, compensated, and the number of those."""
    covariates = [*comparison.fragment_lengths, comparison.gc]
    patterns = [term for covariate in covariates for term in quadratic(covariate)]
    best = _best_fits(comparison, patterns)
    sums, counts = np.zeros((2, len(comparison.values)), np.float32)
    for index in best:
        normal = comparison.normal(index)
        sums += zero_filled(normal)
        counts += np.isfinite(normal)
    # Where none of the chosen has a value, as on Y among women, all the normals stand in.
    expected = np.where(
        counts > 0, comparison.at_probes("centre") + mean_of(sums, counts), comparison.centre
    )
    ratios = comparison.values - expected
    return remove_patterns(ratios, patterns, comparison.probes, longest_block=1), len(best)


def _best_fits(comparison: Comparison, patterns: list[Values]) -> list[int]:
    """Rank the normals by the noise left after compensation, and take as many as lessen it."""
    rows, ratios = comparison.sketch
    ratios = np.where(np.isfinite(ratios), ratios, zero_filled(column_means(ratios)))
    steps = steps_without(ratios, [pattern[rows] for pattern in patterns])
    order = np.argsort(np.abs(steps).sum(axis=1), kind="stable")
    order = order[order != comparison.own_index]
    running = np.cumsum(steps[order], axis=0) / np.arange(1, len(order) + 1)[:, None]
    return order[: int(np.argmin(np.abs(running).sum(axis=1))) + 1].tolist()
