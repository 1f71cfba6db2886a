"""A run's genome, from a build's name and the user's own gene and band files."""

from dataclasses import replace
from pathlib import Path

from karyoseg.genome.builds import Genome, load_genome
from karyoseg.readers.bands import read_bands
from karyoseg.readers.genes import read_genes


def resolve_genome(
    build: str | None, genes: Path | None, bands: Path | None, *, shipped_genes: bool = True
) -> Genome:
    genome = load_genome(build, genes=shipped_genes and genes is None)
    if bands is not None:
        genome = replace(genome, bands=read_bands(bands, genome.build))
    if genes is not None:
        genome = replace(genome, genes=read_genes(genes, genome.build))
    return genome
