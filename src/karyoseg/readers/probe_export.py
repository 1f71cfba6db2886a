"""Probe-level text from GTYPE or GDAS: one array a file, a row a SNP, a column a probe."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.headings import CHROMOSOME, PROBE, key
from karyoseg.readers.raw_arrays import ProbeSets, first_numbers
from karyoseg.readers.source import Source
from karyoseg.readers.text import LINE, Table, table_with

# Such as PA(Sense)(-4), PM_B_2 or, without an allele, PM3.
_PERFECT_MATCH = re.compile(r"(?:pm?(?P<allele>[ab])|pm)\d*(?:(?:anti)?sense)?\d*")
_CALLS = {"AA": 0, "A": 0, "AB": 1, "BB": 2, "B": 2, "0": 0, "1": 1, "2": 2}
# Samples may be called PA1 and PB1 too, but their values are small.
_LEAST_INTENSITY = 20


def recognise(source: Source) -> bool:
    if (table := _table(source)) is None:
        return False
    numbers = first_numbers(table, list(_alleles(table)))
    return len(numbers) > 0 and bool(np.median(numbers) >= _LEAST_INTENSITY)


def read(source: Source, request: Request) -> Reading:
    if (table := _table(source)) is None:
        raise source.error(
            "a probe-level export needs a column of SNP names, and perfect-match columns with "
            "names such as PA1 and PB1."
        )
    name_column, alleles = str(table.find(*PROBE)), _alleles(table)
    call_column = next((c for c in table.columns if key(c).endswith(("call", "genotype"))), None)
    texts = dict.fromkeys(filter(None, (name_column, call_column)), pl.String)
    rows = table.read(texts | dict.fromkeys(alleles, pl.Float32))
    repeats = rows.filter(~rows[name_column].is_first_distinct())
    if repeats.height:
        raise table.error(
            repeats[LINE][0],
            f"{repeats[name_column][0]} is in the table twice. Export each array to its own file.",
        )
    sides = [[c for c in alleles if (alleles[c] == "b") == is_b] for is_b in (False, True)]
    is_snp = all(sides)
    sides = sides if is_snp else [list(alleles)] * 2
    means = [rows[side].fill_nan(None).mean_horizontal().to_numpy() for side in sides]
    genotypes = None
    if call_column is not None:
        calls = rows[call_column].str.to_uppercase()
        genotypes = calls.replace_strict(_CALLS, default=-1, return_dtype=pl.Int8).to_numpy()
    if request.options.probes is None and table.find(*CHROMOSOME):
        request = replace(request, options=replace(request.options, probes=source.path))
    probe_sets = ProbeSets(rows[name_column], request, source.path)
    array = probe_sets.intensities(
        source.stem,
        np.array(means, np.float32).T,
        np.full(rows.height, is_snp),
        source=source.path,
        genotypes=genotypes,
    )
    return Reading(probe_sets.summary("probe-level export", [array.name]), [array])


def _table(source: Source) -> Table | None:
    names = set(map(key, PROBE))
    return table_with(
        source,
        lambda keys: not names.isdisjoint(keys) and any(map(_PERFECT_MATCH.fullmatch, keys)),
    )


def _alleles(table: Table) -> dict[str, str | None]:
    """Each perfect-match column's allele."""
    matches = {column: _PERFECT_MATCH.fullmatch(key(column)) for column in table.columns}
    return {column: match["allele"] for column, match in matches.items() if match}
