import zipfile
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from cohort_data import HG19, MB, profile, segments

from karyoseg.cohort import gene_matrix
from karyoseg.genome.builds import GENE_SCHEMA, Genome, load_genome
from karyoseg.writers import gene_tables
from karyoseg.writers.gene_tables import write_gene_tables


def with_genes(*rows):
    return Genome("hg19", HG19.bands, pl.DataFrame(rows, GENE_SCHEMA, orient="row"))


def table(path):
    return pl.read_csv(path, separator="\t", infer_schema=False)


def test_a_breakpoint_inside_a_gene_gives_one_row_the_extreme_and_a_flag(tmp_path):
    genome = with_genes(
        ("A", "1", 10, 20), ("B", "1", 90, 200), ("C", "1", 300, 400), ("D", "1", 500, 600)
    )
    frame = segments(
        ("T1", "1", 1, 100, -1.0), ("T1", "1", 101, 999, 0.3), ("T2", "1", 1, 999, 0.0)
    )
    write_gene_tables(tmp_path, frame, genome)
    genes = table(tmp_path / "genes.tsv")
    assert genes.select("gene", "band", "breakpoint_in", "T1", "T2").rows() == [
        ("A", "1p36.33", None, "-1.0", "0.0"),
        ("B", "1p36.33", "T1", "-1.0", "0.0"),
        ("C", "1p36.33", None, "0.3", "0.0"),
        ("D", "1p36.33", None, "0.3", "0.0"),
    ]
    assert table(tmp_path / "regions.tsv").select("start", "end", "genes", "T1").rows() == [
        ("10", "200", "A,B", "-1.0"),
        ("300", "600", "C,D", "0.3"),
    ]


def test_a_call_beats_the_lower_level_of_a_male_x(tmp_path):
    frame = segments(("M", "X", 1, 100, -0.6), ("M", "X", 101, 999, 0.0)).with_columns(
        call=pl.Series(["neutral", "gain"]), copy_number=pl.Series([1, 2])
    )
    write_gene_tables(tmp_path, frame, with_genes(("A", "X", 10, 20), ("B", "X", 90, 200)))
    assert table(tmp_path / "gene_copies.tsv")["M"].to_list() == ["1", "2"]


def slow_value(own, start, end):
    """The extreme of the segments in a gene, else the nearest in reach."""
    if inside := [value for first, last, value in own if first <= end and last >= start]:
        return max(inside, key=abs)
    gaps = [(max(first - end, start - last), value) for first, last, value in own]
    gap, value = min(gaps, key=lambda pair: pair[0], default=(np.inf, None))
    return value if gap <= gene_matrix.REACH else None


@pytest.mark.parametrize("seed", range(4))
def test_blocks_agree_with_a_slow_search(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(gene_matrix, "BLOCK_CELLS", 20)
    rng = np.random.default_rng(seed)
    starts = np.sort(rng.integers(1, 40 * MB, 60)).tolist()
    genes = [(f"G{n}", "1", s, s + int(rng.integers(3 * MB))) for n, s in enumerate(starts)]
    own = {
        name: [
            (*ends, round(rng.normal(), 4))
            for ends in np.sort(rng.choice(40 * MB, 2 * n, False)).reshape(-1, 2).tolist()
        ]
        for name, n in {"A": 1, "B": 5, "C": 30}.items()
    } | {"D": []}
    rows = [(name, "1", *segment) for name in own for segment in own[name]]
    write_gene_tables(tmp_path, segments(*rows, ("D", "2", 1, 9, 1.0)), with_genes(*genes))
    found = table(tmp_path / "genes.tsv").select(pl.col(*own).cast(pl.Float64))
    expected = [tuple(slow_value(own[name], *gene[2:]) for name in own) for gene in genes]
    assert found.rows() == expected
    regions = table(tmp_path / "regions.tsv")
    counts = regions["gene_count"].cast(pl.Int64)
    condensed = regions.select(pl.col(*own).cast(pl.Float64)).rows()
    assert [row for row, n in zip(condensed, counts, strict=True) for _ in range(n)] == expected
    assert all(a != b for a, b in pairwise(condensed))


def test_text_stays_text_and_the_bytes_repeat(tmp_path):
    names = ["=A1", "002018", "gene", "<b>&_x0041_", "=SUM(A1)"]
    frame = segments(*((name, "17", 1, 999, 0.5) for name in names))
    genome = with_genes(("SEPT9", "17", 1, 5), ("=1+1", "17", 6, 7), ("a<&_x0041_", "17", 8, 9))
    write_gene_tables(tmp_path, frame, genome)
    path = tmp_path / "genes.xlsx"
    sheet = pl.read_excel(path, sheet_name="genes", drop_empty_cols=False, infer_schema_length=None)
    assert sheet.columns[-5:] == ["=A1", "002018", "gene (sample)", *names[3:]]
    assert sheet["gene"].to_list() == ["SEPT9", "=1+1", "a<&_x0041_"]
    assert sheet["=A1"].to_list() == [0.5] * 3
    with zipfile.ZipFile(path) as book:
        assert {entry.date_time[0] for entry in book.infolist()} == {1980}
        for name in book.namelist():
            assert not list(ElementTree.fromstring(book.read(name)).iterfind(".//{*}f"))
        assert b"2000-01-01" in book.read("docProps/core.xml")
    assert table(tmp_path / "genes.tsv").columns[-1] == "'=SUM(A1)"
    first = path.read_bytes()
    write_gene_tables(tmp_path, frame, genome)
    assert path.read_bytes() == first


def test_a_large_cohort_s_workbook_says_that_it_holds_less(tmp_path, monkeypatch):
    monkeypatch.setattr(gene_tables, "WORKBOOK_SAMPLES", 2)
    frame = segments(*((name, "1", 1, 999, 0.5) for name in "ABC"))
    write_gene_tables(tmp_path, frame, with_genes(("G", "1", 1, 5)))
    assert "first 2 of 3 samples" in pl.read_excel(tmp_path / "genes.xlsx").item(0, 0)
    assert pl.read_excel(tmp_path / "genes.xlsx", sheet_name="regions").columns[-2:] == ["A", "B"]
    assert table(tmp_path / "genes.tsv").columns[-3:] == ["A", "B", "C"]


def test_without_genes_the_tables_are_by_band(tmp_path, caplog):
    events = [("1", 1, 2 * MB, 0.4), ("1", 3 * MB, 3 * MB + 999, -2.0)]
    with caplog.at_level("INFO", "karyoseg"):
        write_gene_tables(
            tmp_path,
            profile("T", events, chromosomes="1").with_columns(pl.col("end").clip(None, 200 * MB)),
            load_genome("hg18"),
        )
    assert table(tmp_path / "genes.tsv").select("band", "T").rows()[:2] == [
        ("1p36.33", "0.4"),
        ("1p36.32", "0.0"),
    ]
    assert "hg18/database/refGene" in caplog.text
