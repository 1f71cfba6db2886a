"""CNVkit's `.cnr`: log2 ratios of bins whose starts count from 0."""

from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.plain import layout_of
from karyoseg.readers.source import Source
from karyoseg.readers.text import find_table


def recognise(source: Source) -> bool:
    table = find_table(source, ["chromosome"], ["start"], ["end"], ["gene"], ["log2"])
    # Without CNVkit's other columns or its suffix, this may be anyone's table, counting from 1.
    return table is not None and (bool(table.find("depth", "weight")) or ".cnr" in source.path.name)


def read(source: Source, request: Request) -> Reading:
    layout = layout_of(source, request.options, "CNVkit")
    layout.zero_based = True
    return collect(layout, request)
