"""The explanations that a segment may have, and the level and BAF that each predicts."""

from typing import NamedTuple

import numpy as np

from karyoseg.calling.evidence import Evidence
from karyoseg.calling.mixture import (
    BACKGROUND_COPIES,
    BROAD_LENGTH,
    FOCAL_TOLERANCE,
    IMBALANCE_TOLERANCE,
    LEVEL_TOLERANCE,
    MAJOR,
    MINOR,
    MOST_COPIES,
    SMALLEST_SHIFT,
    TOTAL,
    WHOLE_SAMPLE,
    Solution,
    expected_spread,
    state_index,
)
from karyoseg.segmentation.track import Floats, Indices

# Beforehand, this share of broad segments is subclonal, and this share of short ones inherited.
SUBCLONAL_SHARE, INHERITED_SHARE = 0.05, 0.02
SUBCLONE_FRACTIONS = np.arange(2, 18) / 20
# On fewer probes, a shift short of a whole copy is more often a wave.
MOSAIC_PROBES = 40
# Regions differ by this share in how far a change moves them.
UNEVEN_RESPONSE = 0.07
# At this many probes, half the variance that goes with a focal change is left.
FOCAL_PROBES = 15
# Subclones arise from the normal state, and from those with at least this share of the segments.
COMMON_SHARE = 0.05
# A subclone that hardly moves the level shows if it widens BAF by this factor.
SMALLEST_WIDENING = 1.3

STATES = np.arange(len(TOTAL))
_ONE_EVENT = np.abs(MAJOR[:, None] - MAJOR) + np.abs(MINOR[:, None] - MINOR) == 1
_ONE_EVENT[state_index(1, 1), state_index(2, 0)] = True


class Candidates(NamedTuple):
    """`fraction` of the sample's cells are in `state`, and the rest of the clone in `rest`."""

    state: Indices
    rest: Indices
    fraction: Floats

    def followed_by(self, other: "Candidates") -> "Candidates":
        return Candidates(
            np.append(self.state, other.state),
            np.append(self.rest, other.rest),
            np.append(self.fraction, other.fraction),
        )


class Misses(NamedTuple):
    """`[level or spread, segment, candidate]`: what was measured less what is predicted."""

    size: Floats
    # The variance that is each segment's own, and that of the prediction, which they share.
    own: Floats
    shared: Floats


class Expectation(NamedTuple):
    """A solution on chromosomes of which a normal cell has `copies`, at the level `home`."""

    solution: Solution
    copies: int
    home: float
    # If so, no broad gain or loss can be in more cells than the clone has.
    purity_is_stated: bool = False

    @property
    def normal_state(self) -> int:
        return state_index(1, self.copies - 1)

    @property
    def clonal(self) -> Candidates:
        return Candidates(STATES, STATES, np.full(len(STATES), self.solution.purity))

    def not_clonal(self, segments: Evidence, shares: Floats) -> tuple[Candidates, Floats]:
        """Subclones and changes inherited by every cell, with each segment's prior of each."""
        subclones = self._subclones(shares)
        size = np.minimum(segments.length / BROAD_LENGTH, segments.probes / MOSAIC_PROBES)
        broadness = np.clip(size, 0.03, 1)[:, None] ** 2
        prior = broadness * SUBCLONAL_SHARE * shares[subclones.rest] / 3 / len(SUBCLONE_FRACTIONS)
        if self.solution.purity >= WHOLE_SAMPLE:
            return subclones, prior
        state = np.flatnonzero(_ONE_EVENT[self.normal_state] | (TOTAL == 0))
        if_broad = np.where(TOTAL[state] == self.copies, 1, 0 if self.purity_is_stated else 0.05)
        inherited = np.where(broadness < 1, 1, if_broad) * INHERITED_SHARE / len(state)
        candidates = subclones.followed_by(Candidates(state, state, np.ones(len(state))))
        return candidates, np.hstack([prior, inherited])

    def misses(self, segments: Evidence, candidates: Candidates) -> Misses:
        solution, (level, spread, copies) = self.solution, self._predict(candidates)
        misses = np.stack(
            [segments.level[:, None] - self.home - level, segments.spread[:, None] - spread]
        )
        # Nothing lies below no copies or above the last state, however far out the level is.
        total = TOTAL[candidates.state]
        lowest = (total == 0) & (candidates.fraction >= solution.purity)
        misses[0][:, lowest] = np.maximum(misses[0][:, lowest], 0.3 * level[lowest])
        misses[0][:, total == MOST_COPIES] = np.minimum(misses[0][:, total == MOST_COPIES], 0)
        # The fit is pinned at its anchor, and is less sure the further from it.
        pinned = solution.anchor - solution.baseline if self.copies == 2 else 0
        level_error = LEVEL_TOLERANCE * (level - pinned)
        spread_error = IMBALANCE_TOLERANCE * (spread**2 - solution.baf_sd**2) / (spread + 1e-9)
        # With next to no DNA the level is the background's, and BAF is noise.
        empty = copies < 3 * BACKGROUND_COPIES
        level_error[empty] *= 2.5
        spread_error[empty] = 0.15
        focal = FOCAL_TOLERANCE**2 * FOCAL_PROBES / (FOCAL_PROBES + segments.probes)
        uneven = np.outer(UNEVEN_RESPONSE**2 + focal, level**2)
        own = segments.level_variance[:, None] + uneven, segments.spread_variance[:, None]
        shared = np.stack([level_error, spread_error])[:, None] ** 2 + 1e-8
        return Misses(misses, np.stack(np.broadcast_arrays(*own)), shared)

    def _subclones(self, shares: Floats) -> Candidates:
        """Those one event from a common state that could be told from that state."""
        is_normal = self.normal_state == STATES
        common = (shares > COMMON_SHARE) | is_normal
        pairs = np.nonzero(_ONE_EVENT & common[:, None] & ~is_normal)
        rest, state = np.repeat(pairs, len(SUBCLONE_FRACTIONS), axis=1)
        fraction = np.resize(SUBCLONE_FRACTIONS, len(state)) * self.solution.purity
        level, spread, _ = self._predict(Candidates(state, rest, fraction))
        rest_level, rest_spread, _ = self._predict(Candidates(rest, rest, fraction))
        shows = np.abs(level - rest_level) >= SMALLEST_SHIFT
        if self.solution.baf_sd:
            shows |= np.abs(np.log(spread / rest_spread)) >= np.log(SMALLEST_WIDENING)
        return Candidates(state[shows], rest[shows], fraction[shows])

    def _predict(self, candidates: Candidates) -> tuple[Floats, Floats, Floats]:
        """The level above `home`, the spread of BAF, and the mean copies in a cell."""
        solution, (state, rest, fraction) = self.solution, candidates
        in_rest = np.maximum(solution.purity - fraction, 0)
        major, minor = (
            fraction * copies[state] + in_rest * copies[rest] + (1 - fraction - in_rest) * normal
            for copies, normal in ((MAJOR, 1), (MINOR, self.copies - 1))
        )
        spread = expected_spread(major, minor, solution.reach, solution.baf_sd)
        return solution.level_of(major + minor, self.copies), spread, major + minor
