"""Options of a cohort analysis."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from karyoseg.errors import KaryosegError
from karyoseg.readers.options import ChromosomeCodes

DEFAULT_THRESHOLD = 0.1


@dataclass(frozen=True, kw_only=True)
class CohortFiles:
    """What a cohort reads beside its segments, and what it writes."""

    genome: str | None = None
    """The build of the positions: hg16, hg17, hg18, hg19, hg38 or hs1. A run brings its own."""

    genes: Path | None = None
    """Your own genes: GTF, GFF3, BED, refGene or a plain table."""

    bands: Path | None = None
    """Your own cytobands, in UCSC's cytoBand layout."""

    samples: Path | None = None
    """A sample sheet: `sample`, then any of `group sex baseline`."""

    exclude: Path | None = None
    """A BED file of regions to leave out, such as common germline variants."""

    probes: Path | None = None
    """The array's probe positions, such as GISTIC's markers file. Peaks are then tested along
    probes instead of bases."""

    chromosome_codes: ChromosomeCodes | None = None
    """What chromosomes 23 to 26 stand for, where the positions do not tell."""

    no_report: bool = False
    """Write the tables only: no report and no plots."""


@dataclass(frozen=True, kw_only=True)
class CohortOptions:
    """What counts as a change, and as a peak."""

    gain_threshold: float | None = None
    """The log2 ratio above which a segment is gained. Default: 0.1, or a run's own calls."""

    loss_threshold: float | None = None
    """The log2 ratio below which it is lost, with or without its sign. Default: -0.1, or a
    run's own calls."""

    broad_fraction: float = 0.7
    """A change over this share of an arm is an arm-level event, and adds to no peak."""

    max_q: float = 0.25
    """Report peaks with a q-value up to this."""

    min_probes: int = 4
    """Segments under 1 Mb need this many probes to count in frequencies, peaks and tests."""

    centre: Literal["auto", "median", "none"] = "auto"
    """Subtract each SEG sample's median: where it is off centre, always, or never."""

    def __post_init__(self) -> None:
        if self.gain_threshold is not None and not 0 < self.gain_threshold < 10:
            raise KaryosegError("--gain-threshold must be a log2 ratio above 0, such as 0.2.")
        if self.loss_threshold is not None and not 0 < abs(self.loss_threshold) < 10:
            raise KaryosegError("--loss-threshold must be a log2 ratio other than 0, such as -0.2.")
        if not 0.1 <= self.broad_fraction <= 1:
            raise KaryosegError("--broad-fraction must lie between 0.1 and 1.")
        if not 0 < self.max_q <= 1:
            raise KaryosegError("--max-q must be above 0 and at most 1.")
        if self.min_probes < 1:
            raise KaryosegError("--min-probes must be at least 1.")
        if self.centre not in ("auto", "median", "none"):
            raise KaryosegError("--centre must be auto, median or none.")

    def thresholds(self, default: float) -> tuple[float, float]:
        """The log2 ratios that bound the neutral range."""
        return -abs(self.loss_threshold or default), self.gain_threshold or default
