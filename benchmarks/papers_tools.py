"""The segmenters that the papers' experiments compare, behind one interface."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import dnacopy
import numpy as np
import polars as pl
from hmmlearn.hmm import GaussianHMM
from threadpoolctl import threadpool_limits

import karyoseg
from karyoseg.evaluation.truth import constant_runs
from karyoseg.profile import Profile

# From profiles to their segments, and the CPU seconds spent in finding them.
Tool = Callable[[Sequence[Profile]], tuple[pl.DataFrame, float]]

# Okabe and Ito's colours, by the first word of a tool's name.
COLOURS = {
    "FASeg": "#D55E00",
    "CRP": "#009E73",
    "auto": "#000000",
    "DNAcopy": "#0072B2",
    "HMM": "#CC79A7",
}
HMM_STATES, HMM_ROUNDS, HMM_FIRST_STAY = range(2, 6), 25, 0.95
# hmmlearn reports every round of EM that gains less than nothing by rounding.
logging.getLogger("hmmlearn").setLevel(logging.ERROR)


def colour(name: str) -> str:
    return COLOURS[name.replace(",", " ").split()[0]]


def ours(**options: Any) -> Tool:
    return _timed(lambda profile: karyoseg.segment(profile, **options).segments())


def cbs(**settings: float) -> Tool:
    def segment(profiles: Sequence[Profile]) -> tuple[pl.DataFrame, float]:
        probes = pl.concat(profile.to_frame() for profile in profiles)
        segments, timing = dnacopy.segment_frame(probes, **settings)
        return segments, timing.cpu_seconds

    return segment


def hmm(*, each_chromosome: bool = False) -> Tool:
    """An unsupervised Gaussian HMM for each sample, with its number of states chosen by BIC."""

    def by_chromosome(profile: Profile) -> pl.DataFrame:
        parts = (profile.filter(profile.probes.on(name)) for name in profile.probes.chromosomes)
        return pl.concat(map(_hmm_segments, parts))

    return _timed(by_chromosome if each_chromosome else _hmm_segments)


def untuned() -> dict[str, Tool]:
    """Every tool as it comes."""
    return {
        "FASeg, defaults": ours(method="faseg"),
        "CRP, defaults": ours(method="crp"),
        "auto, defaults": ours(),
        "DNAcopy, defaults": cbs(),
        "HMM": hmm(),
    }


def _timed(segment_one: Callable[[Profile], pl.DataFrame]) -> Tool:
    def segment(profiles: Sequence[Profile]) -> tuple[pl.DataFrame, float]:
        started = time.process_time()
        segments = pl.concat(segment_one(profile) for profile in profiles)
        return segments, time.process_time() - started

    return segment


@threadpool_limits.wrap(limits=1)
def _hmm_segments(profile: Profile) -> pl.DataFrame:
    profile = profile.filter(np.isfinite(profile.log2))
    values, lengths = profile.log2[:, None].astype(float), np.diff(profile.probes.offsets)

    def fitted(states: int) -> GaussianHMM:
        model = GaussianHMM(
            states, "tied", n_iter=HMM_ROUNDS, init_params="", implementation="scaling"
        )
        model.startprob_ = np.full(states, 1 / states)
        model.transmat_ = HMM_FIRST_STAY * np.eye(states) + (1 - HMM_FIRST_STAY) / states
        model.means_ = np.linspace(*np.quantile(values, [0.05, 0.95]), states)[:, None]
        model.covars_ = values.var(keepdims=True)
        return model.fit(values, lengths)

    best = min(map(fitted, HMM_STATES), key=lambda model: model.bic(values, lengths))
    levels = best.means_[best.predict(values, lengths), 0]
    return constant_runs(profile.name, profile.probes, log2=levels)
