"""A segmented sample, as arrays and as a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from karyoseg.profile import Profile
from karyoseg.segmentation.track import Fit, Floats, Indices, Track


@dataclass(frozen=True, eq=False)
class Segmentation:
    """One sample's segments. `dataclasses.replace(result, fit=...)` describes other cuts."""

    profile: Profile
    track: Track
    # The row of the profile that each probe of the track came from.
    rows: Indices
    fit: Fit

    @property
    def settings(self) -> dict[str, Any]:
        """The method's settings, given or chosen from the data."""
        return self.fit.settings

    @property
    def breakpoints(self) -> Indices:
        """The index of the first probe of every segment but the first."""
        return self._first_rows[1:]

    @property
    def fitted(self) -> Floats:
        """Each probe's segment level; NaN where the probe has no value."""
        return self.per_probe(np.repeat(self.fit.levels, np.diff(self.fit.cuts)))

    def per_probe(self, values: np.ndarray) -> Floats:
        """Values for the track's probes, laid out like the profile."""
        spread = np.full((len(self.profile.log2), *values.shape[1:]), np.nan)
        spread[self.rows] = values
        return spread

    def segments(self) -> pl.DataFrame:
        """`sample chromosome start end probes log2`: the columns of a SEG file."""
        probes = self.profile.probes
        chromosome = np.searchsorted(probes.offsets, self._first_rows, "right") - 1
        start, end = self._spans(chromosome)
        # Polars runs a query to gather, which is far slower than this for a few rows.
        names = [probes.chromosomes[index] for index in chromosome.tolist()]
        return pl.DataFrame(
            {
                "sample": pl.Series([self.profile.name] * len(start), dtype=pl.String),
                "chromosome": pl.Series(names, dtype=pl.String),
                "start": start,
                "end": end,
                "probes": np.diff(self.fit.cuts),
                "log2": self.fit.levels,
            }
        )

    def to_frame(self) -> pl.DataFrame:
        """The segments, with standard errors, 95% intervals of both ends, and p-values."""
        from karyoseg.segmentation.uncertainty import uncertainty_columns

        segments = self.segments()
        return segments.hstack(uncertainty_columns(self.track, self.fit, segments))

    @property
    def _first_rows(self) -> Indices:
        return np.minimum.reduceat(self.rows, self.fit.cuts[:-1])

    def _spans(self, chromosome: Indices) -> tuple[Indices, Indices]:
        probes, cuts = self.profile.probes, self.fit.cuts
        first, last = self.track.positions[cuts[:-1]], self.track.positions[cuts[1:] - 1]
        start, end = first, last
        if probes.starts is not None and probes.ends is not None:
            start = np.minimum.reduceat(probes.starts[self.rows], cuts[:-1])
            end = np.maximum.reduceat(probes.ends[self.rows], cuts[:-1])
        # cBioPortal drops a segment without width.
        end = np.maximum(end, start + 1)
        # Overlapping bins part halfway between their positions.
        overlap = np.flatnonzero((end[:-1] >= start[1:]) & (np.diff(chromosome) == 0))
        end[overlap] = (last[overlap] + first[overlap + 1]) // 2
        start[overlap + 1] = end[overlap] + 1
        return start, end
