"""Write the binary (XDA) CEL and CDF files of simulated arrays."""

import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from karyoseg.readers import cdf_xda, cel_file
from karyoseg.readers.cdf_units import GENOTYPING_UNIT

# As on the Mapping 10K chip: A and B on each strand, in five pairs of match and mismatch.
BLOCKS, PAIRS = 4, 5
_CELL = np.dtype([("atom", "<i4"), ("x", "<u2"), ("y", "<u2"), ("at", "<i4"), ("bases", "S2")])
_BLOCK = np.dtype([("head", "V18"), ("name", "S64"), ("cells", _CELL, 2 * PAIRS)])
_UNIT = np.dtype(
    [
        ("head", "V11"),
        ("size", "<i4"),
        ("number", "<i4"),
        ("per_atom", "u1"),
        ("blocks", _BLOCK, BLOCKS),
    ]
)


def write_cel(path: Path, chip: str, intensities: np.ndarray) -> None:
    """`intensities` is rows x columns."""
    rows, columns = intensities.shape
    corners = {"UL": (0, 0), "UR": (columns, 0), "LR": (columns, rows), "LL": (0, rows)}
    header = [f"Cols={columns}", f"Rows={rows}", f"TotalX={columns}", f"TotalY={rows}"]
    header += [f"GridCorner{corner}={x} {y}" for corner, (x, y) in corners.items()]
    header += [f"DatHeader=[0..65535]  simulated: \x14  \x14 {chip}.1sq" + " \x14 " * 9 + "6", ""]
    cells = np.zeros(intensities.size, cel_file.XDA_CELL)
    cells["mean"], cells["pixels"] = intensities.ravel(), 1
    with path.open("wb") as stream:
        stream.write(cel_file.XDA_MAGIC + struct.pack("<3i", rows, columns, len(cells)))
        for text in ("\n".join(header), "karyoseg simulate", ""):
            stream.write(struct.pack("<i", len(text.encode())) + text.encode())
        stream.write(struct.pack("<4i", 0, 0, 0, 0))
        stream.write(cells.data)


def write_cdf(path: Path, names: Sequence[str]) -> None:
    """A square chip of these SNPs."""
    count, size = len(names), BLOCKS * 2 * PAIRS
    side = int(np.ceil(np.sqrt(count * size)))
    units = np.zeros(count, _UNIT)
    units["head"] = struct.pack("<HBii", GENOTYPING_UNIT, 3, BLOCKS * PAIRS, BLOCKS)
    units["size"], units["number"], units["per_atom"] = size, np.arange(count), 2
    blocks = units["blocks"]
    blocks["head"] = [
        struct.pack("<iiBBii", PAIRS, 2 * PAIRS, 2, way, 0, 0) for way in (1, 1, 2, 2)
    ]
    blocks["name"] = ["A", "G", "A", "G"]
    cells = blocks["cells"]
    cells["y"], cells["x"] = np.divmod(np.arange(count * size).reshape(cells.shape), side)
    cells["atom"] = cells["at"] = np.arange(2 * PAIRS) // 2
    cells["bases"] = ["AT", "AA"] * PAIRS
    head = cdf_xda.XDA_MAGIC + struct.pack("<iHHiii", 1, side, side, count, 0, 0)
    head += np.array(names, "S64").tobytes()
    offsets = len(head) + 4 * count + _UNIT.itemsize * np.arange(count)
    path.write_bytes(head + offsets.astype("<i4").tobytes() + units.tobytes())
