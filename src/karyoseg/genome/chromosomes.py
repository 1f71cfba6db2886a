"""Chromosome names and their order."""

import re

AUTOSOMES = tuple(str(number) for number in range(1, 23))
SEX_CHROMOSOMES = ("X", "Y")
HUMAN_CHROMOSOMES = AUTOSOMES + SEX_CHROMOSOMES


def plain_name(label: str) -> str:
    """`chr1`, `Chr01`, `1.0` and ` 1` are `1`; `chrx` is `X`; `chrM` is `MT`."""
    name = re.sub(r"^chr(?:om(?:osome)?)?[ _]?(?=.)", "", label.strip(), flags=re.IGNORECASE)
    if number := re.fullmatch(r"([0-9]+)(?:[.,]0*)?", name):
        return str(int(number[1]))
    if name.upper() in ("M", "MT"):
        return "MT"
    return name.upper() if name.upper() in ("X", "Y", "XY") else name


def chromosome_order(name: str) -> tuple[int, list[str | int]]:
    """A sort key: numbered chromosomes, then X and Y, then the rest in natural order."""
    rank = 0 if name[:1].isdigit() else 1 if name in SEX_CHROMOSOMES else 2
    parts = re.split(r"([0-9]+)", name)
    return rank, [int(part) if index % 2 else part for index, part in enumerate(parts)]
