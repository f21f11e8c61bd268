import numpy as np
import pytest
from scipy import stats

from aschlab.statistics.intervals import t_interval
from aschlab.statistics.sequential import bounds, nominal, repeated


@pytest.mark.parametrize(
    ("fractions", "published"),
    [  # Lan-DeMets O'Brien-Fleming bounds at a two-sided 5 %, as ldbounds and gsDesign print them
        ((0.5, 1), (2.9626, 1.9686)),
        ((1 / 3, 2 / 3, 1), (3.7103, 2.5114, 1.9930)),
        ((0.25, 0.5, 0.75, 1), (4.3326, 2.9631, 2.3590, 2.0141)),
        ((0.2, 0.4, 0.6, 0.8, 1), (4.8769, 3.3569, 2.6803, 2.2898, 2.0310)),
        ((1,), (1.96,)),
    ],
)
def test_the_bounds_are_the_published_ones(fractions, published):
    assert bounds(fractions) == pytest.approx(published, abs=1e-3)


def stops(effect, clusters, looks, draws=20_000):
    """The look at which a t test of each simulated run passes its bound, or 0."""
    values = np.random.default_rng(1).normal(effect, 1, (draws, clusters))
    fractions, stopped = tuple(look / looks for look in range(1, looks + 1)), np.zeros(draws, int)
    for look in range(looks, 0, -1):
        p = stats.ttest_1samp(values[:, : clusters * look // looks], 0, axis=1).pvalue
        stopped[p < nominal(fractions[:look])] = look
    return stopped


@pytest.mark.parametrize(("clusters", "looks"), [(20, 5), (100, 5), (60, 20)])
def test_false_positives_stay_at_five_percent(clusters, looks):
    assert (stops(0, clusters, looks) > 0).mean() == pytest.approx(0.05, abs=0.006)


def test_power_is_nearly_kept_and_twice_the_planned_effect_takes_about_half_the_data():
    planned = 0.283  # 80 % power with 100 clusters and one look
    assert (stops(planned, 100, 5) > 0).mean() > 0.78
    doubled = stops(2 * planned, 100, 5)
    assert (doubled > 0).mean() > 0.999
    assert doubled.mean() / 5 < 0.55


@pytest.mark.parametrize("z", [0.3, 2.5, 3.35, 3.36, 6, 12])
def test_a_repeated_interval_reaches_the_bound_and_agrees_with_its_p(z):
    found = repeated(t_interval(z, 1, 1e9), (0.2, 0.4))
    assert (found.low, found.high) == pytest.approx((z - 3.3569, z + 3.3569), abs=1e-3)
    assert (found.p < 0.05) == (found.low > 0)
    assert found.p >= 2 * stats.norm.sf(z)
