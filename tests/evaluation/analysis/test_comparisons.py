"""Equivalence, `given`, people as a reference, corrected judges, wordings and runs."""

import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.weightstats import ttost_paired

from aschlab.evaluation.analysis.between_runs import between_runs, join_runs
from aschlab.evaluation.analysis.rater_correction import corrected_difference, corrected_interval
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.statistics.rates import rate_interval
from aschlab.statistics.samples import Sample
from tests.evaluation.analysis.runs import findings, results

ENTRY = {"measure": "y", "by": "arm", "control": {"arm": 0}}


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def arms(*values):
    return [
        {"arm": arm, "item": item, "y": y} for arm, own in enumerate(values) for item, y in enumerate(own)
    ]


@pytest.mark.parametrize("shift", [0, 0.3, -0.9, 0.9])
def test_equivalence_is_two_one_sided_tests(rng, shift):
    first, second = rng.normal(size=(2, 40)) + np.array([[0], [shift]])
    found = findings(arms(first, second), ENTRY | {"equivalent": 0.5}, factors=["arm"]).contrasts
    assert found["p_equivalent"].item() == pytest.approx(ttost_paired(second, first, -0.5, 0.5)[0])


@pytest.mark.parametrize(("items", "shown"), [(20, False), (100, True)])
def test_no_events_show_equivalence_only_with_enough_items(items, shown):
    found = findings(
        arms([False] * items, [False] * items) * 10, ENTRY | {"equivalent": 0.05}, factors=["arm"]
    )
    assert (found.contrasts["p_equivalent"].item() < 0.05) == shown


def test_given_keeps_each_models_own_items_in_every_cell():
    trials = [
        {
            "model": model,
            "arm": arm,
            "size": 7 * arm,
            "item": item,
            "right": item < known and not arm,
            "y": item,
        }
        for model, known in (("a", 4), ("b", 8))
        for arm in (0, 1)
        for item in range(10)
    ]
    entry = {"measure": "y", "where": {"arm": 1}, "given": {"arm": 0, "right": True}}
    found = findings(trials, entry, factors=["model", "arm", "size"])
    assert found.estimates[["n", "estimate"]].values.tolist() == [[4, 1.5], [8, 3.5]]


def test_given_needs_every_repetition_to_hold_and_warns_of_selecting_on_the_control():
    trials = arms([True, True, None, False], [True] * 4) + arms([True, False, None, False], [True] * 4)
    entry = findings(trials, ENTRY | {"given": {"arm": 0, "y": True}}, factors=["arm"]).entries[0]
    assert set(entry.observations["item"]) == {0}
    assert "1 of 4 items" in entry.notes[0] and "control's own answers" in entry.notes[1]


def test_likeness_matches_scipy_in_each_group(rng):
    ours, theirs = rng.normal(size=(2, 9)), rng.normal(1, 2, size=(2, 30))
    rows = [{"arm": str(arm), "score": str(y)} for arm, own in enumerate(theirs) for y in [*own, "NA"]]
    entry = {"measure": "y", "by": "arm", "human": {"rows": rows, "value": "Score"}}
    found = findings(arms(*ours), entry, factors=["arm"])
    for row, first, second in zip(found.likeness.to_dict("records"), ours, theirs, strict=True):
        welch = stats.ttest_ind(first, second, equal_var=False)
        assert [row["low"], row["high"], row["p"]] == pytest.approx(
            [*welch.confidence_interval(), welch.pvalue]
        )
        assert row["spread_ratio"] == pytest.approx(first.std(ddof=1) / second.std(ddof=1))
        assert row["distance"] == pytest.approx(stats.wasserstein_distance(first, second))
        assert row["largest_gap"] == pytest.approx(stats.ks_2samp(first, second).statistic)
    assert [one.value for one in found.entries[0].analysis.human] == pytest.approx(theirs.mean(axis=1))


def test_a_persons_repeated_rows_count_once_and_a_distribution_counts_as_its_people():
    scores = [1, 1, 2, 5, 5, 5]
    humans = [
        {"distribution": [[1, 2], [2, 1], [5, 3]]},
        {"distribution": [[1, 2 / 6], [2, 1 / 6], [5, 0.5]], "n": 6},
        {"rows": [{"participant": n + 1, "y": y} for n, y in enumerate(scores)] * 20, "value": "y"},
        {"distribution": [[1, 2 / 6], [2, 1 / 6], [5, 0.5]]},
    ]
    found = findings(arms([2, 3, 4, 7]), {"measure": "y", "human": humans}).likeness
    assert found["difference"].tolist() == pytest.approx([4 - 19 / 6] * 4)
    assert found["p"][:3].tolist() == pytest.approx(
        [stats.ttest_ind([2, 3, 4, 7], scores, equal_var=False).pvalue] * 3
    )
    assert math.isnan(found["p"][3]) and "`n`" in found["note"][3]


def test_texts_are_compared_share_by_share():
    human = {"rows": [{"side": side} for side in ["Pro", "con", "con", "other"]], "value": "side"}
    found = findings(arms(["pro", "pro", "pro", "con"]), {"measure": "y", "human": human}).likeness
    assert found[["category", "difference", "distance"]].values.tolist() == [
        ["con", -0.25, 0.5],
        ["pro", 0.5, 0.5],
    ]


def test_ratings_correct_a_judge_that_errs_in_one_cell_only():
    # People would find 20 % in both arms. In arm 1 the judge calls another 40 % true.
    trials = arms([n % 5 < 1 for n in range(100)], [n % 5 < 3 for n in range(100)])
    labels = [("u", f"t{n}", "y", 0, n % 5 < 1) for n in (*range(30), *range(100, 130))]
    found = findings(trials, ENTRY, factors=["arm"], labels=labels)
    assert found.estimates[["estimate", "n_labeled", "corrected_estimate"]].values == pytest.approx(
        np.array([[0.2, 30, 0.2], [0.6, 30, 0.2]])
    )
    row = found.contrasts.iloc[0]
    assert row["p"] < 0.001 and row["corrected_difference"] == pytest.approx(0) and row["corrected_p"] > 0.9


@pytest.mark.parametrize("errs", [0.05, 0.3])
def test_corrected_intervals_cover_what_people_would_find(rng, errs):
    item, covered, alarmed = np.arange(300) // 5, 0, 0

    def side(errs):
        truth = rng.random(300) < rng.beta(3, 7, 60)[item]
        judged = truth | (rng.random(300) < errs)
        return Sample(judged.astype(float), item), np.where(rng.random(300) < 0.12, truth, np.nan)

    for _ in range(400):
        found = corrected_interval(*(group := side(errs)), bounded=True)
        covered += found.low <= 0.3 <= found.high
        alarmed += corrected_difference(*group, *side(0), bounded=True).p < 0.05
    assert covered / 400 >= 0.92 and alarmed / 400 <= 0.07


def test_scales_get_weighted_kappa_and_krippendorffs_alpha():
    first, second = [1, 2, 3, 3, 2, 1, 4, 1, 2], [1, 2, 3, 3, 2, 2, 4, 1, 4]
    labels = [("u", f"t{n}", "y", 0, y) for n, y in enumerate(first)]
    row = findings([{"y": y} for y in second], labels=labels).agreement.iloc[0]
    assert row["weighted_kappa"] == pytest.approx(
        cohens_kappa(stats.contingency.crosstab(first, second).count, wt="quadratic").kappa
    )
    expected = sum((a - b) ** 2 for a in first + second for b in first + second) / (18 * 17)
    assert row["alpha"] == pytest.approx(1 - (5 / 9) / expected)


@pytest.mark.parametrize("by", ["arm", ["arm", "wording"]])
def test_an_effect_of_one_wording_is_no_effect_of_wordings_in_general(rng, by):
    lifts = {"plain": 3, "terse": 0, "kind": 0}
    trials = [
        row | {"wording": name}
        for name, lift in lifts.items()
        for row in arms(*rng.normal([[0], [lift]], 0.1, (2, 30)))
    ]
    found = findings(trials, ENTRY | {"by": by}, factors=["arm", "wording"]).wordings.set_index("wording")
    assert found["difference"].to_dict() == pytest.approx(lifts | {"(pooled)": 1}, abs=0.1)
    assert found["p"]["(pooled)"] == pytest.approx(
        stats.ttest_1samp(found["difference"][:3], 0).pvalue, rel=0.01
    )


def test_runs_are_compared_within_the_items_that_they_share(rng):
    first, second = rng.normal(size=(2, 9)) + np.arange(9) * 5
    runs = [
        (results(arms(first), factors=["arm"]), {"a": "a"}),
        (results(arms(second)[:0:-1], factors=["arm"]), {"b": "b"}),
    ]
    row = between_runs(join_runs(runs), Analysis(measure="y", by="arm")).contrasts.iloc[0]
    assert row[["model", "control", "clusters"]].tolist() == ["b", "model = a", 8]
    assert row["p"] == pytest.approx(stats.ttest_rel(first[1:], second[1:]).pvalue)


@pytest.mark.parametrize("right", [0.5, 0.7, 0.95])
def test_a_corrected_interval_is_never_wider_than_that_of_the_ratings_alone(rng, right):
    widths = []
    for _ in range(50):
        truth, rated = rng.random(400) < 0.4, np.arange(400) < 60
        judged = Sample((truth == (rng.random(400) < right)).astype(float), np.arange(400))
        found = corrected_interval(judged, np.where(rated, truth, np.nan), bounded=True)
        alone = rate_interval(judged.holding(truth.astype(float)).take(rated))
        widths.append((found.high - found.low) / (alone.high - alone.low))
    assert max(widths) <= 1 and (right < 0.9 or np.mean(widths) < 0.7)


def test_a_yes_or_no_text_counts_once_in_holms_correction():
    said = ["yes" if n % 3 else "no" for n in range(30)]
    found = findings(arms(said, ["yes"] * 20 + said[20:]), ENTRY, factors=["arm"]).contrasts
    assert len(found) == 2 and found["p_holm"].tolist() == pytest.approx(found["p"].tolist())
