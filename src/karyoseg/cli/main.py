"""The `karyoseg` command: dispatch, logging, and errors as single messages."""

import atexit
import gc
import logging
import os
import signal
import sys

from cyclopts import App, Parameter

from karyoseg.errors import KaryosegError
from karyoseg.version import __version__

COMMANDS = {
    "run": "The whole job: read, normalise, segment, call, annotate and report.",
    "segment": "Segment, and write a SEG file.",
    "convert": "Write what was read as one long table.",
    "reference": "Build a reusable reference from normal arrays.",
    "cohort": "Find recurrent changes in many samples, and compare groups.",
    "plot": "Draw figures from a finished run.",
    "simulate": "Generate profiles with known truth.",
    "evaluate": "Score any tool's SEG file against known truth.",
}

app = App(
    name="karyoseg",
    help="Find DNA copy-number gains and losses in SNP-array and array-CGH data.",
    version=__version__,
    default_parameter=Parameter(negative=()),
)
for order, (name, summary) in enumerate(COMMANDS.items()):
    app.command(f"karyoseg.cli.{name}:{name}", name=name, help=summary, sort_key=order)


def main(arguments: list[str] | None = None) -> None:
    _start_and_stop_quickly()
    logger = logging.getLogger("karyoseg")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
    # A batch system stops a job with SIGTERM: unwind, so that scratch files go.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.unraisablehook = _unless_interrupt
    try:
        app(arguments)
    except KaryosegError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}. Earlier results are unchanged.")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer --jobs, or a machine with more.")


def _start_and_stop_quickly() -> None:
    """Imports make many objects and no garbage, and no job here gains from threads in BLAS."""
    gc.set_threshold(100_000, 5, 5)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _unless_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """polars and Python each raise one Ctrl-C, and the second may land in a finaliser."""
    if unraisable.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(unraisable)
