import pytest

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import load_genome
from karyoseg.genome.chromosomes import HUMAN_CHROMOSOMES, chromosome_order, plain_name

CHROMOSOME_1 = {
    "hg16": 246_127_941,
    "hg17": 245_522_847,
    "hg18": 247_249_719,
    "hg19": 249_250_621,
    "hg38": 248_956_422,
    "hs1": 248_387_328,
}


@pytest.mark.parametrize("build", CHROMOSOME_1)
def test_bands_tile_both_arms_of_every_chromosome(build):
    genome = load_genome(build)
    assert tuple(genome.lengths) == HUMAN_CHROMOSOMES
    assert genome.lengths["1"] == CHROMOSOME_1[build]
    assert len(genome.arms) == 48
    for bands in genome.bands.partition_by("chromosome"):
        assert bands["start"].to_list() == [1, *(bands["end"][:-1] + 1)]


def test_each_build_has_its_own_genes_or_none():
    starts = {b: load_genome(b).genes.filter(gene="ERBB2")["start"].to_list() for b in CHROMOSOME_1}
    assert starts == {b: [] for b in CHROMOSOME_1} | {"hg19": [37_844_347], "hg38": [39_688_094]}


def test_build_names():
    assert load_genome("GRCh37").build == "hg19"
    with pytest.raises(KaryosegError, match="Use one of hg16"):
        load_genome("mm10")


def test_chromosome_names_and_order():
    labels = ["chrM", "Chr10", "chrx", "02", "1.0", "scaffold_10", "scaffold_9"]
    names = sorted(map(plain_name, labels), key=chromosome_order)
    assert names == ["1", "2", "10", "X", "MT", "scaffold_9", "scaffold_10"]
