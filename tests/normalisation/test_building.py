from dataclasses import replace

import numpy as np
import pytest
from normal_arrays import ONE_COPY, Platform, against, level

from karyoseg.errors import KaryosegError
from karyoseg.normalisation.building import make_reference
from karyoseg.readers.api import read_inputs
from karyoseg.readers.options import ReadOptions

PLATFORM = Platform()
KINDS = ("intensities", "ratios")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("males", [0, 1, 3, 6])
def test_x_is_against_two_copies_and_y_against_one_whatever_the_normals(kind, males):
    make = getattr(PLATFORM, kind)
    reference = make_reference([make(number, male=number < males) for number in range(6)])
    sexes = [normal.sex for normal in reference.record.used]
    assert sexes == ["male"] * males + ["female"] * (6 - males)
    man, woman = against(reference, make(20, male=True)), against(reference, make(21))
    # Ratios of men alone cannot tell where two copies lie, and keep the input's level.
    two_copies = -ONE_COPY / 2 if (kind, males) == ("ratios", 6) else 0
    assert level(woman, PLATFORM.x) == pytest.approx(two_copies, abs=0.08)
    assert level(man, PLATFORM.x) == pytest.approx(two_copies + ONE_COPY, abs=0.08)
    assert level(man, PLATFORM.par) == pytest.approx(0, abs=0.12)
    if males:
        assert level(man, PLATFORM.y) == pytest.approx(0, abs=0.08)
        assert level(woman, PLATFORM.y) < -1
    elif kind == "intensities":
        assert np.isnan(man.log2[PLATFORM.y]).all()
    else:
        assert level(man, PLATFORM.y) == pytest.approx(ONE_COPY, abs=0.08)


def test_a_wrongly_stated_sex_is_reported_and_does_no_harm(caplog):
    reference = make_reference(PLATFORM.normals("intensities", 4), {"s00": "male", "s01": "male"})
    assert "s00 is stated to be male, but its X looks female" in caplog.text
    assert [normal.sex_stated for normal in reference.record.used] == [True, True, False, False]
    man = against(reference, PLATFORM.intensities(20, male=True))
    assert [level(man, PLATFORM.x), level(man, PLATFORM.y)] == pytest.approx(
        [ONE_COPY, 0], abs=0.08
    )


@pytest.mark.parametrize("kind", KINDS)
def test_bad_arrays_are_screened_out_with_their_reason(kind):
    make, field = getattr(PLATFORM, kind), "total" if kind == "intensities" else "log2"
    normals = PLATFORM.normals(kind)
    half = np.where(np.arange(PLATFORM.size) % 2, np.nan, getattr(make(33), field))
    bad = {
        "its noise is": make(30, noise=0.4),
        "not to have two copies": make(31, change=PLATFORM.region(500, 1500)),
        "constant": replace(make(32), **{field: np.ones(PLATFORM.size, np.float32)}),
        "50% of its probes are missing": replace(make(33), **{field: half.astype(np.float32)}),
        "a copy of s00": replace(normals[0], name="twin"),
    }
    record = make_reference([*bad.values(), *normals]).record
    assert [normal.name for normal in record.used] == [normal.name for normal in normals]
    reasons = {normal.name: normal.rejected for normal in record.normals}
    for reason, array in bad.items():
        assert reason in reasons[array.name]


@pytest.mark.parametrize(
    ("kind", "normals", "carriers"),
    [
        ("intensities", 3, 1),
        ("intensities", 9, 1),
        ("intensities", 9, 3),
        ("ratios", 1, 1),
        ("ratios", 9, 3),
        ("ratios", 9, 9),
    ],
)
@pytest.mark.parametrize(("start", "size"), [(1203, 40), (1000, 500)])
def test_a_change_that_normals_carry_too_keeps_its_height(kind, normals, carriers, start, size):
    make, change = getattr(PLATFORM, kind), PLATFORM.region(start, size)
    reference = make_reference([make(n, change=change * (n < carriers)) for n in range(normals)])
    with_change, without = (against(reference, make(20, change=c)).log2 for c in (change, 0.0))
    inside, outside = change != 0, (change == 0) & PLATFORM.autosomes
    moved = with_change - without
    assert (moved[inside].mean() - moved[outside].mean()) / ONE_COPY > 0.98
    # The waves under the change may go uncorrected, which is no loss of height.
    waves = 0.14 * abs(PLATFORM.wave[inside].mean())
    assert abs(without[inside].mean()) < 0.05 * -ONE_COPY + waves


def test_of_two_normals_the_one_with_a_trisomy_is_found_by_its_raw_level():
    change = PLATFORM.region(1000, 500, 0.4)
    normals = [PLATFORM.intensities(0, change=change), PLATFORM.intensities(1)]
    profile = against(make_reference(normals), PLATFORM.intensities(20))
    assert level(profile, change != 0) == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize("kind", KINDS)
def test_the_order_of_the_normals_does_not_change_a_byte(kind, tmp_path):
    normals = PLATFORM.normals(kind, 5)
    make_reference(normals).save(tmp_path / "a")
    make_reference(normals[::-1]).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize(
    ("normals", "message"),
    [
        ([], "at least one"),
        ([PLATFORM.ratios(0), PLATFORM.ratios(0)], "Two normals are called 's00'"),
        ([PLATFORM.ratios(0), PLATFORM.intensities(1)], "one or the other"),
        ([PLATFORM.ratios(0), Platform(size=77, seed=1).ratios(1)], "Only .* of the 7,000 probes"),
        ([PLATFORM.ratios(0, change=PLATFORM.region(0, 2000))], "No array is fit"),
    ],
)
def test_unusable_sets_of_normals_are_refused(normals, message):
    with pytest.raises(KaryosegError, match=message):
        make_reference(normals)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [1, 2, 12])
def test_tiny_chromosomes_work(kind, size):
    tiny = Platform(size=100)
    keep = np.arange(tiny.size) % 100 < size

    def make(number):
        array = getattr(tiny, kind)(number)
        if kind == "ratios":
            return array.filter(keep)
        values = {"total": array.total[keep], "b_allele": array.b_allele[keep]}
        return replace(array, probes=tiny.probes.filter(keep), fragment_lengths=None, **values)

    profile = against(make_reference(map(make, range(3))), make(9))
    assert np.abs(profile.log2[tiny.autosomes[keep]]).mean() < 0.35


def test_real_cancer_cell_lines_are_no_normals(shared):
    (file,) = read_inputs([shared / "tables/HindForGISTIC.hg16.cn"], ReadOptions())
    with pytest.raises(KaryosegError, match="No array is fit") as refusal:
        make_reference(file.samples)
    assert str(refusal.value).count("not to have two copies") == 3
