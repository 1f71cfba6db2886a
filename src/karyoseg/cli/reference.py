"""`karyoseg reference`."""

from pathlib import Path

from karyoseg.cli import common
from karyoseg.pipeline.options import keywords


def reference(
    normals: list[Path],
    /,
    *,
    output: common.Output,
    genome: str | None = None,
    samples: Path | None = None,
    reading: common.Reading = None,
) -> None:
    """Build a reusable reference, for `--reference`, from normal arrays of one platform.

    Parameters
    ----------
    normals
        Files or folders: raw intensities (CEL, APT summaries, probe-level exports) or ratios.
    output
        The reference file to write.
    genome
        The build of the positions, which places the pseudoautosomal regions.
    samples
        A sheet of `sample` and `sex`. Sexes that it does not state are inferred.
    """
    from karyoseg.pipeline.reference import build_reference, describe

    record = build_reference(normals, output, genome=genome, samples=samples, **keywords(reading))
    common.finish(f"Wrote a reference to {output}: {describe(record)}", [])
