"""Segment levels as colour: every sample of a run, or one sample at a ladder of cutoffs."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from karyoseg.genome.builds import Genome
from karyoseg.plots.axis import Axis, Region
from karyoseg.plots.landmarks import add_landmarks, add_locator, genomic_panel
from karyoseg.plots.palette import HEAT_COLOURS, HEAT_LIMIT, MUTED, NO_DATA
from karyoseg.plots.sheet import (
    LEFT,
    SCREEN_DPI,
    SMALL_FONT_SIZE,
    Sheet,
    counted,
    save_figure,
    shortened,
    styled,
    text_width,
)
from karyoseg.plots.tracks import LOG2_LABEL, SampleTracks
from karyoseg.profile import Profile

# Fewer than the pixels of the narrowest panel, so that no column is dropped in drawing.
COLUMNS = 1100
MOST_NAMED_ROWS = 80
ROW_INCHES, MOST_INCHES = 0.28, 9.0


def write_heatmap(path: Path, segments: pl.DataFrame, genome: Genome) -> None:
    save_figure(heatmap_figure(segments, genome), path, SCREEN_DPI)


@styled()
def heatmap_figure(
    segments: pl.DataFrame,
    genome: Genome | None = None,
    *,
    region: Region | None = None,
    gene: str | None = None,
) -> Figure:
    """A row for each sample in `sample chromosome start end log2`, in the table's order."""
    genome = genome or Genome()
    axis = Axis.covering(segments, genome, region)
    names = segments["sample"].unique(maintain_order=True).to_list()
    labels = [shortened(name, 28) for name in names] if len(names) <= MOST_NAMED_ROWS else []
    widest = max((text_width(label, SMALL_FONT_SIZE + 1) for label in labels), default=0)
    sheet = Sheet(
        gene or axis.title(genome), counted(len(names), "sample"), max(LEFT, widest + 0.2)
    )
    add_locator(sheet, axis, genome)
    placed = axis.place(segments.select("sample", "chromosome", "start", "end", "log2"))
    rows = {name: row for row, name in enumerate(names)}
    matrix = np.full((max(len(names), 1), COLUMNS), np.nan, np.float32)
    for (name,), own in placed.group_by("sample"):
        matrix[rows[name]] = column_extremes(own, "log2", axis)
    _add_heat(sheet, axis, matrix, labels, "" if labels else "Samples")
    add_landmarks(sheet, axis, genome, gene)
    return sheet.finish()


@styled()
def ladder_figure(
    profile: Profile,
    ladder: Mapping[float, pl.DataFrame],
    genome: Genome | None = None,
    *,
    region: Region | None = None,
    gene: str | None = None,
) -> Figure:
    """One sample's probes, above its segments at each p-value cutoff in `ladder`."""
    genome = genome or Genome()
    cutoffs = sorted(ladder, reverse=True)
    axis = Axis.covering(ladder[cutoffs[-1]], genome, region)
    placed = {cutoff: axis.place(ladder[cutoff]) for cutoff in cutoffs}
    tracks = SampleTracks(profile, ladder[cutoffs[-1]], axis)
    subtitle = f"FASeg at {counted(len(cutoffs), 'cutoff')}; the line is the fit at {cutoffs[-1]:g}"
    sheet = Sheet(profile.name, subtitle, left=1.6)
    add_locator(sheet, axis, genome)
    tracks.draw_log2(genomic_panel(sheet, axis, 1.7, LOG2_LABEL), tracks.log2_limits())
    labels = [f"p < {p:g}  ({counted(len(placed[p]), 'segment')})" for p in cutoffs]
    matrix = np.stack([column_extremes(placed[p], "log2", axis) for p in cutoffs])
    _add_heat(sheet, axis, matrix, labels)
    add_landmarks(sheet, axis, genome, gene)
    return sheet.finish()


def column_extremes(placed: pl.DataFrame, value: str, axis: Axis) -> np.ndarray:
    """The value furthest from 0 wins each of the COLUMNS, so that focal changes show."""
    left, right, values = (placed[name].to_numpy() for name in ("left", "right", value))
    first = np.floor((left - axis.limits[0]) * COLUMNS / axis.span).astype(int)
    stop = np.ceil((right - axis.limits[0]) * COLUMNS / axis.span).astype(int)
    columns = np.full(COLUMNS, np.nan, np.float32)
    for index in np.argsort(np.nan_to_num(np.abs(values), nan=-1), kind="stable").tolist():
        columns[first[index] : stop[index]] = values[index]
    return columns


def _add_heat(
    sheet: Sheet, axis: Axis, matrix: np.ndarray, labels: list[str], label: str = ""
) -> None:
    rows = len(matrix)
    height = min(max(rows * ROW_INCHES, 0.5), 3 + rows * 0.075, MOST_INCHES)
    panel = genomic_panel(sheet, axis, height, label)
    colours = LinearSegmentedColormap.from_list("log2", HEAT_COLOURS, 255)
    scale = ScalarMappable(Normalize(-HEAT_LIMIT, HEAT_LIMIT), colours.with_extremes(bad=NO_DATA))
    # Rows thinner than a pixel must be averaged; otherwise cells keep their sharp edges.
    interpolation = "none" if rows <= height * SCREEN_DPI else "hanning"
    image = scale.to_rgba(matrix, bytes=True)
    panel.imshow(image, aspect="auto", extent=(*axis.limits, rows, 0), interpolation=interpolation)
    panel.vlines(axis.edges[1:-1], 0, rows, color=MUTED, lw=0.4)
    if labels:
        panel.hlines(range(1, rows), *axis.limits, color="white", lw=0.8 if rows < 30 else 0.3)
    panel.set_yticks(np.arange(len(labels)) + 0.5, labels, parse_math=False)
    panel.tick_params(axis="y", length=0, pad=4, labelsize=SMALL_FONT_SIZE + (rows < 30))
    panel.spines[:].set_visible(True)
    _draw_scale(sheet.corner(), scale)


def _draw_scale(panel: Axes, scale: ScalarMappable) -> None:
    bar = panel.figure.colorbar(scale, cax=panel, orientation="horizontal", extend="both")
    bar.set_ticks([-1, -0.5, 0, 0.5, 1], labels=["\N{MINUS SIGN}1", "", "0", "", "1"])
    panel.tick_params(length=2, width=0.6, pad=1, color=MUTED, labelsize=SMALL_FONT_SIZE)
    panel.text(-0.1, 0.5, LOG2_LABEL, transform=panel.transAxes, ha="right", va="center")
