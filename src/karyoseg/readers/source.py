"""A user's file as bytes or lines, however it was compressed, encoded or saved."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from karyoseg.errors import KaryosegError
from karyoseg.readers.limits import MAX_LINE_BYTES, MAX_WHOLE_BYTES
from karyoseg.readers.workbook import is_workbook, worksheet_as_text

BLOCK_BYTES = 4 << 20
NOT_ROWS = ("#", "track ", "track\t", "browser ")
_SAMPLE_BYTES = 1 << 16
# Formats are recognised from this many lines past the comments, or fewer if they are long.
_HEAD_LINES, _HEAD_BYTES = 200, 2 << 20
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, UnicodeError)
_EXTENSIONS = re.compile(
    r"(\.(gz|bgz|bz2|xz|zip|txt|tsv|csv|tab|dat|xlsx?|ods|parquet|cn|cnt|cnr|vcf|bcf|cel"
    r"|(cn[45]\.)?cnchp|(cyhd\.|cy750k\.)?cychp|chp|cyhd|denoisedCR|standardizedCR))+$",
    re.IGNORECASE,
)


class Source:
    """One input file. A workbook reads as the tab-separated text of one worksheet."""

    def __init__(
        self,
        path: Path,
        worksheet: str | None = None,
        *,
        may_be_empty: bool = False,
        shown_as: Path | None = None,
    ) -> None:
        self._file, self.path = Path(path), shown_as or Path(path)
        self.notes: list[str] = []
        self._content: bytes | None = None
        if not self._file.is_file():
            if not self._file.exists():
                raise self.error("there is no such file.")
            raise self.error("this is a folder or a pipe, where a file is needed.")
        with self._file.open("rb") as raw:
            self._signature = raw.read(16)
            raw.seek(max(self._file.stat().st_size - len(_BGZF_END), 0))
            # A bgzip file that is cut between two blocks is still sound as gzip.
            if self._signature == _BGZF_END[:16] and raw.read() != _BGZF_END:
                raise self.error(
                    "the file is cut short: bgzip's end mark is absent. Copy it again."
                )
        if is_workbook(self._file, self._signature):
            self._content, self.notes = worksheet_as_text(self._file, worksheet)
        with self.open() as stream:
            self.magic: bytes = stream.read(_SAMPLE_BYTES)
        if not self.magic and not may_be_empty:
            raise self.error("the file is empty.")

    @property
    def stem(self) -> str:
        """The name of the file's sample, where the file itself gives none."""
        return without_extensions(self.path.name)

    @property
    def is_parquet(self) -> bool:
        return self._signature.startswith(b"PAR1") and self._signature[4:5] < b" "

    @property
    def is_blank(self) -> bool:
        """Whether the file is empty but for comments."""
        rows = [line for line in self.lines if line.strip() and not line.startswith(NOT_ROWS)]
        return not self.magic or (bool(self.lines) and not rows)

    def has_sections(self, *names: str) -> bool:
        """Whether lines such as `[Data]` open all these sections."""
        starts = (line.lstrip('"') for line in self.lines)
        opened = {line[1:].partition("]")[0] for line in starts if line.startswith("[")}
        return opened.issuperset(names)

    def read_whole(self) -> bytes:
        """All the bytes of a binary file, decompressed."""
        with self.open() as stream:
            content = io.BytesIO()
            while block := stream.read(16 * BLOCK_BYTES):
                content.write(block)
                if content.tell() > MAX_WHOLE_BYTES:
                    raise self.error(f"it holds over {MAX_WHOLE_BYTES >> 30} GB, the limit.")
        return content.getvalue()

    def error(self, message: str, line: int | None = None) -> KaryosegError:
        place = "" if line is None else f", {'row' if self.is_parquet else 'line'} {line}"
        return KaryosegError(f"{self.path}{place}: {message}")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, decompressed. Damage met while reading them is reported with its place."""
        if self._content is not None:
            yield io.BytesIO(self._content)
            return
        with ExitStack() as stack:
            raw = stack.enter_context(self._file.open("rb"))
            try:
                yield stack.enter_context(self._unpacked(raw))
            except _DAMAGE as error:
                if isinstance(error, OSError) and error.errno is not None:
                    raise
                place = self._file.stat().st_size if raw.closed else raw.tell()
                raise self.error(
                    f"the file is cut short or damaged, at or before byte {place:,} ({error}). "
                    "Copy or export it again."
                ) from error

    def _unpacked(self, raw: IO[bytes]) -> IO[bytes]:
        for signature, module in _DECOMPRESSORS.items():
            if self._signature.startswith(signature):
                return module.open(raw)
        if not self._signature.startswith(b"PK\x03\x04"):
            return raw
        try:
            archive = zipfile.ZipFile(raw)
            members = [
                name
                for name in archive.namelist()
                if not re.search(r"(?i)/$|__MACOSX|README", name)
            ]
            if len(members) != 1:
                raise self.error(f"the archive holds {len(members)} files. Unpack it first.")
            return archive.open(members[0])
        except RuntimeError as error:
            raise self.error(f"the archive cannot be opened ({error}). Unpack it first.") from error

    @cached_property
    def _encoding(self) -> str | None:
        sample = self.magic
        if len(sample) == _SAMPLE_BYTES:
            # End the sample between two characters.
            while sample[-1:] >= b"\x80":
                sample = sample[:-2]
        return _encoding_of(sample)

    @cached_property
    def lines(self) -> list[str]:
        """The first lines, with all leading comments. Empty if the file is not text."""
        start = self.magic[:512].decode(self._encoding or "utf_8", "ignore")
        if self._encoding is None or "\0" in start.partition("\n")[0]:
            return []
        lines: list[str] = []
        plain = size = 0
        with self.open() as stream:
            text = io.TextIOWrapper(stream, self._encoding, errors="replace")
            while line := text.readline(MAX_LINE_BYTES):
                self._check_length(line, len(lines) + 1)
                lines.append(line.rstrip("\n").lstrip("\ufeff"))
                plain += not line.startswith(("#", "@"))
                size += len(line)
                enough = plain >= _HEAD_LINES or (plain > 20 and size > _HEAD_BYTES)
                if enough or size > 2 * MAX_LINE_BYTES:
                    break
        return lines

    def blocks(self, skip_lines: int) -> Iterator[bytes]:
        """Runs of whole lines, in an encoding that keeps ASCII as it is."""
        with self.open() as stream:
            # Bytes go to the parser untouched unless they are UTF-16, or end lines with CR alone.
            wide = self._encoding == "utf_16"
            recode = wide or self.magic.count(b"\r") > 2 * self.magic.count(b"\n")
            reader: IO[Any] = io.TextIOWrapper(stream, self._encoding) if recode else stream
            if not recode and self.magic.startswith(b"\xef\xbb\xbf"):
                stream.read(3)
            for _ in range(skip_lines):
                reader.readline()
            while block := reader.read(BLOCK_BYTES):
                rest = reader.readline(MAX_LINE_BYTES)
                self._check_length(rest)
                yield (block + rest).encode() if recode else block + rest

    def _check_length(self, line: str | bytes, number: int | None = None) -> None:
        if len(line) >= MAX_LINE_BYTES:
            raise self.error(f"a line is longer than {MAX_LINE_BYTES >> 20} MB, the limit.", number)


def visible_entries(folder: Path) -> list[Path]:
    """By name, without hidden files, Office's lock files, and what Windows leaves in folders."""
    hidden = (".", "~$", "Thumbs.db", "desktop.ini")
    return sorted(path for path in folder.iterdir() if not path.name.startswith(hidden))


def without_extensions(name: str) -> str:
    return _EXTENSIONS.sub("", name) or name


def decode(block: bytes) -> str:
    """The text of one of `Source.blocks`."""
    return block.decode(_encoding_of(block) or "utf_8", errors="replace")


def _encoding_of(data: bytes) -> str | None:
    """The first that decodes the bytes: numbers are no language, so likelihoods mislead."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=encodings, threshold=10, preemptive_behaviour=False
    )
    possible = {name for match in matches for name in match.could_be_from_charset}
    return next((name for name in encodings if name in possible), None)
