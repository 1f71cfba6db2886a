"""What the readers of raw intensities share: placing probe sets, and saying what was read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.errors import KaryosegError
from karyoseg.intensities import Intensities
from karyoseg.readers.cells import to_numbers
from karyoseg.readers.contents import Request, Summary
from karyoseg.readers.placement import locate
from karyoseg.readers.table import Table

Values = NDArray[np.float32]


class ProbeSets:
    """Named probe sets, placed on the genome through `--probes`."""

    def __init__(self, names: pl.Series, request: Request, path: Path) -> None:
        if request.probe_table is None:
            raise KaryosegError(
                f"{path} holds intensities without positions. Give --probes the chip's NetAffx "
                "annotation CSV, or a table of probe name, chromosome and position."
            )
        self.placement = locate(names, request, path)
        lengths = self.placement.annotation["fragment_lengths"]
        enzymes = range(len(request.probe_table.enzymes))
        columns = [lengths.list.get(enzyme, null_on_oob=True).to_numpy() for enzyme in enzymes]
        known = [column for column in columns if np.isfinite(column).any()]
        self._fragment_lengths = np.array(known, np.float32) if known else None

    def intensities(
        self,
        name: str,
        alleles: Values,
        is_snp: NDArray[np.bool_],
        *,
        source: Path,
        chip: str | None = None,
        genotypes: NDArray[np.int8] | None = None,
    ) -> Intensities:
        """`alleles` is probe sets x 2, and has the whole signal first for those that are no SNP."""
        rows = self.placement.rows
        (a, b), snp = alleles[rows].T, is_snp[rows]
        return Intensities(
            name,
            self.placement.probes,
            np.where(snp, a + b, a),
            np.where(snp, b, np.nan) if snp.any() else None,
            self._fragment_lengths,
            None if genotypes is None else genotypes[rows],
            chip,
            str(source),
        )

    def summary(
        self, format: str, names: Sequence[str], scale: str = "intensity", chip: str | None = None
    ) -> Summary:
        placement = self.placement
        return Summary(
            format=format if chip is None else f"{format} of {chip}",
            samples=len(names),
            probes=len(placement.probes),
            scale=scale,
            build=placement.probes.build,
            set_aside=placement.set_aside,
            notes=placement.notes,
            names=tuple(names),
        )


def first_numbers(table: Table, columns: Sequence[str]) -> np.ndarray:
    """The numbers in the first rows of the first few of these columns."""
    cells = pl.concat([table.preview[column] for column in columns[:20]])
    return to_numbers(cells, table.decimal_comma).drop_nulls().drop_nans().to_numpy()
