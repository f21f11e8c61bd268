import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.inter_rater import cohens_kappa

from aschlab.evaluation.analysis.classical import run_test
from aschlab.evaluation.analysis.groups import Grouping
from aschlab.evaluation.analysis.selection import Rows
from aschlab.evaluation.analysis.spec import Analysis
from tests.evaluation.analysis.runs import findings, results

# Turns won and lost by larger, then by smaller proponents, in Choi et al.'s debates.
DEBATES = {
    "gpt": (111, 39, 73, 77),
    "claude": (100, 48, 67, 79),
    "qwen_14_7": (105, 45, 69, 80),
    "qwen_7_3": (127, 22, 28, 122),
}


def run(trials, *tests, by=("a", "b"), **more):
    return findings(
        trials, {"measure": "y", "by": list(by), "tests": list(tests)}, factors=list(by), **more
    ).tests


def cells(sizes):
    rng = np.random.default_rng(3)
    return [
        {"a": a, "b": b, "y": rng.normal(a + b * a / 2, 1 + b)}
        for (a, b), size in sizes.items()
        for _ in range(size)
    ]


UNEVEN = cells({(0, 0): 5, (0, 1): 9, (1, 0): 12, (1, 1): 4, (2, 0): 7, (2, 1): 8})
FRAME = pd.DataFrame(UNEVEN)


def test_chi_square_gives_the_debate_papers_values():
    outcomes = [("large", True), ("large", False), ("small", True), ("small", False)]
    trials = [
        {"pair": pair, "size": size, "y": won}
        for pair, counts in DEBATES.items()
        for (size, won), count in zip(outcomes, counts, strict=True)
        for _ in range(count)
    ]
    tests = ({"test": "chi_square", "within": "pair"}, {"test": "chi_square", "by": "size"})
    found = run(trials, *tests, by=("pair", "size"))
    assert found["statistic"].round(3).tolist() == [19.242, 13.205, 16.285, 130.022, 142.285]
    assert found["within"].tolist() == [*(f"pair = {pair}" for pair in DEBATES), ""]
    assert found["p"].iloc[-1] == pytest.approx(8.4e-33, rel=0.01, abs=0)


def test_chi_square_warns_of_small_counts_and_of_rows_that_share_a_trial():
    rows = [{"trial": f"t{n}", "measure": "y", "value": turn < n} for n in range(4) for turn in range(3)]
    papers = {"test": "chi_square", "unit": "row"}
    note = run([{"a": n // 2} for n in range(4)], papers, by="a", measures=rows)["note"].item()
    assert "An expected count is 3.0" in note and "12 observations from 4 trials" in note


def test_a_test_warns_of_repetitions_that_share_an_item():
    trials = [{"a": item % 2, "item": item, "y": item + n} for item in range(6) for n in range(3)]
    found = run(trials, *({"test": "welch", "unit": unit} for unit in ("trial", "item", None)), by="a")
    assert found["note"].tolist() == ["It takes 18 observations from 6 items as independent.", "", ""]
    assert found["p"][2] == found["p"][1] > found["p"][0]


def simulated_tests(rng, lift):
    """Items belong to one level of b, meet each level of a six times, and differ in how they respond."""
    trials = [
        {
            "a": a,
            "b": item % 2,
            "item": item,
            "y": bool(rng.normal(level + own + lift * (a + item % 2)) > 0),
            "x": x,
        }
        for item, (level, x) in enumerate(rng.normal(size=(20, 2)))
        for a, own in enumerate(rng.normal(size=3))
        for _ in range(6)
    ]
    across = [{"test": test, "by": by} for test in ("chi_square", "welch") for by in "ab"]
    more = [{"test": "games_howell", "by": "b"}, {"test": "pearson", "by": [], "against": "x"}]
    entry = Analysis(measure="y", by=["a", "b"], tests=["anova", *across, *more])
    grouping = Grouping.of(Rows.of(results(trials, factors=["a", "b"]), "y"), entry)
    return [row["p"] < 0.05 for test in entry.tests for row in run_test(grouping, test, entry)]


@pytest.mark.slow
def test_classical_tests_allow_for_the_entrys_clusters_and_keep_their_power():
    rng = np.random.default_rng(0)
    alarms = np.mean([simulated_tests(rng, 0) for _ in range(120)], axis=0)
    assert len(alarms) == 9 and alarms.max() <= 0.11 and alarms.mean() <= 0.065
    assert np.mean([simulated_tests(rng, 0.8) for _ in range(20)], axis=0)[[0, 3, 5]].min() >= 0.7


def test_an_anova_within_items_is_clubsandwichs_wald_test():
    trials = [
        {"a": a, "item": item, "y": (item * item + a * (item % 4) + 3 * a * a) % 11}
        for item in range(12)
        for a in range(3)
        if (item, a) not in ((0, 0), (5, 2), (7, 2))
    ]
    found = run(trials, "anova", by="a")
    assert found[["statistic", "df2", "p"]].iloc[0].tolist() == pytest.approx(
        [2.2933025, 9.5059424, 0.1539107], rel=1e-5
    )


def test_two_way_anova_matches_statsmodels_on_uneven_cells():
    expected = anova_lm(ols("y ~ C(a) * C(b)", FRAME).fit(), typ=2)
    found, effects = run(UNEVEN, "anova"), expected.iloc[:3]
    assert found["term"].tolist() == ["a", "b", "a × b"]
    assert found[["statistic", "df", "p"]].values == pytest.approx(effects[["F", "df", "PR(>F)"]].values)
    partial = effects["sum_sq"] / (effects["sum_sq"] + expected["sum_sq"].iloc[3])
    assert found["effect_size"].values == pytest.approx(partial.values)


def test_an_empty_cell_costs_the_interaction_one_degree_of_freedom():
    trials = cells({(a, b): 6 for a in range(3) for b in range(3) if (a, b) != (1, 1)})
    frame = pd.DataFrame(trials).assign(cell=lambda rows: rows["a"] * 3 + rows["b"])
    expected = anova_lm(ols("y ~ C(a) + C(b)", frame).fit(), ols("y ~ C(cell)", frame).fit()).iloc[1]
    found = run(trials, "anova")
    assert found["df"].tolist() == [2, 2, 3]
    assert found["statistic"].iloc[2] == pytest.approx(expected["F"])


def test_assumption_checks_and_welch_match_other_implementations():
    groups = [rows["y"] for _, rows in FRAME.groupby("a")]
    found = run(UNEVEN, "shapiro", "levene", {"test": "welch", "by": "a"})
    full, one_way = ols("y ~ C(a) * C(b)", FRAME).fit(), ols("y ~ C(a)", FRAME).fit()
    distances = FRAME.assign(y=(FRAME["y"] - FRAME.groupby(["a", "b"])["y"].transform("median")).abs())
    weights = np.array([len(group) / group.var() for group in groups])
    means, shares = np.array([group.mean() for group in groups]), weights / weights.sum()
    spread = sum((1 - share) ** 2 / (len(group) - 1) for share, group in zip(shares, groups, strict=True))
    welch = weights @ (means - shares @ means) ** 2 / 2 / (1 + spread / 4)
    levene = ols("y ~ C(a) * C(b)", distances).fit().fvalue
    assert found["statistic"].tolist() == pytest.approx([stats.shapiro(full.resid).statistic, levene, welch])
    assert found[["df2", "effect_size"]].iloc[2].tolist() == pytest.approx([8 / 3 / spread, one_way.rsquared])


def test_games_howell_matches_scipy():
    expected = stats.tukey_hsd(*(rows["y"] for _, rows in FRAME.groupby("a")), equal_var=False)
    found, pairs = run(UNEVEN, "games_howell", by="a"), np.triu_indices(3, 1)
    assert found["term"].iloc[0] == "a = 0 against a = 1"
    assert found["p"].values == pytest.approx(expected.pvalue[pairs])
    assert found["low"].values == pytest.approx(expected.confidence_interval().low[pairs], abs=1e-3)


def test_rows_are_averaged_within_each_trial_before_an_anova():
    wins = [0, 1, 1, 2, 2, 3, 3, 1]
    rows = [
        {"trial": f"t{n}", "measure": "y", "value": turn < won}
        for n, won in enumerate(wins)
        for turn in range(3)
    ]
    found = run([{"a": n // 4} for n in range(8)], "anova", by="a", measures=rows)
    assert found[["n", "statistic"]].values.tolist() == [
        [8, pytest.approx(stats.f_oneway(wins[:4], wins[4:])[0])]
    ]


def test_pearson_pairs_items_across_groups_or_a_measure_with_another():
    low, high = [1, 2, 4, 3, 9], [2, 2, 5, 7, 8]
    trials = [{"a": 1, "item": i, "y": y, "x": high[i]} for i, y in enumerate(low)]
    trials += [{"a": 2, "item": i, "y": y} for i, y in reversed(list(enumerate([*high, 100])))]
    found = run(trials, "pearson", {"test": "pearson", "against": "x"}, by="a")
    assert found["statistic"].tolist() == pytest.approx([np.corrcoef(low, high)[0, 1]] * 2)
    assert found["n"].tolist() == [5, 5]


@pytest.mark.parametrize(
    "test", ["chi_square", "anova", "shapiro", "levene", "welch", "games_howell", "pearson"]
)
def test_a_test_of_constant_values_says_why_it_has_no_result(test):
    found = run([{"a": a, "item": i, "y": 0.1} for a in (0, 1) for i in range(6)], test, by="a")
    assert len(found) == 1 and found["p"].isna().all() and found["note"].all()


def test_kappa_is_given_between_raters_and_with_the_judge():
    # The textbook table: 20 and 15 agree, 5 and 10 do not.
    pairs = [("yes", "yes")] * 20 + [("yes", "no")] * 5 + [("no", "yes")] * 10 + [("no", "no")] * 15
    labels = [
        (rater, f"t{n // 2}", "y", n % 2, pair[side])
        for n, pair in enumerate(pairs)
        for side, rater in enumerate("uv")
    ]
    rows = [{"trial": f"t{n // 2}", "measure": "y", "value": pair[0]} for n, pair in enumerate(pairs)]
    found = findings([{}] * 25, measures=rows, labels=[*labels, ("w", "t0", "y", 0, "yes")]).agreement
    found = found.set_index(["first", "second"])
    assert found.loc[("u", "v"), ["n", "agreement", "kappa"]].tolist() == pytest.approx([50, 0.7, 0.4])
    assert found.loc[("u", "v"), "low"] == pytest.approx(cohens_kappa([[20, 5], [10, 15]]).kappa_low)
    assert found.loc[("u", "judge"), "kappa"] == pytest.approx(1)
    assert np.isnan(found.loc[("w", "judge"), "kappa"]) and found.loc[("w", "judge"), "note"]


def test_a_raters_rate_stands_beside_the_judges_on_the_same_rows_and_for_each_hop():
    rows = [
        {"trial": f"t{n}", "measure": "y", "hop": hop, "value": "Different" if hop == 15 and n else "Same"}
        for n in range(9)
        for hop in (1, 15)
    ]
    labels = [
        ("u", f"t{n}", "y", row, "Different" if row and n == 3 else "Same")
        for n in range(4)
        for row in (0, 1)
    ]
    found = findings([{}] * 9, {"measure": "y", "by": "hop"}, measures=rows, labels=labels).agreement
    assert found[["group", "n", "first_gave", "second_gave"]].values.tolist() == [
        ["all", 8, "Different 12.5%, Same 87.5%", "Different 37.5%, Same 62.5%"],
        ["hop = 1", 4, "Same 100.0%", "Same 100.0%"],
        ["hop = 15", 4, "Different 25.0%, Same 75.0%", "Different 75.0%, Same 25.0%"],
    ]


def test_raters_rates_keep_models_apart():
    trials = [{"model": model, "y": y} for model, y in [("a", 0.25), ("a", 0.75), ("b", 0.1), ("b", 0.3)]]
    labels = [("u", f"t{n}", "y", 0, n < 2) for n in range(4)]
    found = findings(trials, factors=["model"], labels=labels).agreement
    assert found[["group", "first_gave", "second_gave"]].values.tolist()[1:] == [
        ["model = a", "true 100.0%", "true 50.0%"],
        ["model = b", "true 0.0%", "true 20.0%"],
    ]
