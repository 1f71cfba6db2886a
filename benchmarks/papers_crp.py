"""Figures 6 and 7 and the CEL experiment of the CRP paper (Li et al. 2010)."""

import re
import tempfile
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from papers_tools import Tool, colour, hmm, ours, untuned

import karyoseg
from karyoseg.evaluation.cel_simulator import simulate_cel
from karyoseg.evaluation.metrics import score
from karyoseg.evaluation.sequences import CRP_HEIGHT, simulate_crp
from karyoseg.plots.sheet import save_figure, styled
from karyoseg.profile import Profile
from karyoseg.readers.seg import read_seg

METRICS = (*map("_".join, product(["probe", "region", "hybrid"], ["precision", "recall"])), "f")
PAPER = "CRP, paper's settings"
LOCAL_HMM = "HMM, each sequence alone"
GBM31_STATES = {"means": (-0.27, 0, 0.27), "sds": 0.1}
# The loss of GBM31 covers about this many of the first probes (Lai et al. 2005).
GBM31_LOSS = 540


def sequence_experiment(folder: Path, seed: int) -> pl.DataFrame:
    samples = list(simulate_crp(100, seed))
    truth, tools = pl.concat(s.truth for s in samples), _tools(means=(-CRP_HEIGHT, 0, CRP_HEIGHT))
    tools[LOCAL_HMM] = hmm(each_chromosome=True)
    results = pl.concat(
        _scores([s.profile for s in samples if s.facts["snr"] == snr], truth, tools, snr)
        for snr in dict.fromkeys(s.facts["snr"] for s in samples)
    )
    save_figure(_metric_panels(results, "Simulated sequences"), folder / "crp_figure6.png", 130)
    return results


def array_experiment(folder: Path, data: Path, seed: int) -> pl.DataFrame:
    """From CEL files through CNAG's ratios, on the real 10K layout where it is at hand."""
    cdf = data / "affymetrix/Mapping10K_Xba131-xda.CDF"
    layout = {"cdf": cdf, "probes": data / "affymetrix/Mapping10K_positions.tsv.gz"}
    with tempfile.TemporaryDirectory() as scratch:
        arrays = Path(scratch)
        simulate_cel(arrays, seed=seed, **(layout if cdf.exists() else {}))
        chip = {"cdf": next(arrays.glob("*.cdf"), cdf), "probes": arrays / "annotation.tsv"}
        reference = arrays / "normals.reference"
        karyoseg.build_reference([arrays / "normals"], reference, **chip)
        profiles = list(karyoseg.read(arrays / "tests", reference=reference, ratios="cnag", **chip))
        truth = read_seg(arrays / "truth.seg")

    by_snr: dict[float, list[Profile]] = {}
    for profile in profiles:
        autosomes = profile.filter(~profile.probes.on("X", "Y"))
        by_snr.setdefault(_snr_in(profile.name), []).append(autosomes)
    results = pl.concat(
        _scores(group, truth, _tools(means=_planted_means(group, truth)), snr)
        for snr, group in sorted(by_snr.items(), reverse=True)
    )
    save_figure(_metric_panels(results, "Simulated CEL files"), folder / "crp_arrays.png", 130)
    return results


@styled()
def glioblastoma_experiment(folder: Path, data: Path) -> pl.DataFrame:
    paths = list(data.glob("tables/GBM31_chr13*"))
    if not paths:
        return pl.DataFrame({"skipped": [f"{data} has no tables/GBM31_chr13; see --data"]})
    profile, tools = next(karyoseg.read(paths[0])), _tools(**GBM31_STATES)
    megabases, rows = profile.probes.positions / 1e6, []
    figure = Figure(figsize=(10, 1.4 * len(tools)), layout="constrained")
    panels = figure.subplots(len(tools), sharex=True, sharey=True)
    for panel, (name, tool) in zip(panels, tools.items(), strict=True):
        segments, _ = tool([profile])
        fitted = np.repeat(segments["log2"].to_numpy(), segments["probes"])
        if name == PAPER:
            fit = karyoseg.segment(profile, **_paper_options(**GBM31_STATES)).fit
            fitted = fit.states.means[fit.path]
        panel.plot(megabases, profile.log2, ".", color="#b4bac3", ms=2.5)
        panel.plot(megabases, fitted, color=colour(name), drawstyle="steps-mid", lw=1.3)
        panel.set_title(name, loc="left")
        lost = fitted < GBM31_STATES["means"][0] / 2
        rows.append((name, len(segments), lost[:GBM31_LOSS].mean(), lost[GBM31_LOSS:].mean()))
    panels[-1].set(xlabel="GBM31, chromosome 13 (Mb)", ylim=(-1.4, 1.1))
    figure.supylabel("log2 ratio")
    save_figure(figure, folder / "crp_figure7.png", 130)
    return pl.DataFrame(rows, ["tool", "segments", "loss_found", "rest_called_lost"], orient="row")


def _paper_options(**states: object) -> dict[str, object]:
    return {"method": "crp", "window": 4, "stiffness": 1} | states


def _tools(**states: object) -> dict[str, Tool]:
    return {
        PAPER: ours(**_paper_options(**states)),
        "FASeg, cutoff 0.005": ours(method="faseg", min_height=0.1, p_value=0.005),
    } | untuned()


def _scores(
    profiles: Sequence[Profile], truth: pl.DataFrame, tools: dict[str, Tool], snr: float
) -> pl.DataFrame:
    truth = truth.filter(
        pl.col("sample").is_in([profile.name for profile in profiles]),
        pl.col("chromosome").is_in(profiles[0].probes.chromosomes),
    )
    probes = profiles[0].to_frame()
    return pl.DataFrame(
        {"snr": snr, "tool": name} | score(tool(profiles)[0], truth, probes).to_dict()
        for name, tool in tools.items()
    ).select("snr", "tool", *METRICS)


def _snr_in(name: str) -> float:
    return float(re.findall(r"snr([0-9.]*[0-9])", name)[0])


def _planted_means(profiles: Sequence[Profile], truth: pl.DataFrame) -> list[float]:
    """The paper estimates its states from regions of known copy number."""
    probes = pl.concat(profile.to_frame() for profile in profiles).sort("position")
    planted = truth.select("sample", "chromosome", "start", level="log2").sort("start")
    joined = probes.join_asof(
        planted,
        left_on="position",
        right_on="start",
        by=["sample", "chromosome"],
        check_sortedness=False,
    )
    return (
        joined.drop_nulls("level").group_by("level").agg(pl.mean("log2"))["log2"].sort().to_list()
    )


@styled()
def _metric_panels(results: pl.DataFrame, title: str) -> Figure:
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    panels = figure.subplots(2, 4, sharey=True).T.ravel()
    for panel, metric in zip(panels, METRICS, strict=False):
        for (name,), rows in results.group_by("tool", maintain_order=True):
            dashes = "--" if name in ("CRP, defaults", "FASeg, defaults", LOCAL_HMM) else "-"
            labels = [f"{snr:g}" for snr in rows["snr"]]
            panel.plot(labels, rows[metric], "o", ls=dashes, ms=3.5, color=colour(name), label=name)
        panel.set(title=metric.replace("_", " "), ylim=(0, 1.03), xlabel="Signal-to-noise ratio")
    panels[-1].axis("off")
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center", handlelength=3)
    figure.suptitle(title)
    return figure
