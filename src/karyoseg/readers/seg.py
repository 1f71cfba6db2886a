"""Anyone's segments: a SEG file with or without its header, or a table like one."""

import logging
import re
from pathlib import Path

import polars as pl

from karyoseg.readers.headings import LOG2
from karyoseg.readers.intervals import END_NAMES, START_NAMES, checked_intervals
from karyoseg.readers.options import ChromosomeCodes
from karyoseg.readers.source import Source
from karyoseg.readers.stated import stated_build
from karyoseg.readers.text import CHROMOSOME, LINE, SAMPLE, Table, find_table, headerless_table

log = logging.getLogger(__name__)

SEG_SCHEMA = {
    "sample": pl.String,
    "chromosome": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
    "probes": pl.Int64,
    "log2": pl.Float64,
}
_SAMPLE = (*SAMPLE, "id", "gdc aliquot", "gdc aliquot id", "tumor sample barcode")
_PROBES = (
    *("num mark", "num probes", "num markers", "probes", "markers", "n probes", "n markers"),
    *("num snps", "num points copy ratio", "bins", "n"),
)
_VALUE = (
    *("seg mean", "segment mean", *LOG2, "mean log2 copy ratio", "seg cn", "mean", "seg median"),
    *("median", "value", "copy number", "total cn", "cn"),
)
_HEADERLESS = {
    6: tuple(SEG_SCHEMA),
    5: ("sample", "chromosome", "start", "end", "log2"),
    4: ("chromosome", "start", "end", "log2"),
}
_NOT_SEG = (
    "this is not a SEG file, whose columns are sample, chromosome, start, end, probes and log2. "
    "If it holds probes, give it to `karyoseg run` first."
)
_PER_CHROMOSOME = ["sample", "chromosome"]


def read_seg(
    path: Path,
    build: str | None = None,
    *,
    codes: ChromosomeCodes | None = None,
    keep_missing: bool = False,
) -> pl.DataFrame:
    """`sample chromosome start end probes log2`, disjoint within each sample.

    Positions must fit `build`. Segments without a value are dropped unless `keep_missing`.
    """
    source = Source(path)
    table = find_table(source, CHROMOSOME, START_NAMES, END_NAMES)
    if table is None:
        if find_table(source, CHROMOSOME):
            raise source.error(_NOT_SEG)
        table = headerless_table(source)
        columns = _columns_by_place(table)
    else:
        columns = _columns_by_name(table)
    rows = table.read({column: SEG_SCHEMA[name] for name, column in columns.items()})
    absent = {"sample": re.sub(r"(?i)\.(seg|cbs|cns)$", "", source.stem), "probes": None}
    segments = rows.select(
        *(
            (pl.col(columns[name]) if name in columns else pl.lit(absent[name], dtype)).alias(name)
            for name, dtype in SEG_SCHEMA.items()
        ),
        LINE,
    )
    # DNAcopy gives a chromosome without data a row of NAs.
    segments = segments.filter(~pl.all_horizontal(pl.col("start", "end", "log2").is_null()))
    if segments["sample"].has_nulls():
        line = segments.filter(pl.col("sample").is_null())[LINE][0]
        raise table.error(line, "the segment has no sample name. Fill it in on every row.")
    segments = checked_intervals(segments, table, build, codes).with_columns(
        pl.when(pl.col("log2").is_finite()).then("log2")
    )
    if segments["log2"].null_count() == segments.height:
        raise source.error("the file holds no segment with a value.")
    segments = _disjoint(segments, source)
    return segments if keep_missing else segments.drop_nulls("log2")


def seg_build(path: Path) -> str | None:
    """The build that the file's comments state."""
    return stated_build(Source(path).lines)


def _columns_by_name(table: Table) -> dict[str, str]:
    aliases = _SAMPLE, CHROMOSOME, START_NAMES, END_NAMES, _PROBES, _VALUE
    found = {name: table.find(*names) for name, names in zip(SEG_SCHEMA, aliases, strict=True)}
    # Whatever their headings, IGV and GISTIC take the sample from the left and the value last.
    named = [column for column in table.columns if column not in table.unnamed]
    for name, column in (("sample", named[0]), ("log2", named[-1])):
        if found[name] is None and column not in found.values():
            found[name] = column
    if found["log2"] is None:
        raise table.error(None, "no column holds the segments' values. Name it seg.mean.")
    return {name: column for name, column in found.items() if column}


def _columns_by_place(table: Table) -> dict[str, str]:
    filled = [column for column in table.columns if table.preview[column].is_not_null().any()]
    columns = dict(zip(_HEADERLESS.get(len(filled), ()), filled, strict=False))
    if not columns:
        raise table.error(None, _NOT_SEG)
    return columns


def _disjoint(segments: pl.DataFrame, source: Source) -> pl.DataFrame:
    """A base where two segments touch goes to the first; a longer overlap, to the shorter."""
    start, end = pl.col("start"), pl.col("end")
    segments = segments.unique(maintain_order=True).sort(*_PER_CHROMOSOME, "start", "end")
    touches = (start == end.shift().over(_PER_CHROMOSOME)) & (start < end)
    segments = segments.with_columns(start + touches.fill_null(False))
    overlaps = (start <= end.cum_max().shift()).fill_null(False)
    marked = segments.with_columns(tangled=overlaps.any().over(_PER_CHROMOSOME))
    tangled = marked.filter("tangled").drop("tangled")
    if tangled.is_empty():
        return segments
    sample, chromosome = tangled.row(0)[:2]
    log.warning(
        f"{source.path}: segments overlap, first in {sample} on chromosome {chromosome}. "
        "The shorter one counts where they do."
    )
    parts = [marked.filter(~pl.col("tangled")).drop("tangled"), _shortest_on_top(tangled)]
    return pl.concat(parts).sort(*_PER_CHROMOSOME, "start")


def _shortest_on_top(segments: pl.DataFrame) -> pl.DataFrame:
    start, stop = pl.col("start"), pl.col("end") + 1
    edges = [segments.select(*_PER_CHROMOSOME, cut=edge) for edge in (start, stop)]
    cuts = pl.concat(edges).unique().sort(*_PER_CHROMOSOME, "cut").with_row_index("cell")

    def cell_at(edge: pl.Expr) -> pl.Series:
        points = segments.select(*_PER_CHROMOSOME, cut=edge)
        return points.join(cuts, on=points.columns, maintain_order="left")["cell"]

    ranked = segments.with_columns(
        cell=pl.int_ranges(cell_at(start), cell_at(stop)), length=stop - start
    ).sort(pl.col("log2").is_null(), "length", -pl.col("log2").abs(), "log2", "start", "probes")
    cells = ranked.with_row_index().explode("cell").unique("cell", keep="first").sort("cell")
    pieces = (
        cells.with_columns(
            start=cuts["cut"].gather(cells["cell"]), end=cuts["cut"].gather(cells["cell"] + 1) - 1
        )
        .group_by(pl.col("index").rle_id(), maintain_order=True)
        .agg(pl.exclude("index", "end").first(), pl.last("end"))
    )
    probes = (pl.col("probes") * (stop - start) / pl.col("length")).ceil().cast(pl.Int64)
    return pieces.with_columns(probes).select(*SEG_SCHEMA)
