"""What the user can state about the input. `None` means: recognised from the file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from karyoseg.errors import KaryosegError

FormatName = Literal[
    "table",
    "igv",
    "ascat",
    "penncnv",
    "finalreport",
    "affymetrix",
    "cnat",
    "chp",
    "agilent",
    "cnvkit",
    "gatk",
    "vcf",
    "cel",
    "apt-summary",
    "probe-export",
]
Scale = Literal["log2", "log10", "ratio", "copy-number", "log2-copy-number"]
ChromosomeCodes = Literal["plink", "affymetrix", "gwastools", "none"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read the input."""

    format: FormatName | None = None
    """The files' format. Recognised from their content by default."""
    scale: Scale | None = None
    """What the values are. Two copies read 0 as log2 or log10, 1 as a ratio or log2 copy number,
    and 2 as a copy number."""
    probes: Path | None = None
    """Positions by probe name: a NetAffx CSV, an Illumina manifest or SNP table, a plain table,
    or a folder of these."""
    cdf: Path | None = None
    """The chip's layout, for CEL files."""
    sample_column: str | None = None
    """The column that names each row's sample."""
    probe_column: str | None = None
    """The column of probe names."""
    chromosome_column: str | None = None
    """The column of chromosomes."""
    position_column: str | None = None
    """The column of positions."""
    value_columns: tuple[str, ...] | None = None
    """The column of ratios, or the samples' columns in a wide table, comma-separated."""
    baf_column: str | None = None
    """The column of B-allele frequencies."""
    ignore_columns: tuple[str, ...] | None = None
    """Columns that are not samples, comma-separated."""
    chromosome_codes: ChromosomeCodes | None = None
    """What chromosomes 23 to 26 stand for: X, Y, PAR, MT (plink); X, PAR, Y, MT (gwastools);
    X, Y, MT from 24 on (affymetrix); or themselves (none)."""
    worksheet: str | None = None
    """The worksheet to read from a workbook."""
    dye_swap: bool = False
    """Turn the ratios over, for two-colour arrays whose sample is the green channel."""

    def __post_init__(self) -> None:
        for option in "value_columns", "ignore_columns":
            if given := getattr(self, option):
                lists = [given] if isinstance(given, str) else given
                object.__setattr__(self, option, tuple(",".join(lists).split(",")))
        if self.baf_column and len(self.value_columns or ()) > 1:
            raise KaryosegError(
                "--baf-column goes with one column of values. For several samples, name their "
                "columns in pairs, such as tumour_log2 and tumour_baf."
            )
