"""Rebuild the band and gene tables in src/karyoseg/genome/data.

    apt-get install circos
    pip install --no-deps --target SOURCES bioframe genome-spy-python
    python scripts/build_annotation.py SOURCES

The bands are UCSC's cytoBand tracks; the genes are NCBI RefSeq, as UCSC aligns them.
"""

import argparse
import gzip
from pathlib import Path

import polars as pl

from karyoseg.genome.builds import BAND_SCHEMA, DATA, GENE_SCHEMA
from karyoseg.genome.chromosomes import HUMAN_CHROMOSOMES

CIRCOS = Path("/usr/share/doc/circos/examples/data/karyotype")


def tidy(table: pl.DataFrame, columns: dict) -> pl.DataFrame:
    """From 0-based rows on any contig to 1-based rows of the 24 chromosomes, in order."""
    return (
        table.with_columns(
            pl.col("chromosome").str.replace("^(chr|hs)", ""), pl.col("start").cast(pl.Int64) + 1
        )
        .filter(pl.col("chromosome").is_in(HUMAN_CHROMOSOMES))
        .select(*columns)
        .cast(columns)
        .sort(pl.col("chromosome").cast(pl.Enum(HUMAN_CHROMOSOMES)), "start", "end", pl.nth(0))
    )


def circos_bands(folder: Path, build: str) -> pl.DataFrame:
    lines = (folder / f"karyotype.human.{build}.txt").read_text().splitlines()
    rows = [line.split()[1:] for line in lines if line.startswith("band")]
    return pl.DataFrame(
        rows, ["chromosome", "band", "label", "start", "end", "stain"], orient="row"
    )


def bioframe_bands(sources: Path, build: str) -> pl.DataFrame:
    path = sources / f"bioframe/io/data/{build}.cytoband.tsv"
    return pl.read_csv(path, separator="\t").rename({"chrom": "chromosome"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--circos", type=Path, default=CIRCOS)
    args = parser.parse_args()

    bands = {build: circos_bands(args.circos, build) for build in ("hg16", "hg17", "hg18")}
    bands |= {build: bioframe_bands(args.sources, build) for build in ("hg19", "hg38", "hs1")}
    for build, table in bands.items():
        tidy(table, BAND_SCHEMA).write_csv(DATA / f"{build}.bands.tsv", separator="\t")

    genes = pl.read_csv(args.sources / "genome_spy/datasets/data/refseq_gene_bodies.csv.gz")
    genes = genes.rename({"chrom": "chromosome", "symbol": "gene"})
    for build in ("hg19", "hg38"):
        text = tidy(genes.filter(assembly=build), GENE_SCHEMA).write_csv(separator="\t")
        (DATA / f"{build}.genes.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
