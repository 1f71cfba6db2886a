"""What `karyoseg plot` is asked to draw."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from cyclopts import Parameter

from karyoseg.errors import KaryosegError
from karyoseg.segmentation.options import Numbers

Kind = Literal["profile", "heatmap", "ladder", "states", "fit", "frequency"]
MOST_CUTOFFS = 40


@dataclass(frozen=True, kw_only=True)
class PlotOptions:
    """Which figure, of which samples, and where in the genome."""

    kind: Kind | None = None
    """`profile`: probes and segments. `heatmap`: a row a sample. `ladder`: FASeg at several
    cutoffs. `states`: CRP's state probabilities. `fit`: purity and ploidy. `frequency`: a
    cohort's gains, losses and peaks. By default it follows the folder and the samples."""
    sample: Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)] = ()
    """One or more samples, in the order to draw them. All by default."""
    chromosome: str | None = None
    """Draw one chromosome."""
    region: str | None = None
    """Draw an arm, band or range, such as 8q, 8q24.2 or 8:127-130Mb."""
    gene: str | None = None
    """Draw a gene and its surroundings."""
    flank: int | None = None
    """Bases to add on each side. By default, a gene gets enough to show some probes."""
    cutoffs: Numbers = None
    """ladder: the p-value cutoffs, comma-separated. By default 0.01 down to 1e-20."""

    def __post_init__(self) -> None:
        if isinstance(self.sample, str):
            object.__setattr__(self, "sample", (self.sample,))
        if self.kind is not None and self.kind not in get_args(Kind):
            raise KaryosegError(f"--kind must be one of {', '.join(get_args(Kind))}.")
        if sum(place is not None for place in (self.chromosome, self.region, self.gene)) > 1:
            raise KaryosegError("Give only one of --chromosome, --region and --gene.")
        if self.kind == "fit" and self.place is not None:
            raise KaryosegError("--kind fit is of the whole sample. Leave out the place.")
        if self.kind == "frequency" and self.sample:
            raise KaryosegError("--kind frequency is of the whole cohort. Leave out --sample.")
        if self.flank is not None and (self.flank < 0 or self.place is None):
            raise KaryosegError("--flank must be 0 or more, and goes with --gene or --region.")
        if self.cutoffs is not None and self.kind != "ladder":
            raise KaryosegError("--cutoffs goes with --kind ladder.")
        if self.cutoffs is not None and not (
            0 < len(self.cutoffs) <= MOST_CUTOFFS and all(0 < p <= 1 for p in self.cutoffs)
        ):
            raise KaryosegError(f"--cutoffs takes up to {MOST_CUTOFFS} p-values, above 0 and to 1.")

    @property
    def place(self) -> str | None:
        places = (self.chromosome, self.region, self.gene)
        return next((str(place) for place in places if place is not None), None)
