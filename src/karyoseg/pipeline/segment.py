"""Segmentation alone, from files to SEG."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from karyoseg.pipeline.executors import map_on_threads, worker_count
from karyoseg.pipeline.inputs import Paths, Sample, SampleStream
from karyoseg.pipeline.options import INPUT_GROUPS, Settings
from karyoseg.pipeline.outcome import Failure, Progress, in_natural_order, require_results
from karyoseg.segmentation.api import segment_profile
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.writers.destination import output_file
from karyoseg.writers.seg import write_seg


def segment_files(
    inputs: Paths, output: Path, *, jobs: int | None = None, **options: Any
) -> tuple[pl.DataFrame, list[Failure]]:
    settings = Settings.of(options, *INPUT_GROUPS, SegmentOptions)
    stream, workers = SampleStream(inputs, settings), worker_count(jobs)

    def segment(sample: Sample) -> pl.DataFrame | Failure:
        try:
            return segment_profile(sample.profile, settings.segment, sample.genome).segments()
        except Exception as error:
            return Failure.of(sample.profile.name, error)

    def segment_all(samples: Iterable[Sample]) -> dict[str, pl.DataFrame]:
        tables, progress = {}, Progress()
        for result in map_on_threads(segment, samples, workers):
            if isinstance(result, Failure):
                stream.failures.append(result)
            else:
                tables[result["sample"][0]] = result
                progress.finished(result["sample"][0])
        return tables

    with output_file(output) as scratch:
        tables = stream.on_one_build(segment_all)
        require_results(len(tables), stream.failures)
        segments = pl.concat(tables[name] for name in in_natural_order(tables))
        write_seg(segments, scratch)
    return segments, stream.failures
