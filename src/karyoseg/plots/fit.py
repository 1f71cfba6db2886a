"""The fit of purity and ploidy: how well each pair explains a sample, and the pair chosen."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, SymLogNorm
from matplotlib.figure import Figure

from karyoseg.calling.tables import SampleCalls
from karyoseg.errors import KaryosegError
from karyoseg.plots.palette import CALL_COLOURS, HEAT_COLOURS, INK, MUTED, SHADE
from karyoseg.plots.sheet import Sheet, styled
from karyoseg.plots.tracks import LOG2_LABEL, call_key

# Allele states that hold less than this share of the probes go unnamed.
_LEAST_NAMED = 0.005
_MOST_SOLUTIONS = 3


@styled()
def fit_figure(sample: SampleCalls) -> Figure:
    """The score of each purity and ploidy, beside the segments that the best pair explains."""
    summary = sample.summary.row(0, named=True)
    if not sample.landscape["score"].is_finite().any():
        raise KaryosegError(
            f"{summary['sample']} has no fit of purity and ploidy to draw. "
            "A fit needs B-allele frequencies, and broad gains or losses."
        )
    purity, ploidy = summary["purity"], summary["ploidy"]
    facts = [
        "Purity undetermined" if purity is None else f"Purity {purity:.0%}",
        "ploidy undetermined" if ploidy is None else f"ploidy {ploidy:.2f}",
    ]
    sheet = Sheet(summary["sample"], " · ".join(facts))
    segments = sample.calls.drop_nulls("baf").filter(expected_copies=2)
    sheet.legend(call_key(set(segments["call"])))
    landscape, scale, clusters = sheet.row(3.3, [(0, 0.42), (0.43, 0.442), (0.58, 1)], "Purity")
    _draw_landscape(landscape, scale, sample.landscape)
    _draw_solutions(landscape, sample.solutions.head(_MOST_SOLUTIONS))
    _draw_segments(clusters, segments)
    return sheet.finish(bottom=1.05)


def _draw_landscape(panel: Axes, scale: Axes, landscape: pl.DataFrame) -> None:
    purities, row = np.unique(landscape["purity"].to_numpy(), return_inverse=True)
    ploidies, column = np.unique(landscape["ploidy"].to_numpy(), return_inverse=True)
    scores = np.full((len(purities), len(ploidies)), np.nan)
    scores[row, column] = landscape["score"].to_numpy()
    scores = np.ma.masked_invalid(scores - np.nanmax(scores))
    worst = min(float(np.quantile(scores.compressed(), 0.1)), -1.0)
    colours = LinearSegmentedColormap.from_list("fit", [SHADE, *HEAT_COLOURS[2::-1]])
    # Scores span orders of magnitude, and the differences near the best matter most.
    norm = SymLogNorm(-worst / 20, vmin=worst, vmax=0)
    mesh = panel.pcolormesh(
        ploidies,
        purities,
        scores,
        cmap=colours,
        norm=norm,
        rasterized=True,
    )
    panel.set_xlabel("Ploidy")
    panel.spines[:].set_visible(True)
    panel.figure.colorbar(mesh, cax=scale).set_ticks([worst, 0], labels=["Poor fit", "Best fit"])
    scale.minorticks_off()


def _draw_solutions(panel: Axes, solutions: pl.DataFrame) -> None:
    """A numbered disc for each, the best on top, and a line of words under the panel."""
    rows = solutions["rank", "purity", "ploidy", "probability"].rows()
    for rank, purity, ploidy, _ in reversed(rows):
        fill, ink = (CALL_COLOURS["gain"], "white") if rank == 1 else ("white", INK)
        disc = {"boxstyle": "circle,pad=0.2", "fc": fill, "ec": INK, "lw": 0.6}
        panel.text(ploidy, purity, str(rank), c=ink, ha="center", va="center", bbox=disc)
    lines = [
        f"{rank}   purity {purity:.0%}, ploidy {ploidy:.2f}, probability {probability:.2f}"
        for rank, purity, ploidy, probability in rows
    ]
    panel.text(0, -0.14, "\n".join(lines), va="top", c=MUTED, transform=panel.transAxes)


def _draw_segments(panel: Axes, segments: pl.DataFrame) -> None:
    """A disc for each segment, its area by probes, with the main allele states named."""
    segments = segments.sort("probes", descending=True, maintain_order=True).with_columns(
        share=pl.col("probes") / pl.sum("probes")
    )
    colours = [CALL_COLOURS[call] for call in segments["call"]]
    areas = np.clip(segments["share"].to_numpy() * 3500, 6, 400)
    panel.scatter(segments["baf"], segments["log2"], areas, colours, alpha=0.55, ec="white", lw=0.4)
    panel.set(xlim=(-0.03, 0.54), xlabel="Share of the rarer allele", ylabel=LOG2_LABEL)
    panel.margins(y=0.12)
    clonal = segments.drop_nulls(["major", "minor"]).filter(~pl.col("subclonal"))
    states = clonal.group_by("major", "minor", maintain_order=True).agg(
        pl.first("baf", "log2"), pl.sum("share")
    )
    for major, minor, baf, log2, _ in states.filter(pl.col("share") >= _LEAST_NAMED).iter_rows():
        name = f"{major}+{minor}"
        panel.annotate(name, (baf, log2), (0, 11), textcoords="offset points", ha="center")
