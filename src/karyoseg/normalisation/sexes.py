"""Bring normals of either sex to two copies of X and one of Y."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from karyoseg.genome.builds import load_genome
from karyoseg.normalisation.panel import Panel
from karyoseg.normalisation.summaries import Indices, Values, column_medians, median, thinned
from karyoseg.profile import ProbeMap, Sex

# What one copy of two does to a log2 intensity, for references that lack one sex. It is the
# distance between the male and female X on SNP 6.0 arrays.
USUAL_ONE_COPY = -0.55
# Levels of X this far apart are of different sexes.
_SEX_GAP = 0.3
# Without genotypes or that to go by, a lower X is male. Raw X probes are a little dim in any case.
_MALE_X_BELOW = {"intensities": -0.4, "ratios": -0.15}
# A male X shows less than this share of the autosomes' heterozygosity.
_MALE_HETEROZYGOSITY = 0.35
_FEWEST_SNPS = 50
# A "male" whose Y is this far below the others' has lost it, or is 45,X.
_ABSENT_Y = 0.6
# The first pseudoautosomal region ends near here in every human build.
_USUAL_PAR_END = 2_700_000

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Dosage:
    # The male X less the female X, if both were seen.
    one_copy: float | None
    # For ratios: the input's level at two copies of X and one of Y; 0 elsewhere.
    levels: Values


def even_out_sexes(panel: Panel, heterozygous: tuple[float, float]) -> Dosage:
    """Record each normal's sex, lift the males' X, and drop the females' Y.

    `heterozygous` is the range of `Normal.alleles` that is sure to be AB.
    """
    x_rows, y_rows = _x_outside_par(panel.probes), np.flatnonzero(panel.probes.on("Y"))
    x_levels = _levels(panel, x_rows)
    trusted = _decide_sexes(panel, x_rows, x_levels, heterozygous)
    male = np.array([normal.record.sex == "male" for normal in panel.normals])
    male_x, female_x = median(x_levels[trusted & male]), median(x_levels[trusted & ~male])
    one_copy = male_x - female_x
    y_levels = np.where(trusted & male, _levels(panel, y_rows), np.nan)
    has_y = y_levels > np.fmax.reduce(y_levels) - _ABSENT_Y
    levels = np.zeros(len(panel.probes), np.float32)
    if panel.kind == "ratios":
        male_y = median(y_levels[has_y])
        levels[x_rows], levels[y_rows] = np.nan_to_num([female_x, male_y])
    else:
        male_x, female_x, male_y = USUAL_ONE_COPY if np.isnan(one_copy) else one_copy, 0.0, 0.0
    for index, normal in enumerate(panel.normals):
        normal.values[x_rows] -= (male_x if male[index] else female_x) if trusted[index] else np.nan
        normal.values[y_rows] -= male_y if has_y[index] else np.nan
    return Dosage(None if np.isnan(one_copy) else one_copy, levels)


def _x_outside_par(probes: ProbeMap) -> Indices:
    first, last = load_genome(probes.build, genes=False).x_outside_par or (_USUAL_PAR_END, np.inf)
    return np.flatnonzero(probes.on("X") & (probes.positions >= first) & (probes.positions <= last))


def _levels(panel: Panel, rows: Indices) -> np.ndarray:
    """Each normal's level, compared probe by probe, since probes differ far more than sexes."""
    values = panel.values(thinned(rows, 5_000))
    usual = column_medians(values)
    return np.array([median(row - usual) for row in values]) + median(usual)


def _decide_sexes(
    panel: Panel, x_rows: Indices, x_levels: np.ndarray, heterozygous: tuple[float, float]
) -> np.ndarray:
    """Fill in the sexes not stated, and say whose sex chromosomes can be used."""
    on_x, elsewhere = (
        _heterozygosity(panel.alleles(rows), heterozygous)
        for rows in (thinned(x_rows, 5_000), panel.sketch_rows())
    )
    split = _split(x_levels)
    trusted = np.ones(len(x_levels), bool)
    for index, normal in enumerate(panel.normals):
        level, record = x_levels[index], normal.record
        if np.isnan(level):
            continue
        evident: Sex | None = None
        if elsewhere[index] > 0 and np.isfinite(on_x[index]):
            evident = "male" if on_x[index] < _MALE_HETEROZYGOSITY * elsewhere[index] else "female"
        elif split is not None:
            evident = "male" if level < split else "female"
        if record.sex is None:
            likely: Sex = "male" if level < _MALE_X_BELOW[panel.kind] else "female"
            normal.record = replace(record, sex=evident or likely)
        elif evident not in (None, record.sex):
            log.warning(
                "%s is stated to be %s, but its X looks %s", record.name, record.sex, evident
            )
            trusted[index] = False
    return trusted if trusted.any() else ~trusted


def _split(levels: np.ndarray) -> float | None:
    """The level that parts two groups, if there are two."""
    ordered = np.sort(levels[np.isfinite(levels)])
    gaps = np.diff(ordered)
    wide = np.flatnonzero(gaps > _SEX_GAP)
    if len(wide) == 0:
        return None
    # Of several gaps, the one that parts the most pairs.
    gap = wide[np.argmax((wide + 1) * (len(ordered) - wide - 1))]
    return float(ordered[gap] + gaps[gap] / 2)


def _heterozygosity(alleles: Values, heterozygous: tuple[float, float]) -> np.ndarray:
    snps = np.isfinite(alleles).sum(axis=1)
    inside = ((alleles > heterozygous[0]) & (alleles < heterozygous[1])).sum(axis=1)
    return inside / np.where(snps >= _FEWEST_SNPS, snps, np.nan)
