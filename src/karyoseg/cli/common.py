"""What the commands share: option groups, and how a job ends."""

import os
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from karyoseg.calling.options import CallOptions
from karyoseg.normalisation.options import NormaliseOptions
from karyoseg.pipeline.options import OutputOptions, SampleOptions
from karyoseg.pipeline.outcome import Failure, describe_failures
from karyoseg.readers.options import ReadOptions
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.wording import counted

SOME_SAMPLES_FAILED = 3


def _panel(title: str) -> Parameter:
    return Parameter(name="*", group=Group.create_ordered(title))


Output = Annotated[Path, Parameter(name=["--output", "-o"])]
Samples = Annotated[SampleOptions | None, _panel("Samples")]
Outputs = Annotated[OutputOptions | None, _panel("Annotation and output")]
Segmenting = Annotated[SegmentOptions | None, _panel("Segmentation")]
Calling = Annotated[CallOptions | None, _panel("Calling")]
Normalising = Annotated[NormaliseOptions | None, _panel("Normalisation")]
Reading = Annotated[ReadOptions | None, _panel("Reading")]


def limit_threads(jobs: int | None) -> None:
    """Make --jobs bind polars too, which reads this when it is imported."""
    if jobs is not None and jobs > 0:
        os.environ["POLARS_MAX_THREADS"] = str(jobs)


def finish(summary: str, failures: list[Failure]) -> None:
    print(summary, file=sys.stderr)
    if failures:
        heading = f"No result for {counted(len(failures), 'sample or file', 'samples or files')}:"
        print(heading, describe_failures(failures), sep="\n", file=sys.stderr)
        sys.exit(SOME_SAMPLES_FAILED)
