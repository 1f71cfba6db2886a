"""How often each place is gained and lost in a cohort, with its recurrent peaks."""

from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from karyoseg.cohort.tables import DIRECTIONS
from karyoseg.genome.builds import Genome
from karyoseg.plots.axis import Axis
from karyoseg.plots.heatmap import COLUMNS, column_extremes
from karyoseg.plots.labels import LabelRows
from karyoseg.plots.landmarks import add_landmarks, add_locator, genomic_panel
from karyoseg.plots.palette import CALL_COLOURS, INK, RULE
from karyoseg.plots.sheet import (
    SMALL_FONT_SIZE,
    Sheet,
    save_figure,
    shortened,
    styled,
)
from karyoseg.plots.tracks import call_key, mark_gene
from karyoseg.wording import counted

SIGNIFICANT = 0.05
FEW_GENES = 3
_PEAK_COLOURS = {"gain": CALL_COLOURS["amplification"], "loss": CALL_COLOURS["deep_loss"]}
_NAME_ROWS = 2
_HEIGHT, _ROW_HEIGHT = 3.2, 0.15


def write_frequency_plot(
    path: Path, frequencies: pl.DataFrame, peaks: pl.DataFrame, genome: Genome
) -> None:
    save_figure(frequency_figure(frequencies, peaks, genome), path)


@styled()
def frequency_figure(
    frequencies: pl.DataFrame,
    peaks: pl.DataFrame,
    genome: Genome | None = None,
    *,
    region: tuple[str, int, int] | None = None,
    gene: str | None = None,
) -> Figure:
    """Gains upwards and losses downwards. The tables are those of `karyoseg cohort`."""
    genome = genome or Genome()
    axis = Axis.covering(frequencies, genome, region)
    placed = axis.place(frequencies)
    peaks = axis.place(named_peaks(peaks)).filter(pl.col("q_value") < SIGNIFICANT)
    facts = [
        counted(frequencies.select(pl.max("samples").fill_null(0)).item(), "sample"),
        f"{counted(len(peaks), 'focal peak')} at q < {SIGNIFICANT}",
    ]
    sheet = Sheet(gene or axis.title(genome), " · ".join(facts))
    sheet.legend(call_key(set(DIRECTIONS)))
    add_locator(sheet, axis, genome)
    panel = genomic_panel(sheet, axis, _HEIGHT, "Samples with a loss or gain (%)")
    edges = np.linspace(*axis.limits, COLUMNS + 1)
    highest = 10.0
    for direction, sign in DIRECTIONS.items():
        percent = np.nan_to_num(column_extremes(placed, direction, axis)) * 100
        panel.stairs(sign * percent, edges, fill=True, color=CALL_COLOURS[direction], zorder=2)
        highest = max(highest, percent.max())
    ticks = np.array(MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(-highest, highest))
    ticks = ticks[np.abs(ticks) <= highest * 1.05]
    panel.set_yticks(ticks, [f"{abs(tick):g}" for tick in ticks])
    panel.hlines(ticks, *axis.limits, color=RULE, lw=0.35, zorder=1)
    panel.axhline(0, color=INK, lw=0.5, zorder=3)
    limit = highest * (1.05 if peaks.is_empty() else 1.32)
    panel.set_ylim(-limit, limit)
    for (direction,), own in peaks.group_by("direction", maintain_order=True):
        _draw_peaks(panel, own, direction, axis, sheet.panel_width, limit)
    mark_gene(panel, axis.place(genome.genes), gene)
    add_landmarks(sheet, axis, genome, gene)
    return sheet.finish()


def named_peaks(peaks: pl.DataFrame) -> pl.DataFrame:
    """Add a `name`: the summit's gene if the peak holds it and few others, else its place."""
    genes = pl.col("genes").str.split(",")
    singled_out = genes.list.contains(pl.col("nearest_gene")) & (genes.list.len() <= FEW_GENES)
    first_band = pl.col("bands").str.extract(r"^(.+?[pq][0-9.]*)")
    position = pl.format("{}:{} Mb", "chromosome", (pl.col("summit") / 1e6).round(1))
    name = pl.coalesce(pl.when(singled_out).then("nearest_gene"), first_band, position)
    return peaks.with_columns(name=name)


def _draw_peaks(
    panel: Axes, peaks: pl.DataFrame, direction: str, axis: Axis, inches: float, limit: float
) -> None:
    """A dot on each summit. The strongest peaks have first claim on the room for names."""
    sign, colour = DIRECTIONS[direction], _PEAK_COLOURS[direction]
    room = LabelRows(axis, inches, _NAME_ROWS)
    for peak in peaks.sort("q_value", maintain_order=True).iter_rows(named=True):
        x, y = (peak["left"] + peak["right"]) / 2, sign * peak["frequency"] * 100
        panel.plot(x, y, "o", ms=3.6, c=colour, mec="white", mew=0.4, zorder=5)
        name = shortened(peak["name"], 24)
        if spot := room.claim(name, x, x):
            level = sign * limit * (1 - (spot.row + 0.5) * _ROW_HEIGHT / (_HEIGHT / 2))
            style = "italic" if name == peak["nearest_gene"] else "normal"
            font = {"size": SMALL_FONT_SIZE, "style": style, "ha": "center", "va": "center"}
            backing = {"fc": "white", "lw": 0, "pad": 0.6, "alpha": 0.85}
            panel.text(spot.middle, level, name, font, c=colour, bbox=backing, zorder=6)
            panel.plot([x, x], [y, level], c=colour, lw=0.4, alpha=0.6, zorder=4)
