"""Chromosomes, positions, builds and `--probes`."""

import pytest
from readers.reading import contents, error, only_profile, rows, table, write

from karyoseg.errors import KaryosegError
from karyoseg.readers.probes import read_probe_table

MB = 1_000_000
X, Y, PAR, MT = (3 * MB, 30 * MB, 150 * MB), (3 * MB, 25 * MB), (MB, 155 * MB), (9, 16_000)


@pytest.fixture
def placed(tmp_path):
    def save(places, header=""):
        lines = [f"{label}\t{at}\t0.1\n" for label in places for at in places[label]]
        return write(tmp_path / "t.tsv", f"{header}chromosome\tposition\tlog2\n{''.join(lines)}")

    return save


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ({23: X}, {"X": 3}),
        ({23: X, 24: Y}, {"X": 3, "Y": 2}),
        ({23: X, 24: Y, 25: PAR, 26: MT}, {"X": 3, "Y": 2, "MT": 2, "XY": 2}),
        ({23: X, 24: PAR, 25: (*Y, 9), 26: MT}, {"X": 3, "Y": 3, "MT": 2, "XY": 2}),
        ({24: X, 25: Y, 26: MT, 255: (1,)}, {"X": 3, "Y": 2, "MT": 2}),
        ({24: X}, {"X": 3}),
    ],
    ids=["X", "TCGA", "PLINK", "GWASTools", "Affymetrix", "Affymetrix without Y"],
)
def test_numbered_sex_chromosomes_are_decoded_and_reported(placed, places, expected):
    path = placed({1: (5,)} | places)
    probes = only_profile(path).probes
    assert {name: part.stop - part.start for name, part in probes.slices()} == {"1": 1} | expected
    assert " as X" in str(contents(path).summary)


def test_an_ambiguous_number_is_named(placed):
    path = placed({1: (5,), 24: Y})
    assert "--chromosome-codes" in error(path, build="hg19")
    assert "24 may stand for" in str(contents(path).summary)
    for codes, name in ("plink", "Y"), ("affymetrix", "X"):
        assert only_profile(path, chromosome_codes=codes).probes.chromosomes == ("1", name)


@pytest.mark.parametrize(("last", "more"), [(38, ["X"]), (29, []), (26, ["X"]), (25, []), (24, [])])
def test_other_species_keep_their_numbers(placed, last, more):
    places = {str(n): (MB, 12 * MB, (60 - n) * MB) for n in range(1, last + 1)}
    places |= dict.fromkeys(more, X)
    assert only_profile(placed(places)).probes.chromosomes == tuple(places)


def test_labels_match_exactly_and_the_rest_is_counted(placed):
    labels = [
        "chr1",
        "Chr1",
        "01",
        "chr11",
        "0",
        "XY",
        "chrM",
        "chr1_gl000191_random",
        "chrx",
        "NA",
    ]
    path = placed({label: (n + 1,) for n, label in enumerate(labels)})
    probes = only_profile(path, build="GRCh37").probes
    assert (probes.chromosomes, probes.offsets.tolist()) == (("1", "11", "X"), [0, 3, 4, 5])
    assert contents(path, build="hg19").summary.set_aside == {
        "without a position": 2,
        "on XY": 1,
        "on MT": 1,
        "on other contigs": 1,
    }
    assert len(only_profile(path).probes) == 8


def test_without_a_build_any_name_works(placed):
    path = placed(dict.fromkeys(["scaffold_10", "2L", "scaffold_9", "IV"], (1,)))
    assert only_profile(path).probes.chromosomes == ("2L", "IV", "scaffold_9", "scaffold_10")
    assert "no chromosome of hg38" in error(path, build="hg38")


def test_position_zero_is_unplaced_only_where_the_format_says_so(placed, tmp_path):
    assert only_profile(placed({1: (0, 5)})).probes.positions.tolist() == [0, 5]
    text = "Name\tChr\tPosition\tS.Log R Ratio\na\t1\t0\t0.1\nb\t1\t5\t0.2\n"
    assert rows(only_profile(write(tmp_path / "p", text))) == [("1", 5, 0.2)]


def test_repeated_positions_are_all_kept(placed):
    assert only_profile(placed({1: (7, 5, 7, 7)})).probes.positions.tolist() == [5, 7, 7, 7]


@pytest.mark.parametrize("position", [-4, 2**32, 12.5])
def test_an_impossible_position_names_its_line(placed, position):
    assert "line 3" in error(placed({1: (5, position)}))


def test_a_position_past_the_end_is_the_wrong_build(placed):
    path = placed({1: (249_200_000,)})
    assert only_profile(path, build="hg19").probes.build == "hg19"
    assert "past the end of chromosome 1 in hg38" in error(path, build="hg38")


@pytest.mark.parametrize("header", ["#%genome-version=hg18\n", "# Genome build: NCBI36\n"])
def test_a_stated_build_is_used_and_must_agree(placed, header):
    path = placed({1: (5,)}, header)
    assert only_profile(path).probes.build == "hg18"
    assert "states build hg18, but the run is on hg19" in error(path, build="hg19")


NAMED = table("name S1\na -0.1\nb 0.2\nc -0.3\nz 0.4")
PROBE_TABLES = {
    "plain": table("probe chromosome position\nc 1 10\nb 2 20\na 2 30\nq 3 1"),
    "markers": table("c 1 10\nb 2 20\na 2 30"),
    "PLINK map": "1 c 0 10\n2 b 0 20\n2 a 0 30\n",
    "manifest": "Illumina, Inc.\n[Heading]\nLoci Count ,3\n[Assay]\n"
    "IlmnID,Name,GenomeBuild,Chr,MapInfo,Ploidy\nc-1,c,37.1,1,10,d\nb-1,b,37.1,2,20,d\n"
    "a-1,a,37.1,2,30,d\n[Controls]\n0027630314,Staining,Red\n",
}


@pytest.mark.parametrize("kind", PROBE_TABLES)
def test_positions_come_from_probes_by_name(kind, tmp_path):
    path, probes = write(tmp_path / "t", NAMED), write(tmp_path / "p", PROBE_TABLES[kind])
    assert rows(only_profile(path, probes=probes)) == [
        ("1", 10, -0.3),
        ("2", 20, 0.2),
        ("2", 30, -0.1),
    ]
    summary = contents(path, probes=probes).summary
    assert summary.set_aside == {"not in --probes": 1}
    assert summary.build == ("hg19" if kind == "manifest" else None)
    assert "75.0% of probes matched" in str(summary)


def test_probes_of_another_chip_are_refused(tmp_path):
    path, probes = write(tmp_path / "t", NAMED), write(tmp_path / "p", table("a 1 5\nx 1 6"))
    assert "only 25.0%" in error(path, probes=probes)
    assert "--probes" in error(path)


def test_probes_override_a_files_own_positions(tmp_path):
    path = write(tmp_path / "t", "#genome=hg18\n" + table("name chr pos log2\na 1 5 0.1"))
    probes = write(tmp_path / "p", "#genome=hg38\n" + table("name chr pos\na 1 99"))
    assert rows(only_profile(path, probes=probes, build="hg38")) == [("1", 99, 0.1)]


def test_a_name_with_two_places_has_none(tmp_path):
    probes = read_probe_table(write(tmp_path / "p", table("a 1 5\na 1 5\nb 1 6\nb 2 7")))
    assert probes.frame.select("name", "position").rows() == [("a", 5), ("b", None)]


def test_netaffx_files_in_a_folder_are_one_table(tmp_path):
    head = "#%chip_type=Six\n#%genome-version=hg18\n"
    head += '"Probe Set ID","Chromosome","{}","Fragment Enzyme Type Length Start Stop"'
    write(
        tmp_path / "snp.csv",
        head.format("Physical Position") + ',"% GC"\n'
        '"s1","1","50","StyI // CC_CC // 1336 // 1 // 9 /// NspI // GC_AC // 798 // 2 // 8","0.4"\n'
        '"s2","---","---","NspI // --- // --- // --- /// StyI // CC_CC // 7 // 1 // 9","---"\n',
    )
    write(
        tmp_path / "cn.csv",
        head.format("Chromosome Start") + '\n"c1","X","70","NspI // 500 // 1 // 9"\n',
    )
    probes = read_probe_table(tmp_path)
    assert (probes.build, probes.chip_types, probes.enzymes) == ("hg18", ("Six",), ("NspI", "StyI"))
    assert probes.frame.select("name", "position", "fragment_lengths").rows() == [
        ("c1", 70, [500, None]),
        ("s1", 50, [798, 1336]),
        ("s2", None, [None, 7]),
    ]
    assert probes.frame["gc"].to_list() == [None, pytest.approx(0.4), None]


def test_a_probe_table_without_positions_is_refused(tmp_path):
    with pytest.raises(KaryosegError, match="name, chromosome and position"):
        read_probe_table(write(tmp_path / "p", table("name allele strand\na C top")))
