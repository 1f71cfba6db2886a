import subprocess
import sys

import pytest
from profiles import long_table, write_table

from karyoseg.cli.main import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "karyoseg", command, "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert f"karyoseg {command}" in done.stdout and "cyclopts" in imported
    assert not imported & {"numpy", "polars", "numba", "matplotlib"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--genome", "hg99"], "Unknown genome 'hg99'"),
        (["--jobs", "0"], "--jobs must be 1 or more"),
        (["--samples", "absent.tsv"], "--samples absent.tsv: there is no such file"),
        (["--p-value", "0.01"], "Add --method faseg"),
        (["absent.tsv"], "absent.tsv: there is no such file"),
    ],
)
def test_a_bad_option_gets_one_line(tmp_path, karyoseg_command, options, message):
    table = write_table(tmp_path / "in.tsv", long_table(["a"]))
    done = karyoseg_command("run", table, *options, "-o", tmp_path / "out", status=1)
    assert message in done.stderr and len(done.stderr.splitlines()) == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", ["segment", "convert"])
def test_the_input_is_never_overwritten(tmp_path, karyoseg_command, command):
    table = write_table(tmp_path / "in.tsv", long_table(["a"]))
    before = table.read_bytes()
    assert "did not write it" in karyoseg_command(command, table, "-o", table, status=1).stderr
    assert table.read_bytes() == before
