"""The chips of one sample, such as Xba and Hind, as one profile."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.profile import ProbeMap, Profile
from karyoseg.readers.placement import Places

# No chip counts for more than this many of another's probes, however quiet it looks.
_MOST_WEIGHT = 25


def combine_chips(name: str, chips: Sequence[Profile]) -> Profile:
    """Interleave the probes, with the chips brought to one level and weighted by their noise."""
    if len(chips) == 1:
        return replace(chips[0], name=name)
    builds = {chip.probes.build for chip in chips} - {None}
    if len(builds) > 1:
        sources = " and ".join(f"{chip.source} ({chip.probes.build})" for chip in chips)
        raise KaryosegError(f"The chips of {name} are on different builds: {sources}.")
    chips = sorted(chips, key=lambda chip: (-len(chip.probes), chip.source))
    probes, rows = _merged_map([chip.probes for chip in chips], next(iter(builds), None))
    sizes = [len(chip.probes) for chip in chips]
    offsets = np.array([_offset(chip, chips[0]) for chip in chips])
    offsets -= np.average(offsets, weights=sizes)
    log2 = np.concatenate([chip.log2 - offset for chip, offset in zip(chips, offsets, strict=True)])
    weights = np.repeat(_weights(chips), sizes)
    baf = _joined([chip.baf for chip in chips], sizes)
    return Profile(
        name,
        probes,
        log2[rows].astype(np.float32),
        None if baf is None else baf[rows],
        (weights / weights.mean())[rows].astype(np.float32),
        ", ".join(chip.source for chip in chips),
    )


def _merged_map(maps: list[ProbeMap], build: str | None) -> tuple[ProbeMap, np.ndarray]:
    places = Places("The chips")
    keys = [
        places.pack(m.chromosome_column().cast(pl.String), pl.Series(m.positions)) for m in maps
    ]
    places.decode(build, "none")
    probes, order = places.arrange(np.concatenate(keys))
    sizes = list(map(len, maps))
    rows = np.arange(sum(sizes))[order]
    names = [m.names for m in maps if m.names is not None]
    gc = _joined([m.gc for m in maps], sizes)
    probes = replace(
        probes,
        names=pl.concat(names).gather(rows) if len(names) == len(maps) else None,
        gc=None if gc is None else gc[rows],
    )
    if any(m.ends is not None for m in maps):
        ends = np.concatenate([m.positions if m.ends is None else m.ends for m in maps])
        probes = replace(probes, starts=probes.positions, ends=ends[rows])
    return probes, rows


def _joined(columns: list[np.ndarray | None], sizes: list[int]) -> np.ndarray | None:
    if all(column is None for column in columns):
        return None
    pairs = zip(columns, sizes, strict=True)
    return np.concatenate([np.full(n, np.nan, np.float32) if c is None else c for c, n in pairs])


def _offset(chip: Profile, other: Profile) -> float:
    """The median difference from the other chip at the same places.

    The chips' own medians would not do: they differ when the chips sample aberrations unequally.
    """
    measured, known = (each.filter(np.isfinite(each.log2)) for each in (chip, other))
    known_rows = dict(known.probes.slices())
    differences = []
    for name, rows in measured.probes.slices():
        if name in known_rows:
            at, around = measured.probes.positions[rows], known.probes.positions[known_rows[name]]
            there = np.interp(at, around, known.log2[known_rows[name]], np.nan, np.nan)
            differences.append((measured.log2[rows] - there)[np.isfinite(there)])
    pooled = np.concatenate([np.empty(0), *differences])
    return float(np.median(pooled)) if len(pooled) and chip is not other else 0.0


def _weights(chips: Sequence[Profile]) -> np.ndarray:
    """Inverse variances, from the differences between each chip's own neighbouring probes."""
    steps = [np.abs(np.diff(chip.log2[np.isfinite(chip.log2)])) for chip in chips]
    variances = np.array([np.median(step) if len(step) else 0.0 for step in steps]) ** 2
    if variances.max() == 0:
        return np.ones(len(chips))
    return 1 / np.maximum(variances, variances.max() / _MOST_WEIGHT)
