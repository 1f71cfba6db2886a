"""Probes as dots, or as a density image where there are too many to draw one by one."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba_array

MOST_DOTS = 6000
# Diameters in points, at these numbers of probes.
_DOT_COUNTS, _DOT_SIZES = (100, 1000, MOST_DOTS, 60_000, 500_000), (4.0, 2.8, 1.9, 1.3, 0.9)
_BLOCK = 1 << 17


def draw_cloud(
    panel: Axes, x: np.ndarray, y: np.ndarray, kinds: np.ndarray, colours: Sequence[str]
) -> None:
    """Draw each probe in `colours[kind]`. Values past the panel's limits sit at its edge."""
    measured = np.isfinite(y)
    if not measured.all():
        x, y, kinds = x[measured], y[measured], kinds[measured]
    low, high = panel.get_ylim()
    inset = (high - low) / 200
    y = np.clip(y, low + inset, high - inset)
    size = float(np.interp(np.log1p(len(x)), np.log(_DOT_COUNTS), _DOT_SIZES))
    if len(x) > MOST_DOTS:
        panel.add_artist(Density(x, y, kinds, colours, size))
        return
    for kind in np.unique(kinds):
        own = kinds == kind
        panel.plot(x[own], y[own], "o", ms=size, mew=0, color=colours[kind], alpha=0.85, zorder=2)


class Density(Artist):
    """Counts probes into the pixels of whatever resolution it is drawn at."""

    zorder = 2

    def __init__(
        self, x: np.ndarray, y: np.ndarray, kinds: np.ndarray, colours: Sequence[str], size: float
    ) -> None:
        super().__init__()
        self.x, self.y, self.kinds, self.colours, self.size = x, y, kinds, colours, size

    def draw(self, renderer: RendererBase) -> None:
        assert isinstance(self.axes, Axes)
        box, zoom = self.axes.bbox, renderer.get_image_magnification()
        shape = max(round(box.height * zoom), 1), max(round(box.width * zoom), 1)
        diameter = max(round(self.size / 72 * self.axes.figure.dpi * zoom), 1)
        counts, kinds = count_pixels(self.x, self.y, self.kinds, self.axes.viewLim.extents, shape)
        counts, kinds = _spread(counts, diameter, np.add), _spread(kinds, diameter, np.maximum)
        context = renderer.new_gc()
        renderer.draw_image(context, box.x0, box.y0, _paint(counts, kinds, self.colours))
        context.restore()


def count_pixels(
    x: np.ndarray,
    y: np.ndarray,
    kinds: np.ndarray,
    extents: Sequence[float],
    shape: tuple[int, int],
) -> tuple[np.ndarray, np.ndarray]:
    """How many probes fall in each pixel, and the kind of the last. Row 0 is the lowest."""
    (left, bottom, right, top), (height, width) = extents, shape
    counts, last_kind = np.zeros(height * width, np.int32), np.zeros(height * width, np.uint8)
    # Blocks keep the temporary arrays small.
    for first in range(0, len(x), _BLOCK):
        block = slice(first, first + _BLOCK)
        column = (x[block] - left) * (width / (right - left))
        row = (y[block] - bottom) * (height / (top - bottom))
        inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
        pixel = (row.astype(np.intp) * width + column.astype(np.intp))[inside]
        np.add.at(counts, pixel, np.int32(1))
        last_kind[pixel] = kinds[block][inside]
    return counts.reshape(shape), last_kind.reshape(shape)


def _spread(image: np.ndarray, diameter: int, combine: np.ufunc) -> np.ndarray:
    """Grow each pixel into a disc."""
    height, width = image.shape
    grown = np.zeros((height + diameter, width + diameter), image.dtype)
    middle = (diameter - 1) / 2
    for row, column in np.ndindex(diameter, diameter):
        if np.hypot(row - middle, column - middle) <= diameter / 2:
            target = grown[row : row + height, column : column + width]
            combine(target, image, out=target)
    return grown[diameter // 2 :, diameter // 2 :][:height, :width]


def _paint(counts: np.ndarray, kinds: np.ndarray, colours: Sequence[str]) -> np.ndarray:
    """RGBA whose opacity rises with the count, to full in the densest fifth of the cloud."""
    sample = counts[:, ::7]
    full = max(float(np.quantile(sample[sample > 0], 0.8)) if sample.any() else 0, 3)
    shade = np.sqrt(np.minimum(np.arange(int(full) + 2) / full, 1))
    table = np.repeat(to_rgba_array(colours)[:, None], len(shade), axis=1)
    table[:, :, 3] = np.where(shade > 0, np.maximum(shade, 0.25), 0)
    packed = (table * 255).round().astype(np.uint8).view(np.uint32).ravel()
    index = np.minimum(counts, len(shade) - 1) + kinds * np.int32(len(shade))
    return packed.take(index)[..., None].view(np.uint8)
