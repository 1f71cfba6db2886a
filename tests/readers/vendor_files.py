"""A small, sound file in each vendor's format. All hold the probes of `PROBES`."""

import math
import struct

# Name, chromosome, position, log2 ratio and BAF.
PROBES = [
    *((f"p{n}", "1", 1000 * n, round(math.sin(n) / 2, 4), n % 3 / 2) for n in range(1, 61)),
    ("px", "X", 5000, -0.75, 1.0),
    ("py", "Y", 7000, 0.25, 0.0),
]
_AFFYMETRIX = {"1": 1, "X": 24, "Y": 25}


def lines(template):
    return "".join(
        template.format(
            name=name,
            label=label,
            code=_AFFYMETRIX[label],
            at=at,
            before=at - 1,
            end=at + 59,
            log2=log2,
            baf=baf,
            log10=log2 * math.log10(2),
            copies=2 * 2**log2,
        )
        + "\n"
        for name, label, at, log2, baf in PROBES
    )


def final_report(*samples):
    head = f"[Header]\nNum SNPs,{len(PROBES) + 1}\nNum Samples,{len(samples)}\n[Data]\n"
    head += "SNP Name,Sample ID,Sample Name,Chr,Position,X,Y,B Allele Freq,Log R Ratio\n"
    return head + "".join(
        f"nowhere,{sample},,0,0,1,1,NaN,0.1000\n"
        + lines("{name}," + sample + ",,{label},{at},0.8,0.9,{baf},{log2:.4f}")
        for sample in samples
    )


def _wide(text):
    return struct.pack(">i", len(text)) + text.encode("utf-16-be")


def _counted(value):
    return struct.pack(">i", len(value)) + value


def calvin(group, sets):
    """`sets` maps a name to its columns, as (name, type, size), and its packed rows."""
    build = _wide("affymetrix-algorithm-param-genome-version")
    build += _counted("hg19".encode("utf-16-be")) + _wide("text/plain")
    header = _counted(b"affymetrix-multi-data-type-analysis") + _counted(b"") + _wide("") * 2
    header += struct.pack(">i", 1) + build + struct.pack(">i", 0)
    content = struct.pack(">BBiI", 59, 1, 1, 10 + len(header)) + header
    content += struct.pack(">IIi", 0, len(content) + 12 + len(_wide(group)), len(sets)) + _wide(
        group
    )
    for name, (columns, rows) in sets.items():
        head = _wide(name) + struct.pack(">iI", 0, len(columns))
        head += b"".join(_wide(column) + struct.pack(">bi", *kind) for column, *kind in columns)
        head += struct.pack(">I", len(rows))
        first, body = len(content) + 8 + len(head), b"".join(rows)
        content += struct.pack(">II", first, first + len(body)) + head + body
    return content


def cychp():
    columns = [
        ("ProbeSetName", 7, 8),
        ("Chromosome", 1, 1),
        ("Position", 5, 4),
        ("Log2Ratio", 6, 4),
    ]
    rows = [
        struct.pack(">i4sBIf", len(name), name.encode(), _AFFYMETRIX[label], at, log2)
        for name, label, at, log2, _ in PROBES
    ]
    rows.append(struct.pack(">i4sBIf", 1, b"u", 255, 0xFFFFFFFF, 0))
    alleles = [struct.pack(">If", index, probe[4]) for index, probe in enumerate(PROBES)][::-1]
    allele_columns = [("Index", 5, 4), ("BAF", 6, 4)]
    return calvin(
        "ProbeSets", {"CopyNumber": (columns, rows), "AllelicData": (allele_columns, alleles)}
    )


VCF_HEADER = (
    "##fileformat=VCFv4.2\n##contig=<ID=chr1,length=248956422>\n"
    "##contig=<ID=chrX>\n##contig=<ID=chrY>\n"
    '##INFO=<ID=GC,Number=1,Type=Float,Description="GC">\n'
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
    '##FORMAT=<ID=LRR,Number=1,Type=Float,Description="Log R Ratio">\n'
    '##FORMAT=<ID=BAF,Number=1,Type=Float,Description="B Allele Frequency">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n"
)

# Each format's content, the name that the run gives it, its build, and whether it has BAF.
FILES = {
    "finalreport": (final_report("S"), "Illumina FinalReport", None, True),
    "penncnv": (
        "Name\tChr\tPosition\tS.GType\tS.X\tS.Log R Ratio\tS.B Allele Freq\n"
        + lines("{name}\t{label}\t{at}\tAB\t0.7\t{log2}\t{baf}"),
        "PennCNV or GenomeStudio table",
        None,
        True,
    ),
    "affymetrix": (
        "#%genome-version=hg19\nProbeSetName\tChromosome\tPosition\t"
        "WeightedLog2Ratio (S.cyhd.cychp)\t"
        "Log2Ratio (S.cyhd.cychp)\tBAF (S.cyhd.cychp)\nu\t255\t0\t0\t0\t\n"
        + lines("{name}\t{code}\t{at}\t0.01\t{log2}\t{baf}"),
        "Affymetrix export",
        "hg19",
        True,
    ),
    "cnat": (
        "[Header]\nChipType1=Mapping50K_Hind240\n[ColumnName]\n"
        "ProbeSet\tChromosome\tPosition\tGSA_CN\tSPA_CN\tSPA_pVal\n[Data]\n"
        + lines("{name}\t{label}\t{at}\t2.0\t{copies}\t-0.3"),
        "CNAT",
        None,
        False,
    ),
    "chp": (cychp(), "Affymetrix CYCHP", "hg19", True),
    "agilent": (
        "TYPE\ttext\ttext\nFEPARAMS\tProtocol_Name\tGrid_GenomicBuild\nDATA\tCGH\thg18:NCBI36:Mar2006\n"
        "*\nTYPE\tinteger\ttext\ttext\tfloat\n"
        "FEATURES\tControlType\tProbeName\tSystematicName\tLogRatio\n"
        "DATA\t1\tBright\tchr1:1-60\t2\nDATA\t0\tlost\tunmapped\t0.1\n"
        + lines("DATA\t0\t{name}\tchr{label}:{at:09}-{end:09}\t{log10}"),
        "Agilent Feature Extraction",
        "hg18",
        False,
    ),
    "cnvkit": (
        "chromosome\tstart\tend\tgene\tdepth\tlog2\tweight\n"
        + lines("chr{label}\t{before}\t{end}\t-\t90.1\t{log2}\t0.9"),
        "CNVkit",
        None,
        False,
    ),
    "gatk": (
        "@HD\tVN:1.6\n@SQ\tSN:1\tLN:249250621\n@RG\tID:GATKCopyNumber\tSM:S\n"
        "CONTIG\tSTART\tEND\tLOG2_COPY_RATIO\n" + lines("{label}\t{at}\t{end}\t{log2}"),
        "GATK copy ratios",
        "hg19",
        False,
    ),
    "vcf": (
        VCF_HEADER
        + lines("chr{label}\t{at}\t{name}\tA\tC\t.\t.\tGC=0.4\tGT:BAF:LRR\t0/1:{baf}:{log2}"),
        "array VCF",
        "hg38",
        True,
    ),
    "igv": (
        "#type=COPY_NUMBER\nSNP\tChromosome\tPhysicalPosition\tS\n"
        + lines("{name}\t{label}\t{at}\t{copies}"),
        "IGV .cn",
        None,
        False,
    ),
}
