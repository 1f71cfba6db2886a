import pickle
from dataclasses import replace

import numpy as np
import pytest
from normal_arrays import GENOME, ONE_COPY, Platform, against, level, without_gc

from karyoseg.errors import KaryosegError
from karyoseg.normalisation.api import Normaliser
from karyoseg.normalisation.building import make_reference
from karyoseg.normalisation.options import NormaliseOptions
from karyoseg.normalisation.reference import open_reference
from karyoseg.normalisation.summaries import noise
from karyoseg.profile import SampleFacts
from karyoseg.readers.api import read_inputs
from karyoseg.readers.options import ReadOptions

PLATFORM = Platform()
AUTOSOMES = PLATFORM.autosomes


@pytest.fixture(scope="module")
def references(tmp_path_factory):
    paths = {kind: tmp_path_factory.mktemp(kind) / "a.ref" for kind in ("intensities", "ratios")}
    for kind, path in paths.items():
        make_reference(PLATFORM.normals(kind, 12)).save(path)
    return paths


def explain(sample, normal=None, baseline=None, sex=None, **options):
    facts = SampleFacts(baseline=baseline, sex=sex)
    return Normaliser(NormaliseOptions(**options)).explain(sample, normal, facts, GENOME)


def real(*paths, **options):
    files = read_inputs(paths, ReadOptions(**options), keep_names=True)
    return [sample for file in files for sample in file.samples]


def test_ratios_alone_are_touched_only_for_gc():
    sample = PLATFORM.ratios(1)
    sample = replace(sample, log2=sample.log2 + 2 * (PLATFORM.probes.gc - 0.45))
    plain = without_gc(sample)
    assert explain(plain) == (plain, None, "")
    assert explain(sample, keep_gc_waves=True).profile is sample
    converter = Normaliser(NormaliseOptions(), gc_by_default=False)
    assert converter(sample, None, SampleFacts(), GENOME) is sample
    profile, _, steps = explain(sample)
    assert steps == "corrected for GC"
    assert noise(sample.log2) > 0.15 > 0.11 > noise(profile.log2)


@pytest.mark.parametrize("seed", range(10))
def test_gc_that_has_no_effect_leaves_the_ratios_exactly_as_they_are(seed):
    log2 = np.random.default_rng(seed).normal(PLATFORM.region(700, 900), 0.2).astype(np.float32)
    sample = replace(PLATFORM.ratios(0), log2=log2)
    assert explain(sample) == (sample, None, "")


def test_a_trace_of_the_tumour_in_its_normal_costs_no_height():
    rng, change = np.random.default_rng(0), PLATFORM.region(1000, 500)
    shared = rng.normal(0, 0.1, PLATFORM.size) + 0.03 * PLATFORM.wave
    tumour, normal = (
        replace(without_gc(PLATFORM.ratios(number)), log2=np.float32(rng.normal(mean, 0.05)))
        for number, mean in enumerate([shared + change, shared + 0.25 * change])
    )
    profile = explain(tumour, normal).profile
    assert level(profile, change != 0) == pytest.approx(ONE_COPY, rel=0.04)


def test_intensities_alone_get_the_command_to_run():
    with pytest.raises(KaryosegError, match=r"karyoseg reference NORMAL\.\.\. -o normals\.ref"):
        explain(PLATFORM.intensities(0))


@pytest.mark.parametrize(
    ("kind", "method", "height", "most_noise"),
    [
        ("intensities", "auto", ONE_COPY, 0.125),
        ("intensities", "cnag", ONE_COPY, 0.17),
        ("intensities", "huang", -1, 0.33),
        ("ratios", "auto", ONE_COPY, 0.112),
    ],
)
def test_each_method_finds_a_loss_at_its_height(references, kind, method, height, most_noise):
    change = PLATFORM.region(1000, 500) + PLATFORM.region(3100, 60)
    sample = getattr(PLATFORM, kind)(20, change=change)
    profile = explain(sample, reference=references[kind], ratios=method).profile
    neutral = AUTOSOMES & (change == 0)
    assert profile.log2.dtype == np.float32
    assert level(profile, change != 0) - level(profile, neutral) == pytest.approx(height, rel=0.06)
    assert profile.log2[neutral].std() < most_noise


def test_huang_uses_the_published_line_when_the_normals_have_one_sex():
    reference = make_reference(PLATFORM.intensities(number) for number in range(3))
    intercept, slope = reference.record.huang_line
    assert 2 * 2 ** (intercept + slope * 0.5) == pytest.approx(np.exp(0.659 + 0.939 * 0.5))


def test_cnag_averages_the_normals_of_the_samples_own_batch():
    batch = np.random.default_rng(0).normal(0, 0.13, PLATFORM.size)
    normals = [PLATFORM.intensities(n, change=batch * (1 if n < 5 else -1)) for n in range(10)]
    reference, sample = make_reference(normals), PLATFORM.intensities(20, change=batch)
    profile = against(reference, sample, ratios="cnag")
    over_all = np.log2(sample.total) - reference["centre"]
    assert noise(profile.log2[AUTOSOMES]) < 0.8 * noise(over_all[AUTOSOMES])


def test_baf_follows_the_genotypes(references):
    baf = explain(PLATFORM.intensities(20), reference=references["intensities"]).profile.baf
    errors = (baf - PLATFORM.genotypes(20) / 2)[AUTOSOMES]
    assert errors.std() < 0.045 and np.mean(np.abs(errors) > 0.25) < 0.002


@pytest.mark.parametrize("kind", ["intensities", "ratios"])
@pytest.mark.parametrize("method", ["auto", "cnag"])
def test_a_normal_is_not_measured_against_itself(kind, method):
    normals = PLATFORM.normals(kind, 4)
    inside = against(make_reference(normals), normals[0], ratios=method).log2[AUTOSOMES]
    outside = against(make_reference(normals[1:]), normals[0], ratios=method).log2[AUTOSOMES]
    assert noise(inside) == pytest.approx(noise(outside), rel=0.2)


def test_the_only_normal_cannot_be_its_own_sample():
    array = PLATFORM.intensities(0)
    with pytest.raises(KaryosegError, match="against itself"):
        against(make_reference([array]), array)


def test_a_stated_region_sets_the_baseline(references):
    sample = PLATFORM.intensities(20, change=PLATFORM.region(0, 4000))
    options = {"reference": references["intensities"]}
    second, last = PLATFORM.probes.on("2"), PLATFORM.probes.on("12")
    assert level(explain(sample, **options).profile, last) > 0.4
    assert level(explain(sample, baseline="12=2", **options).profile, last) == pytest.approx(
        0, abs=1e-6
    )
    profile = explain(sample, baseline="2p=1", **options).profile
    assert [level(profile, second), level(profile, last)] == pytest.approx([ONE_COPY, 0], abs=0.07)
    with pytest.raises(KaryosegError, match="no measured probe"):
        explain(sample, baseline="20=2", **options)


@pytest.mark.parametrize("with_reference", [False, True])
def test_intensities_with_a_matched_normal(references, with_reference):
    change = PLATFORM.region(1000, 500)
    tumour = PLATFORM.intensities(20, male=True, change=change, person=7)
    normal = PLATFORM.intensities(21, male=True, person=7)
    reference = references["intensities"] if with_reference else None
    profile, partner, steps = explain(tumour, normal, reference=reference)
    levels = [level(profile, rows) for rows in (change != 0, PLATFORM.x, PLATFORM.y)]
    assert levels == pytest.approx([ONE_COPY, ONE_COPY, 0], abs=0.08)
    genotypes = PLATFORM.genotypes(7, male=True)
    assert np.mean(np.rint(2 * partner.baf) == genotypes) > 0.99
    assert profile.baf[genotypes == 1].std() < (0.05 if with_reference else 0.08)
    assert "its normal s21" in steps


def test_a_matched_normal_takes_shared_noise_from_ratios_but_no_variant():
    shared = np.random.default_rng(0).normal(0, 0.15, PLATFORM.size)
    germline = PLATFORM.region(2100, 80)
    tumour, normal = (without_gc(PLATFORM.ratios(n, True, shared + germline)) for n in (20, 21))
    profile = explain(tumour, normal).profile
    assert noise(profile.log2) < 0.87 * noise(tumour.log2)
    for rows in (germline != 0, PLATFORM.x):
        assert level(profile, rows) == pytest.approx(level(tumour, rows), abs=0.03)
    unrelated = without_gc(PLATFORM.ratios(22, noise=0.3))
    assert noise(explain(tumour, unrelated).profile.log2) < 1.01 * noise(tumour.log2)


@pytest.mark.parametrize("bias", [0, 0.06])
def test_baf_loses_the_bias_that_the_normal_shares_and_gains_no_noise(bias, caplog):
    rng = np.random.default_rng(0)
    biases = rng.normal(0, bias, PLATFORM.size)

    def array(number, person):
        baf = 0.1 + 0.4 * PLATFORM.genotypes(person) + biases + rng.normal(0, 0.02, PLATFORM.size)
        return replace(PLATFORM.ratios(number), baf=baf.astype(np.float32))

    tumour, heterozygous = array(20, person=1), PLATFORM.genotypes(1) == 1
    assert explain(tumour, array(21, person=1)).profile.baf[heterozygous].std() < 0.021 + bias / 6
    np.testing.assert_array_equal(explain(tumour, array(22, person=2)).profile.baf, tumour.baf)
    assert caplog.text.count("different people") == 1


def test_probes_are_matched_by_name_or_by_position(references):
    sample, keep = PLATFORM.ratios(20), np.arange(PLATFORM.size) % 5 > 0
    expected = against(open_reference(references["ratios"]), sample).log2[keep]
    part = sample.filter(keep)
    for probes in (
        replace(part.probes, names=None),
        replace(part.probes, positions=part.probes.positions + 7),
    ):
        found = explain(replace(part, probes=probes), reference=references["ratios"]).profile.log2
        assert np.std(found - expected) < 0.02


def test_another_chip_or_kind_is_refused(references):
    with pytest.raises(KaryosegError, match=r"Only 1\.3% of the 1,078 probes of s00 are in the"):
        explain(Platform(size=77, seed=1).ratios(0), reference=references["ratios"])
    with pytest.raises(KaryosegError, match=r"holds ratios, but the reference .* holds intens"):
        explain(PLATFORM.ratios(0), reference=references["intensities"])
    with pytest.raises(KaryosegError, match="holds ratios, but the matched normal s01"):
        explain(PLATFORM.ratios(0), PLATFORM.intensities(1))


def test_intensities_of_another_chip_are_refused_though_their_names_match():
    old, new = (replace(PLATFORM.intensities(n), chip=f"GenomeWideSNP_{n}") for n in (5, 6))
    for attempt in (lambda: explain(new, old), lambda: make_reference([old, new])):
        with pytest.raises(KaryosegError, match=r"GenomeWideSNP_6 array, but .* GenomeWideSNP_5"):
            attempt()


def test_a_normaliser_can_be_sent_to_a_worker(references):
    normaliser = Normaliser(NormaliseOptions(reference=references["ratios"]))
    arguments = PLATFORM.ratios(20), None, SampleFacts(), GENOME
    expected = normaliser(*arguments).log2
    sent = pickle.dumps(normaliser)
    assert len(sent) < 1000
    np.testing.assert_array_equal(pickle.loads(sent)(*arguments).log2, expected)


@pytest.mark.parametrize("method", ["auto", "cnag", "huang"])
def test_each_hapmap_array_is_flat_and_of_the_right_sex_against_the_others(shared, method):
    folder = shared / "affymetrix"
    arrays = real(*folder.glob("GIGAS_g*"), probes=folder / "GIGAS_snp_annotation.tsv.gz")
    assert len(arrays) == 3
    for array in arrays:
        reference = make_reference(other for other in arrays if other is not array)
        assert all((n.sex == "male") == ("A05" in n.name) for n in reference.record.used)
        profile = against(reference, array, ratios=method)
        first, second, x = (level(profile, profile.probes.on(name)) for name in ("21", "22", "X"))
        assert abs(first - second) < 0.06
        assert x - first < -0.45 if "A05" in array.name else abs(x - first) < 0.08


def test_a_real_pair_is_less_noisy_than_the_tumour_or_the_difference(shared):
    pair = {sample.name: sample for sample in real(shared / "tables/tumour_normal_chr1.tsv.gz")}
    tumour, normal = pair["tumour"], pair["normal"]
    profile = explain(tumour, normal).profile
    assert noise(profile.log2) < noise(tumour.log2) < noise(tumour.log2 - normal.log2)
    positions = tumour.probes.positions
    lost, balanced = positions < 100e6, (positions > 145e6) & (positions < 180e6)
    steps = [level(one, lost) - level(one, balanced) for one in (tumour, profile)]
    assert steps[1] == pytest.approx(steps[0], rel=0.05)
    heterozygous = balanced & (np.abs(normal.baf - 0.5) < 0.15)
    assert np.nanstd(profile.baf[heterozygous]) < 0.75 * np.nanstd(tumour.baf[heterozygous])
