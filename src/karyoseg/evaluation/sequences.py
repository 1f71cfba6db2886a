"""The simulated chromosomes of the FASeg paper and the sequences of the CRP paper."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from karyoseg.errors import KaryosegError
from karyoseg.evaluation.limits import check_range
from karyoseg.evaluation.truth import SimulatedSample, constant_runs
from karyoseg.profile import ProbeMap, Profile
from karyoseg.segmentation.track import Floats

SPACING = 5_000
# A sample has no more chromosomes than there are autosomes, so that any tool can read it.
MOST_CHROMOSOMES = 22

# The mean and SD of log2 copy number that the FASeg paper measured at 1, 2 and 3 copies.
MEASURED = {1: (0.25, 0.63), 2: (1.03, 0.77), 3: (1.45, 0.91)}
# Pools that the paper made by moving a measured one to log2 of the copies.
MOVED_FROM = {0.5: 1, 4: 3, 5: 3}
FLANKS, SIZES = (40, 200), (15, 20, 30, 40, 60, 80)
KINDS = {"loss": (1,) * 5, "gain": (3,) * 5, "mixed": (3, 1, 4, 0.5, 5)}

CRP_PROBES, CRP_HEIGHT, CRP_SNRS = 300, 0.4, (2, 1.3, 1)
# Each region's first probe and length. The paper gives only the lengths.
CRP_REGIONS = ((45, 5), (95, 10), (150, 20), (215, 40))


def simulate_faseg(
    chromosomes: int = 100, seed: int = 0, pools: Mapping[int, ArrayLike] | None = None
) -> Iterator[SimulatedSample]:
    """The paper's 36 settings, with `chromosomes` of each, less the two-copy level.

    The noise is Gaussian, or drawn from `pools`: log2 values measured at 1, 2 and 3 copies.
    """
    _check(chromosomes, seed)
    measured = None if pools is None else _checked_pools(pools)
    return _faseg_samples(chromosomes, np.random.default_rng(seed), measured)


def simulate_crp(chromosomes: int = 100, seed: int = 0) -> Iterator[SimulatedSample]:
    """`chromosomes` sequences at each of the paper's three signal-to-noise ratios."""
    _check(chromosomes, seed)
    rng, levels = np.random.default_rng(seed), np.zeros(CRP_PROBES)
    for first, length in CRP_REGIONS:
        levels[first : first + length] = CRP_HEIGHT
    return (
        _sample(
            f"snr{snr}_{part}",
            levels,
            rng.normal(0, CRP_HEIGHT / snr, (count, CRP_PROBES)),
            {"snr": float(snr)},
        )
        for snr, (part, count) in product(CRP_SNRS, _parts(chromosomes))
    )


def _faseg_samples(
    chromosomes: int, rng: np.random.Generator, pools: dict[int, Floats] | None
) -> Iterator[SimulatedSample]:
    measured = {
        copies: mean if pools is None else float(np.median(pools[copies]))
        for copies, (mean, _) in MEASURED.items()
    }
    centres: dict[float, float] = {copies: measured[copies] - measured[2] for copies in measured}
    centres |= {copies: np.log2(copies) - MEASURED[2][0] for copies in MOVED_FROM}

    def noise(copies: float, shape: tuple[int, int]) -> Floats:
        source = MOVED_FROM.get(copies, int(copies))
        if pools is None:
            return rng.normal(0, MEASURED[source][1], shape)
        return rng.choice(pools[source], shape) - measured[source]

    for flank, kind, size, (part, count) in product(FLANKS, KINDS, SIZES, _parts(chromosomes)):
        layout: list[tuple[float, int]] = [(2, flank)]
        for aberrant in KINDS[kind]:
            layout += [(aberrant, size), (2, flank)]
        yield _sample(
            f"{kind}_{size}_{flank}_{part}",
            np.concatenate([np.full(length, centres[copies]) for copies, length in layout]),
            np.hstack([noise(copies, (count, length)) for copies, length in layout]),
            {"kind": kind, "size": size, "flank": flank},
        )


def _sample(name: str, levels: Floats, noise: Floats, setting: dict) -> SimulatedSample:
    """Each row of `noise` makes one chromosome."""
    count, length = noise.shape
    probes = ProbeMap(
        tuple(str(number + 1) for number in range(count)),
        np.arange(count + 1) * length,
        np.tile(SPACING * np.arange(1, length + 1), count),
    )
    return SimulatedSample(
        Profile(name, probes, (levels + noise).ravel().astype(np.float32)),
        constant_runs(name, probes, log2=np.tile(levels, count)),
        facts={"sample": name} | setting,
    )


def _parts(chromosomes: int) -> list[tuple[int, int]]:
    """The number of each sample of a setting, and its even share of the chromosomes."""
    samples = -(-chromosomes // MOST_CHROMOSOMES)
    return [(part + 1, len(range(part, chromosomes, samples))) for part in range(samples)]


def _check(chromosomes: int, seed: int) -> None:
    check_range("--chromosomes", chromosomes, 1, 100_000)
    check_range("--seed", seed, 0)


def _checked_pools(pools: Mapping[int, ArrayLike]) -> dict[int, Floats]:
    checked = {}
    for copies in MEASURED:
        values = np.asarray(pools.get(copies, []), np.float64)
        checked[copies] = values[np.isfinite(values)]
        if len(checked[copies]) < 2:
            raise KaryosegError(
                f"--pools needs log2 values at 1, 2 and 3 copies, and has too few at {copies}."
            )
    return checked
