"""Which stretches of the genome count, and how far each segment speaks for them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.cohort.gene_matrix import REACH, Indices
from karyoseg.cohort.statistics import LENGTH

# Germline variants and faulty probes are shorter than this; a few BAC clones span more.
SHORT_SEGMENT = 1_000_000

_PER_CHROMOSOME = ["sample", "chromosome"]


@dataclass(frozen=True)
class Ruler:
    """Measures stretches in bases, or in probes where their positions are known.

    `excluded` has `chromosome start end`; `probes` has `chromosome position`.
    """

    excluded: pl.DataFrame | None = None
    probes: pl.DataFrame | None = None

    def edges(self, chromosome: str) -> Indices:
        """The first base of each excluded stretch and the one after it, merged and in order."""
        if self.excluded is None:
            return np.empty(0, np.int64)
        apart = (pl.col("start") > pl.col("end").cum_max().shift() + 1).fill_null(True)
        merged = (
            self.excluded.filter(chromosome=chromosome)
            .sort("start")
            .group_by(apart.cum_sum().alias("run"), maintain_order=True)
            .agg(pl.min("start"), pl.max("end") + 1)
        )
        return merged.select("start", "end").to_numpy().ravel()

    def excluded_before(self, chromosome: str, positions: Indices) -> NDArray[np.float64]:
        edges = self.edges(chromosome)
        if not len(edges):
            return np.zeros(len(positions))
        widths = np.diff(edges, prepend=edges[0]) * (np.arange(len(edges)) % 2)
        return np.interp(positions, edges, widths.cumsum())

    def sizes(self, chromosome: str, cuts: Indices) -> NDArray[np.float64]:
        """The size of each stretch from one cut up to the next. Cuts include the `edges`."""
        bases = np.diff(cuts) - np.diff(self.excluded_before(chromosome, cuts))
        if self.probes is None:
            return bases.round()
        positions = self.probes.filter(chromosome=chromosome)["position"].sort().to_numpy()
        return np.diff(np.searchsorted(positions, cuts)) * (bases > 0.5).astype(np.float64)


def without_excluded(segments: pl.DataFrame, ruler: Ruler) -> pl.DataFrame:
    """Drop the segments that lie mostly in excluded regions."""
    if ruler.excluded is None:
        return segments
    kept = [segments.clear()]
    for (chromosome,), part in segments.group_by("chromosome", maintain_order=True):
        before = ruler.excluded_before(chromosome, part["start"].to_numpy())
        through = ruler.excluded_before(chromosome, part["end"].to_numpy() + 1)
        kept.append(part.filter(2 * pl.Series(through - before) < LENGTH))
    return pl.concat(kept).sort("sample", maintain_order=True)


def without_slight(segments: pl.DataFrame, min_probes: int) -> pl.DataFrame:
    """Drop short segments of few probes."""
    slight = (pl.col("probes") < min_probes) & (LENGTH < SHORT_SEGMENT)
    return segments.filter(~slight.fill_null(False))


def bridged(segments: pl.DataFrame) -> pl.DataFrame:
    """Neighbours meet halfway across short gaps; segments without a `change` are then dropped."""
    gap = (pl.col("start") - pl.col("end").shift().over(_PER_CHROMOSOME) - 1).fill_null(0)
    closed, following = pl.col("closed"), pl.col("closed").shift(-1, fill_value=0)
    return (
        segments.sort(*_PER_CHROMOSOME, "start")
        .with_columns(closed=gap.clip(0, 2 * REACH))
        .select(
            *_PER_CHROMOSOME,
            start=pl.col("start") - closed // 2,
            end=pl.col("end") + following - following // 2,
            change="change",
        )
        .drop_nulls("change")
    )


def stacked(size: int, first: Indices, stop: Indices, values: np.ndarray) -> NDArray[np.float64]:
    """At each of `size` places, the sum of the values whose range `first:stop` holds it."""
    steps = np.bincount(first, values, size + 1) - np.bincount(stop, values, size + 1)
    return steps.cumsum()[:-1]


def cut_points(segments: pl.DataFrame, *more: Indices) -> tuple[Indices, Indices, Indices]:
    """All the places where a segment starts or stops, and each segment's range among them."""
    starts, stops = segments["start"].to_numpy(), segments["end"].to_numpy() + 1
    cuts = np.unique(np.concatenate([starts, stops, *more]))
    return cuts, np.searchsorted(cuts, starts), np.searchsorted(cuts, stops)
