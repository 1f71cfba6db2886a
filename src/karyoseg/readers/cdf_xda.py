"""The binary (XDA) form of a CDF. Millions of units are read together, a block at a time."""

import numpy as np
import polars as pl

from karyoseg.readers.binary import Cursor
from karyoseg.readers.cdf_units import GENOTYPING_UNIT, Units
from karyoseg.readers.source import Source

XDA_MAGIC = bytes([67, 0, 0, 0])
_NAME_BYTES, _UNIT_BYTES = 64, 20
_BLOCK_BYTES = {1: 82, 2: 86, 3: 88, 4: 88}
_CELL_BYTES = {1: 14, 2: 18, 3: 18, 4: 18}
_MOST_BLOCKS = 10_000
# Where the fields that we need lie in their records.
_UNIT_TYPE, _UNIT_BLOCKS, _BLOCK_CELLS = 0, 7, 4
_CELL_X, _CELL_Y, _CELL_PROBE, _CELL_TARGET = 4, 6, 12, 13


def read_xda_cdf(source: Source) -> Units:
    cursor = Cursor(source.read_whole(), source.path, "<")
    _, version = cursor.numbers("ii", "the header")
    if version not in _BLOCK_BYTES:
        raise cursor.error(f"its version is {version}, and only 1 to 4 are known")
    chips = _chip_names(cursor) if version == 4 else ()
    columns, rows = cursor.numbers("HH", "the chip's size")
    count = cursor.count("the units", _NAME_BYTES + 4 + _UNIT_BYTES)
    controls = cursor.count("the control units", 4)
    cursor.counted_bytes("the reference sequence")
    names = _names(cursor.array(f"S{_NAME_BYTES}", count, "the units' names"))
    cursor.skip(4 * controls, "the control units' offsets")
    starts = cursor.array("<u4", count, "the units' offsets").astype(np.int64)
    records = _Records(cursor, names, starts)
    everyone = np.arange(count)
    at = records.claim(everyone, _UNIT_BYTES)
    types, block_counts = records.at(at + _UNIT_TYPE, "<u2"), records.at(at + _UNIT_BLOCKS, "<u4")
    records.check(everyone, block_counts > _MOST_BLOCKS, f"has over {_MOST_BLOCKS:,} blocks")
    pieces, units = [np.zeros((4, 0), np.int64)], everyone
    for block in range(int(block_counts.max(initial=0))):
        units = units[block_counts[units] > block]
        at = records.claim(units, _BLOCK_BYTES[version])
        sizes = records.at(at + _BLOCK_CELLS, "<u4").astype(np.int64)
        first = records.claim(units, sizes * _CELL_BYTES[version])
        pieces.append(np.array([units, np.full(len(units), block), first, sizes]))
    units, blocks, first, sizes = np.concatenate(pieces, axis=1)
    at = np.repeat(first - (np.cumsum(sizes) - sizes) * _CELL_BYTES[version], sizes)
    at += np.arange(len(at)) * _CELL_BYTES[version]
    return Units(
        chips,
        columns,
        rows,
        names,
        types == GENOTYPING_UNIT,
        block_counts,
        np.repeat(units.astype(np.int32), sizes),
        np.repeat(blocks.astype(np.int16), sizes),
        *(records.at(at + field, "<u2") for field in (_CELL_X, _CELL_Y)),
        *(records.at(at + field, "u1") for field in (_CELL_PROBE, _CELL_TARGET)),
    )


class _Records:
    """A place in each unit. Units may not overlap, so together they cannot outgrow the file."""

    def __init__(self, cursor: Cursor, names: pl.Series, starts: np.ndarray) -> None:
        self._cursor, self._names, self._next = cursor, names, starts
        order = np.argsort(starts, kind="stable")
        self._ends = np.empty_like(starts)
        self._ends[order] = np.minimum(
            np.append(starts[order][1:], 1 << 40)[: len(starts)], len(cursor.data)
        )
        self.check(order, starts[order] < cursor.offset, "is said to lie inside the header")

    def claim(self, units: np.ndarray, sizes: np.ndarray | int) -> np.ndarray:
        """Where the next `sizes` bytes of these units start."""
        starts = self._next[units]
        self.check(units, starts + sizes > self._ends[units], "runs past its end")
        self._next[units] += sizes
        return starts

    def check(self, units: np.ndarray, faulty: np.ndarray, problem: str) -> None:
        if faulty.any():
            unit = int(units[np.argmax(faulty)])
            self._cursor.offset = min(int(self._next[unit]), len(self._cursor.data))
            raise self._cursor.error(f"unit {self._names[unit]} {problem}")

    def at(self, offsets: np.ndarray, dtype: str) -> np.ndarray:
        data = self._cursor.data
        count = len(data) - np.dtype(dtype).itemsize + 1
        return np.ndarray((count,), dtype, data, strides=(1,))[offsets]


def _chip_names(cursor: Cursor) -> tuple[str, ...]:
    cursor.counted_bytes("the file's identifier")
    cursor.skip(32, "the checksum")
    (count,) = cursor.numbers("B", "the chip's names")
    return tuple(cursor.counted_bytes("a chip's name").decode("latin-1") for _ in range(count))


def _names(padded: np.ndarray) -> pl.Series:
    names = [name.partition(b"\0")[0].decode("latin-1") for name in padded.tolist()]
    return pl.Series("name", names, pl.String)
