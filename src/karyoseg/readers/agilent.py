"""Agilent Feature Extraction: blocks `FEPARAMS`, `STATS` and `FEATURES`, with log10 ratios."""

import polars as pl

from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.layout import Layout, NotAProfile, Values
from karyoseg.readers.source import Source
from karyoseg.readers.stated import build_in
from karyoseg.readers.table import DerivedTable
from karyoseg.readers.text import LINE, find_table

_LOCUS = r"^(?<chromosome>[^:]+):(?<start>\d+)(?:-(?<end>\d+))?$"
_CONTROLS = "of controls"


def recognise(source: Source) -> bool:
    """The features may have been cut out of the file, with or without their control flags."""
    in_blocks = any(line.lstrip('"').startswith("FEPARAMS") for line in source.lines[:20])
    return in_blocks or find_table(source, ["SystematicName"], ["LogRatio"]) is not None


def read(source: Source, request: Request) -> Reading:
    features = find_table(source, ["SystematicName"])
    if features is None:
        raise source.error("it has no FEATURES block with SystematicName. It may be cut short.")
    (wanted, *_) = request.options.value_columns or ["LogRatio"]
    if (ratio := features.find(wanted)) is None:
        raise NotAProfile(
            f"{source.path}: this Agilent file has no {wanted} column, as one-colour arrays do "
            "not. Extract a two-colour array with a CGH protocol."
        )
    locus = str(features.find("SystematicName"))
    probe, control = features.find("ProbeName") or locus, features.find("ControlType")
    set_aside = {_CONTROLS: 0}

    def derive(rows: pl.DataFrame) -> pl.DataFrame:
        probes = rows.filter(pl.col(control) == 0) if control else rows
        set_aside[_CONTROLS] += rows.height - probes.height
        place = pl.col(locus).str.extract_groups(_LOCUS).struct.unnest()
        return probes.select(place, pl.col(probe).alias("probe"), ratio, LINE)

    types: dict[str, type[pl.DataType]] = {locus: pl.String, probe: pl.String, ratio: pl.Float32}
    table = DerivedTable(features, types | ({control: pl.Int64} if control else {}), derive)
    layout = Layout(
        format="Agilent Feature Extraction",
        table=table,
        values=[Values(source.stem, ratio, scale="log10")],
        probe="probe",
        chromosome="chromosome",
        position="start",
        end="end",
        build=_build(source),
        set_aside=set_aside,
    )
    return collect(layout, request)


def _build(source: Source) -> str | None:
    parameters = find_table(source, ["Grid_GenomicBuild"])
    if parameters is None or parameters.preview.is_empty():
        return None
    return build_in(parameters.preview[str(parameters.find("Grid_GenomicBuild"))][0] or "")
