"""`karyoseg cohort`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from karyoseg.cli import common
from karyoseg.cohort.options import CohortFiles, CohortOptions
from karyoseg.pipeline.options import keywords
from karyoseg.wording import counted

if TYPE_CHECKING:
    from karyoseg.pipeline.cohort import Cohort

_SIGNIFICANT = 0.05
_PEAKS_SHOWN = 8


def cohort(
    inputs: list[Path],
    /,
    *,
    output: common.Output,
    jobs: int | None = None,
    files: Annotated[CohortFiles | None, Parameter(name="*", group="Samples and genome")] = None,
    options: Annotated[CohortOptions | None, Parameter(name="*", group="Thresholds")] = None,
) -> None:
    """Find recurrent changes in many samples, and compare groups.

    Parameters
    ----------
    inputs
        SEG files from any tool, folders that `karyoseg run` wrote, or folders of either.
    output
        The folder for the results.
    jobs
        Cores to use. All by default.
    """
    common.limit_threads(jobs)
    from karyoseg.pipeline.cohort import analyse_cohort

    result = analyse_cohort(inputs, output, **keywords(files, options))
    first = "peaks.tsv" if files and files.no_report else "report.html"
    common.finish(f"{_summary(result)} Start with {output / first}", [])


def _summary(result: "Cohort") -> str:
    peaks = result.peaks.filter(result.peaks["q_value"] < _SIGNIFICANT)
    lines = [_peak_line(peak) for peak in peaks.head(_PEAKS_SHOWN).iter_rows(named=True)]
    arms = [
        sign + arm
        for sign, direction in (("+", "gain"), ("-", "loss"))
        for arm in result.arms.filter(result.arms[f"{direction}_q_value"] < _SIGNIFICANT)["arm"]
    ]
    if arms:
        lines.append(f"  arms: {' '.join(arms)}")
    if result.genome.bands.is_empty():
        lines.append("Without --genome there are no bands, and arms are inferred from the data.")
    found = [counted(peaks.height, "focal peak"), counted(len(arms), "arm-level event")]
    if result.groups.height:
        differing = (result.groups["q_value"] < _SIGNIFICANT).sum()
        found.append(counted(int(differing), "difference") + " between groups")
    samples = counted(result.samples.height, "sample")
    return "\n".join([*lines, f"In {samples}, at q < {_SIGNIFICANT}: {', '.join(found)}."])


def _peak_line(peak: dict) -> str:
    place = f"{peak['chromosome']}:{peak['start']:,}-{peak['end']:,}"
    names = " ".join(filter(None, [place, peak["bands"], peak["nearest_gene"]]))
    evidence = f"{peak['frequency']:.0%} of samples, q {peak['q_value']:.1g}"
    return f"  {peak['direction']} {names}: {evidence}"
