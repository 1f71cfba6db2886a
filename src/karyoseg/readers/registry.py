"""The formats, in the order in which they are tried."""

from importlib import import_module
from typing import Protocol, cast

from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.layout import NotAProfile
from karyoseg.readers.options import FormatName
from karyoseg.readers.refusals import refuse_other_kinds
from karyoseg.readers.source import Source

# Each name of `--format`, and the module that reads it. Plain tables come last: they take any text.
FORMATS: dict[FormatName, str] = {
    "cel": "cel",
    "chp": "chp",
    "vcf": "vcf",
    "cnat": "cnat",
    "finalreport": "illumina",
    "agilent": "agilent",
    "probe-export": "probe_export",
    "apt-summary": "apt_summary",
    "affymetrix": "affymetrix",
    "gatk": "gatk",
    "cnvkit": "cnvkit",
    "igv": "plain",
    "ascat": "plain",
    "penncnv": "plain",
    "table": "plain",
}


class Format(Protocol):
    def recognise(self, source: Source) -> bool: ...

    def read(self, source: Source, request: Request) -> Reading: ...


def format_of(source: Source, name: FormatName | None) -> Format:
    """The named format, or else the first that recognises the file's content."""
    refuse_other_kinds(source)
    if name is not None:
        return _module(name)
    for candidate in FORMATS:
        if _module(candidate).recognise(source):
            return _module(candidate)
    raise NotAProfile(f"{source.path}: this is neither text nor a binary format that we read.")


def _module(name: FormatName) -> Format:
    return cast(Format, import_module(f"karyoseg.readers.{FORMATS[name]}"))
