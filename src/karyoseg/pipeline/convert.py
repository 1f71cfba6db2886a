"""What was read, as one long table."""

import pickle
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from karyoseg.pipeline.inputs import Paths, Sample, SampleStream
from karyoseg.pipeline.options import INPUT_GROUPS, Settings
from karyoseg.pipeline.outcome import Failure, require_results
from karyoseg.writers.destination import output_file


def convert(inputs: Paths, output: Path, **options: Any) -> tuple[int, list[Failure]]:
    """The number of samples written, and the failures."""
    stream = SampleStream(inputs, Settings.of(options, *INPUT_GROUPS), gc_by_default=False)
    with output_file(output) as scratch:
        count = stream.on_one_build(lambda samples: _write_long_table(samples, scratch))
        require_results(count, stream.failures)
    return count, stream.failures


def _write_long_table(samples: Iterable[Sample], path: Path) -> int:
    """The samples wait on disk, as only the last tells whether a BAF column is needed."""
    count, any_baf = 0, False
    with tempfile.TemporaryFile() as waiting, path.open("wb") as table:
        for sample in samples:
            pickle.dump(sample.profile, waiting, pickle.HIGHEST_PROTOCOL)
            count, any_baf = count + 1, any_baf or sample.profile.baf is not None
        waiting.seek(0)
        for index in range(count):
            frame = pickle.load(waiting).to_frame()
            if any_baf and "baf" not in frame:
                frame = frame.with_columns(baf=pl.lit(None, pl.Float32))
            frame.write_csv(table, separator="\t", include_header=index == 0)
    return count
