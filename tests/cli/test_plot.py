import polars as pl
import pytest
from plots.planted import HG38, plant

import karyoseg
from karyoseg.errors import KaryosegError
from karyoseg.pipeline.cohort import analyse_cohort


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`run` of two samples by the default method, `crp` of one without a build, and `cohort`."""
    folder = tmp_path_factory.mktemp("plot")
    frames = [plant("a")[0].to_frame(), plant("b", [])[0].to_frame()]
    pl.concat(frames).write_csv(folder / "both.csv")
    frames[0].drop("baf").with_columns(pl.col("log2") + 0.3).write_csv(folder / "raised.csv")
    karyoseg.run(folder / "both.csv", folder / "run", genome="hg38", jobs=1, no_report=True)
    crp = {"method": "crp", "means": (-1.7, 0.3, 0.8, 2.3), "copies": (0, 2, 3, 8), "sds": 0.1}
    karyoseg.run(folder / "raised.csv", folder / "crp", jobs=1, no_report=True, **crp)
    analyse_cohort(folder / "run", folder / "cohort", no_report=True)
    return folder


def texts(figure):
    return [text.get_text() for text in figure.findobj(lambda artist: hasattr(artist, "get_text"))]


def test_the_command_writes_what_the_api_draws(folder, tmp_path, karyoseg_command):
    options = "--sample", "b", "a", "--gene", "myc", "--dpi", 60
    karyoseg_command("plot", folder / "run", *options, "-o", tmp_path / "command.pdf")
    karyoseg.plot(folder / "run", tmp_path / "api.pdf", sample=["b", "a"], gene="MYC", dpi=60)
    assert (tmp_path / "command.pdf").read_bytes() == (tmp_path / "api.pdf").read_bytes()


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("run", {}, ["Whole genome", "a", "b"]),
        ("run", {"sample": "a"}, ["a", "B-allele frequency"]),
        ("run", {"chromosome": 9}, ["Chromosome 9", "2 samples", "Deep loss"]),
        ("run", {"kind": "heatmap", "gene": "MYC"}, ["MYC", "PVT1", "a", "b"]),
        ("crp", {"chromosome": "chr17"}, ["Chromosome 17 (Mb)"]),
        ("cohort", {"region": "8q"}, ["Samples with a loss or gain (%)", "q24.3"]),
        ("cohort", {"sample": "b"}, ["1 sample", "b"]),
    ],
)
def test_the_kind_follows_what_is_asked_for(folder, name, options, expected):
    assert set(expected) <= set(texts(karyoseg.plot(folder / name, **options)))


def test_a_flank_widens_a_gene_and_stops_at_the_chromosomes_ends(folder):
    start, end = HG38.genes.filter(gene="MYC")["start", "end"].row(0)
    for flank, limits in ((100, (start - 100, end + 101)), (10**9, (1, HG38.lengths["8"] + 1))):
        figure = karyoseg.plot(folder / "run", sample="a", gene="MYC", flank=flank)
        assert figure.axes[-1].get_xlim() == limits


def test_the_ladder_is_faseg_at_each_cutoff(folder):
    run = karyoseg.open_run(folder / "crp")
    found = texts(karyoseg.plot(run.folder, kind="ladder", cutoffs=[1e-9, 0.2]))
    counts = [
        len(karyoseg.segment(run.profile("a"), method="faseg", p_value=p).segments())
        for p in (0.2, 1e-9)
    ]
    assert counts[0] > counts[1]
    assert {f"p < 0.2  ({counts[0]} segments)", f"p < 1e-09  ({counts[1]} segments)"} <= set(found)


def test_states_are_the_runs_own_on_the_shifted_level(folder):
    figure = karyoseg.plot(folder / "crp", kind="states")
    planted = dict(plant("a")[1].group_by("call").agg(pl.sum("probes")).iter_rows())
    eight_copies = figure.axes[-1].texts
    assert eight_copies[0].get_text() == "8 copies"
    mean, rest = eight_copies[1].get_text().split(" ", 1)
    assert float(mean) == pytest.approx(2, abs=0.02)
    assert rest == f"± 0.10\n{planted['amplification']} probes"

    panel = next(panel for panel in figure.axes if panel.get_ylabel() == "State probability")
    tops, edges, bottoms = panel.patches[2].get_data()
    three_copies, on_17q = tops - bottoms, edges[:-1] > edges[-1] - 50e6
    assert three_copies[on_17q].min() > 0.9 and three_copies[edges[:-1] < 100e6].max() < 0.1


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("run", {"sample": "c"}, "No sample 'c' has a result. Use one of a, b"),
        ("run", {"kind": "fit"}, "draws one sample"),
        ("run", {"kind": "frequency"}, "Run `karyoseg cohort"),
        ("run", {"gene": "EGFR"}, "No probes lie on EGFR"),
        ("run", {"gene": "MYCC"}, "Did you mean"),
        ("run", {"gene": "MYC", "chromosome": "8"}, "only one of"),
        ("run", {"kind": "ladder", "cutoffs": [2]}, "--cutoffs takes"),
        ("run", {"smaple": "a"}, "Did you mean 'sample'"),
        ("crp", {"gene": "MYC"}, "--gene needs genes"),
        ("crp", {"kind": "fit"}, "needs B-allele frequencies"),
        ("cohort", {"kind": "states"}, "needs a run's folder"),
        ("absent", {}, "holds no run.json"),
    ],
)
def test_what_cannot_be_drawn_is_explained(folder, name, options, message):
    with pytest.raises(KaryosegError, match=message):
        karyoseg.plot(folder / name, **options)


def test_no_other_format_is_written_and_no_other_file_replaced(folder, tmp_path):
    (tmp_path / "mine.png").write_text("mine")
    with pytest.raises(KaryosegError, match="did not write it"):
        karyoseg.plot(folder / "run", tmp_path / "mine.png")
    with pytest.raises(KaryosegError, match=r"\.png, \.svg or \.pdf"):
        karyoseg.plot(folder / "run", tmp_path / "figure.jpg")
    assert (tmp_path / "mine.png").read_text() == "mine"
