"""Keep bad arrays out of a reference."""

from dataclasses import replace

import numpy as np

from karyoseg.normalisation.panel import Panel
from karyoseg.normalisation.regression import DIFFERENCES_PER_PATTERN, curve, steps_without
from karyoseg.normalisation.summaries import (
    Indices,
    Values,
    autosomal,
    block_means,
    block_starts,
    column_medians,
    less_others,
    noise,
    spread,
)
from karyoseg.normalisation.variants import usual_levels

# An array is screened out beyond this many times the typical array's noise, or with this much more
# of its probes missing.
MOST_NOISE, MOST_MISSING = 1.6, 0.2
# It is no normal if over this share of its autosomes, in blocks, is this far from two copies.
MOST_ABERRANT, _BLOCK_PROBES, _ABERRANT_LOG2 = 0.1, 64, 0.2


def reject_bad_arrays(panel: Panel) -> None:
    """Copies, empty and flat arrays, and then the noisiest for as long as it stands out."""
    rows = panel.sketch_rows()
    missing = np.isnan(panel.values(rows)).mean(axis=1)
    seen: dict[str, str] = {}
    for normal, share in zip(list(panel.normals), missing, strict=True):
        original = seen.setdefault(normal.record.digest, normal.record.name)
        if share > np.median(missing) + MOST_MISSING or share == 1:
            panel.reject(normal, f"{share:.0%} of its probes are missing")
        elif not noise(normal.values[rows].astype(np.float32)) > 0:
            panel.reject(normal, "its values are constant")
        elif original != normal.record.name:
            panel.reject(normal, f"it is a copy of {original}")
    patterns = _correctable(panel, rows)
    while True:
        values = panel.values(rows)
        noises = _noises(values if panel.kind == "ratios" else less_others(values), patterns)
        for normal, value in zip(panel.normals, noises, strict=True):
            normal.record = replace(
                normal.record, noise=round(float(value), 4) if value > 0 else None
            )
        worst, typical = int(np.argmax(noises)), np.quantile(noises, 0.5, method="lower")
        if not noises[worst] > MOST_NOISE * typical:
            return
        reason = f"its noise is {noises[worst]:.2f}, where {typical:.2f} is typical"
        panel.reject(panel.normals[worst], reason)


def reject_tumours(panel: Panel) -> None:
    """Arrays that are far from 0, if ratios, or from the other normals, if intensities."""
    starts = block_starts(panel.probes.offsets, _BLOCK_PROBES)
    sizes = np.diff(starts, append=len(panel.probes)) * autosomal(panel.probes)[starts]
    levels = np.array([block_means(n.values, [starts])[0] for n in panel.normals], np.float32)
    if panel.kind == "intensities":
        levels -= usual_levels(levels)
    for normal, row in zip(list(panel.normals), levels, strict=True):
        chance = 3 * (normal.record.noise or 0) / np.sqrt(np.maximum(sizes, 1))
        share = sizes[np.abs(row) > np.maximum(_ABERRANT_LOG2, chance)].sum() / sizes.sum()
        if share > MOST_ABERRANT:
            panel.reject(normal, f"{share:.0%} of it seems not to have two copies")


def _correctable(panel: Panel, rows: Indices) -> list[Values]:
    """An array is not bad for effects that normalisation will remove."""
    covariates = [] if panel.probes.gc is None else [panel.probes.gc[rows]]
    if panel.fragment_lengths is not None:
        covariates += list(panel.fragment_lengths[:, rows])
    if panel.kind == "intensities":
        covariates.append(column_medians(panel.values(rows)))
    return [pattern for covariate in covariates for pattern in curve(covariate)]


def _noises(departures: Values, patterns: list[Values]) -> np.ndarray:
    if len(patterns) * DIFFERENCES_PER_PATTERN > departures.shape[1]:
        patterns = []
    return np.array([spread(row) / 2**0.5 for row in steps_without(departures, patterns)])
