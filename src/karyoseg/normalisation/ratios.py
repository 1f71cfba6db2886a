"""A sample's log2 ratios against a reference."""

import numpy as np

from karyoseg.intensities import Intensities
from karyoseg.normalisation.cnag import cnag_ratios
from karyoseg.normalisation.comparison import Comparison
from karyoseg.normalisation.genotypes import nearest_genotypes
from karyoseg.normalisation.huang import huang_ratios
from karyoseg.normalisation.options import NormaliseOptions
from karyoseg.normalisation.regression import curve, line, remove_patterns
from karyoseg.normalisation.summaries import Values, autosomal, median, zero_filled


def intensity_ratios(comparison: Comparison, options: NormaliseOptions) -> tuple[Values, str]:
    """The ratios, with the autosomes' median at 0 but for Huang's, and the method in words."""
    on_autosome = autosomal(comparison.probes)
    if options.ratios == "huang":
        return _huang(comparison), "Huang's method"
    if options.ratios == "cnag":
        ratios, best = cnag_ratios(comparison)
        method = f"CNAG's method, with the best {best}"
    else:
        gc = None if options.keep_gc_waves else comparison.gc
        ratios = comparison.values - comparison.centre - comparison.genotype_effect
        patterns = [*line(gc), *comparison.components, *array_patterns(comparison), *curve(gc)]
        ratios = remove_patterns(ratios, patterns, comparison.probes)
        known = {
            "genotype": comparison.baf is not None,
            "brightness": True,
            "fragment length": bool(comparison.fragment_lengths),
            "GC": gc is not None,
            "shared patterns": bool(comparison.components),
        }
        method = f"corrected for {', '.join(name for name in known if known[name])}"
    return ratios - np.float32(median(ratios[on_autosome])), method


def array_patterns(comparison: Comparison) -> list[Values]:
    """Each array has its own response to a probe's brightness and to its fragments' lengths."""
    patterns = curve(comparison.centre, knots=2)
    for lengths in comparison.fragment_lengths:
        patterns += curve(lengths)
        if np.isnan(lengths).any():  # the enzyme gives these probes no fragment
            patterns.append(np.isnan(lengths).astype(np.float32))
    return patterns


def dewaved_ratios(comparison: Comparison, options: NormaliseOptions) -> Values:
    """Ratios less whatever they share with the normals. Their level is kept."""
    gc = None if options.keep_gc_waves else comparison.gc
    ratios = comparison.values - zero_filled(comparison.at_probes("sex_levels"))
    patterns = [comparison.centre, *line(gc), *comparison.components, *curve(gc)]
    return remove_patterns(ratios, patterns, comparison.probes)


def _huang(comparison: Comparison) -> Values:
    sample, baf = comparison.sample, comparison.baf
    assert isinstance(sample, Intensities)
    genotypes = nearest_genotypes(np.full_like(sample.total, np.nan) if baf is None else baf)
    if sample.genotypes is not None:
        genotypes = np.where(sample.genotypes >= 0, sample.genotypes, genotypes)
    library = comparison.at_probes("huang")
    dose_line = comparison.reference.record.huang_line
    return huang_ratios(comparison.values, autosomal(sample.probes), genotypes, library, dose_line)
