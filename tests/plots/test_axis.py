import numpy as np
import polars as pl
from plots.planted import HG38, plant

from karyoseg.genome.builds import Genome
from karyoseg.plots.axis import Axis, Region


def spans(*rows):
    return pl.DataFrame(rows, ["chromosome", "start", "end"], orient="row")


def test_measured_chromosomes_lie_whole_and_in_order():
    axis = Axis.covering(spans(("X", 5, 9), ("10", 5, 9), ("2", 5, 9)), HG38)
    assert axis.regions == tuple((name, 1, HG38.lengths[name]) for name in ("2", "10", "X"))
    assert axis.place(spans(("10", 1, 10)))["left", "right"].row(0) == (
        HG38.lengths["2"] + 1,
        HG38.lengths["2"] + 11,
    )


def test_data_past_the_builds_end_is_not_cut_off():
    axis = Axis.covering(spans(("21", 1, 90_000_000), ("22", 1, 5)), HG38)
    assert axis.regions[0].end == 90_000_000


def test_without_a_build_chromosomes_span_their_data():
    axis = Axis.covering(spans(("1", 100, 199), ("1", 200, 299), ("b", 0, 49)), Genome())
    assert axis.edges.tolist() == [100, 300, 350]


def test_one_chromosome_keeps_its_first_position_even_at_zero():
    axis = Axis.covering(spans(("1", 0, 49)), Genome())
    assert axis.region.start == 0


def test_a_region_cuts_spans_and_drops_the_others():
    rows = spans(("8", 1, 99), ("8", 50, 150), ("8", 200, 900), ("9", 100, 200))
    placed = Axis.covering(rows, HG38, Region("8", 100, 200)).place(rows)
    assert placed["left", "right"].rows() == [(100, 151), (200, 201)]


def test_probes_are_placed_as_spans_of_one_base_are():
    profile, calls = plant("a")
    points = profile.to_frame().with_row_index().with_columns(start="position", end="position")
    for region in (None, Region("9", 1, 40_000_000), Region("1", 1, 9)):
        axis = Axis.covering(calls, HG38, region)
        rows, x = axis.place_probes(profile.probes)
        expected = axis.place(points)
        np.testing.assert_array_equal(rows, expected["index"])
        np.testing.assert_array_equal(x, expected["left"])
