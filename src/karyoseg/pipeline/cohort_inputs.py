"""The runs and SEG files of a cohort, brought onto one genome and one scale."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from karyoseg.cohort.coverage import Ruler
from karyoseg.cohort.levels import Levels, as_log2, levels_from_calls, levels_from_seg
from karyoseg.cohort.options import CohortFiles, CohortOptions
from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome, load_genome
from karyoseg.pipeline.annotation import resolve_genome
from karyoseg.pipeline.stored import RECORD, Run, open_run
from karyoseg.profile import SampleFacts
from karyoseg.readers.bed import read_regions
from karyoseg.readers.numbering import chromosome_column
from karyoseg.readers.probes import read_probe_table
from karyoseg.readers.seg import read_seg, seg_build
from karyoseg.readers.sheet import read_sheet
from karyoseg.readers.stated import agreed_build
from karyoseg.wording import counted, listed

log = logging.getLogger(__name__)

_SEG_SUFFIXES = {".seg", ".cbs", ".cns"}


class CohortInputs:
    """Reads everything at once, so that a bad file stops the job before it starts."""

    def __init__(self, paths: list[Path], files: CohortFiles, options: CohortOptions) -> None:
        found = {found.resolve(): found for path in paths for found in _runs_and_files(path)}
        self.paths = sorted(found.values())
        self._runs = [open_run(path) for path in self.paths if path.is_dir()]
        self._seg_paths = [path for path in self.paths if not path.is_dir()]
        self._source_of: dict[str, Path] = {}
        self.genome = self._agreed_genome(files)
        sheet = read_sheet(files.samples) if files.samples else {}
        parts = [self._run_levels(run, options) for run in self._runs]
        if self._seg_paths:
            parts.append(self._seg_levels(sheet, files, options))
        self.levels = _joined(parts)
        self.facts = self._facts(sheet, files.samples)
        self.ruler = Ruler(
            read_regions(files.exclude, self.genome.build) if files.exclude else None,
            self._probe_positions(files.probes) if files.probes else None,
        )

    def _agreed_genome(self, files: CohortFiles) -> Genome:
        """Runs bring their build, and the genes and bands that they were given."""
        build = load_genome(files.genome, genes=False).build
        stated = {run.folder: run.genome.build for run in self._runs}
        for path, own in (stated | {path: seg_build(path) for path in self._seg_paths}).items():
            build = agreed_build(str(path), own, build, "All of a cohort must be on one build.")
        genome = resolve_genome(build, files.genes, files.bands)
        for part in ("genes", "bands"):
            own_file = [run for run in self._runs if run.record["options"].get(part)]
            if own_file and getattr(files, part) is None:
                genome = replace(genome, **{part: getattr(own_file[0].genome, part)})
        return genome

    def _run_levels(self, run: Run, options: CohortOptions) -> Levels:
        self._admit(run.calls, run.folder)
        levels = levels_from_calls(run.calls, options)
        if failed := run.samples.filter(qc="fail")["sample"].to_list():
            levels.notes.append(f"These samples failed QC, and are included: {listed(failed)}.")
        return levels

    def _seg_levels(
        self, sheet: Mapping[str, SampleFacts], files: CohortFiles, options: CohortOptions
    ) -> Levels:
        frames, converted = [], []
        for path in self._seg_paths:
            read = read_seg(
                path, self.genome.build, codes=files.chromosome_codes, keep_missing=True
            )
            self._admit(read, path)
            frames.append(as_log2(read))
            if frames[-1] is not read:
                converted.append(path.name)
        levels = levels_from_seg(pl.concat(frames), self.genome, sheet, options)
        if converted:
            levels.notes.insert(0, f"Read as copy numbers, not log2 ratios: {listed(converted)}.")
        return levels

    def _admit(self, segments: pl.DataFrame, path: Path) -> None:
        names = segments["sample"].unique().sort()
        for name in names:
            if self._source_of.setdefault(name, path) != path:
                raise KaryosegError(
                    f"Sample {name!r} is in both {self._source_of[name]} and {path}. Rename one, "
                    "or leave one of them out."
                )
        ends = segments.group_by("chromosome").agg(pl.max("end")).sort("chromosome")
        for chromosome, end in ends.iter_rows():
            # A segment of one probe is a base wider than the probe.
            if end - 1 > (length := self.genome.lengths.get(chromosome, end)):
                raise KaryosegError(
                    f"{path}: position {end:,} lies past the end of chromosome {chromosome} "
                    f"({length:,}). Check --genome and --bands."
                )
        log.info(
            "Read %s: %s, %s",
            path,
            counted(len(names), "sample"),
            counted(segments.height, "segment"),
        )

    def _facts(self, sheet: dict[str, SampleFacts], path: Path | None) -> dict[str, SampleFacts]:
        """The sheet's groups, and the sex that each run called its samples against."""
        if unmatched := [name for name in sheet if name not in self._source_of]:
            if len(unmatched) == len(sheet):
                raise KaryosegError(
                    f"{path}: none of its names ({listed(sheet)}) is a sample of the input "
                    f"({listed(self._source_of)}). Spell them the same way."
                )
            log.warning("In the sample sheet, but not in the input: %s", listed(unmatched))
        facts = {name: sheet.get(name, SampleFacts()) for name in self._source_of}
        for run in self._runs:
            known = run.samples.filter(pl.col("sex").is_in(["female", "male"]))
            for name, sex in known.select("sample", "sex").iter_rows():
                if facts[name].sex not in (None, sex):
                    log.warning(
                        f"{name} was called as {sex}, and the sheet disagrees. Repeat its run "
                        "with --samples to change the calls."
                    )
                facts[name] = replace(facts[name], sex=sex)
        groups = {fact.group for fact in facts.values()} - {None}
        ungrouped = [name for name, fact in facts.items() if fact.group is None]
        if len(groups) == 1:
            self.levels.notes.append("The sample sheet has only one group, so none is tested.")
        elif groups and ungrouped:
            self.levels.notes.append(f"In no group, and so in no test: {listed(ungrouped)}.")
        return facts

    def _probe_positions(self, path: Path) -> pl.DataFrame:
        table = read_probe_table(path)
        agreed_build(str(path), table.build, self.genome.build, "Use the probes of that build.")
        placed = table.frame.select("chromosome", end="position").drop_nulls()
        probes = placed.select(
            chromosome=chromosome_column(placed, self.genome.build, str(path)), position="end"
        ).sort("position")
        segments = self.levels.segments.sort("start").join_asof(
            probes,
            left_on="start",
            right_on="position",
            by="chromosome",
            strategy="forward",
            check_sortedness=False,
        )
        matched = (segments["position"] <= segments["end"]).sum() / segments.height
        if matched < 0.5:
            raise KaryosegError(
                f"{path}: only {matched:.0%} of the segments hold one of its probes. Give the "
                "probes of this cohort's array and build, or leave --probes out."
            )
        log.info(f"{matched:.0%} of the segments hold a probe of {path}")
        return probes


def _runs_and_files(path: Path) -> list[Path]:
    """A file, a run's folder, or the SEG files and runs in any other folder."""
    if path.is_file() or (path / RECORD).is_file():
        return [path]
    found = [
        entry
        for entry in path.glob("[!.]*")
        if (entry / RECORD).is_file()
        or (entry.is_file() and _SEG_SUFFIXES & set(Path(entry.name.lower()).suffixes))
    ]
    if not found:
        raise KaryosegError(
            f"{path} holds no run and no .seg file. Name a folder that `karyoseg run` wrote, or "
            "the SEG files themselves."
        )
    return found


def _joined(parts: list[Levels]) -> Levels:
    """Calls and copy numbers are kept only if every sample has them."""
    shared = min((part.segments.columns for part in parts), key=len)
    segments = pl.concat([part.segments.select(shared) for part in parts])
    return Levels(segments, [note for part in parts for note in part.notes])
