"""The final segments as a table, with the uncertainty of the edges that BAF placed."""

from dataclasses import replace

import numpy as np
import polars as pl

from karyoseg.calling.alleles import Alleles
from karyoseg.calling.karyotype import Karyotype


def describe_segments(alleles: Alleles, karyotype: Karyotype) -> pl.DataFrame:
    segmentation, cuts = alleles.measurements.segmentation, karyotype.cuts
    fit = replace(segmentation.fit, cuts=cuts, levels=karyotype.segments.level)
    table = replace(segmentation, fit=fit).to_frame()
    table = table.with_columns(pl.col("log2") - karyotype.baseline).hstack(karyotype.copies)
    if alleles.path is None:
        return table
    path, track = alleles.path, segmentation.track
    _, rows, edges = np.intersect1d(cuts, path.cuts, assume_unique=True, return_indices=True)
    inner = ~np.isin(cuts[rows], track.bounds)
    rows, edges = rows[inner], edges[inner]
    low, high = track.positions[path.low[edges] - 1], track.positions[path.high[edges]]
    start, end = table["start"].to_numpy()[rows], table["end"].to_numpy()[rows - 1]
    # Level and spread together: chi-squared with two degrees of freedom.
    joint = np.exp(-0.5 * (karyotype.segments.steps()[:, rows - 1] ** 2).sum(axis=0))
    p_values = np.fmin(joint, table["start_p_value"].to_numpy()[rows])
    return table.with_columns(
        table[column].clone().scatter(at, values)
        for column, at, values in (
            ("start_low", rows, np.minimum(low + 1, start)),
            ("start_high", rows, np.maximum(high, start)),
            ("start_p_value", rows, p_values),
            ("end_low", rows - 1, np.minimum(low, end)),
            ("end_high", rows - 1, np.maximum(high - 1, end)),
            ("end_p_value", rows - 1, p_values),
        )
    )
