"""VCF, BED, ISCN and MultiQC, from calls written by hand."""

import json
import shutil
import subprocess

import polars as pl
import pytest

from karyoseg.calling.tables import CALL_COLUMNS, SAMPLE_COLUMNS
from karyoseg.columns import schema
from karyoseg.genome.builds import Genome, load_genome
from karyoseg.writers.bed import write_bed
from karyoseg.writers.iscn import write_iscn
from karyoseg.writers.multiqc import write_multiqc
from karyoseg.writers.vcf import MOST_SAMPLE_COLUMNS, write_vcf

HG38 = load_genome("hg38", genes=False)
ODD = '=A1 b;c,"d"\t<i>é%'


def segment(sample, chromosome, start, end, call="neutral", copies=2, minor=1, **more):
    return {
        **{"sample": sample, "chromosome": chromosome, "start": start, "end": end, "call": call},
        **{"copy_number": copies, "major": copies - minor, "minor": minor, "expected_copies": 2},
        **{"start_low": start - 50, "start_high": start + 20, "end_low": end, "end_high": end + 9},
        **{"probes": 10, "log2": 0.1, "subclonal": False},
        **{"probability": 0.99, "direction_probability": 0.999},
        "reported": call != "neutral",
        **more,
    }


def frames(segments, *more_samples):
    calls = pl.DataFrame(segments, schema=schema(CALL_COLUMNS))
    names = [*calls["sample"].unique(maintain_order=True), *more_samples]
    return calls, pl.DataFrame([{"sample": name} for name in names], schema=schema(SAMPLE_COLUMNS))


CALLS, SAMPLES = frames(
    [
        segment("A", "7", 80_000_000, 159_000_000, "loss", 1, 0, cell_fraction=0.452),
        segment("A", "8", 0, 44_000_000, "gain", 3),
        segment("A", "8", 46_000_000, 145_000_000, "gain", 3),
        segment("A", "9", 100, 21_899_000),
        segment("A", "9", 21_900_000, 22_100_000, "deep_loss", 0, 0, regions="CDKN2A; a=b, c"),
        segment("A", "9", 22_200_000, 30_000_000, "loss", 1, 0, reported=False),
        segment("A", "X", 3_000_000, 4_000_000, "gain", 2, 0, expected_copies=1),
        segment("A", "X", 4_000_100, 150_000_000, "neutral", 1, 0, expected_copies=1),
        segment(ODD, "2", 1_000_000, 4_000_000, "cnloh", 2, 0),
        segment(ODD, "2", 4_000_100, 240_000_000),
        *(segment("man", str(number), 1, 40_000_000) for number in range(1, 23)),
        *(segment("man", name, 3_000_000, 9_000_000, copies=1, expected_copies=1) for name in "XY"),
    ],
    "failed",
)


def records(path):
    return [line.split("\t") for line in path.read_text("utf-8").splitlines() if line[0] != "#"]


def bcftools(*arguments):
    if not shutil.which("bcftools"):
        pytest.skip("bcftools is not installed")
    done = subprocess.run(["bcftools", *map(str, arguments)], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_vcf_follows_the_specification(tmp_path):
    write_vcf(tmp_path / "calls.vcf", CALLS, SAMPLES, HG38)
    found = records(tmp_path / "calls.vcf")
    assert [(row[0], row[1], row[4], *row[9:11]) for row in found] == [
        ("chr2", "999999", "<CNV>", "./.", "1/1:2"),
        ("chr7", "79999999", "<DEL>", "0/1:1", "./."),
        ("chr8", "1", "<DUP>", "0/1:3", "./."),
        ("chr9", "21899999", "<DEL>", "1/1:0", "./."),
        ("chrX", "2999999", "<DUP>", "1:2", "./."),
    ]
    assert found[3][5] == "30"
    assert found[3][7] == (
        "IMPRECISE;END=22100000;SVTYPE=DEL;SVLEN=200001;SVCLAIM=D;CIPOS=-50,20;CIEND=0,9;SAMPLE=A;"
        "CALL=deep_loss;TCN=0;MCN=0;LOG2=0.100;PROBES=10;REGIONS=CDKN2A,a%3Db%2C%20c"
    )


@pytest.mark.parametrize("genome", [HG38, Genome()])
@pytest.mark.parametrize("rows", [0, len(CALLS)])
def test_bcftools_reads_the_vcf_without_a_warning(tmp_path, genome, rows):
    calls = CALLS.head(rows).with_columns(pl.col("chromosome").replace("7", "scaffold <7>, b"))
    write_vcf(tmp_path / "calls.vcf", calls, SAMPLES, genome)
    bcftools("view", "-Ob", "-o", tmp_path / "calls.bcf", tmp_path / "calls.vcf")
    bcftools("index", tmp_path / "calls.bcf")
    assert len(bcftools("view", "-H", tmp_path / "calls.bcf").splitlines()) == (5 if rows else 0)
    names = bcftools("query", "-l", tmp_path / "calls.vcf").splitlines()
    assert names == ["A", ODD.replace("\t", "%09"), "man", "failed"]


def test_a_large_run_has_no_sample_columns(tmp_path):
    count = MOST_SAMPLE_COLUMNS + 1
    calls, samples = frames([segment(f"s{n}", "1", 10 + n, 900, "gain", 3) for n in range(count)])
    write_vcf(tmp_path / "calls.vcf", calls, samples, HG38)
    assert {len(row) for row in records(tmp_path / "calls.vcf")} == {8}
    found = bcftools("query", "-f", "%INFO/SAMPLE %INFO/TCN\n", tmp_path / "calls.vcf")
    assert found.splitlines() == [f"s{n} 3" for n in range(count)]


def test_bed_is_zero_based_and_names_stay_one_harmless_field(tmp_path):
    write_bed(tmp_path / "calls.bed", CALLS, HG38)
    found = records(tmp_path / "calls.bed")
    assert found[1:3] == [
        ["chr8", "0", "145000000", "A:gain:CN=3", "990"],
        ["chr9", "21899999", "22100000", "A:deep_loss:CN=0", "990"],
    ]
    assert found[-1][3] == "%3DA1%20b;c,%22d%22%09<i>é%25:cnloh:CN=2"


def read_iscn(tmp_path, genome):
    write_iscn(tmp_path / "iscn.tsv", CALLS, SAMPLES, genome)
    return pl.read_csv(tmp_path / "iscn.tsv", separator="\t")["iscn"].to_list()


def test_iscn(tmp_path):
    assert read_iscn(tmp_path, HG38) == [
        "arr[GRCh38] Xp22.33(3000000_4000000)x2,7q21.11q36.3(80000000_159000000)x1[0.45],(8)x3,"
        "9p21.3(21900000_22100000)x0",
        "arr[GRCh38] 2p25.3(1000000_4000000)x2 hmz",
        "arr (X,Y)x1,(1-22)x2",
        None,
    ]


def test_iscn_without_a_build_has_no_bands(tmp_path):
    assert read_iscn(tmp_path, Genome())[1] == "arr 2(1000000_4000000)x2 hmz"


def test_multiqc_table(tmp_path):
    samples = SAMPLES.with_columns(
        purity=pl.Series([0.51234, None, float("nan"), None]), qc=pl.lit("pass")
    )
    write_multiqc(tmp_path / "karyoseg_mqc.json", samples)
    content = json.loads((tmp_path / "karyoseg_mqc.json").read_text())
    assert content["plot_type"] == "table"
    assert content["data"]["A"] == {"qc": "pass", "purity": 0.5123}
    assert content["data"]["man"] == {"qc": "pass"}
    assert not any("<" in name for name in content["data"])
