"""Robust summaries of values along the genome. NaN marks missing throughout."""

import numpy as np
from numpy.typing import NDArray

from karyoseg.genome.chromosomes import SEX_CHROMOSOMES
from karyoseg.profile import ProbeMap

Values = NDArray[np.float32]
Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]

SD_PER_MAD = 1.4826
# A median of this many values is as good as one of millions.
_ENOUGH_VALUES = 100_000


def autosomal(probes: ProbeMap) -> Mask:
    """The probes with two copies in everyone; all of them if there is no autosome."""
    mask = ~probes.on(*SEX_CHROMOSOMES, "MT")
    return mask if mask.any() else ~mask


def thinned(values: np.ndarray, most: int = _ENOUGH_VALUES) -> np.ndarray:
    """At most `most` evenly spaced items of the last axis."""
    return values[..., :: max(1, -(-values.shape[-1] // most))]


def median(values: np.ndarray) -> float:
    """NaN if nothing was measured."""
    measured = thinned(values[np.isfinite(values)])
    return float(np.median(measured.astype(np.float32))) if len(measured) else np.nan


def spread(values: np.ndarray) -> float:
    """A robust SD."""
    return SD_PER_MAD * median(np.abs(values - median(values)))


def noise(values: np.ndarray) -> float:
    """The SD of one value, from neighbours' differences, which aberrations hardly touch."""
    return spread(np.diff(values[np.isfinite(values)])) / 2**0.5


def column_medians(values: np.ndarray) -> Values:
    """Each column's median; several times as fast as `np.nanmedian`."""
    ordered = np.sort(values.astype(np.float32, order="F"), axis=0)
    counts = np.count_nonzero(~np.isnan(ordered), axis=0)
    columns = np.arange(ordered.shape[1])
    return (ordered[(counts - 1) // 2, columns] + ordered[counts // 2, columns]) / 2


def column_means(values: np.ndarray) -> Values:
    measured = ~np.isnan(values)
    return mean_of(values.sum(axis=0, where=measured, dtype=np.float32), measured.sum(axis=0))


def less_others(values: Values) -> Values:
    """Each row less the mean of the other rows."""
    filled, measured = zero_filled(values), np.isfinite(values)
    return values - mean_of(filled.sum(axis=0) - filled, measured.sum(axis=0) - measured)


def mean_of(sums: np.ndarray, counts: np.ndarray) -> Values:
    return (sums / np.where(counts > 0, counts, np.nan)).astype(np.float32)


def zero_filled(values: np.ndarray) -> Values:
    return np.where(np.isfinite(values), values, 0).astype(np.float32, copy=False)


def block_starts(offsets: Indices, width: int) -> Indices:
    """Cut each chromosome into blocks of `width` probes; its last block takes the remainder."""
    counts = np.maximum(np.diff(offsets) // width, 1)
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(offsets[:-1], counts) + width * within


def block_means(values: np.ndarray, starts: list[Indices]) -> list[np.ndarray]:
    """For each way of cutting `values` into blocks, the blocks' means in the values' type."""
    single = values.astype(np.float32)
    sums, counts = _prefix_sums(zero_filled(single)), _prefix_sums(np.isfinite(single))
    edges = (np.append(first, len(values)) for first in starts)
    return [mean_of(np.diff(sums[at]), np.diff(counts[at])).astype(values.dtype) for at in edges]


def running_mean(values: Values, offsets: Indices, reach: int) -> Values:
    """The mean of the finite `values` within `reach` probes on the same chromosome."""
    sums = _prefix_sums(values)
    rows, sizes = np.arange(len(values)), np.diff(offsets)
    low = np.maximum(rows - reach, np.repeat(offsets[:-1], sizes))
    high = np.minimum(rows + reach + 1, np.repeat(offsets[1:], sizes))
    return ((sums[high] - sums[low]) / (high - low)).astype(np.float32)


def _prefix_sums(values: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, dtype=np.float64, out=sums[1:])
    return sums
