"""Segment levels as colour: every sample of a run, or one sample at a ladder of cutoffs."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.image import PcolorImage

from karyoseg.cohort.levels import levels_from_calls
from karyoseg.cohort.options import CohortOptions
from karyoseg.genome.builds import Genome
from karyoseg.genome.chromosomes import SEX_CHROMOSOMES
from karyoseg.plots.axis import Axis
from karyoseg.plots.landmarks import add_landmarks, add_locator, genomic_panel
from karyoseg.plots.palette import HEAT_COLOURS, HEAT_LIMIT, MUTED, NO_DATA
from karyoseg.plots.sheet import (
    LEFT,
    SCREEN_DPI,
    SMALL_FONT_SIZE,
    Sheet,
    save_figure,
    shortened,
    styled,
    text_width,
)
from karyoseg.plots.tracks import LOG2_LABEL, SampleTracks
from karyoseg.profile import Profile
from karyoseg.wording import counted

# Fewer than the panel has pixels, so that none is dropped in drawing. More rows are averaged.
COLUMNS, MOST_ROWS = 1050, 1000
MOST_NAMED_ROWS = 80
SPECK_PROBES = 3
ROW_INCHES, MOST_INCHES = 0.28, 8.0


def write_heatmap(path: Path, segments: pl.DataFrame, genome: Genome) -> None:
    save_figure(heatmap_figure(segments, genome), path, SCREEN_DPI)


@styled()
def heatmap_figure(
    segments: pl.DataFrame,
    genome: Genome | None = None,
    *,
    region: tuple[str, int, int] | None = None,
    gene: str | None = None,
) -> Figure:
    """A row for each sample in `sample chromosome start end log2`, in the table's order."""
    genome = genome or Genome()
    axis = Axis.covering(segments, genome, region)
    names = segments["sample"].unique(maintain_order=True).to_list()
    labels = [shortened(name, 28) for name in names] if len(names) <= MOST_NAMED_ROWS else []
    sheet = Sheet(gene or axis.title(genome), counted(len(names), "sample"), _margin_for(labels))
    add_locator(sheet, axis, genome)
    placed = axis.place(against_sex(segments))
    placed = _without_specks(placed, axis) if "probes" in placed else placed
    rows = {name: row for row, name in enumerate(names)}
    matrix = np.full((max(len(names), 1), COLUMNS), np.nan, np.float32)
    for (name,), own in placed["sample", "left", "right", "log2"].group_by("sample"):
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
    region: tuple[str, int, int] | None = None,
    gene: str | None = None,
) -> Figure:
    """One sample's probes, above its segments at each p-value cutoff in `ladder`."""
    genome = genome or Genome()
    cutoffs = sorted(ladder, reverse=True)
    axis = Axis.covering(ladder[cutoffs[-1]], genome, region)
    placed = {cutoff: axis.place(ladder[cutoff]) for cutoff in cutoffs}
    tracks = SampleTracks(profile, ladder[cutoffs[-1]], axis)
    subtitle = f"FASeg at {counted(len(cutoffs), 'cutoff')}; the line is the fit at {cutoffs[-1]:g}"
    labels = [f"p < {p:g}  ({counted(len(placed[p]), 'segment')})" for p in cutoffs]
    sheet = Sheet(profile.name, subtitle, _margin_for(labels))
    add_locator(sheet, axis, genome)
    tracks.draw_log2(genomic_panel(sheet, axis, 1.7, LOG2_LABEL), tracks.log2_limits())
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


def against_sex(segments: pl.DataFrame) -> pl.DataFrame:
    """Where calls or a cohort's changes tell, a male's X is no loss and a female has no Y."""
    if "expected_copies" in segments:
        segments = levels_from_calls(segments, CohortOptions()).segments
    if "change" not in segments:
        return segments
    on_x_or_y = pl.col("chromosome").is_in(SEX_CHROMOSOMES)
    return segments.with_columns(log2=pl.when(on_x_or_y).then("change").otherwise("log2"))


def _without_specks(placed: pl.DataFrame, axis: Axis) -> pl.DataFrame:
    """A few outlying probes must not colour a column that holds many."""
    probes, narrow = pl.col("probes"), pl.col("right") - pl.col("left") < axis.span / COLUMNS
    dense = probes.sum().over("sample") > 5 * SPECK_PROBES * COLUMNS
    return placed.remove(dense & narrow & (probes <= SPECK_PROBES))


def _margin_for(labels: list[str]) -> float:
    return max([LEFT, *(text_width(label, SMALL_FONT_SIZE + 1) + 0.25 for label in labels)])


def _add_heat(
    sheet: Sheet, axis: Axis, matrix: np.ndarray, labels: list[str], label: str = ""
) -> None:
    rows = len(matrix)
    height = min(max(rows * ROW_INCHES, 0.5), 3 + rows * 0.075, MOST_INCHES)
    panel = genomic_panel(sheet, axis, height, label)
    colours = LinearSegmentedColormap.from_list("log2", HEAT_COLOURS, 255)
    scale = ScalarMappable(Normalize(-HEAT_LIMIT, HEAT_LIMIT), colours.with_extremes(bad=NO_DATA))
    # Unlike imshow, this image is not resampled in floats, which would take hundreds of megabytes.
    edges = np.append(np.arange(0, rows, rows // MOST_ROWS + 1), rows)
    totals = np.add.reduceat(scale.to_rgba(matrix, bytes=True), edges[:-1], dtype=np.uint32)
    cells = (totals // np.diff(edges).astype(np.uint32)[:, None, None]).astype(np.uint8)
    x = np.linspace(*axis.limits, COLUMNS + 1)
    panel.add_image(PcolorImage(panel, x, edges, cells, extent=(*axis.limits, 0, rows)))
    panel.set(xlim=axis.limits, ylim=(rows, 0))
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
