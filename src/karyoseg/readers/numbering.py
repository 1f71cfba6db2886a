"""Which chromosome each label stands for, and which labels are set aside."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import load_genome
from karyoseg.genome.chromosomes import AUTOSOMES, plain_name
from karyoseg.readers.cells import MISSING_WORDS
from karyoseg.readers.options import ChromosomeCodes

UNPLACED = "without a position"
CODES: dict[str, dict[str, str]] = {
    "plink": {"23": "X", "24": "Y", "25": "XY", "26": "MT"},
    "ensembl": {"23": "X", "24": "Y", "25": "MT"},
    "gwastools": {"23": "X", "24": "XY", "25": "Y", "26": "MT"},
    "affymetrix": {"24": "X", "25": "Y", "26": "MT"},
    "none": {},
}
CODED = tuple(CODES["plink"])
CODED_LABEL = re.compile("2[3-6]")
# The ends of the human chromosomes in any build. XY is the pseudoautosomal regions.
_LONGEST = {"X": 156_100_000, "XY": 156_100_000, "Y": 62_500_000, "MT": 17_000}
_OUTSIDE_PAR = 5_000_000, 50_000_000
_NO_CHROMOSOME = {"0", "255", "-1", *MISSING_WORDS}


@dataclass
class Extent:
    """The probes under one label."""

    rows: int = 0
    last: int = 0
    outside_par: bool = False

    def __add__(self, other: "Extent") -> "Extent":
        outside_par = self.outside_par or other.outside_par
        return Extent(self.rows + other.rows, max(self.last, other.last), outside_par)


@dataclass
class Numbering:
    """Each label's chromosome, None where it is set aside, and what to tell the user."""

    names: dict[str, str | None] = field(default_factory=dict)
    set_aside: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def any_outside_par(positions: np.ndarray) -> bool:
    return bool(np.any((positions > _OUTSIDE_PAR[0]) & (positions < _OUTSIDE_PAR[1])))


def decode_labels(
    label: str, extents: Mapping[str, Extent], build: str | None, codes: ChromosomeCodes | None
) -> Numbering:
    """Name the chromosomes of the file `label`, and check their positions against the build."""
    plain: dict[str, Extent] = {}
    for text, extent in extents.items():
        plain[plain_name(text)] = plain.get(plain_name(text), Extent()) + extent
    numbering = Numbering()
    meanings = CODES[codes] if codes else _infer_codes(label, plain, build, numbering.notes)
    lengths = load_genome(build, genes=False).lengths
    for text, extent in extents.items():
        name = meanings.get(plain_name(text), plain_name(text))
        reason = None
        if name.lower() in _NO_CHROMOSOME:
            reason = UNPLACED
        elif build and name not in lengths:
            reason = f"on {name}" if name in ("MT", "XY") else "on other contigs"
        elif build and extent.last > lengths[name]:
            raise KaryosegError(
                f"{label}: position {extent.last:,} lies past the end of chromosome {name} in "
                f"{build} ({lengths[name]:,}). The positions are on another build: name it with "
                "--genome, or leave --genome out."
            )
        numbering.names[text] = None if reason else name
        if reason and extent.rows:
            numbering.set_aside[reason] = numbering.set_aside.get(reason, 0) + extent.rows
    return numbering


def chromosome_column(
    frame: pl.DataFrame, build: str | None, label: str = "The table"
) -> pl.Series:
    """Plain, decoded names for a frame with `chromosome` and `end`; null where unplaced."""
    codes = frame.group_by(pl.col("chromosome").cast(pl.String)).agg(pl.col("end").drop_nulls())
    extents = {
        text: Extent(
            len(ends), int(ends.to_numpy().max(initial=0)), any_outside_par(ends.to_numpy())
        )
        for text, ends in zip(codes["chromosome"], codes["end"], strict=True)
        if text is not None
    }
    meanings = _infer_codes(label, {plain_name(t): e for t, e in extents.items()}, build, [])
    names = {text: meanings.get(plain_name(text), plain_name(text)) for text in extents}
    placed = {text: name for text, name in names.items() if name.lower() not in _NO_CHROMOSOME}
    labels = frame["chromosome"].cast(pl.String)
    return labels.replace_strict(placed, default=None, return_dtype=pl.String)


def _infer_codes(
    label: str, extents: Mapping[str, Extent], build: str | None, notes: list[str]
) -> dict[str, str]:
    """The first convention for 23 to 26 that the positions fit, unless they are real autosomes."""
    coded = [code for code in CODED if code in extents]
    if not coded or (build is None and _is_other_species(extents)):
        return {}
    fitting = [
        {code: meanings[code] for code in coded}
        for meanings in CODES.values()
        if all(code in meanings and _fits(extents[code], meanings[code]) for code in coded)
    ]
    if "X" in extents:
        fitting = [meanings for meanings in fitting if extents.keys().isdisjoint(meanings.values())]
    elif "23" not in coded and CODES["affymetrix"].keys() >= set(coded):
        # A file with Y has X too, so where 23 is absent, a 24 that can be X is X.
        is_x = [meanings for meanings in fitting if meanings.get("24") == "X"]
        could_be_y = "24" in coded and _fits(extents["24"], "Y")
        fitting = [] if could_be_y else is_x or fitting
    if fitting:
        notes.append("read " + ", ".join(f"{code} as {name}" for code, name in fitting[0].items()))
        return fitting[0]
    doubt = f"chromosome {' and '.join(coded)} may stand for X, Y, PAR or MT"
    if build and "X" not in extents:
        raise KaryosegError(
            f"{label}: {doubt}, and the positions do not tell which. Say so with "
            "--chromosome-codes plink (23 is X, 24 is Y), affymetrix (24 is X) or gwastools."
        )
    notes.append(f"{doubt}, but was left a number: see --chromosome-codes")
    return {}


def _fits(extent: Extent, name: str) -> bool:
    return extent.last <= _LONGEST[name] and not (name == "XY" and extent.outside_par)


def _is_other_species(extents: Mapping[str, Extent]) -> bool:
    if any(name.isdecimal() and 26 < int(name) < 255 for name in extents):
        return True
    if "23" not in extents:
        return False
    if not extents.keys().isdisjoint(("X", "Z")):
        return True
    # Autosomes are numbered by falling size, while the human X is longer than most of them.
    autosomes = [extents[name].last for name in AUTOSOMES if name in extents]
    return len(autosomes) == len(AUTOSOMES) and extents["23"].last < 0.85 * median(autosomes)
