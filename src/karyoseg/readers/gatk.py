"""GATK's denoised or standardised copy ratios, under a SAM header."""

import re

from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.plain import layout_of
from karyoseg.readers.source import Source
from karyoseg.readers.stated import build_with_lengths
from karyoseg.readers.text import find_table


def recognise(source: Source) -> bool:
    return find_table(source, ["CONTIG"], ["START"], ["END"], ["LOG2_COPY_RATIO"]) is not None


def read(source: Source, request: Request) -> Reading:
    layout = layout_of(source, request.options, "GATK copy ratios")
    header = "\n".join(line for line in source.lines if line.startswith("@"))
    lengths = re.findall(r"(?m)^@SQ\tSN:(\S+)\tLN:(\d{1,12})\b", header)
    layout.build = build_with_lengths(lengths) or layout.build
    if sample := re.search(r"(?m)^@RG.*\tSM:([^\t\n]+)", header):
        layout.values = [values._replace(sample=sample[1]) for values in layout.values[:1]]
    return collect(layout, request)
