"""Wall time and peak memory of commands and functions."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

KARYOSEG = (sys.executable, "-m", "karyoseg")
# A measurement is the best of as many runs as fit in this time, up to _MOST_RUNS.
_SECONDS_FOR_REPEATS = 20
_MOST_RUNS = 20

Work = Callable[[], object]


class Cost(NamedTuple):
    seconds: float
    # The peak of the summed resident memory of the command and its workers.
    megabytes: float


def execute(*command: object, **options: object) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(done.stderr)


def race(entries: dict[str, Work], before: Work = lambda: None) -> dict[str, float]:
    """Each entry's best time. They take turns, so that a slow spell of the machine hits all."""
    times: dict[str, list[float]] = {name: [] for name in entries}
    for _ in range(_MOST_RUNS):
        for name, work in entries.items():
            if sum(times[name]) < _SECONDS_FOR_REPEATS:
                before()
                started = time.perf_counter()
                work()
                times[name].append(time.perf_counter() - started)
    return {name: min(taken) for name, taken in times.items()}


def best_seconds(work: Work, before: Work = lambda: None) -> float:
    return race({"only": work}, before)["only"]


def cost(*command: object) -> Cost:
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{command} ended with status {process.returncode}")
    return Cost(time.perf_counter() - started, peak / 1e6)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
