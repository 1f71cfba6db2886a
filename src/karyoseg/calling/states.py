"""Each segment's copies under a solution, with their probability."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from karyoseg.calling.candidates import STATES, SUBCLONAL_SHARE, Candidates, Expectation
from karyoseg.calling.evidence import Evidence
from karyoseg.calling.mixture import MAJOR, MINOR, MOST_COPIES, STATE_COSTS, TOTAL
from karyoseg.segmentation.track import Floats, Indices

# Errors have heavier tails than the normal law: Student's, with this many degrees of freedom.
FREEDOM = 12
# Regions differ by this share in how far a change moves them.
UNEVEN_RESPONSE = 0.07
# How much of a segment's prior comes from its two neighbours.
NEIGHBOUR_SHARE = 0.2
# The states' usual shares count for as much as this many of the sample's own segments.
USUAL_WEIGHT = 2
ROUNDS = 3

_USUAL_SHARES = np.exp(-STATE_COSTS) / np.exp(-STATE_COSTS).sum()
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
    fraction: Floats
    subclonal: NDArray[np.bool_]


def weigh_candidates(
    segments: Evidence, expectation: Expectation, shares: Floats | None = None
) -> Weighing:
    """Without `shares`, how common each state is gets learned from these segments."""
    uneven = (UNEVEN_RESPONSE * (segments.level - expectation.home)) ** 2
    measured = np.stack([segments.level_variance + uneven, segments.spread_variance])[..., None]
    misses, tolerances = expectation.misses(segments, expectation.clonal)
    likelihood = _density(misses, measured + tolerances)
    # A segment that fits no state must not pull one towards itself.
    stray = SUBCLONAL_SHARE / np.sqrt((measured[0] + 0.3**2) * (measured[1] + 0.1**2))
    votes = np.sqrt(segments.probes) / np.sqrt(segments.probes).mean()
    learned = _USUAL_SHARES if shares is None else shares
    for _ in range(ROUNDS):
        weights = likelihood * learned
        weights /= weights.sum(axis=1, keepdims=True) + stray
        if shares is None:
            learned = votes @ weights + USUAL_WEIGHT * _USUAL_SHARES
            learned /= learned.sum()
        likelihood = _density(*_learn_from_others(misses, tolerances, measured, weights))
    beside = np.pad(weights, ((1, 1), (0, 0)))
    prior = (1 - NEIGHBOUR_SHARE) * learned + NEIGHBOUR_SHARE * (beside[2:] + beside[:-2]) / 2
    others, other_prior = expectation.not_clonal(segments, learned)
    misses, tolerances = expectation.misses(segments, others)
    joint = np.hstack([prior * likelihood, other_prior * _density(misses, measured + tolerances)])
    return Weighing(expectation.clonal.followed_by(others), joint, learned)


def haploid_shares(shares: Floats) -> Floats:
    """A lone X or Y changes as one autosome of a pair does; rarely, it has a second allele."""
    by_copies = np.bincount(MAJOR, shares) + np.bincount(MINOR, shares, MOST_COPIES + 1)
    return np.where(MINOR == 0, by_copies[MAJOR] / 2, 0.01 * shares)


def likeliest_copies(weighing: Weighing, segments: Evidence, expectation: Expectation) -> Copies:
    candidates, solution = weighing.candidates, expectation.solution
    posterior = weighing.joint / weighing.joint.sum(axis=1, keepdims=True)
    by_state = posterior @ (candidates.state[:, None] == STATES)
    # The total is chosen first: alleles that BAF cannot tell apart must not split its vote.
    by_total = by_state @ _BY_TOTAL
    total = by_total.argmax(axis=1)
    by_state *= _BY_TOTAL.T[total]
    state = by_state.argmax(axis=1)
    # At two copies, the alleles decide between neutral and LOH.
    decide = (total == 2) & (expectation.copies == 2) & (solution.baf_sd > 0)
    probability = np.where(decide, by_state.max(axis=1), by_total.max(axis=1))
    chosen = posterior * (candidates.state == state[:, None])
    # In fewer cells than the clone has, in as many, or in more.
    kinds = np.sign(candidates.fraction - solution.purity)
    kind = np.argmax(chosen @ (kinds[:, None] == np.array([-1, 0, 1])), axis=1) - 1
    chosen *= kinds == kind[:, None]
    fraction = chosen @ candidates.fraction / chosen.sum(axis=1)
    copies = solution.copies_at(segments.level - expectation.home, expectation.copies)
    beyond = (total == MOST_COPIES) & (copies > MOST_COPIES - 0.5)
    total[beyond] = np.rint(copies[beyond])
    return Copies(total, MINOR[state], probability, fraction, kind < 0)


def _learn_from_others(
    misses: Floats, tolerances: Floats, measured: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Move each state to where the sample's other segments in it lie."""
    pull = weights / measured
    precision = pull.sum(axis=1, keepdims=True) - pull + 1 / tolerances
    pull *= misses
    return misses - (pull.sum(axis=1, keepdims=True) - pull) / precision, measured + 1 / precision


def _density(misses: Floats, variances: Floats) -> Floats:
    distance = (misses**2 / variances).sum(axis=0)
    return (1 + distance / FREEDOM) ** (-(FREEDOM + 2) / 2) / np.sqrt(variances[0] * variances[1])
