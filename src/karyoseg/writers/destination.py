"""Write outputs aside, and move them into place only when all are whole.

A ledger beside the outputs records what we wrote, so that nothing else is ever replaced.
"""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import xxhash
from filelock import FileLock, Timeout

from karyoseg.errors import KaryosegError

PRIVATE = ".karyoseg"
LEDGER_VERSION = 1


@contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name; on success it becomes `path`."""
    ledger = _Ledger(path.parent)
    ledger.refuse_foreign([path.name])
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{PRIVATE}-", dir=path.parent) as scratch:
        yield Path(scratch) / path.name
        ledger.publish(Path(scratch), owner=path.name)


@contextmanager
def output_folder(folder: Path, owner: str, expected: Iterable[str] = ()) -> Iterator[Path]:
    """Yield an empty scratch folder; on success its files move into `folder`.

    They replace the last set from the same `owner`, a command's name. The `expected` file names
    are checked first, so that a clash is reported before the work and not after it.
    """
    ledger = _Ledger(folder)
    ledger.refuse_foreign(expected)
    scratch = ledger.private / f"{owner}-scratch"
    with folder_lock(folder, owner):
        try:
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            yield scratch
            ledger.publish(scratch, owner)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def folder_lock(folder: Path, owner: str) -> Iterator[None]:
    """Keep other processes and threads out. The system frees the lock of a killed process."""
    private = _Ledger(folder).private
    private.mkdir(parents=True, exist_ok=True)
    lock = FileLock(private / f"{owner}.lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise KaryosegError(
            f"Another karyoseg {owner} is writing to {folder}. Wait for it, or use another -o."
        ) from None
    try:
        yield
    finally:
        lock.release()


class _Ledger:
    """For each file that we wrote into a folder: its owner and the digests that it may have."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.private = folder / PRIVATE
        self.path = self.private / "written.json"
        if folder.is_file():
            raise KaryosegError(f"{folder} is a file, where a folder is needed. Use another -o.")

    def refuse_foreign(self, names: Iterable[str]) -> None:
        entries = self._read()
        for name in names:
            if self._is_foreign(name, entries):
                raise KaryosegError(
                    f"{self.folder / name} exists, and karyoseg did not write it or it was "
                    "edited since. Move it, or use another -o."
                )

    def publish(self, scratch: Path, owner: str) -> None:
        files = sorted(path for path in scratch.rglob("*") if path.is_file())
        new = {path.relative_to(scratch).as_posix(): file_digest(path) for path in files}
        self.private.mkdir(exist_ok=True)
        with FileLock(self.private / "written.lock"):
            self.refuse_foreign(new)
            entries = self._read()
            # Record both versions first, so that a kill between two moves orphans no file.
            for name, digest in new.items():
                earlier = entries.get(name, {}).get("digests", [])
                entries[name] = {"owner": owner, "digests": [*earlier, digest]}
            self._write(entries)
            for name, digest in new.items():
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / name).replace(self.folder / name)
                entries[name]["digests"] = [digest]
            for name in [n for n in entries if entries[n]["owner"] == owner and n not in new]:
                if not self._is_foreign(name, entries):
                    (self.folder / name).unlink(missing_ok=True)
                del entries[name]
            self._write(entries)

    def _is_foreign(self, name: str, entries: dict[str, dict]) -> bool:
        path = self.folder / name
        if not path.is_file():
            return path.exists()
        if path.is_symlink():
            return True
        # An empty file, as mktemp leaves one, holds nothing to lose.
        return path.stat().st_size > 0 and file_digest(path) not in entries.get(name, {}).get(
            "digests", []
        )

    def _read(self) -> dict[str, dict]:
        return json.loads(self.path.read_text("utf-8"))["files"] if self.path.exists() else {}

    def _write(self, entries: dict[str, dict]) -> None:
        draft = self.path.with_suffix(".draft")
        draft.write_text(json.dumps({"version": LEDGER_VERSION, "files": entries}, sort_keys=True))
        draft.replace(self.path)


def file_digest(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
