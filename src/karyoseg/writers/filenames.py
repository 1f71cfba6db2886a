"""File names for samples."""

import re

import xxhash

_LONGEST_STEM = 80
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def file_stem(sample: str) -> str:
    """The name itself if it is safe everywhere; otherwise its safe part and a short digest."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", sample).lstrip("-")[:_LONGEST_STEM]
    if safe == sample and safe and not _WINDOWS_DEVICES.fullmatch(safe):
        return safe
    return _with_digest(safe, sample)


def file_stems(samples: list[str]) -> dict[str, str]:
    """Stems that stay distinct where the file system ignores case."""
    stems: dict[str, str] = {}
    taken: set[str] = set()
    for sample in samples:
        stem = file_stem(sample)
        stems[sample] = _with_digest(stem, sample) if stem.lower() in taken else stem
        taken.add(stem.lower())
    return stems


def _with_digest(stem: str, sample: str) -> str:
    return f"{stem}.{xxhash.xxh32_hexdigest(sample.encode())}".lstrip(".")
