"""One array's probe intensities, which become a profile only against normal arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from karyoseg.profile import ProbeMap


@dataclass(frozen=True, eq=False)
class Intensities:
    """Perfect-match signal on a linear scale. NaN marks missing."""

    name: str
    probes: ProbeMap
    # Both alleles together.
    total: NDArray[np.float32]
    # The B allele's part of the total; NaN at probes that are no SNP.
    b_allele: NDArray[np.float32] | None = None
    # Enzymes x probes: the bases in each PCR fragment, where the annotation gives them.
    fragment_lengths: NDArray[np.float32] | None = None
    # The vendor's calls as copies of the B allele, where the file has them; -1 is no call.
    genotypes: NDArray[np.int8] | None = None
    chip: str | None = None
    source: str = ""
