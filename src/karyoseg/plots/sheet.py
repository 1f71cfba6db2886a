"""The sheet that every figure is drawn on: its style, its stacked panels, and saving it.

Panels are placed in inches, since a layout engine would draw each figure twice.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from karyoseg.errors import KaryosegError
from karyoseg.plots.palette import INK, MUTED

WIDTH = 10.0
LEFT, RIGHT, TOP, BOTTOM, GAP = 0.78, 0.25, 0.46, 0.52, 0.12
FONT_SIZE, SMALL_FONT_SIZE = 8.5, 7.0
SCREEN_DPI, PRINT_DPI = 160, 300
LEAST_DPI, MOST_DPI = 50, 1200
MOST_PIXELS = 200_000_000

# Without these, each file would carry its date and the library's version.
_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    ".svg": {"metadata": {"Date": None, "Creator": None}},
    ".pdf": {"metadata": {"CreationDate": None, "Creator": None, "Producer": None}},
}
_EAST_ASIAN_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")


@cache
def _settings() -> dict[Any, Any]:
    installed = set(fontManager.get_font_names())
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    return defaults | {
        "font.family": ["sans-serif", *(name for name in _EAST_ASIAN_FONTS if name in installed)],
        "font.size": FONT_SIZE,
        "text.color": INK,
        "text.parse_math": False,
        "axes.edgecolor": MUTED,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "karyoseg",
    }


@contextmanager
def styled() -> Iterator[None]:
    """Use our style inside a block or a decorated function, and then restore the user's."""
    with matplotlib.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def check_output(path: Path, dpi: int) -> None:
    if path.suffix.lower() not in _SAVE_OPTIONS:
        raise KaryosegError(f"{path}: end the figure's name in .png, .svg or .pdf.")
    if not LEAST_DPI <= dpi <= MOST_DPI:
        raise KaryosegError(f"--dpi must be from {LEAST_DPI} to {MOST_DPI}, not {dpi}.")


@styled()
def save_figure(figure: Figure, path: Path | str, dpi: int = PRINT_DPI) -> None:
    """Write PNG, SVG or PDF, by the name's ending. The same figure gives the same bytes."""
    check_output(Path(path), dpi)
    sharpest = int((MOST_PIXELS / figure.get_size_inches().prod()) ** 0.5)
    if dpi > sharpest:
        raise KaryosegError(f"This figure is too large for --dpi {dpi}. Use up to {sharpest}.")
    figure.savefig(path, dpi=dpi, **_SAVE_OPTIONS[Path(path).suffix.lower()])


class Sheet:
    """A titled figure that grows downwards as panels are added."""

    def __init__(self, title: str, subtitle: str = "", left: float = LEFT) -> None:
        self.figure = Figure(dpi=SCREEN_DPI)
        self.left = left
        self.panel_width = WIDTH - left - RIGHT
        self._depth = TOP
        self._boxes: dict[Axes, tuple[float, float, float, float]] = {}
        self._title, self._subtitle = shortened(title, 70), subtitle
        self._legend: Sequence[Artist] = ()

    def panel(self, height: float, label: str = "", gap: float = GAP) -> Axes:
        return self.row(height, [(0, 1)], label, gap)[0]

    def row(
        self, height: float, shares: list[tuple[float, float]], label: str = "", gap: float = GAP
    ) -> list[Axes]:
        """Panels side by side, each from one share of the width to another."""
        self._depth += height + gap
        panels = []
        for begin, end in shares:
            panel = self.figure.add_axes((0, 0, 1, 1))
            # Ticks made later, outside our style, copy these settings.
            panel.tick_params(
                length=2.5, width=0.6, pad=2, color=MUTED, labelcolor=INK, labelsize=FONT_SIZE - 0.5
            )
            left, width = self.left + begin * self.panel_width, (end - begin) * self.panel_width
            self._boxes[panel] = (left, self._depth, width, height)
            panels.append(panel)
        panels[0].set_ylabel(label)
        panels[0].yaxis.set_label_coords(-0.42 / self._boxes[panels[0]][2], 0.5)
        return panels

    def corner(self) -> Axes:
        """A slim panel at the top right, for a colour scale."""
        panel = self.figure.add_axes((0, 0, 1, 1))
        self._boxes[panel] = (WIDTH - RIGHT - 1.5, 0.32, 1.5, 0.1)
        return panel

    def legend(self, handles: Sequence[Artist]) -> None:
        """Put a key at the top right."""
        self._legend = handles

    def finish(self, bottom: float = BOTTOM) -> Figure:
        height = self._depth + bottom
        self.figure.set_size_inches(WIDTH, height)
        for panel, (left, depth, width, tall) in self._boxes.items():
            panel.set_position((left / WIDTH, 1 - depth / height, width / WIDTH, tall / height))
        x = self.left / WIDTH
        self.figure.text(x, 1 - 0.26 / height, self._title, size=11.5, weight="bold")
        self.figure.text(x, 1 - 0.45 / height, self._subtitle, color=MUTED)
        if self._legend:
            self.figure.legend(
                handles=self._legend,
                loc="lower right",
                bbox_to_anchor=(1 - RIGHT / WIDTH, 1 - 0.48 / height),
                ncols=len(self._legend),
                fontsize=FONT_SIZE - 1,
                handlelength=1.0,
                handletextpad=0.5,
                columnspacing=1.1,
                borderpad=0,
                borderaxespad=0,
            )
        return self.figure


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """In inches."""
    font = FontProperties(size=size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def shortened(name: str, limit: int) -> str:
    """One printable line. A long name loses its middle, as names tend to differ at their ends."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= limit else f"{name[: limit // 2]}…{name[1 - limit // 2 :]}"
