import numpy as np
import pytest

from karyoseg.errors import KaryosegError
from karyoseg.evaluation.sequences import simulate_crp, simulate_faseg


def by_level(sample):
    levels = np.repeat(sample.truth["log2"].to_numpy(), sample.truth["probes"])
    return {level: sample.profile.log2[levels == level] for level in dict.fromkeys(levels)}


def test_faseg_has_the_papers_settings_and_pools():
    samples = {sample.profile.name: sample for sample in simulate_faseg(22)}
    assert len(samples) == 36
    mixed = samples["mixed_80_200_1"]
    assert mixed.truth.filter(chromosome="7")["probes"].to_list() == [200, 80] * 5 + [200]
    pools = by_level(mixed).values()
    means = np.array([1.03, 1.45, 0.25, 2, -1, np.log2(5)]) - 1.03
    assert [pool.mean() for pool in pools] == pytest.approx(means, abs=0.08)
    sds = [0.77, 0.91, 0.63, 0.91, 0.63, 0.91]
    assert [pool.std() for pool in pools] == pytest.approx(sds, abs=0.05)


def test_faseg_resamples_the_users_pools():
    pools = {1: [0.0, 0.2, 0.9], 2: [0.9, 1.0, 1.1, np.nan], 3: [1.4, 1.5, 2.0]}
    *_, mixed = simulate_faseg(3, pools=pools)
    two, three, one, four, *_ = (np.unique(pool) for pool in by_level(mixed).values())
    assert two == pytest.approx([-0.1, 0, 0.1])
    assert one == pytest.approx([-1, -0.8, -0.1])
    assert three == pytest.approx([0.4, 0.5, 1])
    assert four == pytest.approx([0.87, 0.97, 1.47])


def test_a_missing_pool_is_named():
    with pytest.raises(KaryosegError, match="too few at 3"):
        simulate_faseg(pools={1: [0, 1], 2: [1, 2]})


def test_crp_has_a_hundred_sequences_at_each_noise_level():
    samples = list(simulate_crp())
    for snr in (2, 1.3, 1):
        own = [sample for sample in samples if sample.facts["snr"] == snr]
        assert sum(len(sample.profile.log2) for sample in own) == 100 * 300
        assert by_level(own[0])[0].std() == pytest.approx(0.4 / snr, rel=0.04)
    assert samples[0].truth.filter(chromosome="1", log2=0.4)["probes"].to_list() == [5, 10, 20, 40]
