"""Counts and lists in messages."""

from collections.abc import Iterable

_NAMES_SHOWN = 4


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[object]) -> str:
    """The first few names, and how many more there are."""
    texts = list(map(str, names))
    if len(texts) <= _NAMES_SHOWN + 1:
        return ", ".join(texts)
    return f"{', '.join(texts[:_NAMES_SHOWN])} and {len(texts) - _NAMES_SHOWN:,} more"
