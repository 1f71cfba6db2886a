"""A sample's sex, and the copies that it leads us to expect of each segment."""

from dataclasses import dataclass, replace

import numpy as np

from karyoseg.calling.evidence import Evidence
from karyoseg.calling.mixture import TOTAL, Solution, ideal_log2
from karyoseg.calling.states import WHOLE_SAMPLE, Caller
from karyoseg.profile import Sex
from karyoseg.segmentation.track import Floats

# X this far below two copies is one copy, even against a reference of both sexes.
LOW_X = -0.13
# Y this far below X is absent.
ABSENT_Y = -0.5
# Probes with nothing to bind are noisier than the others by more than this factor.
NOISY_Y = 1.4
FEWEST_PROBES = 3
# A reference of the other sex moves a whole chromosome by up to one ideal doubling.
HOME_RANGES = {2: (-0.1, 1.1), 1: (-1.15, 0.3)}
# How much likelier an unmoved chromosome is than one moved to any given level.
UNMOVED_ODDS = 10


@dataclass(frozen=True)
class SexSigns:
    """What X and Y show; None where they show nothing."""

    x_level: float | None
    x_is_heterozygous: bool | None
    has_y: bool | None


def read_signs(
    x: Evidence, y: Evidence, y_noise: float, solution: Solution, reach: float | None
) -> SexSigns:
    """`y_noise` is Y's noise over the whole sample's; `reach` is where homozygous SNPs lie."""
    x_level = main_level(x) - solution.baseline if x.probes.sum() >= FEWEST_PROBES else None
    heterozygous = has_y = None
    known = x[x.spread_variance < 0.05**2]
    if len(known) and known.probes.sum() > 0.25 * x.probes.sum():
        split = known.spread < (reach or 1) - 1.5 * solution.baf_sd
        heterozygous = bool(np.average(split, weights=known.probes) > 0.25)
    if y.probes.sum() >= FEWEST_PROBES:
        if main_level(y) - solution.baseline < min(x_level or 0, 0) + ABSENT_Y:
            has_y = False
        elif y_noise < NOISY_Y:
            has_y = True
    return SexSigns(x_level, heterozygous, has_y)


def infer_sex(signs: SexSigns, tumour_purity: float | None) -> tuple[Sex | None, str | None]:
    """The sex, and what was assumed to tell it."""
    if signs.x_is_heterozygous:
        return ("male", "two different X and a Y, as in XXY") if signs.has_y else ("female", None)
    if signs.x_is_heterozygous is False:
        if signs.has_y is not False:
            return "male", None
        if tumour_purity is None:
            return "female", None
        if tumour_purity < WHOLE_SAMPLE:  # a woman's normal cells would show her second X
            return "male", None
        return None, "one X and no Y: the tumour may have lost either"
    if signs.x_level is None:
        return None, "no X to tell the sex from"
    if signs.has_y is False:
        return "female", None
    if signs.x_level < LOW_X or (signs.has_y and signs.x_level < -2 * LOW_X):
        return "male", None
    return "female", "sex is from the level of X alone, assuming a reference that is not male"


def place_chromosome(caller: Caller, segments: Evidence, shares: Floats | None) -> Caller:
    """Find the level of a sex chromosome's expected copies, which the reference's sex moves.

    `caller.home` is the level of two copies.
    """
    solution = caller.solution
    unmoved = caller.home + solution.compression * float(ideal_log2(caller.expected))
    options = [replace(caller, home=unmoved)]
    low, high = HOME_RANGES[caller.expected]
    level = main_level(segments)
    if not low <= level - caller.home <= high:
        return options[0]
    options.append(replace(caller, home=level))
    main = segments[np.flatnonzero(segments.level == level)[:1]]
    unmoved_fit, moved_fit = (option.joint(main, shares)[1][0, : len(TOTAL)] for option in options)
    changed = unmoved_fit.sum() - unmoved_fit[caller.normal_state]
    return options[int(UNMOVED_ODDS * changed < moved_fit[caller.normal_state])]


def main_level(segments: Evidence) -> float:
    return float(np.quantile(segments.level, 0.5, weights=segments.probes, method="inverted_cdf"))
