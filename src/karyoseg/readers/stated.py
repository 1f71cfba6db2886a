"""The genome build that a file's header states."""

import re
from collections.abc import Iterable, Sequence

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import ASSEMBLY_NAMES, build_name, load_genome
from karyoseg.genome.chromosomes import plain_name

_STATEMENT = re.compile(
    r"(?:[#@]|track |browser ).*?"
    r"(?:genome[-_ ]?(?:version|build)?(?:-ucsc|-ncbi)?|build|assembly|\bdb|\bAS)[=:\s]+(\S.*)",
    re.IGNORECASE,
)
_NCBI_NUMBERS = {"34": "hg16", "35": "hg17", "36": "hg18", "37": "hg19", "38": "hg38"}


def build_in(text: str) -> str | None:
    """The build named in text such as `hg19:GRCh37:Feb2009`, `GRCh38.p14` or `36.1`."""
    if number := re.match(r"(?i)\W*(?:ncbi\W*)?(?:build|b|v)?\W*(3[4-8])(?!\d)", text):
        return _NCBI_NUMBERS[number[1]]
    if "chm13" in text.lower():
        return "hs1"
    return next(filter(None, map(build_name, re.split(r"[\W_]+", text))), None)


def stated_build(lines: Iterable[str]) -> str | None:
    """The build in header comments such as `#%genome-version=hg18` or `# build: GRCh38`."""
    for line in lines:
        # Longer lines are command lines and the like, whose words state nothing.
        statement = _STATEMENT.match(line) if len(line) < 200 else None
        if statement and (build := build_in(statement[1])):
            return build
    return None


def build_with_lengths(lengths: Sequence[tuple[str, str]]) -> str | None:
    """The build whose chromosomes have these lengths, given as a header spells them."""
    plain = {plain_name(name): int(length) for name, length in lengths}
    for build in ASSEMBLY_NAMES if plain else ():
        known = load_genome(build, genes=False).lengths
        agree = [known[name] == length for name, length in plain.items() if name in known]
        if agree and all(agree):
            return build
    return None


def agreed_build(label: str, stated: str | None, given: str | None, remedy: str = "") -> str | None:
    """The build of a file, which must not state one and be given another."""
    if stated and given and stated != given:
        remedy = remedy or f"Use --genome {stated}, or give {given} positions with --probes."
        raise KaryosegError(
            f"{label}: it states build {stated}, but the run is on {given}. {remedy}"
        )
    return stated or given
