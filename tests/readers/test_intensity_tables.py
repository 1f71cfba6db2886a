"""APT summaries and probe-level exports."""

import numpy as np
import pytest
from affymetrix_files import POSITIONS, cuts, damages, saved

from karyoseg.intensities import Intensities
from karyoseg.readers.api import read_inputs
from karyoseg.readers.options import ReadOptions

SUMMARY = (
    "#%affymetrix-algorithm-param-apt-opt-chip-type=Tiny\n"
    "probeset_id\t007.CEL\tb.cel\n"
    "CN_1\t512.0\t256.0\nSNP_1-A\t128.0\t64.0\nSNP_1-B\t256.0\tNA\n"
    "SNP_2-B\t1024.0\t32.0\nSNP_2-A\t64.0\t2048.0\n"
)
EXPORT = (
    "Mapping export\n"
    "SNP ID\tCall\tPA(Sense)(-4)\tMA(Sense)(-4)\tPB(Sense)(-4)\t"
    "PA(Antisense)(0)\tPB(Antisense)(0)\n"
    "SNP_1\tAA\t900\t50\t100\t1100\t300\nSNP_2\tNoCall\t400\t50\t500\t\t700\n"
)


def read(folder, text, positions=POSITIONS):
    options = ReadOptions(probes=positions and saved(folder, "probes.tsv", positions))
    return next(read_inputs([saved(folder, "array.txt", text)], options))


def as_log2(text):
    for power in range(11, 4, -1):
        text = text.replace(f"\t{2**power}.0", f"\t{power}")
    return text


@pytest.mark.parametrize(
    "text",
    [
        SUMMARY,
        as_log2(SUMMARY),
        SUMMARY.replace("\t", ";").replace(".0", ",0").replace("\n", "\r\n"),
        SUMMARY.encode("utf-16"),
    ],
)
def test_a_summary_gives_each_array_its_alleles(tmp_path, text):
    first, second = read(tmp_path, text).samples
    assert (first.name, second.name, first.chip) == ("007", "b", "Tiny")
    np.testing.assert_array_equal(first.total, [512, 1088, 384])
    np.testing.assert_array_equal(first.b_allele, [np.nan, 1024, 256])
    np.testing.assert_array_equal(second.total, [256, 2080, np.nan])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SUMMARY.rpartition("SNP_2-A")[0], "line 6: SNP_2-B has no row for its other allele"),
        (SUMMARY + "CN_1\t5\t6\n", "line 8: CN_1 is in the table twice"),
        (SUMMARY.replace("128.0", "12B.0"), "line 4"),
        (
            "#%apt-engine=ProbesetGenotypeEngine\nprobeset_id\ta.CEL\nSNP_1\t2\nSNP_2\t-1\n",
            "genotype calls",
        ),
        (EXPORT + "SNP_1\tAA\t900\t50\t100\t1100\t300\n", "line 5: SNP_1 is in the table twice"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    assert message in read(tmp_path, text).error


def test_an_export_averages_each_alleles_perfect_matches(tmp_path):
    (array,) = read(tmp_path, EXPORT).samples
    assert (array.name, array.probes.names.to_list()) == ("array", ["SNP_2", "SNP_1"])
    assert (array.total.tolist(), array.b_allele.tolist()) == ([1000, 1200], [600, 200])
    assert array.genotypes.tolist() == [-1, 0]


def test_an_export_may_have_its_own_positions_and_no_alleles(tmp_path):
    text = "SNP\tChromosome\tPosition\tPM1\tPM2\nb\t1\t20\t100\t300\na\t1\t10\t500\t700\n"
    (array,) = read(tmp_path, text, positions=None).samples
    assert (array.total.tolist(), array.b_allele) == ([600, 200], None)


def test_ratios_of_samples_called_like_probes_are_not_intensities(tmp_path):
    text = "SNP\tChromosome\tPosition\tPA1\tPB1\nb\t1\t20\t0.1\t-0.3\na\t1\t10\t-0.2\t0.1\n"
    samples = list(read(tmp_path, text, positions=None).samples)
    assert [sample.name for sample in samples if not isinstance(sample, Intensities)] == [
        "PA1",
        "PB1",
    ]


@pytest.mark.parametrize("text", [SUMMARY, EXPORT])
def test_cut_and_damaged_tables_give_an_error_or_whole_samples(tmp_path, text):
    for data in [*cuts(text.encode(), count=15), *damages(text.encode(), count=25)]:
        file = read(tmp_path, data)
        assert file.error is None or "array.txt" in file.error
        assert len(list(file.samples)) == file.summary.samples


def test_real_summaries(shared):
    folder = shared / "affymetrix"
    path = next(folder.glob("GIGAS_g*A03*"))
    options = ReadOptions(probes=folder / "GIGAS_snp_annotation.tsv.gz")
    (array,) = next(read_inputs([path], options)).samples
    row = array.probes.names.index_of("SNP_A-1968967")
    assert array.total[row] == pytest.approx(1528.2129 + 1153.74208)
    assert array.b_allele[row] == pytest.approx(1153.74208)
    assert (array.probes.chromosomes[:4], array.chip) == (("21", "22", "X", "Y"), "GenomeWideSNP_6")
