"""A chip's layout, from an Affymetrix CDF in text or XDA form."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.readers.cdf_text import read_text_cdf
from karyoseg.readers.cdf_units import Units
from karyoseg.readers.cdf_xda import XDA_MAGIC, read_xda_cdf
from karyoseg.readers.source import Source

_COMPLEMENT = np.full(256, -1, np.int16)
_COMPLEMENT[list(b"ACGTacgt")] = list(b"tgcatgca")
_LOWER_CASE = 0x20


@dataclass(frozen=True, eq=False)
class ChipLayout:
    path: Path
    # What the file says its chip is called. Most XDA files do not say.
    chips: tuple[str, ...]
    columns: int
    rows: int
    # For each unit, or probe set:
    names: pl.Series
    is_snp: NDArray[np.bool_]
    # For each cell of a unit: its place in a CEL file; twice its unit's index, plus one for a
    # SNP's B allele; and whether its probe is a perfect match.
    cells: NDArray[np.int64]
    slots: NDArray[np.int64]
    perfect: NDArray[np.bool_]

    def summarise(self, intensities: NDArray[np.float32]) -> NDArray[np.float32]:
        """Units x 2: the mean perfect-match intensity of each allele; NaN where there is none."""
        slots, size = self.slots[self.perfect], 2 * len(self.names)
        sums = np.bincount(slots, intensities[self.cells[self.perfect]], size)
        counts = np.bincount(slots, minlength=size)
        return (sums / np.where(counts > 0, counts, np.nan)).astype(np.float32).reshape(-1, 2)


def read_cdf(path: Path) -> ChipLayout:
    source = Source(path)
    if source.magic.startswith(XDA_MAGIC):
        return _layout(read_xda_cdf(source), source)
    if re.match(rb"(?:\xef\xbb\xbf)?\[CDF\]", source.magic):
        return _layout(read_text_cdf(source), source)
    raise source.error("this is not an Affymetrix CDF. Give --cdf the chip's library file.")


def _layout(units: Units, source: Source) -> ChipLayout:
    outside = (units.x >= units.columns) | (units.y >= units.rows)
    if outside.any():
        cell = int(np.argmax(outside))
        raise source.error(
            f"unit {units.names[int(units.cell_units[cell])]} has a cell at ({units.x[cell]}, "
            f"{units.y[cell]}), outside its chip of {units.columns} x {units.rows}. The file is "
            "corrupt; copy it again."
        )
    # A SNP's blocks go A, B on one strand, and then perhaps A, B on the other.
    is_snp = units.genotyping & (units.block_counts % 2 == 0) & (units.block_counts > 0)
    is_b = is_snp[units.cell_units] & (units.cell_blocks % 2 == 1)
    return ChipLayout(
        source.path,
        units.chips,
        units.columns,
        units.rows,
        units.names,
        is_snp,
        units.y.astype(np.int64) * units.columns + units.x,
        2 * units.cell_units.astype(np.int64) + is_b,
        _COMPLEMENT[units.probe_bases] == (units.target_bases | _LOWER_CASE),
    )
