"""`karyoseg simulate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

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
