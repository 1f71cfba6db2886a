import gzip
import shutil
import struct
import subprocess

import affymetrix_files as files
import numpy as np
import polars as pl
import pytest
from affymetrix_files import saved

from karyoseg.errors import KaryosegError
from karyoseg.readers.api import read_inputs
from karyoseg.readers.cdf import read_cdf
from karyoseg.readers.cel_file import read_cel
from karyoseg.readers.options import ReadOptions
from karyoseg.readers.source import Source

CELS = {"text": files.text_cel, "XDA": files.xda_cel, "Calvin": files.calvin_cel}
CDFS = {"text": files.text_cdf()} | {f"xda{v}": files.xda_cdf(v) for v in (1, 2, 3, 4)}


def read(folder, cel, cdf=CDFS["text"], cdf_name="chip.cdf", positions=files.POSITIONS):
    options = ReadOptions(
        cdf=cdf and saved(folder, cdf_name, cdf),
        probes=positions and saved(folder, "probes.tsv", positions),
    )
    return next(read_inputs([saved(folder, "T 01.CEL", cel)], options))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", CELS)
def test_each_form_gives_the_alleles_in_genome_order(tmp_path, form, pack):
    file = read(tmp_path, pack(CELS[form]()))
    (array,) = file.samples
    assert file.summary.format == f"{form} CEL of Tiny"
    assert (array.name, array.probes.names.to_list()) == ("T 01", ["CN_1", "SNP_2", "SNP_1"])
    np.testing.assert_array_equal(array.total, [205, 420.5, 221])
    np.testing.assert_array_equal(array.b_allele, [np.nan, 247, 121])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", CDFS)
def test_each_form_of_cdf_averages_perfect_matches_alone(tmp_path, form, pack):
    layout = read_cdf(saved(tmp_path, "chip.cdf", pack(CDFS[form])))
    assert (layout.columns, layout.rows) == (files.COLUMNS, files.ROWS)
    assert layout.names.to_list() == ["SNP_1", "SNP_2", "CN_1"]
    np.testing.assert_array_equal(layout.summarise(files.CELLS), files.ALLELES)


@pytest.mark.parametrize(
    ("cdf", "name"),
    [
        (files.text_cdf("Mapping250K_Sty"), "chip.cdf"),
        (files.xda_cdf(4, "Mapping250K_Sty"), "chip.cdf"),
        (files.xda_cdf(1), "Mapping250K_Sty.cdf"),
    ],
)
def test_the_other_chip_of_a_set_is_refused_though_its_size_agrees(tmp_path, cdf, name):
    error = read(tmp_path, files.xda_cel("Mapping250K_Nsp"), cdf, name).error
    assert "Mapping250K_Nsp" in error and "Mapping250K_Sty" in error


@pytest.mark.parametrize("name", ["GenomeWideSNP_6.Full.CDF", "layout.cdf"])
def test_a_nameless_cdf_may_have_any_fitting_file_name(tmp_path, name):
    assert read(tmp_path, files.xda_cel("GenomeWideSNP_6"), files.xda_cdf(), name).error is None


def test_what_is_missing_is_named(tmp_path):
    assert "--cdf Tiny.cdf" in read(tmp_path, files.xda_cel(), cdf=None).error
    assert "--probes" in read(tmp_path, files.xda_cel(), positions=None).error
    assert "not an Affymetrix CDF" in read(tmp_path, files.xda_cel(), cdf=files.xda_cel()).error


@pytest.mark.parametrize("form", CELS)
def test_a_cut_cel_is_refused_unless_every_cell_is_there(tmp_path, form):
    data = CELS[form]()
    cells_end = data.index(b"\r\n[MASKS]") if form == "text" else len(data)
    for cut in [*files.cuts(data[:cells_end], count=60), data[: cells_end - 1]]:
        with pytest.raises(KaryosegError, match=r"a\.CEL"):
            read_cel(Source(saved(tmp_path, "a.CEL", cut)))


@pytest.mark.parametrize("form", CELS)
def test_a_damaged_cel_is_refused_or_has_every_cell(tmp_path, form):
    for data in files.damages(CELS[form](), count=150):
        try:
            cel = read_cel(Source(saved(tmp_path, "a.CEL", data)))
        except KaryosegError as error:
            assert "a.CEL" in str(error)
        else:
            assert np.count_nonzero(cel.intensities == files.CELLS) >= len(files.CELLS) - 2


def test_faults_name_their_place(tmp_path):
    bad_line = files.text_cel().replace(b"131.5", b"13x.5")
    assert "line 15" in read(tmp_path, bad_line).error
    huge = files.xda_cel()[:16] + struct.pack("<I", 4_000_000_000) + files.xda_cel()[20:]
    assert "byte 20: the cells would take 40,000,000,000 bytes" in read(tmp_path, huge).error
    assert "cut short" in read(tmp_path, gzip.compress(files.xda_cel())[:-20]).error


@pytest.mark.parametrize("form", ["text", "xda1", "xda4"])
def test_a_cut_or_damaged_cdf_is_refused_or_stays_whole(tmp_path, form):
    # The text ends with a column that is not read.
    for cut in files.cuts(CDFS[form][:-4]):
        with pytest.raises(KaryosegError, match=r"a\.cdf"):
            read_cdf(saved(tmp_path, "a.cdf", cut))
    for data in files.damages(CDFS[form]):
        try:
            layout = read_cdf(saved(tmp_path, "a.cdf", data))
        except KaryosegError as error:
            assert "a.cdf" in str(error)
        else:
            assert layout.cells.max() < layout.columns * layout.rows
            assert layout.slots.max() < 2 * len(layout.names)


def test_real_expression_arrays_and_wrong_layouts_are_explained(shared):
    folder = shared / "affymetrix"

    def error(cdf):
        options = ReadOptions(cdf=folder / cdf)
        return next(read_inputs([folder / "Test3.v4xda.CEL"], options)).error

    assert "expression array" in error("Test3.xda.CDF")
    assert "Test3 chip of 126 x 126" in error("Mapping10K_Xba131-xda.CDF")
    assert "Mapping10K_Xba131-xda, of 712 x 712" in error("Mapping10K_Xba131-xda.CDF")


AFFXPARSER = """
for (path in commandArgs(TRUE)[-1]) {
  out <- file.path(commandArgs(TRUE)[1], basename(path))
  if (grepl("CEL$", path)) {
    writeBin(affxparser::readCel(path)$intensities, out, size = 4)
  } else {
    all <- unlist(affxparser::readCdfCellIndices(path), use.names = FALSE)
    is_pm <- unlist(affxparser::readCdfIsPm(path), use.names = FALSE)
    sizes <- affxparser::readCdfNbrOfCellsPerUnitGroup(path)
    units <- rep(names(sizes), sapply(sizes, sum))
    blocks <- rep(unlist(lapply(sizes, seq_along)), unlist(sizes))
    write.csv(data.frame(units, blocks, cell = all - 1L, is_pm), out, row.names = FALSE)
  }
}
"""


def test_values_equal_those_of_affxparser(shared, tmp_path):
    probe = ["Rscript", "-e", "library(affxparser)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("R's affxparser is not installed")
    cels = sorted((shared / "affymetrix").glob("*.CEL"))
    cdfs = sorted((shared / "affymetrix").glob("*.[Cc][Dd][Ff]"))
    assert (len(cels), len(cdfs)) == (4, 4)
    script = saved(tmp_path, "read.R", AFFXPARSER)
    subprocess.run(["Rscript", script, tmp_path, *cels, *cdfs], check=True)
    for path in cels:
        expected = np.fromfile(tmp_path / path.name, np.float32)
        np.testing.assert_array_equal(read_cel(Source(path)).intensities, expected)
    for path in cdfs:
        layout, expected = read_cdf(path), pl.read_csv(tmp_path / path.name)
        units = layout.slots // 2
        found = zip(layout.names[units], layout.cells, layout.perfect, strict=True)
        assert sorted(found) == sorted(expected.select("units", "cell", "is_pm").rows())
        snp_cells = set(layout.cells[layout.is_snp[units]])
        b_cells = snp_cells & set(expected.filter(pl.col("blocks") % 2 == 0)["cell"])
        assert set(layout.cells[layout.slots % 2 == 1]) == b_cells
