"""Each segment's `change`: its log2 ratio against the normal state, and 0 when neutral.

Runs bring their own calls. Other SEG files need a scale, a baseline and a rule for X and Y.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from karyoseg.cohort.options import DEFAULT_THRESHOLD, CohortOptions
from karyoseg.cohort.statistics import LENGTH, level_at, share
from karyoseg.genome.builds import Genome, load_genome
from karyoseg.genome.chromosomes import SEX_CHROMOSOMES
from karyoseg.normalisation.baseline import parse_baseline
from karyoseg.profile import ProbeMap, Profile, SampleFacts

SEGMENT_COLUMNS = ("sample", "chromosome", "start", "end", "probes", "log2")
# A sample is centred when this share of its autosomes lies this near to 0.
CENTRED_SHARE, CENTRED_WITHIN = 0.15, 0.05
# A sample lists only its changes when it has almost nothing neutral, and covers this little.
LISTED_NEUTRAL_SHARE, LISTED_COVERAGE = 0.02, 0.8
# So many samples of one stated sex show where that sex's X and Y lie.
SEX_PEERS = 5
# Zero copies have no logarithm.
LOWEST_COPIES = 0.1
POINT_SPACING = 50_000

_ON_SEX_CHROMOSOME = pl.col("chromosome").is_in(SEX_CHROMOSOMES)
_PER_CHROMOSOME = ["sample", "chromosome"]


@dataclass(frozen=True)
class Levels:
    # SEGMENT_COLUMNS, `change` (null where nothing can be said) and `baseline_shift`.
    segments: pl.DataFrame
    notes: list[str] = field(default_factory=list)


def as_log2(segments: pl.DataFrame) -> pl.DataFrame:
    """Convert a file of copy numbers, known by having no negative value and a median near 2."""
    typical = level_at("log2", 0.5).is_between(1.5, 5)
    if not segments.drop_nulls("log2").select((pl.min("log2") >= 0) & typical).item():
        return segments
    return segments.with_columns((pl.col("log2").clip(LOWEST_COPIES) / 2).log(2))


def levels_from_calls(calls: pl.DataFrame, options: CohortOptions) -> Levels:
    """A run's calls decide, so that a male's single X is no loss. Thresholds can only narrow."""
    call = pl.col("call")
    gained, lost = call.is_in(["gain", "amplification"]), call.is_in(["loss", "deep_loss"])
    normal = _ON_SEX_CHROMOSOME & ~gained & ~lost
    normal_level = (pl.col("log2") * LENGTH * normal).sum() / (LENGTH * normal).sum()
    height = pl.col("log2") - normal_level.over(*_PER_CHROMOSOME, "expected_copies").fill_nan(0)
    change = (
        pl.when(call.is_null() | pl.col("expected_copies").eq_missing(0))
        .then(None)
        .when(gained)
        .then(height.clip(lower_bound=DEFAULT_THRESHOLD))
        .when(lost)
        .then(height.clip(upper_bound=-DEFAULT_THRESHOLD))
        .otherwise(0.0)
    )
    return Levels(
        calls.select(
            *SEGMENT_COLUMNS,
            "call",
            "copy_number",
            change=_outside(change, options.thresholds(default=0)),
            baseline_shift=0.0,
        )
    )


def levels_from_seg(
    segments: pl.DataFrame,
    genome: Genome,
    facts: Mapping[str, SampleFacts],
    options: CohortOptions,
) -> Levels:
    """Thresholds decide, once the samples are centred. Null values mark unmeasured stretches."""
    notes = []
    if listed := _listing_only_changes(segments):
        segments = _with_neutral_gaps(segments, listed)
        notes.append(f"{_count(listed)} list only their changes; their gaps count as neutral.")

    shifts = _medians(segments.filter(~pl.col("sample").is_in(listed)), options)
    shifts |= _stated_baselines(segments, genome, facts)
    if shifts:
        notes.append(f"{_count(list(shifts))} were centred; samples.tsv gives the shifts.")
    shift = pl.col("sample").replace_strict(shifts, default=0.0, return_dtype=pl.Float64)
    segments = segments.with_columns(pl.col("log2") - shift, baseline_shift=shift)

    sexes = {name: fact.sex for name, fact in facts.items() if fact.sex}
    segments = _against_normal_sex_chromosomes(segments, genome, sexes)
    if set(segments.filter(_ON_SEX_CHROMOSOME)["sample"].unique()) - set(sexes):
        notes.append(
            "Where the sample sheet states no sex, X is compared with its own level, so that "
            "only changes to part of it count, and Y is left out."
        )
    change = _outside(pl.col("change"), options.thresholds(DEFAULT_THRESHOLD))
    return Levels(segments.select(*SEGMENT_COLUMNS, "baseline_shift", change=change), notes)


def _outside(change: pl.Expr, thresholds: tuple[float, float]) -> pl.Expr:
    return pl.when(change.is_between(*thresholds)).then(0.0).otherwise(change)


def _count(samples: list[str]) -> str:
    return f"{len(samples):,} of the samples"


def _extents(segments: pl.DataFrame) -> pl.DataFrame:
    return segments.group_by("chromosome").agg(pl.min("start"), pl.max("end"))


def _listing_only_changes(segments: pl.DataFrame) -> list[str]:
    territory = _extents(segments).select(LENGTH.sum()).item()
    samples = segments.group_by("sample").agg(
        bare=share(pl.col("log2").abs() < CENTRED_WITHIN) < LISTED_NEUTRAL_SHARE,
        sparse=LENGTH.sum() < LISTED_COVERAGE * territory,
    )
    # Where most samples are such lists, so is one whose changes cover nearly everything.
    listed = pl.col("bare") & pl.col("sparse")
    return samples.filter(listed | (pl.col("bare") & (listed.mean() > 0.5)))["sample"].to_list()


def _with_neutral_gaps(segments: pl.DataFrame, samples: list[str]) -> pl.DataFrame:
    whole = pl.DataFrame({"sample": samples}).join(_extents(segments), how="cross")
    # An empty segment before and after each chromosome turns its ends into gaps too.
    posts = [
        segments.filter(pl.col("sample").is_in(samples)).select(whole.columns),
        whole.with_columns(end=pl.col("start") - 1),
        whole.with_columns(start=pl.col("end") + 1),
    ]
    gaps = (
        pl.concat(posts)
        .sort(*_PER_CHROMOSOME, "start", "end")
        .with_columns(
            start=pl.col("end") + 1,
            end=pl.col("start").shift(-1).over(_PER_CHROMOSOME) - 1,
            log2=0.0,
        )
        .filter(LENGTH > 0)
    )
    return pl.concat([segments, gaps], how="diagonal")


def _medians(segments: pl.DataFrame, options: CohortOptions) -> dict[str, float]:
    """The level to subtract, for the samples that need it."""
    autosomes = segments.filter(~_ON_SEX_CHROMOSOME).drop_nulls("log2")
    samples = autosomes.group_by("sample").agg(
        median=level_at("log2", 0.5),
        off_centre=share(pl.col("log2").abs() <= CENTRED_WITHIN) < CENTRED_SHARE,
    )
    chosen = {"auto": pl.col("off_centre"), "median": pl.lit(True), "none": pl.lit(False)}
    shifts = dict(samples.filter(chosen[options.centre]).select("sample", "median").iter_rows())
    return {name: shift for name, shift in shifts.items() if shift}


def _stated_baselines(
    segments: pl.DataFrame, genome: Genome, facts: Mapping[str, SampleFacts]
) -> dict[str, float]:
    stated = {name: fact.baseline for name, fact in facts.items() if fact.baseline}
    shifts = {}
    for (name,), own in segments.filter(pl.col("sample").is_in(list(stated))).group_by("sample"):
        profile = _as_profile(name, own)
        inside, number = parse_baseline(stated[name], profile, genome)
        if inside is not None:
            number = float(np.median(profile.log2[inside])) - math.log2(number / 2)
        shifts[name] = number
    return shifts


def _as_profile(name: str, segments: pl.DataFrame) -> Profile:
    """A sample's levels at evenly spaced points."""
    points = (
        segments.sort("chromosome", "start")
        .with_columns(position=pl.int_ranges("start", pl.col("end") + 1, POINT_SPACING))
        .explode("position")
    )
    counts, chromosomes = points["chromosome"].rle().struct.unnest()
    offsets = np.concatenate([[0], counts.cum_sum()])
    probes = ProbeMap(tuple(chromosomes), offsets, points["position"].to_numpy())
    return Profile(name, probes, points["log2"].cast(pl.Float32).to_numpy())


def _against_normal_sex_chromosomes(
    segments: pl.DataFrame, genome: Genome, sexes: Mapping[str, str]
) -> pl.DataFrame:
    """A normal X lies anywhere from -1 to +1, by the sex of the sample and of its reference."""
    sex = pl.col("sample").replace_strict(sexes, default=None, return_dtype=pl.String)
    # Of the levels that are common on the chromosome, the one nearest 0 is taken for normal.
    low, high = level_at("log2", 0.25), level_at("log2", 0.75)
    normal = (
        segments.filter(_ON_SEX_CHROMOSOME)
        .drop_nulls("log2")
        .group_by(_PER_CHROMOSOME)
        .agg(own=pl.when(low.abs() < high.abs()).then(low).otherwise(high))
        .with_columns(sex=sex)
        .select(
            *_PER_CHROMOSOME,
            normal=pl.when(pl.col("sex").is_not_null(), pl.len() >= SEX_PEERS)
            .then(pl.median("own"))
            .otherwise("own")
            .over("chromosome", "sex"),
        )
    )
    # The pseudoautosomal ends have two copies in both sexes. hg16's borders are the widest.
    first, last = genome.x_outside_par or load_genome("hg16").x_outside_par or (0, 0)
    middle = (pl.col("start") + pl.col("end")) // 2
    shared = (pl.col("chromosome") == "X") & ~middle.is_between(first, last)
    against_sex = pl.col("log2") - pl.col("normal").fill_null(0)
    return segments.join(normal, on=_PER_CHROMOSOME, how="left").with_columns(
        change=pl.when((pl.col("chromosome") == "Y") & sex.ne_missing("male"))
        .then(None)
        .when(shared & (pl.col("log2").abs() < against_sex.abs()))
        .then("log2")
        .otherwise(against_sex)
    )
