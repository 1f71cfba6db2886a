"""Small cohorts with known changes, on six chromosomes of hg19."""

from itertools import pairwise

import numpy as np
import polars as pl

from karyoseg.genome.builds import load_genome
from karyoseg.readers.seg import SEG_SCHEMA

HG19 = load_genome("hg19", genes=False)
CHROMOSOMES = ("1", "2", "3", "7", "8", "9")
MB = 1_000_000


def segments(*rows):
    """Rows of `sample chromosome start end log2`, with ample probes."""
    return pl.DataFrame([(*row[:4], 100, row[4]) for row in rows], SEG_SCHEMA, orient="row")


def profile(name, events=(), level=0.0, chromosomes=CHROMOSOMES):
    """A complete genome; events are `chromosome start end height`, and add up."""
    rows = []
    for chromosome in chromosomes:
        own = [event[1:] for event in events if event[0] == chromosome]
        cuts = {1, HG19.lengths[chromosome] + 1}
        cuts |= {edge for start, end, _ in own for edge in (start, end + 1)}
        for start, stop in pairwise(sorted(cuts)):
            height = sum(height for first, last, height in own if first <= start <= last)
            rows.append((name, chromosome, start, stop - 1, level + height))
    return segments(*rows)


def noisy_cohort(seed, samples=30, shared=lambda number, rng: []):
    """Six random changes a sample, and those that `shared` gives it."""
    rng = np.random.default_rng(seed)
    profiles = []
    for number in range(samples):
        events = list(shared(number, rng))
        for chromosome in rng.choice(CHROMOSOMES, 6).tolist():
            length = int(rng.integers(MB, 15 * MB))
            start = int(rng.integers(1, HG19.lengths[chromosome] - length))
            events.append((chromosome, start, start + length, rng.choice([-0.5, 0.4])))
        profiles.append(profile(f"S{number}", events))
    return pl.concat(profiles)


def around(chromosome, position, height, rng):
    before, after = rng.integers(200_000, 2 * MB, 2).tolist()
    return chromosome, max(1, position - before), position + after, height
