"""One pass over a table: check every row, spill the values, then give the samples one by one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from karyoseg.profile import ProbeMap, Profile
from karyoseg.readers import scales
from karyoseg.readers.ahead import one_ahead
from karyoseg.readers.contents import Reading, Replay, Request, Summary
from karyoseg.readers.layout import Layout
from karyoseg.readers.limits import MAX_POSITION, MAX_PROBES, MAX_SAMPLES
from karyoseg.readers.placement import (
    Labels,
    Places,
    check_matches,
    known_gc,
    required_probe_table,
    with_unmatched,
)
from karyoseg.readers.positions import in_bases, unit_of
from karyoseg.readers.probes import ProbeTable
from karyoseg.readers.spill import Spill
from karyoseg.readers.stated import agreed_build
from karyoseg.readers.table import LINE
from karyoseg.wording import listed

_PROBE_FIELDS = {"key": np.int64, "end": np.int64, "name": np.uint32, "gc": np.float32}


def collect(layout: Layout, request: Request) -> Reading:
    """Read a table to its end. Nothing is given of a file that has a fault anywhere."""
    collection = _Collection(layout, request)
    for block in one_ahead(layout.table.blocks(collection.types)):
        collection.add(block)
    return Reading(collection.finish(), Replay(collection.profiles))


class _Collection:
    """Rows are spilled in groups: one a sample in a long table, one in all in a wide table."""

    def __init__(self, layout: Layout, request: Request) -> None:
        self._layout, self._request, self._table = layout, request, layout.table
        given = request.options.scale
        self._values = [values._replace(scale=given or values.scale) for values in layout.values]
        self._ratios = [values.ratio for values in self._values]
        self._bafs = list(dict.fromkeys(values.baf for values in self._values if values.baf))
        self._probe_table = self._choose_probe_table()
        outside = self._probe_table
        owner = (str(outside.path), outside.build) if outside else (self._table.label, layout.build)
        self._build = agreed_build(*owner, request.build)
        wanted = {
            "key": True,
            "end": layout.end and not outside,
            "name": layout.probe and request.keep_names,
            "gc": layout.gc or (outside and outside.frame["gc"].count()),
        }
        self._fields = [name for name, is_wanted in wanted.items() if is_wanted]
        floats = [np.float32] * (len(self._ratios) + len(self._bafs))
        self._spill = Spill([*(_PROBE_FIELDS[name] for name in self._fields), *floats])
        self._places, self._samples = Places(self._table.label), Labels(self._table.label)
        # Polars numbers the names for as long as one series of their type is alive.
        self._names = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        self._ratio_tally = scales.Tally(len(self._ratios), not all(v.scale for v in self._values))
        self._baf_tally = scales.Tally(len(self._bafs), detailed=True)
        self._rows = self._unmatched = 0

    def _choose_probe_table(self) -> ProbeTable | None:
        """`--probes` overrides a file's own positions too, if it knows the file's probes."""
        layout, table = self._layout, self._request.probe_table
        if layout.position is None:
            return required_probe_table(self._request, self._table.label)
        if table is None:
            return None
        rows = table.rows_of(self._table.preview[layout.probe]) if layout.probe else pl.Series()
        if rows.count() > rows.null_count():
            return table
        layout.notes.append(
            f"kept its own positions, as {table.path.name} does not match its probes"
        )
        return None

    @property
    def types(self) -> dict[str, type[pl.DataType]]:
        layout = self._layout
        types: dict[str | None, type[pl.DataType]] = {layout.sample: pl.String}
        if self._probe_table or "name" in self._fields:
            types[layout.probe] = pl.String
        if not self._probe_table:
            whole = pl.Int64 if unit_of(str(layout.position)) == 1 else pl.Float64
            types |= {layout.chromosome: pl.String, layout.position: whole, layout.end: whole}
        types |= dict.fromkeys([layout.gc, *self._ratios, *self._bafs], pl.Float32)
        return {name: dtype for name, dtype in types.items() if name is not None}

    def add(self, block: pl.DataFrame) -> None:
        ratios, bafs = _matrix(block, self._ratios), _matrix(block, self._bafs)
        scales.drop_baf_marks(bafs)
        self._ratio_tally.add(ratios)
        self._baf_tally.add(bafs)
        probe_fields = self._probe_fields(block)
        columns = [*(probe_fields[name] for name in self._fields), ratios, bafs]
        self._rows += block.height
        order, groups = self._groups(block)
        if order is not None:
            columns = [column.take(order, axis=-1) for column in columns]
        for group, rows in groups:
            self._spill.append(group, [column[..., rows] for column in columns])
            if self._spill.rows[group] > MAX_PROBES:
                raise self._table.error(
                    None, f"a sample has over {MAX_PROBES:,} probes, the limit."
                )

    def _probe_fields(self, block: pl.DataFrame) -> dict[str, np.ndarray]:
        layout, fields = self._layout, {}
        if self._probe_table:
            places = self._probe_table.frame.select("chromosome", "position", "gc")
            rows = self._probe_table.rows_of(block[str(layout.probe)])
            self._unmatched += rows.null_count()
            chromosomes, positions, gc = places[rows]
            fields["gc"] = gc.to_numpy()
        else:
            chromosomes = block[str(layout.chromosome)]
            positions = self._bases(block, str(layout.position), shift=layout.zero_based)
            if layout.end:
                fields["end"] = self._bases(block, layout.end, shift=False).fill_null(0).to_numpy()
        fields["key"] = self._places.pack(chromosomes, positions)
        if "name" in self._fields:
            names = block[str(layout.probe)].fill_null("").cast(self._names.dtype)
            fields["name"] = names.to_physical().to_numpy()
        if layout.gc:
            fields["gc"] = block[layout.gc].to_numpy()
        return fields

    def _bases(self, block: pl.DataFrame, column: str, shift: bool) -> pl.Series:
        bases = in_bases(block[column], unit_of(column))
        if self._layout.zero_is_unplaced:
            bases = bases.set((bases <= 0) | (bases == MAX_POSITION), None)
        if shift:
            bases += 1
        # Negative numbers and those past the limit both have high bits.
        known = (bases.drop_nulls() if bases.has_nulls() else bases).to_numpy()
        if np.bitwise_or.reduce(known) >> 32:
            row = (~bases.is_between(0, MAX_POSITION)).arg_true()[0]
            raise self._table.error(
                block[LINE][row],
                f"{column} is {bases[row]:,}. Positions run from 0 to {MAX_POSITION:,}; write NA "
                "for a probe that has none.",
            )
        return bases

    def _groups(self, block: pl.DataFrame) -> tuple[np.ndarray | None, list[tuple[int, slice]]]:
        """An order that brings each sample's rows together, if needed, and their ranges in it."""
        if self._layout.sample is None:
            return None, [(0, slice(None))]
        names = block[self._layout.sample]
        if names.has_nulls():
            line = block[LINE][names.is_null().arg_true()[0]]
            raise self._table.error(line, f"the row has no {names.name}. Name every row's sample.")
        codes, lengths = self._samples.runs(names)
        if len(self._samples.codes) > MAX_SAMPLES:
            raise self._table.error(
                None, f"it has over {MAX_SAMPLES:,} samples, the limit. Split it."
            )
        order = None
        if len(codes) > len(self._samples.codes):
            codes = np.repeat(codes, lengths)
            order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
            lengths = np.bincount(codes)
            codes, lengths = np.flatnonzero(lengths), lengths[lengths > 0]
        ends = np.cumsum(lengths).tolist()
        return order, list(zip(codes.tolist(), map(slice, [0, *ends], ends), strict=True))

    def finish(self) -> Summary:
        """Make the checks that need every row."""
        layout, table, options = self._layout, self._table, self._request.options
        if self._rows == 0:
            raise table.error(None, "the table has a header and no rows.")
        if not self._ratio_tally.finite.any():
            raise table.error(None, f"every value of {listed(self._ratios)} is missing.")
        self._samples.check()
        notes = []
        if self._probe_table:
            notes.append(check_matches(table.label, self._probe_table, self._rows, self._unmatched))
        usual_codes = None if self._probe_table else layout.codes
        kept = self._places.decode(self._build, options.chromosome_codes, usual_codes)
        decided = scales.decide_scales(table, self._values, self._ratio_tally)
        self._scales = decided.of
        for index in np.flatnonzero(self._baf_tally.finite).tolist():
            scales.check_baf(table, self._bafs[index], self._baf_tally.shares_below(index))
        names = list(self._samples.codes) or [self._values[index].sample for index in decided.of]
        if layout.check_rows:
            layout.check_rows(
                {
                    name: self._spill.rows[code]
                    for code, name in enumerate(self._samples.codes or [""])
                }
            )
        self._check_one_sample()
        if options.dye_swap:
            notes.append("ratios turned over")
        return Summary(
            format=layout.format,
            samples=len(names),
            probes=round(kept / max(len(self._samples.codes), 1)),
            scale=" and ".join(dict.fromkeys(decided.of.values())),
            build=self._build,
            set_aside=with_unmatched(layout.set_aside | self._places.set_aside, self._unmatched),
            notes=(*notes, *self._places.notes, *decided.notes, *layout.notes, *table.notes),
            names=tuple(names),
            baf=bool(self._baf_tally.finite.any()),
            missing=sum(self._rows - int(self._ratio_tally.finite[index]) for index in decided.of),
        )

    def _check_one_sample(self) -> None:
        column = self._layout.possible_sample
        if column and 5 * len(np.unique(self._spill.read(0, 0))) < 3 * self._rows:
            raise self._table.error(
                None,
                f"most positions come several times. If column {column!r} names the samples, say "
                f"so with --sample-column; if they are replicates, put it in --ignore-columns.",
            )

    def profiles(self) -> Iterator[Profile]:
        baf_columns = {name: index for index, name in enumerate(self._bafs, len(self._ratios))}
        previous: list[np.ndarray] = []
        for group, sample in enumerate(self._samples.codes or [None]):
            fields = [self._spill.read(group, index) for index in range(len(self._fields))]
            if not previous or not all(map(_same, fields, previous)):
                probes, rows = self._probe_map(dict(zip(self._fields, fields, strict=True)))
                previous = fields
            for index, scale in self._scales.items():
                values = self._values[index]
                log2 = scales.to_log2(self._spill.read(group, len(fields) + index)[rows], scale)
                baf = None
                if values.baf:
                    column = len(fields) + baf_columns[values.baf]
                    baf = scales.to_baf(self._spill.read(group, column)[rows])
                if self._request.options.dye_swap:
                    log2 = -log2
                yield Profile(sample or values.sample, probes, log2, baf, source=self._table.label)

    def _probe_map(self, fields: dict[str, np.ndarray]) -> tuple[ProbeMap, slice | np.ndarray]:
        probes, rows = self._places.arrange(fields["key"])
        if "end" in fields:
            ends = np.maximum(fields["end"][rows], probes.positions)
            probes = replace(probes, starts=probes.positions, ends=ends)
        if "name" in fields:
            names = pl.Series("name", fields["name"][rows]).cat.to(self._names.dtype)
            probes = replace(probes, names=names.cast(pl.String))
        if "gc" in fields:
            probes = replace(probes, gc=known_gc(fields["gc"][rows]))
        return probes, rows


def _matrix(block: pl.DataFrame, columns: list[str]) -> np.ndarray:
    """One row a column, with NaN for null."""
    if not columns:
        return np.empty((0, block.height), np.float32)
    return block[columns].to_numpy(order="fortran", writable=True).T


def _same(one: np.ndarray, other: np.ndarray) -> bool:
    return np.array_equal(one, other, equal_nan=one.dtype.kind == "f")
