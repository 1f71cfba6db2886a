"""The tables that calling gives for one sample."""

from dataclasses import dataclass, field

import polars as pl

from karyoseg.columns import Column, schema

CALLS = ("deep_loss", "loss", "neutral", "cnloh", "gain", "amplification")
LOSSES = ("deep_loss", "loss")
GAINS = ("gain", "amplification")

CALL_COLUMNS = (
    Column("sample", pl.String, "The sample's name, as in the input."),
    Column("chromosome", pl.String, "`1` to `22`, `X`, `Y`, or the input's own name."),
    Column("start", pl.Int64, "First base, 1-based."),
    Column("end", pl.Int64, "Last base, inclusive."),
    Column("probes", pl.Int64, "Probes with a value."),
    Column("log2", pl.Float64, "The segment's level, with the baseline at 0."),
    Column("copy_number", pl.Int64, "Total copies in the cells that carry the change."),
    Column("major", pl.Int64, "Copies of the commoner allele; empty without BAF."),
    Column("minor", pl.Int64, "Copies of the rarer allele; empty without BAF."),
    Column("call", pl.String, "One of " + ", ".join(f"`{call}`" for call in CALLS) + "."),
    Column("probability", pl.Float64, "The probability that call and copy number are right."),
    Column("bands", pl.String, "Cytobands covered, such as `7q21.1q36.3`."),
    Column("start_low", pl.Int64, "Lower end of the 95% interval of `start`."),
    Column("start_high", pl.Int64, "Upper end of that interval."),
    Column("end_low", pl.Int64, "Lower end of the 95% interval of `end`."),
    Column("end_high", pl.Int64, "Upper end of that interval."),
    Column("start_p_value", pl.Float64, "P-value of the step into the segment."),
    Column("end_p_value", pl.Float64, "P-value of the step out of it."),
    Column("standard_error", pl.Float64, "Standard error of `log2`, allowing for waves."),
    Column(
        "direction_probability", pl.Float64, "The probability of the call, whatever the copies."
    ),
    Column("baf", pl.Float64, "The rarer allele's share at heterozygous SNPs, 0 to 0.5."),
    Column("expected_copies", pl.Int64, "Copies in a normal cell of this sex."),
    Column("cell_fraction", pl.Float64, "Share of the sample's cells with the change, if below 1."),
    Column("subclonal", pl.Boolean, "Whether fewer cells carry it than carry the main clone."),
    Column("regions", pl.String, "Names of the `--regions` that a change overlaps."),
    Column("reported", pl.Boolean, "Whether this is a change that passes the size filters."),
)

SAMPLE_COLUMNS = (
    Column("sample", pl.String, "The sample's name, as in the input."),
    Column("sex", pl.String, "`female`, `male` or `undetermined`."),
    Column("purity", pl.Float64, "Share of aberrant cells; empty when undetermined."),
    Column("ploidy", pl.Float64, "Mean copies in those cells; empty when undetermined."),
    Column("noise", pl.Float64, "MAPD: the median absolute difference of neighbouring probes."),
    Column("waviness", pl.Float64, "SD of the slow waves about the segments' levels."),
    Column("probes", pl.Int64, "Probes with a value."),
    Column("missing", pl.Float64, "Share of probes without one."),
    Column("segments", pl.Int64, "Segments, neutral ones too."),
    Column("gains", pl.Int64, "Reported gains and amplifications."),
    Column("losses", pl.Int64, "Reported losses and deep losses."),
    Column("cnloh", pl.Int64, "Reported stretches of copy-neutral LOH."),
    Column("fraction_altered", pl.Float64, "Share of the measured genome gained or lost."),
    Column("fraction_homozygous", pl.Float64, "Share of the autosomes in runs of homozygosity."),
    Column("compression", pl.Float64, "Measured over ideal log2 ratio; empty when undetermined."),
    Column("baseline_shift", pl.Float64, "What was subtracted from the input's log2 ratios."),
    Column("absent_chromosomes", pl.String, "Chromosomes without a value, Y aside."),
    Column("qc", pl.String, "`pass`, `warn` or `fail`; `error` if the sample has no result."),
    Column("qc_reason", pl.String, "Why the verdict is not `pass`."),
    Column("notes", pl.String, "What was assumed, or could not be estimated."),
    Column("failure", pl.String, "Why the sample has no result."),
)

ARM_COLUMNS = (
    Column("sample", pl.String, "The sample's name."),
    Column("arm", pl.String, "Such as `1p`."),
    Column("log2", pl.Float64, "The arm's median level."),
    Column("call", pl.String, "`loss`, `neutral`, `cnloh` or `gain`."),
    Column("fraction", pl.Float64, "Share of the arm with that call."),
)

SOLUTION_COLUMNS = (
    Column("sample", pl.String, "The sample's name."),
    Column("rank", pl.Int64, "1 is the solution used."),
    Column("purity", pl.Float64, "Share of aberrant cells."),
    Column("ploidy", pl.Float64, "Mean copies in those cells."),
    Column("probability", pl.Float64, "This solution's share of the evidence."),
)

HOMOZYGOSITY_COLUMNS = (
    Column("sample", pl.String, "The sample's name."),
    Column("chromosome", pl.String, "The chromosome."),
    Column("start", pl.Int64, "First base of the run, 1-based."),
    Column("end", pl.Int64, "Last base, inclusive."),
    Column("snps", pl.Int64, "Probes with BAF in the run."),
    Column("bands", pl.String, "Cytobands covered."),
)


@dataclass(frozen=True)
class SampleCalls:
    calls: pl.DataFrame
    summary: pl.DataFrame
    arms: pl.DataFrame
    solutions: pl.DataFrame
    # `purity ploidy score`, higher is better: the surface that the fit figure draws.
    landscape: pl.DataFrame
    homozygosity: pl.DataFrame = field(
        default_factory=lambda: pl.DataFrame(schema=schema(HOMOZYGOSITY_COLUMNS))
    )
