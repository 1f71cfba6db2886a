"""The settings of the three methods. `None` means: chosen from the data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Method = Literal["auto", "faseg", "crp"]


@dataclass(frozen=True, kw_only=True)
class SegmentOptions:
    """How to segment."""

    method: Method = "auto"
    """`auto` needs no tuning; `faseg` and `crp` are the papers' methods."""
    sensitivity: float | None = None
    """auto: below 1 keeps to broad events, above 1 finds more focal ones. Default 1."""
    span: int | None = None
    """FASeg: probes in the smoothing window. The paper uses 25."""
    min_height: float | None = None
    """FASeg: the smallest rise or fall of the smooth that proposes an edge. The paper uses 0.1."""
    p_value: float | None = None
    """FASeg: a fixed cutoff for edges. By default it follows the size and noise of the data."""
    window: int | None = None
    """CRP: the fewest probes in a region, m. The paper uses 4."""
    means: tuple[float, ...] | None = None
    """CRP: the states' means on the input's level, comma-separated. Learned by default."""
    sds: tuple[float, ...] | None = None
    """CRP: the states' SDs, comma-separated, or one for all. Learned by default."""
    stiffness: float | None = None
    """CRP: the weight of the transitions. The paper uses 1."""
    min_probability: float | None = None
    """CRP: drop gains and losses whose mean probability is lower."""
    transition_priors: Path | None = None
    """CRP: a BED file whose fourth column multiplies the rate of change in each region."""
