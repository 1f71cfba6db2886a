"""Chromosome arms, known or inferred, and the changes that cover them."""

import numpy as np
import polars as pl

from karyoseg.cohort.shift_null import point_p_value
from karyoseg.cohort.statistics import LENGTH, level_at, q_values, share
from karyoseg.cohort.tables import ARM_EVENT_COLUMNS, DIRECTIONS
from karyoseg.columns import schema
from karyoseg.genome.builds import Genome
from karyoseg.genome.chromosomes import chromosome_order

# An inferred arm, and a change that tells where it ends, is at least this share of the chromosome.
SHORTEST_ARM = 0.15
CANDIDATE_PARTINGS = 200
# An arm is called in a sample that measures this share of it. The short arms of acrocentric
# chromosomes, which hold a stray probe at most, do not reach it.
MEASURED_SHARE = 0.25
# An arm's gain seldom stops right at the centromere. What hangs over into the other arm, up to
# this share of both the whole gain and that arm, is no focal change.
OVERHANG = 0.25


def arm_table(changes: pl.DataFrame, genome: Genome) -> pl.DataFrame:
    """`arm chromosome start end`, in genome order, for the chromosomes that have segments."""
    rows = []
    for chromosome in sorted(changes["chromosome"].unique(), key=chromosome_order):
        known = genome.arms.filter(chromosome=chromosome).select("arm", "start", "end").rows()
        parts = known or _inferred_arms(changes.filter(chromosome=chromosome))
        rows += [(chromosome + arm, chromosome, start, end) for arm, start, end in parts]
    return pl.DataFrame(rows, schema(ARM_EVENT_COLUMNS[:4]), orient="row")


def _inferred_arms(changes: pl.DataFrame) -> list[tuple[str, int, int]]:
    """Part the chromosome where one step best explains the samples' long changes."""
    start, end = changes.select(pl.min("start"), pl.max("end")).row(0)
    length = end - start + 1
    runs = (
        changes.with_columns(pl.col("change").sign())
        .group_by(pl.struct("sample", "change").rle_id().alias("run"), maintain_order=True)
        .agg(pl.first("sample", "change", "start"), pl.last("end"))
        .filter(pl.col("change") != 0, SHORTEST_ARM * length <= LENGTH)
    )
    edges = np.unique(np.concatenate([runs["start"], runs["end"] + 1])) - start
    edges = edges[np.minimum(edges, length - edges) >= SHORTEST_ARM * length]
    if not len(edges):
        return [("", start, end)]
    edges = edges[:: 1 + len(edges) // CANDIDATE_PARTINGS]
    sample = runs["sample"].rle_id().to_numpy()
    begins, sizes = runs["start"].to_numpy() - start, runs.select(LENGTH).to_series().to_numpy()
    sign = runs["change"].to_numpy()
    whole = np.bincount(sample, sign * sizes)

    def explained(edge: int) -> float:
        left = np.bincount(sample, sign * np.clip(edge - begins, 0, sizes))
        return (left**2).sum() / edge + ((whole - left) ** 2).sum() / (length - edge)

    parting = start + int(max(edges, key=explained))
    return [("-left", start, parting - 1), ("-right", parting, end)]


def on_arms(changes: pl.DataFrame, arms: pl.DataFrame) -> pl.DataFrame:
    """The segments, cut at the arms' ends, with `arm`, `arm_length` and `own_change`.

    `own_change` leaves out what merely hangs over from the other arm.
    """
    change = pl.col("change")
    pieces = (
        changes.with_row_index("segment")
        .with_columns(run=pl.struct("sample", "chromosome", change.sign()).rle_id())
        .join(arms, on="chromosome", suffix="_arm", maintain_order="left_right")
        .with_columns(
            start=pl.max_horizontal("start", "start_arm"),
            end=pl.min_horizontal("end", "end_arm"),
            arm_length=pl.col("end_arm") - pl.col("start_arm") + 1,
        )
        .filter(LENGTH > 0)
    )

    def overhangs(whole: str) -> pl.Expr:
        limit = OVERHANG * pl.min_horizontal(LENGTH.sum().over(whole), "arm_length")
        return LENGTH.sum().over(whole, "arm") < limit

    run_level = ((change * LENGTH).sum() / LENGTH.sum()).over("run")
    excess = change.sign() * (change.abs() - run_level.abs()).clip(0)
    own_change = (
        pl.when(overhangs("segment"))
        .then(0.0)
        .when(overhangs("run"))
        .then(excess)
        .otherwise(change)
    )
    return pieces.select(*changes.columns, "arm", "arm_length", own_change=own_change)


def arm_calls(pieces: pl.DataFrame, broad_fraction: float) -> pl.DataFrame:
    """`sample arm change` for each measured arm; the change is 0 unless it is broad."""
    change = pl.col("change")
    gained, lost = share(change > 0), share(change < 0)
    is_broad = pl.max_horizontal(gained, lost) >= broad_fraction
    # The middle of the changed part, which is not the arm's middle when that part is small.
    middle = pl.when(gained > lost).then(1 - gained / 2).otherwise(lost / 2)
    return (
        pieces.group_by("sample", "arm", maintain_order=True)
        .agg(
            change=pl.when(is_broad).then(level_at("change", middle)).otherwise(0.0),
            measured=LENGTH.sum() >= MEASURED_SHARE * pl.first("arm_length"),
        )
        .filter("measured")
        .drop("measured")
    )


def arm_frequencies(calls: pl.DataFrame, arms: pl.DataFrame) -> pl.DataFrame:
    """The null shuffles each sample's arm calls among its arms."""
    table = arms.join(calls.group_by("arm").len("samples"), on="arm", maintain_order="left")
    for direction, sign in DIRECTIONS.items():
        hit = pl.col("change") * sign > 0
        by_arm = calls.select("arm", hit=hit, rate=hit.mean().over("sample")).partition_by(
            "arm", as_dict=True
        )
        parts = [by_arm[arm,] for arm in table["arm"]]
        p_values = np.array(
            [_p_value(part["rate"].to_numpy(), part["hit"].to_numpy().sum()) for part in parts]
        )
        table = table.with_columns(
            pl.Series(direction, [part["hit"].mean() for part in parts], pl.Float64),
            pl.Series(f"{direction}_q_value", q_values(p_values)),
        )
    columns = schema(ARM_EVENT_COLUMNS)
    return table.select(*columns).cast(pl.Schema(columns))


def _p_value(rates: np.ndarray, hits: float) -> float:
    sample = np.arange(len(rates)).repeat(2)
    shares = np.column_stack([1 - rates, rates]).ravel()
    return point_p_value(sample, np.tile([0, 1], len(rates)), shares, int(hits))
