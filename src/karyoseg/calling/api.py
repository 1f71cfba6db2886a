"""Call one segmented sample: copies, alleles, purity, sex and quality."""

from typing import Any

import polars as pl

from karyoseg.calling.alleles import segment_alleles
from karyoseg.calling.arms import call_arms
from karyoseg.calling.events import count_events, is_reported, overlapped_names
from karyoseg.calling.evidence import Measurements
from karyoseg.calling.homozygosity import describe_runs
from karyoseg.calling.karyotype import Karyotype, find_karyotype
from karyoseg.calling.layout import find_layout
from karyoseg.calling.options import CallOptions
from karyoseg.calling.purity import LANDSCAPE_SCHEMA
from karyoseg.calling.quality import assess_quality
from karyoseg.calling.segments import describe_segments
from karyoseg.calling.tables import (
    ARM_COLUMNS,
    CALL_COLUMNS,
    GAINS,
    LOSSES,
    SAMPLE_COLUMNS,
    SOLUTION_COLUMNS,
    SampleCalls,
)
from karyoseg.columns import Column, schema
from karyoseg.genome.bands import band_names
from karyoseg.genome.builds import Genome
from karyoseg.profile import Profile, SampleFacts
from karyoseg.segmentation.result import Segmentation

# Purity and ploidy are undetermined unless the best solution is at least this probable.
DETERMINED = 0.5
# Runners-up less probable than this are not worth a look.
LEAST_PROBABLE = 1e-12


def call_sample(
    segmentation: Segmentation,
    genome: Genome,
    facts: SampleFacts,
    options: CallOptions,
    normal: Profile | None = None,
    regions: pl.DataFrame | None = None,
) -> SampleCalls:
    """`normal` is the matched normal on the same probes; `regions` are named in changes."""
    name, layout = segmentation.profile.name, find_layout(segmentation, genome)
    if len(segmentation.track) == 0:
        summary = assess_quality(Measurements(segmentation), layout, genome, [])
        summary |= {"sample": name, "sex": facts.sex or "undetermined", "baseline_shift": 0.0}
        return SampleCalls(
            _table([], CALL_COLUMNS),
            _table([summary | {"segments": 0}], SAMPLE_COLUMNS),
            _table([], ARM_COLUMNS),
            _table([], SOLUTION_COLUMNS),
            pl.DataFrame(schema=LANDSCAPE_SCHEMA),
        )
    alleles = segment_alleles(segmentation, layout, normal)
    karyotype = find_karyotype(alleles, layout, genome, facts)
    calls = describe_segments(alleles, karyotype)
    calls = calls.with_columns(
        bands=band_names(genome, calls),
        regions=None if regions is None else overlapped_names(calls, regions),
        reported=is_reported(options),
    )
    calls = calls.select(pl.col(column.name).cast(column.dtype) for column in CALL_COLUMNS)
    runs, homozygous = describe_runs(alleles, layout, calls, genome)
    has_baf = alleles.measurements.response is not None
    length = karyotype.segments.length * (calls["expected_copies"] != 0).fill_null(True).to_numpy()
    altered = calls["call"].is_in(GAINS + LOSSES).to_numpy()
    summary = {
        "sample": name,
        "sex": karyotype.sex or "undetermined",
        "segments": len(calls),
        "fraction_altered": length[altered].sum() / max(length.sum(), 1),
        "fraction_homozygous": homozygous,
        "baseline_shift": karyotype.baseline,
        **count_events(calls),
        **_estimates(karyotype, facts, has_baf),
        **assess_quality(alleles.measurements, layout, genome, karyotype.warnings),
    }
    solutions = [
        {"sample": name, "rank": rank} | vars(solution)
        for rank, solution in enumerate(karyotype.fit.solutions, 1)
        if len(karyotype.fit.landscape) and solution.probability > LEAST_PROBABLE
    ]
    return SampleCalls(
        calls,
        _table([summary], SAMPLE_COLUMNS),
        call_arms(calls, genome),
        _table(solutions, SOLUTION_COLUMNS),
        karyotype.fit.landscape,
        runs,
    )


def _table(rows: list[dict[str, Any]], columns: tuple[Column, ...]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=schema(columns))


def _estimates(karyotype: Karyotype, facts: SampleFacts, has_baf: bool) -> dict[str, Any]:
    """Purity, ploidy and compression where the data tell them, and notes where they do not."""
    fit, notes = karyotype.fit, list(karyotype.notes)
    best = fit.solutions[0]
    purity = ploidy = compression = None
    if not fit.aberrant:
        ploidy = best.ploidy
        if facts.purity is None:
            notes.append("purity undetermined: no broad change")
        if facts.ploidy is None and facts.baseline is None:
            notes.append("taken to be diploid")
    elif not has_baf and facts.purity is None:
        notes.append(
            f"purity undetermined without BAF: copies assume purity {best.purity:.2f}, "
            f"ploidy {best.ploidy:.1f} and compression {best.compression:.2f}"
        )
    elif best.probability < DETERMINED:
        notes.append(
            f"purity and ploidy undetermined, as several solutions fit: copies assume purity "
            f"{best.purity:.2f} and ploidy {best.ploidy:.1f}"
        )
    else:
        purity, ploidy = best.purity, best.ploidy
    if fit.responsive and (purity is not None or not fit.aberrant):
        compression = best.compression
    if not has_baf:
        notes.append("no usable BAF: alleles and copy-neutral LOH are not called")
    return {
        "purity": facts.purity or purity,
        "ploidy": facts.ploidy or ploidy,
        "compression": compression,
        "notes": "; ".join(notes) or None,
    }
