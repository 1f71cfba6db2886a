"""From what a user types, such as `8q24` or `MYC`, to coordinates."""

import difflib
import re

import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.genome.chromosomes import plain_name

# The end of a chromosome whose length is not known.
OPEN_END = 2**40

Region = tuple[str, int, int]

_UNITS = {"": 1, "k": 1_000, "m": 1_000_000}
_POSITION = r"([0-9][0-9,]*(?:\.[0-9]+)?) *([km]?)(?:bp?)?"
_RANGE = re.compile(rf"(.+): *{_POSITION}(?: *(?:[-_\u2013]|\.\.) *{_POSITION})?", re.IGNORECASE)
_BAND = r"[pq](?:[0-9]+(?:\.[0-9]+)?)?"
_BANDS = re.compile(rf"((?:chr)?(?:[0-9]+|[XYZW]))({_BAND})(?:-?({_BAND}))?", re.IGNORECASE)


def parse_region(text: str, genome: Genome) -> Region:
    """A chromosome, arm, band, span of bands, `chr:start-end` or gene, 1-based and inclusive.

    Without bands, a name that is no gene is taken for a chromosome that ends at `OPEN_END`.
    """
    text = text.strip()
    name = plain_name(text)
    if name in genome.lengths:
        return name, 1, genome.lengths[name]
    if gene := _gene(text, genome):
        return gene
    if match := _RANGE.fullmatch(text):
        return _range(match, genome)
    if match := _BANDS.fullmatch(text):
        return _bands(match, genome)
    if text and not genome.lengths and ":" not in text:
        return name, 1, OPEN_END
    near = difflib.get_close_matches(text.upper(), genome.genes["gene"].unique().sort(), n=3)
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    if genome.genes.is_empty():
        hint = " No genes are known for this genome; give them with --genes."
    raise KaryosegError(
        f"Unknown region {text!r}. Use a form such as 8, 8q, 8q24.2, 8:127-130Mb or MYC.{hint}"
    )


def _gene(text: str, genome: Genome) -> Region | None:
    """A gene at several places is taken at the first."""
    found = genome.genes.filter(gene=text)
    if found.is_empty():
        found = genome.genes.filter(pl.col("gene").str.to_uppercase() == text.upper())
    return found.select("chromosome", "start", "end").row(0) if found.height else None


def _range(match: re.Match[str], genome: Genome) -> Region:
    label, first, first_unit, last, last_unit = match.groups()
    if last is None:
        last, last_unit = first, first_unit
    chromosome = plain_name(label)
    start, end = _bases(first, first_unit or last_unit), _bases(last, last_unit)
    if genome.lengths and chromosome not in genome.lengths:
        raise KaryosegError(f"Region {match[0]!r}: the genome has no chromosome {chromosome}.")
    length = genome.lengths.get(chromosome, OPEN_END)
    if start > end:
        raise KaryosegError(f"Region {match[0]!r} ends before it starts.")
    if start > length:
        raise KaryosegError(
            f"Region {match[0]!r} starts past the end of chromosome {chromosome} ({length:,})."
        )
    return chromosome, max(start, 1), min(max(end, 1), length)


def _bases(number: str, unit: str) -> int:
    return round(float(number.replace(",", "")) * _UNITS[unit.lower()])


def _bands(match: re.Match[str], genome: Genome) -> Region:
    chromosome = plain_name(match[1])
    if genome.bands.is_empty():
        raise KaryosegError(f"Region {match[0]!r} needs bands. Give --genome or --bands.")
    edges = []
    for band in filter(None, match.groups()[1:]):
        inside = genome.bands.filter(
            pl.col("band").str.starts_with(band.lower()), chromosome=chromosome
        )
        if inside.is_empty():
            raise KaryosegError(f"Region {match[0]!r}: the genome has no {chromosome}{band}.")
        edges += [*inside["start"], *inside["end"]]
    return chromosome, min(edges), max(edges)
