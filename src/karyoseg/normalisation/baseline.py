"""The baseline that a sample sheet states, and CNAG's last step, which applies it."""

import math

import numpy as np

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.genome.regions import parse_region
from karyoseg.normalisation.summaries import Mask, median
from karyoseg.profile import Profile


def parse_baseline(text: str, profile: Profile, genome: Genome) -> tuple[Mask | None, float]:
    """For `5q=3`, the region's measured probes and its copies; for `-0.2`, None and that level."""
    region, is_region, number = text.rpartition("=")
    try:
        value = float(number.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or (is_region and not (value >= 1 and value.is_integer())):
        raise KaryosegError(
            f"Sample {profile.name}: the baseline {text!r} is neither a log2 level, such as -0.2, "
            "nor a region with one or more whole copies, such as 5q=2."
        )
    if not is_region:
        return None, value
    chromosome, start, end = parse_region(region, genome)
    probes = profile.probes
    inside = probes.on(chromosome) & (probes.positions >= start) & (probes.positions <= end)
    inside &= np.isfinite(profile.log2)
    if not inside.any():
        raise KaryosegError(
            f"Sample {profile.name}: the baseline region {region} has no measured probe."
        )
    return inside, value


def stated_shift(text: str, profile: Profile, genome: Genome, one_copy: float) -> float:
    """What to subtract so that a stated region lies at the level of its copies.

    `one_copy` is the level of one copy. A stated level is of the result, and so gives 0.
    """
    inside, copies = parse_baseline(text, profile, genome)
    if inside is None:
        return 0.0
    usual = 1 if (inside & profile.probes.on("Y")).any() else 2
    return median(profile.log2[inside]) + one_copy * math.log2(copies / usual)
