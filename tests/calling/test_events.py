"""Size filters, named regions, arms and the share of the genome altered."""

import polars as pl
import pytest
from calling.scenes import Scene, at, call, summary

from karyoseg.calling.events import reported_events
from karyoseg.calling.options import CallOptions
from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome

SCENE = Scene(
    (("2:50-53Mb", 1, 0), ("7", 2, 1), ("10q", 1, 0), ("11:60-90Mb", 2, 1), ("17p", 2, 0))
)


@pytest.mark.parametrize("options", [CallOptions(min_probes=50), CallOptions(min_length=5_000_000)])
def test_size_filters_trim_what_is_reported_and_no_segment(options):
    everything, trimmed = SCENE.call(), SCENE.call(options=options)
    assert everything.calls.drop("reported").equals(trimmed.calls.drop("reported"))
    assert reported_events(everything.calls)["chromosome"].to_list() == ["2", "7", "10", "11", "17"]
    assert reported_events(trimmed.calls)["chromosome"].to_list() == ["7", "10", "11", "17"]
    assert [summary(trimmed)[name] for name in ("gains", "losses", "cnloh")] == [2, 1, 1]


def test_a_change_is_measured_across_the_centromere():
    calls = SCENE.call(options=CallOptions(min_length=120_000_000)).calls
    assert calls.filter("reported")["chromosome"].to_list() == ["7", "7"]


def test_negative_sizes_are_refused():
    with pytest.raises(KaryosegError, match="--min-length"):
        CallOptions(min_length=-1)


def test_regions_are_named_in_the_changes_that_overlap_them():
    rows = [
        ("2", 52_000_000, 60_000_000, "second"),
        ("2", 49_000_000, 51_000_000, "first"),
        ("2", 90_000_000, 91_000_000, "elsewhere"),
        ("10", 90_000_000, 91_000_000, None),
    ]
    regions = pl.DataFrame(rows, ["chromosome", "start", "end", "name"], orient="row")
    result = SCENE.call(regions=regions)
    assert at(result, "2:50-53Mb")["regions"] == "first; second"
    assert at(result, "10q")["regions"] == "10:90000000-91000000"
    assert result.calls["regions"].count() == 2
    assert SCENE.call(regions=regions.clear()).calls["regions"].count() == 0


def test_arms_and_the_share_altered():
    result = SCENE.call()
    arms = dict(result.arms.filter(pl.col("call") != "neutral").select("arm", "call").iter_rows())
    assert arms == {"7p": "gain", "7q": "gain", "10q": "loss", "17p": "cnloh"}
    assert result.arms.filter(arm="11q")["fraction"].item() == pytest.approx(0.63, abs=0.02)
    assert result.arms.filter(arm="10q")["log2"].item() == pytest.approx(-0.6, abs=0.03)
    assert summary(result)["fraction_altered"] == pytest.approx(287 / 3036, rel=0.03)


def test_without_bands_the_arms_are_whole_chromosomes():
    arms = call(SCENE.profile(), Genome()).arms
    assert arms.filter(arm="7")["call"].item() == "gain"
