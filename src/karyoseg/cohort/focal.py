"""One arm's focal gains or losses in all samples, as scores that can be summed and peeled."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.cohort.coverage import Ruler, cut_points, stacked
from karyoseg.cohort.gene_matrix import Indices
from karyoseg.cohort.shift_null import maximum_p_value

# One sample's amplicon or homozygous deletion must not outweigh many samples. GISTIC's cap.
HIGHEST_CHANGE = 1.5
# Changes shorter than this share of the arm all weigh the same.
SHORTEST_SHARE = 0.02
# Scores are whole multiples of this, which makes the null a convolution.
SCORE_UNIT = 0.05
# A stretch counts when this share of the arm's samples measure it.
MEASURED_SHARE = 0.5


@dataclass(frozen=True)
class FocalScores:
    """The arm is cut into cells; each sample's steps tile the cells from first to last."""

    cell_starts: Indices
    cell_ends: Indices
    cell_sizes: NDArray[np.float64]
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

    def p_value(self) -> float:
        """The chance of so high a top score when each sample is rotated within the arm."""
        before = np.concatenate([[0], self.cell_sizes.cumsum()])
        shares = (before[self.stop] - before[self.first]) / before[-1]
        kept = (shares > 0) & np.isin(self.sample, self.sample[self.score > 0])
        sample = self.sample[kept]
        offsets = np.append(np.flatnonzero(np.diff(sample, prepend=-1)), len(sample))
        return maximum_p_value(offsets, self.score[kept], shares[kept], int(self.total.max()))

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
) -> FocalScores | None:
    """Score one arm's segments, sorted by sample and start; None if fewer than two have a score.

    A change is sliced into layers by height. Each layer adds its thickness, times the logarithm
    of how much narrower than a broad event it is in that sample. So a whole-arm gain scores
    nothing, and an amplicon on top of it scores only what it adds.
    """
    chromosome = pieces["chromosome"][0]
    cuts, first, stop = cut_points(pieces, ruler.edges(chromosome))
    sizes = ruler.sizes(chromosome, cuts)
    sample = pieces["sample"].rle_id().cast(pl.Int64).to_numpy()
    measured = stacked(len(sizes), first, stop, np.ones(len(first)))
    kept = (sizes > 0) & (measured >= MEASURED_SHARE * (sample[-1] + 1))
    cell = np.concatenate([[0], kept.cumsum()])
    before = np.concatenate([[0], (sizes * kept).cumsum()])

    height, size = pl.col("height"), pl.col("size")
    at_or_above = size.cum_sum(reverse=True) / size.sum()
    weight = (broad_fraction / at_or_above.clip(SHORTEST_SHARE)).log().clip(0)
    layers = (height - height.shift(fill_value=0)) * weight
    steps = (
        pl.DataFrame(
            {
                "sample": sample,
                "first": cell[first],
                "stop": cell[stop],
                "size": before[stop] - before[first],
                "height": (pieces["change"] * sign).clip(0, HIGHEST_CHANGE),
            }
        )
        .filter(size > 0, (height.max() > height.min()).over("sample"))
        .sort("sample", "height", "first")
        .with_columns(score=(layers.cum_sum().over("sample") / SCORE_UNIT).round().cast(pl.Int64))
        .filter(pl.col("score") > 0)
        .sort("sample", "first")
    )
    if steps["sample"].n_unique() < 2:
        return None
    return FocalScores(
        cuts[:-1][kept], cuts[1:][kept] - 1, sizes[kept], *_tiled(steps, int(cell[-1]))
    )


def _tiled(steps: pl.DataFrame, cells: int) -> tuple[Indices, Indices, Indices, Indices]:
    """Add steps of score 0 before, between and after each sample's own."""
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
        .sort("sample", "first")
        .with_columns(pl.col("sample").rle_id().cast(pl.Int64))
    )
    sample, first, stop, score = (column.to_numpy() for column in tiles)
    return sample, first, stop, score
