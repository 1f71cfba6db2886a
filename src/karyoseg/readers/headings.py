"""What people and programs call the columns that we need, the most telling name first."""

import re

SAMPLE = (
    *("sample", "sample id", "sample name", "samples", "array", "array id", "patient"),
    *("patient id", "profile id", "subject", "subject id", "specimen", "case id", "cell line"),
)
PROBE = (
    *("probe set id", "probe set name", "probe set", "snp name", "probe name", "probe id", "probe"),
    *("name", "snp", "snp id", "marker", "marker name", "marker id", "clone", "clone id", "rs id"),
    *("reporter id", "id ref", "feature", "spot", "bac", "id"),
)
CHROMOSOME = (
    *("chromosome", "chrom", "chr", "contig", "seqnames", "seqname", "chromosome name"),
    *("chr name", "chr id", "chrs", "chromosom", "scaffold"),
)
POSITION = (
    *("position", "pos", "physical position", "chromosomal position", "chromosome position"),
    *("map info", "maploc", "bp", "base pair", "base position", "genomic position", "coordinate"),
    *("phys position", "chr position", "chr pos", "location", "loc", "midpoint"),
)
START = (
    *("start", "chrom start", "chromosome start", "chr start", "start position", "start pos"),
    *("pos start", "loc start", "begin"),
)
END = (
    *("end", "chrom end", "chromosome end", "chromosome stop", "chr end", "stop", "end position"),
    *("end pos", "pos end", "loc end"),
)
LOG2 = (
    *("log2", "log2 ratio", "log r ratio", "lrr", "log r", "log2 copy ratio", "log2 r", "l2r"),
    *("log2 rat", "log2 fc", "log2 fold change", "cnlr", "spa log2 ratio"),
)
BAF = (
    *("baf", "b allele freq", "b allele frequency", "b allele fraction", "frac b", "freq b"),
    "beta",
)
GC = ("gc", "gc content", "percent gc", "gc percent")
NOT_SAMPLES = (
    *("index", "idx", "row", "row id", "row names", "row number", "rownum", "order", "rank", "no"),
    *("number", "num", "nr", "unnamed 0", "index level 0", "x", "y", "r", "theta", "address"),
    *(
        "depth",
        "coverage",
        "reads",
        "count",
        "counts",
        "weight",
        "weights",
        "spread",
        "mappability",
    ),
    *("length", "size", "width", "fragment length", "strand", "arm", "band", "cytoband", "cm"),
    *("gene", "genes", "gene id", "entrez id", "gene symbol", "locus id", "description", "type"),
    *("status", "state", "cn state", "call", "calls", "loh", "flag", "flags", "outlier", "filter"),
    *("quality", "qual", "score", "gc score", "confidence", "p value", "pval", "q value", "fdr"),
    *("sd", "se", "stdev", "stderr", "error", "variance", "maf", "pfb", "genotype", "gtype", "gt"),
    *("intensity only", "probe count", "batch", "plate", "sex", "note", "notes", "comment"),
    *("comments", "remarks", "gsa cn", "allele difference", "allelic difference", "cnv value"),
    *GC,
    *PROBE,
    *POSITION,
    *START,
    *END,
)
_PUNCTUATION = re.compile(r"[\W_]+")
UNITS = {"bp": 1, "kb": 1_000, "mb": 1_000_000}


def with_units(*names: str) -> dict[str, int]:
    """The names, bare and as in `position_kb` or `Mb position`, with the bases in one unit."""
    spelled = dict.fromkeys(names, 1)
    for unit, bases in UNITS.items():
        for form in ("{name} {unit}", "{name} in {unit}", "{unit} {name}"):
            spelled |= {form.format(name=name, unit=unit): bases for name in names}
    return spelled


def key(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return _PUNCTUATION.sub("", heading.casefold())
