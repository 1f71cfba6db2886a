"""How often calls of a given probability are right, on simulated samples of known copies.

python benchmarks/calibration.py [SAMPLES] [SEED]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from karyoseg.calling.api import call_sample
from karyoseg.calling.mixture import MOST_COPIES
from karyoseg.calling.options import CallOptions
from karyoseg.evaluation import tumour_array, tumours
from karyoseg.genome.builds import load_genome
from karyoseg.profile import Profile, SampleFacts
from karyoseg.segmentation.api import segment_profile
from karyoseg.segmentation.options import SegmentOptions

# Few and noisy probes: on a good array nearly every call is certain, which would test nothing.
PROBES, MOST_EXTRA_NOISE = 12_000, 0.3
INHERITED_CHANGES = 30
BIN_EDGES = [0.7, 0.85, 0.95, 0.99]
GENOME = load_genome(tumours.BUILD, genes=False)

Case = tuple[Profile, np.ndarray, np.ndarray]


def tumour_cases(count: int, seed: int) -> Iterator[Case]:
    """Profiles with each probe's true total and minor copies."""
    rng = np.random.default_rng(seed)
    for sample in tumours.simulate_tumours(count, PROBES, seed):
        profile, runs = sample.profile, sample.copies
        extra = rng.uniform(0, MOST_EXTRA_NOISE) * rng.standard_normal(PROBES, np.float32)
        total, minor = (np.repeat(runs[name], runs["probes"]) for name in ("copy_number", "minor"))
        yield replace(profile, log2=profile.log2 + extra), total, minor


def germline_cases(count: int, seed: int) -> Iterator[Case]:
    """Women with deletions and duplications of 3 to 60 probes."""
    rng = np.random.default_rng(seed)
    array = tumour_array.design_array(GENOME, PROBES, rng)
    on_y = array.probes.on("Y")
    for number in range(count):
        copies = np.ones((2, PROBES))
        for start in rng.integers(PROBES, size=INHERITED_CHANGES):
            copies[0, start : start + int(3 * 20 ** rng.random())] = rng.choice([0, 2])
        copies[:, on_y] = 0
        levels = tumour_array.log2_levels(copies.sum(axis=0), 2)
        log2 = tumour_array.measure_log2(array, levels, rng)
        baf = tumour_array.measure_baf(array, copies, rng)
        yield Profile(f"N{number}", array.probes, log2, baf), copies.sum(axis=0), copies.min(axis=0)


def without_baf(cases: Iterator[Case]) -> Iterator[Case]:
    """Doubled genomes are left out: log2 alone cannot show doubling, and the notes say so."""
    for profile, total, minor in cases:
        if np.median(total) == 2:
            yield replace(profile, baf=None), total, minor


def judge(profile: Profile, total: np.ndarray, minor: np.ndarray) -> pl.DataFrame:
    """A call is right if it is right at most of its probes."""
    segmentation = segment_profile(profile, SegmentOptions(), GENOME)
    calls = call_sample(segmentation, GENOME, SampleFacts(), CallOptions()).calls
    sizes = calls["probes"].to_numpy()
    # Above MOST_COPIES the number is an estimate, and the probability is that of "so many or more".
    right = np.repeat(calls["copy_number"], sizes).clip(0, MOST_COPIES) == total.clip(
        0, MOST_COPIES
    )
    if profile.baf is not None:
        right &= (total != 2) | (np.repeat(calls["minor"], sizes) == minor)
    share = np.add.reduceat(right, np.cumsum(sizes) - sizes) / sizes
    return calls.select("probability", "chromosome", right=share > 0.5).filter(
        pl.col("chromosome") != "Y"
    )


def main(count: int = 500, seed: int = 0) -> None:
    sets = {
        "tumours": tumour_cases(count, seed),
        "tumours, no BAF": without_baf(tumour_cases(count, seed)),
        "germline": germline_cases(count, seed),
        "germline, no BAF": without_baf(germline_cases(count, seed)),
    }
    print("| samples | probability | calls | mean probability | right |\n" + "| --- " * 5 + "|")
    for name, cases in sets.items():
        calls = pl.concat(judge(*case) for case in cases)
        bins, edges = np.digitize(calls["probability"], BIN_EDGES), [0, *BIN_EDGES, 1]
        for index in np.unique(bins):
            given, right = calls.filter(bins == index).select("probability", "right").mean().row(0)
            span = f"{edges[index]} to {edges[index + 1]}"
            print(f"| {name} | {span} | {(bins == index).sum():,} | {given:.3f} | {right:.3f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
