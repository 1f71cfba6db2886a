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
# A change of a few probes follows them less: probes differ, and its edges are unsure.
FOCAL_TOLERANCE = 0.2
# Shorter changes may be inherited or mere noise, and say nothing of purity.
BROAD_LENGTH, BROAD_PROBES = 3e6, 10
# Without BAF, a shift in level below this cannot be told from the array's own unevenness.
SMALLEST_SHIFT = 0.1
# A clone this large is taken to be the whole sample.
WHOLE_SAMPLE = 0.9


def state_index(major: int, minor: int) -> int:
    return int(np.flatnonzero((major == MAJOR) & (minor == MINOR))[0])


def ideal_log2(copies: Floats | float, expected: Floats | float = 2) -> Floats:
    """The ratio of a sample's mean copies to the expected ones, before compression."""
    return np.log2(np.maximum(copies, BACKGROUND_COPIES) / expected)


def bend(ratio: Floats, curvature: Floats | float) -> Floats:
    """Illumina arrays flatten gains, with negative curvature, and Affymetrix arrays losses."""
    return ratio * (1 + curvature * np.clip(ratio, -1, 1))


def expected_spread(major: Floats, minor: Floats, reach: Floats | float, sd: float) -> Floats:
    """The spread of BAF for these mean copies of each allele."""
    copies = np.maximum(major + minor, BACKGROUND_COPIES)
    return np.hypot(reach * np.abs(major - minor) / copies, sd)


@dataclass(frozen=True)
class Solution:
    """One reading of a sample's levels and imbalances."""

    purity: float
    ploidy: float
    compression: float
    curvature: float
    # The input's level at two copies.
    baseline: float
    # The input's level at which the fit was pinned: that of its largest group of segments.
    anchor: float
    reach: float
    # The spread of BAF at balance.
    baf_sd: float
    probability: float = 1.0

    def level_of(self, copies: Floats | float, expected: float = 2) -> Floats:
        """The level of a sample's mean copies, above that of the expected ones."""
        return self.compression * bend(ideal_log2(copies, expected), self.curvature)

    def copies_at(self, level: Floats, expected: Floats | float = 2) -> Floats:
        """The clone's copies, unrounded, at a level above that of the expected copies."""
        ratios = np.linspace(-4, 9, 131)
        mean = expected * 2 ** np.interp(
            level / self.compression, bend(ratios, self.curvature), ratios
        )
        return (mean - (1 - self.purity) * expected) / self.purity
