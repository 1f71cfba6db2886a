"""The copies and call of every segment, each against what a normal cell has there."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from karyoseg.calling.baf import imbalance_of
from karyoseg.calling.candidates import Expectation
from karyoseg.calling.evidence import Evidence
from karyoseg.calling.layout import Layout, Place
from karyoseg.calling.mixture import MOST_COPIES, WHOLE_SAMPLE
from karyoseg.calling.purity import PurityFit
from karyoseg.calling.sex import place_chromosome
from karyoseg.calling.states import Copies, haploid_shares, likeliest_copies, weigh_candidates
from karyoseg.segmentation.track import Floats, Indices

# Amplification is more than twice the ploidy, and at least this many copies.
AMPLIFIED = 5


@dataclass(frozen=True, eq=False)
class Caller:
    layout: Layout
    fit: PurityFit
    purity_is_stated: bool
    x_copies: int
    y_copies: int

    def call(self, cuts: Indices, segments: Evidence) -> pl.DataFrame:
        """The columns of `calls.tsv` that speak of copies."""
        best, places = self.fit.solutions[0], self.layout.segment_places(cuts)
        places[places == Place.PAR_Y] = Place.PAR_X if self.y_copies else Place.Y
        expected = np.array([2, self.x_copies, self.y_copies, 2])[places]
        total, minor, probability, alike, fraction, subclonal = self._copies(
            segments, places, expected
        )
        # Alleles carry over to a segment without BAF only from others on its chromosome.
        chromosome = self.layout.chromosomes(cuts[:-1])
        has_alleles = np.isin(chromosome, chromosome[segments.has_baf]) | (total < 2)
        has_alleles = (has_alleles | (expected < 2)) & (best.baf_sd > 0)
        uncalled = (places == Place.PAR_X) & (self.x_copies == 1 and not self.layout.par_is_exact)
        amplified = max(AMPLIFIED, round(2 * best.ploidy) + 1)
        rules = {
            "neutral": uncalled | (expected == 0),
            "deep_loss": total == 0,
            "loss": total < expected,
            "amplification": total >= amplified,
            "gain": total > expected,
            "cnloh": has_alleles & (total == 2) & (minor == 0),
        }
        call = np.select(list(rules.values()), list(rules), "neutral")
        mixed = (call != "neutral") & (fraction < WHOLE_SAMPLE)
        baf = 0.5 - imbalance_of(segments.spread, best.baf_sd)
        columns = {
            "copy_number": total,
            "major": np.where(has_alleles, total - minor, np.nan),
            "minor": np.where(has_alleles, minor, np.nan),
            "call": call,
            "probability": probability,
            "direction_probability": alike,
            "baf": np.where(segments.has_clear_baf & (expected > 0), baf, np.nan),
            "expected_copies": np.where(uncalled, np.nan, expected),
            "cell_fraction": np.where(mixed, fraction, np.nan),
            "subclonal": subclonal & mixed,
        }
        return pl.DataFrame(columns, nan_to_null=True)

    def _copies(self, segments: Evidence, places: Indices, expected: Indices) -> Copies:
        best, count = self.fit.solutions[0], len(segments)
        # An absent Y keeps these values.
        copies = Copies(*(np.full(count, value) for value in (0, 0, 1.0, 1.0, 1.0, False)))
        diploid = Expectation(best, 2, best.baseline, self.purity_is_stated)
        autosomal = weigh_candidates(reference_segments(segments, places), diploid)
        x_home = best.baseline
        for place in np.unique(places[expected > 0]):
            rows = np.flatnonzero(places == place)
            part, expectation, weighing = segments[rows], diploid, autosomal
            if place != Place.AUTOSOME:
                expectation = diploid._replace(copies=int(expected[rows[0]]))
                shares = autosomal.shares
                if expectation.copies == 1:
                    shares = haploid_shares(shares)
                if place != Place.PAR_X:
                    expectation = place_chromosome(part, expectation, shares)
                    x_home = expectation.home if place == Place.X else x_home
                elif self.x_copies == 2:  # some pipelines move a woman's X with its ends
                    homes = np.array([best.baseline, x_home])
                    nearest = np.abs(homes - part.median_level).argmin()
                    expectation = diploid._replace(home=homes[nearest])
                weighing = weigh_candidates(part, expectation, shares)
            found = likeliest_copies(weighing, part, expectation)
            for column, values in zip(copies, found, strict=True):
                column[rows] = values
            same_copies, same_direction = self._agreement(part, expectation)
            copies.probability[rows] *= same_copies
            copies.direction_probability[rows] *= same_direction
        return copies

    def _agreement(self, segments: Evidence, expectation: Expectation) -> Floats:
        """The probability of the solutions that agree with the best on each segment's copies, and
        on its direction."""
        solutions, expected = self.fit.solutions, expectation.copies
        level = segments.level - expectation.home + expectation.solution.baseline
        copies = [each.copies_at(level - each.baseline, expected) for each in solutions]
        totals = np.rint(copies).clip(0, MOST_COPIES)
        readings = np.stack([totals, np.sign(totals - expected)])
        return np.average(readings == readings[:, :1], 1, [each.probability for each in solutions])


def reference_segments(segments: Evidence, places: Indices) -> Evidence:
    """The autosomes; without any, one flat stand-in at the input's 0."""
    if (places == Place.AUTOSOME).any():
        return segments[places == Place.AUTOSOME]
    return Evidence.flat()
