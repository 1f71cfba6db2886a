"""Reported changes as BED, for genome browsers and bedtools."""

from pathlib import Path

import polars as pl

from karyoseg.calling.events import reported_events
from karyoseg.genome.builds import Genome
from karyoseg.writers.names import contig_name, percent_encoded


def write_bed(path: Path, calls: pl.DataFrame, genome: Genome) -> None:
    """Five columns: the span, `sample:call:CN=copies`, and the probability times 1000."""
    with path.open("w", encoding="utf-8", newline="\n") as bed:
        for event in reported_events(calls).iter_rows(named=True):
            sample = percent_encoded(event["sample"], r'[\s%:"]|^[=@+-]')
            fields = (
                contig_name(event["chromosome"], genome),
                max(event["start"] - 1, 0),
                event["end"],
                f"{sample}:{event['call']}:CN={event['copy_number']}",
                round(1000 * event["probability"]),
            )
            print(*fields, sep="\t", file=bed)
