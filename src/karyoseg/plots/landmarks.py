"""What tells the reader where they are: chromosomes, positions, bands and genes."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from karyoseg.genome.builds import Genome
from karyoseg.plots.axis import IS_MINOR_GENE, Axis, Region
from karyoseg.plots.labels import LabelRows
from karyoseg.plots.palette import DARK_STAINS, HIGHLIGHT, INK, MUTED, SHADE, STAIN_COLOURS
from karyoseg.plots.sheet import GAP, SMALL_FONT_SIZE, Sheet, shortened, text_width

MOST_GENES, GENE_ROWS = 130, 5


def genomic_panel(
    sheet: Sheet, axis: Axis, height: float, label: str = "", gap: float = GAP
) -> Axes:
    """A panel along the axis, with every other chromosome shaded."""
    panel = sheet.panel(height, label, gap)
    panel.set(xlim=axis.limits, xticks=[])
    panel.spines["bottom"].set_visible(False)
    shaded = _boxes(axis.edges[1:-1:2], axis.edges[2::2])
    panel.add_collection(
        PolyCollection(shaded, fc=SHADE, lw=0, zorder=0, transform=panel.get_xaxis_transform()),
        autolim=False,
    )
    return panel


def add_landmarks(sheet: Sheet, axis: Axis, genome: Genome, gene: str | None = None) -> None:
    """Close a stack of genomic panels with genes, bands and the axis's labels."""
    if axis.region is not None:
        _add_genes(sheet, axis, genome, gene)
    bands = axis.place(genome.bands)
    height = 0.001 if bands.is_empty() else 0.1 if axis.region is None else 0.17
    panel = _strip(sheet, axis, height, gap=0 if bands.is_empty() else 0.06)
    _draw_bands(panel, bands, axis.place(genome.arms))
    panel.vlines(axis.edges[1:-1], -0.1, 1.1, color="white", lw=1.6, clip_on=False, zorder=3)
    if axis.region is None:
        _name_chromosomes(panel, axis, sheet.panel_width)
    else:
        _name_bands(panel, bands, sheet.panel_width / axis.span)
        _mark_positions(panel, axis.region, genome)
    panel.spines["bottom"].set_visible(bands.is_empty())


def add_locator(sheet: Sheet, axis: Axis, genome: Genome) -> None:
    """The whole chromosome, with a box round the part shown, if that is only a part."""
    region = axis.region
    if region is None or axis.span > 0.8 * genome.lengths.get(region.chromosome, 0):
        return
    whole = Axis((Region(region.chromosome, 1, genome.lengths[region.chromosome]),))
    panel = _strip(sheet, whole, 0.11)
    _draw_bands(panel, whole.place(genome.bands), whole.place(genome.arms))
    panel.axvspan(*axis.limits, -0.3, 1.3, fill=False, ec=HIGHLIGHT, lw=1.3, clip_on=False)
    _name_strip(panel, f"chr{shortened(region.chromosome, 6)}")


def _strip(sheet: Sheet, axis: Axis, height: float, gap: float = GAP) -> Axes:
    panel = sheet.panel(height, gap=gap)
    panel.set(xlim=axis.limits, ylim=(0, 1), xticks=[], yticks=[])
    panel.spines[:].set_visible(False)
    return panel


def _name_strip(panel: Axes, name: str) -> None:
    panel.text(-0.01, 0.5, name, transform=panel.transAxes, ha="right", va="center", color=MUTED)


def _boxes(left: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
    """Corners from y = 0 to 1, anticlockwise from the lower left."""
    x = np.stack([left, right, right, left], axis=1).astype(float)
    return list(np.stack([x, np.broadcast_to([0.0, 0.0, 1.0, 1.0], x.shape)], axis=2))


def _draw_bands(panel: Axes, bands: pl.DataFrame, arms: pl.DataFrame) -> None:
    # One collection a stain is far cheaper than a colour a band.
    for (stain,), own in bands.group_by("stain", maintain_order=True):
        colour = STAIN_COLOURS.get(stain, STAIN_COLOURS["gneg"])
        boxes = _boxes(own["left"].to_numpy(), own["right"].to_numpy())
        panel.add_collection(PolyCollection(boxes, fc=colour, lw=0), autolim=False)
    outlines = _boxes(arms["left"].to_numpy(), arms["right"].to_numpy())
    panel.add_collection(
        PolyCollection(outlines, fc="none", ec=MUTED, lw=0.4, clip_on=False), autolim=False
    )


def _name_bands(panel: Axes, bands: pl.DataFrame, inches_per_base: float) -> None:
    for band, stain, left, right in bands.select("band", "stain", "left", "right").iter_rows():
        if text_width(band, SMALL_FONT_SIZE) + 0.03 < (right - left) * inches_per_base:
            colour = "white" if stain in DARK_STAINS else INK
            x = (left + right) / 2
            panel.text(x, 0.45, band, size=SMALL_FONT_SIZE, c=colour, ha="center", va="center")


def _name_chromosomes(panel: Axes, axis: Axis, inches: float) -> None:
    """A name that has no room beside the last goes on a second row, or else is left out."""
    size, free_from = SMALL_FONT_SIZE - 0.5, [-1.0, -1.0]
    middles = ((axis.edges[:-1] + axis.edges[1:]) / 2 - axis.edges[0]) / axis.span
    for region, middle in zip(axis.regions, middles, strict=True):
        name = shortened(region.chromosome, 12)
        # A digit is 0.64 em wide, and measuring each name would cost more than drawing it.
        half = len(name) * 0.64 * size / 72 / 2
        if rows := [row for row in (0, 1) if middle * inches - half >= free_from[row]]:
            below = panel.transAxes + _downwards(panel, 0.05 + 0.11 * rows[0])
            panel.text(middle, 0, name, size=size, ha="center", va="top", transform=below)
            free_from[rows[0]] = middle * inches + half + 0.02
    below = panel.transAxes + _downwards(panel, 0.27)
    panel.text(0.5, 0, "Chromosome", ha="center", va="top", transform=below)


def _downwards(panel: Axes, inches: float) -> ScaledTranslation:
    return ScaledTranslation(0, -inches, panel.figure.dpi_scale_trans)


def _mark_positions(panel: Axes, region: Region, genome: Genome) -> None:
    span = region.end - region.start
    unit, bases = ("Mb", 1e6) if span > 1e5 else ("kb", 1e3) if span > 1e3 else ("bp", 1)
    locator = MaxNLocator(9, steps=[1, 2, 5, 10], integer=True)
    ticks = list(locator.tick_values(region.start, region.end + 1))
    decimals = max(0, int(np.ceil(-np.log10((ticks[1] - ticks[0]) / bases) - 1e-9)))
    ticks = [x for x in ticks if region.start <= x <= region.end]
    panel.set_xticks(ticks, [f"{x / bases:,.{decimals}f}" for x in ticks])
    build = f", {genome.build}" if genome.build else ""
    panel.set_xlabel(f"Chromosome {shortened(region.chromosome, 40)} ({unit}{build})")


def _add_genes(sheet: Sheet, axis: Axis, genome: Genome, gene: str | None) -> None:
    """Genes packed into rows, the chosen one first. In a crowded region, that one alone."""
    genes = axis.place(genome.genes).with_columns(chosen=pl.col("gene").eq_missing(gene))
    total = len(genes)
    for fewer in (pl.col("chosen") | ~IS_MINOR_GENE, pl.col("chosen")):
        genes = genes.filter(fewer) if len(genes) > MOST_GENES else genes
    if genes.is_empty():
        return
    genes = genes.sort(~pl.col("chosen"), IS_MINOR_GENE, "left", "gene")
    room = LabelRows(axis, sheet.panel_width, GENE_ROWS)
    placed = [
        (*spot, name, left, right, chosen)
        for name, left, right, chosen in genes["gene", "left", "right", "chosen"].iter_rows()
        if (spot := room.claim(name, left, right))
    ]
    depth = max(row for row, *_ in placed) + 1
    panel = _strip(sheet, axis, 0.2 * depth + 0.04, gap=0.08)
    panel.set_ylim(depth, 0)
    for row, middle, name, left, right, chosen in placed:
        colour = HIGHLIGHT if chosen else MUTED
        right = max(right, left + axis.span / 1000)
        panel.plot([left, right], [row + 0.2] * 2, c=colour, lw=2.6, solid_capstyle="butt")
        font = {"size": SMALL_FONT_SIZE, "style": "italic", "weight": "bold" if chosen else None}
        panel.text(middle, row + 0.38, name, c=colour, ha="center", va="top", fontdict=font)
    _name_strip(panel, "Genes" if len(placed) == total else f"Genes\n{len(placed)} of {total}")
