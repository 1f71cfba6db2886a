"""Simulated tumours of two kinds, each with its typical arms and genes."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from karyoseg.evaluation.limits import check_range
from karyoseg.evaluation.truth import SimulatedSample, constant_runs
from karyoseg.evaluation.tumour_array import (
    Array,
    design_array,
    log2_levels,
    measure_baf,
    measure_log2,
)
from karyoseg.genome.builds import load_genome
from karyoseg.genome.chromosomes import AUTOSOMES
from karyoseg.profile import ProbeMap, Profile, Sex

Change = Literal["gain", "loss", "cnloh", "amplification", "deletion"]
Copies = NDArray[np.int16]

BUILD = "hg38"
# Each kind's chromosomes, arms and genes, with the chance that a tumour has the change.
# The chances are plausible, not estimates from any cohort.
DRIVERS: dict[str, tuple[tuple[str, Change, float], ...]] = {
    "glioma": (
        ("7", "gain", 0.8),
        ("10", "loss", 0.8),
        ("20", "gain", 0.35),
        ("13q", "loss", 0.3),
        ("17p", "cnloh", 0.5),
        ("EGFR", "amplification", 0.7),
        ("CDK4", "amplification", 0.3),
        ("PDGFRA", "amplification", 0.2),
        ("CDKN2A", "deletion", 0.7),
        ("PTEN", "deletion", 0.2),
    ),
    "lung": (
        ("1q", "gain", 0.6),
        ("5p", "gain", 0.6),
        ("8q", "gain", 0.4),
        ("3p", "loss", 0.5),
        ("8p", "loss", 0.5),
        ("18q", "loss", 0.35),
        ("17p", "cnloh", 0.6),
        ("MYC", "amplification", 0.6),
        ("ERBB2", "amplification", 0.3),
        ("CCND1", "amplification", 0.3),
        ("CDKN2A", "deletion", 0.5),
    ),
}
# The mean numbers of changes at random places, and the chance of a doubled genome.
PASSENGER_ARMS, PASSENGER_STRETCHES, DOUBLING = 4, 8, 0.2


def simulate_tumours(
    samples: int = 6, probes: int = 40_000, seed: int = 0
) -> Iterator[SimulatedSample]:
    """Tumours on one invented hg38 array, made one at a time.

    Kinds and sexes alternate. A tumour does not depend on how many others are asked for.
    """
    check_range("--samples", samples, 1, 1_000_000)
    check_range("--probes", probes, 1_000, 50_000_000)
    check_range("--seed", seed, 0)
    array = design_array(load_genome(BUILD), probes, np.random.default_rng([seed, 0]))
    return (_tumour(array, number, seed) for number in range(1, samples + 1))


def _tumour(array: Array, number: int, seed: int) -> SimulatedSample:
    rng, probes = np.random.default_rng([seed, number]), array.probes
    name, kind = f"T{number}", list(DRIVERS)[(number - 1) % len(DRIVERS)]
    sex: Sex = "male" if number % 4 >= 2 else "female"
    purity = round(rng.uniform(0.55, 0.9), 2)
    germline = _germline(probes, sex)
    tumour = _evolve(germline, probes, kind, rng)

    total, autosomal = tumour.sum(axis=0), probes.on(*AUTOSOMES)
    commonest = np.bincount(total[autosomal]).argmax()
    levels = log2_levels(
        purity * total + (1 - purity) * germline.sum(axis=0), purity * commonest + (1 - purity) * 2
    )
    mixture = purity * tumour + (1 - purity) * germline
    major, minor = tumour.max(axis=0), tumour.min(axis=0)
    ploidy = round(float(total[autosomal].mean()), 2)
    return SimulatedSample(
        Profile(name, probes, measure_log2(array, levels, rng), measure_baf(array, mixture, rng)),
        constant_runs(name, probes, log2=levels),
        constant_runs(name, probes, copy_number=total, major=major, minor=minor),
        {"sample": name, "sex": sex, "purity": purity, "ploidy": ploidy, "group": kind},
    )


def _germline(probes: ProbeMap, sex: Sex) -> Copies:
    """The copies of the mother's DNA and of the father's."""
    return np.array([~probes.on("Y"), ~probes.on("X" if sex == "male" else "Y")], np.int16)


def _evolve(germline: Copies, probes: ProbeMap, kind: str, rng: np.random.Generator) -> Copies:
    copies, chromosomes = germline.copy(), dict(probes.slices())

    def alter(place: tuple[str, int, int], change: Change) -> None:
        rows = chromosomes[place[0]]
        low, high = rows.start + np.searchsorted(probes.positions[rows], place[1:])
        _change(copies[:, low:high], change, rng)

    for name, change, chance in DRIVERS[kind]:
        if rng.random() < chance:
            chromosome, start, end = _places()[name]
            before, after = rng.integers(400_000, 1_500_000, 2)
            is_gene = change in ("amplification", "deletion")
            alter((chromosome, start - is_gene * before, end + is_gene * after), change)
    if rng.random() < DOUBLING:
        copies *= 2
    passengers: list[Change] = ["gain", "gain", "loss", "loss", "cnloh"]
    for _ in range(rng.poisson(PASSENGER_ARMS)):
        arm = rng.choice(AUTOSOMES) + rng.choice(["p", "q", ""])
        alter(_places()[arm], passengers[rng.integers(5)])
    for _ in range(rng.poisson(PASSENGER_STRETCHES)):
        chromosome, _, length = _places()[rng.choice(AUTOSOMES)]
        start = int(rng.integers(length))
        alter(
            (chromosome, start, start + int(10 ** rng.uniform(6.2, 7.7))),
            passengers[rng.integers(4)],
        )
    return copies


def _change(copies: Copies, change: Change, rng: np.random.Generator) -> None:
    """Alter both parents' rows in place. DNA that has been lost is never gained again."""
    one, other = copies[::-1] if rng.random() < 0.5 else copies
    if one.sum() == 0:
        one, other = other, one
    match change:
        case "gain":
            one += one > 0
        case "amplification":
            one += (one > 0) * rng.integers(6, 20, dtype=np.int16)
        case "loss":
            # No cell survives the loss of the last copy of a long stretch.
            one -= (one > 0) & (one + other > 1)
        case "deletion":
            copies[:] = 0
        case "cnloh":
            moved = other * (one > 0)
            one += moved
            other -= moved


@cache
def _places() -> dict[str, tuple[str, int, int]]:
    genome = load_genome(BUILD)
    drivers = [name for changes in DRIVERS.values() for name, _, _ in changes]
    genes = genome.genes.filter(genome.genes["gene"].is_in(drivers))
    return (
        {name: (name, 1, length) for name, length in genome.lengths.items()}
        | {name + arm: (name, start, end) for name, arm, start, end in genome.arms.iter_rows()}
        | {gene: (name, start, end) for gene, name, start, end in genes.iter_rows()}
    )
