"""Which columns hold which sample's ratios and B-allele frequencies."""

import re

import polars as pl

from karyoseg.readers.cells import is_missing, to_numbers
from karyoseg.readers.headings import BAF, LOG2, NOT_SAMPLES, key
from karyoseg.readers.layout import Values
from karyoseg.readers.options import Scale
from karyoseg.readers.table import Table

# Headings that state their scale, and those that leave the values to decide; the best first.
_STATED: dict[str, Scale] = {
    **dict.fromkeys(map(key, (*LOG2, "log ratio")), "log2"),
    **dict.fromkeys(("log10", "log10ratio"), "log10"),
    **dict.fromkeys(("log2copynumber", "log2cn"), "log2-copy-number"),
}
_SUGGESTED: dict[str, Scale | None] = {
    **dict.fromkeys(("ratio", "copyratio", "linearcopyratio"), "ratio"),
    **dict.fromkeys(("cn", "copynumber", "spacn", "tcn", "totalcn", "copies"), "copy-number"),
    **dict.fromkeys(("value", "values", "signal", "m"), None),
}
MEASURES = (*_STATED, *_SUGGESTED)
# Beside these columns, `LogRatio` is Agilent's, to base 10.
_AGILENT = ("LogRatioError", "PValueLogRatio", "gProcessedSignal", "rProcessedSignal")
_BAF = tuple(map(key, BAF))
_NOT_SAMPLES = set(map(key, NOT_SAMPLES))
_DERIVED = re.compile(
    "gsacn|gsalog|smooth(?!muscle)|weighted|segmented|fitted|hmmmedian|segmean|movingav|runningme"
)
# As part of a heading, the vaguest names are more likely part of a sample's name.
_AFFIXES = {*_STATED, *_BAF, *(name for name, scale in _SUGGESTED.items() if scale)} - {"beta"}
_BRACKETED = re.compile(r"([^(\[]+)[(\[](.+)[)\]]")
_BOUNDARY = re.compile(r"[\s._:|(\[-]+")


def values_of(sample: str, column: str, measure: str | None = None) -> Values:
    name = key(column) if measure is None else measure
    return Values(sample, column, None, _STATED.get(name), _SUGGESTED.get(name))


def find_values(table: Table, columns: list[str], stem: str, *, chosen: bool) -> list[Values]:
    """The samples among `columns`. If the user has `chosen` them, all are taken as they are."""
    others = [column for column in table.columns if not _DERIVED.search(key(column))]
    bafs = {part[0]: c for c in others if (part := _parts(c, stem)) and part[1] in _BAF}
    baf_columns = set(bafs.values())
    ratios = [column for column in columns if chosen or column not in baf_columns]
    if not chosen:
        ratios = _likely_ratios(table, ratios, bafs)
    found = _named_samples(ratios, stem, bafs, chosen)
    if table.find(*_AGILENT):
        found = [v._replace(scale="log10") if key(v.ratio) == "logratio" else v for v in found]
    if len(found) == 1 and stem in bafs:
        return [found[0]._replace(baf=bafs.get(found[0].sample, bafs[stem]))]
    return [values._replace(baf=bafs.get(values.sample)) for values in found]


def _likely_ratios(table: Table, columns: list[str], bafs: dict[str, str]) -> list[str]:
    named = [c for c in columns if c not in table.unnamed and not _is_annotation(table, c)]
    raw = [column for column in named if not _DERIVED.search(key(column))] or named
    for name in _STATED:
        if stated := [column for column in raw if key(column) == name]:
            return stated[:1]
    numeric = [c for c in raw if key(c) in MEASURES or _holds_values(table, c)]
    samples = set(numeric)
    return [column for column in numeric if not _describes_another(column, samples)]


def _is_annotation(table: Table, column: str) -> bool:
    """`depth`, `gc` and the like. A short name, such as `SD`, may be a patient's initials."""
    if key(column) not in _NOT_SAMPLES:
        return False
    numbers = preview_numbers(table, column)
    return len(key(column)) > 3 or not ((numbers < 0) & (numbers != numbers.round())).any()


def _named_samples(
    columns: list[str], stem: str, bafs: dict[str, str], chosen: bool
) -> list[Values]:
    """Columns called `tumour_log2` and the like are samples `tumour`; others keep their name."""
    parts = {column: _parts(column, stem) for column in columns}
    marked = {c: part for c, part in parts.items() if part and part[1] not in _BAF}
    if len(columns) == 1 and key(columns[0]) in MEASURES:
        return [values_of(stem, columns[0])]
    telling = {c: (s, m) for c, (s, m) in marked.items() if m in _STATED or s in bafs}
    if len(marked) < len(columns):
        marked = telling
    best: dict[str, Values] = {}
    for column in columns:
        if column in marked:
            sample, measure = marked[column]
            values = values_of(sample, column, measure)
            if sample not in best or (values.scale and not best[sample].scale):
                best[sample] = values
        elif chosen or not telling or column in bafs:
            best[column] = Values(column, column)
    return list(best.values())


def _parts(column: str, stem: str) -> tuple[str, str] | None:
    """A heading as a sample and a measure: `baf`, `S1.Log R Ratio` or `Log2Ratio (S1.cychp)`."""
    if key(column) in _AFFIXES or key(column) in _BAF:
        return stem, key(column)
    if (bracketed := _BRACKETED.fullmatch(column)) and key(bracketed[1]) in _AFFIXES:
        # `log2(T/N)` says what was divided by what.
        return stem if "/" in bracketed[2] else bracketed[2], key(bracketed[1])
    cuts = [(column[: cut.start()], column[cut.end() :]) for cut in _BOUNDARY.finditer(column)]
    for sample, suffix in cuts:
        if sample and key(suffix) in _AFFIXES:
            return sample, key(suffix)
    for prefix, sample in reversed(cuts):
        if sample and key(prefix) in _AFFIXES and key(prefix) not in _SUGGESTED:
            return sample, key(prefix)
    return None


def _describes_another(column: str, samples: set[str]) -> bool:
    """As `S1_depth` does beside `S1`."""
    return any(
        column[: cut.start()] in samples
        and len(name := key(column[cut.end() :])) > 1
        and name in _NOT_SAMPLES
        for cut in _BOUNDARY.finditer(column)
    )


def preview_numbers(table: Table, column: str) -> pl.Series:
    return to_numbers(table.preview[column], table.decimal_comma, grouped=False).drop_nulls()


def _holds_values(table: Table, column: str) -> bool:
    """Mostly numbers, or nothing yet, and no running index."""
    numbers = preview_numbers(table, column)
    if 2 * len(numbers) < table.preview.height:
        return 2 * len(numbers) >= (~is_missing(table.preview[column])).sum()
    array = numbers.to_numpy()
    return not (len(array) > 4 and (array[1:] - array[:-1] == 1).all())
