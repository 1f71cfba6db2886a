"""Changes as a lab reports them: neighbouring segments with one call are one event."""

import polars as pl

from karyoseg.calling.options import CallOptions
from karyoseg.calling.tables import GAINS, LOSSES

REGION_SEPARATOR = "; "
_SAME_EVENT = ("sample", "chromosome", "call", "copy_number", "minor", "expected_copies")
_EVENT = pl.struct(*_SAME_EVENT, "subclonal").rle_id()
_CHANGED = pl.col("call") != "neutral"


def is_reported(options: CallOptions) -> pl.Expr:
    """Whether a segment is part of a change that passes the size filters."""
    probes = pl.sum("probes").over(_EVENT)
    length = (pl.max("end") - pl.min("start") + 1).over(_EVENT)
    return _CHANGED & (probes >= options.min_probes) & (length >= options.min_length)


def reported_events(calls: pl.DataFrame) -> pl.DataFrame:
    """One row a reported change, from all the segments of any number of samples."""
    names = pl.col("regions").str.split(REGION_SEPARATOR).explode().drop_nulls()
    return (
        calls.with_columns(event=_EVENT)
        .filter("reported")
        .group_by("event", maintain_order=True)
        .agg(
            pl.first(*_SAME_EVENT, "major", "start", "start_low", "start_high"),
            pl.last("end", "end_low", "end_high"),
            pl.sum("probes"),
            *map(
                _mean_by_probes, ("log2", "probability", "direction_probability", "cell_fraction")
            ),
            regions=names.unique(maintain_order=True),
        )
        .drop("event")
    )


def count_events(calls: pl.DataFrame) -> dict[str, int]:
    """How many reported changes of each kind one sample has."""
    kinds = calls.filter("reported", _EVENT.is_first_distinct())["call"].to_list()
    names = {"gains": GAINS, "losses": LOSSES, "cnloh": ("cnloh",)}
    return {column: sum(map(kinds.count, wanted)) for column, wanted in names.items()}


def overlapped_names(calls: pl.DataFrame, regions: pl.DataFrame) -> pl.Series:
    """For each change, the names of the regions that it overlaps."""
    span = pl.format("{}:{}-{}", "chromosome", "start", "end")
    named = regions.sort("start", "end").select(
        "chromosome",
        low="start",
        high="end",
        name=pl.coalesce(pl.col("name").replace("", None), span),
    )
    found = (
        calls.lazy()
        .with_row_index()
        .filter(_CHANGED)
        .join(named.lazy(), on="chromosome", maintain_order="left_right")
        .filter(pl.col("low") <= pl.col("end"), pl.col("high") >= pl.col("start"))
        .group_by("index")
        .agg(pl.col("name").unique(maintain_order=True).str.join(REGION_SEPARATOR))
        .collect()
    )
    empty = pl.Series("regions", [None] * len(calls), dtype=pl.String)
    return empty.scatter(found["index"], found["name"])


def _mean_by_probes(name: str) -> pl.Expr:
    weight = pl.col("probes") * pl.col(name).is_not_null()
    return ((pl.col(name) * weight).sum() / weight.sum()).fill_nan(None).alias(name)
