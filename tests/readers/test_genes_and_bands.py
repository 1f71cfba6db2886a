import gzip

import pytest

from karyoseg.errors import KaryosegError
from karyoseg.genome.builds import Genome
from karyoseg.readers.bands import read_bands
from karyoseg.readers.genes import read_genes

EXPECTED = [("SEPT9", "17", 101, 900), ("A,B", "X", 11, 20)]
GENCODE = """##description: evidence-based annotation of the human genome (GRCh37)
chr17\tH\tgene\t101\t900\t.\t+\t.\tgene_id "E1"; gene_type "x"; gene_name "SEPT9";
chr17\tH\texon\t101\t200\t.\t+\t.\tgene_id "E1"; transcript_id "T1"; gene_name "SEPT9";
chrX\tH\tgene\t11\t20\t.\t-\t.\tgene_id "E2"; gene_name "A,B";
"""
UCSC_GTF = """chr17\tr\texon\t101\t200\t.\t+\t.\tgene_id "SEPT9"; transcript_id "T1";
chr17\tr\texon\t600\t700\t.\t+\t.\tgene_id "SEPT9"; transcript_id "T1";
chr17\tr\texon\t650\t900\t.\t+\t.\tgene_id "SEPT9"; transcript_id "T2";
chrX\tr\texon\t11\t20\t.\t-\t.\tgene_id "A,B"; transcript_id "T3";
"""
GFF3 = """##gff-version 3
NC_000017.10\tR\tregion\t1\t81195210\t.\t+\t.\tID=NC_000017.10;Name=17
NC_000017.10\tR\tgene\t101\t900\t.\t+\t.\tID=gene-1;Name=SEPT9
NC_000017.10\tR\tmRNA\t101\t800\t.\t+\t.\tID=rna-1;Parent=gene-1;Name=NM_1
###
NC_000023.10\tR\tpseudogene\t11\t20\t.\t-\t.\tID=gene-2;Name=A%2CB
NT_1.1\tR\tgene\t11\t20\t.\t-\t.\tID=gene-3;Name=ALT
##FASTA
>17
ACGT
"""
REFGENE = "".join(
    f"585\tNM_{start}\t{chromosome}\t+\t{start}\t{end}\t0\t0\t1\t1,\t2,\t0\t{name}\tcmpl\tcmpl\t0,\n"
    for name, chromosome, start, end in [
        ("SEPT9", "chr17", 100, 700),
        ("SEPT9", "chr17", 300, 900),
        ("SEPT9", "chr17_ctg5_hap1", 1, 9),
        ("A,B", "chrX", 10, 20),
    ]
)
FORMS = {
    "gencode.gtf": GENCODE,
    "ucsc.gtf": UCSC_GTF,
    "refseq.gff3": GFF3,
    "refGene.txt": REFGENE,
    "browser.txt": "#bin\tname\tchrom\tstrand\ttxStart\ttxEnd\ta\tb\tc\td\te\tf\tname2\tg\th\ti\n"
    + REFGENE,
    "refFlat.txt": "SEPT9\tNM_1\tchr17\t+\t100\t900\t0\t0\t1\t1,\t2,\n"
    "A,B\tNM_2\tchrX\t-\t10\t20\t0\t0\t1\t1,\t2,\n",
    "genes.bed": "track name=x\nchr17\t100\t900\tSEPT9\t0\t+\nchrX\t10\t20\tA,B\t0\t-\n",
    "plain.csv": 'Chr,Start,End,Symbol\n17,101,900,SEPT9\nX,11,20,"A,B"\n',
    "bare.txt": "SEPT9\t17\t101\t900\nA,B\t23\t11\t20\n",
}


def saved(folder, name, text):
    (folder / name).write_bytes(
        gzip.compress(text.encode()) if name.endswith("gz") else text.encode()
    )
    return folder / name


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(("suffix", "newline"), [("", "\n"), (".gz", "\r\n")])
def test_gene_formats_agree(tmp_path, name, suffix, newline):
    path = saved(tmp_path, name + suffix, FORMS[name].replace("\n", newline))
    assert read_genes(path, "hg19").rows() == EXPECTED


def test_distant_copies_of_a_gene_stay_apart(tmp_path):
    path = saved(tmp_path, "genes.bed", "1\t0\t10\tA\n1\t5000\t5010\tA\n")
    assert read_genes(path, None).rows() == [("A", "1", 1, 10), ("A", "1", 5001, 5010)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gtf", GENCODE, "header says that it is on hg19"),
        ("a.gtf", GENCODE.replace("(GRCh37)", "(GRCh38), mapped to GRCh37"), "on hg19"),
        ("genes.hg18.bed", FORMS["genes.bed"], "name says that it is on hg18"),
        ("a.bed", "chr21\t0\t48000000\tA\n", "past the end of chromosome 21"),
        ("a.bed", "chr1\t0\t10\n", "BED with names"),
        ("a.gtf", UCSC_GTF + "chr1\tr\texon\t5", "line 5: the row lacks"),
        ("a.bed", "scaffold\t0\t10\tA\n", "no named gene"),
    ],
)
def test_bad_gene_files_are_explained(tmp_path, name, text, message):
    with pytest.raises(KaryosegError, match=message):
        read_genes(saved(tmp_path, name, text), "hg38")


def test_the_real_gene_file_of_another_build_is_refused(shared):
    assert read_genes(shared / "annotation/genes.hg16.tsv.gz", "hg16").filter(
        gene="ERBB2"
    ).rows() == [("ERBB2", "17", 38_219_355, 38_259_878)]
    with pytest.raises(KaryosegError, match="hg18"):
        read_genes(shared / "annotation/genes.hg18.tsv.gz", "hg16")


@pytest.mark.parametrize(
    "text",
    [
        "chr38\t0\t50\tq11\tgneg\nchr2\t40\t90\tq1\tgneg\nchr2\t0\t40\tp1\tgneg\n",
        "#chrom\tchromStart\tchromEnd\tname\tgieStain\n"
        "chr2\t0\t40\tp1\tgneg\nchr2\t40\t90\tq1\tgneg\nchr38\t0\t50\tq11\tgneg\n",
        "band,chromosome,start,end\n2p1,2,1,40\n2q1,2,41,90\n38q11,38,1,50\n",
    ],
)
def test_band_formats_agree(tmp_path, text):
    bands = read_bands(saved(tmp_path, "bands.txt", text), None)
    assert bands.rows() == [
        ("2", 1, 40, "p1", "gneg"),
        ("2", 41, 90, "q1", "gneg"),
        ("38", 1, 50, "q11", "gneg"),
    ]
    assert Genome(bands=bands).q_starts == {"2": 41, "38": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# genome=hg19\nchr1\t0\t9\tp1\tgneg\n", "on hg19"),
        ("chr1\t0\t9\n", "needs the columns"),
        ("chr1\t0\t9\tA\nchr1\t5\t20\tB\n", "bands overlap at 1:5"),
    ],
)
def test_bad_band_files_are_explained(tmp_path, text, message):
    with pytest.raises(KaryosegError, match=message):
        read_bands(saved(tmp_path, "bands.txt", text), "hg38")
