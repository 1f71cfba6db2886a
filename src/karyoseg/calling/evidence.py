"""What each stretch of a track says about its copies: a level, and a spread of BAF."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from karyoseg.calling.baf import (
    NO_BAF,
    NORMALISED_GAP,
    BafResponse,
    Bins,
    count_bins,
    imbalance_of,
    softmax,
)
from karyoseg.calling.chain import Signal
from karyoseg.jit import kernel
from karyoseg.segmentation import noise
from karyoseg.segmentation.result import Segmentation
from karyoseg.segmentation.track import Floats, Indices

# Long segments with the same copies still differ by this much in level and in spread.
LEVEL_SCATTER = 0.02
SPREAD_SCATTER, RELATIVE_SPREAD_SCATTER = 0.003, 0.04
# Waves hold their value over about this many probes.
WAVE_PROBES = 16
OUTLIER_SDS = 3.0
# Dye bias moves the middle of the heterozygous bands by about this much between segments.
CENTRE_SCATTER = 0.015
# In raw BAF, a loss blurs the homozygous SNPs into the others: by this share for each unit of log2.
DILUTED_SCATTER = 0.6
# About this many of a segment's heterozygous SNPs may belong to its neighbours.
STRAY_SNPS = 2.2
FEWEST_SEGMENT_SNPS = 5
CLEAR_SPREAD_ERROR = 0.06
UNKNOWN = 1e6


@dataclass(frozen=True, eq=False)
class Evidence:
    """One entry a segment, or a group of segments.

    Without BAF, the variance of `spread` is `UNKNOWN`.
    """

    probes: Floats
    length: Floats
    level: Floats
    level_variance: Floats
    spread: Floats
    spread_variance: Floats
    centre: Floats

    def __len__(self) -> int:
        return len(self.probes)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})

    @classmethod
    def flat(cls) -> Self:
        """A whole genome at level 0, without BAF."""
        return cls(*np.array([[1e6, 3e9, 0, LEVEL_SCATTER**2, 0, UNKNOWN, 0]]).T)

    @property
    def median_level(self) -> float:
        return float(np.quantile(self.level, 0.5, weights=self.probes, method="inverted_cdf"))

    def steps(self) -> Floats:
        """`[level or spread, cut]`: the step between neighbours, in standard errors."""
        variances = np.stack([self.level_variance, self.spread_variance])
        steps = np.abs(np.diff([self.level, self.spread]))
        return steps / np.sqrt(variances[:, 1:] + variances[:, :-1])

    @property
    def has_clear_baf(self) -> np.ndarray:
        return self.spread_variance < CLEAR_SPREAD_ERROR**2

    @property
    def has_baf(self) -> np.ndarray:
        return self.spread_variance < UNKNOWN


@dataclass(frozen=True, eq=False)
class Measurements:
    """A segmented sample with the BAF that speaks of its copies, ready to be cut anywhere."""

    segmentation: Segmentation
    bins: Bins | None = None
    response: BafResponse | None = None

    @cached_property
    def probe_sd(self) -> float:
        return max(noise.probe_sd(self.segmentation.track), 1e-3)

    @cached_property
    def waviness(self) -> float:
        return noise.waviness(self.segmentation.track, self.segmentation.fit)

    @property
    def precision(self) -> float:
        """The inverse variance of a probe in a long stretch, where waves add up."""
        return 1 / (self.probe_sd**2 + WAVE_PROBES * self.waviness**2)

    @cached_property
    def signal(self) -> Signal:
        track, fit = self.segmentation.track, self.segmentation.fit
        sums, weights = np.zeros(len(track) + 1), np.zeros(len(track) + 1)
        levels, limit = np.array(fit.levels, np.float64), OUTLIER_SDS * self.probe_sd
        _add_up(track.values, track.weights, fit.cuts, levels, limit, sums, weights)
        bins = np.full(len(track), NO_BAF, np.uint8) if self.bins is None else self.bins
        return Signal(track.positions, track.bounds, bins, sums, weights)

    def with_bins(self, bins: Bins, response: BafResponse) -> "Measurements":
        other = Measurements(self.segmentation, bins, response)
        other.__dict__.update(probe_sd=self.probe_sd, waviness=self.waviness)
        other.__dict__.update(signal=self.signal._replace(bins=bins))
        return other

    def levels(self, cuts: Indices) -> Floats:
        """The method's own level for a segment that it found; a robust mean for any other."""
        fit = self.segmentation.fit
        parent = np.searchsorted(fit.cuts, cuts[:-1], "right") - 1
        found = (fit.cuts[parent] == cuts[:-1]) & (fit.cuts[parent + 1] == cuts[1:])
        if found.all():
            return fit.levels[parent]
        means = np.diff(self.signal.sums[cuts]) / np.diff(self.signal.weights[cuts])
        return np.where(found, fit.levels[parent], means)

    def level_variance(self, probes: Floats) -> Floats:
        return self.probe_sd**2 / probes + self.waviness**2 / np.sqrt(1 + probes / WAVE_PROBES)

    def evidence(self, cuts: Indices) -> Evidence:
        probes, positions = np.diff(cuts).astype(np.float64), self.segmentation.track.positions
        levels = self.levels(cuts)
        return Evidence(
            probes,
            positions[cuts[1:] - 1] - positions[cuts[:-1]] + 1.0,
            levels,
            self.level_variance(probes) + LEVEL_SCATTER**2,
            *self._alleles(cuts, np.average(levels, weights=probes) - levels),
        )

    def _alleles(self, cuts: Indices, deficits: Floats) -> tuple[Floats, Floats, Floats]:
        """Each segment's spread, the variance of that, and its centre."""
        if self.bins is None or self.response is None:
            return np.zeros(len(deficits)), np.full(len(deficits), UNKNOWN), np.zeros(len(deficits))
        counts = count_bins(self.bins, cuts)
        log_densities, log_prior, spreads, centres = self._spread_grid
        posterior = softmax(counts @ log_densities + log_prior)
        spread = posterior @ spreads
        variance = posterior @ spreads**2 - spread**2
        variance += SPREAD_SCATTER**2 + (RELATIVE_SPREAD_SCATTER * spread) ** 2
        if 0.5 - self.response.reach > NORMALISED_GAP:
            imbalance = imbalance_of(spread, self.response.sd)
            variance += (DILUTED_SCATTER * deficits.clip(0, 1) * imbalance**2 / spread) ** 2
        snps = counts.sum(axis=1)
        variance += (0.5 / (1 + (snps * self.response.heterozygous_share / STRAY_SNPS) ** 2)) ** 2
        variance[snps < FEWEST_SEGMENT_SNPS] = UNKNOWN
        return spread, variance, posterior @ centres

    @cached_property
    def _spread_grid(self) -> tuple[Floats, Floats, Floats, Floats]:
        """For each pair of imbalance and centre: log densities, log prior, spread and centre."""
        assert self.response is not None
        response = self.response
        narrow = response.sd * np.array([0.8, 0.87, 0.94])
        axes = np.meshgrid(np.append(narrow, response.spreads(0.0125)), np.arange(-2, 3.0))
        spreads, offsets = (axis.ravel() for axis in axes)
        centres = response.centre + CENTRE_SCATTER * offsets
        return np.log(response.densities(spreads, centres)).T, -(offsets**2), spreads, centres


@kernel
def _add_up(
    values: Floats,
    weights: Floats,
    cuts: Indices,
    levels: Floats,
    limit: float,
    sums: Floats,
    totals: Floats,
) -> None:
    for segment in range(len(levels)):
        low, high = levels[segment] - limit, levels[segment] + limit
        for probe in range(cuts[segment], cuts[segment + 1]):
            sums[probe + 1] = sums[probe] + weights[probe] * min(max(values[probe], low), high)
            totals[probe + 1] = totals[probe] + weights[probe]
