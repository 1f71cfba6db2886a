"""What a reader is asked for, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from karyoseg.profile import Profile
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.probes import ProbeTable, read_probe_table
from karyoseg.wording import counted, listed

if TYPE_CHECKING:
    from karyoseg.intensities import Intensities

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """The run's options and build. With `keep_names`, probe maps carry the probes' names."""

    options: ReadOptions = field(default_factory=ReadOptions)
    build: str | None = None
    keep_names: bool = False

    @cached_property
    def probe_table(self) -> ProbeTable | None:
        return None if self.options.probes is None else read_probe_table(self.options.probes)


@dataclass(frozen=True)
class Summary:
    """What was understood of a file. `probes` is the mean for a sample, counts are totals."""

    format: str = "unknown"
    samples: int = 0
    probes: int = 0
    scale: str = ""
    build: str | None = None
    set_aside: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    baf: bool = False
    missing: int = 0

    def __str__(self) -> str:
        samples = counted(self.samples, "sample")
        if self.names:
            samples += f" ({listed(self.names)})"
        facts = [
            self.format,
            f"{samples} of {counted(self.probes, 'probe')}",
            f"scale {self.scale}{', with BAF' if self.baf else ''}",
            f"build {self.build or 'not stated'}",
        ]
        if self.missing:
            facts.append(f"missing values: {self.missing:,}")
        if self.set_aside:
            counts = (f"{count:,} {reason}" for reason, count in self.set_aside.items())
            facts.append(f"rows set aside: {', '.join(counts)}")
        return "; ".join([*facts, *self.notes])


@dataclass(frozen=True)
class Reading:
    """A file that was found sound. Its samples are made as they are asked for."""

    summary: Summary
    samples: "Iterable[Profile | Intensities]"


@dataclass(frozen=True)
class FileContents:
    """One input: its samples, or the reason why it has none."""

    path: Path
    summary: Summary = field(default_factory=Summary)
    samples: "Iterable[Profile | Intensities]" = ()
    error: str | None = None
    # The table of B-allele frequencies that was read with it, in ASCAT's layout.
    baf_path: Path | None = None


class Replay(Generic[T]):
    """An iterable that runs its generator anew for each loop."""

    def __init__(self, generate: Callable[[], Iterator[T]]) -> None:
        self._generate = generate

    def __iter__(self) -> Iterator[T]:
        return self._generate()
