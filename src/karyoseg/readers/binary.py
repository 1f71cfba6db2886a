"""Bounds-checked reading of binary files."""

import struct
from pathlib import Path
from typing import Any, Literal

import numpy as np

from karyoseg.errors import KaryosegError


class Cursor:
    """A place in a file's bytes. Nothing is read or allocated that the file does not hold.

    Each method takes `what` is being read, for the message.
    """

    def __init__(self, data: bytes, path: Path, order: Literal["<", ">"]) -> None:
        self.data = data
        self.path = path
        self.order = order
        self.offset = 0

    def error(self, problem: str) -> KaryosegError:
        return KaryosegError(
            f"{self.path}, byte {self.offset:,}: {problem}. The file is truncated or corrupt; "
            "copy or export it again."
        )

    def require(self, size: int, what: str) -> None:
        left = len(self.data) - self.offset
        if not 0 <= size <= left:
            raise self.error(f"{what} would take {size:,} bytes, and {left:,} are left")

    def skip(self, size: int, what: str) -> None:
        self.require(size, what)
        self.offset += size

    def advance_to(self, offset: int, what: str) -> None:
        """Follow a stored offset. Only forwards, so that a damaged file cannot loop."""
        if not self.offset <= offset <= len(self.data):
            raise self.error(f"{what} is said to start at byte {offset:,} of {len(self.data):,}")
        self.offset = offset

    def take(self, size: int, what: str) -> bytes:
        self.skip(size, what)
        return self.data[self.offset - size : self.offset]

    def numbers(self, codes: str, what: str) -> tuple[Any, ...]:
        """The values of a `struct` format."""
        layout = struct.Struct(self.order + codes)
        return layout.unpack(self.take(layout.size, what))

    def count(self, what: str, least_bytes_each: int = 1) -> int:
        """A 32-bit count of items that must fit in the rest of the file."""
        (count,) = self.numbers("I", what)
        self.require(count * least_bytes_each, what)
        return count

    def counted_bytes(self, what: str) -> bytes:
        return self.take(self.count(what), what)

    def array(self, dtype: np.dtype | str, count: int, what: str) -> np.ndarray:
        """A read-only view of the next `count` items; `dtype` states its own byte order."""
        start = self.offset
        self.skip(count * np.dtype(dtype).itemsize, what)
        return np.frombuffer(self.data, dtype, count, start)
