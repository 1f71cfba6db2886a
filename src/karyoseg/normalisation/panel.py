"""Normal arrays held compactly on one probe map, while a reference is built from them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import xxhash

from karyoseg.errors import KaryosegError
from karyoseg.intensities import Intensities
from karyoseg.normalisation.alignment import align, require_one_chip
from karyoseg.normalisation.genotypes import contrasts
from karyoseg.normalisation.reference import Kind, NormalRecord
from karyoseg.normalisation.summaries import (
    Indices,
    Values,
    autosomal,
    median,
    thinned,
    zero_filled,
)
from karyoseg.profile import ProbeMap, Profile, Sex
from karyoseg.wording import listed

Sample = Profile | Intensities

MOST_NORMALS = 5_000
_SKETCH_PROBES = 20_000
_CHUNK_VALUES = 2_000_000
# Deeper and higher values say nothing of waves, and would dominate every mean.
_WIDEST_LOG2 = 10.0


@dataclass(eq=False)
class Normal:
    """Half precision is a hundred times finer than the noise, and halves the memory."""

    record: NormalRecord
    # log2 ratios or intensities, with the autosomes' median at 0.
    values: np.ndarray
    # log2(B / A) of intensities; for ratios, the B-allele frequency less 0.5.
    alleles: np.ndarray | None


@dataclass(eq=False)
class Panel:
    kind: Kind
    probes: ProbeMap
    chip: str | None = None
    fragment_lengths: Values | None = None
    normals: list[Normal] = field(default_factory=list)
    rejected: list[NormalRecord] = field(default_factory=list)

    def sketch_rows(self) -> Indices:
        """Enough autosomal probes for any genome-wide estimate."""
        return thinned(np.flatnonzero(autosomal(self.probes)), _SKETCH_PROBES).copy()

    def values(self, rows: slice | Indices) -> Values:
        """Normals x probes."""
        return np.array([normal.values[rows] for normal in self.normals], np.float32)

    def alleles(self, rows: slice | Indices) -> Values:
        absent = np.full(len(self.probes.positions[rows]), np.nan)
        return np.array(
            [absent if normal.alleles is None else normal.alleles[rows] for normal in self.normals],
            np.float32,
        )

    def reject(self, normal: Normal, reason: str) -> None:
        self.normals.remove(normal)
        self.rejected.append(replace(normal.record, rejected=reason))
        if not self.normals:
            reasons = listed(f"{record.name} ({record.rejected})" for record in self.rejected)
            raise KaryosegError(f"No array is fit to serve as a normal: {reasons}.")

    def chunks(self, length: int) -> Iterator[slice]:
        """Runs of columns small enough to work on for all normals at once."""
        step = max(_CHUNK_VALUES // len(self.normals), 1)
        return (slice(start, start + step) for start in range(0, length, step))


def kind_of(sample: Sample) -> Kind:
    return "intensities" if isinstance(sample, Intensities) else "ratios"


def log2_values(sample: Sample) -> Values:
    """Of intensities, with the autosomes' median at 0; ratios keep their level."""
    if isinstance(sample, Profile):
        return sample.log2
    values = np.log2(np.where(np.isfinite(sample.total) & (sample.total > 0), sample.total, np.nan))
    return values - np.float32(median(values[autosomal(sample.probes)]))


def gather(samples: Iterable[Sample], sexes: Mapping[str, Sex]) -> Panel:
    """The normals on the first one's probes, in the order of their names."""
    panel = None
    files: dict[str, str] = {}
    for sample in samples:
        if panel is None:
            panel = Panel(kind_of(sample), sample.probes)
            if isinstance(sample, Intensities):
                panel.chip, panel.fragment_lengths = sample.chip, sample.fragment_lengths
        if sample.name in files:
            raise KaryosegError(
                f"Two normals are called {sample.name!r}, in {files[sample.name]} and "
                f"{sample.source}. Rename one, or give each file once."
            )
        if len(files) == MOST_NORMALS:
            raise KaryosegError(f"A reference takes at most {MOST_NORMALS:,} normals.")
        files[sample.name] = sample.source
        panel.normals.append(_normal(sample, panel, sexes.get(sample.name)))
    if panel is None:
        raise KaryosegError("A reference needs at least one normal array.")
    panel.normals.sort(key=lambda normal: normal.record.name)
    return panel


def _normal(sample: Sample, panel: Panel, sex: Sex | None) -> Normal:
    first = panel.normals[0].record.name if panel.normals else sample.name
    if kind_of(sample) != panel.kind:
        raise KaryosegError(
            f"{sample.name} holds {kind_of(sample)} and {first} holds {panel.kind}. A reference "
            "is built from one or the other."
        )
    alignment = align(panel.probes, sample.probes, first, sample.name)
    values = alignment.take(log2_values(sample))
    values = np.where(np.isfinite(values), values - median(values[autosomal(panel.probes)]), np.nan)
    values = np.clip(values, -_WIDEST_LOG2, _WIDEST_LOG2).astype(np.float16)
    if isinstance(sample, Intensities):
        require_one_chip(sample.name, sample.chip, first, panel.chip)
        alleles: Values | None = contrasts(sample)
    else:
        alleles = None if sample.baf is None else sample.baf - 0.5
    record = NormalRecord(
        sample.name,
        Path(sample.source).name,
        xxhash.xxh3_128_hexdigest(zero_filled(values).tobytes()),
        sex,
        sex_stated=sex is not None,
    )
    return Normal(
        record, values, None if alleles is None else alignment.take(alleles).astype(np.float16)
    )
