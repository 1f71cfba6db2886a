"""What each column of a table is for. Formats fill one in, and `collect` reads it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from karyoseg.errors import KaryosegError
from karyoseg.readers.options import ChromosomeCodes, Scale
from karyoseg.readers.table import Table


class NotAProfile(KaryosegError):
    """A file of another kind. It is an error when named, and passed over in a folder."""


class Values(NamedTuple):
    """One sample's columns; in a long table, every sample's."""

    sample: str
    ratio: str
    baf: str | None = None
    # The scale that the format or heading states, or else the one that it suggests.
    scale: Scale | None = None
    likely_scale: Scale | None = None


@dataclass(kw_only=True)
class Layout:
    format: str
    table: Table
    values: list[Values]
    sample: str | None = None
    probe: str | None = None
    chromosome: str | None = None
    # A probe with a start and an end lies at its start.
    position: str | None = None
    end: str | None = None
    gc: str | None = None
    zero_based: bool = False
    zero_is_unplaced: bool = False
    build: str | None = None
    # The meaning of chromosomes 24 to 26 in this format, unless the file has a 23.
    codes: ChromosomeCodes | None = None
    unread: list[str] = field(default_factory=list)
    # A column that is not read, and would name the samples if each position came several times.
    possible_sample: str | None = None
    # The format's own check of the rows that each sample had. It may add notes.
    check_rows: Callable[[Mapping[str, int]], None] | None = None
    # Rows that the format itself leaves out, counted by reason as they are read.
    set_aside: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
