"""CNAG's last step: put a region of stated copy number at its level."""

import math
import re

import numpy as np

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.genome.regions import parse_region
from karyoseg.normalisation.summaries import median
from karyoseg.profile import Profile

_STATEMENT = re.compile(r"(.+?) *= *([0-9]+(?:[.,][0-9]+)?)")


def stated_shift(profile: Profile, baseline: str, genome: Genome, one_copy: float) -> float:
    """What to subtract so that a region such as `5q=2` lies at the level of its copies.

    `one_copy` is the level of one copy. A plain number is the business of calling, and gives 0.
    """
    if (statement := _STATEMENT.fullmatch(baseline.strip())) is None:
        return 0.0
    chromosome, start, end = parse_region(statement[1], genome)
    copies, positions = float(statement[2].replace(",", ".")), profile.probes.positions
    inside = profile.probes.on(chromosome) & (positions >= start) & (positions <= end)
    level = median(profile.log2[inside])
    if np.isnan(level) or copies == 0:
        raise KaryosegError(
            f"{profile.name}: the baseline {baseline!r} needs a region with measured probes and "
            "at least one copy."
        )
    return level + one_copy * math.log2(copies / (1 if chromosome == "Y" else 2))
