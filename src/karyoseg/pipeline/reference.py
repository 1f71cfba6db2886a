"""Build a reference from files of normal arrays."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from karyoseg.errors import KaryosegError
from karyoseg.normalisation.building import make_reference
from karyoseg.normalisation.panel import Sample
from karyoseg.normalisation.reference import Record
from karyoseg.pipeline.inputs import Paths, existing_paths
from karyoseg.pipeline.options import option_groups
from karyoseg.pipeline.pairing import pair_arrays
from karyoseg.profile import SampleFacts
from karyoseg.readers.api import read_inputs
from karyoseg.readers.contents import FileContents
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.sheet import read_sheet
from karyoseg.wording import counted, listed
from karyoseg.writers.destination import output_file

log = logging.getLogger(__name__)


def build_reference(
    normals: Paths,
    output: Path | str,
    *,
    genome: str | None = None,
    samples: Path | str | None = None,
    **options: Any,
) -> Record:
    """Write a reference for `reference=`, and return the record of what it was built from.

    `samples` is a sheet with the normals' sexes; the other options are those of reading.
    """
    reading = option_groups(options, ReadOptions)[0]
    sheet = read_sheet(Path(samples)) if samples else {}
    sexes = {name: facts.sex for name, facts in sheet.items() if facts.sex}
    files = read_inputs(existing_paths(normals), reading, genome, keep_names=True)
    with output_file(Path(output)) as path:
        reference = make_reference(_normals(files, sheet), sexes)
        reference.save(path)
    _report(reference.record)
    return reference.record


def describe(record: Record) -> str:
    sexes = Counter(normal.sex or "of unknown sex" for normal in record.used)
    counts = ", ".join(f"{count:,} {sex}" for sex, count in sorted(sexes.items()))
    return f"{record.kind} of {counted(len(record.used), 'normal')} ({counts})"


def _normals(files: Iterator[FileContents], sheet: dict[str, SampleFacts]) -> Iterator[Sample]:
    """Samples that the sheet pairs with a normal are no normals themselves."""
    for arrays in pair_arrays(map(_sound, files), sheet):
        if arrays.facts.normal:
            log.info("Left out %s, which the sample sheet pairs with a normal", arrays.name)
        elif len(arrays.chips) > 1:
            raise KaryosegError(
                f"{arrays.name} has {len(arrays.chips)} chips in the input. Build a reference for "
                "each kind of chip."
            )
        else:
            yield arrays.chips[0]


def _sound(file: FileContents) -> FileContents:
    """A reference is used for long, so none is built from part of what was asked for."""
    if file.error:
        raise KaryosegError(file.error)
    log.info("Read %s: %s", file.path, file.summary)
    return file


def _report(record: Record) -> None:
    for normal in record.normals:
        if normal.rejected:
            log.warning("Screened out %s: %s", normal.name, normal.rejected)
    sexes = {normal.sex for normal in record.used}
    if guessed := [normal.name for normal in record.used if normal.sex and not normal.sex_stated]:
        log.info("Inferred the sex of %s; a --samples sheet can state it", listed(guessed))
    if "male" not in sexes and "Y" in record.chromosomes:
        fate = "left out" if record.kind == "intensities" else "left at its own level"
        log.warning("No normal is male, so Y will be %s", fate)
    if sexes == {"male"}:
        fate = "taken from a typical array" if record.kind == "intensities" else "the input's"
        log.warning("No normal is female, so the level of two copies of X will be %s", fate)
