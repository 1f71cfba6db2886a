"""Each SNP's three genotype clusters, and B-allele frequencies from them.

A SNP's contrast, log2(B / A), is `offset + separation * (copies of B - 1)`, give or take. Priors
on the offset and the separation fill in the clusters that no normal array shows.
"""

import numpy as np

from karyoseg.intensities import Intensities
from karyoseg.normalisation.summaries import Values

_WIDEST_CONTRAST = 8.0


def contrasts(array: Intensities) -> Values:
    if array.b_allele is None:
        return np.full(len(array.total), np.nan, np.float32)
    with np.errstate(divide="ignore", invalid="ignore"):
        contrast = np.log2(array.b_allele / (array.total - array.b_allele))
    return np.clip(contrast, -_WIDEST_CONTRAST, _WIDEST_CONTRAST)


def b_allele_frequencies(contrast: Values, clusters: Values) -> Values:
    """0, 0.5 and 1 at the clusters' centres, and linear in the B allele's share between them."""
    share = _share(contrast)
    aa, ab, bb = _share(clusters)
    width = np.where(share < ab, ab - aa, bb - ab)
    return np.clip(0.5 + 0.5 * (share - ab) / np.maximum(width, 1e-3), 0, 1)


def nearest_genotypes(baf: Values) -> np.ndarray:
    """Copies of the B allele. A probe that is no SNP has one class, numbered as AB is."""
    return np.rint(2 * np.nan_to_num(baf, nan=0.5)).astype(np.int8)


def genotype_effect(baf: Values, effects: Values) -> Values:
    """What the alleles do to a SNP's log2 total, between the `effects` of AA, AB and BB."""
    lean = 2 * np.nan_to_num(baf, nan=0.5) - 1
    aa, ab, bb = effects
    return ab + np.abs(lean) * (np.where(lean < 0, aa, bb) - ab)


def _share(contrast: Values) -> Values:
    return 1 / (1 + np.exp2(-contrast))
