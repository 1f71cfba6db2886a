"""Pair the probes of one array with those of another."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.normalisation.summaries import Indices
from karyoseg.profile import ProbeMap

LEAST_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Alignment:
    # For each of our probes its row among the other's, or -1; None when the two are the same.
    rows: Indices | None
    share: float

    def take(self, values: np.ndarray, missing: float = np.nan) -> np.ndarray:
        """The other's values, along their last axis, at our probes."""
        if self.rows is None:
            return values
        taken = values[..., self.rows]
        taken[..., self.rows < 0] = missing
        return taken


def align(ours: ProbeMap, other: ProbeMap, our_name: str, other_name: str) -> Alignment:
    """By probe name, which survives a change of build, or else by position."""
    if _same(ours, other):
        return Alignment(None, 1.0)
    rows = np.full(len(ours), -1)
    if ours.names is not None and other.names is not None:
        rows = _join(*(pl.DataFrame({"name": p.names}).cast(pl.String) for p in (ours, other)))
    if np.mean(rows >= 0) < LEAST_SHARE:
        by_place = _join(_places(ours), _places(other))
        rows = max(rows, by_place, key=lambda found: np.count_nonzero(found >= 0))
    share = float(np.mean(rows >= 0))
    if share < LEAST_SHARE:
        raise KaryosegError(
            f"Only {share:.1%} of the {len(ours):,} probes of {our_name} are in {other_name}. "
            "They must come from the same chip, with the same probe names or genome build."
        )
    return Alignment(rows, share)


def require_one_chip(name: str, chip: str | None, other_name: str, other: str | None) -> None:
    """Chips of one family share SNPs' names, but not their probes."""
    if chip and other and chip.lower() != other.lower():
        raise KaryosegError(
            f"{name} is a {chip} array, but {other_name} is of {other}. Intensities can be "
            "compared only within one kind of chip."
        )


def _same(ours: ProbeMap, other: ProbeMap) -> bool:
    return ours is other or (
        ours.chromosomes == other.chromosomes
        and np.array_equal(ours.offsets, other.offsets)
        and np.array_equal(ours.positions, other.positions)
        and (ours.names is None or other.names is None or ours.names.equals(other.names))
    )


def _places(probes: ProbeMap) -> pl.DataFrame:
    chromosomes = probes.chromosome_column().cast(pl.String)
    return pl.DataFrame({"chromosome": chromosomes, "position": probes.positions})


def _join(ours: pl.DataFrame, other: pl.DataFrame) -> Indices:
    """Probes with the same key are paired in their order."""
    keys = ours.columns
    ours, other = (
        frame.with_columns(
            repeat=pl.int_range(pl.len()).over(keys) if frame.is_duplicated().any() else 0
        ).cast({"repeat": pl.Int64})
        for frame in (ours, other)
    )
    joined = ours.join(
        other.with_row_index("row"), on=[*keys, "repeat"], how="left", maintain_order="left"
    )
    return joined["row"].cast(pl.Int64).fill_null(-1).to_numpy()
