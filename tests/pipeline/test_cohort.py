import polars as pl
import pytest
from cohort_data import MB, around, noisy_cohort

import karyoseg
from karyoseg.errors import KaryosegError
from karyoseg.pipeline.cohort import analyse_cohort, open_cohort
from karyoseg.writers.seg import write_seg

EGFR = 55_150_000


@pytest.fixture(scope="module")
def frame():
    return noisy_cohort(0, 24, lambda n, rng: [around("7", EGFR, 1.5, rng)] * (n < 10))


@pytest.fixture
def seg(tmp_path, frame):
    write_seg(frame, tmp_path / "all.seg")
    return tmp_path / "all.seg"


def test_the_command(tmp_path, seg, karyoseg_command):
    sheet, out = tmp_path / "sheet.csv", tmp_path / "out"
    sheet.write_text("sample,group\n" + "".join(f"S{n},{'ab'[n > 11]}\n" for n in range(25)))
    done = karyoseg_command("cohort", seg, "-o", out, "--genome", "hg19", "--samples", sheet)
    assert "7p11.2" in done.stderr and "not in the input: S24" in done.stderr
    peaks = pl.read_csv(out / "peaks.tsv", separator="\t")
    assert peaks.columns[:6] == ["direction", "chromosome", "start", "end", "q_value", "genes"]
    assert "EGFR" in peaks["genes"][0].split(",")
    genes = pl.read_csv(out / "genes.tsv", separator="\t").filter(gene="EGFR")
    assert genes.columns[-24:] == [f"S{n}" for n in range(24)] and genes["S0"].item() >= 1
    for name in ("report.html", "plots/frequencies.png", "genes.xlsx", "groups.tsv", "arms.tsv"):
        assert (out / name).stat().st_size > 0
    stored = open_cohort(out)
    assert stored.genome.build == "hg19" and stored.peaks["start"].equals(peaks["start"])
    assert stored.gene_frequencies.filter(gene="EGFR")["gain"].item() >= 10 / 24


def test_the_bytes_do_not_depend_on_the_order_of_samples_or_files(tmp_path, seg, frame):
    (tmp_path / "parts").mkdir()
    shuffled = frame.sample(fraction=1, shuffle=True, seed=0)
    for (name,), part in shuffled.group_by(pl.col("sample").str.tail(1)):
        write_seg(part, tmp_path / f"parts/{9 - int(name)}.seg")
    for name, source in (("a", seg), ("b", tmp_path / "parts")):
        analyse_cohort(source, tmp_path / name, genome="hg19", no_report=True)
    written = [*(tmp_path / "a").glob("*.tsv"), tmp_path / "a/genes.xlsx"]
    assert len(written) == 9
    for path in written:
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes(), path.name


def test_bad_input_is_explained(tmp_path, seg):
    other = tmp_path / "other.seg"
    other.write_text("# genome=hg38\nS3\t1\t1\t9\t9\t0\n")
    (tmp_path / "sheet.csv").write_text("sample,group\nT1,a\n")
    (tmp_path / "bands.txt").write_text("chr1\t0\t99\tp1\tgneg\n")
    (tmp_path / "markers.txt").write_text("a\t5\t100\nb\t5\t200\n")
    (tmp_path / "empty").mkdir()
    for inputs, options, message in [
        (seg, {"genome": "hg38"}, "past the end of chromosome 1 in hg38"),
        (seg, {"bands": tmp_path / "bands.txt"}, "past the end of chromosome 1"),
        (other, {"genome": "hg19"}, "states build hg38"),
        (seg, {"samples": tmp_path / "sheet.csv"}, "none of its names"),
        (seg, {"probes": tmp_path / "markers.txt"}, "only 0% of the segments"),
        (seg, {"maxq": 1}, "Did you mean 'max_q'"),
        (tmp_path / "empty", {}, "no run and no .seg file"),
    ]:
        with pytest.raises(KaryosegError, match=message):
            analyse_cohort(inputs, tmp_path / "out", **options)
    other.write_text("S3\t1\t1\t9\t9\t0\n")
    with pytest.raises(KaryosegError, match="'S3' is in both"):
        analyse_cohort([seg, other])
    assert not (tmp_path / "out").exists()


def test_a_run_brings_its_calls_sex_and_build(tmp_path):
    karyoseg.write_simulation(karyoseg.simulate_tumours(4, 12_000, 0), tmp_path / "example")
    folder = tmp_path / "run"
    run = karyoseg.run(
        tmp_path / "example/probes.tsv", folder, genome="hg38", jobs=1, no_report=True
    )
    result = analyse_cohort(folder, folder / "cohort", no_report=True)
    assert result.genome.build == "hg38" and "male" in result.samples["sex"]
    for name in ("genes.tsv", "gene_copies.tsv"):
        assert (folder / name).read_bytes() == (folder / "cohort" / name).read_bytes()
    at = pl.lit(100 * MB).is_between("start", "end") & (pl.col("chromosome") == "X")
    lost = run.calls.filter(at)["call"].is_in(["loss", "deep_loss"]).mean()
    assert result.frequencies.filter(at)["loss"].item() == lost < 0.5
    with pytest.raises(KaryosegError, match="holds a run"):
        analyse_cohort(folder, folder)


def test_glioma_has_egfr_and_cdkn2a_in_narrow_peaks(shared):
    genes = shared / "annotation/genes.hg16.tsv.gz"
    for probes in (None, shared / "segments/mapping100k_markers.hg16.txt.gz"):
        result = analyse_cohort(
            shared / "segments/glioma.hg16.seg", genome="hg16", genes=genes, probes=probes
        )
        for direction, gene in (("gain", "EGFR"), ("loss", "CDKN2A")):
            holds = pl.col("genes").str.split(",").list.contains(gene)
            peak = result.peaks.filter(holds, direction=direction).row(0, named=True)
            assert peak["end"] - peak["start"] < 3 * MB and peak["q_value"] < 1e-20
    arms = {row["arm"]: row for row in result.arms.iter_rows(named=True)}
    assert arms["7p"]["gain_q_value"] < 1e-10 and arms["10q"]["loss_q_value"] < 1e-10


def test_skbr3_has_erbb2_amplified(shared, tmp_path):
    karyoseg.run(
        shared / "tables/HindForGISTIC.hg16.cn",
        tmp_path,
        genome="hg16",
        genes=shared / "annotation/genes.hg16.tsv.gz",
        value_columns=["SKBR3_Hind"],
        jobs=1,
        no_report=True,
    )
    genes = pl.read_csv(tmp_path / "genes.tsv", separator="\t", infer_schema=False)
    assert float(genes.filter(gene="ERBB2")["SKBR3_Hind"].item()) > 0.8
