"""CRP (Li et al. 2010): a chain of copy-number states, each judged on a window of probes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from karyoseg.segmentation import crp_chain
from karyoseg.segmentation.crp_evidence import Singles, change_costs, local_evidence
from karyoseg.segmentation.crp_regions import change_rates
from karyoseg.segmentation.crp_states import Sample, States, choose_states
from karyoseg.segmentation.levels import segment_medians
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.segmentation.track import Fit, Floats, Indices, Track

# The window is this many probes when the nearest states are one SD apart, within these limits.
WINDOW_AT_ONE_SD, WINDOWS = 4, (3, 8)
# In noise of SD 1, this much local evidence does the work of one unit of log likelihood.
EVIDENCE_PER_NAT = 0.3
# Waves mislead the chain as they would the mean of this many probes.
WAVE_LENGTH = 10
# Across the widest gaps a change costs next to nothing, however stiff the chain.
LEAST_TYPICAL_COST = 0.25


@dataclass(frozen=True, eq=False)
class Model:
    """A track and all that scores a path through it."""

    track: Track
    states: States
    window: int
    stiffness: float
    rates: Floats | None = None

    def potentials(self) -> Iterator[tuple[slice, Singles, Singles]]:
        """For each piece: its probes, the states' evidence, and the cost of a change."""
        track, (means, sds, _) = self.track, self.states
        for low, high in pairwise(track.bounds.tolist()):
            rows = slice(low, high)
            distances, rates = np.diff(track.positions[rows], prepend=-1), self.rates
            costs = change_costs(distances, len(means), None if rates is None else rates[rows])
            costs *= self.stiffness
            costs[1:][distances[1:] == 0] = np.inf
            values, weights = track.values[rows], track.weights[rows]
            yield rows, local_evidence(values, weights, means, sds, self.window), costs

    @cached_property
    def state_probabilities(self) -> Floats:
        return np.vstack([crp_chain.state_probabilities(*p) for _, *p in self.potentials()])


@dataclass(frozen=True, eq=False, kw_only=True)
class CrpFit(Fit):
    """The path, with probabilities that are computed when first asked for."""

    model: Model
    # The index of each probe's state: Viterbi's path, less any regions that were dropped.
    path: crp_chain.Path

    @property
    def states(self) -> States:
        return self.model.states

    @property
    def copy_numbers(self) -> Indices:
        return self.states.copies[self.path]

    @property
    def state_probabilities(self) -> Floats:
        """Probes by states."""
        return self.model.state_probabilities

    @property
    def region_probabilities(self) -> Floats:
        """The mean probability of each segment's state over its probes."""
        return _region_probabilities(self.model, self.path, self.cuts)

    @cached_property
    def log_path_probability(self) -> float:
        """The natural log of the path's probability, which on a genome underflows."""
        return sum(
            crp_chain.log_probability(evidence, costs, self.path[rows])
            for rows, evidence, costs in self.model.potentials()
        )


def fit(track: Track, options: SegmentOptions) -> CrpFit:
    sample = Sample(track)
    states = choose_states(sample, options)
    window = options.window or _window_for(states)
    stiffness = _stiffness_for(sample, states) if options.stiffness is None else options.stiffness
    priors = options.transition_priors
    rates = None if priors is None else change_rates(track, priors)
    model = Model(track, states, window, stiffness, rates)

    path = np.concatenate([crp_chain.best_path(*chain) for _, *chain in model.potentials()])
    cuts = _cuts_of(path, track)
    if options.min_probability:
        improbable = _region_probabilities(model, path, cuts) < options.min_probability
        path[np.repeat(improbable, np.diff(cuts))] = states.neutral
        cuts = _cuts_of(path, track)
    settings = {name: column.tolist() for name, column in states._asdict().items()}
    settings |= {"window": window, "stiffness": stiffness}
    settings |= {"min_probability": options.min_probability or 0.0}
    return CrpFit(cuts, segment_medians(track, cuts), settings, model=model, path=path)


def _cuts_of(path: crp_chain.Path, track: Track) -> Indices:
    return np.union1d(np.flatnonzero(path[1:] != path[:-1]) + 1, track.bounds)


def _region_probabilities(model: Model, path: crp_chain.Path, cuts: Indices) -> Floats:
    own = model.state_probabilities[np.arange(len(path)), path]
    return np.add.reduceat(own, cuts[:-1]) / np.diff(cuts)


def _nearest_gap(states: States) -> float:
    """The least distance between two states, in SDs."""
    return float(np.min(2 * np.diff(states.means) / (states.sds[1:] + states.sds[:-1])))


def _window_for(states: States) -> int:
    return round(float(np.clip(WINDOW_AT_ONE_SD / _nearest_gap(states), *WINDOWS)))


def _stiffness_for(sample: Sample, states: States) -> float:
    """What makes a change between typical neighbours cost as much as an edge is surprising."""
    track, pilot, sd = sample.track, sample.pilot, states.sds.min()
    surprise = np.log(1 + len(track) / (pilot.edges + 1))
    waves = 1 + WAVE_LENGTH * (pilot.wave_sd / sd) ** 2
    # Evidence is a density, not its log, so it keeps only this share of the log likelihood ratio.
    log_ratio = _nearest_gap(states) ** 2 / 2
    kept = -np.expm1(-log_ratio) / log_ratio
    distance = np.median(np.abs(np.diff(track.positions[:1000], prepend=0)), keepdims=True)
    cost = max(change_costs(distance, len(states.means))[0], LEAST_TYPICAL_COST)
    return float(EVIDENCE_PER_NAT / sd * surprise * waves * kept / cost)
