"""What is known about the genome of a run: lengths, bands, arms and genes."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import polars as pl

from karyoseg.errors import KaryosegError
from karyoseg.genome.chromosomes import chromosome_order

DATA = Path(__file__).parent / "data"
ASSEMBLY_NAMES = {
    "hg16": "NCBI34",
    "hg17": "NCBI35",
    "hg18": "NCBI36",
    "hg19": "GRCh37",
    "hg38": "GRCh38",
    "hs1": "T2T-CHM13v2.0",
}
BAND_SCHEMA = {
    "chromosome": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
    "band": pl.String,
    "stain": pl.String,
}
GENE_SCHEMA = {"gene": pl.String, "chromosome": pl.String, "start": pl.Int64, "end": pl.Int64}
_X_OUTSIDE_PAR = {
    "hg18": (2_709_521, 154_584_237),
    "hg19": (2_699_521, 154_931_043),
    "hg38": (2_781_480, 155_701_382),
    "hs1": (2_394_411, 153_925_834),
}
# The pseudoautosomal borders of the two oldest builds are known only to lie within these ends.
_PAR1_AT_MOST, _PAR2_AT_MOST = 2_800_000, 400_000


@dataclass(frozen=True, eq=False)
class Genome:
    """`Genome()` knows nothing; a build, or the user's own files, fill in the parts.

    Coordinates are 1-based and inclusive.
    """

    build: str | None = None
    bands: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=BAND_SCHEMA))
    genes: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=GENE_SCHEMA))

    @cached_property
    def lengths(self) -> dict[str, int]:
        """Each chromosome's length, in genome order; empty without bands."""
        ends = dict(self.bands.group_by("chromosome").agg(pl.max("end")).iter_rows())
        return {name: ends[name] for name in sorted(ends, key=chromosome_order)}

    @cached_property
    def arms(self) -> pl.DataFrame:
        """`chromosome arm start end`, where `arm` is `p` or `q`."""
        return (
            self.bands.with_columns(arm=pl.col("band").str.head(1))
            .filter(pl.col("arm").is_in(["p", "q"]))
            .group_by("chromosome", "arm", maintain_order=True)
            .agg(pl.min("start"), pl.max("end"))
        )

    @cached_property
    def q_starts(self) -> dict[str, int]:
        """The first base of each long arm."""
        return dict(self.arms.filter(arm="q").select("chromosome", "start").iter_rows())

    @property
    def x_outside_par(self) -> tuple[int, int] | None:
        """The stretch of X between the pseudoautosomal regions."""
        if self.build is None:
            return None
        widest = _PAR1_AT_MOST + 1, self.lengths["X"] - _PAR2_AT_MOST
        return _X_OUTSIDE_PAR.get(self.build, widest)

    @property
    def par_is_exact(self) -> bool:
        return self.build in _X_OUTSIDE_PAR


def build_name(text: str) -> str | None:
    """The build that a name such as `GRCh37`, `hg19` or `NCBI36` stands for, if any."""
    word = text.strip().lower()
    for build, assembly in ASSEMBLY_NAMES.items():
        if word in (build, assembly.lower()):
            return build
    return None


@cache
def load_genome(name: str | None, *, genes: bool = True) -> Genome:
    """The shipped bands of a build, and its genes where we ship them (hg19 and hg38)."""
    if name is None:
        return Genome()
    build = build_name(name)
    if build is None:
        raise KaryosegError(f"Unknown genome {name!r}. Use one of {', '.join(ASSEMBLY_NAMES)}.")
    bands = pl.read_csv(DATA / f"{build}.bands.tsv", separator="\t", schema=BAND_SCHEMA)
    gene_file = DATA / f"{build}.genes.tsv.gz"
    if genes and gene_file.exists():
        return Genome(build, bands, pl.read_csv(gene_file, separator="\t", schema=GENE_SCHEMA))
    return Genome(build, bands)
