import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from plots.planted import AWKWARD_NAMES, HG38, plant, summaries

from karyoseg.genome.builds import Genome
from karyoseg.genome.regions import parse_region
from karyoseg.plots.palette import CALL_COLOURS, PROBE_COLOURS
from karyoseg.profile import ProbeMap
from karyoseg.report import page as report_page
from karyoseg.report.probes import write_probe_file

expect = pytest.importorskip("playwright.sync_api").expect


def write(folder, planted, genome=HG38, failures=None):
    (folder / "data").mkdir(parents=True)
    files = {profile.name: f"data/{index} #%é.js" for index, (profile, _) in enumerate(planted)}
    for profile, _ in planted:
        write_probe_file(folder / files[profile.name], profile)
    calls = pl.concat(calls for _, calls in planted)
    report_page.write_report(folder, summaries(calls, failures), calls, genome, files)
    return folder


def three_samples():
    return [plant("tumour", probes=30_000), plant("quiet", []), plant("bare", baf=False)]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write(tmp_path_factory.mktemp("run"), three_samples(), failures={"bad": "No values."})


@pytest.fixture
def side_files(monkeypatch):
    monkeypatch.setattr(report_page, "MOST_EMBEDDED", 0)


def search(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")


def view(page):
    return tuple(page.evaluate("[REPORT.viewer.view.left, REPORT.viewer.view.right]"))


def column(page, table, index):
    return page.locator(f"#{table} tbody td:nth-child({index})")


def painted(page, colour):
    """How many of the canvas's pixels have this colour, once the viewer has come to rest."""
    return page.evaluate(
        """async (colour) => {
          while (REPORT.viewer.restTimer || REPORT.viewer.pendingFrame) {
            await new Promise(requestAnimationFrame);
          }
          const { canvas } = REPORT.viewer;
          const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
          context.drawImage(canvas, 0, 0);
          const { data } = context.getImageData(0, 0, canvas.width, canvas.height);
          const wanted = new Uint32Array(new Uint8Array([...rgb(colour), 255]).buffer)[0];
          return new Uint32Array(data.buffer).filter((pixel) => pixel === wanted).length;
        }""",
        colour,
    )


def test_it_starts_with_samples_qc_and_findings(visit, report):
    page = visit(report)
    expect(page.locator("#overview")).to_have_text(
        "4 samples · 3 passed QC · 1 without a result · hg38"
    )
    expect(column(page, "samples", 2)).to_have_text(["pass", "pass", "pass", "error"])
    rows = page.locator("#samples tbody tr")
    assert set(rows.first.locator("button").all_inner_texts()) == {
        "Amp 8q24.21",
        "Deep loss 9p21.3",
        "Gain 17q",
    }
    expect(rows.nth(1)).to_contain_text("No gain or loss")
    assert painted(page, PROBE_COLOURS["gain"]) > 500

    rows.last.click()
    expect(page.locator("#sample-message")).to_have_text("This sample has no result: No values.")
    assert painted(page, PROBE_COLOURS["gain"]) == 0


def test_search_agrees_with_the_command_line(visit, report):
    page = visit(report)
    for text in ("chr9", "8q", "8q24.2", "17q11q21", "8:127-130Mb", "chr9:1,000-2,500", "cdkn2a"):
        found = page.evaluate("(text) => locate(text)", text)
        assert (found["chromosome"], found["start"], found["end"]) == parse_region(text, HG38)


def test_search_goes_to_a_gene_or_says_why_not(visit, report):
    page = visit(report)
    search(page, "myc")
    expect(page.locator("#place")).to_contain_text("q24.21")
    assert painted(page, PROBE_COLOURS["amplification"]) > 100
    assert "MYC" in page.evaluate("geneTrack.placed.map(({ gene }) => gene.gene)")
    for text, answer in {
        "CDKN2": "Did you mean CDKN2A",
        "EGFR": "on chromosome 7, outside the data",
        "8:9-1Mb": "ends before it starts",
        "8q99": "Nothing is named",
    }.items():
        search(page, text)
        expect(page.locator("#search-message")).to_contain_text(answer)


def test_wheel_drag_keys_and_buttons_move_the_view(visit, report):
    page = visit(report, "#at=8:40000001-80000000")
    box = page.locator("#canvas").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + 100
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - page.evaluate("REPORT.viewer.width") / 4, y, steps=2)
    page.mouse.up()
    assert view(page) == pytest.approx((50e6, 90e6), abs=1e5)
    page.keyboard.press("ArrowLeft")
    assert view(page) == pytest.approx((42e6, 82e6), abs=1e5)
    page.mouse.wheel(0, -250)
    expect(page.locator("#place")).to_contain_text("· 20 Mb")
    page.click("#zoom-out")
    expect(page.locator("#place")).to_contain_text("· 50 Mb")
    page.click("#chromosomes >> text=All")
    page.mouse.click(x, box["y"] + 8)
    expect(page.locator("#place")).to_contain_text("chr9:1-138,394,717")


def test_a_single_probe_tells_its_values(visit, report):
    profile = three_samples()[0][0]
    position, log2 = int(profile.probes.positions[500]), float(profile.log2[500])
    page = visit(report, f"#at=8:{position - 1000}-{position + 1000}")
    x, y = page.evaluate(
        """(log2) => {
          const { tracks, view, width } = REPORT.viewer;
          const top = tracks[0].height + TRACK_GAP;
          return [GUTTER + width / 2, top + new Frame(tracks[1], view, width).y(log2)];
        }""",
        log2,
    )
    page.hover("#canvas", position={"x": x, "y": y})
    expect(page.locator("#tooltip")).to_contain_text(f"Probe at chr8:{position:,}")
    expect(page.locator("#tooltip")).to_contain_text(f"{abs(log2):.3f}BAF 0.50")


def test_calls_sort_filter_and_lead_to_their_place(visit, report):
    page = visit(report)
    page.click("#calls th >> text=log₂ ratio")
    expect(column(page, "calls", 1)).to_have_text(["Amplification", "Gain", "Deep loss"])
    page.click("#calls th >> text=log₂ ratio")
    expect(column(page, "calls", 1)).to_have_text(["Deep loss", "Gain", "Amplification"])
    page.select_option("[name=size]", "10000000")
    expect(column(page, "calls", 1)).to_have_text(["Gain"])
    page.select_option("[name=size]", "0")
    page.check("[name=allSamples]")
    page.fill("[name=text]", "CDKN2A")
    expect(column(page, "calls", 1)).to_have_text(["tumour", "bare"])

    column(page, "calls", 1).last.click()
    expect(page.locator("#sample-name")).to_have_text("bare")
    expect(page.locator("#place")).to_contain_text("9p2")
    page.fill("[name=text]", "")
    page.check("[name=inView]")
    expect(column(page, "calls", 2)).to_have_text(["Deep loss", "Deep loss"])


def test_the_address_keeps_the_view_for_back_and_reload(visit, report):
    page = visit(report)
    page.click("#samples >> text=Gain 17q")
    page.wait_for_url("**#sample=tumour&at=17:*")
    page.click("#next")
    page.wait_for_url("**#sample=quiet&at=17:*")
    page.reload()
    expect(page.locator("#sample-name")).to_have_text("quiet")
    page.go_back()
    expect(page.locator("#sample-name")).to_have_text("tumour")
    expect(page.locator("#place")).to_contain_text("chr17:")


def test_the_saved_picture_shows_the_view(visit, report):
    page = visit(report, "#at=17:30000001-40000000")
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.suggested_filename == "tumour_chr17_30000001-40000000.png"
    pixels = imread(download.value.path(), "png")[..., :3]
    assert pixels.shape[1] > 3000
    assert (np.abs(pixels - to_rgb(CALL_COLOURS["gain"])).max(axis=2) < 0.01).mean() > 0.01


def test_names_stay_text(visit, tmp_path):
    name = AWKWARD_NAMES[0]
    genome = replace(HG38, genes=HG38.genes.with_columns(pl.col("gene").replace("MYC", name)))
    planted = [plant(each) for each in AWKWARD_NAMES]
    planted = [(profile, calls.with_columns(regions=pl.lit(name))) for profile, calls in planted]
    page = visit(write(tmp_path, planted, genome, {"<!--<script>": name}))
    expect(column(page, "samples", 1)).to_have_text([*AWKWARD_NAMES, "<!--<script>"])
    expect(page.locator("#calls")).to_contain_text(name)
    search(page, name)
    expect(page.locator("#place")).to_contain_text("q24.21")
    assert page.locator("img").count() == 0


def test_probes_arrive_as_they_were_written(visit, tmp_path, side_files):
    positions = np.array([0, 0, 65_534, 131_069, 131_070, 5_000_000_000, 7, 70_000])
    log2 = np.float32([0.1234, np.nan, -40, np.inf, 1, -0.0005, 2, 3])
    baf = np.float32([0, 1, 0.5, np.nan, 1.2, -0.1, 0.333, 0.9])
    profile, calls = plant("a", [], chromosomes=["8", "9"])
    probes = ProbeMap(("8", "9"), np.array([0, 6, 8]), positions)
    calls = calls.with_columns(start=pl.Series([0, 7]), end=pl.Series([5_000_000_000, 70_000]))
    planted = replace(profile, probes=probes, log2=log2, baf=baf), calls
    page = visit(write(tmp_path, [planted], Genome()))
    x, found_log2, found_baf = page.evaluate(
        "loadProbes(SAMPLES[0]).then(({ x, log2, baf }) => [[...x], [...log2], [...baf]])"
    )
    assert np.floor(x).tolist() == [*positions[:6], 5_000_000_001, 5_000_069_994]
    np.testing.assert_allclose(found_log2, [0.123, np.nan, -32, np.nan, 1, 0, 2, 3], atol=1e-6)
    np.testing.assert_allclose(found_baf, baf.clip(0, 1), atol=0.002)


def test_a_small_report_works_alone(visit, report, tmp_path):
    shutil.copy(report / "report.html", tmp_path)
    page = visit(tmp_path)
    expect(page.locator("#sample-message")).to_be_hidden()
    assert painted(page, PROBE_COLOURS["gain"]) > 500


def test_missing_or_foreign_side_files_are_named_and_segments_still_show(
    visit, tmp_path, side_files
):
    write(tmp_path, three_samples())
    (tmp_path / "data/0 #%é.js").replace(tmp_path / "data/1 #%é.js")
    page = visit(tmp_path)
    expect(page.locator("#sample-message")).to_contain_text("data/0 #%é.js is missing")
    assert painted(page, CALL_COLOURS["gain"]) > 500
    assert painted(page, PROBE_COLOURS["gain"]) < 20
    assert "ERR_FILE_NOT_FOUND" in visit.faults.pop()
    page.click("#next")
    expect(page.locator("#sample-message")).to_contain_text("belongs to another run")


def test_many_samples_load_one_file_and_a_screenful_of_rows(visit, tmp_path, side_files):
    profile, calls = plant("", probes=300)
    names = [f"s{index}" for index in range(500)]
    planted = [(replace(profile, name=n), calls.with_columns(sample=pl.lit(n))) for n in names]
    write(tmp_path, planted)
    for index in range(1, 499):
        (tmp_path / f"data/{index} #%é.js").unlink()
    page = visit(tmp_path)
    assert page.locator("#samples tbody tr").count() < 100
    page.fill("#sample-filter", "s499")
    page.click("#samples >> text=s499")
    expect(page.locator("#sample-name")).to_have_text("s499")
    expect(page.locator("#browser")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#sample-message")).to_be_hidden()


def test_one_small_chromosome_without_a_build(visit, tmp_path):
    planted = plant("a", probes=193, chromosomes=["8"], baf=False)
    page = visit(write(tmp_path, [planted], Genome()))
    assert page.evaluate("REPORT.viewer.tracks.map((t) => t.label)") == [
        None,
        "log₂ ratio",
        "Calls",
    ]
    search(page, "MYC")
    expect(page.locator("#search-message")).to_contain_text("No genes are known")
    search(page, "8:120-130Mb")
    assert view(page) == (120_000_000, 130_000_001)


def test_a_run_of_failures_lists_them(visit, tmp_path):
    calls = plant("a")[1].clear()
    report_page.write_report(tmp_path, summaries(calls, {"a": "Cut short."}), calls, HG38, {})
    expect(visit(tmp_path).locator("#samples")).to_contain_text("Cut short.")


def test_the_policy_forbids_connections(visit, report):
    page = visit(report)
    assert page.evaluate("fetch('data:,').then(() => 'allowed', () => 'refused')") == "refused"
    assert "Content Security Policy" in visit.faults[0]
    visit.faults.clear()


def test_the_same_run_gives_the_same_bytes(report, tmp_path):
    write(tmp_path, three_samples(), failures={"bad": "No values."})
    assert (tmp_path / "report.html").read_bytes() == (report / "report.html").read_bytes()
