"""An invented SNP array on hg38, and what it measures of a mixture of cells."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.genome.builds import Genome
from karyoseg.profile import ProbeMap
from karyoseg.segmentation.track import Floats

# Arrays compress log ratios, and give some signal where there is no DNA.
COMPRESSION, LEAST_RATIO = 0.6, 0.06
# Waves change over these distances, in bases.
WAVELENGTHS = (400_000, 3_000_000)
# This share of the probes is this much noisier than the rest.
WILD_SHARE, WILD_FACTOR = 0.01, 3.0
HETEROZYGOUS_BAF_SD, HOMOZYGOUS_BAF_SD = 0.035, 0.012
_REPETITIVE_STAINS = ("acen", "gvar", "stalk")
_ACROCENTRIC = ("13", "14", "15", "21", "22")


@dataclass(frozen=True, eq=False)
class Array:
    probes: ProbeMap
    b_frequency: Floats
    # The wave that all samples share, each with its own strength; its SD is 1.
    wave: Floats


def design_array(genome: Genome, size: int, rng: np.random.Generator) -> Array:
    """Probes spread over the genome, but for repeats and the pseudoautosomal regions."""
    assert genome.x_outside_par is not None
    chromosome, low, high = pl.col("chromosome"), *genome.x_outside_par
    bands = genome.bands.filter(
        ~pl.col("stain").is_in(_REPETITIVE_STAINS),
        ~(chromosome.is_in(_ACROCENTRIC) & pl.col("band").str.starts_with("p")),
        ~(chromosome.is_in(["X", "Y"]) & ((pl.col("start") < low) | (pl.col("end") > high))),
    )
    ends = (bands["end"] - bands["start"] + 1).cum_sum().to_numpy()
    # One probe in each of equal slots: uneven spacing, and no position twice.
    slot = ends[-1] // size
    along = np.arange(size) * ends[-1] // size + rng.integers(slot, size=size)
    band = np.searchsorted(ends, along, "right")
    runs = bands["chromosome"].gather(band).rle().struct.unnest()
    probes = ProbeMap(
        tuple(runs["value"]),
        np.append(0, runs["len"].cum_sum()).astype(np.int64),
        bands["end"].to_numpy()[band] - (ends[band] - 1 - along),
        build=genome.build,
    )
    return Array(probes, rng.beta(2, 2, size), _wave(probes, rng))


def log2_levels(copies: Floats, baseline_copies: float) -> Floats:
    """What the array reads, without noise, for this mean number of copies in a cell."""
    return COMPRESSION * np.log2(np.maximum(copies / baseline_copies, LEAST_RATIO))


def measure_log2(array: Array, levels: Floats, rng: np.random.Generator) -> NDArray[np.float32]:
    sd = rng.uniform(0.12, 0.22)
    noise = rng.normal(0, sd, len(levels))
    noise[rng.random(len(levels)) < WILD_SHARE] *= WILD_FACTOR
    waves = rng.uniform(0.05, 0.2) * array.wave + 0.05 * _wave(array.probes, rng)
    return (levels + noise + sd * waves).astype(np.float32)


def measure_baf(array: Array, haplotypes: Floats, rng: np.random.Generator) -> NDArray[np.float32]:
    """`haplotypes` holds the mean copies in a cell of each parent's DNA, in two rows."""
    is_b = rng.random(haplotypes.shape) < array.b_frequency
    total = haplotypes.sum(axis=0)
    # Without DNA, the two alleles' backgrounds give any ratio.
    share = np.divide(
        (haplotypes * is_b).sum(axis=0), total, rng.random(len(total)), where=total > 0
    )
    sd = np.where((share == 0) | (share == 1), HOMOZYGOUS_BAF_SD, HETEROZYGOUS_BAF_SD)
    return np.clip(share + sd * rng.standard_normal(len(sd)), 0, 1).astype(np.float32)


def _wave(probes: ProbeMap, rng: np.random.Generator) -> Floats:
    along = np.cumsum(np.abs(np.diff(probes.positions, prepend=0)).clip(max=max(WAVELENGTHS)))
    wave = np.zeros(len(probes))
    for length in WAVELENGTHS:
        knots = np.arange(0, along[-1] + length, length)
        wave += np.interp(along, knots, rng.standard_normal(len(knots)))
    return wave / wave.std()
