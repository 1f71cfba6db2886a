"""The genes in and near stretches of the genome."""

import polars as pl

from karyoseg.genome.builds import Genome


def genes_within(genome: Genome, frame: pl.DataFrame) -> pl.Series:
    """For each `chromosome start end` row, the genes that it overlaps, joined by commas."""
    names = []
    for chromosome, start, end in frame.select("chromosome", "start", "end").iter_rows():
        inside = genome.genes.filter(
            pl.col("start") <= end, pl.col("end") >= start, chromosome=chromosome
        )
        names.append(",".join(inside["gene"].unique(maintain_order=True)) or None)
    return pl.Series("genes", names, pl.String)


def nearest_genes(genome: Genome, frame: pl.DataFrame) -> pl.Series:
    """For each `chromosome position` row, the nearest gene; of several there, the longest."""
    names = []
    for chromosome, position in frame.select("chromosome", "position").iter_rows():
        distance = pl.max_horizontal(pl.col("start") - position, position - pl.col("end"), 0)
        ranked = genome.genes.filter(chromosome=chromosome).sort(
            distance, pl.col("start") - pl.col("end"), "gene"
        )
        names.append(ranked["gene"].first())
    return pl.Series("gene", names, pl.String)
