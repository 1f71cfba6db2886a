"""One arm's focal gains or losses in all samples, as scores that can be summed and peeled."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.cohort.coverage import Ruler, cut_points, stacked
from karyoseg.cohort.gene_matrix import Indices
from karyoseg.cohort.options import DEFAULT_THRESHOLD

# One sample's amplicon or homozygous deletion must not outweigh many samples. GISTIC's cap.
HIGHEST_CHANGE = 1.5
# Scores are whole multiples of this, which makes the null a convolution.
SCORE_UNIT = 0.04
# A stretch counts when this share of the arm's samples measure it.
MEASURED_SHARE = 0.5


@dataclass(frozen=True)
class FocalScores:
    """The arm is cut into cells; each sample's steps tile the cells from first to last."""

    cell_starts: Indices
    cell_ends: Indices
    cell_sizes: NDArray[np.float64]
    # The number in the cohort of each sample that has a score.
    members: Indices
    # One entry a step, sorted by sample and place. A step covers the cells `first:stop`.
    sample: Indices
    first: Indices
    stop: Indices
    score: Indices

    @cached_property
    def total(self) -> NDArray[np.float64]:
        """The cohort's score in each cell."""
        return self.summed(self.score)

    def summed(self, values: np.ndarray) -> NDArray[np.float64]:
        return stacked(len(self.cell_sizes), self.first, self.stop, values)

    def steps_at(self, cell: int) -> Indices:
        """Each sample's step over a cell."""
        return np.flatnonzero((self.first <= cell) & (cell < self.stop))

    @property
    def mass(self) -> float:
        """The cohort's score, integrated over the arm."""
        return float(self.total @ self.cell_sizes)

    @property
    def size(self) -> float:
        return float(self.cell_sizes.sum())

    def connected(self, first: int, stop: int) -> Indices:
        """The part of each step's score that joins the cells `first:stop` without a dip."""
        # Offsets by sample restart the running minimum at each sample's first step.
        offset = self.sample * (self.score.max() + 1)
        top = self.score.max()
        inside = (self.first < stop) & (self.stop > first)
        # Within the cells only the outermost steps lead on.
        rightward = np.where(self.stop >= stop, self.score, top) - offset
        leftward = np.where(self.first <= first, self.score, top) + offset
        right = np.minimum.accumulate(rightward) + offset
        left = np.minimum.accumulate(leftward[::-1])[::-1] - offset
        return np.where(inside, self.score, np.minimum(left, right))

    def peeled(self, first: int, stop: int) -> "FocalScores":
        """Without these cells, and without the changes that reach them."""
        sizes = self.cell_sizes.copy()
        sizes[first:stop] = 0
        return replace(self, cell_sizes=sizes, score=self.score - self.connected(first, stop))


def focal_scores(
    pieces: pl.DataFrame, ruler: Ruler, sign: int, broad_fraction: float
) -> FocalScores:
    """Score one arm's segments, whose samples have a `number`.

    The arm's level in a sample is the highest that `broad_fraction` of it reaches. Only a
    segment's excess over that scores: a whole-arm gain not at all, an amplicon on it in full. The
    score is the excess's root, so how many samples share a change counts for more than its size.
    """
    chromosome = pieces["chromosome"][0]
    cuts, first, stop = cut_points(pieces, ruler.edges(chromosome))
    sizes = ruler.sizes(chromosome, cuts)
    measured = stacked(len(sizes), first, stop, np.ones(len(first)))
    kept = (sizes > 0) & (measured >= MEASURED_SHARE * pieces["number"].n_unique())
    cell = np.concatenate([[0], kept.cumsum()])
    before = np.concatenate([[0], (sizes * kept).cumsum()])

    height, size = pl.col("height"), pl.col("size")
    reached = size.cum_sum(reverse=True) >= broad_fraction * size.sum()
    arm_level = (height * reached).max().over("sample")
    excess = (height - arm_level).clip(0, HIGHEST_CHANGE)
    counts = (excess > DEFAULT_THRESHOLD) | (arm_level == 0)
    steps = (
        pl.DataFrame(
            {
                "sample": pieces["number"],
                "first": cell[first],
                "stop": cell[stop],
                "size": before[stop] - before[first],
                "height": (pieces["own_change"] * sign).clip(0),
            }
        )
        .filter(size > 0, (height.max() > height.min()).over("sample"))
        .sort("sample", "height", "first")
        .with_columns(score=(counts * excess.sqrt() / SCORE_UNIT).round().cast(pl.Int64))
        .filter(pl.col("score") > 0)
        .sort("sample", "first")
    )
    cells = cuts[:-1][kept], cuts[1:][kept] - 1, sizes[kept]
    members = steps["sample"].unique(maintain_order=True).to_numpy()
    return FocalScores(*cells, members, *_tiled(steps, int(cell[-1])))


def _tiled(steps: pl.DataFrame, cells: int) -> tuple[Indices, Indices, Indices, Indices]:
    """Add steps of score 0 before, between and after each sample's own, and an empty last one."""
    own = steps.select("sample", "first", "stop", "score")
    zero = pl.lit(0, pl.Int64)
    before = own.with_columns(
        first=pl.col("stop").shift(fill_value=0).over("sample"), stop="first", score=zero
    )
    after = own.unique("sample", keep="last").with_columns(
        first="stop", stop=pl.lit(cells, pl.Int64), score=zero
    )
    tiles = (
        pl.concat([own, before, after])
        .filter(pl.col("first") < pl.col("stop"))
        .vstack(after.with_columns(first="stop"))
        .sort("sample", "first")
        .with_columns(pl.col("sample").rle_id().cast(pl.Int64))
    )
    sample, first, stop, score = (column.to_numpy() for column in tiles)
    return sample, first, stop, score
