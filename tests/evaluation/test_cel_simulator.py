import polars as pl
import pytest
from profiles import read_table, visible_files

import karyoseg
from karyoseg.errors import KaryosegError
from karyoseg.evaluation.cel_simulator import simulate_cel
from karyoseg.evaluation.metrics import score
from karyoseg.readers.seg import read_seg

LEAST_F = {5: 0.95, 2: 0.95, 1.25: 0.9}


def f_scores(folder, snrs):
    found, truth = read_seg(folder / "run/segments.seg"), read_seg(folder / "truth.seg")
    probes = read_table(folder / "annotation.tsv")
    groups = (truth.filter(pl.col("sample").str.ends_with(f"snr{snr}")) for snr in snrs)
    return [score(found, group, probes).f for group in groups]


def test_the_commands_go_from_generated_cel_files_to_the_planted_regions(
    tmp_path, karyoseg_command
):
    def command(*arguments, **options):
        return karyoseg_command(*arguments, cwd=tmp_path, **options).stderr

    simulate_cel(tmp_path, normals=6, people=1, snrs=[5])
    chip = "--cdf", "Simulated10K.cdf", "--probes", "annotation.tsv"
    assert "karyoseg reference" in command("run", "tests", *chip, "-o", "run", status=1)
    said = command("reference", "normals", *chip, "--samples", "samples.tsv", "-o", "a.ref")
    assert "intensities of 6 normals (3 female, 3 male)" in said
    command("run", "tests", *chip, "--reference", "a.ref", "--no-report", "--jobs", 1, "-o", "run")
    assert f_scores(tmp_path, [5])[0] > LEAST_F[5]


def test_the_real_10k_layout_gives_back_the_regions_at_three_noise_levels(shared, tmp_path):
    cdf = shared / "affymetrix/Mapping10K_Xba131-xda.CDF"
    simulate_cel(tmp_path, cdf=cdf, probes=cdf.with_name("Mapping10K_positions.tsv.gz"), people=1)
    chip = {"cdf": cdf, "probes": tmp_path / "annotation.tsv"}
    record = karyoseg.build_reference(tmp_path / "normals", tmp_path / "a.ref", **chip)
    assert [normal.sex for normal in record.used] == ["female", "male"] * 6
    options = {"reference": tmp_path / "a.ref", "no_report": True, "jobs": 1}
    karyoseg.run(tmp_path / "tests", tmp_path / "run", **chip, **options)
    for found, least in zip(f_scores(tmp_path, LEAST_F), LEAST_F.values(), strict=True):
        assert found > least


def test_the_truth_is_the_papers_and_a_seed_fixes_every_byte(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        simulate_cel(tmp_path / name, normals=1, people=1, snrs=[2], seed=4)
    assert visible_files(tmp_path / "a") == visible_files(tmp_path / "b")
    regions = read_seg(tmp_path / "a/truth.seg").filter(pl.col("log2") != 0)
    assert regions.group_by("sample", "chromosome").len()["len"].to_list() == [1] * 44
    assert regions["probes"].is_between(4, 100).all()
    assert sorted(regions["log2"].unique()) == pytest.approx([-1, 0.585])


def test_a_reference_is_not_built_from_part_of_its_files(tmp_path):
    simulate_cel(tmp_path, normals=3, people=1, snrs=[5])
    cut = tmp_path / "normals/normal02.CEL"
    cut.write_bytes(cut.read_bytes()[:5000])
    chip = {"cdf": tmp_path / "Simulated10K.cdf", "probes": tmp_path / "annotation.tsv"}
    with pytest.raises(KaryosegError, match=r"normal02\.CEL, byte"):
        karyoseg.build_reference(tmp_path / "normals", tmp_path / "a.ref", **chip)
    assert not (tmp_path / "a.ref").exists()


@pytest.mark.parametrize("options", [{"people": 0}, {"snrs": [0]}, {"snrs": []}, {"seed": -1}])
def test_bad_options_name_their_flag(tmp_path, options):
    with pytest.raises(KaryosegError, match=f"--{next(iter(options))}"):
        simulate_cel(tmp_path, **options)
