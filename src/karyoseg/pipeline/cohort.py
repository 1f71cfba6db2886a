"""The cohort job: from runs and SEG files to a folder of tables, figures and a report."""

import json
import logging
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from karyoseg.cohort.api import analyse
from karyoseg.cohort.options import CohortFiles, CohortOptions
from karyoseg.cohort.tables import CohortResult
from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.pipeline.bundles import Store, pack
from karyoseg.pipeline.cohort_inputs import CohortInputs
from karyoseg.pipeline.inputs import Paths, existing_paths
from karyoseg.pipeline.options import keywords, option_groups
from karyoseg.pipeline.stored import RECORD, check_version, sorted_by_sample
from karyoseg.version import __version__
from karyoseg.writers.destination import file_digest, output_folder
from karyoseg.writers.gene_tables import write_gene_tables
from karyoseg.writers.tables import write_table

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
COHORT_RECORD = "cohort.json"
_STORE_KEY = "cohort"
_TABLES = ("peaks", "arms", "events", "frequencies", "samples")
_TABLES_IF_ANY = ("gene_frequencies", "groups", "group_frequencies")


@dataclass(frozen=True, kw_only=True)
class Cohort(CohortResult):
    """A cohort's tables, with the genome that they are on and the folder that holds them."""

    genome: Genome
    folder: Path | None


def analyse_cohort(
    inputs: Paths, output: str | PathLike[str] | None = None, **options: Any
) -> Cohort:
    """Analyse runs and SEG files as `karyoseg cohort` does; without `output`, write nothing.

    The options are the command's, with `_` for `-`.
    """
    files, settings = option_groups(options, CohortFiles, CohortOptions)
    folder = None if output is None else Path(output)
    if folder and (folder / RECORD).exists():
        raise KaryosegError(
            f"{folder} holds a run, whose tables and report the cohort's would replace. Use "
            f"another -o, such as {folder / 'cohort'}."
        )
    read = CohortInputs(existing_paths(inputs), files, settings)
    for note in read.levels.notes:
        log.info(note)
    tables = analyse(read.levels, read.genome, read.facts, settings, read.ruler)
    result = Cohort(**vars(_in_natural_order(tables)), genome=read.genome, folder=folder)
    if folder:
        with output_folder(folder, "cohort", [f"{name}.tsv" for name in _TABLES]) as scratch:
            _write_tables(scratch, result)
            _write_record(scratch, result, read.paths, keywords(files, settings))
            if not files.no_report:
                _write_report(scratch, result)
    return result


def open_cohort(folder: str | PathLike[str]) -> Cohort:
    """Open the folder that `karyoseg cohort` wrote."""
    path, store = Path(folder) / COHORT_RECORD, Store(Path(folder))
    try:
        record = json.loads(path.read_bytes())
        version, build, notes = int(record["format_version"]), record["genome"], record["notes"]
    except (OSError, ValueError, KeyError, TypeError):
        raise KaryosegError(
            f"{path} is missing or damaged. Name the folder that `karyoseg cohort` wrote."
        ) from None
    check_version(folder, version, FORMAT_VERSION)
    names = [field.name for field in fields(CohortResult) if field.name != "notes"]
    genome = Genome(build, store.frame(_STORE_KEY, "bands"), store.frame(_STORE_KEY, "genes"))
    frames = {name: store.frame(_STORE_KEY, name) for name in names}
    return Cohort(**frames, notes=tuple(notes), genome=genome, folder=Path(folder))


def _in_natural_order(result: CohortResult) -> CohortResult:
    samples, events, segments = map(
        sorted_by_sample, (result.samples, result.events, result.segments)
    )
    return replace(result, samples=samples, events=events, segments=segments)


def _write_tables(folder: Path, result: Cohort) -> None:
    for name in _TABLES + _TABLES_IF_ANY:
        if (table := getattr(result, name)).height or name in _TABLES:
            write_table(table, folder / f"{name}.tsv")
    write_gene_tables(folder, result.segments, result.genome)


def _write_record(folder: Path, result: Cohort, inputs: list[Path], options: dict) -> None:
    read = [path / RECORD if path.is_dir() else path for path in inputs]
    read += [value for value in options.values() if isinstance(value, Path)]
    record = {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "genome": result.genome.build,
        "inputs": inputs,
        "options": options,
        "xxh128": {str(path): file_digest(path) for path in read},
        "notes": result.notes,
    }
    (folder / COHORT_RECORD).write_text(json.dumps(record, indent=2, default=str) + "\n", "utf-8")
    parts = vars(result) | vars(result.genome)
    frames = {name: part for name, part in parts.items() if isinstance(part, pl.DataFrame)}
    Store(folder).add(_STORE_KEY, pack(frames))


def _write_report(folder: Path, result: Cohort) -> None:
    from karyoseg.plots.cohort import write_frequency_plot  # matplotlib is slow to import
    from karyoseg.plots.heatmap import write_heatmap
    from karyoseg.report.cohort import write_cohort_report

    plots = folder / "plots"
    plots.mkdir()
    write_frequency_plot(plots / "frequencies.png", result.frequencies, result.peaks, result.genome)
    write_heatmap(plots / "heatmap.png", result.segments, result.genome)
    write_cohort_report(folder, result, result.genome)
