"""`karyoseg run`."""

from pathlib import Path
from typing import TYPE_CHECKING

from karyoseg.cli import common
from karyoseg.pipeline.options import keywords
from karyoseg.wording import counted

if TYPE_CHECKING:
    from karyoseg.pipeline.stored import Run

_SAMPLES_SHOWN = 12


def run(
    inputs: list[Path],
    /,
    *,
    output: common.Output,
    jobs: int | None = None,
    scheduler: str | None = None,
    sample: common.Samples = None,
    outputs: common.Outputs = None,
    segmenting: common.Segmenting = None,
    calling: common.Calling = None,
    normalising: common.Normalising = None,
    reading: common.Reading = None,
) -> None:
    """Read, normalise, segment, call, annotate and report.

    Parameters
    ----------
    inputs
        Files or folders, in any mix of formats.
    output
        The folder for the results. A second run replaces them, and computes only what changed.
    jobs
        Cores to use. All by default.
    scheduler
        The address of a Dask scheduler, whose workers then receive the samples.
    """
    common.limit_threads(jobs)
    from karyoseg.pipeline.run import run as run_job

    options = keywords(sample, outputs, segmenting, calling, normalising, reading)
    result = run_job(inputs, output, jobs=jobs, scheduler=scheduler, **options)
    common.finish(_summary(result), result.failures)


def _summary(result: "Run") -> str:
    rows = result.samples.filter(result.samples["qc"] != "error")
    lines = [_sample_line(row) for row in rows.head(_SAMPLES_SHOWN).iter_rows(named=True)]
    if len(rows) > _SAMPLES_SHOWN:
        lines.append(f"  and {len(rows) - _SAMPLES_SHOWN:,} more")
    if result.genome.bands.is_empty():
        lines.append("No genome build was given or stated, so there are no arms or bands. "
                     "Add --genome for those, and for genes.")  # fmt: skip
    first = "calls.tsv" if result.record["options"]["no_report"] else "report.html"
    passed = (rows["qc"] == "pass").sum()
    lines.append(
        f"Analysed {counted(len(rows), 'sample')}; {passed:,} passed QC. "
        f"Start with {result.folder / first}"
    )
    return "\n".join(lines)


def _sample_line(row: dict) -> str:
    facts = [counted(row["gains"], "gain"), counted(row["losses"], "loss", "losses")]
    if row["sex"] != "undetermined":
        facts.append(row["sex"])
    facts += [f"{name} {row[name]:.2f}" for name in ("purity", "ploidy") if row[name] is not None]
    verdict = "" if row["qc"] == "pass" else f"; QC {row['qc']}: {row['qc_reason']}"
    return f"  {row['sample']}: {', '.join(facts)}{verdict}"
