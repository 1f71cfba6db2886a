"""Any figure, from the folder of a finished run or cohort."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib.figure import Figure

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.genome.regions import OPEN_END, parse_region
from karyoseg.pipeline.cohort import COHORT_RECORD, Cohort, open_cohort
from karyoseg.pipeline.options import option_groups
from karyoseg.pipeline.stored import Run, open_run
from karyoseg.plots.axis import Axis, Region
from karyoseg.plots.cohort import frequency_figure
from karyoseg.plots.fit import fit_figure
from karyoseg.plots.genome import profile_figure, samples_figure
from karyoseg.plots.heatmap import heatmap_figure, ladder_figure
from karyoseg.plots.options import PlotOptions
from karyoseg.plots.sheet import PRINT_DPI, check_output, save_figure
from karyoseg.plots.states import states_figure
from karyoseg.segmentation.api import segment_profile
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.wording import listed
from karyoseg.writers.destination import output_file

CUTOFFS = (1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-12, 1e-20)
# Samples drawn one above the other: without being asked to, and at most.
USUALLY_STACKED, MOST_STACKED = 8, 40
# A gene's default flank is its own length, and at least this many bases and mean probe gaps.
FLANK_BASES, FLANK_PROBES = 250_000, 30


def plot(
    folder: str | PathLike[str],
    output: str | PathLike[str] | None = None,
    *,
    dpi: int = PRINT_DPI,
    **options: Any,
) -> Figure:
    """Draw a figure, and write it if `output` is given. The options are those of PlotOptions."""
    (wanted,) = option_groups(options, PlotOptions)
    if output is not None:
        check_output(Path(output), dpi)
    if Path(folder, COHORT_RECORD).exists():
        figure = _cohort_figure(open_cohort(folder), wanted)
    else:
        figure = _run_figure(open_run(folder), wanted)
    if output is not None:
        with output_file(Path(output)) as scratch:
            save_figure(figure, scratch, dpi)
    return figure


def _cohort_figure(cohort: Cohort, options: PlotOptions) -> Figure:
    kind = options.kind or ("heatmap" if options.sample else "frequency")
    if kind not in ("frequency", "heatmap"):
        raise KaryosegError(
            f"--kind {kind} needs a run's folder, and {cohort.folder} is a cohort's."
        )
    place = _place(options, cohort.genome, cohort.segments)
    if kind == "frequency":
        return frequency_figure(cohort.frequencies, cohort.peaks, cohort.genome, **place)
    segments = cohort.segments.partition_by("sample", as_dict=True)
    names = _chosen(options, [name for (name,) in segments])
    return heatmap_figure(pl.concat(segments[name,] for name in names), cohort.genome, **place)


def _chosen(options: PlotOptions, names: list[str]) -> list[str]:
    if unknown := sorted(set(options.sample) - set(names)):
        raise KaryosegError(f"No sample {unknown[0]!r} has a result. Use one of {listed(names)}.")
    return list(dict.fromkeys(options.sample)) or names


def _run_figure(run: Run, options: PlotOptions) -> Figure:
    names = _chosen(options, run.names)
    kind = options.kind or _usual_kind(len(names), options)
    if kind == "frequency":
        raise KaryosegError(
            f"Frequencies come from a cohort. Run `karyoseg cohort {run.folder} -o DIR`, "
            "and plot DIR."
        )
    if kind in ("ladder", "states", "fit") and len(names) > 1:
        raise KaryosegError(f"--kind {kind} draws one sample. Give --sample: {listed(names)}.")
    if kind == "profile" and len(names) > MOST_STACKED:
        raise KaryosegError(
            f"--kind profile draws up to {MOST_STACKED} samples. "
            "Choose them with --sample, or use --kind heatmap."
        )
    if kind == "fit":
        return fit_figure(run.sample_calls(names[0]))
    calls = pl.concat([run.frame(name, "calls") for name in names])
    place = _place(options, run.genome, calls)
    if kind == "heatmap":
        return heatmap_figure(calls, run.genome, **place)
    if len(names) > 1:
        return samples_figure(map(run.profile, names), calls, run.genome, **place)
    if kind == "ladder":
        return _ladder(run, names[0], options.cutoffs or CUTOFFS, place)
    if kind == "states":
        return _states(run, names[0], place)
    return profile_figure(run.profile(names[0]), calls, run.genome, **place)


def _usual_kind(samples: int, options: PlotOptions) -> str:
    narrowed = options.sample or options.place is not None
    return "profile" if samples == 1 or (narrowed and samples <= USUALLY_STACKED) else "heatmap"


def _ladder(run: Run, name: str, cutoffs: tuple[float, ...], place: dict[str, Any]) -> Figure:
    profile, own = run.profile(name), run.segment_options
    base = replace(own, two_copy=None) if own.method == "faseg" else SegmentOptions(method="faseg")
    ladder = {
        cutoff: segment_profile(profile, replace(base, p_value=cutoff), run.genome).segments()
        for cutoff in cutoffs
    }
    return ladder_figure(profile, ladder, run.genome, **place)


def _states(run: Run, name: str, place: dict[str, Any]) -> Figure:
    """A CRP run's own model, moved like the stored probes to a baseline of 0; else the default."""
    options = SegmentOptions(method="crp")
    if run.segment_options.method == "crp":
        used = run.record["samples"][name]["method"]
        shift = run.frame(name, "summary")["baseline_shift"].item()
        options = replace(
            options,
            **{field: used[field] for field in ("sds", "copies", "window", "stiffness")},
            means=tuple(mean - shift for mean in used["means"]),
            min_probability=used["min_probability"],
            transition_priors=run.segment_options.transition_priors,
        )
    segmentation = segment_profile(run.profile(name), options, run.genome)
    return states_figure(segmentation, run.genome, **place)


def _place(options: PlotOptions, genome: Genome, segments: pl.DataFrame) -> dict[str, Any]:
    """The `region` and `gene` that the figure functions take."""
    if options.place is None:
        return {}
    gene = _gene_named(options.place, genome)
    if options.gene is not None and genome.genes.is_empty():
        raise KaryosegError("--gene needs genes. Repeat the run with --genome or --genes.")
    region = Region(*parse_region(options.place, genome))
    own = segments.filter(chromosome=region.chromosome)
    if own.is_empty():
        measured = listed(segments["chromosome"].unique(maintain_order=True).to_list())
        raise KaryosegError(
            f"No probes lie on {options.place}. They lie on chromosomes {measured}."
        )
    if region.end == OPEN_END:
        region = Axis.covering(own, genome).regions[0]
    flank = options.flank
    if flank is None:
        flank = _usual_flank(region, own) if gene or region.start == region.end else 0
    region = region.widened(flank)
    length = genome.lengths.get(region.chromosome, OPEN_END)
    return {"region": region._replace(end=min(region.end, length)), "gene": gene}


def _usual_flank(region: Region, segments: pl.DataFrame) -> int:
    gap = segments.select((pl.col("end") - pl.col("start")).sum() / pl.sum("probes").clip(1)).item()
    return round(max(region.end - region.start, FLANK_BASES, FLANK_PROBES * gap))


def _gene_named(text: str, genome: Genome) -> str | None:
    """The annotation's spelling of a gene."""
    names = genome.genes["gene"]
    return next(iter(names.filter(names.str.to_uppercase() == text.strip().upper())), None)
