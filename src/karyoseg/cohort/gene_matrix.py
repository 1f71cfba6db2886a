"""Which segment of each sample speaks for each gene or band."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.genome.bands import band_names
from karyoseg.genome.builds import Genome
from karyoseg.genome.chromosomes import chromosome_order

# A gene that no segment overlaps takes the nearest one within this many bases. Sparse arrays
# have no probe in most genes, and some leave gaps of over a megabase.
REACH = 1_000_000
BLOCK_CELLS = 100_000
# A sample's number goes above these bits of a position, so one search serves all samples.
_POSITION_BITS = 40
NO_SEGMENT = -1

Indices = NDArray[np.int64]


class GeneMatrix:
    """Genes by samples, or bands by samples when no genes are known, computed in blocks.

    `segments` has `sample chromosome start end log2`, disjoint within a sample. Samples keep
    the order in which they first appear.
    """

    def __init__(self, segments: pl.DataFrame, genome: Genome) -> None:
        self.segments = segments
        self.genome = genome
        self.by_band = genome.genes.is_empty()
        self.samples: list[str] = segments["sample"].unique(maintain_order=True).to_list()

    @cached_property
    def features(self) -> pl.DataFrame:
        """`[gene] chromosome start end band`, in genome order, on the chromosomes measured."""
        names = sorted(self.segments["chromosome"].unique(), key=chromosome_order)
        table = self.genome.bands.drop("band", "stain") if self.by_band else self.genome.genes
        table = table.filter(pl.col("chromosome").is_in(names)).sort(
            pl.col("chromosome").cast(pl.Enum(names)), "start", "end", maintain_order=True
        )
        return table.with_columns(band=band_names(self.genome, table))

    def blocks(self, features: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, Indices, NDArray]]:
        """Runs of `features`, each with two matrices of features by samples.

        The first holds rows of `segments`: the most changed one in a gene, and the one that covers
        most of any other feature. The second marks where a breakpoint may lie inside.
        """
        height = max(1, BLOCK_CELLS // max(1, len(self.samples)))
        for (chromosome,), part in features.group_by("chromosome", maintain_order=True):
            by_overlap = "gene" not in features
            lookup = _Lookup(self._segments_on(chromosome), len(self.samples), by_overlap)
            for block in part.iter_slices(height):
                yield block, *lookup.find(block["start"].to_numpy(), block["end"].to_numpy())

    def values(self, column: str, rows: Indices) -> NDArray[np.float64]:
        """A column of `segments`, laid out like `rows`; NaN where there is no segment."""
        return np.where(rows == NO_SEGMENT, np.nan, self.segments[column].to_numpy()[rows])

    def dense(self, column: str, features: pl.DataFrame) -> NDArray[np.float64]:
        """The whole matrix of a column's values, for a few features in any order."""
        values = np.empty((features.height, len(self.samples)))
        for block, rows, _ in self.blocks(features.with_row_index()):
            values[block["index"].to_numpy()] = self.values(column, rows)
        return values

    def _segments_on(self, chromosome: str) -> pl.DataFrame:
        # Of two segments in a gene, a called change beats a neutral one, such as a male's X.
        called = pl.col("call").is_in(["neutral", "cnloh"]).not_().fill_null(False)
        bonus = called * 1000 if "call" in self.segments.columns else 0
        return (
            self.segments.lazy()
            .with_row_index("row")
            .filter(chromosome=chromosome)
            .select(
                "row",
                "start",
                "end",
                number=pl.col("sample").cast(pl.Enum(self.samples)).to_physical().cast(pl.Int64),
                extremity=(pl.col("log2").abs() + bonus).fill_null(-1),
            )
            .sort("number", "start")
            .collect()
        )


class _Lookup:
    """All samples' segments on one chromosome, end to end on one line."""

    def __init__(self, segments: pl.DataFrame, samples: int, by_overlap: bool) -> None:
        def padded(values: np.ndarray, before: int, after: int) -> np.ndarray:
            return np.concatenate([[before], values, [after]])

        far = (samples + 1) << _POSITION_BITS
        origin = segments["number"].to_numpy() << _POSITION_BITS
        self.origins = (np.arange(samples) << _POSITION_BITS)[:, None]
        self.starts = padded(origin + segments["start"].to_numpy(), -far, far)
        self.ends = padded(origin + segments["end"].to_numpy(), -far, far)
        self.rows = padded(segments["row"].to_numpy(), NO_SEGMENT, NO_SEGMENT)
        self.extremity = padded(segments["extremity"].to_numpy(), 0, 0)
        self.by_overlap = by_overlap

    def find(self, starts: Indices, ends: Indices) -> tuple[Indices, NDArray[np.bool_]]:
        left, right = (self.origins + starts).ravel(), (self.origins + ends).ravel()
        first = np.searchsorted(self.ends, left)
        broken = np.zeros(len(first), dtype=bool)
        # Nearly all genes lie within one segment, and are settled by that one search.
        hard = np.flatnonzero((self.starts[first] > left) | (self.ends[first] < right))
        first[hard], broken[hard] = self._settle(left[hard], right[hard], first[hard])
        shape = len(self.origins), len(starts)
        return self.rows[first].reshape(shape).T, broken.reshape(shape).T

    def _settle(self, left: Indices, right: Indices, first: Indices) -> tuple[Indices, NDArray]:
        last = np.searchsorted(self.starts, right, "right") - 1
        chosen = first.copy()
        several = np.flatnonzero(last > first)
        for step in range(1, int((last - first).max(initial=0)) + 1):
            several = several[first[several] + step <= last[several]]
            rival, span = first[several] + step, (left[several], right[several])
            wins = self._merit(rival, *span) > self._merit(chosen[several], *span)
            chosen[several[wins]] = rival[wins]

        between = last < first
        before, after = left - self.ends[last], self.starts[first] - right
        nearer = np.where(before <= after, last, first)
        chosen = np.where(between, nearer, chosen)
        chosen[between & (np.minimum(before, after) > REACH)] = 0

        # A breakpoint lies somewhere between two segments, so a gene that enters the gap counts.
        gap_before = (self.starts[first] > left) & (left - self.ends[first - 1] <= 2 * REACH)
        gap_after = (self.ends[last] < right) & (self.starts[last + 1] - right <= 2 * REACH)
        in_gap = np.where(between, gap_before & gap_after, gap_before | gap_after)
        return chosen, (last > first) | in_gap

    def _merit(self, segment: Indices, left: Indices, right: Indices) -> np.ndarray:
        if self.by_overlap:
            return np.minimum(self.ends[segment], right) - np.maximum(self.starts[segment], left)
        return self.extremity[segment]
