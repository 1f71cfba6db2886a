"""From chromosome labels and positions in any order to a sorted map of probes."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from karyoseg.errors import KaryosegError
from karyoseg.genome.chromosomes import chromosome_order
from karyoseg.profile import ProbeMap
from karyoseg.readers.contents import Request
from karyoseg.readers.limits import MAX_CHROMOSOMES, MAX_POSITION
from karyoseg.readers.numbering import CODED_LABEL, UNPLACED, Extent, any_outside_par, decode_labels
from karyoseg.readers.options import ChromosomeCodes
from karyoseg.readers.probes import ProbeTable, as_fraction
from karyoseg.readers.stated import agreed_build

NO_POSITIONS = (
    "its rows have no chromosome and position. Give them with --probes (a NetAffx CSV, an "
    "Illumina manifest or SNP table, or a table of name, chromosome and position), or name their "
    "columns with --chromosome-column and --position-column."
)
UNMATCHED = "not in --probes"
# A look at so many rows tells whether a column comes in runs.
_GLANCE = 400
_DAMAGED = re.compile("[\x01-\x08\x0e-\x1f\x7f\ufffd]")
Keys = NDArray[np.int64]


class Labels:
    """Numbers texts in order of first appearance. It works on runs, as most tables come in them."""

    def __init__(self, file: str) -> None:
        self._file = file
        self.codes: dict[str, int] = {}

    def runs(self, texts: pl.Series) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The code and the length of each run of equal texts. Null counts as the empty text."""
        texts = texts.fill_null("") if texts.has_nulls() else texts
        if len(texts.head(_GLANCE).rle()) > _GLANCE // 4:
            return self._codes_of(texts), np.ones(len(texts), np.int64)
        lengths, values = texts.rle().struct.unnest()
        return self._codes_of(values), lengths.to_numpy().astype(np.int64)

    def check(self) -> None:
        """Stray bytes in a name would otherwise make a new sample or chromosome of a few rows."""
        for text in filter(_DAMAGED.search, self.codes):
            raise KaryosegError(f"{self._file}: the name {text!r} is damaged. Copy the file again.")

    def _codes_of(self, texts: pl.Series) -> NDArray[np.int64]:
        if len(texts) < _GLANCE:
            return np.array([self.codes.setdefault(t, len(self.codes)) for t in texts.to_list()])
        known = texts.cast(pl.Enum(list(self.codes)), strict=False)
        if known.has_nulls():
            for text in texts.filter(known.is_null()).unique(maintain_order=True):
                self.codes[text] = len(self.codes)
            known = texts.cast(pl.Enum(list(self.codes)))
        return known.to_physical().to_numpy().astype(np.int64)


class Places:
    """Packs each row's label and position into one key; once all are seen, sorts rows by them."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._labels = Labels(label)
        self._extents: list[Extent] = []
        self.set_aside: dict[str, int] = {}
        self.notes: list[str] = []

    def pack(self, chromosomes: pl.Series, positions: pl.Series) -> Keys:
        """Positions must lie from 0 to `MAX_POSITION`, or be null."""
        if positions.has_nulls():
            chromosomes = chromosomes.set(positions.is_null(), "")
            positions = positions.fill_null(0)
        bases = positions.to_numpy()
        codes, lengths = self._labels.runs(chromosomes)
        count = len(self._labels.codes)
        if count > MAX_CHROMOSOMES:
            raise KaryosegError(f"{self._label}: over {MAX_CHROMOSOMES:,} chromosomes, the limit.")
        self._extents += [Extent() for _ in range(count - len(self._extents))]
        rows, last = np.bincount(codes, lengths, count), np.zeros(count, np.int64)
        keys, ends = codes << 32, bases
        if len(codes) < len(bases):
            keys = np.repeat(keys, lengths)
            ends = np.maximum.reduceat(bases, np.cumsum(lengths) - lengths)
        np.maximum.at(last, codes, ends)
        for text, code in self._labels.codes.items():
            if rows[code]:
                outside = bool(CODED_LABEL.search(text)) and any_outside_par(
                    bases[keys == code << 32]
                )
                self._extents[code] += Extent(int(rows[code]), int(last[code]), outside)
        keys |= bases
        return keys

    def decode(
        self, build: str | None, codes: ChromosomeCodes | None, usual: ChromosomeCodes | None = None
    ) -> int:
        """Settle what the labels mean, and give the number of rows that are kept."""
        self._labels.check()
        extents = dict(zip(self._labels.codes, self._extents, strict=True))
        if codes is None and "23" not in extents:
            codes = usual
        numbering = decode_labels(self._label, extents, build, codes)
        self.set_aside, self.notes, self._build = numbering.set_aside, numbering.notes, build
        self._names = sorted(
            set(filter(None, numbering.names.values())),
            key=lambda name: (chromosome_order(name), name),
        )
        rank = {name: index for index, name in enumerate(self._names)}
        ranks = np.array([rank.get(name or "", -1) for name in numbering.names.values()], np.int64)
        self._code_to_rank = (ranks - np.arange(len(ranks))) << 32
        kept = sum(extent.rows for extent in self._extents) - sum(self.set_aside.values())
        if kept == 0 or kept < self.set_aside.get("on other contigs", 0):
            known = f"chromosome of {build}" if build else "chromosome and position"
            seen = ", ".join(map(repr, list(extents)[:5]))
            raise KaryosegError(
                f"{self._label}: {'most rows have' if kept else 'every row has'} no {known}; the "
                f"chromosomes are called {seen}. For another species, leave --genome out."
            )
        return kept

    def arrange(self, keys: Keys) -> tuple[ProbeMap, NDArray[np.intp] | slice]:
        """The map of the rows that are kept, and those rows in its order."""
        ranked = keys + self._code_to_rank[keys >> 32]
        rows: NDArray[np.intp] | slice = slice(None)
        if np.any(ranked[1:] < ranked[:-1]) or np.any(ranked[:1] < 0):
            rows = _stable_order(ranked)[np.count_nonzero(ranked < 0) :]
            ranked = ranked[rows]
        offsets = np.searchsorted(ranked, np.arange(len(self._names) + 1) << 32)
        present = tuple(self._names[index] for index in np.flatnonzero(np.diff(offsets)))
        ranked &= MAX_POSITION
        return ProbeMap(present, np.unique(offsets), ranked, build=self._build), rows


def _stable_order(keys: Keys) -> NDArray[np.intp]:
    """As a stable argsort, which on shuffled rows is several times slower."""
    order = np.argsort(keys)
    in_order = keys[order]
    changes = in_order[1:] != in_order[:-1]
    if changes.all():
        return order
    return np.sort(np.append(0, np.cumsum(changes)) << 32 | order) & MAX_POSITION


@dataclass(frozen=True)
class Placement:
    """The named probes that have a position. Probe `i` of the map is name `rows[i]`."""

    probes: ProbeMap
    rows: NDArray[np.intp]
    # The rows of the probe table, in the map's order.
    annotation: pl.DataFrame
    set_aside: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def locate(names: pl.Series, request: Request, path: Path) -> Placement:
    """Place probes by their names, through `--probes`."""
    table = required_probe_table(request, str(path))
    found = table.frame[table.rows_of(names)]
    unmatched = found["name"].null_count()
    note = check_matches(str(path), table, len(names), unmatched)
    places = Places(str(path))
    keys = places.pack(found["chromosome"], found["position"])
    places.decode(
        agreed_build(str(table.path), table.build, request.build), request.options.chromosome_codes
    )
    probes, order = places.arrange(keys)
    rows = np.arange(len(names))[order]
    placed = found[rows]
    probes = replace(probes, names=placed["name"], gc=known_gc(placed["gc"].to_numpy()))
    return Placement(
        probes, rows, placed, with_unmatched(places.set_aside, unmatched), (note, *places.notes)
    )


def required_probe_table(request: Request, label: str) -> ProbeTable:
    if request.probe_table is None:
        raise KaryosegError(f"{label}: {NO_POSITIONS}")
    return request.probe_table


def check_matches(label: str, table: ProbeTable, rows: int, unmatched: int) -> str:
    """A note of the share of probes that `--probes` knows; an error if most would be lost."""
    share = f"{1 - unmatched / max(rows, 1):.1%}"
    if 2 * unmatched > rows:
        raise KaryosegError(
            f"{label}: only {share} of its probes match those in {table.path}. "
            "Give the --probes file of this chip."
        )
    return f"{share} of probes matched in {table.path.name}"


def with_unmatched(set_aside: dict[str, int], unmatched: int) -> dict[str, int]:
    """The counts, with unmatched probes told from those whose position is unknown."""
    counts = set_aside | {UNPLACED: set_aside.get(UNPLACED, 0) - unmatched, UNMATCHED: unmatched}
    return {reason: count for reason, count in counts.items() if count}


def known_gc(gc: np.ndarray) -> NDArray[np.float32] | None:
    """GC content as a fraction, or None if it is missing throughout."""
    if np.isnan(gc).all():
        return None
    return as_fraction(pl.Series(gc, nan_to_null=True)).to_numpy(writable=True)
