"""Each vendor's format, and the files that hold no ratios."""

import gzip

import numpy as np
import pytest
from readers.reading import contents, error, only_profile, profiles, rows, write
from readers.vendor_files import FILES, PROBES, VCF_HEADER, calvin, final_report, lines


def expected(has_baf):
    return [probe[1 : 5 if has_baf else 4] for probe in PROBES]


@pytest.mark.parametrize("name", FILES)
def test_a_format_is_recognised_by_content_and_read(name, tmp_path):
    content, description, build, has_baf = FILES[name]
    path = write(tmp_path / "S.txt", content)
    summary = contents(path).summary
    assert (summary.format, summary.build, summary.names) == (description, build, ("S",))
    assert rows(only_profile(path)) == expected(has_baf)
    assert rows(only_profile(path, format=name)) == expected(has_baf)


@pytest.mark.parametrize("name", [name for name in FILES if name != "chp"])
def test_a_format_reads_the_same_after_a_spreadsheet_saved_it(name, tmp_path):
    content, _, _, has_baf = FILES[name]
    separator = "," if name == "finalreport" else "\t"
    width = max(line.count(separator) for line in content.splitlines())
    padded = (line + separator * (width - line.count(separator)) for line in content.splitlines())
    saved = gzip.compress("\r\n".join([*padded, ""]).encode("utf-16"))
    assert rows(only_profile(write(tmp_path / "S", saved))) == expected(has_baf)


def test_agilent_counts_controls_and_can_swap_dyes(tmp_path):
    path = write(tmp_path / "S", FILES["agilent"][0])
    assert contents(path).summary.set_aside == {"of controls": 1, "without a position": 1}
    profile = only_profile(path, dye_swap=True)
    assert (profile.log2[-2], profile.probes.ends[0]) == (pytest.approx(0.75), 1059)


def test_a_final_report_of_several_samples(tmp_path):
    found = profiles(write(tmp_path / "r", final_report("007", "B", "C")))
    assert {name: rows(profile) for name, profile in found.items()} == dict.fromkeys(
        ["007", "B", "C"], expected(True)
    )


def test_a_final_report_cut_between_two_lines_is_refused(tmp_path):
    kept = final_report("A", "B").splitlines(keepends=True)[:-9]
    assert "B, has 54 rows where the others have 63" in error(write(tmp_path / "r", "".join(kept)))


def test_two_arrays_under_one_sample_id_are_not_merged(tmp_path):
    assert "2 rows for each probe" in error(write(tmp_path / "r", final_report("A", "A")))


def test_vcf_fields_follow_each_records_format(tmp_path):
    records = [
        ("LRR:BAF", "0.5:0.25"),
        ("GT:BAF:LRR", "0/1:1:-1"),
        ("GT:BAF:LRR", "./."),
        ("LRR", "."),
    ]
    text = "".join(
        f"chr1\t{n}\t.\tA\tC\t.\t.\tGC=0.5\t{k}\t{v}\n" for n, (k, v) in enumerate(records, 1)
    )
    profile = only_profile(write(tmp_path / "v", VCF_HEADER + text))
    assert [row[2:] for row in rows(profile)] == [(0.5, 0.25), (-1, 1), (None, None), (None, None)]
    np.testing.assert_array_equal(profile.probes.gc, 0.5)


@pytest.mark.parametrize("mode", ["wb", "wz"])
def test_bcf_and_bgzip_read_as_text_does_and_must_be_whole(mode, tmp_path):
    pysam = pytest.importorskip("pysam")
    packed = tmp_path / "packed"
    with (
        pysam.VariantFile(write(tmp_path / "v.vcf", FILES["vcf"][0])) as text,
        pysam.VariantFile(packed, mode, header=text.header) as out,
    ):
        for record in text:
            out.write(record)
    profile = only_profile(packed)
    assert (rows(profile), profile.source) == (expected(True), str(packed))
    assert "cut short" in error(write(packed, packed.read_bytes()[:-28]))


@pytest.mark.parametrize(
    ("content", "kind", "advice"),
    [
        (b"IDAT\x03\0\0\0", "IDAT", "Final Report"),
        (gzip.compress(b"IDAT\x03\0\0\0", mtime=0), "IDAT", "gtc2vcf"),
        (b"\x6c\x1b\x01\xff", "PLINK", "Log R Ratio"),
        ("[Header]\n[Data]\n\tS1\tS2\nrs1\tAA\tAB\n", "matrix report", "Standard layout"),
        ("[Header]\n[Data]\nSNP Name,Sample ID,Allele1\nrs1,S,A\n", "genotypes", "Log R Ratio"),
        ("rsid,chromosome,position,genotype\nrs1,1,5,AA\n", "none of its columns", "Export it"),
        (
            VCF_HEADER.replace("LRR", "DP") + lines("1\t5\t.\tA\tC\t.\t.\t.\tGT\t0/1"),
            "genotypes",
            "gtc2vcf",
        ),
        (calvin("Results", {"Genotype": ([("Call", 1, 1)], [b"\6"])}), "genotypes", "CNCHP"),
        ("<html><body>Not found</body></html>", "It begins '<html>", "Head the columns"),
        (bytes(range(256)), "neither text nor", "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_file_without_ratios_is_named_with_advice(content, kind, advice, tmp_path):
    message = error(write(tmp_path / "file", content))
    assert kind in message
    assert advice in message
