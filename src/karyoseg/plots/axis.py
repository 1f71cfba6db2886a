"""The horizontal axis: one stretch of a chromosome, or several chromosomes end to end."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from karyoseg.genome.builds import Genome
from karyoseg.genome.chromosomes import chromosome_order
from karyoseg.profile import ProbeMap

# Unnamed loci and non-coding genes give way to the others where there is little room for names.
IS_MINOR_GENE = pl.col("gene").str.contains(r"^(LOC|LINC|MIR|SNOR[AD])[0-9]|-(AS|DT|IT|OT)[0-9]*$")


class Region(NamedTuple):
    chromosome: str
    start: int
    end: int

    def __str__(self) -> str:
        return f"chr{self.chromosome}:{self.start:,}-{self.end:,}"

    def widened(self, margin: int) -> "Region":
        return Region(
            self.chromosome, max(self.start - margin, min(self.start, 1)), self.end + margin
        )


@dataclass(frozen=True)
class Axis:
    """On the first region, x is the position itself; the others follow it without gaps."""

    regions: tuple[Region, ...]

    @classmethod
    def covering(
        cls, spans: pl.DataFrame, genome: Genome, region: tuple[str, int, int] | None = None
    ) -> "Axis":
        """The region, or else every chromosome that `chromosome start end` rows lie on."""
        if region is not None:
            return cls((Region(*region),))
        extents = spans.group_by("chromosome").agg(pl.min("start"), pl.max("end"))
        regions = [Region(*row) for row in extents.iter_rows()]
        regions.sort(key=lambda region: chromosome_order(region.chromosome))
        if len(regions) == 1:
            return cls((regions[0].widened((regions[0].end - regions[0].start) // 100 + 1),))
        return cls(tuple(_whole_chromosome(region, genome) for region in regions))

    @property
    def region(self) -> Region | None:
        """The one region shown, if there are not several."""
        return self.regions[0] if len(self.regions) == 1 else None

    @cached_property
    def edges(self) -> np.ndarray:
        """Where each region begins, and then where the last ends."""
        widths = [region.end - region.start + 1 for region in self.regions] or [1]
        return np.cumsum([self.regions[0].start if self.regions else 0, *widths])

    @property
    def limits(self) -> tuple[float, float]:
        return float(self.edges[0]), float(self.edges[-1])

    @property
    def span(self) -> float:
        return float(self.edges[-1] - self.edges[0])

    def title(self, genome: Genome) -> str:
        if self.region is None:
            return "Whole genome"
        chromosome, start, end = self.region
        whole = start == 1 and end >= genome.lengths.get(chromosome, 0)
        return f"Chromosome {chromosome}" if whole else str(self.region)

    def place(self, spans: pl.DataFrame) -> pl.DataFrame:
        """The rows that show, with their `left` and `right` ends cut to the axis."""
        start, end, low, high = (pl.col(name) for name in ("start", "end", "_low", "_high"))
        return (
            spans.join(self._table, on="chromosome", maintain_order="left")
            .filter(end >= low, start <= high)
            .with_columns(
                left=start.clip(low, high) + pl.col("_shift"),
                right=end.clip(low, high) + pl.col("_shift") + 1,
            )
            .drop("_low", "_high", "_shift")
        )

    def place_probes(self, probes: ProbeMap) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the probes that show, and their x in rising order."""
        slices = dict(probes.slices())
        rows, xs = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for chromosome, start, end, shift in self._table.iter_rows():
            own = slices.get(chromosome, slice(0, 0))
            first, stop = own.start + np.searchsorted(probes.positions[own], [start, end + 1])
            rows.append(np.arange(first, stop))
            xs.append(probes.positions[first:stop] + shift)
        return np.concatenate(rows), np.concatenate(xs)

    @cached_property
    def _table(self) -> pl.DataFrame:
        edges = self.edges.tolist()
        rows = [(*region, edges[i] - region.start) for i, region in enumerate(self.regions)]
        schema = {"chromosome": pl.String, "_low": pl.Int64, "_high": pl.Int64, "_shift": pl.Int64}
        return pl.DataFrame(rows, schema=schema, orient="row")


def _whole_chromosome(measured: Region, genome: Genome) -> Region:
    if measured.chromosome not in genome.lengths:
        return measured
    return Region(measured.chromosome, 1, max(measured.end, genome.lengths[measured.chromosome]))
