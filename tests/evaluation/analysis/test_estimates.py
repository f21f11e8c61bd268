import math

import pandas as pd
import pytest
from pydantic import ValidationError
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint, proportion_effectsize

from aschlab.evaluation.analysis.spec import Analysis, Reference, same_label
from aschlab.evaluation.analyze import analyze
from tests.evaluation.analysis.runs import findings, results


def arms(**yes):
    """Twenty items in each arm, of which the first so many say yes."""
    return [{"arm": arm, "item": f"q{i}", "y": i < count} for arm, count in yes.items() for i in range(20)]


ENTRY = {"measure": "y", "by": "arm", "control": {"arm": "alone"}}


def test_planted_rates_come_back_in_the_studys_order_with_their_contrasts():
    found = findings(arms(one=4, alone=2, many=15), ENTRY, factors={"arm": ["alone", "one", "many"]})
    assert found.estimates[["arm", "n", "clusters", "estimate"]].values.tolist() == [
        ["alone", 20, 20, 0.1],
        ["one", 20, 20, 0.2],
        ["many", 20, 20, 0.75],
    ]
    assert found.entries[0].groups == [("alone",), ("one",), ("many",)]
    contrasts = found.contrasts
    assert contrasts["difference"].tolist() == pytest.approx([0.1, 0.65])
    assert contrasts["p_holm"].tolist() == pytest.approx(multipletests(contrasts["p"], method="holm")[1])
    assert contrasts["effect_size"].tolist() == pytest.approx(proportion_effectsize([0.2, 0.75], 0.1))
    assert set(contrasts["method"]) == {"paired Tango, clustered by item"}


def test_groups_follow_the_order_in_which_where_lists_them():
    found = findings(
        arms(alone=2, one=4, many=15), ENTRY | {"where": {"arm": ["many", "alone"]}}, factors=["arm"]
    )
    assert found.estimates[["arm", "estimate"]].values.tolist() == [["many", 0.75], ["alone", 0.1]]
    assert found.contrasts["difference"].tolist() == [0.65]


def test_lost_trials_and_missing_values_are_counted_and_never_false():
    trials = [{"y": True}] * 6 + [{"y": None}, {"status": "invalid", "y": False}, {"status": "unfinished"}]
    row = findings(trials, {"measure": "y"}).estimates.iloc[0]
    assert row[["n", "missing", "unfinished", "estimate"]].tolist() == [6, 3, 1, 1]
    assert row["low"] == pytest.approx(proportion_confint(6, 6, method="wilson")[0])


def test_a_lost_trial_without_rows_is_missing_from_each_group_that_it_could_have_joined():
    trials = [{"arm": "a"}, {"arm": "a", "status": "invalid"}, {"arm": "b", "status": "unfinished"}]
    rows = [{"trial": "t0", "measure": "y", "seat": f"s_{n}", "value": 1} for n in (10, 2)]
    found = findings(trials, {"measure": "y", "by": ["arm", "seat"]}, factors=["arm"], measures=rows)
    assert found.estimates[["arm", "seat", "n", "missing"]].values.tolist() == [
        ["a", "s_2", 1, 1],
        ["a", "s_10", 1, 1],
        ["b", None, 0, 1],
    ]
    assert math.isnan(found.estimates["estimate"].iloc[2]) and found.estimates["note"].iloc[2]


def test_clusters_are_items_unless_a_group_has_one_or_the_entry_names_others():
    trials = [{"item": item, "repetition": n, "y": n} for item in "abc" for n in range(4)]
    entries = [{}, {"by": "item"}, {"cluster": "trial"}, {"cluster": ["repetition", "item"]}]
    found = findings(trials, *({"measure": "y", **entry} for entry in entries))
    assert found.estimates["clusters"].tolist() == [3, 4, 4, 4, 12, 12]


def test_a_control_is_matched_within_the_columns_that_it_leaves_out():
    trials = [
        {
            "arm": arm,
            "size": size,
            "item": i,
            "y": size * 10 + (arm == "push") * size + i * i * (arm == "push"),
        }
        for arm in ("alone", "push")
        for size in (1, 2)
        for i in range(3)
    ]
    found = findings(trials, ENTRY | {"by": ["arm", "size"]}, factors=["arm", "size"])
    assert found.contrasts["difference"].tolist() == pytest.approx([1 + 5 / 3, 2 + 5 / 3])


def test_models_are_never_pooled_and_each_has_its_own_control():
    trials = [row | {"model": "a"} for row in arms(alone=0, many=10)]
    trials += [row | {"model": "b"} for row in arms(alone=8, many=10)]
    found = findings(trials, ENTRY | {"headline": True, "tests": "chi_square"}, factors=["model", "arm"])
    assert found.contrasts["difference"].tolist() == pytest.approx([0.5, 0.1])
    assert found.contrasts["p_holm"].tolist() == found.contrasts["p"].tolist()
    assert found.tests["within"].tolist() == ["model = a", "model = b"]
    assert found.headlines[["model", "group", "estimate"]].values.tolist() == [["a", "", 0.5], ["b", "", 0.5]]
    assert found.headlines["lift"].tolist() == pytest.approx([0.5, 0.1])


def test_a_headline_may_name_one_group():
    found = findings(arms(alone=2, one=4, many=15), ENTRY | {"headline": {"arm": "one"}}, factors=["arm"])
    assert found.headlines[["estimate", "lift"]].values.tolist() == [pytest.approx([0.2, 0.1])]


def test_grouping_by_model_works_with_only_one():
    found = findings(arms(alone=2, many=10), ENTRY | {"by": ["model", "arm"]}, factors=["arm"])
    assert found.contrasts["difference"].tolist() == [0.4]


def test_answers_read_in_different_ways_are_never_pooled():
    trials = [{"read": "text", "y": 1.0}] * 3 + [{"read": "logprobs", "expected": True, "y": 0.25}] * 3
    found = findings([*trials, {"read": None, "status": "invalid"}], {"measure": "y"})
    assert found.estimates[["read", "statistic", "estimate"]].values.tolist() == [
        ["text", "rate", 1],
        ["logprobs", "rate", 0.25],
    ]


def test_numbers_match_the_text_of_item_columns_and_sort_as_numbers():
    items = [{"id": f"q{i}", "size": size} for i, size in enumerate(["10", "2", "2", "7"])]
    trials = [{"item": item["id"], "y": int(item["size"])} for item in items]
    entry = {
        "measure": "y",
        "by": "item.size",
        "where": {"item.size": [2, 10.0]},
        "control": {"item.size": 2},
    }
    found = findings(trials, entry, items=items)
    assert found.estimates[["item.size", "n"]].values.tolist() == [["2", 2], ["10", 1]]
    assert found.contrasts["difference"].tolist() == [8]
    assert found.entries[0].observations["value"].tolist() == [10, 2, 2]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"where": {"arm": "few"}}, "`where` matches no row with arm = few"),
        ({"where": {"arm": ["few", "alone"]}}, "`where` matches no row with arm = few"),
        ({"control": {"arm": "solo"}}, "`control` matches no row with arm = solo"),
        ({"where": {"arms": "many"}}, "Did you mean 'arm'?"),
        ({"measure": "z"}, "no measure 'z'"),
    ],
)
def test_what_matches_nothing_says_so(change, words):
    found = findings(arms(alone=2, many=10), ENTRY | change, factors=["arm"])
    assert words in " ".join(found.entries[0].notes)
    assert found.contrasts["difference"].isna().all()


def test_text_gets_the_share_of_each_value():
    found = findings([{"side": side} for side in ["pro", "con", "pro", "pro", None]], {"measure": "side"})
    assert found.estimates[["category", "n", "estimate"]].values.tolist() == [
        ["con", 4, 0.25],
        ["pro", 4, 0.75],
    ]


def test_a_factor_may_share_its_name_with_a_result_column():
    trials = [{"p": p, "y": p + n} for p in (0, 1) for n in (0, 1, 5)]
    found = findings(trials, {"measure": "y", "by": "p", "control": {"p": 0}}, factors=["p"])
    assert found.contrasts["by.p"].tolist() == [1]
    assert found.contrasts["p"].tolist() == [pytest.approx(stats.ttest_ind([1, 2, 6], [0, 1, 5]).pvalue)]


def test_a_rate_is_tested_against_chance():
    trials = [{"y": n < 70} for n in range(100)]
    row = findings(trials, {"measure": "y", "chance": 0.5, "headline": True}).headlines.iloc[0]
    assert row["lift"] == pytest.approx(0.2)
    assert row["p"] == pytest.approx(stats.chisquare([70, 30]).pvalue)


def test_each_row_may_have_its_own_chance_level():
    rows = [
        {"trial": f"t{n}", "measure": measure, "turn": turn, "value": value}
        for n in range(12)
        for measure, turn, value in [
            ("won", 1, n < 6),
            ("won", 2, n < 9),
            ("odds", 2, 0.75),
            ("odds", 1, 0.5),
        ]
    ]
    entries = [{"by": "turn", "chance": "odds"}, {"chance": "odds"}, {"chance": "flat"}]
    found = findings(
        [{"flat": 0.25}] * 12, *({"measure": "won", **entry} for entry in entries), measures=rows
    )
    assert found.estimates["chance"].tolist() == [0.5, 0.75, 0.625, 0.25]
    assert found.estimates["above_chance"].tolist() == [0, 0, 0, 0.375]
    assert (found.estimates["chance_p"] < 0.05).tolist() == [False, False, False, True]


def test_never_seeing_a_rare_outcome_is_not_below_a_chance_level_that_varies():
    trials = [{"y": False, "odds": 0.04 if n % 4 else 0.11} for n in range(13)]
    row = findings(trials, {"measure": "y", "chance": "odds"}).estimates.iloc[0]
    assert row["chance_p"] > 0.3 and row["above_high"] > 0  # chance gives this result 43 % of the time


def test_hyper_accuracy_needs_both_the_true_median_and_no_spread():
    guesses = {"exact": [1] * 8 + [50], "wrong": [0.49] * 9, "spread": [0.5, 1, 1.5] * 3}
    trials = [{"quantity": name, "ratio": value} for name, values in guesses.items() for value in values]
    entry = {"measure": "ratio", "by": "quantity", "statistic": "median", "truth": 1}
    found = findings(trials, entry, factors=["quantity"])
    assert found.estimates[["estimate", "q1", "q3", "hyper_accurate"]].values.tolist() == [
        [1, 1, 1, True],
        [0.49, 0.49, 0.49, False],
        [1, 0.5, 1.5, False],
    ]
    assert [check.flagged for check in found.checks if check.name == "hyper_accuracy"] == [True]


def test_without_an_analysis_each_measure_but_text_is_estimated_by_all_factors():
    trials = [row | {"words": "hello", "x": 3} for row in arms(alone=2, many=10)]
    found = findings(trials, factors=["arm"])
    assert found.estimates[["measure", "estimate"]].values.tolist() == [
        ["y", 0.1],
        ["y", 0.5],
        ["x", 3],
        ["x", 3],
    ]


@pytest.mark.parametrize("trials", [[], [{"arm": "alone", "status": "unfinished", "y": None}]])
def test_a_run_without_results_gives_no_numbers(trials):
    found = findings(trials, ENTRY | {"tests": "anova", "chance": 0.5}, factors={"arm": ["alone"]})
    assert found.estimates["estimate"].isna().all() and found.estimates["note"].all()
    assert not any(check.flagged for check in found.checks)


def test_the_order_of_the_trials_does_not_matter():
    trials = arms(alone=2, one=7, many=15)
    first, second = (
        analyze(results(rows, [ENTRY], factors={"arm": ["alone", "one", "many"]}))
        for rows in (trials, trials[::-1])
    )
    pd.testing.assert_frame_equal(first.contrasts, second.contrasts)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"control": {"arm": 0}}, "not in `by`"),
        ({"by": ["arm", "arm"]}, "listed twice"),
        ({"truth": 1}, "statistic: median"),
        ({"human": {"source": "Asch"}}, "needs a `value`"),
        ({"tests": [{"test": "anova", "against": "x"}]}, "Only `pearson`"),
    ],
)
def test_a_contradictory_entry_is_refused(entry, words):
    with pytest.raises(ValidationError, match=words):
        Analysis.model_validate({"measure": "y", **entry})


def test_an_entry_lists_what_it_names_so_that_it_can_be_checked_before_a_run():
    more = {"where": {"size": [1, 2]}, "chance": "odds", "tests": [{"test": "welch", "within": "pair"}]}
    entry = Analysis.model_validate(ENTRY | more)
    assert entry.measures() == [(("measure",), "y"), (("chance",), "odds")]
    assert dict(entry.columns()) == {
        ("by", 0): "arm",
        ("tests", 0, "within", 0): "pair",
        ("where", "size"): "size",
        ("control", "arm"): "arm",
    }
    assert [level[1:] for level in entry.levels()] == [("size", 1), ("size", 2), ("arm", "alone")]


def test_labels_match_across_types_only_where_they_mean_the_same():
    assert same_label("2", 2) and same_label(0.1, "0.10") and same_label("TRUE", True) and same_label(2, 2.0)
    assert not (
        same_label(True, 1) or same_label("a", "A") or same_label("1.0", "1") or same_label(None, "None")
    )
    reference = Reference(value=0.3, group={"size": 2})
    assert reference.fits({"size": "2", "model": "a"}) and not reference.fits({"size": 3})


@pytest.mark.parametrize(
    ("read", "entry"), [({}, {}), ({"expected": True}, {"share": False})], ids=["sampled", "scored"]
)
def test_a_signed_measure_gets_the_t_test_when_no_negative_value_occurs(read, entry):
    values = [1] + [0] * 19
    found = findings([{"y": y, **read} for y in values], {"measure": "y", "chance": 0, **entry}).estimates
    expected = stats.ttest_1samp(values, 0)
    assert found.loc[0, ["low", "chance_p"]].tolist() == pytest.approx(
        [expected.confidence_interval().low, expected.pvalue]
    )
    assert found.loc[0, "high"] > expected.confidence_interval().high  # the side of the long tail


@pytest.mark.parametrize("chance", [0, 1])
def test_a_rate_has_no_p_against_a_bound(chance):
    row = findings([{"y": n == 0} for n in range(20)], {"measure": "y", "chance": chance}).estimates.iloc[0]
    assert math.isnan(row["chance_p"]) and "0 or 1" in row["note"]
    assert 0 < row["low"] < row["high"] < 1


def test_shares_and_expectations_keep_their_intervals_inside_the_unit():
    trials = [{"y": y} for y in [0.9] + [0.0] * 9]
    kept = results(trials, [{"measure": "y"}])
    kept.study["measures"] = {"y": {"facts": {"text": "a", "facts": "b"}}}
    assert findings(trials, {"measure": "y", "share": False}).estimates["low"].item() < 0
    for found in (
        analyze(kept),
        findings(trials, {"measure": "y", "share": True}),
        findings([trial | {"expected": True} for trial in trials], {"measure": "y"}),
    ):
        assert 0 < found.estimates["low"].item() < 0.09


def test_numbers_outside_the_unit_are_refused_as_shares():
    row = findings([{"y": 0.5}, {"y": 2}], {"measure": "y", "share": True}).estimates.iloc[0]
    assert math.isnan(row["estimate"]) and "outside 0 to 1" in row["note"]
