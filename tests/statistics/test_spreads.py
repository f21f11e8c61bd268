import numpy as np
import pytest
from scipy import stats

from aschlab.statistics.samples import Sample
from aschlab.statistics.spreads import cronbachs_alpha, sd_difference, sd_interval

SHAPES = {
    "normal": (lambda rng, n: rng.normal(size=n), 1),
    "likert": (lambda rng, n: rng.integers(1, 6, n).astype(float), 2**0.5),
    "skewed": (lambda rng, n: rng.exponential(size=n), 1),
    "clustered": (lambda rng, n: rng.normal(size=n).repeat(4) + rng.normal(size=4 * n), 2**0.5),
}


def drawn(shape, rng, n=40, first=0, scale=1):
    values = SHAPES[shape][0](rng, n) * scale
    return Sample(values, np.arange(n).repeat(len(values) // n) + first)


@pytest.mark.parametrize("shape", SHAPES)
def test_an_sd_is_covered_and_equal_spreads_seldom_differ(shape):
    rng = np.random.default_rng(0)
    pairs = [(drawn(shape, rng), drawn(shape, rng, first=40)) for _ in range(250)]
    assert sd_interval(pairs[0][0]).estimate == pytest.approx(pairs[0][0].values.std(ddof=1))
    assert (
        np.mean([one.low <= SHAPES[shape][1] <= one.high for one in (sd_interval(a) for a, _ in pairs)]) > 0.9
    )
    assert np.mean([sd_difference(a, b).p < 0.05 for a, b in pairs]) < 0.08


def test_a_wider_spread_is_found_as_often_as_by_brown_and_forsythe():
    rng = np.random.default_rng(1)
    pairs = [(drawn("normal", rng, scale=1.6), drawn("normal", rng, first=40)) for _ in range(150)]
    theirs = np.mean([stats.levene(a.values, b.values).pvalue < 0.05 for a, b in pairs])
    assert np.mean([sd_difference(a, b).p < 0.05 for a, b in pairs]) > theirs - 0.05 > 0.5


def test_full_consensus_differs_from_a_spread():
    spread = drawn("likert", np.random.default_rng(2))
    found = sd_difference(spread.holding(np.full(40, 0.1)), spread)
    assert found.estimate == pytest.approx(-spread.values.std(ddof=1))
    assert found.high < 0


def test_alpha_and_feldts_interval_are_shrout_and_fleisss_icc_3k():
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    found = cronbachs_alpha(ratings.astype(float), 6)
    assert (found.estimate, found.low, found.high) == pytest.approx((0.909, 0.676, 0.986), abs=0.001)


def test_alphas_interval_covers():
    rng = np.random.default_rng(3)
    found = [cronbachs_alpha(rng.normal(size=(30, 1)) + rng.normal(size=(30, 4)), 30) for _ in range(1000)]
    assert 0.93 < np.mean([one.low <= 0.8 <= one.high for one in found]) < 0.97
