"""`karyoseg simulate`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from karyoseg.segmentation.options import COMMA_SEPARATED

Output = Annotated[
    Path, Parameter(name=["--output", "-o"], help="The folder for the data and the truth.")
]
Seed = Annotated[int, Parameter(help="The same seed gives the same files.")]

simulate = App(name="simulate", help="Generate profiles with known truth.")


@simulate.command(sort_key=0)
def tumour(*, output: Output, samples: int = 6, probes: int = 40_000, seed: Seed = 0) -> None:
    """Tumours on hg38, with waves, BAF, purity, and changes at real cancer genes.

    Parameters
    ----------
    samples
        How many tumours.
    probes
        How many probes in each.
    """
    from karyoseg.evaluation.tumours import simulate_tumours
    from karyoseg.pipeline.simulate import write_simulation

    write_simulation(simulate_tumours(samples, probes, seed), output)


@simulate.command(sort_key=1)
def faseg(
    *, output: Output, chromosomes: int = 100, pools: Path | None = None, seed: Seed = 0
) -> None:
    """The FASeg paper's 36 settings: five changes a chromosome, of six sizes and three kinds.

    Parameters
    ----------
    chromosomes
        How many chromosomes of each setting.
    pools
        A table of `copies` (1, 2 and 3) and `log2` to resample. By default the noise is Gaussian.
    """
    from karyoseg.evaluation.sequences import simulate_faseg
    from karyoseg.pipeline.simulate import write_simulation
    from karyoseg.readers.pools import read_pools

    measured = None if pools is None else read_pools(pools)
    write_simulation(simulate_faseg(chromosomes, seed, measured), output)


@simulate.command(sort_key=2)
def crp(*, output: Output, chromosomes: int = 100, seed: Seed = 0) -> None:
    """The CRP paper's sequences: four gains in 300 probes, at three noise levels.

    Parameters
    ----------
    chromosomes
        How many sequences at each noise level.
    """
    from karyoseg.evaluation.sequences import simulate_crp
    from karyoseg.pipeline.simulate import write_simulation

    write_simulation(simulate_crp(chromosomes, seed), output)


@simulate.command(sort_key=3)
def cel(
    *,
    output: Output,
    cdf: Path | None = None,
    probes: Path | None = None,
    normals: int = 12,
    people: int = 3,
    snrs: Annotated[tuple[float, ...], COMMA_SEPARATED] = (5, 2, 1.25),
    seed: Seed = 0,
) -> None:
    """The CRP paper's arrays, as CEL files: one gain or loss on each autosome, and normals.

    Parameters
    ----------
    cdf
        The chip's layout. By default a small chip is generated, and its CDF written too.
    probes
        The positions of the chip's SNPs. By default they are invented.
    normals
        How many normal arrays, for a reference.
    people
        How many people get an array with gains and one with losses at each noise level.
    snrs
        The signal-to-noise ratios, comma-separated.
    """
    from karyoseg.evaluation.cel_simulator import simulate_cel
    from karyoseg.writers.destination import output_folder

    with output_folder(output, "simulate") as folder:
        simulate_cel(
            folder, cdf=cdf, probes=probes, normals=normals, people=people, snrs=snrs, seed=seed
        )
    logging.getLogger(__name__).info("Wrote the arrays and their truth to %s", output)
