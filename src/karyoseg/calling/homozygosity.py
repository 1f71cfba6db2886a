"""Inherited runs of homozygosity, as constitutional labs report them."""

import numpy as np
import polars as pl

from karyoseg.calling.alleles import Alleles, run_lengths
from karyoseg.calling.layout import Layout, Place
from karyoseg.calling.tables import HOMOZYGOSITY_COLUMNS
from karyoseg.columns import schema
from karyoseg.genome.bands import band_names
from karyoseg.genome.builds import Genome

# Everyone has runs below the second length, so they would only blur the sign of related parents.
SHORTEST_LISTED, SHORTEST_COUNTED = 1e6, 2e6


def describe_runs(
    alleles: Alleles, layout: Layout, calls: pl.DataFrame, genome: Genome
) -> tuple[pl.DataFrame, float | None]:
    """The runs at two or more copies, and the share of the measured autosomes that they cover."""
    empty = pl.DataFrame(schema=schema(HOMOZYGOSITY_COLUMNS))
    if alleles.genotyped is None:
        return empty, None
    positions, bounds = layout.track.positions, layout.track.bounds
    segment_ends = calls["probes"].cum_sum().to_numpy()
    hemizygous = (
        (calls["expected_copies"].fill_null(2) < 2) | (calls["copy_number"] < 2)
    ).to_numpy()
    # In a mixed sample the normal cells show the run, whatever the tumour has lost.
    hemizygous = hemizygous & calls["cell_fraction"].is_null().to_numpy()
    rows, covered = [], 0
    for first, stop in alleles.runs[run_lengths(positions, alleles.runs) >= SHORTEST_LISTED]:
        if hemizygous[np.searchsorted(segment_ends, (first + stop) // 2, "right")]:
            continue
        start, end = int(positions[first]), int(positions[stop - 1])
        chromosome = layout.names[layout.chromosomes(first)]
        rows.append((chromosome, start, end, np.count_nonzero(alleles.genotyped[first:stop])))
        if layout.places(first) == Place.AUTOSOME and end - start >= SHORTEST_COUNTED:
            covered += end - start
    spans = positions[bounds[1:] - 1] - positions[bounds[:-1]]
    autosomes = spans[layout.places(bounds[:-1]) == Place.AUTOSOME].sum()
    share = float(covered / autosomes) if autosomes else None
    if not rows:
        return empty, share
    runs = pl.DataFrame(rows, ["chromosome", "start", "end", "snps"], orient="row")
    sample = pl.lit(calls["sample"][0]).alias("sample")
    return runs.select(sample, pl.all(), bands=band_names(genome, runs)), share
