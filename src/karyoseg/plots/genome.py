"""Raw and fitted values along a genome, chromosome, region or gene."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from karyoseg.genome.builds import Genome
from karyoseg.plots.axis import Axis
from karyoseg.plots.landmarks import add_landmarks, add_locator, genomic_panel
from karyoseg.plots.sheet import SCREEN_DPI, Sheet, save_figure, shortened, styled
from karyoseg.plots.tracks import LOG2_LABEL, SampleTracks, call_key, mark_gene
from karyoseg.profile import Profile
from karyoseg.wording import counted


def write_genome_plot(path: Path, profile: Profile, calls: pl.DataFrame, genome: Genome) -> None:
    figure = profile_figure(profile, calls, genome)
    save_figure(figure, path, SCREEN_DPI)
    # A figure lives until cycles are next collected, and its probes should not.
    for panel in figure.axes:
        for cloud in panel.artists[:]:
            cloud.remove()


@styled()
def profile_figure(
    profile: Profile,
    segments: pl.DataFrame,
    genome: Genome | None = None,
    *,
    region: tuple[str, int, int] | None = None,
    gene: str | None = None,
) -> Figure:
    """One sample's probes and segments, with BAF and allele copies where it has them.

    `segments` has `chromosome start end log2`, and is coloured if it has a `call`. `gene` names
    one of the genome's genes to highlight.
    """
    genome = genome or Genome()
    if "sample" in segments and segments["sample"].n_unique() > 1:
        segments = segments.filter(sample=profile.name)
    axis = Axis.covering(segments, genome, region)
    tracks = SampleTracks(profile, segments, axis)
    facts = [counted(tracks.measured, "probe"), counted(len(tracks.segments), "segment")]
    title = f"{profile.name} at {gene}" if gene else profile.name
    sheet = Sheet(title, " · ".join([*facts, *filter(None, [genome.build])]))
    sheet.legend(call_key(set(tracks.segments["call"])))
    add_locator(sheet, axis, genome)
    panels = [genomic_panel(sheet, axis, 2.0 if tracks.has_baf else 2.6, LOG2_LABEL)]
    tracks.draw_log2(panels[-1], tracks.log2_limits())
    if tracks.has_baf:
        panels.append(genomic_panel(sheet, axis, 1.15, "B-allele frequency"))
        tracks.draw_baf(panels[-1])
    if tracks.has_alleles:
        panels.append(genomic_panel(sheet, axis, 0.9, "Total and\nminor copies"))
        tracks.draw_copies(panels[-1])
    if gene:
        for panel in panels:
            mark_gene(panel, axis.place(genome.genes), gene)
    add_landmarks(sheet, axis, genome, gene)
    return sheet.finish()


@styled()
def samples_figure(
    profiles: Iterable[Profile],
    segments: pl.DataFrame,
    genome: Genome | None = None,
    *,
    region: tuple[str, int, int] | None = None,
    gene: str | None = None,
) -> Figure:
    """Several samples one above the other, on one scale. `segments` has a `sample` column."""
    genome = genome or Genome()
    axis = Axis.covering(segments, genome, region)
    samples = [(p.name, SampleTracks(p, segments.filter(sample=p.name), axis)) for p in profiles]
    lows, highs = zip(*(tracks.log2_limits() for _, tracks in samples), strict=True)
    sheet = Sheet(gene or axis.title(genome), counted(len(samples), "sample"))
    sheet.legend(call_key({call for _, tracks in samples for call in tracks.segments["call"]}))
    add_locator(sheet, axis, genome)
    for name, tracks in samples:
        panel = genomic_panel(sheet, axis, 1.2 if len(samples) < 5 else 0.8, LOG2_LABEL, gap=0.28)
        tracks.draw_log2(panel, (min(lows), max(highs)), ticks=4)
        panel.set_title(shortened(name, 80), loc="left", size="medium", weight="bold", pad=3, y=1)
        mark_gene(panel, axis.place(genome.genes), gene)
    add_landmarks(sheet, axis, genome, gene)
    return sheet.finish()
