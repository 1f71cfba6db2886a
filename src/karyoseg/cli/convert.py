"""`karyoseg convert`."""

from pathlib import Path

from karyoseg.cli import common
from karyoseg.pipeline.options import keywords
from karyoseg.wording import counted


def convert(
    inputs: list[Path],
    /,
    *,
    output: common.Output,
    sample: common.Samples = None,
    normalising: common.Normalising = None,
    reading: common.Reading = None,
) -> None:
    """Write what was read, uncentred, as `sample chromosome position log2` and any `baf`.

    Parameters
    ----------
    inputs
        Files or folders, in any mix of formats.
    output
        The tab-separated file to write.
    """
    from karyoseg.pipeline.convert import convert as convert_files

    count, failures = convert_files(inputs, output, **keywords(sample, normalising, reading))
    common.finish(f"Wrote {counted(count, 'sample')} to {output}", failures)
