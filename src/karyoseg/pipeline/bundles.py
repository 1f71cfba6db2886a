"""The store of a run folder: each sample's results in one file, named after what made them."""

import io
import re
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

import polars as pl

from karyoseg.errors import KaryosegError

FOLDER = "store"
_OUR_NAMES = re.compile(r"[0-9a-f]{32}\.karyoseg(\.draft)?")
_ROWS_A_GROUP = 1 << 18


def pack(members: Mapping[str, pl.DataFrame | bytes]) -> bytes:
    """A zip archive whose frames are Parquet files. The same members give the same bytes."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as bundle:
        for name, member in members.items():
            if isinstance(member, pl.DataFrame):
                table = io.BytesIO()
                member.rechunk().write_parquet(
                    table, compression_level=1, statistics=False, row_group_size=_ROWS_A_GROUP
                )
                name, member = f"{name}.parquet", table.getvalue()
            bundle.writestr(zipfile.ZipInfo(name), member)
    return archive.getvalue()


class Store:
    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / FOLDER

    def holds(self, key: str) -> bool:
        """Whether the bundle is there and whole, which a power cut can undo."""
        try:
            with zipfile.ZipFile(self._path(key)) as bundle:
                return bundle.testzip() is None
        except (FileNotFoundError, zipfile.BadZipFile):
            return False

    def add(self, key: str, bundle: bytes) -> None:
        self.folder.mkdir(exist_ok=True)
        draft = self.folder / f"{key}.karyoseg.draft"
        draft.write_bytes(bundle)
        draft.replace(self._path(key))

    def read(self, key: str, member: str) -> bytes:
        try:
            with zipfile.ZipFile(self._path(key)) as bundle:
                return bundle.read(member)
        except (FileNotFoundError, zipfile.BadZipFile):
            raise KaryosegError(
                f"{self._path(key)} is missing or damaged. Copy the whole run folder, or repeat "
                "the run."
            ) from None

    def frame(self, key: str, member: str) -> pl.DataFrame:
        return pl.read_parquet(self.read(key, f"{member}.parquet"))

    def keep_only(self, keys: Collection[str]) -> None:
        wanted = set(map(self._path, keys))
        for path in self.folder.iterdir():
            if _OUR_NAMES.fullmatch(path.name) and path not in wanted:
                path.unlink()

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.karyoseg"
