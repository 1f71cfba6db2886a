"""Calls of whole chromosome arms."""

import polars as pl

from karyoseg.calling.tables import ARM_COLUMNS
from karyoseg.columns import schema
from karyoseg.genome.builds import Genome

# An arm takes a change that covers at least this share of its measured length.
ARM_SHARE = 0.7


def call_arms(calls: pl.DataFrame, genome: Genome) -> pl.DataFrame:
    """One sample's arms; whole chromosomes where the centromere is not known."""
    q_start = pl.col("chromosome").replace_strict(
        genome.q_starts, default=None, return_dtype=pl.Int64
    )
    middle = (pl.col("start") + pl.col("end")) // 2
    side = pl.when(middle < q_start).then(pl.lit("p")).when(middle >= q_start).then(pl.lit("q"))
    length, kind = pl.col("length"), pl.col("kind")
    share = pl.col("share")
    by_level = length.sort_by("log2").cum_sum() * 2 >= length.sum()
    widest = share.filter(kind != "neutral").max().fill_null(0)
    takes_change = widest >= ARM_SHARE
    return (
        calls.lazy()
        .with_columns(
            arm=pl.concat_str("chromosome", side, ignore_nulls=True),
            kind=pl.col("call").replace({"deep_loss": "loss", "amplification": "gain"}),
            length=pl.col("end") - pl.col("start") + 1,
        )
        .with_columns(share=length.sum().over("arm", "kind") / length.sum().over("arm"))
        .group_by("sample", "arm", maintain_order=True)
        .agg(
            log2=pl.col("log2").sort().filter(by_level).first(),
            call=pl.when(takes_change).then(kind.get(share.arg_max())).otherwise(pl.lit("neutral")),
            fraction=pl.when(takes_change)
            .then(widest)
            .otherwise(share.filter(kind == "neutral").max().fill_null(0)),
        )
        .cast(pl.Schema(schema(ARM_COLUMNS)))
        .collect()
    )
