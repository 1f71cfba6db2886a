import polars as pl
import pytest

from karyoseg.errors import KaryosegError
from karyoseg.genome.bands import band_names
from karyoseg.genome.builds import Genome, load_genome
from karyoseg.genome.genes import genes_within, nearest_genes
from karyoseg.genome.regions import OPEN_END, parse_region

HG19 = load_genome("hg19")


def places(*rows):
    return pl.DataFrame(rows, ["chromosome", "start", "end"], orient="row")


def test_bands_are_named_in_the_order_of_the_rows():
    frame = places(
        ("9", 21_967_751, 21_995_300),
        ("7", 78_000_000, 159_000_000),
        ("1", 0, 2_300_000),
        ("1", 2_300_000, 2_300_001),
        ("scaffold", 1, 5),
    )
    expected = ["9p21.3", "7q21.11q36.3", "1p36.33", "1p36.33p36.32", None]
    assert band_names(HG19, frame).to_list() == expected
    assert band_names(Genome(), frame).to_list() == [None] * 5


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("chr8", ("8", 1, 146_364_022)),
        ("8q", ("8", 45_600_001, 146_364_022)),
        ("8q24", ("8", 117_700_001, 146_364_022)),
        ("7q21.1q36.3", ("7", 77_500_001, 159_138_663)),
        ("xP22.33", ("X", 1, 4_300_000)),
        (" myc ", ("8", 128_747_680, 128_755_197)),
        ("chr8:1,000-2,000", ("8", 1000, 2000)),
        ("8:127.5-130Mb", ("8", 127_500_000, 130_000_000)),
        ("8:500kb-1Mb", ("8", 500_000, 1_000_000)),
        ("8:140-900Mb", ("8", 140_000_000, 146_364_022)),
        ("8:77", ("8", 77, 77)),
    ],
)
def test_regions(text, region):
    assert parse_region(text, HG19) == region


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("EGFRR", "Did you mean EGFR"),
        ("8q99", "no 8q99"),
        ("8:9-5", "ends before"),
        ("8:200-300Mb", "past the end"),
        ("31:1-2", "no chromosome 31"),
    ],
)
def test_bad_regions_are_explained(text, message):
    with pytest.raises(KaryosegError, match=message):
        parse_region(text, HG19)


def test_regions_without_a_build():
    assert parse_region("chr31", Genome()) == ("31", 1, OPEN_END)
    assert parse_region("2L:5-9", Genome()) == ("2L", 5, 9)
    with pytest.raises(KaryosegError, match="needs bands"):
        parse_region("8q", Genome())


def test_genes_in_and_near_a_place():
    rows = [("A", "1", 10, 20), ("B", "1", 15, 90), ("C", "1", 200, 210), ("D", "2", 1, 999)]
    genome = Genome(genes=pl.DataFrame(rows, HG19.genes.schema, orient="row"))
    frame = places(("1", 20, 200), ("1", 91, 199), ("3", 1, 9))
    assert genes_within(genome, frame).to_list() == ["A,B,C", None, None]
    points = frame.select("chromosome", position=pl.Series([16, 150, 1]))
    assert nearest_genes(genome, points).to_list() == ["B", "C", None]
