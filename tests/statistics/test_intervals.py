import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from aschlab.statistics.means import hedges_g, mean_difference, mean_interval
from aschlab.statistics.medians import median_interval
from aschlab.statistics.rates import rate_difference, rate_interval
from aschlab.statistics.samples import Sample
from aschlab.statistics.shifts import cliffs_delta, shift
from benchmarks.coverage import WORLDS, power, simulated, with_effect, without_effect

pytestmark = pytest.mark.slow


def sample(table, first=0):
    """One cluster for each row of the table, numbered from `first`."""
    rows = [np.atleast_1d(row) for row in table]
    return Sample(
        np.concatenate(rows).astype(float), np.repeat(np.arange(len(rows)) + first, [len(r) for r in rows])
    )


def ends(interval):
    return pytest.approx((interval.low, interval.high))


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.mark.parametrize(("yes", "n"), [(0, 20), (1, 20), (26, 40), (20, 20)])
def test_independent_answers_get_wilsons_interval(yes, n):
    assert proportion_confint(yes, n, method="wilson") == ends(rate_interval(sample(np.arange(n) < yes)))


@pytest.mark.parametrize("yes", [0, 7, 20])
def test_copies_of_one_answer_add_no_certainty(yes):
    copies = np.repeat(np.arange(20) < yes, 50).reshape(20, 50)
    assert proportion_confint(yes, 20, method="wilson") == ends(rate_interval(sample(copies)))


def test_a_constant_expectation_still_has_a_width():
    assert proportion_confint(14, 20, method="wilson") == ends(rate_interval(sample([0.7] * 20)))


def test_a_mean_gets_the_t_interval_of_its_cluster_means(rng):
    table = rng.normal(size=(8, 1)) + rng.normal(size=(8, 5))
    expected = stats.ttest_1samp(table.mean(axis=1), 0.3)
    found = mean_interval(sample(table), 0.3)
    assert tuple(expected.confidence_interval()) == ends(found)
    assert found.p == pytest.approx(expected.pvalue)


def test_uneven_clusters_are_pooled_and_their_error_nears_the_sandwich(rng):
    uneven = sample([rng.normal(rng.normal(), size=rng.integers(1, 9)) for _ in range(500)])
    fit = sm.OLS(uneven.values, np.ones(len(uneven.values))).fit(
        cov_type="cluster", cov_kwds={"groups": uneven.cluster}
    )
    found = mean_interval(uneven)
    assert found.estimate == pytest.approx(fit.params[0])
    assert (found.high - found.low) / 2 == pytest.approx(1.96 * fit.bse[0], rel=0.01)


def test_shared_clusters_give_the_paired_t_test_and_separate_ones_welchs(rng):
    first, second = rng.normal(size=(9, 3)), rng.normal(0, 3, size=(9, 3))
    for found, expected in [
        (mean_difference(sample(first), sample(second)), stats.ttest_rel(first.mean(1), second.mean(1))),
        (
            mean_difference(sample(first), sample(second[:6], first=100)),
            stats.ttest_ind(first.mean(1), second[:6].mean(1), equal_var=False),
        ),
    ]:
        assert tuple(expected.confidence_interval()) == ends(found)
        assert found.p == pytest.approx(expected.pvalue)


def test_mostly_shared_clusters_are_compared_within_the_pairs_that_they_have(rng):
    effects = np.sort(rng.normal(0, 5, 30))
    first, second = effects + rng.normal(size=30), effects + rng.normal(size=30)
    found = mean_difference(sample(first), sample(second[:25]))  # the control lost the highest items
    assert found.estimate == pytest.approx(np.mean(first[:25] - second[:25]))
    assert found.p == pytest.approx(stats.ttest_rel(first[:25], second[:25]).pvalue)


def test_a_few_shared_clusters_are_pooled_with_the_others(rng):
    first, second = rng.normal(size=(2, 30))
    found = mean_difference(sample(first), sample(second, first=27))
    assert found.estimate == pytest.approx(first.mean() - second.mean())


def test_rates_at_their_bounds_give_a_contrast_with_a_width():
    none, every = sample(np.zeros((20, 4))), sample(np.ones((20, 4)))
    null, full = rate_difference(none, none), rate_difference(every, none)
    assert null.p == 1 and -0.2 < null.low < -0.1 and 0.1 < null.high < 0.2
    assert (full.estimate, full.high) == (1, 1) and 0.6 < full.low < 0.85 and full.p < 0.001


def test_three_items_that_all_flip_are_no_significant_result():
    assert rate_difference(sample(np.ones((3, 100))), sample(np.zeros((3, 100)))).p > 0.05


def test_the_test_against_chance_agrees_with_the_interval(rng):
    answers = sample(rng.random((15, 8)) < rng.beta(1, 4, (15, 1)))
    found = rate_interval(answers)
    assert [rate_interval(answers, end).p for end in (found.low, found.high)] == pytest.approx([0.05, 0.05])


@pytest.mark.parametrize(
    "found",
    [
        mean_interval(sample([0.1 + 0.2, 0.3, 0.3])),
        mean_interval(sample([[0.1, 0.5]])),
        rate_interval(sample([[0.1, 0.5]])),
        median_interval(sample([0.1, 0.3, 0.3, 0.9])),
    ],
)
def test_an_uncertainty_that_cannot_be_estimated_is_missing_and_explained(found):
    assert found.estimate == pytest.approx(0.3)
    assert math.isnan(found.low) and math.isnan(found.high) and math.isnan(found.p) and found.note


def test_a_median_of_independent_values_nears_the_exact_interval():
    values = np.arange(1, 101)
    exact, found = stats.quantile_test(values).confidence_interval(), median_interval(sample(values))
    assert found.estimate == 50.5
    assert (found.low, found.high) == pytest.approx(tuple(exact), abs=0.8)


def test_a_median_contrast_is_significant_exactly_when_its_interval_leaves_out_zero(rng):
    found = [shift(sample(rng.normal(0.8, size=15)), sample(rng.normal(size=15), 20)) for _ in range(40)]
    assert [one.p < 0.05 for one in found] == [one.low > 0 or one.high < 0 for one in found]
    assert 5 < sum(one.p < 0.05 for one in found) < 35


def test_effect_sizes_match_hand_calculations():
    assert hedges_g(sample([2, 4, 6]), sample([0, 2, 4])) == pytest.approx(1 * (1 - 3 / 15))
    first, second = [1, 3, 3, 8], [0, 3, 5]
    assert cliffs_delta(sample(first), sample(second)) == pytest.approx(
        2 * stats.mannwhitneyu(first, second).statistic / 12 - 1
    )


def rare(yes, items=20):
    """Ten answers an item, with the yeses dealt round the items."""
    return sample((np.arange(10 * items) < yes).reshape(10, items).T)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_few_events_rule_out_nothing_that_none_would_allow(mirrored):
    def side(yes):
        return rare(yes).holding(1 - rare(yes).values) if mirrored else rare(yes)

    unseen = proportion_confint(0, 20, method="wilson")[1] - 1e-9
    for yes in range(12):
        gap, own = rate_difference(side(yes), side(0)), rate_interval(side(yes))
        assert (-gap.low if mirrored else gap.high) >= unseen <= (1 - own.low if mirrored else own.high)
        assert ("no-event bound" in gap.method) == ("no-event bound" in own.method) == (yes > 0)
    assert rate_difference(side(1), side(0)).p > 0.3 and gap.p < 0.01


def shares(*percents):
    return sample([np.arange(100) < percent for percent in percents])


def test_a_contrast_that_is_called_a_paired_t_is_one():
    found, expected = (
        rate_difference(shares(80, 78, 83), shares(20, 21, 19)),
        stats.ttest_rel([80, 78, 83], [20, 21, 19]),
    )
    assert found.method == "t" and found.p == pytest.approx(expected.pvalue)
    assert tuple(end / 100 for end in expected.confidence_interval()) == ends(found)


def test_one_answer_a_person_gets_newcombes_interval():
    found = rate_difference(sample(np.arange(70) < 56), sample(np.arange(80) < 48, first=100))
    assert confint_proportions_2indep(56, 70, 48, 80, method="newcomb") == ends(found)
    assert found.method == "Newcombe"


def test_one_pair_of_answers_a_person_gets_tangos_interval_and_mcnemars_p():
    found = rate_difference(sample(np.arange(50) < 32), sample((np.arange(50) >= 12) & (np.arange(50) < 34)))
    assert (found.low, found.high) == pytest.approx((0.0611124, 0.3447087))  # by maximum likelihood in R
    assert found.p == pytest.approx(stats.chi2.sf(10**2 / 14, 1))


def test_a_clustered_rate_gets_korn_and_graubards_interval():
    found = rate_interval(shares(31, 52, 40, 28, 45, 61, 37, 49))
    assert (found.low, found.high) == pytest.approx(
        (0.3348246, 0.5266075), abs=1e-6
    )  # survey::svyciprop(method = "beta")


@pytest.mark.parametrize(("first", "p"), [(0, 2 / 2**30), (100, 2 / math.comb(60, 30))])
def test_a_difference_that_never_varies_gets_a_permutation_p(first, p):
    found = mean_difference(sample([50] * 30), sample([0] * 30, first))
    assert (found.estimate, found.p, found.direction) == (50, pytest.approx(p, rel=1e-9, abs=0), 1)
    assert mean_difference(sample([50] * 30), sample([50] * 30, first)).p == 1


def test_the_interval_of_a_gift_does_not_start_below_zero():
    found = mean_interval(sample([0, 0, 0, 0, 0, 0, 10, 50]))
    assert found.low == 0 and "cut at 0" in found.method


@pytest.mark.parametrize("count", [12, 80])
def test_a_shift_is_hodges_and_lehmanns_with_its_rank_test(rng, count):
    first, second = rng.lognormal(size=(2, count))
    how = {"method": "exact"} if count < 50 else {"method": "asymptotic"}
    paired, apart = shift(sample(first), sample(second)), shift(sample(first), sample(second, 100))
    assert paired.p == pytest.approx(stats.wilcoxon(first, second, correction=True, **how).pvalue)
    assert apart.p == pytest.approx(stats.mannwhitneyu(first, second, **how).pvalue)
    assert apart.estimate == pytest.approx(np.median(np.subtract.outer(first, second)))
    for end, step in ((paired.low, 1e-9), (paired.high, -1e-9)):
        inside, outside = (
            stats.wilcoxon(first - end - sign * step, second, correction=True, **how).pvalue
            for sign in (1, -1)
        )
        assert outside < 0.05 <= inside


def test_a_rank_test_keeps_its_p_where_most_values_tie():
    first, second = [5] * 40, [5] * 25 + [0] * 15
    found = shift(sample(first), sample(second, 100))
    assert found.p == pytest.approx(stats.mannwhitneyu(first, second).pvalue) and math.isnan(found.low)


def test_a_larger_paired_effect_is_never_less_significant():
    found = [rate_difference(sample(np.arange(5) < yes), sample([0] * 5)).p for yes in range(6)]
    assert found == sorted(found, reverse=True)


def test_twenty_items_that_are_all_a_fifth_higher_have_shifted(rng):
    values = rng.lognormal(3, 2, 20)
    assert shift(sample(1.2 * values), sample(values)).p == pytest.approx(2 / 2**20)


def test_a_shift_allows_for_crossed_clusters(rng):
    item, name = np.divmod(np.arange(144), 12)

    def side(lift):
        effects = rng.normal(size=(2, 12))
        return Sample(lift + effects[0, item] + effects[1, name] + rng.normal(size=144), item, second=name)

    nulls, real = ([shift(side(lift), side(0)) for _ in range(runs)] for lift, runs in ((0, 150), (3, 5)))
    assert sum(one.p < 0.05 for one in nulls) <= 16 and all(one.low > 0 for one in real)


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("items", [3, 6, 20])
def test_an_interval_and_its_p_never_disagree(world, items):
    for size in (0, 0.5, 3):
        for arms in simulated(world, items, 8, size):
            found = WORLDS[world].methods.difference(*arms)
            assert math.isnan(found.low) or (found.p < 0.05) == (found.low > 0 or found.high < 0)


@pytest.mark.parametrize("world", [name for name, one in WORLDS.items() if one.has_usual_test])
def test_power_is_near_that_of_the_usual_test(world):
    ours, usual = power(world, 20, runs=100)
    assert ours >= usual - 0.08


def test_the_p_of_a_skewed_mean_agrees_with_its_interval(rng):
    skewed = sample(rng.lognormal(size=30))
    found = mean_interval(skewed)
    assert found.high - found.estimate > 1.2 * (found.estimate - found.low)
    assert [mean_interval(skewed, end).p for end in (found.low, found.high)] == pytest.approx([0.05, 0.05])


def test_medians_of_whole_numbers_get_a_contrast_of_useful_width(rng):
    first, second = (sample(np.round(rng.normal(center, 1, (40, 5)))) for center in (5, 3))
    found = shift(first, second)
    assert 1.5 <= found.low <= found.estimate == 2 <= found.high <= 2.5 and found.p < 0.001


@pytest.mark.parametrize("world", WORLDS)
def test_intervals_cover_and_null_contrasts_stay_quiet(world):
    # A slice of the benchmark. With 300 runs, its limits of 92 % and 7 % get a margin of two standard errors.
    covered, alarmed = without_effect(world, 20, runs=300)
    assert covered >= 0.89 and alarmed <= 0.1 and with_effect(world, 20, runs=300) >= 0.89


@pytest.mark.parametrize("items", [5, 20, 100])
@pytest.mark.parametrize("world", ["rate near 50 %", "mean, normal, 1 to 20 rows an item"])
def test_ordinary_intervals_are_no_wider_than_they_need_be(world, items):
    covered, alarmed = without_effect(world, items, runs=1000)
    assert 0.93 <= covered <= (1 if items == 5 else 0.98) and alarmed <= 0.07


def test_a_rate_that_is_exactly_at_chance_has_a_p_of_one():
    assert rate_interval(shares(40, 50, 60), 0.5).p == pytest.approx(1)
