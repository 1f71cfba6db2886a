"""How intensities and ratios are set against normal arrays."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from karyoseg.errors import KaryosegError

RatioMethod = Literal["auto", "huang", "cnag"]


@dataclass(frozen=True, kw_only=True)
class NormaliseOptions:
    """How to normalise."""

    reference: Path | None = None
    """Normal arrays of the same platform, from `karyoseg reference`. Raw intensities need this
    or a matched normal; ratios lose the waves that they share with it."""
    ratios: RatioMethod = "auto"
    """How raw intensities become ratios: `auto`, the least noisy, or `huang` or `cnag`, as in the
    FASeg and CRP papers."""
    keep_gc_waves: bool = False
    """Do not correct for GC content, even where the probes' GC is known."""

    def __post_init__(self) -> None:
        if self.reference is not None and not Path(self.reference).is_file():
            raise KaryosegError(
                f"--reference {self.reference} is no file. Build one with `karyoseg reference`."
            )
