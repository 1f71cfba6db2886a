"""The BED files that CRP takes: regions of known copy number, and local rates of change."""

import logging
from pathlib import Path

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.segmentation.options import MOST_STATES
from karyoseg.segmentation.track import Floats, Track

log = logging.getLogger(__name__)


def known_copies(track: Track, path: Path) -> Floats:
    """Each probe's stated copy number; NaN where none is stated."""
    copies = _per_probe(track, path, "a copy number", whole=True)
    if np.isnan(copies).all():
        raise KaryosegError(
            f"{path}: no measured probe lies in these regions. Check their chromosomes and build."
        )
    if np.nanmax(copies) >= MOST_STATES:
        raise KaryosegError(f"{path}: leave out regions of {MOST_STATES} copies or more.")
    return copies


def change_rates(track: Track, path: Path) -> Floats:
    """The factor on the rate of change at each probe; 1 outside the regions."""
    rates = _per_probe(track, path, "a factor on the rate of change", whole=False)
    if np.isnan(rates).all():
        log.warning("%s: no measured probe lies in these regions, so they change nothing", path)
    return np.nan_to_num(rates, nan=1.0)


def _per_probe(track: Track, path: Path, meaning: str, whole: bool) -> Floats:
    """The fourth column at each probe, or NaN. Where regions overlap, the shorter one holds."""
    from karyoseg.readers.bed import read_regions

    number = pl.col("name").str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
    regions = read_regions(path).with_columns(value=number)
    value = pl.col("value")
    usable = value.is_finite() & (value >= 0) & ((value % 1 == 0) | (not whole))
    for row in regions.filter(~usable.fill_null(False)).iter_rows(named=True):
        raise KaryosegError(
            f"{path}: the region ending at {row['chromosome']}:{row['end']} has "
            f"{row['name'] or 'nothing'} in its fourth column. Put {meaning} there, 0 or more."
        )
    regions = regions.sort(pl.col("start") - pl.col("end"), "start", "value")
    by_chromosome = regions.partition_by("chromosome", as_dict=True)
    values = np.full(len(track), np.nan)
    for piece, name in enumerate(track.chromosomes):
        if (name,) in by_chromosome:
            rows, own = slice(*track.bounds[piece : piece + 2]), by_chromosome[name,]
            firsts = np.searchsorted(track.positions[rows], own["start"])
            stops = np.searchsorted(track.positions[rows], own["end"], "right")
            for first, stop, stated in zip(firsts, stops, own["value"], strict=True):
                values[rows][first:stop] = stated
    return values
