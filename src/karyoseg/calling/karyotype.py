"""One sample's final cuts, its sex and solution, and the copies of every segment."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from karyoseg.calling.alleles import Alleles
from karyoseg.calling.baseline import stated_anchor
from karyoseg.calling.evidence import LEVEL_SCATTER, UNKNOWN, Evidence, Measurements
from karyoseg.calling.layout import Layout, Place
from karyoseg.calling.mixture import MOST_COPIES, Solution
from karyoseg.calling.purity import BROAD_LENGTH, Platform, PurityFit, fit_purity
from karyoseg.calling.sex import SexSigns, infer_sex, place_chromosome, read_signs
from karyoseg.calling.states import WHOLE_SAMPLE, Caller
from karyoseg.genome.builds import Genome
from karyoseg.profile import SampleFacts, Sex
from karyoseg.segmentation.track import Floats, Indices

# Amplification starts at 5 copies in a diploid genome and at 9 in a doubled one, as in COSMIC.
AMPLIFIED, AMPLIFIED_IF_DOUBLED, DOUBLED_PLOIDY = 5, 9, 2.7


@dataclass(frozen=True, eq=False)
class Karyotype:
    cuts: Indices
    # On the input's level.
    levels: Floats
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
    segments, places = measurements.evidence(cuts), layout.places(cuts[:-1])
    notes, warnings = [], []
    autosomal = segments[places == Place.AUTOSOME]
    if len(autosomal) == 0:
        notes.append("no autosomes: the input's 0 is taken as two copies")
        autosomal = _flat_stand_in(segments)
    anchor = None
    if facts.baseline is not None:
        anchor = stated_anchor(facts.baseline, measurements.segmentation, genome)
    platform = Platform(response and response.sd, alleles.reach)
    fit = fit_purity(autosomal, platform, facts, anchor)
    best = fit.solutions[0]
    caller = Caller(best, 2, best.baseline, facts.purity is not None)

    x, y = segments[places == Place.X], segments[places == Place.Y]
    signs = read_signs(x, y, layout.y_noise(), best, alleles.reach)
    inferred, assumption = infer_sex(signs, best.purity if fit.aberrant else None)
    if facts.sex is None and assumption:
        notes.append(assumption)
    if facts.sex and inferred and facts.sex != inferred and not assumption:
        warnings.append(f"stated {facts.sex}, but looks {inferred}")
    sex = facts.sex or inferred

    def call(cuts: Indices, segments: Evidence) -> pl.DataFrame:
        return _call_copies(segments, layout, cuts, caller, fit, sex, signs)

    copies = call(cuts, segments)
    needed = _needed_cuts(measurements, cuts, copies)
    if len(needed) < len(cuts):
        cuts, segments = needed, measurements.evidence(needed)
        copies = call(cuts, segments)
    if facts.purity and (copies["below_zero"].to_numpy() & (segments.length >= BROAD_LENGTH)).any():
        warnings.append(f"the stated purity {facts.purity:g} implies fewer than 0 copies")
    baseline = best.baseline
    if anchor is None:
        two = (copies["copy_number"] == 2).to_numpy() & ~copies["subclonal"].to_numpy()
        two &= layout.places(cuts[:-1]) == Place.AUTOSOME
        if segments.probes[two].sum() > 0.05 * segments.probes.sum():
            baseline = float(np.average(segments.level[two], weights=segments.probes[two]))
    return Karyotype(
        cuts, segments.level, copies.drop("below_zero"), fit, baseline, sex, notes, warnings
    )


def _flat_stand_in(segments: Evidence) -> Evidence:
    one = segments[np.array([segments.probes.argmax()])]
    return replace(one, level=np.zeros(1), spread=np.zeros(1), spread_variance=np.full(1, UNKNOWN))


def _needed_cuts(measurements: Measurements, cuts: Indices, copies: pl.DataFrame) -> Indices:
    """The method's own cuts, and those of ours across which the copies change."""
    states = copies.select("copy_number", "minor", "expected_copies", "subclonal")
    runs = states.select(pl.struct(pl.all()).rle_id()).to_series().to_numpy()
    same = np.pad(runs[1:] == runs[:-1], 1)
    theirs = measurements.segmentation.fit.cuts
    # A cut of the method's that was moved is still the method's.
    step = np.diff(measurements.levels(cuts)) ** 2
    variances = measurements.level_variance(np.diff(cuts)) + LEVEL_SCATTER**2
    is_step = np.pad(step > 25 * (variances[1:] + variances[:-1]), 1)
    return cuts[~same | is_step | np.isin(cuts, theirs)]


def _call_copies(
    segments: Evidence,
    layout: Layout,
    cuts: Indices,
    autosomes: Caller,
    fit: PurityFit,
    sex: Sex | None,
    signs: SexSigns,
) -> pl.DataFrame:
    places, count = layout.places(cuts[:-1]), len(segments)
    is_male = sex == "male"
    has_y = is_male or (sex is None and bool(signs.has_y))
    if not is_male:
        places[places == Place.PAR_X] = Place.X
    if not has_y:
        places[places == Place.PAR_Y] = Place.Y
    places[places == Place.PAR_Y] = Place.PAR_X
    expected = np.array([2, 2 - is_male, int(has_y), 2])[places]
    major, minor = np.zeros(count, np.int64), np.zeros(count, np.int64)
    probability, fraction = np.ones(count), np.ones(count)
    subclonal, below_zero = np.zeros(count, bool), np.zeros(count, bool)
    shares = None
    for place in np.unique(places[expected > 0]):
        rows = np.flatnonzero(places == place)
        caller, part = replace(autosomes, expected=int(expected[rows[0]])), segments[rows]
        known = shares if caller.expected == 2 else None
        if place in (Place.X, Place.Y):
            caller = place_chromosome(caller, part, known)
        copies, learned = caller.call(part, known)
        if place == Place.AUTOSOME:
            shares = learned
        major[rows], minor[rows], fraction[rows] = copies.major, copies.minor, copies.fraction
        subclonal[rows], below_zero[rows] = copies.subclonal, copies.below_zero
        probability[rows] = copies.probability * _agreement(fit.solutions, part, caller)
    solution, total = autosomes.solution, major + minor
    amplified = AMPLIFIED_IF_DOUBLED if solution.ploidy > DOUBLED_PLOIDY else AMPLIFIED
    # Alleles carry over to a segment without BAF only from others on its chromosome.
    chromosome = layout.chromosomes(cuts[:-1])
    has_alleles = np.isin(chromosome, chromosome[segments.has_baf]) | (total < 2)
    has_alleles &= solution.baf_sd > 0
    uncalled = (places == Place.PAR_X) & (not layout.par_is_exact)
    rules = {
        "neutral": uncalled | (expected == 0),
        "deep_loss": total == 0,
        "loss": total < expected,
        "amplification": total >= amplified,
        "gain": total > expected,
        "cnloh": has_alleles & (total == 2) & (minor == 0),
    }
    call = np.select(list(rules.values()), list(rules), "neutral")
    imbalance = np.sqrt(np.maximum(segments.spread**2 - solution.baf_sd**2, 0))
    mixed = (call != "neutral") & (fraction < WHOLE_SAMPLE)
    return pl.DataFrame(
        {
            "copy_number": total,
            "major": np.where(has_alleles, major, np.nan),
            "minor": np.where(has_alleles, minor, np.nan),
            "call": call,
            "probability": probability,
            "baf": np.where(segments.has_baf, 0.5 - imbalance, np.nan),
            "expected_copies": np.where(uncalled, np.nan, expected),
            "cell_fraction": np.where(mixed, fraction, np.nan),
            "subclonal": subclonal & mixed,
            "below_zero": below_zero,
        },
        nan_to_null=True,
    )


def _agreement(solutions: list[Solution], segments: Evidence, caller: Caller) -> Floats:
    """The share of the solutions that give each segment the copies that the best one does."""
    totals = np.rint(
        [
            solution.copies_at(
                segments.level - caller.home + solutions[0].baseline - solution.baseline,
                caller.expected,
            )
            for solution in solutions
        ]
    ).clip(0, MOST_COPIES)
    return np.average(totals == totals[0], 0, [solution.probability for solution in solutions])
