"""Ratios by the FASeg paper's simplified form of the method of Huang et al. (2004)."""

import math

import numpy as np

from karyoseg.normalisation.summaries import Mask, Values, mean_of, zero_filled

# Published: copies = exp(0.659 + 0.939 * difference). Here in log2(copies / 2).
PUBLISHED_LINE = (0.659 / math.log(2) - 1, 0.939 / math.log(2))
_FEWEST_OF_A_GENOTYPE = 3


def mean_and_sd(values: np.ndarray, on_autosome: Mask) -> tuple[float, float]:
    """What standardises an array."""
    measured = values[on_autosome & np.isfinite(values)].astype(np.float32)
    return float(measured.mean()), float(measured.std())


def library_means(means: Values, counts: np.ndarray) -> Values:
    """The mean of the normals with each genotype, or of all of them where there are too few."""
    overall = mean_of((zero_filled(means) * counts).sum(axis=0), counts.sum(axis=0))
    return np.where(counts >= _FEWEST_OF_A_GENOTYPE, means, overall)


def dose_line(one_copy: float | None, sd: float) -> tuple[float, float]:
    """Refitted so that the male X has one copy, where the normals are of both sexes."""
    return PUBLISHED_LINE if one_copy is None or one_copy >= 0 else (0.0, -sd / one_copy)


def huang_ratios(
    values: Values,
    on_autosome: Mask,
    genotypes: np.ndarray,
    library: Values,
    line: tuple[float, float],
) -> Values:
    mean, sd = mean_and_sd(values, on_autosome)
    difference = (values - mean) / sd - library[genotypes, np.arange(len(values))]
    return line[0] + line[1] * difference
