import polars as pl
import pytest
from cohort_data import CHROMOSOMES, HG19, MB, around, noisy_cohort, profile, segments
from scipy.stats import fisher_exact

from karyoseg.cohort.api import analyse
from karyoseg.cohort.coverage import Ruler
from karyoseg.cohort.levels import levels_from_seg
from karyoseg.cohort.options import CohortOptions
from karyoseg.genome.builds import Genome
from karyoseg.profile import SampleFacts

CENTROMERE_8 = HG19.q_starts["8"]
EITHER_GENOME = pytest.mark.parametrize("genome", [HG19, Genome()], ids=["hg19", "no build"])


def analysed(frame, genome=HG19, facts=None, ruler=None, **options):
    settings, facts = CohortOptions(**{"max_q": 0.01} | options), facts or {}
    levels = levels_from_seg(frame, genome, facts, settings)
    return analyse(levels, genome, facts, settings, ruler or Ruler())


def assert_peaks(result, *expected):
    """Exactly these `direction chromosome position` peaks, each under 3 Mb."""
    found = result.peaks.sort("chromosome", "start").select(
        "direction", "chromosome", "start", "end"
    )
    assert [peak[:2] for peak in found.rows()] == [peak[:2] for peak in expected]
    for (*_, start, end), (*_, position) in zip(found.rows(), expected, strict=True):
        assert start <= position <= end < start + 3 * MB


def frequency_at(result, chromosome, position):
    inside = pl.lit(position).is_between("start", "end")
    return (
        result.frequencies.filter(inside, chromosome=chromosome)
        .select("samples", "gain", "loss")
        .row(0)
    )


def gained_8q(number, rng):
    start = CENTROMERE_8 + int(rng.integers(-3 * MB, 3 * MB))
    return [("8", start, HG19.lengths["8"], 0.4)] if number % 3 else []


@EITHER_GENOME
def test_a_gained_arm_is_an_arm_event_and_no_peak(genome):
    result = analysed(noisy_cohort(1, 90, gained_8q), genome)
    assert_peaks(result)
    arms = result.arms.filter(pl.min_horizontal("gain_q_value", "loss_q_value") < 0.05)
    assert arms["arm"].to_list() == ["8q" if genome.build else "8-right"]
    assert arms["gain"].item() == pytest.approx(2 / 3, abs=0.03)
    assert abs(arms["start"].item() - CENTROMERE_8) < 3 * MB


@EITHER_GENOME
def test_peaks_are_found_on_a_gained_arm_and_beside_one_another(genome):
    def shared(number, rng):
        places = [("8", 128 * MB, 1.0), ("9", 22 * MB, -1.0), ("9", 30 * MB, -1.0)]
        return gained_8q(number, rng) + [
            around(*place, rng) for place in places if rng.random() < 0.4
        ]

    result = analysed(noisy_cohort(2, 50, shared), genome)
    assert_peaks(result, ("gain", "8", 128 * MB), ("loss", "9", 22 * MB), ("loss", "9", 30 * MB))
    assert result.peaks["q_value"].min() < 1e-10
    assert result.peaks["same_ends"].max() < 0.2


def test_no_peak_spans_chromosomes():
    def shared(number, rng):
        end = HG19.lengths["1"]
        return [("1", end - MB, end, 1.0), ("2", 1, MB, 1.0)] if number < 15 else []

    assert_peaks(analysed(noisy_cohort(3, 30, shared)), ("gain", "1", 249 * MB), ("gain", "2", 9))


def test_changes_that_run_to_any_arm_end_make_no_peak():
    def shared(number, rng):
        for name in CHROMOSOMES:
            length, end = int(rng.integers(MB, 25 * MB)), HG19.lengths[name]
            yield from [(name, 1, length, -0.5), (name, end - length, end, -0.5)][number % 2 :: 2]

    def sparse(number, rng):
        return [event for event in shared(number, rng) if rng.random() < 0.2]

    assert_peaks(analysed(noisy_cohort(4, 60, sparse)))


def test_cohorts_without_recurrence_seldom_have_a_peak():
    hits = [analysed(noisy_cohort(seed, 20), max_q=0.05).peaks.height > 0 for seed in range(20)]
    assert sum(hits) <= 2


def test_one_sample_s_amplicon_is_no_peak():
    frame = noisy_cohort(5, 10, lambda n, rng: [around("7", 55 * MB, 5.0, rng)] * (n == 0))
    assert_peaks(analysed(frame))


def test_excluded_and_slight_segments_make_no_peak():
    frame = noisy_cohort(6, 30, lambda n, rng: [("3", 60 * MB, 60 * MB + 90_000, -1.0)] * (n < 15))
    result = analysed(frame)
    assert_peaks(result, ("loss", "3", 60 * MB + 5))
    assert result.peaks["same_ends"].item() > 0.8
    variants = segments(*(("", "3", 60 * MB + s, 60 * MB + s + 40_000, 0) for s in (9_000, 30_000)))
    result = analysed(frame, ruler=Ruler(variants))
    assert_peaks(result)
    assert frequency_at(result, "3", 60 * MB + 5)[2] < 0.2
    assert_peaks(analysed(frame.with_columns(probes=3)))


def test_probes_are_the_measure_when_given():
    """Eight deletions of the same 2% of an arm are chance if most of its probes lie there."""
    frames = [profile(f"S{n}", [("3", 60 * MB, 62 * MB, -1.0)] * (n < 8)) for n in range(12)]
    assert_peaks(analysed(pl.concat(frames)), ("loss", "3", 61 * MB))
    positions = [*range(60 * MB, 62 * MB, 15_000), *range(1, 90 * MB, MB)]
    probes = pl.DataFrame({"chromosome": "3", "position": positions})
    assert_peaks(analysed(pl.concat(frames), ruler=Ruler(probes=probes)))


def test_one_sample_s_gap_affects_that_sample_alone():
    gained = [profile(name, [("7", 50 * MB, 58 * MB, 0.5)]) for name in "AB"]
    unknown = gained[1].with_columns(pl.when(pl.col("log2") == 0).then("log2"), sample=pl.lit("C"))
    gap = unknown.drop_nulls("log2").with_columns(sample=pl.lit("D"))
    result = analysed(pl.concat([*gained, unknown, gap, profile("E")]))
    assert frequency_at(result, "7", 55 * MB) == (3, 2 / 3, 0)
    assert frequency_at(result, "7", 5 * MB) == (5, 0, 0)


def test_leaving_out_neutral_segments_changes_nothing():
    frame = noisy_cohort(7, 30, lambda n, rng: [around("7", 55 * MB, 1.0, rng)] * (n < 12))
    complete, listed = analysed(frame), analysed(frame.filter(pl.col("log2") != 0))
    assert_peaks(listed, ("gain", "7", 55 * MB))
    assert frequency_at(listed, "7", 55 * MB) == frequency_at(complete, "7", 55 * MB)
    assert "gaps count as neutral" in listed.notes[0]


@EITHER_GENOME
def test_groups_differ_where_they_were_made_to(genome):
    frame = noisy_cohort(8, 31, lambda n, rng: [around("7", 55 * MB, 1.0, rng)] * (n < 13))
    facts = {f"S{n}": SampleFacts(group="a" if n < 15 else "b") for n in range(30)}
    result = analysed(frame, genome, facts)
    assert set(result.groups.filter(pl.col("q_value") < 0.05)["chromosome"]) <= {"7"}
    row = result.groups.filter(kind="peak").row(0, named=True)
    assert (row["group"], row["versus"], row["samples"], row["versus_samples"]) == (
        "a",
        "b",
        15,
        15,
    )
    counts = [[n, 15 - n] for n in (row["changed"], row["versus_changed"])]
    assert row["changed"] >= 13 and row["p_value"] == pytest.approx(fisher_exact(counts).pvalue)
    assert set(result.group_frequencies["group"]) == {"a", "b"}


def test_each_of_three_groups_meets_the_rest():
    frame = noisy_cohort(9, 30, gained_8q)
    facts = {f"S{n}": SampleFacts(group="abc"[n % 3]) for n in range(30)}
    best = analysed(frame, facts=facts).groups.filter(kind="arm").row(0, named=True)
    assert (best["name"], best["group"], best["versus"], best["changed"]) == ("8q", "a", "rest", 0)


@EITHER_GENOME
@pytest.mark.parametrize(
    "frame", [profile("flat"), segments(("A", "1", 5, 6, 0.0), ("B", "2", 0, 0, 0.0))]
)
def test_tiny_cohorts_give_tables(frame, genome):
    result = analysed(frame, genome)
    assert result.peaks.is_empty() and result.events.is_empty()
    assert result.samples["gained"].to_list() == [0] * frame["sample"].n_unique()
