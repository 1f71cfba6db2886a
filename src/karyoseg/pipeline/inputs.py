"""From the user's files to profiles that are ready to segment, one at a time."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TypeVar

import numpy as np

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome, load_genome
from karyoseg.intensities import Intensities
from karyoseg.normalisation.api import Normaliser
from karyoseg.pipeline.annotation import resolve_genome
from karyoseg.pipeline.options import Settings
from karyoseg.pipeline.outcome import Failure
from karyoseg.pipeline.pairing import Array, SampleArrays, pair_arrays
from karyoseg.profile import Profile, SampleFacts
from karyoseg.readers.api import read_inputs
from karyoseg.readers.bed import read_regions
from karyoseg.readers.chips import combine_chips
from karyoseg.readers.contents import FileContents
from karyoseg.readers.sheet import read_sheet

log = logging.getLogger(__name__)
Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Sample:
    profile: Profile
    normal: Profile | None
    facts: SampleFacts
    # Without genes, which no step on a single sample needs.
    genome: Genome
    normalisation: str


class SampleStream:
    """The samples of a job. Files and samples that cannot be used collect in `failures`."""

    def __init__(self, inputs: Paths, settings: Settings, *, gc_by_default: bool = True) -> None:
        self.paths = existing_paths(inputs)
        self.settings = settings
        self.given_build = load_genome(settings.sample.genome, genes=False).build
        self.files: list[FileContents] = []
        self.failures: list[Failure] = []
        sheet, exclude = settings.sample.samples, settings.sample.exclude
        self._sheet = read_sheet(sheet) if sheet else {}
        self._excluded = read_regions(exclude, self.given_build) if exclude else None
        self._normaliser = Normaliser(settings.normalise, gc_by_default=gc_by_default)
        self._one_build = False
        self._first_file_of: dict[str | None, Path] = {}
        self._genome = cache(
            lambda build: resolve_genome(build, None, settings.output.bands, shipped_genes=False)
        )

    def __iter__(self) -> Iterator[Sample]:
        for arrays in pair_arrays(self._sound_files(), self._sheet):
            if self._serves_only_as_normal(arrays):
                continue
            try:
                yield self._prepare(arrays)
            except KaryosegError as error:
                self.failures.append(Failure(arrays.name, str(error)))

    def on_one_build(self, work: Callable[[Iterable[Sample]], Result]) -> Result:
        """Do the work; start it again if only some files state the build, which all then take."""
        self._one_build = True
        try:
            return work(self)
        except _BuildStated:
            self.given_build, self.files, self.failures = self.build, [], []
            log.info("Reading every file as %s, which some of them state", self.build)
            return work(self)

    @property
    def build(self) -> str | None:
        return self.given_build or next(filter(None, self._first_file_of), None)

    def _sound_files(self) -> Iterator[FileContents]:
        paired = any(facts.normal for facts in self._sheet.values())
        names = paired or self.settings.normalise.reference is not None
        for file in read_inputs(self.paths, self.settings.read, self.given_build, keep_names=names):
            self.files.append(replace(file, samples=()))
            if file.error:
                self.failures.append(Failure(file.path.name, file.error))
                continue
            log.info("Read %s: %s", file.path, file.summary)
            if self._one_build and self.given_build is None:
                self._check_build(file)
            yield file

    def _check_build(self, file: FileContents) -> None:
        self._first_file_of.setdefault(file.summary.build, file.path)
        stated = [f"{path} is {build}" for build, path in self._first_file_of.items() if build]
        if len(stated) > 1:
            raise KaryosegError(f"{' but '.join(stated)}. Run each build's files by themselves.")
        if len(self._first_file_of) > 1:
            raise _BuildStated

    def _serves_only_as_normal(self, arrays: SampleArrays) -> bool:
        raw = isinstance(arrays.chips[0], Intensities)
        return raw and arrays.is_normal and self.settings.normalise.reference is None

    def _prepare(self, arrays: SampleArrays) -> Sample:
        name, facts = arrays.name, arrays.facts
        if len(arrays.chips) < len(facts.files):
            raise KaryosegError(
                f"The sample sheet lists {len(facts.files)} chips for {name}, but the input has "
                f"{len(arrays.chips)}. Add the missing file, or remove its row."
            )
        if facts.normal and not arrays.normal_chips:
            raise KaryosegError(
                f"The sample sheet pairs {name} with the normal {facts.normal!r}, which is not "
                "in the input. Add its file, or empty that cell."
            )
        genome = self._genome(self.given_build or arrays.chips[0].probes.build)
        chips = [
            self._normaliser.explain(chip, _same_chip(chip, arrays.normal_chips), facts, genome)
            for chip in arrays.chips
        ]
        profile = self._joined(name, [chip.profile for chip in chips])
        if not np.isfinite(profile.log2).any():
            raise KaryosegError(f"{profile.source}: {name} has no values. Export it again.")
        normals = [chip.normal for chip in chips if chip.normal is not None]
        normal = self._joined(normals[0].name, normals) if normals else None
        return Sample(profile, normal, facts, genome, chips[0].steps)

    def _joined(self, name: str, chips: list[Profile]) -> Profile:
        profile = chips[0] if len(chips) == 1 else combine_chips(name, chips)
        if self._excluded is None:
            return profile
        return profile.filter(~profile.probes.within(self._excluded))


class _BuildStated(Exception):
    pass


def _same_chip(chip: Array, candidates: list[Array]) -> Array | None:
    if len(candidates) < 2:
        return next(iter(candidates), None)
    return max(
        candidates, key=lambda other: np.isin(chip.probes.positions, other.probes.positions).sum()
    )


def existing_paths(inputs: Paths) -> list[Path]:
    paths = [Path(inputs)] if isinstance(inputs, str | PathLike) else list(map(Path, inputs))
    if not paths:
        raise KaryosegError("Name at least one input file or folder.")
    for path in paths:
        if not path.exists():
            raise KaryosegError(f"{path}: there is no such file or folder. Check the path.")
    return paths
