"""The `.cnt` files of Affymetrix's Copy Number Analysis Tool."""

from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.headings import key
from karyoseg.readers.plain import layout_of
from karyoseg.readers.source import Source


def recognise(source: Source) -> bool:
    return source.has_sections("ColumnName", "Data")


def read(source: Source, request: Request) -> Reading:
    layout = layout_of(source, request.options, "CNAT", named_values=True)
    layout.codes, layout.zero_is_unplaced = "affymetrix", True
    layout.values = [
        values._replace(scale="copy-number") if key(values.ratio).endswith("spacn") else values
        for values in layout.values
    ]
    return collect(layout, request)
