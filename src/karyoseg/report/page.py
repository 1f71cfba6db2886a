"""The report of a run."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

import polars as pl

from karyoseg.calling.tables import CALL_COLUMNS, SAMPLE_COLUMNS
from karyoseg.genome.builds import Genome
from karyoseg.report.document import columns_of, genome_data, meanings, write_document
from karyoseg.report.probes import VERSION, read_probe_json, script_json

# Up to this many bytes of probes go into the page itself, which can then be mailed alone.
MOST_EMBEDDED = 8_000_000
_SCRIPTS = ("probes", "cloud", "sample", "sample_tracks", "findings", "overview", "calls", "run")
_INTERVALS = pl.col("start_low", "start_high", "end_low", "end_high")
_SHOWN = (
    pl.col("chromosome", "start", "end", "probes", "call", "copy_number", "major", "minor"),
    pl.col("log2", "standard_error", "baf", "probability", "cell_fraction").round(3),
    pl.col("regions"),
    pl.col("reported").cast(pl.Int8),
    pl.when("reported").then(_INTERVALS),
)


def write_report(
    folder: Path,
    samples: pl.DataFrame,
    calls: pl.DataFrame,
    genome: Genome,
    probe_files: Mapping[str, Path | str],
) -> None:
    """Write `report.html`. The probe files exist already, at these paths within the folder."""
    names = samples["sample"].to_list()
    paths = {index: Path(probe_files[n]) for index, n in enumerate(names) if n in probe_files}
    embed = sum((folder / path).stat().st_size for path in paths.values()) <= MOST_EMBEDDED
    data = {
        "genome": genome_data(genome, calls),
        "samples": columns_of(samples.drop("segments", strict=False)),
        "probeFiles": {index: quote(path.as_posix()) for index, path in paths.items()},
        "probeVersion": VERSION,
        "meanings": {"samples": meanings(SAMPLE_COLUMNS), "calls": meanings(CALL_COLUMNS)},
    }
    probes = ((index, read_probe_json(folder / path)) for index, path in paths.items() if embed)
    write_document(
        folder, "run.html", _SCRIPTS, data, calls=_call_blocks(names, calls), probes=probes
    )


def _call_blocks(names: list[str], calls: pl.DataFrame) -> Iterator[tuple[int, str]]:
    """Each sample's calls apart, so that the page parses only those that it shows."""
    rows = dict(calls.with_row_index().group_by("sample").agg("index").iter_rows())
    shown = calls.select(_SHOWN)
    for index, name in enumerate(names):
        yield index, script_json(columns_of(shown[rows.get(name, slice(0))]))
