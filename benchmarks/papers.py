"""Redraw the figures of the FASeg and CRP papers, beside DNAcopy and a plain HMM.

    python benchmarks/papers.py -o papers

Needs the `benchmarks` extra, and R as described in dnacopy.py.
"""

from pathlib import Path
from typing import Annotated, Literal, get_args

import papers_crp
import papers_faseg
import polars as pl
from cyclopts import Parameter, run

from karyoseg.writers.destination import output_folder
from karyoseg.writers.tables import write_table

Part = Literal["faseg", "timing", "crp", "gbm31", "cel"]
PUBLIC_FILES = Path(__file__).resolve().parents[2] / "shared/data/files"


def main(
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    only: tuple[Part, ...] = get_args(Part),
    chromosomes: int = 22,
    seed: int = 0,
    data: Path = PUBLIC_FILES,
) -> None:
    """Write each experiment's figures and table, and print its summary.

    Parameters
    ----------
    output
        The folder for the figures and tables.
    only
        The experiments to run.
    chromosomes
        How many chromosomes of each of FASeg's 36 settings. The paper has 100.
    seed
        The seed of the simulations.
    data
        The public files: tables/GBM31_chr13*, and the Mapping 10K layout under affymetrix/.
    """
    experiments = {
        "faseg": lambda folder: papers_faseg.edge_experiment(folder, chromosomes, seed),
        "timing": lambda _: papers_faseg.timing_table(seed),
        "crp": lambda folder: papers_crp.sequence_experiment(folder, seed),
        "gbm31": lambda folder: papers_crp.glioblastoma_experiment(folder, data),
        "cel": lambda folder: papers_crp.array_experiment(folder, data, seed),
    }
    for part in only:
        with output_folder(output, part) as folder:
            summary = experiments[part](folder)
            write_table(summary, folder / f"{part}.tsv")
        with pl.Config(
            tbl_formatting="MARKDOWN",
            tbl_hide_column_data_types=True,
            tbl_hide_dataframe_shape=True,
            tbl_rows=-1,
            tbl_cols=-1,
            tbl_width_chars=200,
            float_precision=3,
        ):
            print(f"\n{part}\n\n{summary}", flush=True)


if __name__ == "__main__":
    run(main)
