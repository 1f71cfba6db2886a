"""Digests of everything that a result depends on, so that a stale one is never served."""

from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import xxhash

from karyoseg.writers.destination import file_digest

_PACKAGE = Path(__file__).parents[1]
# Where a sample was read from, and what its probes are called, changes no result.
_IGNORED_FIELDS = ("source", "files", "names")


def fingerprint(*values: object) -> str:
    """A digest of the values' content; a path stands for its file's bytes."""
    digest = xxhash.xxh3_128()
    for value in values:
        if is_dataclass(value):
            used = (field.name for field in fields(value) if field.name not in _IGNORED_FIELDS)
            text = fingerprint(*(getattr(value, name) for name in used))
        elif isinstance(value, np.ndarray):
            text = xxhash.xxh3_128_hexdigest(np.ascontiguousarray(value).data)
        elif isinstance(value, pl.DataFrame):
            text = value.write_csv()
        elif isinstance(value, Path):
            text = file_digest(value)
        else:
            text = repr(value)
        digest.update(f"{len(text)}:{text}".encode())
    return digest.hexdigest()


@cache
def code_fingerprint() -> str:
    """Tells installations apart even when their version numbers agree."""
    return fingerprint(*sorted(_PACKAGE.rglob("*.py")))
