"""ASCAT's pair of tables: log ratios in one, B-allele frequencies in the other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import cast

import numpy as np
import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.profile import ProbeMap, Profile
from karyoseg.readers import scales
from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Replay, Request
from karyoseg.readers.headings import BAF
from karyoseg.readers.layout import Layout, Values
from karyoseg.readers.measures import preview_numbers
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.plain import find_profile_table, layout_of
from karyoseg.readers.source import Source
from karyoseg.wording import listed

_BAF_WORD = re.compile("baf", re.IGNORECASE)
_RATIO_WORD = re.compile("log_?r(atios?)?|lrr|log2(_?r(atios?)?)?", re.IGNORECASE)
# Among more inputs than this, only file names pair tables: opening each one twice would be slow.
_OPENED_TO_PAIR = 32


def find_pairs(paths: Sequence[Path], options: ReadOptions) -> dict[Path, Path]:
    """Each table of ratios that has a table of frequencies, known by its name or its content."""
    ratio_files = {
        _blank(path, _RATIO_WORD): path for path in paths if _RATIO_WORD.search(path.name)
    }
    pairs = {
        partner: path
        for path in paths
        if (partner := ratio_files.get(_blank(path, _BAF_WORD))) and partner != path
    }
    taken = {*pairs, *pairs.values()}
    rest = [path for path in paths if path not in taken]
    if not 2 <= len(rest) <= _OPENED_TO_PAIR:
        return pairs
    layouts = {path: layout for path in rest if (layout := _ratios_alone(path, options))}
    frequencies = [path for path, layout in layouts.items() if _holds_frequencies(layout)]
    for path in frequencies:
        partners = {
            str(other): other
            for other, layout in layouts.items()
            if other not in (*frequencies, *pairs) and _samples(layout) & _samples(layouts[path])
        }
        for closest in get_close_matches(str(path), partners, n=1, cutoff=0):
            pairs[partners[closest]] = path
    return pairs


def _blank(path: Path, word: re.Pattern[str]) -> tuple[Path, str]:
    return path.parent, word.sub("/", path.name.lower().removesuffix(".gz"))


def _ratios_alone(path: Path, options: ReadOptions) -> Layout | None:
    try:
        layout = layout_of(Source(path, options.worksheet), options)
    except (KaryosegError, OSError):
        return None  # Reading the file will report it.
    wide = layout.sample is None and not any(v.baf or v.scale for v in layout.values)
    return layout if wide else None


def _samples(layout: Layout) -> set[str]:
    return {values.sample for values in layout.values}


def _holds_frequencies(layout: Layout) -> bool:
    columns = [preview_numbers(layout.table, values.ratio) for values in layout.values[:20]]
    values = pl.concat(columns).to_numpy().astype(np.float32)
    scales.drop_baf_marks(values)
    tally = scales.Tally(1, detailed=True)
    tally.add(values[None])
    return scales.looks_like_baf(tally.shares_below(0))


def read_pair(ratio_file: Source, baf_file: Source, request: Request) -> Reading:
    """Join the tables by sample and by probe, whatever the order of their rows and columns."""
    named = replace(request, keep_names=True)
    layout = layout_of(ratio_file, request.options, f"ASCAT pair, with {baf_file.path.name}")
    bafs = collect(_frequency_layout(baf_file, layout, request.options), named)
    ratios = collect(layout, named)
    if layout.sample:
        raise ratio_file.error("a long table takes its B-allele frequencies in a column, `baf`.")
    maps = [next(iter(reading.samples)).probes for reading in (ratios, bafs)]
    rows = _matching_rows(maps[0], maps[1], ratio_file, baf_file)
    notes = [f"probes absent from the BAF table: {n:,}"] if (n := np.sum(rows < 0)) else []

    def profiles() -> Iterator[Profile]:
        frequencies = cast(Iterator[Profile], iter(bafs.samples))
        for profile in ratios.samples:
            other = next(each for each in frequencies if each.name == profile.name)
            baf = None if other.baf is None else np.append(other.baf, np.float32("nan"))[rows]
            yield replace(cast(Profile, profile), baf=baf)

    summary = replace(ratios.summary, baf=True, notes=(*ratios.summary.notes, *notes))
    return Reading(summary, Replay(profiles))


def _frequency_layout(source: Source, ratios: Layout, options: ReadOptions) -> Layout:
    """The columns of the same samples, in their order, each checked and kept as frequencies."""
    table = find_profile_table(source, options)
    columns = {}
    for values in ratios.values:
        spellings = (
            values.sample,
            _RATIO_WORD.sub("baf", values.ratio),
            *(f"{values.sample} {word}" for word in BAF),
            *BAF,
        )
        columns[values.sample] = (
            values.sample if values.sample in table.columns else table.find(*spellings)
        )
    if absent := [sample for sample, column in columns.items() if column is None]:
        raise source.error(f"it has no column for {listed(absent)}, of {ratios.table.label}.")
    chosen = replace(options, value_columns=tuple(filter(None, columns.values())))
    layout = layout_of(source, chosen, "BAF table")
    layout.values = [
        Values(sample, str(column), column, "log2") for sample, column in columns.items()
    ]
    return layout


def _matching_rows(
    ratios: ProbeMap, bafs: ProbeMap, ratio_file: Source, baf_file: Source
) -> np.ndarray:
    """For each probe of the ratios, its row among the frequencies, or -1."""
    left, right = _probe_frame(ratios), _probe_frame(bafs).with_row_index("row")
    # Row numbers, which R writes as names, identify nothing.
    named = all(
        m.names is not None and not m.names.str.contains(r"^\d*$").all() for m in (ratios, bafs)
    )
    on = ["name"] if named else ["chromosome", "position"]
    left, right = (f.with_columns(turn=pl.int_range(pl.len()).over(on)) for f in (left, right))
    joined = left.join(right, on=[*on, "turn"], how="left", maintain_order="left")
    if named:
        moved = joined.filter(
            (pl.col("position") != pl.col("position_right"))
            | (pl.col("chromosome") != pl.col("chromosome_right"))
        )
        if moved.height:
            raise ratio_file.error(
                f"it and {baf_file.path} give probe {moved['name'][0]} different positions. "
                "Export both tables from the same analysis."
            )
    matched = joined["row"].count()
    if 2 * matched < min(len(ratios), len(bafs)):
        raise ratio_file.error(
            f"only {matched:,} of its {len(ratios):,} probes are in {baf_file.path}. "
            "Give the BAF table of the same chip."
        )
    return joined["row"].cast(pl.Int64).fill_null(-1).to_numpy()


def _probe_frame(probes: ProbeMap) -> pl.DataFrame:
    chromosomes = probes.chromosome_column().cast(pl.String)
    return pl.DataFrame(
        {"chromosome": chromosomes, "position": probes.positions, "name": probes.names}
    )
