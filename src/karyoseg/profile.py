"""Probes and the values measured at them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

Sex = Literal["female", "male"]


@dataclass(frozen=True, eq=False)
class ProbeMap:
    """Where a platform's probes lie, sorted by chromosome and then position.

    Chromosome `i` holds probes `offsets[i]` up to `offsets[i + 1]`, and is never empty.
    """

    chromosomes: tuple[str, ...]
    offsets: NDArray[np.int64]
    positions: NDArray[np.int64]
    names: pl.Series | None = None
    gc: NDArray[np.float32] | None = None
    build: str | None = None
    # The first and last base of each probe, where the file gives bins and not points.
    starts: NDArray[np.int64] | None = None
    ends: NDArray[np.int64] | None = None

    def __len__(self) -> int:
        return len(self.positions)

    def slices(self) -> Iterator[tuple[str, slice]]:
        for index, name in enumerate(self.chromosomes):
            yield name, slice(int(self.offsets[index]), int(self.offsets[index + 1]))

    def chromosome_column(self) -> pl.Series:
        """Each probe's chromosome, as a compact column."""
        names = pl.Series("chromosome", self.chromosomes, dtype=pl.Enum(self.chromosomes))
        return names.gather(np.repeat(np.arange(len(names)), np.diff(self.offsets)))

    def on(self, *chromosomes: str) -> NDArray[np.bool_]:
        """Which probes lie on these chromosomes."""
        wanted = np.array([name in chromosomes for name in self.chromosomes], dtype=bool)
        return np.repeat(wanted, np.diff(self.offsets))

    def within(self, regions: pl.DataFrame) -> NDArray[np.bool_]:
        """Which probes lie in any of the `chromosome start end` rows, ends included."""
        depth = np.zeros(len(self) + 1, np.int32)
        for name, rows in self.slices():
            here, positions = regions.filter(chromosome=name), self.positions[rows]
            np.add.at(depth, rows.start + np.searchsorted(positions, here["start"], "left"), 1)
            np.add.at(depth, rows.start + np.searchsorted(positions, here["end"], "right"), -1)
        return np.cumsum(depth[:-1]) > 0

    def filter(self, keep: NDArray[np.bool_]) -> "ProbeMap":
        counts = np.array([np.count_nonzero(keep[rows]) for _, rows in self.slices()], np.int64)
        return replace(
            self,
            chromosomes=tuple(name for name, n in zip(self.chromosomes, counts, strict=True) if n),
            offsets=np.concatenate([[0], np.cumsum(counts[counts > 0])]),
            positions=self.positions[keep],
            names=None if self.names is None else self.names.filter(keep),
            gc=_rows(self.gc, keep),
            starts=_rows(self.starts, keep),
            ends=_rows(self.ends, keep),
        )


@dataclass(frozen=True, eq=False)
class Profile:
    """One sample's log2 ratios, and B-allele frequencies if it has them. NaN marks missing."""

    name: str
    probes: ProbeMap
    log2: NDArray[np.float32]
    baf: NDArray[np.float32] | None = None
    # Relative inverse variances, averaging 1, where probes differ in noise (two chips).
    weights: NDArray[np.float32] | None = None
    source: str = ""

    def filter(self, keep: NDArray[np.bool_]) -> "Profile":
        return replace(
            self,
            probes=self.probes.filter(keep),
            log2=self.log2[keep],
            baf=_rows(self.baf, keep),
            weights=_rows(self.weights, keep),
        )

    def to_frame(self) -> pl.DataFrame:
        """`sample chromosome position log2 [baf]`, with nulls for missing values."""
        values = {"log2": self.log2} | ({} if self.baf is None else {"baf": self.baf})
        return pl.DataFrame(values, nan_to_null=True).select(
            pl.lit(self.name).alias("sample"),
            self.probes.chromosome_column().cast(pl.String),
            pl.Series("position", self.probes.positions),
            pl.all(),
        )


@dataclass(frozen=True)
class SampleFacts:
    """What the sample sheet states about one sample."""

    files: tuple[str, ...] = ()
    sex: Sex | None = None
    normal: str | None = None
    purity: float | None = None
    ploidy: float | None = None
    # The input's log2 level at two copies, or a region and its copies, such as `5q=2`.
    baseline: str | None = None
    group: str | None = None


def _rows(values: np.ndarray | None, keep: NDArray[np.bool_]) -> np.ndarray | None:
    return None if values is None else values[keep]
