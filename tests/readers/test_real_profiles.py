"""Every public profile, against values taken from it with the standard library alone."""

import bz2
import csv
import gzip
import math

import numpy as np
import pytest
from readers.reading import contents, error, only_profile, profiles

from karyoseg.readers.probes import read_probe_table

TCGA, AFFYMETRIX = {"23": "X"}, {"24": "X", "25": "Y"}


def records(path, first="", separator="\t"):
    """The rows under the first line that starts with `first` and is no comment."""
    opener = {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix, open)
    with opener(path, "rt", encoding="latin-1") as file:
        lines = [line for line in file if not line.startswith(("#", "@"))]
    start = next(n for n, line in enumerate(lines) if line.startswith(first))
    return list(csv.DictReader(lines[start:], delimiter=separator))


def number(text):
    return math.nan if text in ("", "NA") else float(text.replace(",", "."))


def assert_holds(profile, expected):
    """`expected` has chromosome, position, log2 and any BAF, in the file's order."""
    order = {name: index for index, name in enumerate(profile.probes.chromosomes)}
    expected = sorted(expected, key=lambda row: (order[row[0]], row[1]))
    chromosomes, positions, log2, *baf = zip(*expected, strict=True)
    assert profile.probes.chromosome_column().to_list() == list(chromosomes)
    np.testing.assert_array_equal(profile.probes.positions, positions)
    np.testing.assert_allclose(profile.log2, log2, atol=1e-5)
    assert (profile.baf is not None) == bool(baf)
    if baf:
        np.testing.assert_allclose(profile.baf, baf[0], atol=1e-6)


def from_copies(copies):
    return -8 if copies <= 0 else math.log2(copies / 2)


# File, samples, the sample checked, and its columns: chromosome, position, ratio and any BAF.
TABLES = [
    ("tables/GBM29_chr7.tsv.gz", 1, "GBM29_chr7", "chromosome|start|logratio", {}),
    ("tables/GBM31_chr13.tsv.gz", 1, "GBM31_chr13", "chromosome|start|logratio", {}),
    ("tables/1klines.cn", 1, "1klines", "Chromosome|PhysicalPosition|Value", {}),
    (
        "tables/HindForGISTIC.hg16.cn",
        4,
        "SKBR3_Hind",
        "Chromosome|PhysicalPosition|SKBR3_Hind",
        {"scale": from_copies},
    ),
    (
        "tables/colorectal40.tsv.gz",
        40,
        "sprocCR73",
        "chromosome|position_kb|sprocCR73",
        {"unit": 1000, "codes": TCGA},
    ),
    ("tables/lymphoma.tsv.gz", 21, "P09_B3", "chromosome|position|P09_B3", {"codes": TCGA}),
    (
        "tables/jekoChr11Array250Knsp.txt",
        1,
        "jekoChr11Array250Knsp",
        "Chromosome|PhysicalPosition|log2ratio",
        {},
    ),
    (
        "tables/tumour_normal_chr1.tsv.gz",
        2,
        "tumour",
        "chromosome|position|tumour_cn|tumour_baf",
        {"scale": from_copies},
    ),
    (
        "karyotyped/snijders15.tsv.gz",
        15,
        "GM01524",
        "chromosome|position_kb|logratio",
        {"unit": 1000, "codes": TCGA},
    ),
    (
        "penncnv/father.txt.gz",
        1,
        "99HI0698C",
        "Chr|Position|99HI0698C.Log R Ratio|99HI0698C.B Allele Freq",
        {},
    ),
    (
        "penncnv/mother.txt.gz",
        1,
        "99HI0697A",
        "Chr|Position|99HI0697A.Log R Ratio|99HI0697A.B Allele Freq",
        {},
    ),
    (
        "illumina/lumc_lumi_370_test.txt",
        1,
        "lumc_lumi_370_test",
        "Chr|Position|Log R Ratio|B Allele Freq",
        {},
    ),
    (
        "affymetrix/oncoscan.tsv.bz2",
        1,
        "oncoscan",
        "Chromosome|Position|Log2Ratio|BAF",
        {"codes": AFFYMETRIX},
    ),
    (
        "affymetrix/Affy_cytoScan.cyhd.CN5.CNCHP.txt.bz2",
        1,
        "Affy_cytoScan",
        "Chromosome|Position|Log2Ratio",
        {},
    ),
    ("sequencing/amplicon.cnr", 1, "amplicon", "chromosome|start|log2", {"shift": 1}),
    ("sequencing/p2-9_2.cnr", 1, "p2-9_2", "chromosome|start|log2", {"shift": 1}),
    (
        "sequencing/plotting-copy-ratios.tsv",
        1,
        "test-sample name with spaces",
        "CONTIG|START|LOG2_COPY_RATIO",
        {},
    ),
]


def expected_rows(rows, columns, scale=float, unit=1, shift=0, codes=None):
    chromosome, position, ratio, *baf = columns.split("|")
    return [
        (
            (codes or {}).get(row[chromosome], row[chromosome].removeprefix("chr")),
            round(number(row[position]) * unit) + shift,
            scale(number(row[ratio])),
            *(number(row[column]) for column in baf),
        )
        for row in rows
        if row[chromosome] != "0"
    ]


@pytest.mark.parametrize(
    ("file", "count", "sample", "columns", "how"), TABLES, ids=[t[0] for t in TABLES]
)
def test_tables(shared, file, count, sample, columns, how):
    found = profiles(shared / file)
    rows = [row for row in records(shared / file) if row.get("sample", sample) == sample]
    assert len(found) == count
    assert_holds(found[sample], expected_rows(rows, columns, **how))


def test_ascat_pair(shared):
    paths = shared / "tables/tumour.BAF.txt", shared / "tables/tumour.logR.txt"
    baf = {row[""]: row["S2"] for row in records(paths[0])}
    rows = [row | {"baf": baf[row[""]]} for row in records(paths[1])]
    assert_holds(profiles(*paths)["S2"], expected_rows(rows, "Chr|Position|S2|baf"))


@pytest.mark.parametrize("name", ["FinalReport1664", "FinalReport1675", "FinalReport1686"])
def test_final_reports(shared, name):
    probes, path = shared / "illumina/SNP_info.csv", shared / f"illumina/{name}.txt"
    places = {row["Name"]: row for row in records(probes, separator=",")}
    rows = [row | places[row["SNP Name"]] for row in records(path, "SNP Name", ",")]
    expected = expected_rows(rows, "Chr|Position|Log R Ratio|B Allele Freq")
    assert_holds(profiles(path, probes=probes)[name], expected)
    assert "--probes" in error(path)


@pytest.mark.parametrize(
    ("file", "build"), [("Agilent4x180K.txt.gz", "hg19"), ("Agilent_Tiny.txt", "hg18")]
)
def test_agilent(shared, file, build):
    expected = []
    for row in records(shared / "agilent" / file, "FEATURES"):
        chromosome, span = row["SystematicName"].split(":")
        log2 = math.log2(10 ** float(row["LogRatio"]))
        expected.append((chromosome[3:], int(span.split("-")[0]), log2))
    profile = only_profile(shared / "agilent" / file)
    assert profile.probes.build == build
    assert_holds(profile, expected)


def test_cnchp_equals_its_decoded_table(shared):
    profile = only_profile(shared / "affymetrix/E09176_T_Hind_2.CN4.cnchp")
    decoded = shared / "affymetrix/E09176_T_Hind_2.CN4.decoded.tsv.gz"
    expected = expected_rows(records(decoded), "Chromosome|Position|Log2Ratio", codes=AFFYMETRIX)
    assert profile.probes.build == "hg18"
    assert_holds(profile, expected)
    assert_holds(only_profile(decoded), expected)


def test_cychp_equals_affxparser(shared):
    """The figures are those of `affxparser::readCcg`."""
    profile = only_profile(shared / "affymetrix/NA06985_GW6_C.test.cychp")
    assert (len(profile.probes), profile.probes.on("X").sum()) == (1974, 1046)
    assert profile.probes.positions.sum() == 150_749_957_397
    assert profile.log2.sum(dtype=float) == pytest.approx(-17.310028814398)
    assert np.abs(profile.log2).sum(dtype=float) == pytest.approx(240.10931007870)


def test_vcf_equals_htslib(shared):
    pysam = pytest.importorskip("pysam")
    path = shared / "illumina/two_samples.vcf"
    assert contents(path).summary.build == "hg19"
    for name, profile in profiles(path).items():
        with pysam.VariantFile(path) as file:
            calls = [(record.chrom, record.pos, record.samples[name]) for record in file]
        fields = ("LRR", "BAF")
        assert_holds(
            profile,
            [(*place, *np.array([call.get(f) for f in fields], float)) for *place, call in calls],
        )


def test_files_without_ratios(shared):
    assert "only genotypes" in error(shared / "affymetrix/10k_1.calvin.CHP")
    assert "holds segments" in error(shared / "sequencing/p2-9_2.cns")
    assert "--probes" in error(shared / "affymetrix/GenomeWideSNP_test_6.na23.annot_small.csv")


@pytest.mark.parametrize("kind", ["", "cn."])
def test_netaffx(shared, kind):
    path = shared / f"affymetrix/GenomeWideSNP_test_6.{kind}na23.annot_small.csv"
    probes = read_probe_table(path)
    assert probes.build == "hg18"
    for row, read in zip(
        records(path, separator=","), probes.frame.iter_rows(named=True), strict=True
    ):
        assert (read["name"], read["chromosome"]) == (row["Probe Set ID"], row["Chromosome"])
        assert read["position"] == int(row.get("Physical Position") or row["Chromosome Start"])
        parts = [
            part.split(" // ")
            for part in row["Fragment Enzyme Type Length Start Stop"].split(" /// ")
        ]
        lengths = {
            fields[0]: float(fields[-3])
            for fields in parts[::-1]
            if len(fields) > 2 and fields[-3] != "---"
        }
        assert read["fragment_lengths"] == [lengths.get(enzyme) for enzyme in probes.enzymes]
