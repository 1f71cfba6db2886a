"""Working out a table's layout from its headings, its first rows and the user's options."""

from collections.abc import Iterable

import polars as pl

from karyoseg.readers import headings
from karyoseg.readers.headings import key, with_units
from karyoseg.readers.layout import Layout, NotAProfile, Values
from karyoseg.readers.limits import MAX_SAMPLES
from karyoseg.readers.measures import MEASURES, find_values, preview_numbers
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.positions import PLACE, unit_of
from karyoseg.readers.table import Table
from karyoseg.wording import listed

_SEGMENT_COLUMNS = ("num mark", "num probes", "num markers", "seg mean", "segment mean", "probes")
_ENDS = with_units(*headings.END)


def infer_layout(
    table: Table, options: ReadOptions, format: str, stem: str, *, named_values: bool = False
) -> Layout:
    """`stem` names the sample of a table that does not.

    With `named_values`, only a column whose heading says so is taken to hold ratios.
    """
    if len(table.columns) > MAX_SAMPLES:
        raise table.error(None, f"it has over {MAX_SAMPLES:,} columns, the limit. Split it.")
    # An input need not have the columns to ignore, since the option serves all inputs.
    ignored = {
        name if name in table.columns else table.find(name) for name in options.ignore_columns or ()
    }
    layout = _probe_columns(table, options, format, ignored)
    used = {layout.sample, layout.probe, layout.chromosome, layout.position, layout.end, layout.gc}
    used |= ignored
    rest = [column for column in table.columns if column not in used]
    if named_values:
        rest = [column for column in rest if key(column).endswith(MEASURES)]
    layout.values = _values(layout, rest, options, stem)
    used |= {column for values in layout.values for column in (values.ratio, values.baf)}
    layout.unread = [c for c in rest if c not in used and c not in table.unnamed]
    if layout.sample is None:
        layout.possible_sample = _possible_sample(table, [layout.probe, *layout.unread])
    return layout


def _probe_columns(
    table: Table, options: ReadOptions, format: str, ignored: set[str | None]
) -> Layout:
    """A layout with the columns that say which probe of which sample a row is."""

    def usual(aliases: Iterable[str]) -> str | None:
        return next((c for c in map(table.find, aliases) if c and c not in ignored), None)

    def role(given: str | None, flag: str, aliases: Iterable[str]) -> str | None:
        return usual(aliases) if given is None else _column(table, given, flag)

    sample = role(options.sample_column, "--sample-column", _sample_columns(table))
    row_names = table.unnamed & {table.columns[0]}
    names = [name for name in (*headings.PROBE, *row_names) if table.find(name) != sample]
    layout = Layout(
        format=format,
        table=table,
        values=[],
        sample=sample,
        probe=role(options.probe_column, "--probe-column", names),
        gc=usual(headings.GC) if _is_gc(table) else None,
    )
    chromosome = role(options.chromosome_column, "--chromosome-column", headings.CHROMOSOME)
    position = role(options.position_column, "--position-column", PLACE)
    if not (chromosome and position):
        layout.probe = layout.probe or next((c for c in table.columns if c != sample), None)
        return layout
    layout.chromosome, layout.position = chromosome, position
    if key(position).startswith(tuple(map(key, headings.START))):
        layout.end = usual(end for end, unit in _ENDS.items() if unit == unit_of(position))
    return layout


def _values(layout: Layout, columns: list[str], options: ReadOptions, stem: str) -> list[Values]:
    table = layout.table
    if options.value_columns:
        columns = [_column(table, name, "--value-columns") for name in options.value_columns]
    elif layout.end and table.find(*_SEGMENT_COLUMNS):
        raise NotAProfile(
            f"{table.label}: this holds segments, not probes. Give the probe-level file that it "
            "was made from, or give a SEG file to `karyoseg cohort`."
        )
    else:
        places = {*PLACE, *map(key, _ENDS), *map(key, headings.CHROMOSOME)}
        columns = [column for column in columns if key(column) not in places]
    baf = options.baf_column and _column(table, options.baf_column, "--baf-column")
    columns = [column for column in columns if column != baf]
    found = find_values(table, columns, stem, chosen=bool(options.value_columns))
    if not found:
        raise NotAProfile(
            f"{table.label}: none of its columns ({listed(table.columns)}) holds ratios or copy "
            "numbers. Export it again with the log2 ratios (Log R Ratio in GenomeStudio), or name "
            "their column with --value-columns."
        )
    if len(found) > 1 and (layout.sample or baf):
        known = [values for values in found if key(values.ratio) in MEASURES]
        if len(known) != 1:
            raise table.error(
                None,
                f"the ratios could be in any of {listed(values.ratio for values in found)}. "
                "Name their column with --value-columns.",
            )
        found = find_values(table, [known[0].ratio], stem, chosen=True)
    return [found[0]._replace(baf=baf)] if baf else found


def _column(table: Table, name: str, flag: str) -> str:
    column = name if name in table.columns else table.find(name)
    if column is None:
        raise table.error(
            None, f"{flag} names {name!r}, but the columns are {', '.join(table.columns[:30])}."
        )
    return column


def _sample_columns(table: Table) -> list[str]:
    """Columns that name samples, and are not a sample called `Sample`, or a probe's `ID`."""
    columns = []
    for column in filter(None, map(table.find, (*headings.SAMPLE, "id"))):
        cells, numbers = table.preview[column], preview_numbers(table, column)
        repeats = 2 * cells.n_unique() <= len(cells)
        measured = (numbers != numbers.round()).any() and not repeats
        if (
            not measured
            and (key(column) != "id" or repeats)
            and not (len(cells) and cells.is_null().all())
        ):
            columns.append(column)
    return columns


def _is_gc(table: Table) -> bool:
    column = table.find(*headings.GC)
    numbers = preview_numbers(table, column) if column else pl.Series()
    return len(numbers) > 0 and all(0 <= number <= 100 for number in numbers)


def _possible_sample(table: Table, columns: list[str | None]) -> str | None:
    annotations = set(map(key, headings.NOT_SAMPLES)) - {"name"}
    for column in filter(None, columns):
        cells = table.preview[column]
        if key(column) not in annotations and 2 * cells.n_unique() <= len(cells):
            return column
    return None
