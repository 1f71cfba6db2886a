"""What every method takes and gives: a track of finite values, and the edges in it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Track:
    """One sample's measured probes, end to end, in contiguous and writable arrays.

    Piece `i`, a chromosome or an arm, runs from `bounds[i]` up to `bounds[i + 1]` and is never
    empty. `weights` are relative inverse variances, all 1 on a single chip.
    """

    values: Floats
    positions: Indices
    bounds: Indices
    weights: Floats
    # The chromosome of each piece, where the values have any.
    chromosomes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True, eq=False)
class Fit:
    """A method's answer.

    Segment `i` runs from `cuts[i]` up to `cuts[i + 1]`. The cuts include the track's bounds, and
    never part equal positions. `levels` are on the input's level.
    """

    cuts: Indices
    levels: Floats
    # The settings used, given or chosen from the data, as plain JSON values.
    settings: dict[str, Any] = field(default_factory=dict)
