"""Affymetrix CEL files, summarised through `--cdf` and placed through `--probes`."""

import re
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

from karyoseg.readers.cdf import ChipLayout, read_cdf
from karyoseg.readers.cel_file import Cel, is_cel, read_cel
from karyoseg.readers.contents import Reading, Request
from karyoseg.readers.probes import ProbeTable
from karyoseg.readers.raw_arrays import ProbeSets
from karyoseg.readers.source import Source

# The vendor's names for its chips, and so for their CDF files, begin with these.
_CHIP_FAMILIES = re.compile(r"mapping\d|genomewide|cyto|oncoscan|axiom|mouse", re.IGNORECASE)
# A run reads its probe table once, and its CEL files then share one probe map.
_placed: WeakKeyDictionary[ProbeTable, ProbeSets] = WeakKeyDictionary()


def recognise(source: Source) -> bool:
    return is_cel(source.magic)


def read(source: Source, request: Request) -> Reading:
    cel = read_cel(source)
    if (path := request.options.cdf) is None:
        raise source.error(
            f"a CEL file needs its chip's layout and annotation. Give --cdf {cel.chip or 'CHIP'}"
            ".cdf, from the vendor's library files, and --probes the chip's NetAffx CSV."
        )
    status = Path(path).stat()
    layout = _layout(Path(path), status.st_size, status.st_mtime_ns)
    _check_chip(cel, layout, source)
    table = request.probe_table
    if table is None and not layout.is_snp.any():
        raise source.error(
            f"{path} has no SNPs, so this seems to be an expression array, which does not measure "
            "copy number. If it was hybridised with DNA, place its probe sets with --probes."
        )
    if table is None or (probe_sets := _placed.get(table)) is None:
        probe_sets = ProbeSets(layout.names, request, layout.path)
    if table is not None:
        _placed[table] = probe_sets
    alleles = layout.summarise(cel.intensities)
    array = probe_sets.intensities(
        source.stem, alleles, layout.is_snp, source=source.path, chip=cel.chip
    )
    return Reading(probe_sets.summary(f"{cel.form} CEL", [array.name], chip=cel.chip), [array])


@lru_cache(maxsize=1)
def _layout(path: Path, size: int, modified: int) -> ChipLayout:
    """Read once for all the CEL files, and again if the file has changed."""
    return read_cdf(path)


def _check_chip(cel: Cel, layout: ChipLayout, source: Source) -> None:
    """The two chips of a 100K or 500K set have one size, so only their names tell them apart."""
    file_name = layout.path.name
    names = layout.chips or ((file_name,) if _CHIP_FAMILIES.search(file_name) else ())
    agree = (
        cel.chip is None
        or not names
        or any(cel.chip.lower() in name.lower() for name in (*names, file_name))
    )
    if not agree or (cel.columns, cel.rows) != (layout.columns, layout.rows):
        raise source.error(
            f"this is a {cel.chip or 'nameless'} chip of {cel.columns} x {cel.rows} cells, but "
            f"{layout.path} is the layout of {(*layout.chips, layout.path.stem)[0]}, of "
            f"{layout.columns} x {layout.rows}. Give --cdf the file of this chip."
        )
