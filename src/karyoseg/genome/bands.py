"""The cytobands that stretches of the genome cover."""

import polars as pl

from karyoseg.genome.builds import Genome


def band_names(genome: Genome, frame: pl.DataFrame) -> pl.Series:
    """For each `chromosome start end` row, `9p21.3` or `7q21.1q36.3`; null without bands."""
    bands = genome.bands.select("chromosome", position="start", band="band").sort("position")

    def band_at(column: str) -> pl.Series:
        # Position 0 is a legal start, and lies in the first band.
        points = frame.select(
            pl.col("chromosome").cast(pl.String), position=pl.col(column).cast(pl.Int64).clip(1)
        )
        return (
            points.with_row_index()
            .sort("position")
            .join_asof(bands, on="position", by="chromosome", check_sortedness=False)
            .sort("index")["band"]
        )

    first, last = band_at("start"), band_at("end")
    span = pl.when(first == last).then(first).otherwise(first + last)
    return frame.select(bands=pl.col("chromosome").cast(pl.String) + span).to_series()
