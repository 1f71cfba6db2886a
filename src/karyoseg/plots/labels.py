"""Finding room for names along an axis, so that none covers another."""

from typing import NamedTuple

from karyoseg.plots.axis import Axis
from karyoseg.plots.sheet import SMALL_FONT_SIZE, text_width

# Inches kept clear round a name, enough for it to be set in bold.
_PADDING = 0.1


class Spot(NamedTuple):
    row: int
    middle: float


class LabelRows:
    """Rows of small names across a panel that is `inches` wide."""

    def __init__(self, axis: Axis, inches: float, rows: int) -> None:
        self._limits = axis.limits
        self._bases_per_inch = axis.span / inches
        self._taken: list[list[tuple[float, float]]] = [[] for _ in range(rows)]

    def claim(self, name: str, left: float, right: float) -> Spot | None:
        """Take the first row that is free for a stretch and its name, if there is one."""
        half = (text_width(name, SMALL_FONT_SIZE) + _PADDING) / 2 * self._bases_per_inch
        middle = min(max((left + right) / 2, self._limits[0] + half), self._limits[1] - half)
        low, high = min(left, middle - half), max(right, middle + half)
        for row, taken in enumerate(self._taken):
            if all(high < begin or low > end for begin, end in taken):
                taken.append((low, high))
                return Spot(row, middle)
        return None
