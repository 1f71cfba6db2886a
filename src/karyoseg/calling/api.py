"""Call one segmented sample."""

import numpy as np
import polars as pl

from karyoseg.calling.arms import call_arms
from karyoseg.calling.events import is_reported, overlapped_names
from karyoseg.calling.options import CallOptions
from karyoseg.calling.quality import assess_quality
from karyoseg.calling.tables import (
    CALL_COLUMNS,
    GAINS,
    LOSSES,
    SAMPLE_COLUMNS,
    SOLUTION_COLUMNS,
    SampleCalls,
)
from karyoseg.columns import schema
from karyoseg.genome.bands import band_names
from karyoseg.genome.builds import Genome
from karyoseg.profile import Profile, SampleFacts
from karyoseg.segmentation.result import Segmentation


def call_sample(
    segmentation: Segmentation,
    genome: Genome,
    facts: SampleFacts,
    options: CallOptions,
    normal: Profile | None = None,
    regions: pl.DataFrame | None = None,
) -> SampleCalls:
    """Round each segment to whole copies about the median level."""
    shift = float(np.nanmedian(segmentation.fitted))
    copies = 2 * 2 ** (pl.col("log2") / 0.6)
    names = dict(enumerate(["deep_loss", "loss", "neutral", "gain", "gain"]))
    calls = (
        segmentation.to_frame()
        .with_columns(pl.col("log2") - shift)
        .with_columns(
            copy_number=copies.round().cast(pl.Int64),
            probability=1 - (copies - copies.round()).abs(),
            expected_copies=2,
        )
        .with_columns(call=pl.col("copy_number").replace_strict(names, default="amplification"))
    )
    calls = calls.with_columns(bands=band_names(genome, calls))
    if regions is not None:
        calls = calls.with_columns(overlapped_names(calls, regions))
    calls = pl.concat([pl.DataFrame(schema=schema(CALL_COLUMNS)), calls], how="diagonal_relaxed")
    calls = calls.with_columns(reported=is_reported(options))
    changed = calls.filter("reported")
    summary = assess_quality(segmentation, genome, []) | {
        "sample": segmentation.profile.name,
        "sex": facts.sex or "undetermined",
        "segments": len(calls),
        "gains": changed["call"].is_in(GAINS).sum(),
        "losses": changed["call"].is_in(LOSSES).sum(),
        "fraction_altered": changed["probes"].sum() / len(segmentation.track),
        "baseline_shift": shift,
    }
    return SampleCalls(
        calls,
        pl.DataFrame([summary], schema=schema(SAMPLE_COLUMNS)),
        call_arms(calls, genome),
        pl.DataFrame(schema=schema(SOLUTION_COLUMNS)),
        pl.DataFrame(schema=dict.fromkeys(("purity", "ploidy", "score"), pl.Float64)),
    )
