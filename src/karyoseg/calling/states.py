"""Each segment's copies under a solution, with their probability."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from karyoseg.calling.evidence import Evidence
from karyoseg.calling.mixture import (
    BACKGROUND_COPIES,
    IMBALANCE_TOLERANCE,
    LEVEL_TOLERANCE,
    MAJOR,
    MINOR,
    MOST_COPIES,
    STATE_COSTS,
    TOTAL,
    Solution,
    expected_spread,
    ideal_log2,
)
from karyoseg.calling.purity import BROAD_LENGTH, SMALLEST_SHIFT
from karyoseg.segmentation.track import Floats, Indices

# Errors have heavier tails than the normal law: Student's, with this many degrees of freedom.
FREEDOM = 12
# Beforehand, this share of broad segments is subclonal, and this share of short ones inherited.
SUBCLONAL_SHARE, INHERITED_SHARE = 0.05, 0.02
SUBCLONE_FRACTIONS = np.arange(2, 18) / 20
# A clone this large is taken to be the whole sample.
WHOLE_SAMPLE = 0.9
# How much of a segment's prior comes from its two neighbours.
NEIGHBOUR_SHARE = 0.2

_ONE_STEP = np.abs(MAJOR[:, None] - MAJOR) + np.abs(MINOR[:, None] - MINOR) == 1
_BY_TOTAL = np.arange(MOST_COPIES + 1) == TOTAL[:, None]


def state_index(major: int, minor: int) -> int:
    return int(np.flatnonzero((major == MAJOR) & (minor == MINOR))[0])


_ONE_STEP[state_index(1, 1), state_index(2, 0)] = True


class Candidates(NamedTuple):
    """`fraction` of the sample's cells are in `state`, and the rest of the clone in `rest`."""

    state: Indices
    rest: Indices
    fraction: Floats


@dataclass(frozen=True, eq=False)
class Copies:
    """One entry a segment."""

    major: Indices
    minor: Indices
    probability: Floats
    fraction: Floats
    subclonal: NDArray[np.bool_]
    # Whether the level lies clearly below that of no copies at all.
    below_zero: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Caller:
    """Calls segments of chromosomes of which a normal cell has `expected` copies, at `home`."""

    solution: Solution
    expected: int
    home: float
    # Whether a broad change may be in more cells than the clone has.
    purity_is_stated: bool = False

    @property
    def normal_state(self) -> int:
        return state_index(1, self.expected - 1)

    def call(self, segments: Evidence, shares: Floats | None = None) -> tuple[Copies, Floats]:
        """The copies, and how common each state is. `shares` gives that if it is known."""
        candidates, joint, shares = self.joint(segments, shares)
        posterior = joint / joint.sum(axis=1, keepdims=True)
        by_state = posterior @ (candidates.state[:, None] == np.arange(len(TOTAL)))
        # Choose the total first: alleles that BAF cannot tell apart must not split its vote.
        by_total = by_state @ _BY_TOTAL
        total = by_total.argmax(axis=1)
        state = (by_state * _BY_TOTAL.T[total]).argmax(axis=1)
        rows = np.arange(len(segments))
        probability = np.where(total == 2, by_state[rows, state], by_total[rows, total])
        chosen = posterior * (TOTAL[candidates.state] == total[:, None])
        purity = self.solution.purity
        kinds = np.sign(candidates.fraction - purity)
        kind = np.argmax([chosen @ (kinds == sign) for sign in (0, -1, 1)], axis=0)
        chosen *= kinds == np.array([0, -1, 1])[kind][:, None]
        fraction = chosen @ candidates.fraction / chosen.sum(axis=1)
        level = segments.level - self.home
        unrounded = np.rint(self.solution.copies_at(level, self.expected)).astype(np.int64)
        total = np.where(total == MOST_COPIES, np.maximum(unrounded, total), total)
        floor = self.solution.compression * ideal_log2(self.expected * (1 - purity), self.expected)
        margin = 3 * np.sqrt(segments.level_variance + (LEVEL_TOLERANCE * floor) ** 2)
        below_zero = (kind == 0) & (level < floor - margin) & (purity < WHOLE_SAMPLE)
        copies = Copies(
            total - MINOR[state], MINOR[state], probability, fraction, kind == 1, below_zero
        )
        return copies, shares

    def joint(self, segments: Evidence, shares: Floats | None) -> tuple[Candidates, Floats, Floats]:
        """`[segment, candidate]`: prior times likelihood; and how common each state is."""
        states = np.arange(len(TOTAL))
        clonal = Candidates(states, states, np.full(len(states), self.solution.purity))
        usual = self._usual_shares()
        misses, variances = self._misses(segments, clonal)
        measured = np.stack([segments.level_variance, segments.spread_variance])[..., None]
        likelihood = _density(misses, measured + variances)
        learn = shares is None
        shares = usual if shares is None else shares
        votes = np.sqrt(segments.probes)
        votes *= len(segments) / votes.sum()
        for _ in range(3):
            weights = likelihood * shares
            # A segment that fits no state must not pull one towards itself.
            weights /= weights.sum(axis=1, keepdims=True) + _stray_density(measured)
            if learn:
                shares = (votes @ weights + 2 * usual) / (votes @ weights.sum(axis=1) + 2)
            likelihood = _density(*_learn_from_others(misses, variances, measured, weights))
        beside = np.pad(weights, ((1, 1), (0, 0)))
        prior = (1 - NEIGHBOUR_SHARE) * shares + NEIGHBOUR_SHARE * (beside[2:] + beside[:-2]) / 2
        others, other_prior = self._other_candidates(segments, shares)
        misses, variances = self._misses(segments, others)
        joint = np.hstack(
            [likelihood * prior, _density(misses, measured + variances) * other_prior]
        )
        return Candidates(*map(np.concatenate, zip(clonal, others, strict=True))), joint, shares

    def _usual_shares(self) -> Floats:
        if self.expected == 2:
            shares = np.exp(-STATE_COSTS)
        else:
            shares = np.exp(-1.0 * np.abs(TOTAL - 1)) * np.where(MINOR == 0, 1, 0.02)
        return shares / shares.sum()

    def _other_candidates(self, segments: Evidence, shares: Floats) -> tuple[Candidates, Floats]:
        """Subclones one step from a common state, and changes inherited by every cell."""
        purity, normal = self.solution.purity, self.normal_state
        common = (shares > 0.05) | (np.arange(len(TOTAL)) == normal)
        rest, state = np.nonzero(_ONE_STEP & common[:, None] & (np.arange(len(TOTAL)) != normal))
        rest, state = (np.repeat(column, len(SUBCLONE_FRACTIONS)) for column in (rest, state))
        fraction = np.resize(SUBCLONE_FRACTIONS, len(state)) * purity
        subclones = Candidates(state, rest, fraction)
        level, spread = self._predict(subclones)
        rest_level, rest_spread = self._predict(Candidates(rest, rest, fraction))
        visible = np.abs(level - rest_level) >= SMALLEST_SHIFT
        if self.solution.baf_sd:
            visible |= np.abs(np.log(spread / rest_spread)) >= 0.25
        subclones = Candidates(*(column[visible] for column in subclones))
        broadness = np.clip(segments.length / BROAD_LENGTH, 0.03, 1)[:, None] ** 2
        prior = broadness * SUBCLONAL_SHARE * shares[subclones.rest] / len(SUBCLONE_FRACTIONS) / 3
        if purity >= WHOLE_SAMPLE:
            return subclones, prior
        state = np.flatnonzero(_ONE_STEP[normal] | (TOTAL == 0))
        inherited = Candidates(state, state, np.ones(len(state)))
        rare = 0 if self.purity_is_stated else 0.05
        share = np.where(broadness < 1, 1, np.where(TOTAL[state] == self.expected, 1, rare))
        return (
            Candidates(*map(np.concatenate, zip(subclones, inherited, strict=True))),
            np.hstack([prior, share * INHERITED_SHARE / len(state)]),
        )

    def _mean_copies(self, candidates: Candidates) -> tuple[Floats, Floats]:
        state, rest, fraction = candidates
        in_rest = np.maximum(self.solution.purity - fraction, 0)
        major, minor = (
            fraction * copies[state] + in_rest * copies[rest] + (1 - fraction - in_rest) * normal
            for copies, normal in ((MAJOR, 1), (MINOR, self.expected - 1))
        )
        return major, minor

    def _predict(self, candidates: Candidates) -> tuple[Floats, Floats]:
        solution, (major, minor) = self.solution, self._mean_copies(candidates)
        return (
            solution.compression * ideal_log2(major + minor, self.expected),
            expected_spread(major, minor, solution.typical_copies, solution.reach, solution.baf_sd),
        )

    def _misses(self, segments: Evidence, candidates: Candidates) -> tuple[Floats, Floats]:
        """`[level or spread, segment, candidate]`: measured less predicted, and its tolerance."""
        level, spread = self._predict(candidates)
        misses = np.stack(
            [segments.level[:, None] - self.home - level, segments.spread[:, None] - spread]
        )
        # Nothing lies below no copies or above the last state, however far out the level is.
        total = TOTAL[candidates.state]
        lowest = (total == 0) & (candidates.fraction >= self.solution.purity)
        misses[0][:, lowest] = np.maximum(misses[0][:, lowest], -np.abs(level[lowest]) * 0.3)
        misses[0][:, total == MOST_COPIES] = np.minimum(misses[0][:, total == MOST_COPIES], 0)
        imbalance = spread**2 - self.solution.baf_sd**2
        tolerances = np.stack(
            [LEVEL_TOLERANCE * level, IMBALANCE_TOLERANCE * imbalance / np.maximum(spread, 1e-6)]
        )
        # With next to no DNA the level is the background's, and BAF is noise.
        empty = sum(self._mean_copies(candidates)) < 3 * BACKGROUND_COPIES
        tolerances[:, empty] = 2.5 * tolerances[0, empty], np.full(empty.sum(), 0.15)
        return misses, tolerances[:, None] ** 2 + 1e-8


def _learn_from_others(
    misses: Floats, variances: Floats, measured: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Move each state to where the sample's other segments in it lie."""
    pull = weights / measured
    precision = pull.sum(axis=1, keepdims=True) - pull + 1 / variances
    pull *= misses
    return misses - (pull.sum(axis=1, keepdims=True) - pull) / precision, measured + 1 / precision


def _density(misses: Floats, variances: Floats) -> Floats:
    distance = (misses**2 / variances).sum(axis=0)
    return (1 + distance / FREEDOM) ** (-(FREEDOM + 2) / 2) / np.sqrt(variances[0] * variances[1])


def _stray_density(measured: Floats) -> Floats:
    return SUBCLONAL_SHARE / np.sqrt((measured[0] + 0.3**2) * (measured[1] + 0.1**2))
