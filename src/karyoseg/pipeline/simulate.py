"""Write simulated samples, with their truth, into a folder."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from karyoseg.evaluation.truth import SimulatedSample
from karyoseg.version import __version__
from karyoseg.wording import counted
from karyoseg.writers.destination import output_folder
from karyoseg.writers.seg import write_seg
from karyoseg.writers.tables import DECIMALS, write_table

PROBES, TRUTH, COPIES, SAMPLES = "probes.tsv", "truth.seg", "truth_copies.tsv", "truth_samples.tsv"
SHEET, RECORD, RECORD_VERSION = "samples.tsv", "simulation.json", 1
log = logging.getLogger(__name__)


def write_simulation(samples: Iterable[SimulatedSample], folder: Path | str) -> None:
    """Write the probes as the samples are made, and then the truth."""
    truth: list[pl.DataFrame] = []
    copies, facts, build = [], [], None
    with output_folder(Path(folder), "simulate", [PROBES, TRUTH, SAMPLES, RECORD]) as scratch:
        with (scratch / PROBES).open("wb") as stream:
            for sample in samples:
                sample.profile.to_frame().write_csv(
                    stream, separator="\t", include_header=not truth, float_precision=DECIMALS
                )
                truth.append(sample.truth)
                copies += [] if sample.copies is None else [sample.copies]
                facts.append(sample.facts)
                build = sample.profile.probes.build
        write_seg(pl.concat(truth), scratch / TRUTH)
        write_table(pl.DataFrame(facts), scratch / SAMPLES)
        if copies:
            write_table(pl.concat(copies), scratch / COPIES)
            write_table(pl.DataFrame(facts).select("sample", "group"), scratch / SHEET)
        record = {"version": RECORD_VERSION, "karyoseg": __version__, "genome": build}
        (scratch / RECORD).write_text(json.dumps(record, indent=2) + "\n")
    log.info("Wrote %s, with the truth, to %s", counted(len(truth), "sample"), folder)
