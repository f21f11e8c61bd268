from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import typer
from statsmodels.stats.power import TTestPower
from typer.testing import CliRunner

import aschlab
from aschlab.cli.power import power
from aschlab.core.errors import InputError
from aschlab.evaluation.power import from_pilot, needed, stated
from aschlab.statistics.means import mean_difference
from aschlab.statistics.rates import rate_difference
from aschlab.statistics.samples import Sample
from tests.evaluation.analysis.runs import results

ENTRY = {"measure": "y", "by": "arm", "control": {"arm": 0}}


def pilot(items, repetitions, entry=ENTRY):
    """The arms differ by 0.5. The difference has variance 0.36 over items, and 2 more in each repetition."""
    rng = np.random.default_rng(5)
    trials = [
        {"arm": arm, "item": item, "repetition": n, "y": level + arm * (0.5 + own) + rng.normal()}
        for item, (level, own) in enumerate(rng.normal(0, [3, 0.6], (items, 2)))
        for arm in (0, 1)
        for n in range(repetitions)
    ]
    return results(trials, [entry], factors=["arm"])


def significant(difference, tables):
    item = np.repeat(np.arange(tables.shape[2]), tables.shape[3])
    found = [difference(*(Sample(arm.ravel().astype(float), item) for arm in run[::-1])) for run in tables]
    return np.mean([one.low > 0 for one in found])


def test_one_repetition_needs_as_many_items_as_a_paired_t_test():
    first = needed(stated(0.4, sd=1, item_share=0.5, item_correlation=1)).iloc[0]
    assert first["items"] == np.ceil(TTestPower().solve_power(0.4, alpha=0.05, power=0.8))


@pytest.mark.parametrize("row", [0, 3])
def test_the_advised_design_for_rates_has_its_power_in_simulation(row):
    items, repetitions = needed(stated(0.2, baseline=0.3, item_correlation=0)).iloc[row][:2].astype(int)
    rng, rates = np.random.default_rng(0), np.array([0.3, 0.5])[:, None, None]
    levels = rng.beta(rates, 1 - rates, (1000, 2, items, 1))  # half of the variance lies between items
    assert significant(rate_difference, rng.random((1000, 2, items, repetitions)) < levels) == pytest.approx(
        0.8, abs=0.04
    )


@pytest.mark.parametrize(("baseline", "effect"), [(0, 0.1), (0.02, 0.1), (0.98, -0.3)])
def test_the_advised_design_near_a_bound_has_its_power_in_simulation(baseline, effect):
    items, repetitions = needed(stated(effect, baseline=baseline, item_share=0)).iloc[2][:2].astype(int)
    rates = np.sort([baseline, baseline + effect])[:, None, None]
    tables = np.random.default_rng(0).random((1000, 2, items, repetitions)) < rates
    assert 0.76 < significant(rate_difference, tables) < 0.95


def test_a_crossed_pilot_cannot_buy_with_items_what_its_few_names_lack():
    rng = np.random.default_rng(1)
    slopes = rng.normal(0, 1, 6)
    trials = [
        {"arm": arm, "item": item, "repetition": name, "y": arm * slope + rng.normal()}
        for arm in (0, 1)
        for item in range(20)
        for name, slope in enumerate(slopes)
    ]
    (effect,) = from_pilot(results(trials, [ENTRY | {"crossed": ["item", "repetition"]}], factors=["arm"]))
    assert needed(replace(effect, difference=0.3)).empty
    assert needed(replace(effect, difference=3))["repetitions"].tolist() == [6]


def test_a_pilot_gives_the_variances_and_a_design_that_has_its_power_in_simulation():
    (effect,) = from_pilot(pilot(1500, 4))
    assert (effect.difference, effect.item_variance, effect.noise) == pytest.approx((0.5, 0.36, 2), abs=0.08)
    items, repetitions = needed(replace(effect, difference=0.5)).iloc[2][:2].astype(int)
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(1000, 2, items, repetitions))
    tables[:, 1] += rng.normal(0.5, 0.6, (1000, items, 1))
    assert significant(mean_difference, tables) == pytest.approx(0.8, abs=0.05)


def test_a_pilot_with_one_repetition_advises_only_on_items():
    assert needed(from_pilot(pilot(50, 1))[0])["repetitions"].tolist() == [1]


def test_a_study_with_one_item_is_told_its_repetitions():
    design = needed(replace(from_pilot(pilot(1, 2000))[0], difference=0.5))
    assert design["items"].tolist() == [1]
    assert design["repetitions"].item() == pytest.approx(64, abs=4)  # Cohen's table, for d = 0.5


def test_between_subjects_the_advised_items_are_those_of_the_whole_study():
    rng = np.random.default_rng(0)
    trials = [{"arm": item % 2, "item": item, "y": rng.normal()} for item in range(4000)]
    (effect,) = from_pilot(results(trials, [ENTRY], factors=["arm"]))
    for design in (needed(replace(effect, difference=0.5)), needed(stated(0.5, sd=1, between=True))):
        assert design["items"][0] == pytest.approx(2 * 64, abs=6)  # Cohen's table, for d = 0.5


def test_the_advice_allows_for_holms_correction():
    rng = np.random.default_rng(0)
    trials = [{"arm": arm, "item": item, "y": rng.normal()} for item in range(2000) for arm in range(5)]
    effect = replace(from_pilot(results(trials, [ENTRY], factors=["arm"]))[0], difference=0.5)
    expected = TTestPower().solve_power(0.5 / 2**0.5, alpha=0.05 / 4, power=0.8)
    assert needed(effect)["items"].item() == pytest.approx(expected, rel=0.06)


def test_families_of_items_need_more_families_and_not_more_repetitions():
    items = [{"id": item, "family": item // 4} for item in range(24)]
    (effect,) = from_pilot(
        replace(pilot(24, 2, ENTRY | {"cluster": "item.family"}), items=pd.DataFrame(items))
    )
    design = needed(replace(effect, difference=0.2)).iloc[0]
    assert design["repetitions"] == 2 and design["items"] > 24 and design["items"] % 4 == 0


def invoke(*arguments):
    app = typer.Typer()
    app.command()(power)
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False).stdout


def test_the_command_prints_designs_for_a_stated_effect():
    lines = invoke("--effect", "0.4", "--sd", "1", "--item-correlation", "1").splitlines()
    assert ["52", "1", "52", "81%"] in [line.split() for line in lines]


def test_the_command_plans_each_comparison_of_a_pilot(monkeypatch):
    run = SimpleNamespace(results=pilot(8, 2, ENTRY | {"chance": 0}))
    monkeypatch.setattr(aschlab, "open_run", lambda folder: run, raising=False)
    printed = invoke("pilot", "--effect", "0.3")
    assert "y: arm = 1 against arm = 0 (a difference of +0.3)" in printed
    assert "y: arm = 0 against chance" in printed and "only 8 clusters" in printed


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "--effect 0.2",
        "--effect 15 --baseline 20",
        "--effect 1 --sd 0",
        "--effect 1 --sd 1 --power 80",
        "--effect 1 --sd 1 --item-share 2",
        "pilot --sd 1",
    ],
)
def test_bad_input_is_explained(arguments):
    with pytest.raises(InputError):
        invoke(*arguments.split())
