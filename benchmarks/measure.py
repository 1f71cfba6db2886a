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
_SECONDS_FOR_REPEATS = 8
_MOST_RUNS = 7


class Cost(NamedTuple):
    seconds: float
    # The peak of the summed resident memory of the command and its workers.
    megabytes: float


def execute(*command: object, **options: object) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(done.stderr)


def best_seconds(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    times: list[float] = []
    while len(times) < _MOST_RUNS and sum(times) < _SECONDS_FOR_REPEATS:
        before()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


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
