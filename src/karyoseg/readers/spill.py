"""Columns kept in an anonymous temporary file, so that memory does not grow with the input."""

import tempfile
import threading
import weakref
from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import DTypeLike

from karyoseg.errors import KaryosegError

_IN_MEMORY_BYTES = 4 << 20


class Spill:
    """Groups of rows with the same columns: appended in pieces, read back a column at a time."""

    def __init__(self, dtypes: Sequence[DTypeLike]) -> None:
        self._dtypes = [np.dtype(dtype) for dtype in dtypes]
        self._bytes_before = np.cumsum([0, *(dtype.itemsize for dtype in self._dtypes)]).tolist()
        # For each group, the offset and the rows of each piece, in turn.
        self._pieces: dict[Hashable, array[int]] = defaultdict(lambda: array("q"))
        self.rows: dict[Hashable, int] = defaultdict(int)
        self._size = 0
        self._lock = threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def append(self, group: Hashable, columns: Sequence[np.ndarray]) -> None:
        """Add rows to a group. Each row of a two-dimensional array stands for a column."""
        rows = columns[0].shape[-1]
        self._pieces[group].extend((self._size, rows))
        self.rows[group] += rows
        self._file.seek(self._size)
        try:
            for column in columns:
                self._file.write(np.ravel(column).data)
            self._file.flush()
        except OSError as error:
            raise KaryosegError(
                f"The values read so far cannot be kept in {tempfile.gettempdir()} "
                f"({error.strerror}). Free some space there, or set TMPDIR to another folder."
            ) from error
        self._size += rows * self._bytes_before[-1]

    def read(self, group: Hashable, column: int) -> np.ndarray:
        values = np.empty(self.rows[group], self._dtypes[column])
        pieces, done = self._pieces[group], 0
        with self._lock:
            for offset, rows in zip(pieces[::2], pieces[1::2], strict=True):
                self._file.seek(offset + rows * self._bytes_before[column])
                self._file.readinto(values[done : done + rows].data)
                done += rows
        return values
