"""How often each stretch and each gene is gained and lost."""

import numpy as np
import polars as pl

from karyoseg.cohort.coverage import cut_points, stacked
from karyoseg.cohort.gene_matrix import GeneMatrix
from karyoseg.cohort.tables import FREQUENCY_COLUMNS, GENE_FREQUENCY_COLUMNS
from karyoseg.columns import schema
from karyoseg.genome.chromosomes import chromosome_order

_SHARES = pl.when(pl.col("samples") > 0).then(pl.col("gain", "loss") / pl.col("samples"))


def frequencies(changes: pl.DataFrame) -> pl.DataFrame:
    """One row for each stretch over which the counts stay the same."""
    parts = [pl.DataFrame(schema=schema(FREQUENCY_COLUMNS))]
    by_chromosome = changes.partition_by("chromosome", as_dict=True)
    for (chromosome,) in sorted(by_chromosome, key=lambda key: chromosome_order(key[0])):
        part = by_chromosome[chromosome,]
        cuts, first, stop = cut_points(part)
        change = part["change"].to_numpy()
        kinds = {"samples": np.ones(len(change)), "gain": change > 0, "loss": change < 0}
        counts = {name: stacked(len(cuts) - 1, first, stop, kind) for name, kind in kinds.items()}
        stretches = (
            pl.DataFrame({"start": cuts[:-1], "end": cuts[1:] - 1, **counts})
            .group_by(pl.struct(*kinds).rle_id().alias("run"), maintain_order=True)
            .agg(pl.first("start"), pl.last("end"), pl.first(*kinds))
            .filter(pl.col("samples") > 0)
            .with_columns(_SHARES, chromosome=pl.lit(chromosome))
        )
        parts.append(stretches.select(parts[0].columns).cast(parts[0].schema))
    return pl.concat(parts)


def gene_frequencies(matrix: GeneMatrix) -> pl.DataFrame:
    parts = [pl.DataFrame(schema=schema(GENE_FREQUENCY_COLUMNS))]
    for block, rows, _ in () if matrix.by_band else matrix.blocks(matrix.features):
        change = matrix.values("change", rows)
        counted = block.with_columns(
            samples=np.isfinite(change).sum(axis=1),
            gain=(change > 0).sum(axis=1),
            loss=(change < 0).sum(axis=1),
        )
        parts.append(counted.with_columns(_SHARES).select(parts[0].columns).cast(parts[0].schema))
    return pl.concat(parts)
