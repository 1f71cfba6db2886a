"""Binary CNCHP and CYCHP results, which are Calvin files with a `CopyNumber` table."""

import numpy as np
import polars as pl

from karyoseg.readers.calvin import MAGIC, CalvinFile, DataSet, parse_calvin
from karyoseg.readers.collect import collect
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.layout import NotAProfile
from karyoseg.readers.roles import infer_layout
from karyoseg.readers.source import Source
from karyoseg.readers.stated import stated_build
from karyoseg.readers.table import FrameTable

EXPORT_ADVICE = (
    "Run the copy-number analysis in Genotyping Console, ChAS or APT to get CNCHP or CYCHP files, "
    "or give the CEL files with --cdf, --probes and --reference."
)
_NEEDED = ("Chromosome", "Position", "Log2Ratio")


def recognise(source: Source) -> bool:
    return source.magic.startswith(MAGIC)


def read(source: Source, request: Request) -> Reading:
    file = parse_calvin(source.read_whole(), source.path)
    data = file.find("CopyNumber")
    if data is None or not data.columns.keys() >= set(_NEEDED):
        held = ", ".join(dict.fromkeys(found.name for found in file.sets if len(found.rows)))
        raise NotAProfile(
            f"{source.path}: this Affymetrix CHP file holds no log2 ratios, only genotypes or "
            f"other results ({held or 'none'}). {EXPORT_ADVICE}"
        )
    wanted = [*_NEEDED, *(request.options.value_columns or ()), "BAF"]
    if request.keep_names or request.options.probes:
        wanted.append("ProbeSetName")
    frame = pl.DataFrame([data.series(name) for name in data.columns if name in wanted])
    if "BAF" not in frame and (baf := _indexed_baf(file, data, source)) is not None:
        frame = frame.with_columns(BAF=baf)
    table = FrameTable(str(source.path), frame.lazy())
    name = "Affymetrix CYCHP" if data.group == "ProbeSets" else "Affymetrix CNCHP"
    layout = infer_layout(table, request.options, name, source.stem)
    layout.codes, layout.zero_is_unplaced = "affymetrix", True
    layout.build = stated_build(f"#%{name}={value!s}" for name, value in file.parameters.items())
    return collect(layout, request)


def _indexed_baf(file: CalvinFile, data: DataSet, source: Source) -> np.ndarray | None:
    """Newer files keep BAF in a table of SNPs, which points at rows of the main one."""
    for alleles in file.sets:
        if {"Index", "BAF"} <= alleles.columns.keys():
            rows, baf = alleles.series("Index"), alleles.series("BAF")
            sound = rows.dtype.is_integer() and baf.dtype.is_float()
            if not (sound and rows.is_between(0, len(data.rows) - 1).all()):
                raise source.error(f"table {alleles.name!r} is damaged. Copy the file again.")
            spread = np.full(len(data.rows), np.nan, np.float32)
            spread[rows.to_numpy()] = baf.to_numpy()
            return spread
    return None
