"""An invented population, and what a genotyping chip would measure of its members.

The effects of fragment length and GC are neither quadratic nor additive, act on the DNA's signal
and not on the background, and differ in shape from array to array. So no correction is exact.
"""

from dataclasses import dataclass

import numpy as np

from karyoseg.profile import ProbeMap
from karyoseg.readers.cdf import ChipLayout

# The share of an allele's signal that the other allele's probes, and mismatch probes, pick up.
CROSS_ALLELE, CROSS_MISMATCH = 0.12, 0.15
BACKGROUND, SIGNAL = 250.0, 900.0
# SDs on the natural-log scale: of a SNP's DNA yield on one array, and of one cell's reading.
YIELD_SD, CELL_SD = 0.07, 0.1
BATCHES = 3
_WAVE_BASES = 8_000_000


@dataclass(frozen=True, eq=False)
class Chip:
    layout: ChipLayout
    probes: ProbeMap
    # For each probe of the map:
    units: np.ndarray
    fragment_lengths: np.ndarray
    gc: np.ndarray
    b_frequency: np.ndarray
    # Batches x probes: waves and single-SNP biases that the arrays of a batch share.
    batch_effects: np.ndarray
    # For each cell of the layout, and for each of the chip:
    affinity: np.ndarray
    background: np.ndarray


def design_chip(
    layout: ChipLayout, probes: ProbeMap, units: np.ndarray, rng: np.random.Generator
) -> Chip:
    size = len(probes)
    isochores = _wave(probes, rng)
    alleles = rng.normal(0, 0.45, (len(layout.names), 1)) + rng.normal(
        0, 0.14, (len(layout.names), 2)
    )
    cells = alleles.ravel()[layout.slots] + rng.normal(0, 0.3, len(layout.slots))
    return Chip(
        layout,
        probes,
        units,
        fragment_lengths=np.rint(250 + 850 * rng.beta(2, 2, size)),
        gc=np.clip(0.41 + 0.035 * isochores + rng.normal(0, 0.04, size), 0.2, 0.7).round(3),
        b_frequency=rng.beta(1.5, 1.5, size),
        batch_effects=np.array(
            [0.04 * _wave(probes, rng) + rng.normal(0, 0.05, size) for _ in range(BATCHES)]
        ),
        affinity=SIGNAL * np.exp(cells) * np.where(layout.perfect, 1, CROSS_MISMATCH),
        background=BACKGROUND * rng.lognormal(0, 0.25, layout.columns * layout.rows),
    )


def draw_person(chip: Chip, male: bool, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Two rows, one a parent: whether each SNP's allele is B, and how many copies there are."""
    probes = chip.probes
    copies = np.ones((2, len(probes)))
    copies[0, probes.on("Y")] = 0
    copies[1, probes.on("X" if male else "Y") & ~pseudoautosomal(probes)] = 0
    return rng.random(copies.shape) < chip.b_frequency, copies


def pseudoautosomal(probes: ProbeMap) -> np.ndarray:
    return probes.on("X") & (probes.positions < 2_700_000)


def hybridise(
    chip: Chip, is_b: np.ndarray, copies: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """One array's cells, as rows x columns. Signal above background follows the copies."""
    layout = chip.layout
    alleles = np.stack([(copies * ~is_b).sum(axis=0), (copies * is_b).sum(axis=0)], axis=1)
    dna = np.ones((len(layout.names), 2))
    dna[chip.units] = (alleles + CROSS_ALLELE * alleles[:, ::-1]) * _yields(chip, rng)[:, None]
    dna[~layout.is_snp, 0] = dna[~layout.is_snp].mean(axis=1)
    cells = chip.background * rng.uniform(0.8, 1.25)
    cells[layout.cells] += chip.affinity * dna.ravel()[layout.slots]
    cells = rng.lognormal(0, 0.3) * SIGNAL * (cells / SIGNAL) ** rng.uniform(0.93, 1.07)
    return (cells * rng.lognormal(0, CELL_SD, len(cells))).reshape(layout.rows, layout.columns)


def _yields(chip: Chip, rng: np.random.Generator) -> np.ndarray:
    """How well each SNP's fragment was amplified and labelled in one experiment."""
    length, gc = chip.fragment_lengths, (chip.gc - 0.41) / 0.05
    too_long = 1 / (1 + np.exp((rng.uniform(650, 1050) - length) / rng.uniform(60, 160)))
    too_short = np.exp((250 - length) / rng.uniform(50, 150))
    by_length = -rng.uniform(0.2, 1.0) * too_long - rng.uniform(0, 0.4) * too_short
    by_gc = rng.normal(0, 0.18) * np.tanh(gc - rng.normal(0, 0.5)) * (0.6 + too_long)
    batch = rng.uniform(0.7, 1.5) * chip.batch_effects[rng.integers(BATCHES)]
    own = 0.01 * _wave(chip.probes, rng) + rng.normal(0, YIELD_SD, len(length))
    return np.exp(by_length + by_gc + batch + own)


def _wave(probes: ProbeMap, rng: np.random.Generator) -> np.ndarray:
    wave = np.empty(len(probes))
    for _, rows in probes.slices():
        steps = probes.positions[rows] / _WAVE_BASES
        knots = rng.standard_normal(int(steps[-1]) + 2)
        wave[rows] = np.interp(steps, np.arange(len(knots)), knots)
    return wave / (wave.std() or 1)
