"""What each stretch of a track says about its copies: a level, and a spread of BAF."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from karyoseg.calling.baf import NO_BAF, BafResponse, Bins, count_bins, softmax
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
FEWEST_SEGMENT_SNPS = 5
UNKNOWN = 1e6


@dataclass(frozen=True, eq=False)
class Evidence:
    """One entry a segment, or a group of segments.

    `spread` is the root mean square distance of heterozygous SNPs from their centre. Unlike the
    imbalance it is measured well near balance. Without BAF its variance is `UNKNOWN`.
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
        if self.bins is None or self.response is None:
            alleles = np.zeros(len(probes)), np.full(len(probes), UNKNOWN), np.zeros(len(probes))
        else:
            alleles = _spreads(count_bins(self.bins, cuts), *self._spread_grid)
        return Evidence(
            probes,
            positions[cuts[1:] - 1] - positions[cuts[:-1]] + 1.0,
            self.levels(cuts),
            self.level_variance(probes) + LEVEL_SCATTER**2,
            *alleles,
        )

    @cached_property
    def _spread_grid(self) -> tuple[Floats, Floats, Floats, Floats]:
        """For each pair of imbalance and centre: log densities, log prior, spread and centre."""
        assert self.response is not None
        imbalances, offsets = np.meshgrid(self.response.imbalances(0.01), np.arange(-2, 3.0))
        imbalances, offsets = imbalances.ravel(), offsets.ravel()
        centres = self.response.centre + CENTRE_SCATTER * offsets
        densities = self.response.densities(imbalances, centres)
        return np.log(densities).T, -(offsets**2), np.hypot(imbalances, self.response.sd), centres


def _spreads(
    counts: Floats, log_densities: Floats, log_prior: Floats, spreads: Floats, centres: Floats
) -> tuple[Floats, Floats, Floats]:
    posterior = softmax(counts @ log_densities + log_prior)
    spread = posterior @ spreads
    variance = posterior @ spreads**2 - spread**2
    variance += SPREAD_SCATTER**2 + (RELATIVE_SPREAD_SCATTER * spread) ** 2
    variance[counts.sum(axis=1) < FEWEST_SEGMENT_SNPS] = UNKNOWN
    return spread, variance, posterior @ centres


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
