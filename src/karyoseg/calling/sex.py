"""A sample's sex, and the copies that it leads us to expect of each segment."""

from dataclasses import dataclass

import numpy as np

from karyoseg.calling.alleles import Alleles
from karyoseg.calling.candidates import Expectation
from karyoseg.calling.evidence import LEVEL_SCATTER, Evidence
from karyoseg.calling.layout import Layout, Place
from karyoseg.calling.mixture import WHOLE_SAMPLE, Solution
from karyoseg.calling.states import weigh_candidates
from karyoseg.profile import Sex
from karyoseg.segmentation.track import Floats, Indices

# X this far below two copies is one copy, even against a reference of both sexes.
LOW_X = -0.13
# Y this far below X is absent, unless it is as clean and as high as one copy of two may be.
ABSENT_Y, LOWEST_Y = -0.5, -0.85
# Probes with nothing to bind are noisier than the others by more than this factor.
NOISY_Y = 1.4
# X is two different chromosomes if this share of it has heterozygous SNPs.
HETEROZYGOUS_X = 0.25
# A tumour is male by the level of X only if this share of it is low.
WHOLE_X = 0.8
FEWEST_PROBES = 3
# Arrays with fewer probes on X are of clones, hybridised against one person of either sex.
CLONE_ARRAY_PROBES = 200
# A reference of the other sex moves a whole chromosome by up to one ideal doubling.
HOME_RANGES = {2: (-0.05, 1.05), 1: (-1.1, 0.25)}
# How likely it is that the chromosome is unmoved, moved by one copy, or at any one other level.
HOME_PRIORS = np.array([1, 0.2, 0.1])


@dataclass(frozen=True)
class SexSigns:
    """What X and Y show; None where they show nothing."""

    x_level: float | None
    # The share of X that lies as low as one copy.
    low_share: float
    x_is_heterozygous: bool | None
    has_y: bool | None
    is_clone_array: bool


def read_signs(
    segments: Evidence, places: Indices, layout: Layout, alleles: Alleles, solution: Solution
) -> SexSigns:
    x, y = segments[places == Place.X], segments[places == Place.Y]
    x_level = heterozygous = has_y = None
    low_share = x.probes[x.level - solution.baseline < LOW_X].sum() / max(x.probes.sum(), 1)
    if x.probes.sum() >= FEWEST_PROBES:
        x_level = x.median_level - solution.baseline
        heterozygous = _is_heterozygous(x, layout, alleles, solution.baf_sd)
    if y.probes.sum() >= FEWEST_PROBES:
        y_level = y.median_level - solution.baseline
        is_clean = 0 < layout.noise_of("Y") < NOISY_Y * alleles.measurements.probe_sd
        may_be_one = is_clean and y_level > LOWEST_Y and (x_level or 0) < -2 * LOW_X
        if y_level < min(x_level or 0, 0) + ABSENT_Y and not may_be_one:
            has_y = False
        elif is_clean:
            has_y = True
    return SexSigns(x_level, low_share, heterozygous, has_y, x.probes.sum() < CLONE_ARRAY_PROBES)


def _is_heterozygous(x: Evidence, layout: Layout, alleles: Alleles, sd: float) -> bool | None:
    """Whether X has heterozygous SNPs, however unbalanced; None if BAF cannot tell."""
    on_x = alleles.runs[layout.places(alleles.runs.sum(axis=1) // 2) == Place.X]
    if np.diff(on_x).sum() > (1 - HETEROZYGOUS_X) * x.probes.sum():
        return False
    # One noisy X has the spread of two that are far from balance, so only less than that counts.
    ceiling = 1 if alleles.paired or not alleles.reach else max(alleles.reach - 2.7 * sd, 1.3 * sd)
    clear = (x.spread < ceiling) & x.has_clear_baf
    if x.probes[clear].sum() > HETEROZYGOUS_X * x.probes.sum():
        return True
    homozygous = x.has_baf & (x.spread > (alleles.reach or 1) - 1.5 * sd)
    return False if x.probes[homozygous].sum() > (1 - HETEROZYGOUS_X) * x.probes.sum() else None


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
    if signs.has_y and signs.x_level < -2 * LOW_X:
        return "male", None
    if signs.x_level < LOW_X:
        if tumour_purity is None or signs.low_share > WHOLE_X:
            return "male", None
        return None, "part of X is low: the tumour may have lost it from two, or gained the rest"
    if signs.x_level > -2 * LOW_X:
        return "female", None
    if signs.is_clone_array:
        return None, "X matches the reference, whose sex is not known"
    return "female", "sex is from the level of X alone, assuming a reference that is not male"


def place_chromosome(segments: Evidence, expectation: Expectation, shares: Floats) -> Expectation:
    """Find the level of a sex chromosome's expected copies, which the reference's sex moves."""
    solution, level = expectation.solution, segments.median_level
    main = segments[np.flatnonzero(segments.level == level)[:1]]
    one_copy = float(solution.level_of(1))
    unmoved = solution.baseline + (one_copy if expectation.copies == 1 else 0)
    if abs(level - unmoved) < 2 * LEVEL_SCATTER:
        return expectation._replace(home=level)
    low, high = solution.baseline + np.array(HOME_RANGES[expectation.copies])
    homes = unmoved, unmoved - one_copy, float(np.clip(level, low, high))
    options = [expectation._replace(home=home) for home in homes]
    weighings = [weigh_candidates(main, option, shares) for option in options]
    best = np.argmax(HOME_PRIORS * [weighing.joint.sum() for weighing in weighings])
    is_normal = weighings[best].joint.argmax() == expectation.normal_state
    return options[-1 if is_normal else best]
