"""Intervals for simulated people, who answer alike from one item to the next."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from aschlab.evaluation.analysis.between_runs import between_runs, join_runs
from aschlab.evaluation.analysis.entries import work_out
from aschlab.evaluation.analysis.spec import Analysis
from tests.evaluation.analysis.runs import results

pytestmark = pytest.mark.slow


def played(rows, party_size=1):
    """Each row is a trial, with its `party`."""
    made = results(
        [{key: cell for key, cell in row.items() if key != "party"} for row in rows], factors=["arm"]
    )
    people = [
        {"person": f"P{row['party']}-{seat}", "party": f"G{row['party']}", "trial": f"t{number}"}
        for number, row in enumerate(rows)
        for seat in range(party_size)
    ]
    return replace(made, participants=pd.DataFrame(people), with_people=True)


def simulated(rng, people=24, items=8, effect=0.0):
    own, of_item = rng.normal(size=people), rng.normal(0, 0.3, items)
    return [
        {"party": person, "item": f"q{item}", "arm": "ab"[person % 2]}
        | {"y": own[person] + of_item[item] + effect * (person % 2) + rng.normal(0, 0.5)}
        for person in range(people)
        for item in range(items)
    ]


CONTRAST = Analysis(measure="y", by=["arm"], control={"arm": "a"})


@pytest.mark.parametrize(("size", "unit"), [(1, "person"), (3, "party")])
def test_with_one_item_the_interval_is_students_over_the_peoples_means(size, unit):
    means = [11.0, 14.0, 12.0, 17.0, 13.0]
    rows = [
        {"party": n, "arm": "a", "y": mean + shift} for n, mean in enumerate(means) for shift in (-1, 0, 1)
    ]
    [row] = work_out(played(rows, size), Analysis(measure="y"), 0).estimates.to_dict("records")
    assert (row["low"], row["high"]) == pytest.approx(stats.ttest_1samp(means, 0).confidence_interval())
    assert (row["n"], row["clusters"], row["method"]) == (15, 5, f"t, clustered by {unit}")


@pytest.mark.parametrize(
    ("keys", "unit"),
    [
        ({}, "person crossed with item"),
        ({"cluster": ["trial"]}, "person"),
        ({"crossed": ["trial", "item"]}, "person crossed with item"),
    ],
)
def test_people_are_clusters_whatever_the_entry_names(keys, unit):
    entry = work_out(played(simulated(np.random.default_rng(0))), CONTRAST.model_copy(update=keys), 0)
    assert {method.partition("clustered by ")[2] for method in entry.estimates["method"]} == {unit}


def test_a_planted_null_is_rarely_rejected_although_clusters_by_item_would_often_reject_it():
    rng = np.random.default_rng(1)
    runs = [played(simulated(rng)) for _ in range(100)]

    def rejected(with_people):
        return sum(
            work_out(replace(one, with_people=with_people), CONTRAST, 0).contrasts["p"][0] < 0.05
            for one in runs
        )

    assert rejected(True) <= 9 and rejected(False) >= 40


def test_a_planted_effect_is_found():
    [row] = work_out(
        played(simulated(np.random.default_rng(2), 60, effect=1.5)), CONTRAST, 0
    ).contrasts.to_dict("records")
    assert 0 < row["low"] < 1.5 < row["high"]


def test_people_and_a_model_that_do_not_differ_are_rarely_told_apart():
    rng, rejected = np.random.default_rng(3), 0
    for _ in range(60):
        model = [
            {"item": f"q{item}", "arm": "a", "y": rng.normal(0, 0.3)} for item in range(8) for _ in range(4)
        ]
        people = played([row | {"arm": "a"} for row in simulated(rng, 16)])
        joined = join_runs([(people, {"people": "people"}), (results(model, factors=["arm"]), {"m": "m"})])
        rejected += between_runs(joined, Analysis(measure="y")).contrasts["p"][0] < 0.05
    assert rejected <= 6
