"""The report of a cohort analysis."""

from pathlib import Path

import polars as pl

from karyoseg.cohort import tables
from karyoseg.genome.builds import Genome
from karyoseg.plots.axis import Axis
from karyoseg.plots.cohort import SIGNIFICANT, named_peaks
from karyoseg.plots.heatmap import against_sex
from karyoseg.report.document import columns_of, genome_data, meanings, write_document

_SCRIPTS = ("cohort_tracks", "cohort")


def write_cohort_report(folder: Path, result: tables.CohortResult, genome: Genome) -> None:
    """Write `report.html`, which needs no other file."""
    axis = Axis.covering(result.segments, genome)
    levels = axis.place(against_sex(result.segments)).partition_by("sample", as_dict=True)
    by_group = axis.place(result.group_frequencies).partition_by("group", as_dict=True)
    shares = ("left", "right", "gain", "loss")
    strength = pl.min_horizontal("gain_q_value", "loss_q_value", SIGNIFICANT)
    data = {
        "significant": SIGNIFICANT,
        "genome": genome_data(genome, result.segments),
        "samples": columns_of(result.samples),
        "peaks": columns_of(named_peaks(result.peaks)),
        "arms": columns_of(result.arms.sort(strength, maintain_order=True)),
        "groups": columns_of(result.groups),
        "frequencies": columns_of(axis.place(result.frequencies).select(shares)),
        "groupFrequencies": [
            (group, columns_of(frame.select(shares))) for (group,), frame in by_group.items()
        ],
        "levels": [
            (name, columns_of(frame.drop_nulls("log2").select("left", "right", "log2")))
            for (name,), frame in levels.items()
        ],
        "meanings": {
            "samples": meanings(tables.MEMBER_COLUMNS),
            "peaks": meanings(tables.PEAK_COLUMNS),
            "arms": meanings(tables.ARM_EVENT_COLUMNS),
            "groups": meanings(tables.GROUP_COLUMNS),
        },
    }
    write_document(folder, "cohort.html", _SCRIPTS, data, notes=result.notes)
