"""Clean a profile against the same person's normal."""

import logging
from dataclasses import replace

import numpy as np

from karyoseg.normalisation.alignment import align
from karyoseg.normalisation.summaries import Values, median
from karyoseg.profile import Profile

# Between one person's arrays next to no SNP goes from AA to BB; between strangers about 10% do.
_MOST_OPPOSITES = 0.03
_FEWEST_SNPS = 100

log = logging.getLogger(__name__)


def on_probes_of(sample: Profile, normal: Profile) -> Profile:
    alignment = align(sample.probes, normal.probes, sample.name, f"its normal {normal.name}")
    return replace(
        normal,
        probes=sample.probes,
        log2=alignment.take(normal.log2),
        baf=None if normal.baf is None else alignment.take(normal.baf),
        weights=None,
    )


def cleaned_baf(sample: Profile, normal: Profile) -> Values | None:
    """TumorBoost (Bengtsson et al. 2010) at the normal's heterozygous SNPs.

    Only the share of the normal's departure from 0.5 that the sample repeats is taken as bias, so
    frequencies that were already calibrated do not gain the normal's noise.
    """
    if sample.baf is None or normal.baf is None:
        return sample.baf
    ours, theirs = sample.baf - 0.5, normal.baf - 0.5
    both = np.isfinite(ours) & np.isfinite(theirs)
    homozygous_level = median(np.abs(theirs[np.abs(theirs) > 0.2]))
    heterozygous = both & (np.abs(theirs) < homozygous_level / 2)
    homozygous = both & (np.abs(theirs) > homozygous_level * 0.75)
    if min(heterozygous.sum(), homozygous.sum()) < _FEWEST_SNPS:
        return sample.baf
    opposite = np.mean(ours[homozygous] * np.sign(theirs[homozygous]) < -homozygous_level * 0.6)
    if opposite > _MOST_OPPOSITES:
        log.warning(
            "%s and its normal %s seem to be different people: %.0f%% of homozygous SNPs have the "
            "other allele. Check the sample sheet.",
            *(sample.name, normal.name, 100 * opposite),
        )
        return sample.baf
    baf, departure = sample.baf[heterozygous], theirs[heterozygous].astype(np.float64)
    shared = np.sum((baf - 0.5) * departure) / (np.sum(departure**2) or 1)
    centre = 0.5 + np.clip(shared, 0, 1) * departure
    cleaned = sample.baf.copy()
    cleaned[heterozygous] = np.where(
        baf < centre, 0.5 * baf / centre, 1 - 0.5 * (1 - baf) / (1 - centre)
    )
    return cleaned
