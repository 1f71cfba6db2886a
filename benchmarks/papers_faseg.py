"""Figures 2 and 3 and the timing table of the FASeg paper (Yu et al. 2007)."""

from collections.abc import Iterator
from itertools import groupby, product
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure
from papers_tools import Tool, cbs, colour, ours, untuned
from rich.progress import track

from karyoseg.evaluation.metrics import score
from karyoseg.evaluation.sequences import FLANKS, KINDS, SIZES, simulate_faseg
from karyoseg.evaluation.tumours import simulate_tumours
from karyoseg.plots.sheet import save_figure, styled
from karyoseg.writers.tables import write_table

# The paper's Table 1.
SPANS, TOLERANCES = (25, 50, 75, 100, 150, 200), (3, 5, 7)
CUTOFFS = (0.25, 0.1, 0.075, 0.05, 0.025, 0.01, 0.005, 0.001, 0.0001, 0.00001)
ALPHAS = (0.25, 0.1, 0.075, 0.05, 0.025, 0.01, 0.005, 0.001, 0.0005, 0.0001)
# The SNPs of the Mapping 50K Xba array, on which the paper timed a tumour.
TIMED_PROBES = 59_000
SETTING = ("flank", "kind", "size")
SPAN_COLOURS = ("#D55E00", "#E69F00", "#009E73", "#56B4E9", "#0072B2", "#000000")


def edge_experiment(folder: Path, chromosomes: int, seed: int) -> pl.DataFrame:
    """Each tool's F1 over the 36 settings, at its best cutoff for a tolerance of 5."""
    results = _edge_scores(chromosomes, seed)
    write_table(results, folder / "faseg_settings.tsv")
    by_span = {
        f"FASeg, span {span}": shade for span, shade in zip(SPANS, SPAN_COLOURS, strict=True)
    }
    by_tool = {name: colour(name) for name in ("FASeg, span 25", "DNAcopy", *untuned())}
    for tolerance, (number, colours) in product(TOLERANCES, [(2, by_span), (3, by_tool)]):
        figure = _curves(results.filter(tolerance=tolerance), colours, tolerance)
        save_figure(figure, folder / f"faseg_figure{number}_tolerance{tolerance}.png", 130)

    f1, at_five = pl.col("f1"), pl.col("tolerance") == 5
    small_gains = at_five & (pl.col("kind") == "gain") & (pl.col("size") <= 40)
    return (
        results.group_by("tool", "cutoff", maintain_order=True)
        .agg(
            **{f"f1_within_{t}": f1.filter(pl.col("tolerance") == t).mean() for t in TOLERANCES},
            **{kind: f1.filter(at_five, pl.col("kind") == kind).mean() for kind in KINDS},
            small_gains=f1.filter(small_gains).mean(),
        )
        .filter(pl.col("f1_within_5") == pl.max("f1_within_5").over("tool"))
        .with_columns(pl.col("cutoff").cast(pl.String).fill_null(""))
    )


def timing_table(seed: int) -> pl.DataFrame:
    """CPU seconds for one simulated tumour, averaged over each tool's cutoffs as in the paper."""
    profiles = [next(simulate_tumours(1, TIMED_PROBES, seed)).profile]
    for method in ("faseg", "crp", "auto"):
        ours(method=method)(profiles)  # compiles, or loads what was compiled
    rows = [(name, tool(profiles)[1]) for name, _, tool in _ladders(SPANS[:2])]
    times = pl.DataFrame(rows, ["tool", "cpu_ms"], orient="row")
    return times.group_by("tool", maintain_order=True).agg(pl.mean("cpu_ms") * 1000)


def _ladders(spans: tuple[int, ...]) -> Iterator[tuple[str, float | None, Tool]]:
    for span, cutoff in product(spans, CUTOFFS):
        tool = ours(method="faseg", span=span, min_height=0.1, p_value=cutoff)
        yield f"FASeg, span {span}", cutoff, tool
    for alpha in ALPHAS:
        yield "DNAcopy", alpha, cbs(alpha=alpha, nperm=1000)
    for name, tool in untuned().items():
        yield name, None, tool


def _edge_scores(chromosomes: int, seed: int) -> pl.DataFrame:
    samples = list(simulate_faseg(chromosomes, seed))
    settings = {}
    for setting, group in groupby(samples, lambda s: tuple(s.facts[key] for key in SETTING)):
        members = list(group)
        probes = members[0].profile.to_frame().select("chromosome", "position")
        settings[setting] = pl.concat(member.truth for member in members), probes
    rows = []
    for name, cutoff, tool in track(list(_ladders(SPANS)), "FASeg's settings", transient=True):
        found, _ = tool([sample.profile for sample in samples])
        for (setting, (truth, probes)), tolerance in product(settings.items(), TOLERANCES):
            own = found.filter(pl.col("sample").is_in(set(truth["sample"])))
            scores = score(own, truth, probes, tolerance=tolerance)
            rows.append(
                (name, cutoff, *setting, tolerance, scores.sensitivity, scores.fdr, scores.f1)
            )
    columns = ["tool", "cutoff", *SETTING, "tolerance", "sensitivity", "fdr", "f1"]
    return pl.DataFrame(rows, columns, orient="row")


@styled()
def _curves(results: pl.DataFrame, colours: dict[str, str], tolerance: int) -> Figure:
    """Sensitivity against FDR: a line through a tool's cutoffs, or a point for its defaults."""
    figure = Figure(figsize=(12, 11), layout="constrained")
    columns = list(product(FLANKS, KINDS))
    panels = figure.subplots(len(SIZES), len(columns), sharex=True, sharey=True)
    for (row, size), (column, (flank, kind)) in product(enumerate(SIZES), enumerate(columns)):
        panel = panels[row, column]
        for name, shade in colours.items():
            points = results.filter(tool=name, size=size, flank=flank, kind=kind)
            # A cutoff that finds no edge has no FDR.
            points = points.filter(pl.col("sensitivity") + pl.col("fdr") > 0)
            style = {"marker": "D", "ls": "", "mec": "white", "ms": 6.5, "mew": 0.6}
            if name not in untuned():
                style = {"marker": ".", "ms": 4, "lw": 1}
            panel.plot(points["fdr"], points["sensitivity"], color=shade, label=name, **style)
        panel.set(xlim=(-0.04, 1), ylim=(0, 1.04))
        panels[0, column].set_title(f"{kind}, flanks of {flank}")
        panels[row, 0].set_ylabel(f"changes of {size}")
    figure.supxlabel("False discovery rate")
    figure.supylabel(f"Sensitivity for edges within {tolerance} probes")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=7)
    return figure
