"""Files that people bring and that hold no ratios: what each is, and how to get what we need."""

from karyoseg.readers import chp, illumina
from karyoseg.readers.layout import NotAProfile
from karyoseg.readers.source import Source

_ILLUMINA = f"{illumina.EXPORT_ADVICE} Or make a VCF with `bcftools +idat2gtc` and `+gtc2vcf`."
_LAYOUT = "an Affymetrix CDF, the layout of a chip. Give it with --cdf, beside the CEL files."
_KINDS = {
    b"IDAT": f"an Illumina IDAT, which holds one colour's raw intensities. {_ILLUMINA}",
    b"gtc\x03": f"an Illumina GTC file of genotype calls. {_ILLUMINA}",
    b"gtc\x04": f"an Illumina GTC file of genotype calls. {_ILLUMINA}",
    b"gtc\x05": f"an Illumina GTC file of genotype calls. {_ILLUMINA}",
    b"BPM\x01": "an Illumina manifest. Give its CSV form with --probes, beside the reports.",
    b"\x6c\x1b\x01": f"a PLINK .bed file, which holds genotypes alone. {illumina.EXPORT_ADVICE}",
    b"A\0\0\0": f"an Affymetrix CHP file of genotypes or expression. {chp.EXPORT_ADVICE}",
    b"C\0\0\0": _LAYOUT,
    b"[CDF]": _LAYOUT,
    b"\x89HDF": "an HDF5 file, as OSCHP and XNCHP are. Export its probes as text in ChAS.",
    b"BAM\x01": "a BAM file of reads. Make copy ratios from it with CNVkit or GATK.",
    b"CRAM\x03": "a CRAM file of reads. Make copy ratios from it with CNVkit or GATK.",
    b"X\n\0\0": "an R data file. Save the table from R with write.table().",
    b"RDX": "an R workspace. Save the table from R with write.table().",
    b"%PDF": "a PDF document. Ask for the probe-level table that it was made from.",
}


def refuse_other_kinds(source: Source) -> None:
    for magic, kind in _KINDS.items():
        if source.magic.startswith(magic):
            raise NotAProfile(f"{source.path}: this is {kind}")
    if b"#%netaffx-annotation" in source.magic[:4096] or b"IlmnID" in source.magic[:4096]:
        raise NotAProfile(f"{source.path}: this is a chip's annotation. Give it with --probes.")
    if source.magic[257:262] == b"ustar":
        raise NotAProfile(f"{source.path}: this is a tar archive. Unpack it, and give the folder.")
