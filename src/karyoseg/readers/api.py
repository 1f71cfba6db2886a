"""Reading the user's inputs: files and folders, in any mix of formats."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import load_genome
from karyoseg.readers import ascat
from karyoseg.readers.contents import FileContents, Request
from karyoseg.readers.inputs import Input, find_inputs
from karyoseg.readers.layout import NotAProfile
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.registry import format_of
from karyoseg.readers.source import Source

__all__ = ["FileContents", "make_request", "read_input", "read_inputs"]

log = logging.getLogger(__name__)


def read_inputs(
    inputs: Sequence[Path],
    options: ReadOptions,
    build: str | None = None,
    *,
    keep_names: bool = False,
) -> Iterator[FileContents]:
    """Each file's contents, read when its turn comes. A bad file is an entry with an error."""
    request = make_request(options, build, keep_names=keep_names)
    found = False
    for item in find_inputs(inputs, options):
        if contents := read_input(item, request):
            found = True
            yield contents
    if not found:
        raise KaryosegError(f"No file in {', '.join(map(str, inputs))} holds a profile.")


def make_request(options: ReadOptions, build: str | None, *, keep_names: bool = False) -> Request:
    """A fault in the build or in `--probes` is raised here, once, and not for each file."""
    request = Request(options, load_genome(build, genes=False).build, keep_names)
    _ = request.probe_table
    return request


def read_input(item: Input, request: Request) -> FileContents | None:
    """None for a file that lies in a given folder and is no profile."""
    options = request.options
    try:
        source = Source(item.path, options.worksheet)
        if item.baf_path is not None:
            reading = ascat.read_pair(source, Source(item.baf_path, options.worksheet), request)
        else:
            reading = format_of(source, options.format).read(source, request)
    except KaryosegError as error:
        if item.from_folder and isinstance(error, NotAProfile):
            log.warning("Passed over %s", str(error).partition(". ")[0].rstrip(".") + ".")
            return None
        return FileContents(item.path, error=str(error), baf_path=item.baf_path)
    except OSError as error:
        reason = f"{error.filename or item.path}: {error.strerror or error}."
        return FileContents(item.path, error=reason, baf_path=item.baf_path)
    return FileContents(item.path, reading.summary, reading.samples, baf_path=item.baf_path)
