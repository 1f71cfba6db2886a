import os
import subprocess
import sys

PROGRAM = """
import logging, sys
import numpy as np
from karyoseg.jit import kernel

logging.basicConfig(level=logging.INFO)

@kernel
def doubled(values):
    result = np.empty(len(values))
    for index in range(len(values)):
        result[index] = 2 * values[index]
    return result

print(doubled(np.ones(3)).sum(), "numba.np.arraymath" in sys.modules)
"""


def test_a_kernel_compiles_once_even_where_its_own_folder_cannot_be_written(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "__pycache__").touch()  # stops root too, which permissions would not
    home = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home/cache")}
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | home
    command = [sys.executable, tmp_path / "program.py"]
    first, second = (
        subprocess.run(command, env=environment, capture_output=True, text=True) for _ in range(2)
    )
    assert first.stdout == "6.0 True\n" and "Compiling" in first.stderr
    assert second.stdout == "6.0 False\n" and second.stderr == ""
