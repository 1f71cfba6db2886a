"""`karyoseg.read` and `karyoseg.segment`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import load_genome
from karyoseg.pipeline.executors import map_on_threads, worker_count
from karyoseg.pipeline.inputs import SampleStream
from karyoseg.pipeline.options import INPUT_GROUPS, Settings
from karyoseg.pipeline.outcome import describe_failures
from karyoseg.profile import Profile
from karyoseg.readers.arrays import profiles_from
from karyoseg.readers.options import ReadOptions
from karyoseg.segmentation.api import segment_profile
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.segmentation.result import Segmentation
from karyoseg.segmentation.track import Floats, Indices


def read(data: Any, *, genome: str | None = None, **options: Any) -> Iterator[Profile]:
    """One profile a sample, from files or folders (read lazily), a data frame or an array.

    The options are those of `karyoseg convert`, with `_` for `-`. A file or sample that cannot be
    read raises a `KaryosegError`.
    """
    if not _is_paths(data):
        return iter(profiles_from(data, Settings.of(options, ReadOptions).read, genome))
    settings = Settings.of(options | {"genome": genome}, *INPUT_GROUPS)
    return _profiles_or_error(SampleStream(data, settings, gc_by_default=False))


def _profiles_or_error(stream: SampleStream) -> Iterator[Profile]:
    for sample in stream:
        if stream.failures:
            break
        yield sample.profile
    if stream.failures:
        raise KaryosegError(describe_failures(stream.failures))


@dataclass(frozen=True)
class Segmentations(Sequence[Segmentation]):
    """The results for the columns of a matrix or the samples of a frame, in their order."""

    results: list[Segmentation]

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, index: Any) -> Any:
        return self.results[index]

    @property
    def fitted(self) -> Floats:
        """Probes by samples."""
        if len({len(result.profile.probes) for result in self}) > 1:
            raise KaryosegError("These samples have different probes. Take `.fitted` from each.")
        return np.stack([result.fitted for result in self]).T

    @property
    def breakpoints(self) -> list[Indices]:
        return [result.breakpoints for result in self]

    def segments(self) -> pl.DataFrame:
        return pl.concat(result.segments() for result in self)

    def to_frame(self) -> pl.DataFrame:
        return pl.concat(result.to_frame() for result in self)


def segment(
    data: Any, *, genome: str | None = None, jobs: int | None = None, **options: Any
) -> Segmentation | Segmentations:
    """Segment a profile, a vector of log2 ratios, a matrix of probes by samples, or a data frame.

    The options are those of `karyoseg segment`, with `_` for `-`. A matrix, or a frame or list of
    several samples, gives `Segmentations`.
    """
    settings = Settings.of(options, SegmentOptions, ReadOptions)
    if _is_paths(data):
        raise KaryosegError("karyoseg.segment takes profiles. Get them with karyoseg.read(path).")
    if isinstance(data, Profile):
        data = [data]
        single = True
    elif isinstance(data, Iterator) or (_is_list(data) and isinstance(data[0], Profile)):
        single = False
    else:
        is_matrix = not hasattr(data, "columns") and np.ndim(data) == 2
        data = profiles_from(data, settings.read, genome)
        single = len(data) == 1 and not is_matrix

    def numbered(job: tuple[int, Profile]) -> tuple[int, Segmentation]:
        index, profile = job
        build = load_genome(genome or profile.probes.build, genes=False)
        return index, segment_profile(profile, settings.segment, build)

    if single:
        return numbered((0, data[0]))[1]
    results = dict(map_on_threads(numbered, enumerate(data), worker_count(jobs)))
    return Segmentations([results[index] for index in range(len(results))])


def _is_list(data: Any) -> bool:
    return isinstance(data, list | tuple) and len(data) > 0


def _is_paths(data: Any) -> bool:
    return isinstance(data[0] if _is_list(data) else data, str | PathLike)
