import polars as pl
import pytest
from plots.planted import AWKWARD_NAMES, CHANGES, plant

from karyoseg.pipeline.cohort import analyse_cohort

expect = pytest.importorskip("playwright.sync_api").expect


def analysed(folder, changes, **options):
    """Twenty samples, of which the first twelve have these changes and form a group."""
    names = [*AWKWARD_NAMES[:3], *(f"s{index}" for index in range(17))]
    calls = pl.concat(plant(name, changes if i < 12 else [])[1] for i, name in enumerate(names))
    seg = calls["sample", "chromosome", "start", "end", "probes", "log2"]
    seg.write_csv(folder / "all.seg", separator="\t")
    groups = ["<b>changed</b>"] * 12 + ["quiet"] * 8
    pl.DataFrame({"sample": names, "group": groups}).write_csv(folder / "sheet.csv")
    analyse_cohort(folder / "all.seg", folder / "out", samples=folder / "sheet.csv", **options)
    return folder / "out"


def test_peaks_lead_to_their_place_and_the_tracks_tell_their_values(visit, tmp_path):
    page = visit(analysed(tmp_path, CHANGES, genome="hg38"))
    expect(page.locator("#overview")).to_have_text("20 samples · 2 peaks at q < 0.05 · hg38")
    expect(page.locator("#groups")).to_contain_text("<b>changed</b>")
    page.fill("#peaks-filter", "cdkn2a")
    expect(page.locator("#peaks-count")).to_have_text("1 of 2")
    page.click("#peaks tbody tr")
    expect(page.locator("#place")).to_contain_text("chr9:")

    width = page.locator("#canvas").bounding_box()["width"]
    page.hover("#canvas", position={"x": width / 2, "y": 200})
    expect(page.locator("#tooltip")).to_contain_text("Gained in 0%, lost in 60%")
    heat_top = page.evaluate(
        "REPORT.viewer.tracks.slice(0, 4).reduce((y, track) => y + track.height + TRACK_GAP, 0)"
    )
    page.hover("#canvas", position={"x": width / 2, "y": heat_top + 3})
    expect(page.locator("#tooltip div")).to_have_text(["$x^$", "log₂ ratio \N{MINUS SIGN}2.00"])


def test_a_quiet_cohort_without_a_build_says_that_nothing_recurs(visit, tmp_path):
    page = visit(analysed(tmp_path, []))
    expect(page.locator("#peaks")).to_contain_text("No focal change recurs")
    page.click("#samples th >> text=Sample")
    assert set(AWKWARD_NAMES[:3]) <= set(page.locator("#samples td.name").all_inner_texts())
