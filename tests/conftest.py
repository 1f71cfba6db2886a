import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared/data"


@pytest.fixture(scope="session")
def shared():
    """The folder of real public files, which is not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("the public data in ../shared/data is absent")
    return SHARED / "files"


@pytest.fixture(scope="session")
def karyoseg_command():
    """Run the command in a process of its own, as a user does."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "karyoseg", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
