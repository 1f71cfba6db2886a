"""Summaries from Affymetrix Power Tools: a column an array, and rows `-A` and `-B` for a SNP."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from karyoseg.intensities import Intensities
from karyoseg.readers.contents import Reading, Replay, Request
from karyoseg.readers.headings import CHROMOSOME
from karyoseg.readers.layout import NotAProfile
from karyoseg.readers.limits import MAX_PROBES
from karyoseg.readers.raw_arrays import ProbeSets, first_numbers
from karyoseg.readers.source import Source
from karyoseg.readers.spill import Spill
from karyoseg.readers.text import LINE, Table, find_table

_ID = "probeset_id"
# Intensities are in the hundreds, and their logarithms near 10. Ratios and calls are below both.
_LEAST_LOG2, _LEAST_LINEAR = 5, 20


def recognise(source: Source) -> bool:
    table = find_table(source, [_ID])
    if table is None or table.find(*CHROMOSOME) or not (arrays := _arrays(table)):
        return False
    ids, numbers = table.preview[str(table.find(_ID))], first_numbers(table, arrays)
    if ids.str.ends_with("-A").any() and ids.str.ends_with("-B").any():
        return True
    if len(numbers) and np.median(numbers) >= _LEAST_LOG2:
        return True
    calls, confidences = np.isin(numbers, (-1, 0, 1, 2)), (numbers >= 0) & (numbers <= 1)
    if "genotype" in _header(source, "engine").lower() and (calls.all() or confidences.all()):
        raise NotAProfile(
            f"{source.path}: these are genotype calls or their confidences. Give the summary file "
            "that apt-probeset-genotype writes with --summaries."
        )
    return False


def read(source: Source, request: Request) -> Reading:
    table = find_table(source, [_ID])
    if table is None:
        raise source.error(f"an APT summary needs a column called {_ID}.")
    options = request.options
    arrays = list(options.value_columns or _arrays(table, options.ignore_columns or ()))
    if not arrays or not set(arrays) <= set(table.columns):
        raise source.error(
            f"its arrays are {', '.join(_arrays(table)[:5]) or 'missing'}; name those."
        )
    logarithmic = _is_logarithmic(source, table, arrays)
    spill, rows = _spilled(table, arrays)
    sets = _probe_sets(rows, table)
    probe_sets = ProbeSets(sets["name"], request, source.path)
    is_snp = sets["b"].is_not_null().to_numpy()
    places = sets.select("a", pl.col("b").fill_null(pl.col("a"))).to_numpy()
    names = [re.sub(r"(?i)(?<=.)\.cel(\.gz)?$", "", column) for column in arrays]
    chip = _header(source, "chip-type") or None

    def samples() -> Iterator[Intensities]:
        for index, name in enumerate(names):
            alleles = spill.read(None, index)[places]
            alleles = np.exp2(np.minimum(alleles, 64)) if logarithmic else alleles
            yield probe_sets.intensities(name, alleles, is_snp, source=source.path, chip=chip)

    scale = "log2 intensity" if logarithmic else "intensity"
    return Reading(probe_sets.summary("APT summary", names, scale, chip), Replay(samples))


def _arrays(table: Table, ignored: tuple[str, ...] = ()) -> list[str]:
    others = {table.find(_ID), *table.unnamed, *ignored}
    return [column for column in table.columns if column not in others]


def _header(source: Source, key: str) -> str:
    stated = (line.partition("=") for line in source.lines if line.startswith("#%"))
    return next((value.strip(" \t,;") for name, _, value in stated if name.endswith(key)), "")


def _is_logarithmic(source: Source, table: Table, arrays: list[str]) -> bool:
    """By the values: the header's word on this is often that of another output."""
    numbers = first_numbers(table, arrays)
    typical = np.median(numbers) if len(numbers) else 0
    if typical < _LEAST_LOG2:
        raise source.error(
            f"its values, typically {typical:.2g}, are too low for intensities or their log2. "
            "Export allele summaries, as apt-probeset-genotype --summaries does."
        )
    return bool(typical < _LEAST_LINEAR)


def _spilled(table: Table, arrays: list[str]) -> tuple[Spill, pl.DataFrame]:
    """The arrays' values, and each row's `id` and line."""
    id_column = str(table.find(_ID))
    spill, rows = Spill([np.float32] * len(arrays)), []
    for block in table.blocks({id_column: pl.String} | dict.fromkeys(arrays, pl.Float32)):
        spill.append(None, [block[arrays].to_numpy().T])
        rows.append(block.select(pl.selectors.by_name(id_column).alias("id"), LINE))
        if spill.rows[None] > MAX_PROBES:
            raise table.error(None, f"the table has over {MAX_PROBES:,} rows, the limit.")
    return spill, pl.concat(rows)


def _probe_sets(rows: pl.DataFrame, table: Table) -> pl.DataFrame:
    """`name a b`: the rows of each probe set's alleles, with no `b` if it is no SNP."""
    identifier = pl.col("id").fill_null("")
    repeats = rows.filter(~identifier.is_first_distinct())
    if repeats.height:
        raise table.error(repeats[LINE][0], f"{repeats['id'][0]} is in the table twice.")
    rows = rows.with_row_index("a").with_columns(
        name=identifier.str.replace("-[AB]$", ""), allele=identifier.str.extract("-([AB])$")
    )
    first, second = rows.filter(pl.col("allele").ne_missing("B")), rows.filter(allele="B")
    alone = rows.filter(pl.col("allele").is_not_null() & pl.col("name").is_unique())
    if alone.height:
        raise table.error(
            alone[LINE][0],
            f"{alone['id'][0]} has no row for its other allele. The file may be cut short.",
        )
    return first.join(second.select("name", b="a"), "name", "left", maintain_order="left")
