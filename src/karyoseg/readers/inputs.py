"""The files to read: those named, and those in the named folders."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from karyoseg.errors import KaryosegError
from karyoseg.readers.ascat import find_pairs
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.source import visible_entries
from karyoseg.wording import listed

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Input:
    """One file, or a table of log ratios with its table of B-allele frequencies."""

    path: Path
    baf_path: Path | None = None
    from_folder: bool = False


def find_inputs(inputs: Sequence[Path], options: ReadOptions) -> list[Input]:
    """In the order given, and by name within a folder. A file given twice counts once."""
    annotation = {path.resolve() for path in (options.probes, options.cdf) if path is not None}
    files: dict[Path, Input] = {}
    for given in map(Path, inputs):
        if not given.exists():
            raise KaryosegError(f"{given}: there is no such file or folder.")
        if not given.is_dir():
            files[given.resolve()] = Input(given)
            continue
        visible = visible_entries(given)
        if folders := [path.name for path in visible if path.is_dir()]:
            log.warning("Passed over the folders in %s: %s.", given, listed(folders))
        for path in visible:
            if not path.is_dir() and path.resolve() not in annotation:
                files.setdefault(path.resolve(), Input(path, from_folder=True))
    pairs = find_pairs([item.path for item in files.values()], options)
    paired = set(pairs.values())
    return [
        Input(item.path, pairs.get(item.path), item.from_folder)
        for item in files.values()
        if item.path not in paired
    ]
