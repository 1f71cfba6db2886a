"""Samples with planted changes, measured by an invented array, and the calls made on them."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from karyoseg.calling.api import call_sample
from karyoseg.calling.options import CallOptions
from karyoseg.genome.builds import load_genome
from karyoseg.genome.regions import parse_region
from karyoseg.profile import ProbeMap, Profile, SampleFacts
from karyoseg.segmentation.api import segment_profile
from karyoseg.segmentation.options import SegmentOptions

HG19 = load_genome("hg19", genes=False)


class Change(NamedTuple):
    region: str
    major: int
    minor: int
    # The share of the cells that carry it; by default the sample's purity.
    fraction: float | None = None


@cache
def probe_map(spacing, chromosomes):
    names = chromosomes or tuple(HG19.lengths)
    parts = [np.arange(spacing // 2, HG19.lengths[name], spacing) for name in names]
    return ProbeMap(names, np.cumsum([0, *map(len, parts)]), np.concatenate(parts))


def within(probes, region):
    chromosome, start, end = parse_region(region, HG19)
    return probes.on(chromosome) & (probes.positions >= start) & (probes.positions <= end)


@dataclass(frozen=True)
class Scene:
    changes: tuple = ()
    purity: float = 1.0
    sex: str = "female"
    # `illumina`, `snp6` (raw BAF with background, on half the probes) or `cgh` (no BAF).
    platform: str = "illumina"
    compression: float = 0.6
    noise: float = 0.15
    homozygous: tuple = ()
    x_shift: float = 0.0
    centred: bool = True
    spacing: int = 100_000
    chromosomes: tuple = ()
    seed: int = 0

    def profile(self):
        probes, rng = probe_map(self.spacing, self.chromosomes), np.random.default_rng(self.seed)
        size, (low, high) = len(probes), HG19.x_outside_par
        sex_linked = within(probes, f"X:{low}-{high}")
        on_y = probes.on("Y")
        germline = np.ones((2, size))
        germline[1, within(probes, f"Y:{low - 50_000}-{HG19.lengths['Y']}")] = 0
        if self.sex == "male":
            germline[1, sex_linked] = 0
        else:
            germline[:, on_y] = 0
        copies = germline.copy()
        for region, major, minor, fraction in (Change(*change) for change in self.changes):
            share, rows = fraction or self.purity, within(probes, region)
            copies[:, rows] = share * np.array([[major], [minor]]) + (1 - share) * germline[:, rows]
        is_b = rng.random((2, size)) < rng.uniform(0.05, 0.95, size)
        for region in self.homozygous:
            is_b[1] = np.where(within(probes, region), is_b[0], is_b[1])
        total, b_copies = copies.sum(axis=0), (copies * is_b).sum(axis=0)
        background = 0.36 * rng.lognormal(0, 0.35, (2, size))
        rng = np.random.default_rng([self.seed, len(self.changes)])
        log2 = self.compression * np.log2(np.maximum(total, 0.1) / 2) + self.x_shift * (
            sex_linked | (germline[1] == 0)
        )
        log2 += rng.normal(0, self.noise, size) * np.where(total == 0, 3, 1)
        log2 -= np.median(log2) if self.centred else 0
        baf = None
        if self.platform == "illumina":
            share = np.divide(b_copies, total, rng.random(size), where=total > 0)
            baf = np.clip(share + rng.normal(0, np.where(share % 1 == 0, 0.01, 0.03)), 0, 1)
        elif self.platform == "snp6":
            baf = (b_copies + background[0]) / (total + background.sum(axis=0))
            baf += rng.normal(0, 0.04, size)
            baf[::2] = np.nan
        baf = None if baf is None else baf.astype(np.float32)
        return Profile("sample", probes, log2.astype(np.float32), baf)

    def call(self, **arguments):
        return call(self.profile(), **arguments)


def call(profile, genome=HG19, method="auto", options=None, normal=None, regions=None, **facts):
    segmentation = segment_profile(profile, SegmentOptions(method=method), genome)
    options = options or CallOptions()
    return call_sample(segmentation, genome, SampleFacts(**facts), options, normal, regions)


def summary(result):
    return result.summary.row(0, named=True)


def at(result, region):
    """The segment that covers most of a region."""
    chromosome, start, end = parse_region(region, HG19)
    overlap = pl.col("end").clip(upper_bound=end) - pl.col("start").clip(start)
    return result.calls.filter(chromosome=chromosome).sort(overlap).row(-1, named=True)


def state(result, region):
    row = at(result, region)
    return row["major"], row["minor"], row["call"]


def changed(result):
    """The chromosomes that have any change."""
    return set(result.calls.filter(pl.col("call") != "neutral")["chromosome"])
