"""Keep bad arrays, and the variants of good ones, out of a reference."""

from dataclasses import replace

import numpy as np

from karyoseg.errors import KaryosegError
from karyoseg.normalisation.panel import Normal, Panel
from karyoseg.normalisation.regression import DIFFERENCES_PER_PATTERN, curve, steps_without
from karyoseg.normalisation.summaries import (
    Indices,
    Mask,
    Values,
    autosomal,
    block_means,
    block_starts,
    column_medians,
    mean_of,
    noise,
    spread,
    thinned,
    zero_filled,
)

# An array is screened out beyond these: noise against the typical array's, share of probes missing
# above the typical array's, and share of the autosomes away from two copies.
MOST_NOISE, MOST_MISSING, MOST_ABERRANT = 1.6, 0.2, 0.1
# A block of probes is a variant when it departs by this many SDs, and by this much in log2.
_VARIANT_SDS, _LEAST_VARIANT = 4.0, 0.12
_WHOLE_CHROMOSOME = 1 << 40
_WIDTHS = (4, 16, 64, 256, 1024, _WHOLE_CHROMOSOME)


def reject_bad_arrays(panel: Panel) -> None:
    """Copies, empty and flat arrays, and then the noisiest for as long as it stands out."""
    rows = panel.sketch_rows()
    missing = np.isnan(panel.values(rows)).mean(axis=1)
    seen: dict[str, str] = {}
    for normal, share in zip(list(panel.normals), missing, strict=True):
        original = seen.setdefault(normal.record.digest, normal.record.name)
        if share > np.median(missing) + MOST_MISSING or share == 1:
            _reject(panel, normal, f"{share:.0%} of its probes are missing")
        elif not noise(normal.values[rows].astype(np.float32)) > 0:
            _reject(panel, normal, "its values are constant")
        elif original != normal.record.name:
            _reject(panel, normal, f"it is a copy of {original}")
    patterns = _correctable(panel, rows)
    while True:
        noises = _noises(_own_part(panel, panel.values(rows)), patterns)
        for normal, value in zip(panel.normals, noises, strict=True):
            normal.record = replace(
                normal.record, noise=round(float(value), 4) if value > 0 else None
            )
        worst, typical = int(np.argmax(noises)), np.quantile(noises, 0.5, method="lower")
        if not noises[worst] > MOST_NOISE * typical:
            return
        reason = f"its noise is {noises[worst]:.2f}, where {typical:.2f} is typical"
        _reject(panel, panel.normals[worst], reason)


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


def mask_variants(panel: Panel, *, reject_aberrant: bool) -> None:
    """Blank each normal where it seems not to have two copies, so that a sample with the same
    change keeps it. Ratios show this by themselves; intensities only against other normals."""
    if panel.kind == "intensities" and len(panel.normals) == 1:
        return
    probes = panel.probes
    widths = (1, *_WIDTHS) if panel.kind == "ratios" else _WIDTHS
    starts = [block_starts(probes.offsets, width) for width in widths]
    means = [block_means(normal.values, starts) for normal in panel.normals]
    sizes = [np.diff(first, append=len(probes)) for first in starts]
    on_autosome = autosomal(probes)
    flags = [
        _variant_blocks(panel, [row[scale] for row in means], on_autosome[first])
        for scale, first in enumerate(starts)
    ]
    del means
    weights = [size * on_autosome[first] for size, first in zip(sizes, starts, strict=True)]
    aberrant = [
        max(weight[flag[index]].sum() for flag, weight in zip(flags, weights, strict=True))
        / on_autosome.sum()
        for index in range(len(panel.normals))
    ]
    inner = [~np.isin(first[1:], probes.offsets) for first in starts]
    masks = {}
    for index, normal in enumerate(list(panel.normals)):
        if reject_aberrant and aberrant[index] > MOST_ABERRANT:
            _reject(panel, normal, f"{aberrant[index]:.0%} of it seems not to have two copies")
            continue
        mask = np.zeros(len(probes), bool)
        for flag, size, joined, width in zip(flags, sizes, inner, widths, strict=True):
            mask |= np.repeat(_widened(flag[index], joined) if width > 1 else flag[index], size)
        masks[normal] = np.flatnonzero(mask)
    _blank(panel, masks)


def _widened(flag: Mask, joined: Mask) -> Mask:
    """A variant's ends lie in the neighbouring blocks of its chromosome."""
    wide = flag.copy()
    wide[1:] |= flag[:-1] & joined
    wide[:-1] |= flag[1:] & joined
    return wide


def _blank(panel: Panel, masks: dict[Normal, np.ndarray]) -> None:
    """Intensities need some normal at every probe; ratios can do without."""
    left = np.zeros(len(panel.probes), np.int32)
    for normal, rows in masks.items():
        usable = np.isfinite(normal.values)
        usable[rows] = False
        left += usable
    for normal, rows in masks.items():
        blanked = rows if panel.kind == "ratios" else rows[left[rows] > 0]
        normal.values[blanked] = np.nan
        normal.record = replace(normal.record, variant_share=round(len(blanked) / len(left), 5))


def _variant_blocks(panel: Panel, means: list[np.ndarray], on_autosome: Mask) -> Mask:
    """Normals x blocks: far from two copies, either plainly or once shared waves are removed."""
    columns = thinned(np.flatnonzero(on_autosome), 10_000)
    sample = _own_part(panel, np.array([row[columns] for row in means], np.float32))
    limits = _limits(sample)
    without_waves = _wave_filter(np.clip(zero_filled(sample), -limits, limits))
    calm_limits = _limits(without_waves @ zero_filled(sample))
    flags = np.empty((len(means), len(on_autosome)), bool)
    for chunk in panel.chunks(len(on_autosome)):
        levels = np.array([row[chunk] for row in means], np.float32)
        if panel.kind == "intensities":
            # Between two equal camps, the one nearer the array's average has two copies.
            tie_break = np.zeros((1 - len(levels) % 2, levels.shape[1]), np.float32)
            levels -= column_medians(np.vstack([levels, tie_break]))
        plain = np.abs(levels) > limits
        calm = np.abs(without_waves @ zero_filled(levels))
        # One normal's variant leaks into the others' filtered levels, so only the largest counts.
        flags[:, chunk] = plain | ((calm > calm_limits) & (calm > 0.5 * calm.max(axis=0)))
    return flags


def _limits(departures: Values) -> Values:
    """A column of limits. Neighbours' differences cap the SD, which aberrations would inflate."""
    sds = [np.fmin(spread(row), 2 * noise(row)) for row in departures]
    return np.fmax(_VARIANT_SDS * np.array(sds, np.float32), _LEAST_VARIANT)[:, None]


def _wave_filter(departures: Values) -> Values:
    """A matrix that takes from each normal what the others predict through the main waves."""
    count, blocks = departures.shape
    waves = min(count // 3, 3) if blocks > 100 else 0
    if waves == 0:
        return np.zeros((count, count), np.float32)
    axes = np.linalg.eigh(departures @ departures.T)[1][:, -waves:]
    rest = np.eye(count) - axes @ axes.T
    return (rest / np.maximum(np.diag(rest), 0.5)[:, None]).astype(np.float32)


def _own_part(panel: Panel, values: Values) -> Values:
    """Ratios as they are; intensities less the mean of the other normals."""
    if panel.kind == "ratios":
        return values
    filled, measured = zero_filled(values), np.isfinite(values)
    return values - mean_of(filled.sum(axis=0) - filled, measured.sum(axis=0) - measured)


def _reject(panel: Panel, normal: Normal, reason: str) -> None:
    panel.normals.remove(normal)
    panel.rejected.append(replace(normal.record, rejected=reason))
    if not panel.normals:
        reasons = "; ".join(f"{record.name}: {record.rejected}" for record in panel.rejected[:5])
        raise KaryosegError(f"No array is fit to serve as a normal. {reasons}.")
