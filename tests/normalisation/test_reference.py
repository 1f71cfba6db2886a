import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from affymetrix_files import cuts, damages, saved
from normal_arrays import Platform, against, level

from karyoseg.errors import KaryosegError
from karyoseg.normalisation.building import make_reference
from karyoseg.normalisation.reference import open_reference

# Made from `Platform(size=30).normals("intensities", 4)`. It is never to be made again.
VERSION_1 = Path(__file__).with_name("version1.ref")
SMALL = Platform(size=30)


def everything(path):
    reference = open_reference(path)
    return reference.record, {name: reference[name].tobytes() for name in reference.names}


@pytest.mark.parametrize("method", ["auto", "cnag", "huang"])
def test_a_file_of_version_1_still_works(method):
    reference = open_reference(VERSION_1)
    assert [normal.sex for normal in reference.record.used] == ["female", "male"] * 2
    assert reference.probes.names.equals(SMALL.probes.names)
    change = SMALL.region(60, 30)
    profile = against(reference, SMALL.intensities(9, change=change), ratios=method)
    depth = level(profile, change != 0) - level(profile, SMALL.autosomes & (change == 0))
    assert depth == pytest.approx(-1 if method == "huang" else -0.6, rel=0.25)


@pytest.mark.parametrize("kind", ["intensities", "ratios"])
def test_a_saved_reference_gives_the_same_profile(kind, tmp_path):
    reference, sample = make_reference(SMALL.normals(kind)), getattr(SMALL, kind)(20)
    reference.save(tmp_path / "a.ref")
    opened = open_reference(tmp_path / "a.ref")
    assert opened.record == reference.record
    np.testing.assert_array_equal(against(opened, sample).log2, against(reference, sample).log2)


def test_a_later_version_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "new.ref", "w") as archive:
        record = {"format": "karyoseg reference", "version": 2, "karyoseg": "9.0"}
        archive.writestr("record.json", json.dumps(record))
    with pytest.raises(KaryosegError, match=r"format 2, from karyoseg 9\.0.*Upgrade"):
        open_reference(tmp_path / "new.ref")


def test_a_pickled_member_is_not_loaded(tmp_path):
    path = saved(tmp_path, "a.ref", VERSION_1.read_bytes())
    with zipfile.ZipFile(path, "a") as archive, archive.open("extra.npy", "w") as member:
        np.save(member, np.array([{}], object))
    with pytest.raises(KaryosegError, match="damaged"):
        open_reference(path)["extra"]


def test_other_cut_and_damaged_files_are_refused_or_unharmed(tmp_path):
    data, whole = VERSION_1.read_bytes(), everything(VERSION_1)
    for other in [b"sample\tsex\n", *cuts(data)]:
        with pytest.raises(KaryosegError, match=r"a\.ref is not a karyoseg reference"):
            open_reference(saved(tmp_path, "a.ref", other))
    directory = [data[:-1200] + end for end in damages(data[-1200:], count=100)]
    for damaged in [*damages(data, count=40), *directory]:
        try:
            assert everything(saved(tmp_path, "a.ref", damaged)) == whole
        except KaryosegError as error:
            assert "a.ref" in str(error)


def test_a_file_replaced_during_a_run_is_not_mixed_with_the_old(tmp_path):
    reference = open_reference(saved(tmp_path, "a.ref", VERSION_1.read_bytes()))
    make_reference(SMALL.normals("intensities", 3)).save(tmp_path / "a.ref")
    with pytest.raises(KaryosegError, match="replaced while in use"):
        reference["centre"]
