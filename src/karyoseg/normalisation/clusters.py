"""Learn each SNP's genotype clusters from the normal arrays, however few they are."""

import numpy as np

from karyoseg.jit import kernel
from karyoseg.normalisation.summaries import Values, median, thinned

# In units of a typical SNP's separation, as seen on SNP 6.0 arrays: the SDs of a SNP's offset, of
# its separation, of one cluster's own displacement, and of one array about its cluster.
OFFSET_SD, SEPARATION_SD, CLUSTER_SD, NOISE_SD = 0.22, 0.25, 0.1, 0.13
_STARTING_OFFSETS = (0.0, -0.4, 0.4)
_ROUNDS = 3


def typical_clusters(contrasts: np.ndarray) -> tuple[float, float]:
    """The chip's offset and separation, by three-medians clustering of all SNPs together."""
    pooled = thinned(contrasts[np.isfinite(contrasts)]).astype(np.float32)
    if len(pooled) == 0:
        return 0.0, 1.0
    low, high = np.quantile(pooled, [0.15, 0.85]).tolist()
    for _ in range(10):
        margin = (high - low) / 4
        low, high = median(pooled[pooled <= low + margin]), median(pooled[pooled >= high - margin])
    return (low + high) / 2, max((high - low) / 2, 0.01)


def fit_clusters(contrasts: np.ndarray, typical: tuple[float, float]) -> Values:
    """The contrasts of AA, AB and BB (rows) for the SNPs (columns) of arrays x SNPs."""
    offset, separation = typical
    scaled = (np.array(contrasts.T, np.float32, order="C") - offset) / separation
    centres = np.full((len(scaled), 3), np.nan)
    _fit_clusters(scaled, np.linalg.inv(prior_covariance()), centres)
    return (offset + separation * centres.T).astype(np.float32)


def prior_covariance() -> np.ndarray:
    dose = np.array([-1.0, 0.0, 1.0])
    return OFFSET_SD**2 + SEPARATION_SD**2 * np.outer(dose, dose) + CLUSTER_SD**2 * np.eye(3)


@kernel
def _fit_clusters(contrasts: np.ndarray, precision: np.ndarray, best: np.ndarray) -> None:
    """Alternate nearest clusters and their posterior means; keep the likeliest of three starts."""
    shifts, counts, sums, system = np.empty(3), np.empty(3), np.empty(3), np.empty((3, 4))
    for snp in range(len(contrasts)):
        least_cost = np.inf
        for start in _STARTING_OFFSETS:
            shifts[0] = shifts[1] = shifts[2] = start
            for _ in range(_ROUNDS):
                squares = _assign(contrasts[snp], shifts, counts, sums)
                _posterior_shifts(precision, counts, sums, system, shifts)
            cost = squares
            for genotype in range(3):
                cost -= shifts[genotype] * sums[genotype]
            if cost < least_cost and counts[0] + counts[1] + counts[2] > 0:
                least_cost = cost
                for genotype in range(3):
                    best[snp, genotype] = genotype - 1 + shifts[genotype]


@kernel
def _assign(values: np.ndarray, shifts: np.ndarray, counts: np.ndarray, sums: np.ndarray) -> float:
    """Count and sum each cluster's departures from -1, 0 and 1, and return their sum of squares."""
    lower, upper = (shifts[0] + shifts[1] - 1) / 2, (shifts[1] + shifts[2] + 1) / 2
    counts[0] = counts[1] = counts[2] = sums[0] = sums[1] = sums[2] = squares = 0.0
    for value in values:
        if not np.isnan(value):
            genotype = int(value > lower) + int(value > upper)
            departure = value - (genotype - 1)
            counts[genotype] += 1
            sums[genotype] += departure
            squares += departure * departure
    return squares


@kernel
def _posterior_shifts(
    precision: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
    system: np.ndarray,
    shifts: np.ndarray,
) -> None:
    """Solve (noise variance * precision + diag(counts)) shifts = sums by elimination."""
    for row in range(3):
        for column in range(3):
            system[row, column] = NOISE_SD**2 * precision[row, column]
        system[row, row] += counts[row]
        system[row, 3] = sums[row]
    for pivot in range(3):
        for row in range(3):
            if row != pivot:
                factor = system[row, pivot] / system[pivot, pivot]
                for column in range(pivot, 4):
                    system[row, column] -= factor * system[pivot, column]
    for row in range(3):
        shifts[row] = system[row, 3] / system[row, row]
