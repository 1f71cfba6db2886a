"""Learn how far each SNP's total intensity depends on its genotype.

One allele's probes are often brighter than the other's. A SNP's effects are shrunk towards what
the chip shows as a whole, the more so the fewer normals have the genotype.
"""

from dataclasses import dataclass

import numpy as np

from karyoseg.normalisation.summaries import Values, column_means, mean_of, zero_filled

_DOSE = np.array([-1, 0, 1], np.float32)[:, None]


@dataclass(frozen=True)
class EffectPrior:
    # What homozygosity adds, and what a B allele adds for each unit of the SNP's offset.
    homozygous: float
    per_offset: float
    # The variance of a SNP's own effects about those, as a share of the noise's.
    variance_ratio: float

    def means(self, offsets: Values) -> Values:
        slopes = np.float32(self.per_offset) * zero_filled(offsets)
        return np.float32(self.homozygous) * np.abs(_DOSE) + _DOSE * slopes


def genotype_means(values: Values, genotypes: np.ndarray) -> tuple[Values, np.ndarray]:
    """The means and counts of AA, AB and BB (rows) for each column of normals x probes."""
    filled, measured = zero_filled(values), np.isfinite(values)
    members = [measured & (genotypes == genotype) for genotype in range(3)]
    counts = np.array([member.sum(axis=0, dtype=np.float32) for member in members])
    return mean_of(np.array([(filled * member).sum(axis=0) for member in members]), counts), counts


def learn_prior(values: Values, genotypes: np.ndarray, offsets: Values) -> EffectPrior:
    """By regression within SNPs, and then a one-way analysis of variance of what is left."""
    snps = np.isfinite(offsets)
    values, genotypes, offsets = values[:, snps], genotypes[:, snps], offsets[snps]
    dose = np.where(np.isfinite(values), genotypes - 1, np.nan).astype(np.float32)
    within = [
        zero_filled(term - column_means(term)).astype(np.float64)
        for term in (values, np.abs(dose), dose * offsets)
    ]
    design = np.array(within[1:]).reshape(2, -1)
    # The ridge keeps an effect at 0 if next to no SNP shows two genotypes.
    slopes = np.linalg.solve(design @ design.T + np.eye(2), design @ within[0].ravel())
    rest = within[0] - slopes[0] * within[1] - slopes[1] * within[2]
    means, counts = genotype_means(np.where(np.isfinite(values), rest, np.nan), genotypes)
    between = np.nansum(counts * means**2)
    totals, classes = counts.sum(axis=0), (counts > 0).sum(axis=0)
    freedom = (totals - classes).sum()
    information = (totals - (counts**2).sum(axis=0) / np.maximum(totals, 1)).sum()
    ratio = 0.0
    if min(freedom, information) > 0 and (noise := ((rest**2).sum() - between) / freedom) > 0:
        ratio = max((between / noise - np.maximum(classes - 1, 0).sum()) / information, 0.0)
    return EffectPrior(float(slopes[0]), float(slopes[1]), float(ratio))


def centres_and_effects(
    means: Values, counts: np.ndarray, offsets: Values, prior: EffectPrior
) -> tuple[Values, Values]:
    """Best linear predictions of each probe's centre and of its three genotypes' effects."""
    expected = prior.means(offsets)
    departures = zero_filled(means - expected)
    weights = counts / (1 + prior.variance_ratio * counts)
    centres = mean_of((weights * departures).sum(axis=0), weights.sum(axis=0))
    own = prior.variance_ratio * weights * zero_filled(departures - centres)
    return centres, (expected + own).astype(np.float32)
