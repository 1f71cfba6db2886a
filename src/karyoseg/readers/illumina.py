"""Illumina's FinalReport: `[Header]`, `[Data]`, then a row for each probe of each sample."""

import re
from collections.abc import Mapping
from functools import partial

from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.headings import LOG2, PROBE, key
from karyoseg.readers.layout import Layout, NotAProfile
from karyoseg.readers.plain import layout_of
from karyoseg.readers.source import Source
from karyoseg.readers.text import find_table

EXPORT_ADVICE = (
    "In GenomeStudio, export a Final Report in the Standard layout with the fields SNP Name, "
    "Sample ID, Chr, Position, Log R Ratio and B Allele Freq."
)


def recognise(source: Source) -> bool:
    return source.has_sections("Header", "Data")


def read(source: Source, request: Request) -> Reading:
    options = request.options
    table = find_table(source, [options.probe_column or "", *PROBE], options.value_columns or LOG2)
    if table is None:
        raise NotAProfile(
            f"{source.path}: this Illumina report has no Log R Ratio column; a matrix report, or "
            f"one of genotypes alone, cannot give copy numbers. {EXPORT_ADVICE}"
        )
    layout = layout_of(source, options, "Illumina FinalReport", table)
    layout.zero_is_unplaced = True
    counts = _header_counts(source)
    layout.check_rows = partial(
        _check_rows, layout, counts.get("numsnps"), counts.get("numsamples")
    )
    return collect(layout, request)


def _header_counts(source: Source) -> dict[str, int]:
    found = (re.match(r'"?(Num \w+)[\s,;"]+(\d{1,12})\b', line) for line in source.lines[:30])
    return {key(count[1]): int(count[2]) for count in found if count}


def _check_rows(
    layout: Layout, probes: int | None, samples: int | None, rows: Mapping[str, int]
) -> None:
    """Every sample has the same rows, unless the report was filtered or cut short."""
    *others, (last, count) = rows.items()
    sizes = {size for _, size in others}
    if len(sizes) == 1 and count < (full := sizes.pop()) and (len(others) > 1 or full == probes):
        raise layout.table.error(
            None,
            f"the last sample, {last}, has {count:,} rows where the others have {full:,}. "
            "The file is cut short: copy or export it again.",
        )
    for name, size in rows.items():
        if probes and size > probes and size % probes == 0:
            raise layout.table.error(
                None,
                f"{name or 'it'} has {size // probes} rows for each probe, so several arrays go by "
                "one name. Export it with Sample ID or Sample Index, and name that column with "
                "--sample-column.",
            )
    if probes and max(rows.values()) < probes:
        layout.notes.append(f"its header counts {probes:,} probes: check that the file is whole")
    elif samples and layout.sample and len(rows) < samples:
        layout.notes.append(f"its header counts {samples:,} samples: check that the file is whole")
