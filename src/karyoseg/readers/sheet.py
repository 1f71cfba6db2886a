"""The sample sheet: `sample`, then any of `file sex normal purity ploidy baseline group`."""

import logging
import re
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import polars as pl

from karyoseg.profile import SampleFacts, Sex
from karyoseg.readers.headings import SAMPLE, key
from karyoseg.readers.source import Source
from karyoseg.readers.text import LINE, Table, find_table

log = logging.getLogger(__name__)

_SAMPLE = (*SAMPLE[:3], "id", "name", *SAMPLE[3:])
_HEADINGS = {
    "file": ("file", "files", "file name", "path", "cel file", "cel files"),
    "sex": ("sex", "gender"),
    "normal": ("normal", "matched normal", "normal sample", "normal id"),
    "purity": ("purity", "tumour purity", "tumor purity", "cellularity"),
    "ploidy": ("ploidy",),
    "baseline": ("baseline",),
    "group": ("group",),
}
_SEXES: dict[str, Sex | None] = {
    **dict.fromkeys(("f", "female", "xx", "46xx", "2", "w", "woman"), "female"),
    **dict.fromkeys(("m", "male", "xy", "46xy", "1", "man"), "male"),
    **dict.fromkeys(("0", "u", "unk", "unknown", "undetermined"), None),
}
_BLANK = {"na", "n/a", "#n/a", "nan", "null", "-", "--", ".", "?"}
_MAX_PLOIDY = 20


def read_sheet(path: Path) -> dict[str, SampleFacts]:
    """Each sample's facts. Rows of one sample are its chips, and must not contradict each other."""
    source = Source(path)
    table = find_table(source, _SAMPLE)
    if table is None:
        raise source.error(
            f"a sample sheet needs a header row: sample, then any of {', '.join(_HEADINGS)}."
        )
    sample_column = str(table.find(*_SAMPLE))
    columns = {fact: column for fact, names in _HEADINGS.items() if (column := table.find(*names))}
    _mention_other_columns(table, {sample_column, *columns.values()})
    rows = table.read(dict.fromkeys([sample_column, *columns.values()], pl.String), ragged=True)
    files: dict[str, dict[str, None]] = {}
    facts: dict[str, dict[str, Any]] = {}
    for row in rows.iter_rows(named=True):
        if (name := row[sample_column]) is None:
            raise table.error(row[LINE], "the row names no sample.")
        try:
            stated = _facts_in({fact: row[column] for fact, column in columns.items()}, name)
            files.setdefault(name, {})
            if file := stated.pop("file", None):
                files[name][file] = None
            _merge(facts.setdefault(name, {}), stated, name)
        except ValueError as error:
            raise table.error(row[LINE], str(error)) from error
    return {name: SampleFacts(tuple(files[name]), **facts[name]) for name in facts}


def _mention_other_columns(table: Table, known: set[str]) -> None:
    for column in table.columns:
        if column not in known | table.unnamed:
            for close in get_close_matches(key(column), _HEADINGS, n=1, cutoff=0.75):
                log.warning("%s: column %r is not read. Is it %r?", table.label, column, close)


def _facts_in(cells: dict[str, str | None], name: str) -> dict[str, Any]:
    facts = {
        fact: _PARSERS.get(fact, str)(text)
        for fact, text in cells.items()
        if text is not None and text.lower() not in _BLANK
    }
    if facts.get("normal") == name:
        raise ValueError(f"{name} cannot be its own normal. Leave a normal's cell empty.")
    return {fact: value for fact, value in facts.items() if value is not None}


def _merge(known: dict[str, Any], stated: dict[str, Any], name: str) -> None:
    for fact, value in stated.items():
        if known.setdefault(fact, value) != value:
            raise ValueError(f"{name} has {fact} {value!r} here, and {known[fact]!r} above.")


def _sex(text: str) -> Sex | None:
    word = key(re.sub(r"[.,]0+$", "", text))
    if word not in _SEXES or text.startswith("-"):
        raise ValueError(f"sex is {text!r}. Write M or F, male or female, XY or XX, 1 or 2.")
    return _SEXES[word]


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return float("nan")


def _purity(text: str) -> float:
    number = _number(text.rstrip("% \u00a0"))
    # Between 1 and 5 could be a slip for a fraction as well as a percentage.
    purity = number / 100 if text.endswith("%") or number >= 5 else number
    if not 0 < purity <= 1:
        raise ValueError(f"purity is {text!r}. Write a share above 0 and up to 1, as 0.6 or 60%.")
    return purity


def _ploidy(text: str) -> float:
    ploidy = _number(text.rstrip("nN"))
    if not 0 < ploidy <= _MAX_PLOIDY:
        raise ValueError(f"ploidy is {text!r}. Write the mean number of copies, such as 3.1.")
    return ploidy


def _baseline(text: str) -> str:
    return re.sub(r"^([-+]?\d*),(\d+)$", r"\1.\2", text.replace("\u2212", "-"))


_PARSERS: dict[str, Callable[[str], Any]] = {
    "sex": _sex,
    "purity": _purity,
    "ploidy": _ploidy,
    "baseline": _baseline,
    "normal": lambda text: None if text.lower() == "none" else text,
}
