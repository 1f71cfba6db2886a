"""Long and wide tables, IGV's `.cn`, and the tables of PennCNV and GenomeStudio."""

from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.headings import CHROMOSOME, LOG2, PROBE, key
from karyoseg.readers.layout import Layout, NotAProfile
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.placement import NO_POSITIONS
from karyoseg.readers.positions import PLACE
from karyoseg.readers.roles import infer_layout
from karyoseg.readers.source import Source
from karyoseg.readers.stated import stated_build
from karyoseg.readers.text import Table, find_table, table_with
from karyoseg.wording import listed

_PENNCNV = "PennCNV or GenomeStudio table"
_PROBE, _LOG2 = set(map(key, PROBE)), tuple(map(key, LOG2))


def recognise(source: Source) -> bool:
    return source.is_parquet or bool(source.lines)


def read(source: Source, request: Request) -> Reading:
    layout = layout_of(source, request.options)
    if not (layout.position or request.options.probes or any(v.scale for v in layout.values)):
        raise NotAProfile(f"{source.path}: {NO_POSITIONS}")
    # In GenomeStudio's tables, the other columns are many, and no one takes them for samples.
    if layout.unread and layout.format != _PENNCNV:
        layout.notes.append(f"columns not read: {listed(layout.unread)}")
    return collect(layout, request)


def layout_of(
    source: Source,
    options: ReadOptions,
    format: str | None = None,
    table: Table | None = None,
    *,
    named_values: bool = False,
) -> Layout:
    """The layout that the headings imply. Vendors' formats start from it, under their own name."""
    table = table or find_profile_table(source, options)
    format = format or _kind(table, options)
    layout = infer_layout(table, options, format, source.stem, named_values=named_values)
    layout.build = stated_build(source.lines)
    layout.zero_is_unplaced = format == _PENNCNV
    layout.notes += source.notes
    return layout


def find_profile_table(source: Source, options: ReadOptions) -> Table:
    chromosome = [options.chromosome_column] if options.chromosome_column else CHROMOSOME
    position = [options.position_column] if options.position_column else PLACE
    probe = {key(options.probe_column)} if options.probe_column else _PROBE
    table = (
        find_table(source, chromosome, position)
        or table_with(
            source,
            lambda keys: len(keys) > 1 and any(k.endswith(_LOG2) for k in keys),
            spaces=False,
        )
        or table_with(
            source,
            lambda keys: len(keys) > 1 and (keys[0] == "" or keys[0] in probe) and any(keys),
            spaces=False,
        )
    )
    if table is None:
        first = next((line for line in source.lines if line.strip() and line[0] != "#"), "")
        begins = f" It begins {first[:60]!r}." if first else ""
        raise NotAProfile(
            f"{source.path}: no header row with a chromosome and a position was found.{begins} "
            "Head the columns `chromosome`, `position` and `log2` (or a name for each sample), "
            "or name them with --chromosome-column and --position-column."
        )
    return table


def _kind(table: Table, options: ReadOptions) -> str:
    keys = list(map(key, table.columns))
    if options.format == "penncnv" or any(name.endswith("logrratio") for name in keys):
        return _PENNCNV
    return "IGV .cn" if keys[:3] == ["snp", "chromosome", "physicalposition"] else "plain table"
