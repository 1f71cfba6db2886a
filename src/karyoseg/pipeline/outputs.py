"""The tables, pictures and report of a run, made from its stored results."""

import json
from pathlib import Path

import polars as pl

from karyoseg.pipeline.options import OutputOptions
from karyoseg.pipeline.sample import PLOT, PROBABILITIES, REPORT_PROBES
from karyoseg.pipeline.stored import RECORD, Run
from karyoseg.writers.bed import write_bed
from karyoseg.writers.filenames import file_stems
from karyoseg.writers.gene_tables import write_gene_tables
from karyoseg.writers.iscn import write_iscn
from karyoseg.writers.multiqc import write_multiqc
from karyoseg.writers.seg import write_seg
from karyoseg.writers.tables import write_table
from karyoseg.writers.vcf import write_vcf

MAIN_FILES = (RECORD, "segments.seg", "calls.tsv", "samples.tsv", "calls.vcf", "calls.bed")


def write_outputs(folder: Path, run: Run, options: OutputOptions) -> None:
    calls, samples, genome = run.calls, run.samples, run.genome
    (folder / RECORD).write_text(json.dumps(run.record, indent=2) + "\n")
    write_seg(calls, folder / "segments.seg")
    shown = calls.filter(pl.col("reported") | (pl.col("call") == "neutral")).drop("reported")
    write_table(shown, folder / "calls.tsv")
    write_table(samples, folder / "samples.tsv")
    for name in ("arms", "solutions", "homozygosity"):
        write_table(run.table(name), folder / f"{name}.tsv")
    write_vcf(folder / "calls.vcf", calls, samples, genome)
    write_bed(folder / "calls.bed", calls, genome)
    write_iscn(folder / "iscn.tsv", calls, samples, genome)
    write_multiqc(folder / "karyoseg_mqc.json", samples)
    write_gene_tables(folder, calls, genome)
    if options.probabilities:
        (folder / PROBABILITIES).mkdir()
        for sample, stem in file_stems(run.names).items():
            write_table(run.frame(sample, PROBABILITIES), folder / PROBABILITIES / f"{stem}.tsv")
    if not options.no_report:
        _write_pictures(folder, run)


def _write_pictures(folder: Path, run: Run) -> None:
    from karyoseg.plots.heatmap import write_heatmap
    from karyoseg.report.page import write_report

    (folder / "plots").mkdir()
    (folder / "report_data").mkdir()
    probe_files = {}
    for sample, stem in file_stems(run.names).items():
        probe_files[sample] = Path("report_data", f"{stem}.js")
        (folder / probe_files[sample]).write_bytes(run.file(sample, REPORT_PROBES))
        (folder / "plots" / f"{stem}.genome.png").write_bytes(run.file(sample, PLOT))
    if len(run.names) > 1:
        write_heatmap(folder / "plots/heatmap.png", run.calls, run.genome)
    write_report(folder, run.samples, run.calls, run.genome, probe_files)
