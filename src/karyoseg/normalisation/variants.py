"""Keep the normals' own gains and losses out of a reference."""

from dataclasses import replace

import numpy as np

from karyoseg.normalisation.panel import Normal, Panel
from karyoseg.normalisation.summaries import (
    Mask,
    Values,
    autosomal,
    block_means,
    block_starts,
    column_medians,
    less_others,
    noise,
    spread,
    thinned,
    zero_filled,
)

# A block of probes is a variant when it departs by this many SDs, and by its width's least height
# in log2. Short variants are in every cell; long ones may be mosaic, or a trace of the tumour.
_VARIANT_SDS = 4.0
_WHOLE_CHROMOSOME = 1 << 40
_LEAST_HEIGHTS = dict.fromkeys((1, 4, 8, 16, 32, 64), 0.2) | dict.fromkeys(
    (256, 1024, _WHOLE_CHROMOSOME), 0.08
)


def mask_variants(panel: Panel) -> None:
    """Blank each normal where it seems not to have two copies, so that a sample with the same
    change keeps it. Ratios show this by themselves; intensities only against other normals."""
    if panel.kind == "intensities" and len(panel.normals) == 1:
        return
    probes = panel.probes
    # A lone intensity stands out for its genotype more often than for its copies.
    widths = [width for width in _LEAST_HEIGHTS if width > 1 or panel.kind == "ratios"]
    starts = [block_starts(probes.offsets, width) for width in widths]
    means = [block_means(normal.values, starts) for normal in panel.normals]
    sizes = [np.diff(first, append=len(probes)) for first in starts]
    on_autosome = autosomal(probes)
    flags = [
        _variant_blocks(
            panel, [row[scale] for row in means], on_autosome[first], _LEAST_HEIGHTS[width]
        )
        for scale, (first, width) in enumerate(zip(starts, widths, strict=True))
    ]
    del means
    inner = [~np.isin(first[1:], probes.offsets) for first in starts]
    masks = {}
    for index, normal in enumerate(panel.normals):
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


def _variant_blocks(panel: Panel, means: list[np.ndarray], on_autosome: Mask, least: float) -> Mask:
    """Normals x blocks: where a normal is far from the others, plainly or once shared waves are
    removed; and for ratios, where it or the normals' median is far from 0."""
    columns = thinned(np.flatnonzero(on_autosome), 10_000)
    sample = np.array([row[columns] for row in means], np.float32)
    level_limits, usual_limit = _limits(sample, least), _limits(column_medians(sample)[None], least)
    departures = less_others(sample)
    limits = _limits(departures, least)
    without_waves = _wave_filter(np.clip(zero_filled(departures), -limits, limits))
    calm_limits = _limits(without_waves @ zero_filled(departures), least)
    flags = np.zeros((len(means), len(on_autosome)), bool)
    for chunk in panel.chunks(len(on_autosome)):
        levels = np.array([row[chunk] for row in means], np.float32)
        usual = usual_levels(levels)
        if panel.kind == "ratios":
            flags[:, chunk] = (np.abs(levels) > level_limits) | (np.abs(usual) > usual_limit)
        levels -= usual
        calm = np.abs(without_waves @ zero_filled(less_others(levels)))
        # One normal's variant leaks into the others' filtered levels, so only the largest count.
        calm_flags = (calm > calm_limits) & (calm > 0.5 * calm.max(axis=0))
        apart = (np.abs(levels) > limits) | calm_flags
        flags[:, chunk] |= apart | _fellow_carriers(levels, apart, limits)
    return flags


def usual_levels(levels: Values) -> Values:
    """Medians over the normals. Of two equal camps, the one nearer its arrays' average wins."""
    tie_break = np.zeros((1 - len(levels) % 2, levels.shape[1]), np.float32)
    return column_medians(np.vstack([levels, tie_break]))


def _fellow_carriers(levels: Values, flags: Mask, limits: Values) -> Mask:
    """Where one normal has a variant, others need less evidence of the same one."""
    columns = np.flatnonzero(flags.any(axis=0))
    levels, carriers = levels[:, columns], flags[:, columns]
    rest = column_medians(np.where(carriers, np.nan, levels))
    height = column_medians(np.where(carriers, levels, np.nan)) - rest
    towards = (levels - rest) * np.sign(height)
    fellows = np.zeros_like(flags)
    fellows[:, columns] = towards > np.maximum(np.abs(height), limits) / 2
    return fellows


def _limits(departures: Values, least: float) -> Values:
    """A column of limits. Neighbours' differences cap the SD, which aberrations would inflate."""
    sds = [np.fmin(spread(row), 2 * noise(row)) for row in departures]
    return np.fmax(_VARIANT_SDS * np.array(sds, np.float32), least)[:, None]


def _wave_filter(departures: Values) -> Values:
    """A matrix that takes from each normal what the others predict through the main waves."""
    count, blocks = departures.shape
    waves = min((count - 3) // 3, 3) if blocks > 100 else 0
    if waves <= 0:
        return np.zeros((count, count), np.float32)
    axes = np.linalg.eigh(departures @ departures.T)[1][:, -waves:]
    rest = np.eye(count) - axes @ axes.T
    return (rest / np.maximum(np.diag(rest), 0.5)[:, None]).astype(np.float32)
