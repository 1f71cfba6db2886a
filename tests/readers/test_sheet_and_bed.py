import pytest
from readers.reading import write

from karyoseg.errors import KaryosegError
from karyoseg.profile import SampleFacts
from karyoseg.readers.bed import read_regions
from karyoseg.readers.sheet import read_sheet


@pytest.fixture
def sheet(tmp_path):
    return lambda content: read_sheet(write(tmp_path / "sheet", content))


@pytest.fixture
def bed(tmp_path):
    return lambda content, build=None: read_regions(
        write(tmp_path / "r.bed", content), build
    ).rows()


def test_rows_of_one_sample_are_its_chips(sheet):
    text = (
        "Study 4\n\nSample ID;File;Gender;Normal;Purity;Ploidy;Baseline;Group\n"
        "002018;xba.cn;F;N 1;0,65;3,1;-0,2;Répondeur\n002018;hind.cn\n;;\nN 1 ;;NA;;;;5q=2;\n"
    )
    assert sheet(text.encode("cp1252")) == {
        "002018": SampleFacts(
            ("xba.cn", "hind.cn"), "female", "N 1", 0.65, 3.1, "-0.2", "Répondeur"
        ),
        "N 1": SampleFacts(baseline="5q=2"),
    }


@pytest.mark.parametrize(
    ("words", "sex"),
    [("M m male Male XY 1 1.0", "male"), ("F female XX 2", "female"), ("0 unknown NA", None)],
)
def test_sex_in_every_spelling(sheet, words, sex):
    facts = sheet("sample,sex\n" + "".join(f"S{word},{word}\n" for word in words.split()))
    assert {each.sex for each in facts.values()} == {sex}


@pytest.mark.parametrize("text", ["0.6", "60%", "60", "0,6", "60 %"])
def test_purity_as_a_share_or_a_percentage(sheet, text):
    assert sheet(f"sample\tpurity\nS\t{text}\n")["S"].purity == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sample,sex\nS,boy\n", "line 2: sex is 'boy'"),
        ("sample,sex\nS,10\n", "line 2: sex is '10'"),
        ("sample,purity\nS,1.4\n", "line 2: purity is '1.4'"),
        ("sample,purity\nS,0\n", "line 2: purity is '0'"),
        ("sample,ploidy\nS,many\n", "line 2: ploidy is 'many'"),
        ("sample,sex\nS,M\nS,F\n", "line 3: S has sex 'female' here, and 'male' above"),
        ("sample,normal\nS,S\n", "its own normal"),
        ("sample,sex\n,M\n", "names no sample"),
        ("S,M\nT,F\n", "needs a header row"),
    ],
)
def test_a_bad_sheet_names_the_line_and_the_cause(sheet, text, cause):
    with pytest.raises(KaryosegError, match=cause):
        sheet(text)


def test_a_misspelt_column_is_pointed_out(sheet, caplog):
    assert sheet("sample,purty\nS,0.5\n") == {"S": SampleFacts()}
    assert "Is it 'purity'?" in caplog.text


def test_a_sheet_may_be_a_list_of_names(sheet):
    assert list(sheet("sample\nA b\n\nNA\n")) == ["A b", "NA"]


@pytest.mark.parametrize(
    "text",
    [
        "chr1\t0\t100\t007\nchrX\t50\t1e+05\n",
        'browser position chr1\ntrack name="a b"\n# c\nchr1\t0\t100\t007\t0\t+\n\nchrX\t50\t100000',
        "chr1  0 100 007\r\n23 50   100000\r\n",
        "#chrom\tchromStart\tchromEnd\tname\nchr1\t0\t100\t007\nchrX\t50\t100,000\t\n",
        "chr1\t0\t100\t007\nchrX\t50\t100\u202f000\n",
        "Our regions;;;\n1;0;100;007\nX;50;100000;\n",
        "syndrome,chromosome,start,end\n007,1,0,100\n,X,50,100000\n",
    ],
)
def test_regions_become_one_based(bed, text):
    assert bed(text) == [("1", 1, 100, "007"), ("X", 51, 100_000, None)]


@pytest.mark.parametrize("text", ["", "track name=none\n", "chrom\tstart\tend\n"])
def test_a_file_of_no_regions_is_sound(bed, text):
    assert bed(text) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\t0\t9\n1\t9\t5\n", "line 2: a region needs"),
        ("1\t0\t9\n1\tx\t5\n", "line 2: column"),
        ("1\t5\n", "three columns"),
        ("track db=hg18\n1\t0\t9\n", "states build hg18"),
    ],
)
def test_a_bad_bed_file_names_the_cause(bed, text, cause):
    with pytest.raises(KaryosegError, match=cause):
        bed(text, "hg19")


def test_a_first_row_with_grouped_digits_is_no_title(bed):
    assert bed("1\t1\xa0000\t2\xa0000\n2\t0\t5\n") == [("1", 1001, 2000, None), ("2", 1, 5, None)]
