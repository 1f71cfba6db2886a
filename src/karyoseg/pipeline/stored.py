"""A finished run, opened from its folder."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from karyoseg.calling.tables import SAMPLE_COLUMNS, SampleCalls
from karyoseg.columns import schema
from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.pipeline.bundles import Store
from karyoseg.pipeline.outcome import Failure, in_natural_order
from karyoseg.profile import ProbeMap, Profile
from karyoseg.segmentation.options import SegmentOptions
from karyoseg.wording import listed

FORMAT_VERSION = 1
RECORD = "run.json"


@dataclass(frozen=True)
class Run:
    """Tables and probes are read from the folder's store when first asked for."""

    folder: Path
    # The content of run.json.
    record: dict[str, Any]

    @property
    def names(self) -> list[str]:
        """The samples that have a result."""
        return list(self.record["samples"])

    @property
    def failures(self) -> list[Failure]:
        return [Failure(**failure) for failure in self.record["failures"]]

    @cached_property
    def genome(self) -> Genome:
        key, store = self.record["annotation"], Store(self.folder)
        return Genome(self.record["genome"], store.frame(key, "bands"), store.frame(key, "genes"))

    @property
    def segment_options(self) -> SegmentOptions:
        options = self.record["options"]
        return SegmentOptions(
            **{field.name: options[field.name] for field in fields(SegmentOptions)}
        )

    @cached_property
    def samples(self) -> pl.DataFrame:
        """The rows of samples.tsv, failed samples included."""
        failed = [{"sample": f.name, "qc": "error", "failure": f.reason} for f in self.failures]
        table = pl.concat(
            [self.table("summary"), pl.DataFrame(failed, schema(SAMPLE_COLUMNS))], how="diagonal"
        )
        return sorted_by_sample(table)

    @cached_property
    def calls(self) -> pl.DataFrame:
        """Every segment of every sample."""
        return self.table("calls")

    def table(self, name: str) -> pl.DataFrame:
        """`calls`, `arms`, `solutions` or `homozygosity`, of all samples."""
        return pl.concat([self.frame(sample, name) for sample in self.names], rechunk=True)

    def sample_calls(self, sample: str) -> SampleCalls:
        return SampleCalls(*(self.frame(sample, field.name) for field in fields(SampleCalls)))

    def profile(self, sample: str) -> Profile:
        """The sample's probes as they were segmented, with the baseline at 0."""
        probes = self.frame(sample, "probes")
        chromosomes = self.frame(sample, "chromosomes")
        arrays = {column.name: column.to_numpy(writable=True) for column in probes}
        probe_map = ProbeMap(
            tuple(chromosomes["chromosome"]),
            np.concatenate([[0], chromosomes["end"]]),
            np.cumsum(arrays["step"]),
            build=self.record["genome"],
            starts=arrays.get("start"),
            ends=arrays.get("end"),
        )
        return Profile(sample, probe_map, arrays["log2"], arrays.get("baf"), arrays.get("weight"))

    def file(self, sample: str, member: str) -> bytes:
        return Store(self.folder).read(self._key(sample), member)

    def frame(self, sample: str, member: str) -> pl.DataFrame:
        return Store(self.folder).frame(self._key(sample), member)

    def _key(self, sample: str) -> str:
        if sample not in self.record["samples"]:
            raise KaryosegError(
                f"{self.folder} has no result for {sample!r}. It has {listed(self.names)}."
            )
        return self.record["samples"][sample]["key"]


def profile_tables(profile: Profile) -> dict[str, pl.DataFrame]:
    """What `Run.profile` reads back. Steps between positions compress better than positions."""
    probes = profile.probes
    columns = {
        "step": np.diff(probes.positions, prepend=0),
        "start": probes.starts,
        "end": probes.ends,
        "log2": profile.log2,
        "baf": profile.baf,
        "weight": profile.weights,
    }
    return {
        "probes": pl.DataFrame({name: v for name, v in columns.items() if v is not None}),
        "chromosomes": pl.DataFrame({"chromosome": probes.chromosomes, "end": probes.offsets[1:]}),
    }


def sorted_by_sample(table: pl.DataFrame) -> pl.DataFrame:
    """Samples in natural order, each keeping the order of its rows."""
    order = pl.Enum(in_natural_order(table["sample"].unique()))
    return table.sort(pl.col("sample").cast(order), maintain_order=True)


def check_version(folder: str | PathLike[str], version: int, newest: int) -> None:
    if version > newest:
        raise KaryosegError(f"{folder} was written by a later karyoseg. Upgrade to open it.")


def open_run(folder: str | PathLike[str]) -> Run:
    """Open the folder that `karyoseg run` wrote."""
    path = Path(folder) / RECORD
    try:
        record = json.loads(path.read_bytes())
        version = int(record["format_version"])
    except (FileNotFoundError, NotADirectoryError):
        raise KaryosegError(
            f"{folder} holds no {RECORD}. Name the folder that `karyoseg run` wrote."
        ) from None
    except (ValueError, KeyError, TypeError):
        raise KaryosegError(f"{path} is damaged, or not karyoseg's. Repeat the run.") from None
    check_version(folder, version, FORMAT_VERSION)
    return Run(Path(folder), record)
