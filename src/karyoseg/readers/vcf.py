"""Array VCF and BCF, as gtc2vcf and Picard write them: FORMAT `LRR` and `BAF`, INFO `GC`."""

import re
import tempfile
from pathlib import Path

import polars as pl

from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.layout import Layout, NotAProfile, Values
from karyoseg.readers.source import Source
from karyoseg.readers.stated import build_with_lengths, stated_build
from karyoseg.readers.table import DerivedTable, Table
from karyoseg.readers.text import LINE, find_table

_BCF = b"BCF\x02"
_FIXED = ["CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]


def recognise(source: Source) -> bool:
    return source.magic.startswith(_BCF) or "##fileformat=VCF" in "".join(source.lines[:1])


def read(source: Source, request: Request) -> Reading:
    if not source.magic.startswith(_BCF):
        return collect(_layout(source), request)
    with tempfile.TemporaryDirectory() as folder:
        return collect(_layout(_as_text(source, Path(folder) / "copy.vcf")), request)


def _layout(source: Source) -> Layout:
    records = find_table(source, ["CHROM"], ["POS"], ["ID"], ["INFO"])
    if records is None:
        raise source.error("the VCF has no #CHROM line. It may be cut short.")
    header = "\n".join(line for line in source.lines if line.startswith("##"))
    samples = records.columns[len(_FIXED) :]
    fields = set(re.findall(r"(?m)^##FORMAT=<ID=(\w+)", header))
    if samples and records.columns[: len(_FIXED)] != _FIXED:
        raise source.error(f"the VCF's #CHROM line is damaged: it must begin {' '.join(_FIXED)}.")
    if samples:
        fields.update(records.preview["FORMAT"].str.split(":").explode())
    if not samples or "LRR" not in fields:
        raise NotAProfile(
            f"{source.path}: this VCF holds genotypes or variants, and no log ratios (FORMAT LRR). "
            "Make it again from the GTC or CHP files with `bcftools +gtc2vcf` or `+affy2vcf`."
        )
    has_gc = "##INFO=<ID=GC," in header
    measures = [name for name in ("LRR", "BAF") if name in fields]
    lengths = re.findall(r"(?m)^##contig=<ID=([^,>]+).*?\blength=(\d{1,12})\b", header)
    return Layout(
        format="array VCF",
        table=_split_fields(records, samples, measures, has_gc),
        values=[
            Values(s, f"{s}:LRR", f"{s}:BAF" if "BAF" in fields else None, "log2") for s in samples
        ],
        probe="ID",
        chromosome="CHROM",
        position="POS",
        gc="GC" if has_gc else None,
        zero_is_unplaced=True,
        build=build_with_lengths(lengths) or stated_build(source.lines),
    )


def _split_fields(records: Table, samples: list[str], measures: list[str], has_gc: bool) -> Table:
    """A column for each sample's LRR and BAF, wherever each record's FORMAT puts them."""

    def derive(rows: pl.DataFrame) -> pl.DataFrame:
        formats = {text: text.split(":") for text in rows["FORMAT"].drop_nulls().unique()}
        columns = [pl.col("CHROM", "POS", LINE), pl.col("ID").replace(".", None)]
        for measure in measures:
            places = {
                text: keys.index(measure) for text, keys in formats.items() if measure in keys
            }
            place = rows["FORMAT"].replace_strict(places, default=None, return_dtype=pl.Int64)
            cells = pl.selectors.by_name(samples).as_expr().str.split(":")
            columns.append(
                cells.list.get(pl.lit(place), null_on_oob=True).name.suffix(f":{measure}")
            )
        if has_gc:
            columns.append(pl.col("INFO").str.extract(r"(?:^|;)GC=([^;]+)").alias("GC"))
        return rows.select(columns)

    texts = ["CHROM", "ID", "FORMAT", *samples, *(["INFO"] if has_gc else [])]
    types: dict[str, type[pl.DataType]] = dict.fromkeys(texts, pl.String)
    return DerivedTable(records, types | {"POS": pl.Int64}, derive)


def _as_text(source: Source, copy: Path) -> Source:
    try:
        import pysam
    except ImportError as error:
        raise source.error("BCF needs pysam: pip install 'karyoseg[vcf]'.") from error
    count = 0
    try:
        with (
            pysam.VariantFile(str(source.path.resolve())) as binary,
            pysam.VariantFile(str(copy), "w", header=binary.header) as text,
        ):
            for record in binary:
                text.write(record)
                count += 1
    except (OSError, ValueError) as error:
        raise source.error(f"the BCF cannot be read past record {count:,} ({error}).") from error
    return Source(copy, shown_as=source.path)
