"""The tables of a cohort analysis."""

from dataclasses import dataclass

import polars as pl

from karyoseg.columns import Column

DIRECTIONS = {"gain": 1, "loss": -1}

_DIRECTION = Column("direction", pl.String, "`gain` or `loss`.")
_PLACE = (
    Column("chromosome", pl.String, "The chromosome."),
    Column("start", pl.Int64, "First base, 1-based."),
    Column("end", pl.Int64, "Last base, inclusive."),
)
_SHARES = (
    Column("samples", pl.Int64, "Samples measured here."),
    Column("gain", pl.Float64, "Share of them with a gain, 0 to 1."),
    Column("loss", pl.Float64, "Share of them with a loss, 0 to 1."),
)

PEAK_COLUMNS = (
    _DIRECTION,
    *_PLACE,
    Column("q_value", pl.Float64, "False discovery rate of the peaks at least this strong."),
    Column("genes", pl.String, "Genes that the peak overlaps, in order, joined by commas."),
    Column("bands", pl.String, "Cytobands covered."),
    Column("summit", pl.Int64, "The position with the highest score."),
    Column("nearest_gene", pl.String, "The gene at the summit, or nearest to it."),
    Column("focal_samples", pl.Int64, "Samples with a focal change at the summit."),
    Column("frequency", pl.Float64, "Share of samples changed at the summit, focally or not."),
    Column("median_length", pl.Int64, "Median length of those focal changes, in bases."),
    Column("same_ends", pl.Float64, "Share of them with the same two ends; high if germline."),
)

FREQUENCY_COLUMNS = (*_PLACE, *_SHARES)

GENE_FREQUENCY_COLUMNS = (Column("gene", pl.String, "The gene's name."), *_PLACE, *_SHARES)

ARM_EVENT_COLUMNS = (
    Column("arm", pl.String, "Such as `8p`; `8-left` and `8-right` where arms are not known."),
    *_PLACE,
    *_SHARES,
    Column("gain_q_value", pl.Float64, "Whether this arm is gained more often than others."),
    Column("loss_q_value", pl.Float64, "Whether it is lost more often than others."),
)

EVENT_COLUMNS = (
    Column("sample", pl.String, "The sample's name."),
    Column("kind", pl.String, "`peak` or `arm`."),
    Column("name", pl.String, "The arm's name, or the peak's place."),
    _DIRECTION,
    Column("log2", pl.Float64, "The change at the peak's summit, or the arm's median change."),
)

GROUP_COLUMNS = (
    Column("kind", pl.String, "`peak`, `arm`, or `band` (`window` without bands)."),
    Column("name", pl.String, "The name or place of what was tested."),
    _DIRECTION,
    *_PLACE,
    Column("group", pl.String, "The group tested."),
    Column("versus", pl.String, "The other group, or `rest` when there are more than two."),
    Column("changed", pl.Int64, "Samples of the group with the change."),
    Column("samples", pl.Int64, "Samples of the group measured here."),
    Column("versus_changed", pl.Int64, "The other samples with the change."),
    Column("versus_samples", pl.Int64, "The other samples measured here."),
    Column("p_value", pl.Float64, "Fisher's exact test, two-sided."),
    Column("q_value", pl.Float64, "Benjamini-Hochberg, among the tests of this kind."),
)

MEMBER_COLUMNS = (
    Column("sample", pl.String, "The sample's name."),
    Column("group", pl.String, "Its group in the sample sheet."),
    Column("sex", pl.String, "From the run or the sample sheet."),
    Column("segments", pl.Int64, "Segments read."),
    Column("gained", pl.Float64, "Share of the measured genome gained."),
    Column("lost", pl.Float64, "Share of it lost."),
    Column("baseline_shift", pl.Float64, "What was subtracted from a SEG file's values."),
)


@dataclass(frozen=True)
class CohortResult:
    """Frames with the columns declared above. Peaks and groups come strongest first."""

    samples: pl.DataFrame
    # Disjoint stretches in genome order: up to one for each breakpoint of the cohort.
    frequencies: pl.DataFrame
    # `group`, then the same columns; empty without groups.
    group_frequencies: pl.DataFrame
    gene_frequencies: pl.DataFrame
    peaks: pl.DataFrame
    arms: pl.DataFrame
    events: pl.DataFrame
    groups: pl.DataFrame
    # `sample chromosome start end probes log2`, with the baseline at 0, and `change`: the log2
    # ratio against the sample's normal state, 0 where neutral.
    segments: pl.DataFrame
    # What was assumed about the input, in sentences for the reader.
    notes: tuple[str, ...] = ()
