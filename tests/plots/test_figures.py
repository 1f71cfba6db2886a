import itertools
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import polars as pl
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from plots.planted import AWKWARD_NAMES, HG38, plant, summaries

from karyoseg.calling.tables import SampleCalls
from karyoseg.cohort.tables import FREQUENCY_COLUMNS, PEAK_COLUMNS
from karyoseg.columns import schema
from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.plots.axis import Axis, Region
from karyoseg.plots.cloud import count_pixels
from karyoseg.plots.cohort import frequency_figure, named_peaks
from karyoseg.plots.fit import fit_figure
from karyoseg.plots.genome import profile_figure, samples_figure
from karyoseg.plots.heatmap import COLUMNS, against_sex, column_extremes, heatmap_figure
from karyoseg.plots.palette import CALL_COLOURS, HEAT_COLOURS, NO_DATA, PROBE_COLOURS
from karyoseg.plots.sheet import save_figure

pytestmark = pytest.mark.filterwarnings("error")
NEAR_MYC = Region("8", 125_000_000, 131_000_000)


def panel_named(figure, label):
    return next(panel for panel in figure.axes if panel.get_ylabel().startswith(label))


def shows(panel, x, y, colour, reach=2, tolerance=25):
    """Whether the drawn figure has this colour within `reach` pixels of a point of the data."""
    canvas = FigureCanvasAgg(panel.figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3]
    column, row = panel.transData.transform((x, y)).astype(int)
    patch = pixels[row - reach : row + reach + 1, column - reach : column + reach + 1]
    return (np.abs(patch - np.multiply(to_rgb(colour), 255)).max(axis=2) < tolerance).any()


def words(figure, folder):
    save_figure(figure, folder / "figure.svg")
    root = ElementTree.parse(folder / "figure.svg").getroot()
    return [node.text for node in root.iter("{http://www.w3.org/2000/svg}text")]


def test_pixels_are_counted_as_a_histogram_would():
    random = np.random.default_rng(1)
    x, y = random.uniform(-5, 105, 300_000), random.normal(0, 1, 300_000)
    counts, kinds = count_pixels(x, y, np.uint8(x >= 50), (0, -2, 100, 2), (16, 40))
    np.testing.assert_array_equal(counts, np.histogram2d(y, x, (16, 40), [(-2, 2), (0, 100)])[0])
    assert (kinds[:, :20] == 0).all() and (kinds[:, 20:] == 1).all()


def test_the_strongest_value_wins_each_column():
    random = np.random.default_rng(2)
    cuts = np.sort(random.choice(np.arange(1, COLUMNS * 10), 3000, replace=False))
    values = random.normal(size=len(cuts) - 1)
    spans = pl.DataFrame({"left": cuts[:-1], "right": cuts[1:], "value": values})
    by_base = np.zeros(COLUMNS * 10)
    by_base[cuts[0] : cuts[-1]] = np.repeat(values, np.diff(cuts))
    expected = [max(column, key=abs) for column in by_base.reshape(COLUMNS, 10)]
    found = column_extremes(spans, "value", Axis((Region("1", 0, COLUMNS * 10 - 1),)))
    np.testing.assert_allclose(np.nan_to_num(found), expected, rtol=1e-6)


@pytest.mark.parametrize("probes", [3000, 300_000], ids=["dots", "density"])
def test_probes_and_segments_are_drawn_where_they_lie(probes):
    profile, calls = plant("a", probes=probes)
    panel = panel_named(profile_figure(profile, calls, HG38), "log")
    on_17q = HG38.lengths["8"] + HG38.lengths["9"] + 60e6
    assert shows(panel, 128e6, 2, CALL_COLOURS["amplification"])
    assert shows(panel, on_17q, 0.5, CALL_COLOURS["gain"])
    assert shows(panel, on_17q, 0.62, PROBE_COLOURS["gain"], reach=6)
    assert not shows(panel, on_17q, -0.62, PROBE_COLOURS["gain"], reach=6)


def test_a_change_below_the_size_filters_is_drawn_uncoloured():
    profile, calls = plant("a")
    panel = panel_named(profile_figure(profile, calls.with_columns(reported=False), HG38), "log")
    assert shows(panel, 128e6, 2, CALL_COLOURS["neutral"])


def test_a_gene_is_drawn_with_its_bands_and_neighbours_and_no_names_collide(tmp_path):
    figure = profile_figure(*plant("a"), HG38, region=NEAR_MYC, gene="MYC")
    found = words(figure, tmp_path)
    assert {"a at MYC", "MYC", "PVT1", "q24.21", "128", "B-allele frequency"} <= set(found)
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for panel in figure.axes for text in panel.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_bare_segments_on_one_chromosome_need_no_build_or_baf(tmp_path):
    profile, calls = plant("a", probes=193, chromosomes=["8"], baf=False)
    found = words(profile_figure(profile, calls["chromosome", "start", "end", "log2"]), tmp_path)
    assert {"Chromosome 8 (Mb)", "193 probes · 3 segments"} <= set(found)
    assert "B-allele frequency" not in found and "Neutral" not in found


def test_missing_constant_and_wild_values_are_drawn(tmp_path):
    profile, calls = plant("a")
    for value, measured in ((np.nan, "0"), (np.inf, "0"), (0, "9,000"), (1e30, "9,000")):
        flat = replace(profile, log2=np.full_like(profile.log2, value))
        figure = profile_figure(flat, calls.with_columns(log2=min(value, 1e30)), HG38)
        assert f"{measured} probes · 8 segments · hg38" in words(figure, tmp_path)


def test_a_region_without_probes_is_an_empty_picture(tmp_path):
    figure = profile_figure(*plant("a"), HG38, region=Region("1", 1000, 1000))
    assert "0 probes · 0 segments · hg38" in words(figure, tmp_path)


def test_names_stay_text(tmp_path):
    names = [name[:28] for name in AWKWARD_NAMES]
    profiles, calls = zip(*(plant(name, probes=90) for name in names), strict=True)
    for figure in (samples_figure(profiles, pl.concat(calls)), heatmap_figure(pl.concat(calls))):
        assert set(names) <= set(words(figure, tmp_path))
        save_figure(figure, tmp_path / "figure.pdf")


def test_heat_map_rows_follow_the_table_and_keep_focal_changes():
    focal = [("8", 100_000_000, 100_300_000, "amplification")]
    calls = pl.concat([plant("z", focal)[1], plant("a", [], chromosomes=["8"])[1]])
    panel = heatmap_figure(calls, HG38).axes[0]
    assert [label.get_text() for label in panel.get_yticklabels()] == ["z", "a"]
    assert shows(panel, 100e6, 0.5, HEAT_COLOURS[-1], reach=3)
    assert not shows(panel, 100e6, 1.5, HEAT_COLOURS[-1], reach=3)
    assert shows(panel, 200e6, 1.5, NO_DATA, tolerance=3)


def test_a_speck_on_a_dense_array_shows_only_from_nearby():
    calls = plant("a", [("8", 100_000_000, 100_003_000, "amplification")], probes=300_000)[1]
    for region, shown in ((None, False), (Region("8", 99_900_000, 100_100_000), True)):
        panel = heatmap_figure(calls, HG38, region=region).axes[region is not None]
        assert shows(panel, 100_001_500, 0.5, HEAT_COLOURS[-1], reach=3) == shown


def test_a_males_x_is_not_drawn_as_lost():
    calls = plant("a", [], chromosomes=["8", "X", "Y"])[1].with_columns(
        log2=pl.Series([-0.2, -0.6, -3.0]), expected_copies=pl.Series([2, 1, 0])
    )
    assert against_sex(calls)["log2"].to_list() == [-0.2, 0, None]


def test_a_peak_takes_a_genes_name_only_if_it_singles_that_gene_out():
    place = {"chromosome": "4", "summit": 54_449_000, "nearest_gene": "A", "bands": "4q12q13.1"}
    rows = [{"genes": "B,A"}, {"genes": "A,B,C,D"}, {"genes": None}, {"bands": None}]
    peaks = pl.DataFrame([place | row for row in rows], schema(PEAK_COLUMNS))
    assert named_peaks(peaks)["name"].to_list() == ["A", "4q12", "4q12", "4:54.4 Mb"]


def test_two_thousand_samples_fit_on_a_page():
    calls = plant("a")[1].drop("sample").join(pl.select(sample=pl.int_range(2000)), how="cross")
    figure = heatmap_figure(calls.cast({"sample": pl.String}), HG38)
    assert figure.get_figheight() < 11
    assert shows(figure.axes[0], 128e6, 1999, HEAT_COLOURS[-1])


def test_frequencies_rise_for_gains_and_name_only_significant_peaks(tmp_path):
    rows = [("8", 1, 70_000_000, 10, 0.6, 0.0), ("8", 70_000_001, 140_000_000, 10, 0.0, 0.3)]
    frequencies = pl.DataFrame(rows, schema(FREQUENCY_COLUMNS), orient="row")
    peak = {"direction": "gain", "chromosome": "8", "start": 9, "end": 99, "summit": 50}
    peaks = [
        peak | {"frequency": 0.6, "q_value": q_value, "nearest_gene": gene, "genes": gene}
        for q_value, gene in ((0.01, "SURE"), (0.2, "DOUBTFUL"))
    ]
    figure = frequency_figure(frequencies, pl.DataFrame(peaks, schema(PEAK_COLUMNS)), Genome())
    panel = panel_named(figure, "Samples")
    assert shows(panel, 30e6, 55, CALL_COLOURS["gain"])
    assert not shows(panel, 30e6, 65, CALL_COLOURS["gain"])
    assert shows(panel, 100e6, -25, CALL_COLOURS["loss"])
    assert {"SURE", "DOUBTFUL"} & set(words(figure, tmp_path)) == {"SURE"}


def test_the_fit_is_darkest_at_the_best_score_and_names_allele_states(tmp_path):
    calls = plant("a")[1]
    grid = itertools.product(np.linspace(0.2, 1, 9), np.linspace(1.5, 4.5, 7))
    rows = [(p, n, -100 * np.hypot(p - 0.8, n - 2)) for p, n in grid]
    landscape = pl.DataFrame(rows, ["purity", "ploidy", "score"], orient="row")
    solutions = pl.select(rank=1, purity=0.8, ploidy=2.0, probability=0.9)
    summary = summaries(calls).with_columns(purity=0.8, ploidy=2.0)
    empty = dict.fromkeys(SampleCalls.__annotations__, pl.DataFrame())
    tables = {"calls": calls, "summary": summary, "solutions": solutions, "landscape": landscape}
    sample = SampleCalls(**empty | tables)
    figure = fit_figure(sample)
    assert shows(panel_named(figure, "Purity"), 2.2, 0.8, HEAT_COLOURS[0])
    assert {"Purity 80% · ploidy 2.00", "1+1", "2+1"} <= set(words(figure, tmp_path))
    with pytest.raises(KaryosegError, match="a has no fit"):
        fit_figure(replace(sample, landscape=landscape.clear()))


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_bytes_depend_on_no_date_or_setting_of_the_users(tmp_path, monkeypatch, suffix):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    save_figure(profile_figure(*plant("a"), HG38), paths[0], dpi=72)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000000000")
    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight", "text.usetex": True}):
        before = matplotlib.rcParams.copy()
        save_figure(profile_figure(*plant("a"), HG38), paths[1], dpi=72)
        assert dict.__eq__(matplotlib.rcParams, before)
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_a_dense_svg_holds_an_image_and_not_a_mark_for_each_probe(tmp_path):
    save_figure(profile_figure(*plant("a", probes=300_000), HG38), tmp_path / "a.svg", dpi=100)
    svg = (tmp_path / "a.svg").read_text("utf-8")
    assert svg.count("<image") == 2 and len(re.findall("<use|<path", svg)) < 1000


def test_a_picture_too_large_to_hold_is_refused(tmp_path):
    with pytest.raises(KaryosegError, match=r"too large for --dpi 1200\. Use up to 707"):
        save_figure(Figure((10, 40)), tmp_path / "a.png", dpi=1200)


def test_pyplot_is_never_imported():
    code = "import sys, karyoseg.pipeline.figures; sys.exit('matplotlib.pyplot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
