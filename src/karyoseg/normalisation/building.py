"""From normal arrays to a reference."""

from collections.abc import Iterable, Mapping

import numpy as np

from karyoseg.normalisation import huang
from karyoseg.normalisation.clusters import fit_clusters, typical_clusters
from karyoseg.normalisation.genotype_effects import centres_and_effects, genotype_means, learn_prior
from karyoseg.normalisation.genotypes import (
    b_allele_frequencies,
    genotype_effect,
    nearest_genotypes,
)
from karyoseg.normalisation.panel import Panel, Sample, gather
from karyoseg.normalisation.reference import Record, Reference, probe_arrays
from karyoseg.normalisation.screening import reject_bad_arrays, reject_tumours
from karyoseg.normalisation.sexes import even_out_sexes
from karyoseg.normalisation.summaries import (
    Values,
    autosomal,
    block_means,
    block_starts,
    column_means,
    thinned,
    zero_filled,
)
from karyoseg.normalisation.variants import mask_variants
from karyoseg.profile import Sex

MOST_COMPONENTS = 12
# Waves are judged on the means of this many probes.
_WAVE_PROBES = 16
# A SNP this near to AB, as a share of the way to AA or BB, is surely heterozygous.
_SURELY_AB = 0.25

Arrays = dict[str, np.ndarray]


def make_reference(
    normals: Iterable[Sample], sexes: Mapping[str, Sex] | None = None, *, matched: bool = False
) -> Reference:
    """A reference in memory. A `matched` normal is kept however aberrant it is."""
    panel = gather(normals, sexes or {})
    reject_bad_arrays(panel)
    if not matched:
        reject_tumours(panel)
    on_autosome, rows = autosomal(panel.probes), panel.sketch_rows()
    raw = panel.kind == "intensities"
    offset, separation = typical_clusters(panel.alleles(rows)) if raw else (0.0, 0.5)
    reach = _SURELY_AB * separation
    dosage = even_out_sexes(panel, (offset - reach, offset + reach))
    mask_variants(panel)

    arrays = probe_arrays(panel.probes)
    arrays["counts"] = np.zeros(len(panel.probes), np.int16)
    for normal in panel.normals:
        arrays["counts"] += np.isfinite(normal.values)
    line = huang.PUBLISHED_LINE
    if raw:
        scales = np.array([huang.mean_and_sd(n.values, on_autosome) for n in panel.normals])
        line = huang.dose_line(dosage.one_copy, float(scales[:, 1].mean()))
        arrays |= _centre_intensities(panel, (offset, separation), scales.astype(np.float32))
        departures = [normal.alleles for normal in panel.normals if normal.alleles is not None]
    else:
        arrays |= {"centre": _centre_ratios(panel), "sex_levels": dosage.levels}
        departures = [normal.values for normal in panel.normals]
    arrays |= _principal_components(panel, departures)
    arrays |= {"sketch_rows": rows, "sketch": panel.values(rows).astype(np.float16)}
    arrays |= {f"normal-{index}": normal.values for index, normal in enumerate(panel.normals)}
    if panel.fragment_lengths is not None:
        arrays["fragment_lengths"] = panel.fragment_lengths
    records = sorted([n.record for n in panel.normals] + panel.rejected, key=lambda n: n.name)
    probes = panel.probes
    record = Record(panel.kind, panel.chip, probes.build, probes.chromosomes, tuple(records), line)
    label = f"the matched normal {records[0].name}" if matched else "the reference"
    return Reference(label, record, list(arrays), arrays.__getitem__)


def _centre_ratios(panel: Panel) -> Values:
    """The mean of each probe, which is taken from the normals' values."""
    centre = np.empty(len(panel.probes), np.float32)
    for chunk in panel.chunks(len(centre)):
        centre[chunk] = column_means(panel.values(chunk))
    for normal in panel.normals:
        normal.values -= centre
    return centre


def _centre_intensities(panel: Panel, typical: tuple[float, float], scales: Values) -> Arrays:
    """Each probe's centre, which is taken from the normals' values, and what its genotypes do.

    To spare memory, the normals' `alleles` then hold those values less the genotypes' effects.
    """

    def alleles_at(rows: slice | np.ndarray) -> tuple[Values, Values]:
        contrasts = panel.alleles(rows)
        clusters = fit_clusters(contrasts, typical)
        return clusters, b_allele_frequencies(contrasts, clusters)

    rows, size = panel.sketch_rows(), len(panel.probes)
    clusters, baf = alleles_at(rows)
    prior = learn_prior(panel.values(rows), nearest_genotypes(baf), clusters[1] - typical[0])
    arrays = {name: np.empty((3, size), np.float16) for name in ("clusters", "effects", "huang")}
    centre = np.empty(size, np.float32)
    for chunk in panel.chunks(size):
        values, (clusters, baf) = panel.values(chunk), alleles_at(chunk)
        genotypes = nearest_genotypes(baf)
        centre[chunk], effects = centres_and_effects(
            *genotype_means(values, genotypes), clusters[1] - typical[0], prior
        )
        standardised = (values - scales[:, :1]) / scales[:, 1:]
        arrays["huang"][:, chunk] = huang.library_means(*genotype_means(standardised, genotypes))
        arrays["clusters"][:, chunk], arrays["effects"][:, chunk] = clusters, effects
        values -= centre[chunk]
        corrected = values - genotype_effect(baf, effects)
        for normal, plain, rest in zip(panel.normals, values, corrected, strict=True):
            assert normal.alleles is not None
            normal.values[chunk], normal.alleles[chunk] = plain, rest
    return arrays | {"centre": centre}


def _principal_components(panel: Panel, departures: list[np.ndarray]) -> Arrays:
    """The main patterns of the normals about their centre, in probes and in waves alike."""
    count = len(departures)
    starts = block_starts(panel.probes.offsets, _WAVE_PROBES)
    blocks = thinned(np.flatnonzero(autosomal(panel.probes)[starts]), 20_000)
    rows = panel.sketch_rows()
    waves = _similarities([block_means(row, [starts])[0][blocks] for row in departures])
    grain = _similarities([row[rows] for row in departures])
    loadings = np.linalg.eigh(waves + grain)[1][:, ::-1][:, : min(count - 1, MOST_COMPONENTS)]
    loadings = (loadings @ np.linalg.eigh(loadings.T @ waves @ loadings)[1][:, ::-1]).T
    # Rounded and given a sign, so that the file does not depend on the linear-algebra library.
    loadings *= np.sign(loadings[np.arange(len(loadings)), np.abs(loadings).argmax(axis=1)])[
        :, None
    ]
    loadings = loadings.round(4).astype(np.float32)
    components = np.empty((len(loadings), len(panel.probes)), np.float16)
    for chunk in panel.chunks(len(panel.probes)):
        values = zero_filled(np.array([row[chunk] for row in departures], np.float32))
        components[:, chunk] = np.einsum("kn,np->kp", loadings, values)
    return {"components": components, "loadings": loadings}


def _similarities(rows: list[np.ndarray]) -> np.ndarray:
    """The normals' covariance, scaled to a trace of 1."""
    values = zero_filled(np.array(rows, np.float32)).astype(np.float64)
    products = values @ values.T
    return products / (np.trace(products) or 1)
