"""One sample set beside a reference: the reference's arrays at the sample's own probes."""

from functools import cached_property

import numpy as np

from karyoseg.errors import KaryosegError
from karyoseg.intensities import Intensities
from karyoseg.normalisation.alignment import Alignment
from karyoseg.normalisation.genotypes import b_allele_frequencies, contrasts, genotype_effect
from karyoseg.normalisation.panel import Sample, log2_values
from karyoseg.normalisation.reference import Reference
from karyoseg.normalisation.summaries import Indices, Values, noise, thinned, zero_filled

# Two arrays that differ by less than this share of the usual noise are one array.
_SAME_ARRAY = 0.1


class Comparison:
    """If the sample is itself one of the normals, it is left out of `centre` and `components`."""

    def __init__(self, sample: Sample, reference: Reference, alignment: Alignment) -> None:
        self.sample, self.reference, self.alignment = sample, reference, alignment
        self.probes = sample.probes
        self.values = log2_values(sample)

    def at_probes(self, name: str) -> Values:
        return self.alignment.take(self.reference[name].astype(np.float32, copy=False))

    def normal(self, index: int) -> Values:
        return self.alignment.take(self.reference.normal(index))

    @cached_property
    def gc(self) -> Values | None:
        if self.probes.gc is None and "gc" in self.reference.names:
            return self.at_probes("gc")
        return self.probes.gc

    @cached_property
    def fragment_lengths(self) -> list[Values]:
        """One array an enzyme."""
        if isinstance(self.sample, Intensities) and self.sample.fragment_lengths is not None:
            return list(self.sample.fragment_lengths)
        known = "fragment_lengths" in self.reference.names
        return list(self.at_probes("fragment_lengths")) if known else []

    @cached_property
    def baf(self) -> Values | None:
        if not isinstance(self.sample, Intensities):
            return self.sample.baf
        baf = b_allele_frequencies(contrasts(self.sample), self.at_probes("clusters"))
        return baf if np.isfinite(baf).any() else None

    @cached_property
    def genotype_effect(self) -> Values | float:
        if not isinstance(self.sample, Intensities) or self.baf is None:
            return 0.0
        return zero_filled(genotype_effect(self.baf, self.at_probes("effects")))

    @cached_property
    def sketch(self) -> tuple[Indices, Values]:
        """Some of the sample's probes, and there its difference from each normal (rows)."""
        reference = self.reference
        column_of = np.full(len(reference["centre"]), -1)
        column_of[reference["sketch_rows"]] = np.arange(len(reference["sketch_rows"]))
        columns = self.alignment.take(column_of, missing=-1)
        rows = np.flatnonzero((columns >= 0) & np.isfinite(self.values))
        departure = self.values[rows] - self.at_probes("centre")[rows]
        return rows, departure - reference["sketch"][:, columns[rows]]

    @cached_property
    def own_index(self) -> int | None:
        """Which of the normals the sample is, if any."""
        normals = self.reference.record.used
        noises = np.array([noise(row) for row in thinned(self.sketch[1], 2_000)])
        nearest = int(np.argmin(np.nan_to_num(noises, nan=np.inf)))
        if not noises[nearest] < _SAME_ARRAY * (normals[nearest].noise or 0.1):
            return None
        if len(normals) == 1 and isinstance(self.sample, Intensities):
            raise KaryosegError(
                f"{self.sample.name} is the only array in {self.reference.label}, and cannot be "
                "measured against itself. Use a reference with other normals."
            )
        return nearest

    @cached_property
    def _own_pull(self) -> tuple[Values, Values]:
        """The sample's departure as a normal, and how far that moved the centre."""
        assert self.own_index is not None
        departure = self.normal(self.own_index) - self.genotype_effect
        others = self.at_probes("counts") - 1
        pull = departure / np.where(others > 0, others, np.nan)
        return zero_filled(departure), np.where(np.isnan(departure), 0, pull).astype(np.float32)

    @cached_property
    def centre(self) -> Values:
        centre = self.at_probes("centre")
        return centre if self.own_index is None else centre - self._own_pull[1]

    @cached_property
    def components(self) -> list[Values]:
        components = self.at_probes("components")
        if self.own_index is None:
            return list(components)
        own = self._own_pull[0] + zero_filled(self._own_pull[1])
        mixed = components - self.reference["loadings"][:, self.own_index, None] * own
        # The others span one direction fewer; what is left of it is rounding error.
        return list(mixed[: len(self.reference.record.used) - 2])
