"""From many samples' segments to frequencies, arm-level events, peaks and group tests."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.cohort.arms import arm_calls, arm_frequencies, arm_table, on_arms
from karyoseg.cohort.coverage import Ruler, bridged, without_excluded, without_slight
from karyoseg.cohort.frequencies import frequencies, gene_frequencies
from karyoseg.cohort.gene_matrix import GeneMatrix
from karyoseg.cohort.groups import compare_groups
from karyoseg.cohort.levels import Levels
from karyoseg.cohort.options import CohortOptions
from karyoseg.cohort.peaks import find_peaks
from karyoseg.cohort.statistics import share
from karyoseg.cohort.tables import (
    DIRECTIONS,
    EVENT_COLUMNS,
    MEMBER_COLUMNS,
    PEAK_COLUMNS,
    CohortResult,
)
from karyoseg.columns import Column, schema
from karyoseg.errors import KaryosegError
from karyoseg.genome.bands import band_names
from karyoseg.genome.builds import Genome
from karyoseg.genome.chromosomes import chromosome_order
from karyoseg.genome.genes import genes_within, nearest_genes
from karyoseg.profile import SampleFacts

# Without bands, groups are compared in windows of about a band's size.
WINDOW = 5_000_000

_PLACE = pl.format("{}:{}-{}", "chromosome", "start", "end")


def analyse(
    levels: Levels,
    genome: Genome,
    facts: Mapping[str, SampleFacts],
    options: CohortOptions,
    ruler: Ruler = Ruler(),  # noqa: B008 (it is frozen)
) -> CohortResult:
    order = pl.Enum(sorted(levels.segments["chromosome"].unique(), key=chromosome_order))
    ordered = levels.segments.sort("sample", pl.col("chromosome").cast(order), "start")
    segments = without_excluded(ordered, ruler)
    counted = without_slight(segments, options.min_probes)
    changes = bridged(counted)
    if changes.is_empty():
        raise KaryosegError("No segment is left to analyse. Check --exclude and --min-probes.")
    samples = _sample_table(ordered, changes, facts)
    by_group = samples.drop_nulls("group").sort("group").partition_by("group", as_dict=True)
    members = {group: part["sample"].to_list() for (group,), part in by_group.items()}

    arms = arm_table(changes, genome)
    pieces = on_arms(changes, arms)
    calls = arm_calls(pieces, options.broad_fraction)
    arms = arm_frequencies(calls, arms)
    peaks = find_peaks(pieces, ruler, options)

    # A gene takes the most changed segment in it, whatever the chromosome's normal level.
    matrix = GeneMatrix(counted.with_columns(log2="change"), genome)
    summits = peaks.with_columns(start="summit", end="summit")
    at_peaks = matrix.dense("change", summits)
    at_arms = _arm_matrix(calls, arms["arm"].to_list(), matrix.samples)
    peak_features = peaks.with_columns(kind=pl.lit("peak"), name=_PLACE)
    arm_features = arms.select("chromosome", "start", "end", kind=pl.lit("arm"), name="arm")

    groups = {group: np.isin(matrix.samples, names) for group, names in members.items()}
    tests = [
        compare_groups(peak_features, at_peaks, groups),
        compare_groups(arm_features, at_arms, groups),
    ]
    if len(groups) > 1:
        tiles = _tiles(changes, genome)
        tests.append(compare_groups(tiles, matrix.dense("change", tiles), groups))

    overall = frequencies(changes)
    group_frequencies = [
        frequencies(changes.filter(pl.col("sample").is_in(names))).select(
            pl.lit(group).alias("group"), pl.all()
        )
        for group, names in members.items()
    ]
    no_groups = overall.select(pl.lit("").alias("group"), pl.all()).clear()
    return CohortResult(
        samples=samples,
        frequencies=overall,
        group_frequencies=pl.concat([no_groups, *group_frequencies]),
        gene_frequencies=gene_frequencies(matrix),
        peaks=_peak_table(peaks, at_peaks, genome),
        arms=arms,
        events=pl.concat(
            [
                _events(peak_features, at_peaks, matrix.samples),
                _events(arm_features, at_arms, matrix.samples),
            ]
        ).sort("sample", maintain_order=True),
        groups=pl.concat(tests).sort("q_value", "p_value", maintain_order=True),
        segments=segments.drop("baseline_shift"),
        notes=tuple(levels.notes),
    )


def _declared(frame: pl.DataFrame, columns: tuple[Column, ...]) -> pl.DataFrame:
    return frame.select(pl.col(name).cast(dtype) for name, dtype in schema(columns).items())


def _sample_table(
    segments: pl.DataFrame, changes: pl.DataFrame, facts: Mapping[str, SampleFacts]
) -> pl.DataFrame:
    change = pl.col("change")
    altered = changes.group_by("sample").agg(gained=share(change > 0), lost=share(change < 0))
    table = (
        segments.group_by("sample")
        .agg(pl.first("baseline_shift"), segments=pl.len())
        .join(altered, on="sample", how="left")
        .sort("sample")
    )
    stated = [facts.get(name, SampleFacts()) for name in table["sample"]]
    table = table.with_columns(
        group=pl.Series([fact.group for fact in stated], dtype=pl.String),
        sex=pl.Series([fact.sex for fact in stated], dtype=pl.String),
    )
    return _declared(table, MEMBER_COLUMNS)


def _peak_table(peaks: pl.DataFrame, changes: NDArray[np.float64], genome: Genome) -> pl.DataFrame:
    signs = np.array([DIRECTIONS[direction] for direction in peaks["direction"]])
    table = peaks.with_columns(
        genes=genes_within(genome, peaks),
        bands=band_names(genome, peaks),
        nearest_gene=nearest_genes(genome, peaks.select("chromosome", position="summit")),
        frequency=(changes * signs[:, None] > 0).sum(axis=1) / np.isfinite(changes).sum(axis=1),
    )
    return _declared(table, PEAK_COLUMNS)


def _arm_matrix(calls: pl.DataFrame, arms: list[str], samples: list[str]) -> NDArray[np.float64]:
    row = calls["arm"].cast(pl.Enum(arms)).to_physical().to_numpy()
    column = calls["sample"].cast(pl.Enum(samples)).to_physical().to_numpy()
    changes = np.full((len(arms), len(samples)), np.nan)
    changes[row, column] = calls["change"].to_numpy()
    return changes


def _events(
    features: pl.DataFrame, changes: NDArray[np.float64], samples: list[str]
) -> pl.DataFrame:
    """One row for each sample that has a feature's change."""
    row, column = np.nonzero(np.nan_to_num(changes))
    found = pl.when(pl.col("log2") > 0).then(pl.lit("gain")).otherwise(pl.lit("loss"))
    events = features[row].with_columns(
        sample=pl.Series(samples).gather(column), log2=changes[row, column]
    )
    if "direction" in features:
        events = events.filter(pl.col("direction") == found)
    return _declared(events.with_columns(direction=found), EVENT_COLUMNS)


def _tiles(changes: pl.DataFrame, genome: Genome) -> pl.DataFrame:
    """Bands, or windows: what differs between groups need not be a peak of the whole cohort."""
    if not genome.bands.is_empty():
        bands = genome.bands.join(changes, on="chromosome", how="semi", maintain_order="left")
        return bands.with_columns(kind=pl.lit("band"), name=pl.col("chromosome") + pl.col("band"))
    return (
        changes.group_by("chromosome")
        .agg(pl.max("end"))
        .sort("chromosome")
        .with_columns(start=pl.int_ranges(1, pl.col("end") + 2, WINDOW))
        .explode("start")
        .with_columns(end=pl.col("start") + WINDOW - 1)
        .with_columns(kind=pl.lit("window"), name=_PLACE)
    )
