"""A reference and its file: an uncompressed zip of `record.json` and NumPy arrays, no pickle."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.normalisation.summaries import Values
from karyoseg.profile import ProbeMap, Sex
from karyoseg.version import __version__

FORMAT, VERSION = "karyoseg reference", 1
Kind = Literal["intensities", "ratios"]
_RECORD = "record.json"


@dataclass(frozen=True)
class NormalRecord:
    name: str
    file: str
    # Of the array's values, so that it can be recognised under another name.
    digest: str
    sex: Sex | None = None
    sex_stated: bool = False
    noise: float | None = None
    # The share of probes left out because they seem not to have two copies in this person.
    variant_share: float | None = None
    # Why the array was screened out, if it was.
    rejected: str | None = None


@dataclass(frozen=True)
class Record:
    """What a reference was built from."""

    kind: Kind
    chip: str | None
    build: str | None
    chromosomes: tuple[str, ...]
    normals: tuple[NormalRecord, ...]
    # log2(copies / 2) = intercept + slope * the difference in standardised intensity.
    huang_line: tuple[float, float]
    karyoseg: str = __version__

    @property
    def used(self) -> list[NormalRecord]:
        return [normal for normal in self.normals if normal.rejected is None]


class Reference:
    """What normal arrays say of each probe. Arrays are fetched by name when first needed.

    | array | shape | holds |
    | offsets, positions, names, gc, fragment_lengths | probes | the probe map |
    | centre | probes | the normals' mean log2 value, at two copies (one of Y) |
    | counts | probes | how many normals that mean is of |
    | sex_levels | probes | ratios: the level of two copies of X and one of Y |
    | components | k x probes | the patterns in which normals differ, waves first |
    | loadings | k x normals | each component as a mixture of normals |
    | clusters, effects | 3 x probes | intensities: contrast and log2 effect of AA, AB, BB |
    | huang | 3 x probes | intensities: mean standardised intensity of each genotype |
    | normal-N | probes | one normal less the centre; NaN where it was left out |
    | sketch, sketch_rows | normals x rows | the same for all normals, at a sample of probes |
    """

    def __init__(
        self, label: str, record: Record, names: list[str], fetch: Callable[[str], np.ndarray]
    ) -> None:
        self.label, self.record, self.names = label, record, names
        self._fetch = fetch
        self._held: dict[str, np.ndarray] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._held:
            self._held[name] = self._fetch(name)
        return self._held[name]

    def get(self, name: str) -> np.ndarray | None:
        return self[name] if name in self.names else None

    def normal(self, index: int) -> Values:
        return self._fetch(f"normal-{index}").astype(np.float32)

    @cached_property
    def probes(self) -> ProbeMap:
        names = None
        if "names" in self.names:
            names = pl.Series([self._fetch("names").tobytes()]).cast(pl.String).str.split("\n")[0]
        return ProbeMap(
            self.record.chromosomes,
            self["offsets"],
            self["positions"],
            names=names,
            gc=self.get("gc"),
            build=self.record.build,
        )

    def save(self, path: Path) -> None:
        """The same normals give the same bytes: members carry no date."""
        record = {"format": FORMAT, "version": VERSION} | asdict(self.record)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_RECORD), json.dumps(record, indent=1) + "\n")
            for name in self.names:
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.save(member, self._fetch(name), allow_pickle=False)


def probe_arrays(probes: ProbeMap) -> dict[str, np.ndarray]:
    """A probe map as the arrays from which `Reference.probes` rebuilds it."""
    arrays: dict[str, np.ndarray] = {"offsets": probes.offsets, "positions": probes.positions}
    if probes.names is not None:
        names = probes.names.cast(pl.String).fill_null("").str.replace_all("\n", " ")
        arrays["names"] = np.frombuffer(names.str.join("\n").item().encode(), np.uint8)
    if probes.gc is not None:
        arrays["gc"] = probes.gc
    return arrays


def open_reference(path: Path | str) -> Reference:
    path = Path(path)
    with _archive(path) as archive:
        stored = archive.read(_RECORD)
        fields = json.loads(stored)
        if fields.pop("format") != FORMAT:
            raise ValueError("another format")
        if (version := fields.pop("version")) > VERSION:
            raise KaryosegError(
                f"{path} is a reference of format {version}, from karyoseg "
                f"{fields.get('karyoseg')}; this one reads format {VERSION}. Upgrade karyoseg, or "
                "build the reference again."
            )
        fields["normals"] = tuple(NormalRecord(**normal) for normal in fields["normals"])
        for name in ("chromosomes", "huang_line"):
            fields[name] = tuple(fields[name])
        record = Record(**fields)
        members = {member.filename: member.CRC for member in archive.infolist()}

    def fetch(name: str) -> np.ndarray:
        with _archive(path) as archive:
            if {member.filename: member.CRC for member in archive.infolist()} != members:
                raise KaryosegError(f"{path} was replaced while in use. Run the command again.")
            return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

    names = [name.removesuffix(".npy") for name in members if name != _RECORD]
    return Reference(f"the reference {path}", record, names, fetch)


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """Each member is checked against its CRC as it is read."""
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                members = archive.infolist()
                if any(member.compress_type != zipfile.ZIP_STORED for member in members):
                    raise ValueError("its members are compressed")
                if sum(member.compress_size for member in members) > path.stat().st_size:
                    raise ValueError("its members are larger than the file")
                if any(member.comment or not member.filename.isascii() for member in members):
                    raise ValueError("its list of members is damaged")
                yield archive
        except KaryosegError:
            raise
        except (
            zipfile.BadZipFile,
            AttributeError,
            EOFError,
            KeyError,
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:
            raise KaryosegError(
                f"{path} is not a karyoseg reference, or is damaged ({error}). Build one with: "
                "karyoseg reference NORMAL... -o FILE"
            ) from error
