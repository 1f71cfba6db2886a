"""Folders, ASCAT pairs, data in memory and the chips of one sample."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from readers.reading import as_long, clean_wide, contents, error, profiles, tsv, write
from readers.vendor_files import FILES

from karyoseg.errors import KaryosegError
from karyoseg.profile import ProbeMap, Profile
from karyoseg.readers.api import read_inputs
from karyoseg.readers.arrays import profiles_from
from karyoseg.readers.chips import combine_chips
from karyoseg.readers.options import ReadOptions

WIDE = clean_wide()
RATIOS = WIDE.rename({"probe": ""})
SAMPLES = RATIOS.columns[3:]
BAFS = RATIOS.with_columns(
    pl.Series(name, np.random.default_rng(seed).choice([0.02, 0.45, 0.55, 0.98], WIDE.height))
    for seed, name in enumerate(SAMPLES)
)


def test_a_folder_mixes_formats_and_says_what_it_passed_over(tmp_path, caplog):
    write(tmp_path / "a.cnr", FILES["cnvkit"][0])
    write(tmp_path / "b.cychp", FILES["chp"][0])
    write(tmp_path / "cut.txt", FILES["gatk"][0][:-12])
    write(tmp_path / "._a.cnr", b"\0\5\x16\7")
    write(tmp_path / "notes.txt", "Each file gives chromosome and position\nfor a probe.\n")
    write(tmp_path / "sheet.csv", "name,purity\na,0.5\n")
    (tmp_path / "results").mkdir()
    files = list(read_inputs([tmp_path, tmp_path / "a.cnr"], ReadOptions()))
    assert [(file.path.name, file.error is None) for file in files] == [
        ("a.cnr", True),
        ("b.cychp", True),
        ("cut.txt", False),
    ]
    assert all(name in caplog.text for name in ("notes.txt", "sheet.csv", "results"))
    assert "._a" not in caplog.text


def test_a_folder_without_profiles_is_an_error(tmp_path):
    with pytest.raises(KaryosegError, match="holds a profile"):
        list(read_inputs([tmp_path], ReadOptions()))


@pytest.mark.parametrize("names", [("T_LogR.txt", "T_BAF.txt"), ("one.txt", "two.txt")])
def test_a_pair_is_joined_by_probe_and_sample(names, tmp_path):
    bafs = BAFS.slice(1).sample(fraction=1, shuffle=True, seed=0)[:, [0, 1, 2, 4, 3]]
    paths = write(tmp_path / names[1], tsv(bafs)), write(tmp_path / names[0], tsv(RATIOS))
    for name, profile in profiles(*paths).items():
        np.testing.assert_allclose(profile.log2, RATIOS[name], 1e-6)
        np.testing.assert_allclose(profile.baf, np.r_[np.nan, BAFS[name][1:]], 1e-6)
    summary = contents(*paths).summary
    assert summary.names == tuple(SAMPLES)
    assert "probes absent from the BAF table: 1" in str(summary)


def test_row_numbers_do_not_join_a_pair(tmp_path):
    write(tmp_path / "logr.txt", tsv(RATIOS[:, 1:].with_row_index("")))
    write(tmp_path / "baf.txt", tsv(BAFS[:, 1:].reverse().with_row_index("")))
    np.testing.assert_allclose(profiles(tmp_path)[SAMPLES[0]].baf, BAFS[SAMPLES[0]], 1e-6)


@pytest.mark.parametrize(
    ("bafs", "cause"),
    [
        (RATIOS, "should hold B-allele frequencies"),
        (BAFS.drop(SAMPLES[1]), f"no column for {SAMPLES[1]}"),
        (BAFS.with_columns(pl.col("position") + 1), "different positions"),
        (BAFS.with_columns(pl.first() + "x"), "only 0 of its 180 probes"),
    ],
    ids=["ratios", "samples", "positions", "probes"],
)
def test_a_pair_that_disagrees_is_refused(bafs, cause, tmp_path):
    paths = write(tmp_path / "T.logR.txt", tsv(RATIOS)), write(tmp_path / "T.BAF.txt", tsv(bafs))
    assert cause in error(*paths)


def frame_of(found):
    return pl.concat([profile.to_frame() for profile in found])


def test_frames_read_as_files_do():
    pandas = pytest.importorskip("pandas")
    long = as_long(WIDE)
    indexed = pandas.DataFrame(WIDE.to_dict(as_series=False)).set_index(["chromosome", "position"])
    categories = pandas.DataFrame(long.to_dict(as_series=False)).astype({"sample": "category"})
    for data in WIDE, long.lazy(), indexed, categories:
        assert_frame_equal(frame_of(profiles_from(data)), long)


def test_arrays_are_log2_and_are_left_untouched():
    matrix = np.array([[2, np.inf], [3, 1]], np.float32)
    first, second = profiles_from(matrix)
    assert (first.name, first.log2.tolist(), first.probes.positions.tolist()) == (
        "sample1",
        [2, 3],
        [1, 2],
    )
    assert np.isnan(second.log2[0])
    assert np.isinf(matrix[0, 1])
    assert profiles_from([2, 4], ReadOptions(scale="copy-number"))[0].log2.tolist() == [0, 1]


@pytest.mark.parametrize(
    "data", [[], np.zeros((2, 2, 2)), ["a"], pl.DataFrame({"pos": [1], "a": [0.1]})]
)
def test_data_of_the_wrong_shape_is_refused(data):
    with pytest.raises(KaryosegError):
        profiles_from(data)


def chip(positions, offset, sd, seed, build=None):
    """Of a genome whose second half is gained."""
    noise = np.random.default_rng(seed).normal(offset, sd, len(positions))
    probes = ProbeMap(("1",), np.array([0, len(positions)]), positions, build=build)
    return Profile(
        "chip", probes, (noise + (positions > 5000)).astype(np.float32), source=str(seed)
    )


def test_chips_are_brought_to_one_level_and_weighted_by_their_noise():
    # The second chip has most of its probes in the gain, so its median is no guide.
    even = chip(np.arange(0, 10_000, 2), 0.2, 0.1, seed=1)
    uneven = chip(np.r_[1:5000:10, 5001:10_000:2], -0.3, 0.2, seed=2)
    both = combine_chips("T", [even, uneven])
    positions = both.probes.positions
    assert np.all(np.diff(positions) > 0)
    residuals, odd = both.log2 - (positions > 5000), positions % 2 == 1
    assert residuals[odd].mean() == pytest.approx(residuals[~odd].mean(), abs=0.02)
    assert both.weights[~odd][0] / both.weights[odd][0] == pytest.approx(4, rel=0.15)
    assert both.weights.mean() == pytest.approx(1)
    np.testing.assert_array_equal(combine_chips("T", [uneven, even]).log2, both.log2)


def test_chips_on_two_builds_are_refused():
    chips = [chip(np.arange(9), 0, 0.1, 1, build) for build in ("hg18", "hg19")]
    with pytest.raises(KaryosegError, match="different builds"):
        combine_chips("T", chips)
