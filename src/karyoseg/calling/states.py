"""Each segment's copies under a solution, with their probability."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from karyoseg.calling.candidates import STATES, Candidates, Expectation, Misses
from karyoseg.calling.evidence import Evidence
from karyoseg.calling.mixture import MAJOR, MINOR, MOST_COPIES, STATE_COSTS, TOTAL
from karyoseg.segmentation.track import Floats, Indices

# Errors have heavier tails than the normal law: Student's, with this many degrees of freedom.
FREEDOM = 12
# How much of a segment's prior comes from its two neighbours.
NEIGHBOUR_SHARE = 0.2
# The states' usual shares count for as much as this many of the sample's own segments.
USUAL_WEIGHT = 2
# This share of the segments fits no candidate.
STRAY_SHARE = 0.02
ROUNDS = 3
# A change is put in a subclone only at these odds: a sample's one gain is rare too, yet whole.
SUBCLONE_ODDS = 5

USUAL_SHARES = np.exp(-STATE_COSTS) / np.exp(-STATE_COSTS).sum()
_BY_TOTAL = np.arange(MOST_COPIES + 1) == TOTAL[:, None]


class Weighing(NamedTuple):
    candidates: Candidates
    # `[segment, candidate]`: prior times likelihood.
    joint: Floats
    # How common each state is among the segments.
    shares: Floats


class Copies(NamedTuple):
    """One entry a segment."""

    total: Indices
    minor: Indices
    probability: Floats
    # That of a change in the same direction, by any number of copies.
    direction_probability: Floats
    fraction: Floats
    subclonal: NDArray[np.bool_]


def weigh_candidates(
    segments: Evidence, expectation: Expectation, shares: Floats | None = None
) -> Weighing:
    """`shares` is how common each state is; by default that is learned from these segments."""
    misses = expectation.misses(segments, expectation.clonal)
    likelihood = _density(misses)
    votes = np.sqrt(segments.probes) / np.sqrt(segments.probes).mean()
    learn = shares is None
    prior = learned = USUAL_SHARES if shares is None else shares
    if learn:
        learned = _tally(votes, _normalised(likelihood * prior))
    others, other_prior = expectation.not_clonal(segments, _normalised(learned))
    other_joint = other_prior * _density(expectation.misses(segments, others))
    # A segment that fits no clonal state must not pull one towards itself.
    area = (segments.level_variance + 0.3**2) * (segments.spread_variance + 0.1**2)
    stray = STRAY_SHARE / np.sqrt(area)[:, None]
    stray += other_joint.sum(axis=1, keepdims=True)
    for _ in range(ROUNDS):
        weights = likelihood * prior
        weights /= weights.sum(axis=1, keepdims=True) + stray
        if learn:
            learned = _tally(votes, weights)
            # No segment votes for its own state.
            prior = np.maximum(learned - votes[:, None] * weights, USUAL_WEIGHT * USUAL_SHARES)
            prior = _normalised(prior)
        likelihood = _density(_learn_from_others(misses, weights))
    beside = np.pad(weights, ((1, 1), (0, 0)))
    prior = (1 - NEIGHBOUR_SHARE) * prior + NEIGHBOUR_SHARE * (beside[2:] + beside[:-2]) / 2
    joint = np.hstack([prior * likelihood, other_joint])
    return Weighing(expectation.clonal.followed_by(others), joint, _normalised(learned))


def haploid_shares(shares: Floats) -> Floats:
    """A lone X or Y changes as one autosome of a pair does; rarely, it has a second allele."""
    by_copies = np.bincount(MAJOR, shares) + np.bincount(MINOR, shares, MOST_COPIES + 1)
    return np.where(MINOR == 0, by_copies[MAJOR] / 2, 0.01 * shares)


def likeliest_copies(weighing: Weighing, segments: Evidence, expectation: Expectation) -> Copies:
    candidates, solution = weighing.candidates, expectation.solution
    posterior = _normalised(weighing.joint)
    by_state = posterior @ (candidates.state[:, None] == STATES)
    # The total is chosen first: alleles that BAF cannot tell apart must not split its vote.
    by_total = by_state @ _BY_TOTAL
    total = by_total.argmax(axis=1)
    by_state *= _BY_TOTAL.T[total]
    state = by_state.argmax(axis=1)
    # At two copies, the alleles decide between neutral and LOH.
    decide = (total == 2) & (expectation.copies == 2) & (solution.baf_sd > 0)
    probability = np.where(decide, by_state.max(axis=1), by_total.max(axis=1))
    directions = np.sign(np.arange(MOST_COPIES + 1) - expectation.copies)
    alike = (by_total * (directions == directions[total][:, None])).sum(axis=1)
    alike = np.where(decide, probability, alike)
    chosen = posterior * (candidates.state == state[:, None])
    # In fewer cells than the clone has, in as many, or in more.
    kinds = np.sign(candidates.fraction - solution.purity)
    by_kind = chosen @ (kinds[:, None] == np.array([-1, 0, 1]))
    kind = np.argmax(by_kind / [SUBCLONE_ODDS, 1, 1], axis=1) - 1
    chosen *= kinds == kind[:, None]
    fraction = chosen @ candidates.fraction / chosen.sum(axis=1)
    copies = solution.copies_at(segments.level - expectation.home, expectation.copies)
    beyond = (total == MOST_COPIES) & (copies > MOST_COPIES - 0.5)
    total[beyond] = np.rint(copies[beyond])
    return Copies(total, MINOR[state], probability, alike, fraction, kind < 0)


def _tally(votes: Floats, weights: Floats) -> Floats:
    return votes @ weights + USUAL_WEIGHT * USUAL_SHARES


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)


def _learn_from_others(misses: Misses, weights: Floats) -> Misses:
    """Move each state to where the sample's other segments in it lie."""
    pull = weights / misses.own
    precision = pull.sum(axis=1, keepdims=True) - pull + 1 / misses.shared
    pull *= misses.size
    shift = (pull.sum(axis=1, keepdims=True) - pull) / precision
    return Misses(misses.size - shift, misses.own, 1 / precision)


def _density(misses: Misses) -> Floats:
    variances = misses.own + misses.shared
    distance = (misses.size**2 / variances).sum(axis=0)
    return (1 + distance / FREEDOM) ** (-(FREEDOM + 2) / 2) / np.sqrt(variances[0] * variances[1])
