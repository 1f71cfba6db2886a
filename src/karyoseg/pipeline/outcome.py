"""Which samples a job finished, which it could not, and what it says meanwhile."""

import logging
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass

from karyoseg.errors import KaryosegError
from karyoseg.wording import counted

log = logging.getLogger(__name__)
_FAILURES_SHOWN = 10
_SECONDS_BETWEEN_LINES = 2


@dataclass(frozen=True)
class Failure:
    """A sample, or a whole file, that has no result."""

    name: str
    reason: str

    @classmethod
    def of(cls, name: str, error: Exception) -> "Failure":
        if isinstance(error, KaryosegError):
            return cls(name, str(error))
        log.debug("%s failed", name, exc_info=error)
        return cls(name, f"karyoseg failed on this sample ({error!r}). Please report it.")


class Progress:
    """A line now and then, which reads as well in a cluster's log as on a terminal."""

    def __init__(self) -> None:
        self._done = 0
        self._last_line = time.monotonic()

    def finished(self, name: str) -> None:
        self._done += 1
        if time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            log.info("Finished %s (%s so far)", name, counted(self._done, "sample"))


def require_results(count: int, failures: list[Failure]) -> None:
    """A job without one result is an error, so that it replaces no earlier output."""
    if count == 0:
        raise KaryosegError(describe_failures(failures) or "The input holds no samples.")


def describe_failures(failures: list[Failure]) -> str:
    lines = list(dict.fromkeys(_naming(failure) for failure in failures))
    if len(lines) > _FAILURES_SHOWN:
        lines[_FAILURES_SHOWN:] = [f"and {len(lines) - _FAILURES_SHOWN:,} more"]
    return "\n".join(lines)


def _naming(failure: Failure) -> str:
    return failure.reason if failure.name in failure.reason else f"{failure.name}: {failure.reason}"


def in_natural_order(names: Iterable[str]) -> list[str]:
    """T2 before T10, so that no output depends on the order of files, rows or workers."""

    def key(name: str) -> tuple[list[tuple[int, str] | str], str]:
        parts = re.split(r"0*([0-9]+)", name.casefold())
        return [(len(part), part) if index % 2 else part for index, part in enumerate(parts)], name

    return sorted(names, key=key)
