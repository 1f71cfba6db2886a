"""One sample's final cuts, its sex and solution, and the copies of every segment."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from karyoseg.calling.alleles import Alleles
from karyoseg.calling.copies import Caller, reference_segments
from karyoseg.calling.evidence import Evidence
from karyoseg.calling.grid import Anchor
from karyoseg.calling.layout import Layout, Place
from karyoseg.calling.mixture import BROAD_LENGTH, LEVEL_TOLERANCE, WHOLE_SAMPLE, Solution
from karyoseg.calling.purity import Platform, PurityFit, fit_purity
from karyoseg.calling.sex import infer_sex, read_signs
from karyoseg.genome.builds import Genome
from karyoseg.normalisation.baseline import parse_baseline
from karyoseg.profile import SampleFacts, Sex
from karyoseg.segmentation.result import Segmentation
from karyoseg.segmentation.track import Indices

# Two-copy segments set the baseline themselves if they hold this share of the probes.
BASELINE_SHARE = 0.05
# Steps of this many standard errors need no change of copies to stand.
CLEAR_STEP = 5
# An X that is called normal this far above the autosomes might be a gain.
RAISED_X = 0.3


@dataclass(frozen=True, eq=False)
class Karyotype:
    cuts: Indices
    segments: Evidence
    # The columns of `calls.tsv` that speak of copies.
    copies: pl.DataFrame
    fit: PurityFit
    baseline: float
    sex: Sex | None
    notes: list[str]
    warnings: list[str]


def find_karyotype(
    alleles: Alleles, layout: Layout, genome: Genome, facts: SampleFacts
) -> Karyotype:
    measurements, response = alleles.measurements, alleles.measurements.response
    cuts = np.union1d(alleles.cuts, layout.borders)
    segments, places = measurements.evidence(cuts), layout.segment_places(cuts)
    anchor = None
    if facts.baseline is not None:
        anchor = _stated_anchor(facts.baseline, measurements.segmentation, genome)
    platform = Platform(0.0 if response is None else response.sd, alleles.reach)
    fit = fit_purity(reference_segments(segments, places), platform, facts, anchor)
    best = fit.solutions[0]
    notes, warnings = [], []
    if Place.AUTOSOME not in places and anchor is None:
        notes.append("no autosomes: the input's 0 is taken as two copies")

    signs = read_signs(segments, places, layout, alleles, best)
    inferred, assumption = infer_sex(signs, best.purity if fit.aberrant else None)
    if facts.sex is None and assumption:
        notes.append(assumption)
    if facts.sex and inferred and facts.sex != inferred and not assumption:
        warnings.append(f"stated {facts.sex}, but looks {inferred}")
    sex = facts.sex or inferred
    has_y = sex == "male" if sex else bool(signs.has_y)
    caller = Caller(layout, fit, facts.purity is not None, 2 - (sex == "male"), int(has_y))

    copies = caller.call(cuts, segments)
    needed = _is_needed(segments, places, copies, fit.aberrant) | np.isin(cuts, alleles.kept_cuts)
    if not needed.all():
        cuts = cuts[needed]
        segments = measurements.evidence(cuts)
        copies = caller.call(cuts, segments)
    is_autosomal = layout.segment_places(cuts) == Place.AUTOSOME
    if facts.purity and _has_negative_copies(segments[is_autosomal], best):
        warnings.append(f"the stated purity {facts.purity:g} implies fewer than 0 copies")
    baseline = best.baseline
    two = segments[is_autosomal & (copies["copy_number"] == 2).to_numpy()]
    if anchor is None and two.probes.sum() > BASELINE_SHARE * segments.probes.sum():
        baseline = two.median_level
    on_x = (layout.segment_places(cuts) == Place.X) & (copies["call"] == "neutral").to_numpy()
    if on_x.any() and (x_level := segments[on_x].median_level - baseline) > RAISED_X:
        notes.append(f"X lies at {x_level:+.2f}, and is taken as normal against a male reference")
    return Karyotype(cuts, segments, copies, fit, baseline, sex, notes, warnings)


def _stated_anchor(text: str, segmentation: Segmentation, genome: Genome) -> Anchor:
    inside, value = parse_baseline(text, segmentation.profile, genome)
    if inside is None:
        return Anchor(value, np.array([2]))
    return Anchor(float(np.median(segmentation.fitted[inside])), np.array([int(value)]))


def _is_needed(
    segments: Evidence, places: Indices, copies: pl.DataFrame, aberrant: bool
) -> np.ndarray:
    """Which cuts would stand if the method had not made them."""

    def changes(*columns: str) -> np.ndarray:
        return np.diff(copies.select(pl.struct(columns).rle_id()).to_series().to_numpy()) > 0

    level_step, spread_step = segments.steps()
    differ = changes("copy_number", "minor", "subclonal")
    # Without broad changes to learn the levels from, log2 alone is the method's to judge.
    needed = differ & (aberrant | (spread_step > 3))
    needed |= (level_step > CLEAR_STEP) & (aberrant | (np.diff(places) != 0))
    return np.pad(needed | changes("expected_copies"), 1)


def _has_negative_copies(segments: Evidence, solution: Solution) -> bool:
    floor = solution.level_of(2 * (1 - solution.purity))
    margin = 3 * np.sqrt(segments.level_variance + (LEVEL_TOLERANCE * floor) ** 2)
    below = segments.level - solution.baseline < floor - margin
    return solution.purity < WHOLE_SAMPLE and bool(
        (below & (segments.length >= BROAD_LENGTH)).any()
    )
