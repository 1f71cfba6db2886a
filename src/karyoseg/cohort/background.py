"""How likely an arm's best peak is by chance, given the focal changes of the whole genome."""

import numpy as np
import polars as pl

from karyoseg.cohort.focal import FocalScores
from karyoseg.cohort.shift_null import maximum_p_value, point_p_value

# An arm may collect this many times the genome's mean focal score through mere fragility.
FRAGILITY = 3.0
# A peak leans on changes that reach an end of the arm when they give this share of its score.
ANCHORED_SHARE = 0.25


class Background:
    """The null model of one direction, from the scores of every arm."""

    def __init__(self, arms: list[FocalScores]) -> None:
        arms = [arm for arm in arms if arm.size]
        self._mean_size = np.mean([arm.size for arm in arms])
        self._density = np.mean([arm.mass for arm in arms]) / self._mean_size
        at_ends = [
            pl.DataFrame({"sample": arm.members, "score": arm.score[arm.steps_at(cell)]})
            for arm in arms
            for cell in (0, len(arm.cell_sizes) - 1)
        ]
        self._at_ends = (
            pl.concat(at_ends).filter(pl.col("score") > 0).with_columns(share=1 / len(at_ends))
        )

    def p_value(self, scores: FocalScores, summit: int) -> float:
        p_value = self._by_rotation(scores)
        if _anchored_share(scores, summit) >= ANCHORED_SHARE:
            p_value += 2 * self._at_an_end(scores)
        return p_value

    def _by_rotation(self, scores: FocalScores) -> float:
        """Each sample turns within the arm, so the arm's own rate of change is the background.

        An arm too crowded to be merely fragile is first lengthened with unchanged genome: a wide
        peak would otherwise be its own background.
        """
        before = np.concatenate([[0], scores.cell_sizes.cumsum()])
        circle = max(before[-1], scores.mass / (FRAGILITY * self._density))
        # Each sample's last step is empty and scores 0, so it can take the added length.
        added = (scores.first == scores.stop) * (circle - before[-1])
        shares = (before[scores.stop] - before[scores.first] + added) / circle
        kept = (shares > 0) & np.isin(scores.sample, scores.sample[scores.score > 0])
        top = int(scores.total.max())
        return maximum_p_value(scores.sample[kept], scores.score[kept], shares[kept], top)

    def _at_an_end(self, scores: FocalScores) -> float:
        """Changes that run to an arm's end pile up there, which rotation does not imitate.

        Here each sample shows one of its arm ends at random. A longer arm has room for more breaks.
        """
        share = pl.col("share") * max(1, scores.size / self._mean_size)
        hits = self._at_ends.with_columns(share / share.sum().over("sample").clip(1))
        misses = hits.group_by("sample").agg(
            score=pl.lit(0, pl.Int64), share=(1 - pl.sum("share")).clip(0)
        )
        steps = pl.concat([hits, misses]).sort("sample", "score")
        sample, score, shares = (column.to_numpy() for column in steps)
        return point_p_value(sample, score, shares, int(scores.total.max()))


def _anchored_share(scores: FocalScores, cell: int) -> float:
    cells = len(scores.cell_sizes)
    anchored = np.maximum(scores.connected(0, 1), scores.connected(cells - 1, cells))
    return float(anchored[scores.steps_at(cell)].sum() / scores.total[cell])
