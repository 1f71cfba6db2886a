"""The gene-by-sample table and its condensed form, as TSV and as one workbook."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from karyoseg.cohort.gene_matrix import REACH, GeneMatrix
from karyoseg.genome.bands import band_names
from karyoseg.genome.builds import Genome
from karyoseg.writers.tables import DECIMALS, defused
from karyoseg.writers.workbook import Sheet, write_workbook

log = logging.getLogger(__name__)

GENE_TABLE_FILES = ("genes.tsv", "regions.tsv", "gene_copies.tsv", "genes.xlsx")
# Past this, the sheets would hold over twenty million cells, which Excel is slow to open.
WORKBOOK_SAMPLES = 250


@dataclass(frozen=True)
class _Table:
    name: str
    labels: pl.DataFrame
    # The gene or band whose values each row shows.
    features: pl.DataFrame
    value: str

    def header(self, samples: list[str]) -> list[str]:
        taken = self.labels.columns
        return [*taken, *(f"{name} (sample)" if name in taken else name for name in samples)]

    def blocks(self, matrix: GeneMatrix) -> Iterator[pl.DataFrame]:
        """The labels, and one array column for the samples: thousands of columns are slow."""
        done, dtype = 0, matrix.segments[self.value].dtype
        for block, rows, _ in matrix.blocks(self.features):
            values = matrix.values(self.value, rows).round(DECIMALS) + 0.0  # no -0.0
            flat = pl.Series("values", values.ravel(), nan_to_null=True).cast(dtype)
            yield self.labels.slice(done, block.height).hstack([flat.reshape(values.shape)])
            done += block.height


def write_gene_tables(folder: Path, segments: pl.DataFrame, genome: Genome) -> None:
    """Write `genes.tsv`, `regions.tsv` and `genes.xlsx`, by band when no genes are known.

    Segments that have a `copy_number` give `gene_copies.tsv` too. Nothing is written for a
    genome with neither genes nor bands.
    """
    if genome.genes.is_empty() and genome.bands.is_empty():
        return
    matrix = GeneMatrix(segments, genome)
    if matrix.by_band:
        log.info(_gene_file_advice(genome))
    tables = _tables(matrix)
    for table in tables:
        _write_text(folder / f"{table.name}.tsv", table, matrix)
    _write_sheets(folder / "genes.xlsx", tables, matrix)


def _tables(matrix: GeneMatrix) -> list[_Table]:
    features = matrix.features
    names = np.array(matrix.samples, dtype=object)
    broken_in: list[str | None] = []
    differs: list[bool] = []
    previous = np.full((1, len(names)), np.inf)
    for block, rows, broken in matrix.blocks(features):
        flagged: list[str | None] = [None] * block.height
        for row in np.flatnonzero(broken.any(axis=1)):
            flagged[row] = ",".join(names[broken[row]])
        broken_in += flagged
        values = np.vstack([previous, np.nan_to_num(matrix.values("log2", rows), nan=np.inf)])
        differs += (values[1:] != values[:-1]).any(axis=1).tolist()
        previous = values[-1:]

    name = "band" if matrix.by_band else "gene"
    labels = features.select(
        name, pl.exclude(name), breakpoint_in=pl.Series(broken_in, dtype=pl.String)
    )
    first_on_chromosome = pl.col("chromosome").is_first_distinct()
    new_region = first_on_chromosome | pl.Series(differs, dtype=pl.Boolean)
    tables = [
        _Table("genes", labels, features, "log2"),
        _Table("regions", _condensed(matrix, new_region), features.filter(new_region), "log2"),
    ]
    if "copy_number" in matrix.segments.columns:
        tables.append(_Table("gene_copies", labels, features, "copy_number"))
    return tables


def _condensed(matrix: GeneMatrix, new_region: pl.Expr) -> pl.DataFrame:
    genes = [] if matrix.by_band else [pl.len().alias("gene_count"), pl.col("gene").str.join(",")]
    regions = (
        matrix.features.group_by(new_region.cum_sum().alias("region"), maintain_order=True)
        .agg(pl.first("chromosome"), pl.min("start"), pl.max("end"), *genes)
        .drop("region")
        .rename({"gene": "genes"}, strict=False)
    )
    return regions.insert_column(3, band_names(matrix.genome, regions))


def _write_text(path: Path, table: _Table, matrix: GeneMatrix) -> None:
    safe = defused(pl.col(pl.String))
    header = pl.DataFrame([table.header(matrix.samples)], orient="row")
    names = header.columns[table.labels.width :]
    with path.open("wb") as stream:
        header.with_columns(safe).write_csv(stream, separator="\t", include_header=False)
        for block in table.blocks(matrix):
            cells = block.with_columns(safe, block["values"].arr.to_struct(names)).unnest("values")
            cells.write_csv(stream, separator="\t", include_header=False)


def _write_sheets(path: Path, tables: list[_Table], matrix: GeneMatrix) -> None:
    about = _explanation(matrix)
    if (total := len(matrix.samples)) > WORKBOOK_SAMPLES:
        about.insert(
            0,
            f"{path.name} holds the first {WORKBOOK_SAMPLES} of {total:,} samples; "
            "the TSV tables hold them all.",
        )
        log.info(about[0])
        shown = pl.col("sample").is_in(matrix.samples[:WORKBOOK_SAMPLES])
        matrix = GeneMatrix(matrix.segments.filter(shown), matrix.genome)
    sheets = [
        Sheet(table.name, table.header(matrix.samples), table.labels.height, table.blocks(matrix))
        for table in tables
    ]
    notes = Sheet("about", ["About these tables"], len(about), [pl.DataFrame(about)], width=140)
    write_workbook(path, [notes, *sheets] if total > WORKBOOK_SAMPLES else [*sheets, notes])


def _explanation(matrix: GeneMatrix) -> list[str]:
    unit, rule = ("band", "covers most of it") if matrix.by_band else ("gene", "changed most")
    lines = [
        f"genes: the log2 ratio of each {unit} in each sample.",
        f"regions: the same, with neighbouring {unit}s merged where all samples agree.",
        f"A {unit} in several segments takes the one that {rule}; "
        "breakpoint_in names those samples.",
        f"A {unit} in no segment takes the nearest within {REACH / 1e6:g} Mb, or stays empty.",
        f"Positions are 1-based and inclusive, on {matrix.genome.build or 'your own genome'}.",
    ]
    if "copy_number" in matrix.segments.columns:
        lines.insert(2, f"gene_copies: the called copy number of each {unit}.")
    return [*lines, _gene_file_advice(matrix.genome)] if matrix.by_band else lines


def _gene_file_advice(genome: Genome) -> str:
    if genome.build is None:
        source = "a GTF, GFF3, BED or refGene file of your genome"
    else:
        file = (
            "bigZips/genes/hs1.ncbiRefSeq.gtf" if genome.build == "hs1" else "database/refGene.txt"
        )
        source = f"https://hgdownload.soe.ucsc.edu/goldenPath/{genome.build}/{file}.gz"
    return f"No genes are known, so the gene tables are by band. Give --genes with {source}"
