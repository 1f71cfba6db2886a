"""One function over a stream of jobs: in this process, in local processes, or on Dask."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from importlib import import_module
from itertools import chain, islice
from typing import TypeVar

import polars as pl

from karyoseg.errors import KaryosegError

Job = TypeVar("Job")
Result = TypeVar("Result")

# Starting a process takes about as long as this many samples do.
_JOBS_WORTH_PROCESSES = 6
_CONNECT_SECONDS = 15
_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")


def worker_count(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise KaryosegError(f"--jobs must be 1 or more, not {jobs}.")
    # polars counts the cores that a container or batch system really allows.
    return jobs or pl.thread_pool_size()


def map_on_threads(
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Iterator[Result]:
    """For work that is mostly kernels, which release the GIL."""
    with ThreadPoolExecutor(workers) as pool:
        yield from _bounded_map(pool, function, jobs, lambda: workers)


def map_on_processes(
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Iterator[Result]:
    jobs = iter(jobs)
    first = list(islice(jobs, _JOBS_WORTH_PROCESSES if workers > 1 else 0))
    if len(first) < _JOBS_WORTH_PROCESSES:
        yield from map(function, chain(first, jobs))
        return

    import loky

    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        # While the workers import, one job runs here, so that kernels compile once and not in each.
        for _ in range(workers):
            pool.submit(_import, function.__module__)
        yield function(first.pop())
        yield from _bounded_map(pool, function, chain(_drain(first), jobs), lambda: workers)
    except BrokenExecutor:
        raise KaryosegError(
            "A worker process died, most likely for lack of memory. Run the same command with "
            "fewer --jobs: finished samples are kept."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def map_on_cluster(
    function: Callable[[Job], Result], jobs: Iterable[Job], scheduler: str
) -> Iterator[Result]:
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError:
        raise KaryosegError("--scheduler needs Dask: install the `cluster` extra.") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KaryosegError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start one, or drop --scheduler."
        ) from None
    # Each job carries its sample's probes, so large messages are expected.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"}):
        pool = client.get_executor(pure=False)
        try:
            yield from _bounded_map(pool, function, jobs, lambda: sum(client.nthreads().values()))
        except KilledWorker:
            raise KaryosegError(
                "Workers keep dying on one sample, most likely for lack of memory. Give them more "
                "and run the same command: finished samples are kept."
            ) from None


def _bounded_map(
    pool: Executor,
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    workers: Callable[[], int],
) -> Iterator[Result]:
    """Results as they finish, reading only so far ahead that no worker waits."""
    running: set[Future[Result]] = set()
    for job in jobs:
        running.add(pool.submit(function, job))
        full = len(running) > 2 * max(workers(), 1)
        done, running = wait(running, None if full else 0, FIRST_COMPLETED)
        yield from (future.result() for future in done)
    while running:
        done, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in done)


def _drain(items: list[Job]) -> Iterator[Job]:
    while items:
        yield items.pop()


def _import(module: str) -> None:
    import_module(module)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=exit_with_parent, daemon=True).start()
