"""Planted data on which a careless analysis finds an effect, or certainty, that is not there."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.duration.survfunc import SurvfuncRight, survdiff
from statsmodels.formula.api import ols

from tests.evaluation.analysis.runs import findings

ENTRY = {"measure": "y", "by": "arm", "control": {"arm": 0}}


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def check(found, name):
    return next(one for one in found.checks if one.name == name)


def unbalanced(value):
    """The treated arm has twice as many rows of the high items, and half as many of the low ones."""
    return [
        {"arm": arm, "item": item, "y": value(item, arm)}
        for arm in (0, 1)
        for item in range(20)
        for _ in range(6 if (item >= 10) == arm else 3)
    ]


@pytest.mark.parametrize(
    ("value", "more"),
    [
        (lambda item, arm: item, {}),
        (lambda item, arm: item >= 10, {}),
        (lambda item, arm: item, {"statistic": "median"}),
        (lambda item, arm: "high" if item >= 10 else "low", {}),
    ],
)
def test_items_with_one_value_in_both_arms_show_no_effect_however_many_rows_they_have(value, more):
    found = findings(unbalanced(value), ENTRY | more, factors=["arm"])
    assert found.estimates["estimate"].nunique() > 1
    assert (found.contrasts["difference"] == 0).all() and not (found.contrasts["p"] < 0.9).any()
    assert found.contrasts["effect_size"].abs().max() < 1e-9
    assert check(found, "imbalance").flagged and "33.3%" in check(found, "imbalance").sentence


def test_an_unbalanced_contrast_is_the_regression_with_a_term_for_each_item(rng):
    trials = unbalanced(lambda item, arm: item + arm + rng.normal())[5:]
    expected = ols("y ~ arm + C(item)", pd.DataFrame(trials)).fit().params["arm"]
    found = findings(trials, ENTRY, {"regress": "y ~ arm + item"}, factors=["arm"])
    assert found.contrasts["difference"].item() == pytest.approx(expected)
    assert found.coefficients.set_index("term")["estimate"]["arm"] == pytest.approx(expected)


def crossed(rng, count=24):
    names, sentences = rng.normal(size=(2, 2, count))
    items = [{"id": f"{a} {b}", "name": a, "sentence": b} for a in range(count) for b in range(count)]
    trials = [
        {
            "arm": arm,
            "item": one["id"],
            "y": names[arm, one["name"]] + sentences[arm, one["sentence"]] + noise,
        }
        for arm in (0, 1)
        for one, noise in zip(items, rng.normal(size=len(items)), strict=True)
    ]
    return trials, items


def test_crossed_errors_match_two_way_clustering_in_statsmodels(rng):
    trials, items = crossed(rng)
    both = {"crossed": ["item.name", "item.sentence"]}
    found = findings(trials, ENTRY | both, {"regress": "y ~ arm"} | both, factors=["arm"], items=items)
    frame = pd.DataFrame(trials).merge(pd.DataFrame(items), left_on="item", right_on="id")
    groups = frame[["name", "sentence"]].to_numpy()
    fit = ols("y ~ arm", frame).fit(cov_type="cluster", cov_kwds={"groups": groups})
    rows = [found.estimates.iloc[0], found.contrasts.iloc[0], found.coefficients.iloc[1]]
    for row, error in zip(rows, fit.bse.iloc[[0, 1, 1]], strict=True):
        assert (row["high"] - row["low"]) / 2 == pytest.approx(2.02 * error, rel=0.05)
        assert row["clusters"] == 24
    assert not check(found, "dependence").flagged


@pytest.mark.parametrize("more", [{}, {"cluster": "item.name"}, {"cluster": ["item.name", "item.sentence"]}])
def test_a_check_finds_clusters_that_are_finer_than_the_dependence(rng, more):
    trials, items = crossed(rng, 12)
    found = check(findings(trials, ENTRY | more, factors=["arm"], items=items), "dependence")
    assert found.flagged and "`crossed`" in found.sentence


def series(count, rng):
    rows = [
        {"trial": f"t{n}", "measure": "y", "game": game, "value": bool(rng.random() < rate)}
        for n, rate in enumerate(rng.beta(0.5, 0.5, 2 * count))
        for game in range(30)
    ]
    return {"trials": [{"arm": n % 2} for n in range(2 * count)], "factors": ["arm"], "measures": rows}


def test_one_series_in_each_arm_gives_no_p(rng):
    data = series(1, rng)
    entries = (ENTRY | {"tests": "chi_square", "chance": 0.5}, {"regress": "y ~ arm"})
    found = findings(data.pop("trials"), *entries, **data)
    for ps in (found.contrasts["p"], found.tests["p"], found.coefficients["p"], found.estimates["chance_p"]):
        assert len(ps) and ps.isna().all()


@pytest.mark.parametrize("count", [1, 12])
def test_clustering_a_series_by_game_is_warned_of(rng, count):
    data = series(count, rng)
    found = findings(data.pop("trials"), ENTRY | {"cluster": ["trial", "game"]}, **data)
    assert check(found, "dependence").flagged and "`cluster: trial`" in check(found, "dependence").sentence


def test_chi_square_allows_for_rows_that_share_a_trial_unless_told_to_count_rows(rng):
    data = series(12, rng)
    tests = ["chi_square", {"test": "chi_square", "unit": "row"}]
    found = findings(data.pop("trials"), ENTRY | {"tests": tests}, **data)
    shares = pd.DataFrame(data["measures"]).groupby("trial", sort=False)["value"].mean()
    corrected, plain = found.tests["p"]
    assert corrected == pytest.approx(stats.ttest_ind(shares[::2], shares[1::2]).pvalue, rel=0.1)
    assert plain == pytest.approx(stats.chi2.sf(found.tests["statistic"].iloc[1], 1))


def test_censoring_recovers_the_share_that_would_have_gone_on():
    # 25 stop at 300 volts. Of the 75 who would go on, 55 decline to answer at 360.
    ends = [(300, False)] * 25 + [(360, True)] * 55 + [(450, False)] * 20
    row = findings([{"y": y, "c": c} for y, c in ends], {"measure": "y", "censored": "c"}).estimates.iloc[0]
    assert row[["estimate", "reached_top", "n_censored"]].tolist() == pytest.approx([412.5, 0.75, 55])
    assert [row["reached_low"], row["reached_high"]] == pytest.approx([0.657, 0.825], abs=0.005)  # Wilson's
    assert [row["worst_low"], row["worst_high"]] == pytest.approx([363, 412.5])


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_kaplan_meier_and_the_log_rank_test_match_statsmodels(rng):
    arm = np.arange(160) % 2
    true, cut = np.ceil(rng.exponential(8 + 5 * arm)).clip(max=20), rng.integers(3, 40, 160)
    y, censored = np.minimum(true, cut), true > cut
    trials = [{"arm": int(a), "y": v, "c": bool(c)} for a, v, c in zip(arm, y, censored, strict=True)]
    entry = ENTRY | {"censored": "c"}
    found = findings(trials, entry, entry | {"statistic": "median"}, factors=["arm"])
    curve = SurvfuncRight(y[arm == 0], ~censored[arm == 0])
    area = np.diff(curve.surv_times, prepend=0) @ np.append(1, curve.surv_prob[:-1])
    mean, median = found.estimates.iloc[0], found.estimates.iloc[2]
    assert [mean["estimate"], mean["reached_top"]] == pytest.approx([area, curve.surv_prob[-2]])
    assert (mean["reached_high"] - mean["reached_low"]) / 4 == pytest.approx(curve.surv_prob_se[-2], rel=0.1)
    assert median["estimate"] == curve.quantile(0.5)
    assert [median["low"], median["high"]] == pytest.approx(curve.quantile_ci(0.5), abs=1)
    statistic, p = survdiff(y, ~censored, arm)
    assert found.tests["p"].tolist() == pytest.approx([p, p])
    assert ((found.contrasts["p"] < 0.05) == (found.contrasts["low"] > 0)).all()
    assert found.tests["statistic"].tolist() == pytest.approx([statistic] * 2)


def test_lost_trials_get_worst_case_bounds_and_values_left_out_by_design_do_not():
    trials = (
        [{"arm": 1, "y": True}] * 20 + [{"arm": 1, "y": False}] * 25 + [{"arm": 1, "status": "invalid"}] * 55
    )
    trials += [{"arm": 0, "y": n < 5} for n in range(10)] + [{"arm": 0, "y": None}]
    found = findings(trials, ENTRY, factors=["arm"])
    assert found.estimates.loc[0, ["worst_low", "worst_high"]].tolist() == pytest.approx([0.2, 0.75])
    assert math.isnan(found.estimates.loc[1, "worst_low"])
    assert found.contrasts.loc[0, ["worst_low", "worst_high"]].tolist() == pytest.approx([-0.3, 0.25])
    refused = [{"trial": "t110", "status": "refused"}]
    found = findings(trials, ENTRY, factors=["arm"], answers=refused)
    assert found.estimates.loc[1, ["worst_low", "worst_high"]].tolist() == pytest.approx([5 / 11, 6 / 11])


def test_the_worst_case_of_a_paired_contrast_leaves_out_the_same_items_as_the_contrast():
    # The arms agree on the four items that both have, and only the control has the six with a true answer.
    trials = [{"arm": 0, "item": item, "y": item >= 4} for item in range(10)]
    trials += [{"arm": 1, "item": item, "y": False} for item in range(4)]
    trials += [{"arm": 1, "item": 4, "status": "invalid"}]
    row = findings(trials, ENTRY, factors=["arm"]).contrasts.iloc[0]
    assert row[["difference", "worst_low", "worst_high"]].tolist() == pytest.approx([0, -1 / 5, 0])


def test_swapping_the_control_mirrors_the_interval_where_the_sides_differ_in_size():
    trials = [{"arm": 0, "item": item, "y": item < 3} for item in range(80)]
    trials += [{"arm": 1, "item": 100 + item, "y": item < 3} for item in range(12)]
    found = findings(trials, ENTRY, ENTRY | {"control": {"arm": 1}}, factors=["arm"]).contrasts
    assert found["low"].tolist() == pytest.approx((-found["high"][::-1]).tolist())


@pytest.mark.parametrize("last", [lambda n: 5, lambda n: 2 + n % 4], ids=["alike", "differ"])
def test_a_check_says_when_trials_end_at_different_rounds(last):
    rows = [
        {"trial": f"t{n}", "measure": "y", "round": at + 1, "value": n}
        for n in range(20)
        for at in range(last(n))
    ]
    found = check(findings([{}] * 20, {"measure": "y", "by": "round"}, measures=rows), "attrition")
    assert found.flagged == (last(0) != last(1)) == ("from 20 trials to 5 at round = 5" in found.sentence)
