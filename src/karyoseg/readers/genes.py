"""The user's own genes: GTF, GFF3, BED, UCSC's refGene and refFlat, or a plain table."""

from pathlib import Path
from urllib.parse import unquote

import polars as pl

from karyoseg.genome.builds import GENE_SCHEMA
from karyoseg.genome.chromosomes import HUMAN_CHROMOSOMES
from karyoseg.readers.cells import to_numbers
from karyoseg.readers.headings import key
from karyoseg.readers.intervals import (
    END_NAMES,
    START_NAMES,
    checked_intervals,
    refuse_other_build,
)
from karyoseg.readers.source import Source, decode
from karyoseg.readers.text import CHROMOSOME, LINE, Table, find_table, headerless_table

_NAMES = (
    *("symbol", "gene symbol", "hgnc symbol", "hugo symbol", "gene name", "gene", "name2"),
    *("external gene name", "name", "gene id", "gene stable id", "id"),
)
_CHROMOSOMES = (*CHROMOSOME, "chromosome scaffold name")
_STARTS = (*START_NAMES, "tx start", "gene start", "gene start bp")
_ENDS = (*END_NAMES, "tx end", "gene end", "gene end bp")
_ZERO_BASED = ("txstart", "chromstart")
_GFF_NAMES = ("gene_name", "gene", "Name", "gene_id", "ID")
_REFSEQ_CHROMOSOMES = {f"NC_{n:06}": name for n, name in enumerate(HUMAN_CHROMOSOMES, 1)}


def read_genes(path: Path, build: str | None) -> pl.DataFrame:
    """`gene chromosome start end`, 1-based. Overlapping transcripts of a gene make one row."""
    source = Source(path)
    refuse_other_build(source, build)
    rows = _gff_rows(source) if _is_gff(source) else _table_rows(source)
    accession = pl.col("chromosome").str.replace(r"^(NC_\d+)\.\d+$", "$1")
    rows = rows.drop_nulls("gene").with_columns(accession.replace(_REFSEQ_CHROMOSOMES))
    genes = checked_intervals(rows, source, build)
    if genes.is_empty():
        raise source.error(f"the file holds no named gene on {build or 'any'} chromosomes.")
    place = ["gene", "chromosome"]
    apart = (pl.col("start") > pl.col("end").cum_max().shift().over(place)).fill_null(True)
    return (
        genes.sort(*place, "start")
        .with_columns(locus=apart.cum_sum())
        .group_by("locus")
        .agg(pl.first(*place), pl.min("start"), pl.max("end"))
        .select(*GENE_SCHEMA)
        .sort("chromosome", "start", "end", "gene")
    )


def _is_gff(source: Source) -> bool:
    first = next((line for line in source.lines if line.count("\t") >= 8 and line[0] != "#"), "")
    fields = first.split("\t")
    return len(fields) >= 9 and (fields[3] + fields[4]).isdecimal() and fields[6] in "+-.?"


def _gff_rows(source: Source) -> pl.DataFrame:
    """The `gene` features; where there are none, as in UCSC's GTF, the span of each transcript."""

    def attribute(name: str) -> pl.Expr:
        return pl.col("attributes").str.extract(rf'(?:^"?|; *){name}(?:=| +"*)([^";]+)')

    fields = [
        "chromosome",
        "source",
        "kind",
        "start",
        "end",
        "score",
        "strand",
        "phase",
        "attributes",
    ]
    is_gene = pl.col("kind").str.ends_with("gene")
    parts, line, has_genes = [], 1, False
    for block in source.blocks(0):
        text, fasta, _ = decode(block).partition("##FASTA")
        lines = pl.DataFrame({"text": text.removesuffix("\n").split("\n")})
        rows = (
            lines.with_row_index(LINE, line)
            .filter(~pl.col("text").str.contains(r"^(#|track |browser |\s*$)"))
            .select(
                LINE,
                pl.col("text").str.strip_chars().str.splitn("\t", 9).struct.rename_fields(fields),
            )
            .unnest("text")
        )
        if (short := rows.filter(pl.col("attributes").is_null())).height:
            raise source.error("the row lacks some of a GTF or GFF row's 9 fields.", short[LINE][0])
        has_genes = has_genes or rows.select(is_gene.any()).item()
        parts.append(
            rows.filter(is_gene | (not has_genes)).select(
                LINE,
                "chromosome",
                pl.col("start", "end").cast(pl.Int64, strict=False),
                gene=pl.coalesce(map(attribute, _GFF_NAMES)),
                transcript=pl.coalesce(attribute("transcript_id"), pl.col(LINE).cast(pl.String)),
                is_gene=is_gene,
            )
        )
        line += lines.height
        if fasta:
            break
    rows = pl.concat(parts).filter(pl.col("is_gene") == has_genes)
    if not has_genes:
        transcript = "gene", "chromosome", "transcript"
        rows = rows.with_columns(pl.min("start").over(transcript), pl.max("end").over(transcript))
    escaped = rows.filter(pl.col("gene").str.contains("%"))["gene"]
    gene = pl.col("gene").replace({name: unquote(name) for name in escaped})
    return rows.select(gene, "chromosome", "start", "end", LINE)


def _table_rows(source: Source) -> pl.DataFrame:
    table = find_table(source, _CHROMOSOMES, _STARTS, _ENDS)
    if table is None:
        table = headerless_table(source)
        columns, zero_based = _columns_by_place(table)
    else:
        found = [table.find(*names) for names in (_NAMES, _CHROMOSOMES, _STARTS, _ENDS)]
        if found[0] is None:
            raise source.error("no column holds the genes' names. Name it gene or symbol.")
        columns = [str(column) for column in found]
        zero_based = key(columns[2]) in _ZERO_BASED or ".bed" in source.path.suffixes
    rows = table.read(dict(zip(columns, GENE_SCHEMA.values(), strict=True)), ragged=True)
    rows = rows.rename(dict(zip(columns, GENE_SCHEMA, strict=True)))
    return rows.with_columns(
        pl.min_horizontal(pl.col("start") + zero_based, "end") if zero_based else "start"
    )


def _columns_by_place(table: Table) -> tuple[list[str], bool]:
    """The gene, chromosome, start and end columns, and whether starts count from 0."""
    first = table.preview
    numeric = [not to_numbers(cells, False).has_nulls() for cells in first]
    strand = next((n for n, cells in enumerate(first) if cells.is_in(["+", "-"]).all()), 0)
    if strand in (2, 3) and first.width >= 10 and numeric[strand + 1]:
        # refGene has its symbols in name2; refFlat has them first, where refGene has its bin.
        symbol = strand + 9 if first.width >= 15 else strand - 2 if numeric[0] else 0
        places, zero_based = (symbol, strand - 1, strand + 1, strand + 2), True
    elif first.width >= 4 and numeric[2] and numeric[3] and not numeric[0]:
        places, zero_based = (0, 1, 2, 3), False
    elif first.width >= 4 and numeric[1] and numeric[2]:
        places, zero_based = (3, 0, 1, 2), True
    else:
        raise table.error(
            None,
            "--genes needs GTF, GFF3, BED with names, refGene, or a table with the columns gene, "
            "chromosome, start and end.",
        )
    return [table.columns[place] for place in places], zero_based
