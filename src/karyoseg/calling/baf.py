"""How a sample's B-allele frequencies respond to its alleles, learned without genotypes.

A stretch of SNPs is a mixture: homozygous ones in a shape that the platform sets, and heterozygous
ones in two normal bands at `centre - imbalance` and `centre + imbalance`. Their `spread`, the root
mean square distance from the centre, is measured well even where the two bands merge into one.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from karyoseg.jit import kernel
from karyoseg.segmentation.track import Fit, Floats, Indices

Bins = NDArray[np.uint8]

BINS = 100
NO_BAF = BINS
FEWEST_SNPS = 50
OUTLIER_SHARE = 0.005
USUAL_HETEROZYGOUS_SHARE = 0.3
# No genotyping array has so many heterozygous SNPs: the others were left out.
ONLY_HETEROZYGOUS = 0.8
# Homozygous SNPs lie at least this far from 0.5.
HOMOZYGOUS_DISTANCE = 0.12
# Homozygous SNPs nearer than this to 0 and 1 were put there by normalisation.
NORMALISED_GAP = 0.04
# Learning looks at so many stretches of so many SNPs, whatever the array's size.
STRETCHES, STRETCH_SNPS, ROUNDS = 192, 128, 10

VALUES = (np.arange(BINS) + 0.5) / BINS
# Bands run on past 0 and 1, where platforms clip them into the end bins.
_MARGIN = 20
_WIDE_VALUES = (np.arange(-_MARGIN, BINS + _MARGIN) + 0.5) / BINS


@dataclass(frozen=True, eq=False)
class BafResponse:
    centre: float
    sd: float
    heterozygous_share: float
    # The homozygous SNPs' share of each bin; None if the input leaves them out.
    homozygous: Floats | None

    @property
    def reach(self) -> float:
        """The imbalance of pure LOH: 0.5 on an ideal platform."""
        return 0.5 if self.homozygous is None else float(self.homozygous @ np.abs(VALUES - 0.5))

    @property
    def widest(self) -> float:
        """The spread of pure LOH."""
        return float(np.hypot(self.reach, self.sd))

    def spreads(self, step: float) -> Floats:
        """A grid from balance to pure LOH, in even steps of imbalance."""
        return np.append(np.hypot(np.arange(0, self.reach - step / 2, step), self.sd), self.widest)

    def bands(self, spreads: Floats, centres: Floats | float) -> Floats:
        """`[side, spread, bin]`: the share of all SNPs in the lower and the upper band."""
        means = centres + np.array([[-1], [1]]) * imbalance_of(spreads, self.sd)
        sds = np.minimum(spreads, self.sd)[:, None]
        wide = np.exp(-0.5 * np.minimum(((_WIDE_VALUES - means[..., None]) / sds) ** 2, 80))
        bands = wide[..., _MARGIN:-_MARGIN].copy()
        bands[..., 0] += wide[..., :_MARGIN].sum(axis=-1)
        bands[..., -1] += wide[..., -_MARGIN:].sum(axis=-1)
        return bands * (self.heterozygous_share / 2 / bands.sum(axis=-1, keepdims=True))

    def densities(self, spreads: Floats, centres: Floats | float) -> Floats:
        """`[spread, bin]`. At `widest` no SNP can be told from a homozygous one."""
        density = self.bands(spreads, centres).sum(axis=0)
        if self.homozygous is not None:
            density += (1 - self.heterozygous_share) * self.homozygous
            density[spreads >= self.widest - 1e-9] = self.homozygous
        return density + OUTLIER_SHARE / BINS

    def heterozygous_bins(self) -> NDArray[np.bool_]:
        """The bins, `NO_BAF` included, in which a normal sample's SNP is surely heterozygous."""
        balanced = np.array([self.sd])
        share = self.bands(balanced, self.centre).sum(axis=0) / self.densities(
            balanced, self.centre
        )
        return np.append(share[0] > 0.9, False)


def imbalance_of(spreads: Floats, sd: float) -> Floats:
    return np.sqrt(np.maximum(spreads**2 - sd**2, 0))


def learn_response(bins: Bins, homozygous_left_out: bool = False) -> BafResponse | None:
    """None if too few probes have BAF."""
    counts = _stretch_counts(bins)
    if counts.sum() < FEWEST_SNPS:
        return None
    if not homozygous_left_out:
        outer = (counts.sum(axis=0) + 0.01) * np.clip((np.abs(VALUES - 0.5) - 0.12) / 0.15, 0, 1)
        start = BafResponse(0.5, 0.05, USUAL_HETEROZYGOUS_SHARE, outer / outer.sum())
        response = _refine(start, counts)
        if response.heterozygous_share < ONLY_HETEROZYGOUS:
            return response
    return _refine(BafResponse(0.5, 0.05, 1.0, None), counts)


def _stretch_counts(bins: Bins) -> Floats:
    measured = bins[bins != NO_BAF]
    starts = np.arange(0, len(measured), max(STRETCH_SNPS, len(measured) // STRETCHES))
    cuts = np.minimum(np.column_stack([starts, starts + STRETCH_SNPS]).ravel(), len(measured))
    return count_bins(measured, cuts)[::2] if len(cuts) else np.zeros((0, BINS))


def _refine(response: BafResponse, counts: Floats) -> BafResponse:
    """Expectation-maximisation, with one unknown imbalance in each stretch."""
    for _ in range(ROUNDS):
        spreads = response.spreads(0.025)
        imbalances = imbalance_of(spreads, response.sd)
        densities = response.densities(spreads, response.centre)
        scores = counts @ np.log(densities).T
        # Favouring balance settles whether a band is one wide or two narrow ones.
        scores[:, 0] += 2
        expected = softmax(scores).T @ counts / densities
        bands = response.bands(spreads, response.centre) * expected
        if response.homozygous is not None:
            bands[:, -1] = 0
            expected[:-1] *= 1 - response.heterozygous_share
            shape = expected.sum(axis=0) * response.homozygous + 0.01
            shape *= np.abs(VALUES - 0.5) > HOMOZYGOUS_DISTANCE
            snps = (expected[:-1] * densities[:-1]).sum() / (1 - response.heterozygous_share)
            share = (bands.sum() + 10 * USUAL_HETEROZYGOUS_SHARE) / (snps + 10)
            response = replace(response, heterozygous_share=share, homozygous=shape / shape.sum())
        # Only bands clear of the homozygous SNPs and of clipping show their centre and width.
        bands *= (imbalances < 0.55 * response.reach)[:, None]
        if bands.sum() >= 10:
            residuals = VALUES - np.array([[-1], [1]])[..., None] * imbalances[:, None]
            centre = np.average(residuals, weights=bands)
            sd = np.sqrt(np.average((residuals - centre) ** 2, weights=bands))
            response = replace(response, centre=float(centre), sd=max(float(sd), 1 / BINS))
    return response


def softmax(scores: Floats) -> Floats:
    """Log likelihoods to probabilities, along the last axis."""
    weights = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), -80))
    return weights / weights.sum(axis=-1, keepdims=True)


def bin_baf(baf: NDArray[np.float32], rows: Indices, fit: Fit | None = None) -> Bins:
    """The bin of each of a track's probes. With its `fit`, BAF is first freed of the level."""
    baf = np.require(baf, np.float32, ["C", "W"])
    bins = _bin_baf(baf, rows, np.array([0, len(rows)]), np.ones(1))
    if fit is None or (dilutions := _dilutions(bins, fit)) is None:
        return bins
    return _bin_baf(baf, rows, fit.cuts, dilutions)


def _dilutions(bins: Bins, fit: Fit) -> Floats | None:
    """Each segment's ratio of background to signal, over the sample's usual one.

    On raw Affymetrix signals the absent allele's background counts for more where there is less
    DNA, which would pass for imbalance. Normalised BAF shows none of this, and is left alone.
    """
    counts = count_bins(bins, fit.cuts)
    inwards = (counts + counts[:, ::-1])[:, : BINS // 2]
    snps = inwards.sum(axis=1)
    if np.count_nonzero(snps >= FEWEST_SNPS) < 2:
        return None
    # The outer half of a segment's SNPs is homozygous, whatever its copies.
    outer = np.diff(np.minimum(inwards.cumsum(axis=1), snps[:, None] / 2), prepend=0)
    gaps = outer @ VALUES[: BINS // 2] / np.maximum(snps / 2, 1)
    weights = snps * (snps >= FEWEST_SNPS)
    deficits = np.clip(np.average(fit.levels, weights=weights) - fit.levels, -1, 1)
    gap = np.average(gaps, weights=weights)
    if gap < NORMALISED_GAP or np.average(gaps > 0.25, weights=weights) > 0.1:
        return None
    slope = np.average(deficits * np.log2(np.maximum(gaps, 0.01) / gap), weights=weights)
    slope /= np.average(deficits**2, weights=weights) + 1e-3
    # Background alone gives a slope of 1, less what LOH hides.
    return 2 ** (np.clip(1.5 * slope, 0, 1) * deficits)


@kernel
def _bin_baf(baf: NDArray[np.float32], rows: Indices, cuts: Indices, dilutions: Floats) -> Bins:
    bins = np.empty(len(rows), np.uint8)
    for segment in range(len(dilutions)):
        excess = dilutions[segment] - 1
        for probe in range(cuts[segment], cuts[segment + 1]):
            value = baf[rows[probe]]
            side = min(max(2 * value - 1, -1), 1)
            shift = side * excess * (1 - abs(side)) / (2 + 2 * excess * abs(side))
            # Balanced SNPs have no absent allele, so the shift fades out towards 0.5.
            place = (value + shift * min((side / 0.4) ** 2, 1)) * BINS
            bins[probe] = int(min(max(place, 0), BINS - 1)) if -1 < value < 2 else NO_BAF
    return bins


@kernel
def _count_bins(bins: Bins, cuts: Indices, counts: Floats) -> None:
    for segment in range(len(cuts) - 1):
        for probe in range(cuts[segment], cuts[segment + 1]):
            counts[segment, bins[probe]] += 1


def count_bins(bins: Bins, cuts: Indices) -> Floats:
    """`[segment, bin]`: each segment's histogram."""
    counts = np.zeros((len(cuts) - 1, BINS + 1))
    _count_bins(bins, cuts, counts)
    return counts[:, :BINS]
