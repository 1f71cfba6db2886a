"""What a sample shows when some of its cells carry a change."""

from dataclasses import dataclass

import numpy as np

from karyoseg.segmentation.track import Floats

MOST_COPIES = 8
MAJOR, MINOR = np.array(
    [(total - minor, minor) for total in range(MOST_COPIES + 1) for minor in range(total // 2 + 1)]
).T
TOTAL = MAJOR + MINOR
# How unlikely each state is beforehand: about one unit for each event that leads to it from 1+1.
# Copy-neutral LOH and doubling each change two copies in one step.
STATE_COSTS = 0.9 * (np.abs(MAJOR - 1) + np.abs(MINOR - 1) - 0.5 * (MAJOR >= 2) * (MINOR != 1))
STATE_COSTS[TOTAL == 0] = 4.0
# With no copies at all, background still gives about this many copies' worth of signal.
BACKGROUND_COPIES = 0.2
# Platforms follow the formulas below only to within these shares.
LEVEL_TOLERANCE, IMBALANCE_TOLERANCE = 0.1, 0.08


def ideal_log2(copies: Floats | float, expected: Floats | float = 2) -> Floats:
    """The ratio of a sample's mean copies to the expected ones, before compression."""
    return np.log2(np.maximum(copies, BACKGROUND_COPIES) / expected)


def expected_spread(
    major: Floats, minor: Floats, typical: Floats | float, reach: Floats | float, sd: float
) -> Floats:
    """The spread of BAF for these mean copies of each allele.

    `reach` holds at the sample's `typical` copies. Background pulls BAF further in where there is
    less DNA.
    """
    copies = np.maximum(major + minor, BACKGROUND_COPIES)
    reach_here = np.maximum(0.5 - (0.5 - reach) * np.sqrt(typical / copies), 0.1)
    return np.hypot(reach_here * np.abs(major - minor) / copies, sd)


@dataclass(frozen=True)
class Solution:
    """One reading of a sample's levels and imbalances."""

    purity: float
    ploidy: float
    compression: float
    # The input's level at two copies.
    baseline: float
    reach: float
    # The spread of BAF at balance.
    baf_sd: float
    # The mean copies of the sample's largest group of segments.
    typical_copies: float
    probability: float = 1.0

    def copies_at(self, level: Floats, expected: Floats | float = 2) -> Floats:
        """The clone's copies, unrounded, at a level above that of the expected copies."""
        mean = expected * 2 ** np.minimum(level / self.compression, 9)
        return (mean - (1 - self.purity) * expected) / self.purity
