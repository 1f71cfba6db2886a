"""Each sample's reported changes in the array notation of ISCN 2024."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from karyoseg.calling.events import reported_events
from karyoseg.columns import Column, schema
from karyoseg.genome.bands import band_names
from karyoseg.genome.builds import ASSEMBLY_NAMES, Genome
from karyoseg.genome.chromosomes import SEX_CHROMOSOMES, chromosome_order
from karyoseg.writers.tables import write_table

ISCN_COLUMNS = (
    Column("sample", pl.String, "The sample's name."),
    Column("iscn", pl.String, "Its reported changes in ISCN 2024; empty if it has no result."),
)
# A change is of the whole chromosome if it covers this share of what was measured, and this share
# of the known length. Arrays measure two thirds of chromosome 21 and under half of Y.
WHOLE_OF_MEASURED, WHOLE_OF_LENGTH, WHOLE_OF_Y = 0.98, 0.6, 0.3


def write_iscn(path: Path, calls: pl.DataFrame, samples: pl.DataFrame, genome: Genome) -> None:
    measured = calls.group_by("sample", "chromosome").agg(
        span=pl.max("end") - pl.min("start") + 1,
        copies=pl.col("expected_copies").get(pl.col("probes").arg_max()),
    )
    events = reported_events(calls).join(
        measured, on=["sample", "chromosome"], maintain_order="left"
    )
    events = events.with_columns(bands=band_names(genome, events))
    changes: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for event in events.iter_rows(named=True):
        changes[event["sample"]].append(event | {"whole": _is_whole(event, genome)})
    expected: dict[str, dict[str, int]] = defaultdict(dict)
    for sample, chromosome, _, copies in measured.filter(pl.col("copies") > 0).iter_rows():
        expected[sample][chromosome] = copies
    rows = [
        (name, _abnormal(changes[name], genome) if changes[name] else _normal(expected[name]))
        for name in samples["sample"]
    ]
    write_table(pl.DataFrame(rows, schema=schema(ISCN_COLUMNS), orient="row"), path)


def _is_whole(event: dict[str, Any], genome: Genome) -> bool:
    share = WHOLE_OF_Y if event["chromosome"] == "Y" else WHOLE_OF_LENGTH
    known = genome.lengths.get(event["chromosome"], 0)
    return event["end"] - event["start"] + 1 >= max(
        WHOLE_OF_MEASURED * event["span"], share * known
    )


def _abnormal(events: list[dict[str, Any]], genome: Genome) -> str:
    events = sorted(events, key=lambda event: _sex_first(event["chromosome"]))
    has_positions = not all(event["whole"] for event in events)
    build = f"[{ASSEMBLY_NAMES[genome.build]}]" if genome.build and has_positions else ""
    return f"arr{build} " + ",".join(map(_change, events))


def _change(event: dict[str, Any]) -> str:
    if event["whole"]:
        place = f"({event['chromosome']})"
    else:
        bands = event["bands"] or event["chromosome"]
        place = f"{bands}({max(event['start'], 1)}_{event['end']})"
    homozygous = " hmz" if event["minor"] == 0 and event["copy_number"] >= 2 else ""
    if event["expected_copies"] < 2:
        homozygous = ""
    mixture = "" if event["cell_fraction"] is None else f"[{event['cell_fraction']:.2g}]"
    return f"{place}x{event['copy_number']}{homozygous}{mixture}"


def _normal(expected: dict[str, int]) -> str | None:
    """Such as `arr (X,Y)x1,(1-22)x2`, naming only the chromosomes that were measured."""
    groups = groupby(sorted(expected, key=_sex_first), key=expected.__getitem__)
    parts = [f"({_as_ranges(list(names))})x{copies}" for copies, names in groups]
    return "arr " + ",".join(parts) if parts else None


def _as_ranges(names: list[str]) -> str:
    runs: list[list[str]] = []
    for name in names:
        if runs and runs[-1][-1].isdecimal() and str(int(runs[-1][-1]) + 1) == name:
            runs[-1].append(name)
        else:
            runs.append([name])
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs)


def _sex_first(chromosome: str) -> tuple:
    return chromosome not in SEX_CHROMOSOMES, chromosome_order(chromosome)
