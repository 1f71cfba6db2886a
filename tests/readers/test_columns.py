"""Which columns are samples, on what scale, and what is missing."""

import numpy as np
import polars as pl
import pytest
from readers.reading import (
    as_long,
    clean_wide,
    contents,
    error,
    only_profile,
    profiles,
    rows,
    table,
    tsv,
    write,
)

RANDOM = np.random.default_rng(0)
PLACES = clean_wide().select("chromosome", "position")
LOG2 = RANDOM.normal(0, 0.3, PLACES.height)
BAF = RANDOM.choice([0.01, 0.5, 0.99], PLACES.height)


@pytest.fixture
def saved(tmp_path):
    return lambda **columns: write(tmp_path / "t.tsv", tsv(PLACES.with_columns(**columns)))


@pytest.mark.parametrize(
    ("heading", "values", "scale"),
    [
        ("log2", LOG2, "log2"),
        ("S1", LOG2, "log2"),
        ("S1", 2 * 2**LOG2, "copy-number"),
        ("copy_number", 2 * 2**LOG2, "copy-number"),
        ("cn", LOG2, "log2"),
        ("ratio", 2**LOG2, "ratio"),
        ("log10_ratio", LOG2 * np.log10(2), "log10"),
        ("Log2 CN", LOG2 + 1, "log2-copy-number"),
    ],
)
def test_the_scale_follows_the_heading_and_the_values(saved, heading, values, scale):
    path = saved(**{heading: values})
    assert contents(path).summary.scale == scale
    np.testing.assert_allclose(only_profile(path).log2, LOG2, atol=1e-5)


@pytest.mark.parametrize("level", [1, 2, 30])
def test_a_column_named_log2_is_log2_whatever_its_values(saved, level):
    np.testing.assert_allclose(only_profile(saved(log2=LOG2 + level)).log2, LOG2 + level, 1e-6)


@pytest.mark.parametrize(("values", "scale"), [(2**LOG2, "ratio"), (LOG2 + 1, "log2-copy-number")])
def test_values_near_one_ask_for_the_scale(saved, values, scale):
    assert "--scale" in error(saved(S1=values))
    np.testing.assert_allclose(only_profile(saved(S1=values), scale=scale).log2, LOG2, atol=1e-5)


@pytest.mark.parametrize(
    "values", [LOG2 + 0.5, np.repeat([0.0, 1.0], 90), np.repeat([0, 0.58], 90)]
)
def test_log2_ratios_need_not_be_centred_or_noisy(saved, values):
    np.testing.assert_allclose(only_profile(saved(S1=values)).log2, values, 1e-6)


def test_logratio_is_log10_beside_agilents_other_columns(saved):
    assert contents(saved(LogRatio=LOG2)).summary.scale == "log2"
    assert contents(saved(LogRatio=LOG2, LogRatioError=BAF)).summary.scale == "log10"


def test_columns_on_different_scales_are_refused(saved):
    assert "A look like log2; the values of B look like copy" in error(saved(A=LOG2, B=2 + LOG2))


def test_an_unclear_column_follows_the_others(saved):
    found = profiles(saved(A=2 + LOG2, B=2 - LOG2, haploid=np.full(len(LOG2), 1.0)))
    assert set(found["haploid"].log2) == {-1}


@pytest.mark.parametrize(("values", "kind"), [(BAF, "allele freq"), (900 * 2**LOG2, "intensities")])
def test_other_measures_are_never_segmented(saved, values, kind):
    assert kind in error(saved(S1=values))
    path = saved(S1=LOG2, other=values)
    assert list(profiles(path)) == ["S1"]
    assert f"column other looks like {kind}" in str(contents(path).summary)


def test_zero_copies_are_a_deep_loss_and_not_missing(saved):
    log2 = only_profile(saved(cn=np.r_[0, -0.1, np.full(len(LOG2) - 2, 2.0)])).log2
    assert log2[:3].tolist() == [-8, -8, 0]


def test_empty_sequencing_bins_keep_their_value(saved):
    assert only_profile(saved(S1=np.r_[-26.5, LOG2[1:]])).log2[0] == -26.5


def test_a_constant_column_is_a_sample(saved):
    assert set(profiles(saved(A=2 + LOG2, flat=pl.lit(2)))["flat"].log2) == {0}


@pytest.mark.parametrize(
    ("ratio", "baf"),
    [
        ("{}_log2", "{}_baf"),
        ("{}", "{} BAF"),
        ("{}.Log R Ratio", "{}.B Allele Freq"),
        ("LRR_{}", "BAF_{}"),
        ("Log2Ratio ({})", "BAF ({})"),
    ],
)
def test_paired_columns_are_one_sample(saved, ratio, baf):
    columns = {ratio.format("T.1"): LOG2, ratio.format("N"): -LOG2}
    found = profiles(saved(**columns, **{baf.format("N"): 1 - BAF, baf.format("T.1"): BAF}))
    assert list(found) == ["T.1", "N"]
    np.testing.assert_allclose(found["T.1"].baf, BAF, 1e-6)
    np.testing.assert_allclose(found["N"].log2, -LOG2, 1e-6)


@pytest.mark.parametrize("sample", ["log2", "S1"])
def test_columns_that_are_no_sample_are_not_read(saved, sample):
    others = dict.fromkeys(("order", "depth", "weight", "gc", "S1_weight"), BAF)
    path = saved(
        **others,
        i=np.arange(len(LOG2)),
        smoothed_log2=LOG2 / 2,
        band=pl.lit("p1"),
        **{sample: LOG2},
    )
    np.testing.assert_allclose(only_profile(path).log2, LOG2, 1e-6)
    assert "columns not read: order, depth" in str(contents(path).summary)


def test_sample_names_are_kept_exactly(saved, tmp_path):
    names = ["002018", "01-A b", "1e5", "NA", "#12", "SD", "smooth muscle", "P1_CN", "=A1"]
    assert list(profiles(saved(**dict.fromkeys(names, LOG2)))) == names
    long = pl.concat([PLACES.select(pl.lit(n).alias("sample"), pl.all(), log2=LOG2) for n in names])
    assert list(profiles(write(tmp_path / "long.tsv", tsv(long)))) == names


def test_two_columns_of_one_name_are_refused(tmp_path):
    path = write(tmp_path / "t", table("chr pos A A\n1 5 -0.1 0.2"))
    assert "2 columns are called 'A'" in error(path)


def test_a_missing_value_is_missing_for_its_sample_alone(tmp_path):
    words = ["NA", "NaN", "Inf", "-inf", "", "#N/A", "n/a", "."]
    text = "chr,pos,A,B\n" + "".join(f"1,{n},{word},-0.5\n" for n, word in enumerate([*words, -1]))
    path = write(tmp_path / "t", text)
    found = profiles(path)
    assert np.isnan(found["A"].log2).tolist() == [True] * len(words) + [False]
    assert set(found["B"].log2) == {-0.5}
    assert contents(path).summary.missing == len(words)


def test_baf_of_two_is_missing_and_strays_are_kept(tmp_path):
    text = table("chr pos log2 baf\n1 1 0 2\n1 2 0 -0.02\n1 3 0 1.03\n1 4 0 0.5")
    assert [row[3] for row in rows(only_profile(write(tmp_path / "t", text)))] == [
        None,
        -0.02,
        1.03,
        0.5,
    ]


@pytest.mark.parametrize("wrong", [LOG2, LOG2 / 6, 100 * BAF])
def test_ratios_given_as_baf_are_refused(saved, wrong):
    assert "should hold B-allele frequencies" in error(saved(log2=LOG2, baf=wrong))


def test_a_long_table_with_an_unknown_sample_column_is_not_merged(tmp_path):
    path = write(tmp_path / "t", tsv(as_long(clean_wide()).rename({"sample": "mouse"})))
    assert "If column 'mouse' names the samples" in error(path)
    assert len(profiles(path, sample_column="mouse")) == 2
    assert len(only_profile(path, ignore_columns=("mouse",)).log2) == 360


def test_a_long_table_with_two_possible_ratios_asks_which(saved):
    path = saved(sample=pl.lit("S"), red=LOG2, green=-LOG2)
    assert "--value-columns" in error(path)
    np.testing.assert_allclose(only_profile(path, value_columns=("green",)).log2, -LOG2, 1e-6)


def test_column_options_override(tmp_path):
    path = write(tmp_path / "t", table("who LG where log2 mine theta\nA 2 7 9 0.5 0.25"))
    options = {"sample_column": "who", "chromosome_column": "LG", "position_column": "where"}
    found = profiles(path, value_columns=("mine",), baf_column="theta", scale="log2", **options)
    assert rows(found["A"]) == [("2", 7, 0.5, 0.25)]
    assert "--value-columns names 'yours'" in error(path, value_columns=("yours",), **options)


def test_several_columns_are_named_with_commas(saved):
    path = saved(A=LOG2, B=LOG2, C=LOG2)
    assert list(profiles(path, value_columns=("C,A",))) == ["C", "A"]
    assert list(profiles(path, ignore_columns="A,C")) == ["B"]


def test_samples_share_one_map_when_their_probes_are_equal(tmp_path):
    long = as_long(clean_wide())
    fewer = long.head(70).with_columns(sample=pl.lit("short"))
    one, two, short = profiles(write(tmp_path / "t", tsv(pl.concat([long, fewer])))).values()
    assert one.probes is two.probes
    assert (short.probes.chromosomes, short.probes.offsets.tolist()) == (("1", "10"), [0, 60, 70])


def test_names_are_kept_on_request(tmp_path):
    wide = clean_wide()
    path = write(tmp_path / "t", tsv(wide.reverse()))
    assert profiles(path)["002018"].probes.names is None
    assert profiles(path, keep_names=True)["002018"].probes.names.to_list() == list(wide["probe"])


def test_a_seg_file_is_not_taken_for_probes(tmp_path):
    text = table("ID chrom loc.start loc.end num.mark seg.mean\nS 1 1 900 9 0.1")
    assert "karyoseg cohort" in error(write(tmp_path / "t", text))
