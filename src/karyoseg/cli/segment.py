"""`karyoseg segment`."""

from pathlib import Path

from karyoseg.cli import common
from karyoseg.pipeline.options import keywords
from karyoseg.wording import counted


def segment(
    inputs: list[Path],
    /,
    *,
    output: common.Output,
    jobs: int | None = None,
    sample: common.Samples = None,
    segmenting: common.Segmenting = None,
    normalising: common.Normalising = None,
    reading: common.Reading = None,
) -> None:
    """Segment, and write a SEG file on the input's level.

    Parameters
    ----------
    inputs
        Files or folders, in any mix of formats.
    output
        The SEG file to write.
    jobs
        Cores to use. All by default.
    """
    common.limit_threads(jobs)
    from karyoseg.pipeline.segment import segment_files

    options = keywords(sample, segmenting, normalising, reading)
    segments, failures = segment_files(inputs, output, jobs=jobs, **options)
    samples = counted(segments["sample"].n_unique(), "sample")
    common.finish(f"Wrote {counted(len(segments), 'segment')} of {samples} to {output}", failures)
