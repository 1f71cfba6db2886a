"""A small platform with known effects, as intensities or as ratios."""

from dataclasses import replace

import numpy as np
import polars as pl

from karyoseg.genome.builds import load_genome
from karyoseg.intensities import Intensities
from karyoseg.normalisation.against import Against
from karyoseg.normalisation.options import NormaliseOptions
from karyoseg.profile import ProbeMap, Profile

ONE_COPY = -0.6
GENOME = load_genome("hg19", genes=False)


class Platform:
    """Chromosomes 1 to 12, X (whose first probes are pseudoautosomal) and Y."""

    def __init__(self, size=500, seed=0):
        rng = np.random.default_rng(seed)
        chromosomes = (*map(str, range(1, 13)), "X", "Y")
        self.size = count = size * len(chromosomes)
        self.probes = ProbeMap(
            chromosomes,
            np.arange(0, count + 1, size),
            np.tile(1 + np.arange(size) * (50_000_000 // size), len(chromosomes)),
            names=pl.Series([f"p{seed}_{index}" for index in range(count)]),
            gc=rng.uniform(0.3, 0.6, count).astype(np.float32),
            build="hg19",
        )
        self.x = self.probes.on("X") & (self.probes.positions > 2_699_520)
        self.par, self.y = self.probes.on("X") & ~self.x, self.probes.on("Y")
        self.autosomes = ~self.probes.on("X", "Y")
        self.lengths = rng.uniform(200, 1100, (1, count)).astype(np.float32)
        self.brightness = rng.normal(10, 0.6, count)
        self.offsets = rng.normal(0, 0.3, count)
        self.wave = np.convolve(rng.normal(size=count), np.ones(25) / 5, "same")

    def region(self, start, size, height=ONE_COPY):
        change = np.zeros(self.size)
        change[start : start + size] = height
        return change

    def genotypes(self, person, male=False):
        alleles = np.random.default_rng([1, person]).integers(2, size=(2, self.size))
        return np.where((male & self.x) | self.y, 2 * alleles[0], alleles.sum(axis=0))

    def _signal(self, rng, male, change, noise):
        sexed = ONE_COPY * (male & self.x) + np.where(self.y, ONE_COPY if male else -2.0, 0)
        waves = rng.uniform(0.04, 0.14) * self.wave + rng.normal(0, 1) * (self.probes.gc - 0.45)
        return sexed + change + waves + rng.normal(0, noise, self.size)

    def intensities(self, number, male=False, change=0.0, noise=0.1, person=None):
        rng = np.random.default_rng([2, number])
        genotypes = self.genotypes(number if person is None else person, male) - 1
        by_length = rng.uniform(-0.3, 0.3) * np.tanh((self.lengths[0] - 700) / 200)
        log2 = self.brightness + by_length + 0.4 * self.offsets * genotypes + rng.normal()
        total = np.exp2(log2 + self._signal(rng, male, change, noise))
        contrast = self.offsets + 2 * genotypes + rng.normal(0, 0.15, self.size)
        arrays = np.array([total, total / (1 + np.exp2(-contrast))], np.float32)
        return Intensities(f"s{number:02}", self.probes, *arrays, self.lengths)

    def ratios(self, number, male=False, change=0.0, noise=0.1):
        """With X halfway between the sexes, as Illumina's software leaves it."""
        log2 = self._signal(np.random.default_rng([3, number]), male, change, noise)
        log2 -= self.x * ONE_COPY / 2
        return Profile(f"s{number:02}", self.probes, log2.astype(np.float32))

    def normals(self, kind, count=8):
        return [getattr(self, kind)(number, male=number % 2 == 1) for number in range(count)]


def against(reference, sample, **options):
    return Against(reference, NormaliseOptions(**options))(sample)[0]


def level(profile, rows):
    return float(np.nanmedian(profile.log2[rows]))


def without_gc(profile):
    return replace(profile, probes=replace(profile.probes, gc=None))
