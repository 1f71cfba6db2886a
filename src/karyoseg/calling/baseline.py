"""The baseline that a sample sheet states."""

import math

import numpy as np

from karyoseg.calling.grid import Anchor
from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.genome.regions import parse_region
from karyoseg.segmentation.result import Segmentation


def stated_anchor(text: str, segmentation: Segmentation, genome: Genome) -> Anchor:
    """`-0.2` is the input's level at two copies; `5q=3` is a region and its copies."""
    sample = segmentation.profile.name
    region, is_region, number = text.rpartition("=")
    try:
        value = float(number.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or (is_region and not (value >= 1 and value.is_integer())):
        raise KaryosegError(
            f"Sample {sample}: the baseline {text!r} is neither a log2 level, such as -0.2, nor a "
            "region with one or more whole copies, such as 5q=2."
        )
    if not is_region:
        return Anchor(value, np.array([2]))
    chromosome, start, end = parse_region(region, genome)
    probes = segmentation.profile.probes
    inside = probes.on(chromosome) & (probes.positions >= start) & (probes.positions <= end)
    levels = segmentation.fitted[inside]
    if np.isnan(levels).all():
        raise KaryosegError(f"Sample {sample}: the baseline region {region} has no measured probe.")
    return Anchor(float(np.nanmedian(levels)), np.array([int(value)]))
