"""Text exports of Affymetrix results, from APT, Genotyping Console or ChAS."""

from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.plain import layout_of
from karyoseg.readers.source import Source, without_extensions
from karyoseg.readers.text import table_with

_PROBE = {"probesetname", "probeset", "probesetid"}


def recognise(source: Source) -> bool:
    return table_with(source, _is_header, spaces=False) is not None


def _is_header(keys: list[str]) -> bool:
    return not _PROBE.isdisjoint(keys) and any("log2ratio" in name for name in keys)


def read(source: Source, request: Request) -> Reading:
    layout = layout_of(source, request.options, "Affymetrix export")
    layout.codes, layout.zero_is_unplaced = "affymetrix", True
    # ChAS heads a column with the name of the result file.
    layout.values = [v._replace(sample=without_extensions(v.sample)) for v in layout.values]
    return collect(layout, request)
