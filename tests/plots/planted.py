"""Samples whose calls are planted, so that tests of pictures depend on no method."""

import numpy as np
import polars as pl

from karyoseg.calling.tables import CALL_COLUMNS, SAMPLE_COLUMNS
from karyoseg.columns import schema
from karyoseg.genome.bands import band_names
from karyoseg.genome.builds import load_genome
from karyoseg.profile import ProbeMap, Profile

HG38 = load_genome("hg38")
AWKWARD_NAMES = ["</script><img src=x onerror=alert(1)>", "$x^$", "样本 #1?", "=A1 & 'ж'"]
# `chromosome start end call`: MYC, CDKN2A, and the long arm of 17.
CHANGES = [
    ("8", 127_000_000, 129_000_000, "amplification"),
    ("9", 21_000_000, 23_000_000, "deep_loss"),
    ("17", 25_100_001, 83_257_441, "gain"),
]
# `log2 major minor`
_STATES = {
    "neutral": (0.0, 1, 1),
    "gain": (0.5, 2, 1),
    "amplification": (2.0, 7, 1),
    "deep_loss": (-2.0, 0, 0),
}


def plant(name, changes=CHANGES, *, probes=9000, chromosomes=("8", "9", "17"), baf=True):
    """A profile on an even grid, and its calls."""
    random, each = np.random.default_rng(0), probes // len(chromosomes)
    grids = [np.linspace(1, HG38.lengths[c], each).astype(np.int64) for c in chromosomes]
    rows = [
        row for c, grid in zip(chromosomes, grids, strict=True) for row in _rows(c, grid, changes)
    ]
    calls = pl.DataFrame(rows, schema(CALL_COLUMNS)).with_columns(sample=pl.lit(name))
    calls = calls.with_columns(band_names(HG38, calls), reported=pl.col("call") != "neutral")
    counts = calls["probes"].to_numpy()
    log2 = np.repeat(calls["log2"], counts) + random.normal(0, 0.1, counts.sum())
    shares = np.abs(random.integers(0, 2, counts.sum()) - np.repeat(calls["baf"], counts))
    probe_map = ProbeMap(
        tuple(chromosomes), np.arange(len(grids) + 1) * each, np.concatenate(grids)
    )
    if not baf:
        shares, calls = (
            None,
            calls.with_columns(pl.when(False).then(pl.col("baf", "major", "minor"))),
        )
    return Profile(
        name, probe_map, np.float32(log2), None if shares is None else np.float32(shares)
    ), calls


def summaries(calls, failures=None):
    """samples.tsv for these calls, and for samples that failed with these reasons."""
    measured = calls.group_by("sample", maintain_order=True).agg(pl.sum("probes"))
    rows = [row | {"qc": "pass", "noise": 0.1} for row in measured.iter_rows(named=True)]
    rows += [{"sample": n, "qc": "error", "failure": why} for n, why in (failures or {}).items()]
    return pl.DataFrame(rows, schema(SAMPLE_COLUMNS))


def _rows(chromosome, grid, changes):
    calls = np.full(len(grid), "neutral", object)
    for on, start, end, call in changes:
        calls[(on == chromosome) & (grid >= start) & (grid <= end)] = call
    for run in np.split(np.arange(len(grid)), np.flatnonzero(calls[1:] != calls[:-1]) + 1):
        log2, major, minor = _STATES[calls[run[0]]]
        yield {
            "chromosome": chromosome,
            "start": grid[run[0]],
            "end": grid[run[-1]],
            "probes": len(run),
            "log2": log2,
            "call": calls[run[0]],
            "copy_number": major + minor,
            "expected_copies": 2,
            "major": major,
            "minor": minor,
            "baf": minor / (major + minor) if major else 0.5,
            "probability": 0.99,
            "subclonal": False,
        }
