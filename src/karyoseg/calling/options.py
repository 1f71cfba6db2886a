"""The settings of calling."""

from dataclasses import dataclass
from pathlib import Path

from karyoseg.errors import KaryosegError


@dataclass(frozen=True, kw_only=True)
class CallOptions:
    """Which changes to report, and what to name in them."""

    regions: Path | None = None
    """A BED file of known syndromes or hotspots, to name in each change that overlaps them."""
    min_probes: int = 1
    """Report only changes of at least this many probes. The SEG file keeps every segment."""
    min_length: int = 0
    """Report only changes of at least this many bases. The SEG file keeps every segment."""

    def __post_init__(self) -> None:
        for flag, value in ("--min-probes", self.min_probes), ("--min-length", self.min_length):
            if value < 0:
                raise KaryosegError(f"{flag} must be 0 or more, not {value}.")
