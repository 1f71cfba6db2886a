"""Whether a sample's measurements can be trusted, and why not."""

from typing import Any, NamedTuple

import numpy as np

from karyoseg.calling.evidence import Measurements
from karyoseg.calling.layout import Layout
from karyoseg.genome.builds import Genome
from karyoseg.segmentation import noise
from karyoseg.wording import counted, listed


class Limit(NamedTuple):
    name: str
    warn: float
    fail: float


LIMITS = {
    # Affymetrix passes SNP6 arrays up to 0.35.
    "noise": Limit("noise (MAPD)", 0.35, 0.7),
    "waviness": Limit("waviness", 0.1, 0.25),
    "missing": Limit("missing share", 0.25, 0.5),
}
FEWEST_PROBES = 3
# A short arm under this share of its chromosome, as on 21, is repeats that arrays leave out.
ACROCENTRIC_SHARE = 0.3


def assess_quality(
    measurements: Measurements, layout: Layout, genome: Genome, warnings: list[str]
) -> dict[str, Any]:
    """The quality columns of `samples.tsv`. `warnings` are those that calling raised."""
    segmentation, track = measurements.segmentation, layout.track
    measures = {
        "noise": noise.mapd(track) if len(track) else None,
        "waviness": measurements.waviness if len(track) else None,
        "missing": 1 - len(track) / max(len(segmentation.profile.log2), 1),
    }
    failures, warnings = [], list(warnings)
    if len(track) == 0:
        failures.append("no probe has a value")
    elif track.values.min() == track.values.max():
        failures.append("every probe has the same value")
    for column, limit in LIMITS.items():
        value = measures[column] or 0.0
        if value > limit.fail:
            failures.append(f"{limit.name} {value:.2f} is above {limit.fail}")
        elif value > limit.warn:
            warnings.append(f"{limit.name} {value:.2f} is above {limit.warn}")
    absent, sparse = _coverage_gaps(layout, genome)
    if absent:
        warnings.append(f"{counted(len(absent), 'chromosome')} without values")
    if sparse:
        warnings.append(f"fewer than {FEWEST_PROBES} probes on {listed(sparse)}")
    return measures | {
        "probes": len(track),
        "absent_chromosomes": " ".join(absent) or None,
        "qc": "fail" if failures else "warn" if warnings else "pass",
        "qc_reason": "; ".join(failures + warnings) or None,
    }


def _coverage_gaps(layout: Layout, genome: Genome) -> tuple[list[str], list[str]]:
    """Chromosomes without values, and chromosomes or arms with too few. Y may well be either."""
    absent, sparse = [], []
    for name in dict.fromkeys([*genome.lengths, *layout.names]):
        positions = layout.positions(name)
        if name == "Y":
            continue
        if len(positions) == 0:
            absent.append(name)
        elif len(positions) < FEWEST_PROBES:
            sparse.append(name)
        elif name in genome.q_starts:
            on_p = int(np.searchsorted(positions, genome.q_starts[name]))
            has_p = genome.q_starts[name] > ACROCENTRIC_SHARE * genome.lengths[name]
            if has_p and on_p < FEWEST_PROBES:
                sparse.append(f"{name}p")
            if len(positions) - on_p < FEWEST_PROBES:
                sparse.append(f"{name}q")
    return absent, sparse
