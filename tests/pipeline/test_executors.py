"""Real processes, stopped in the ways that real runs are."""

import resource
import signal
import subprocess
import sys
import time

import pytest
from profiles import long_table, visible_files, write_table

import karyoseg

SAMPLES = 24


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    samples = long_table([f"T{number}" for number in range(SAMPLES)], probes=3000)
    return write_table(tmp_path_factory.mktemp("executors") / "in.tsv", samples)


@pytest.fixture(scope="module")
def undisturbed(table):
    karyoseg.run(table, table.parent / "out", jobs=1)
    return visible_files(table.parent / "out")


def start(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def wait_for_samples(folder, count, process):
    while len(list(folder.glob("store/*.karyoseg"))) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def test_a_stopped_run_resumes_to_the_same_bytes(table, undisturbed, tmp_path, karyoseg_command):
    arguments = "run", table, "-o", tmp_path, "--jobs", 2
    for count, stop in ((3, signal.SIGKILL), (8, signal.SIGINT), (SAMPLES + 1, signal.SIGKILL)):
        process = start("karyoseg", *arguments)
        wait_for_samples(tmp_path, count, process)
        process.send_signal(stop)
        # This returns only when the workers, which share the pipe, are gone too.
        _, said = process.communicate(timeout=120)
        assert process.returncode != 0 and "Traceback" not in said
    assert f"results of {SAMPLES} samples" in karyoseg_command(*arguments).stderr
    assert visible_files(tmp_path) == undisturbed


def test_a_run_that_cannot_write_resumes(table, undisturbed, tmp_path, karyoseg_command):
    largest_bundle = max(len(data) for name, data in undisturbed.items() if "store" in name)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_bundle // 2, largest_bundle // 2))

    arguments = "run", table, "-o", tmp_path, "--jobs", 1
    assert (
        "File too large" in karyoseg_command(*arguments, status=1, preexec_fn=fill_the_disk).stderr
    )
    karyoseg_command(*arguments)
    assert visible_files(tmp_path) == undisturbed


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(table, undisturbed, tmp_path):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **loopback) as cluster:
        address = cluster.scheduler_address
        worker = "distributed.cli.dask_worker", address, "--host", "127.0.0.1", "--nthreads", 2
        worker += "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        workers = [start(*worker) for _ in range(2)]
        try:
            with distributed.Client(address) as client:
                client.wait_for_workers(2, timeout=120)
            process = start("karyoseg", "run", table, "-o", tmp_path, "--scheduler", address)
            wait_for_samples(tmp_path, 4, process)
            workers[0].kill()
            _, said = process.communicate(timeout=240)
        finally:
            for each in workers:
                each.kill()
                each.communicate()
    assert process.returncode == 0, said
    assert visible_files(tmp_path) == undisturbed
