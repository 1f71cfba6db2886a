"""The whole job, which can be stopped at any moment and resumed."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from karyoseg.calling.options import CallOptions
from karyoseg.genome.builds import Genome
from karyoseg.pipeline.annotation import resolve_genome
from karyoseg.pipeline.bundles import Store, pack
from karyoseg.pipeline.executors import map_on_cluster, map_on_processes, worker_count
from karyoseg.pipeline.fingerprint import code_fingerprint, fingerprint
from karyoseg.pipeline.inputs import Paths, Sample, SampleStream
from karyoseg.pipeline.options import INPUT_GROUPS, OutputOptions, Settings
from karyoseg.pipeline.outcome import Failure, Progress, in_natural_order, require_results
from karyoseg.pipeline.outputs import MAIN_FILES, write_outputs
from karyoseg.pipeline.sample import METHOD, Recipe, analyse
from karyoseg.pipeline.stored import FORMAT_VERSION, Run
from karyoseg.readers.bed import read_regions
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.version import __version__
from karyoseg.wording import counted
from karyoseg.writers.destination import file_digest, folder_lock, output_folder

log = logging.getLogger(__name__)


def run(
    inputs: Paths,
    output: str | PathLike[str],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Run:
    """Read, normalise, segment, call, annotate and report, as `karyoseg run` does.

    The options are the command's, with `_` for `-`. Samples that could not be analysed are in the
    result's `failures`; if none could be, the reason is raised as a `KaryosegError`.
    """
    settings = Settings.of(options, *INPUT_GROUPS, SegmentOptions, CallOptions, OutputOptions)
    stream, folder = SampleStream(inputs, settings), Path(output)
    genome = _genome(stream)  # a bad gene file should not wait for the last sample
    analysis = _Analysis(settings, Store(folder), worker_count(jobs), scheduler)
    with folder_lock(folder, "run"):
        with output_folder(folder, "run", MAIN_FILES) as scratch:
            samples, failures = stream.on_one_build(analysis.of)
            failures = sorted(stream.failures + failures, key=lambda failure: failure.name)
            require_results(len(samples), failures)
            if genome.build != stream.build:
                genome = _genome(stream)
            annotation = fingerprint(genome)
            analysis.store.add(annotation, pack({"bands": genome.bands, "genes": genome.genes}))
            result = Run(folder, _record(stream, annotation, samples, failures))
            write_outputs(scratch, result, settings.output)
        analysis.store.keep_only([annotation, *(sample["key"] for sample in samples.values())])
    return result


class _Analysis:
    """Brings the store up to date with the samples."""

    def __init__(
        self, settings: Settings, store: Store, workers: int, scheduler: str | None
    ) -> None:
        self.store, self.workers, self.scheduler = store, workers, scheduler
        regions = settings.call.regions
        self.recipe = Recipe(
            settings.segment,
            settings.call,
            read_regions(regions, settings.sample.genome) if regions else None,
            settings.output.probabilities,
            not settings.output.no_report,
            code_fingerprint(),
        )

    def of(self, samples: Iterable[Sample]) -> tuple[dict[str, dict], list[Failure]]:
        """Each finished sample's entry in run.json, and the failures."""
        entries: dict[str, dict] = {}
        failures, progress = [], Progress()
        jobs = self._new_jobs(samples, entries)
        if self.scheduler:
            results = map_on_cluster(analyse, jobs, self.scheduler)
        else:
            results = map_on_processes(analyse, jobs, self.workers)
        for result in results:
            if isinstance(result, Failure):
                failures.append(result)
                del entries[result.name]
            else:
                self.store.add(entries[result.name]["key"], result.bundle)
                progress.finished(result.name)
        for entry in entries.values():
            entry["method"] = json.loads(self.store.read(entry["key"], METHOD))
        return {name: entries[name] for name in in_natural_order(entries)}, failures

    def _new_jobs(
        self, samples: Iterable[Sample], entries: dict[str, dict]
    ) -> Iterator[tuple[Sample, Recipe]]:
        recipe, reused = fingerprint(self.recipe), 0
        for sample in samples:
            key = fingerprint(sample, recipe)
            entries[sample.profile.name] = {"key": key, "normalisation": sample.normalisation}
            if self.store.holds(key):
                reused += 1
            else:
                yield sample, self.recipe
        if reused:
            log.info("Reused the stored results of %s", counted(reused, "sample"))


def _genome(stream: SampleStream) -> Genome:
    options = stream.settings.output
    return resolve_genome(stream.build, options.genes, options.bands)


def _record(
    stream: SampleStream, annotation: str, samples: dict[str, dict], failures: list[Failure]
) -> dict[str, Any]:
    """The content of run.json. It has no dates or worker counts, so a repeat gives equal bytes."""
    options = stream.settings.keywords()
    read = [path for file in stream.files for path in (file.path, file.baf_path) if path]
    read += [value for value in options.values() if isinstance(value, Path)]
    record = {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "genome": stream.build,
        "inputs": stream.paths,
        "options": options,
        "xxh128": {str(path): file_digest(path) for path in read if path.is_file()},
        "understood": {str(f.path): asdict(f.summary) for f in stream.files if not f.error},
        "annotation": annotation,
        "samples": samples,
        "failures": list(map(asdict, failures)),
    }
    return json.loads(json.dumps(record, default=str))
