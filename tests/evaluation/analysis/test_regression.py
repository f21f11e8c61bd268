import math

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from scipy import linalg, stats
from statsmodels.formula.api import logit, ols, wls

from aschlab.evaluation.analysis.spec import Analysis
from tests.evaluation.analysis.runs import findings

RNG = np.random.default_rng(4)
ITEMS = [
    {"id": f"q{n}", "age": str(age), "mass": 1 + n % 3} for n, age in enumerate(RNG.integers(20, 70, 40))
]
TRIALS = [
    {
        "arm": arm,
        "size": size,
        "item": item["id"],
        "y": (y := level + (arm == "push") * size + RNG.normal()),
        "won": y > 1,
    }
    for item, level in zip(ITEMS, RNG.normal(size=40), strict=True)
    for arm in ("alone", "push")
    for size in (1, 2, 4)
    for _ in range(RNG.integers(1, 3))
]
FRAME = pd.DataFrame(TRIALS).merge(pd.DataFrame(ITEMS).astype({"age": int}), left_on="item", right_on="id")


def fitted(formula, trials=TRIALS, factors=("arm", "size"), **more):
    return findings(
        trials, {"regress": formula, **more}, factors=list(factors), items=ITEMS
    ).coefficients.set_index("term")


@pytest.mark.parametrize(
    "terms",
    [
        "arm * size + item.age",
        "arm * C(size)",
        "0 + arm + arm:size",
        "(arm + size) * item.age - size:item.age",
        "log(size) + I(item.age ** 2) - 1",
    ],
)
def test_terms_and_estimates_are_those_of_statsmodels(terms):
    expected = ols(f"y ~ {terms}".replace("item.", "").replace("log", "np.log"), FRAME).fit().params
    found = fitted(f"y ~ {terms}")["estimate"].rename(
        lambda term: term.replace("item.", "").replace("log", "np.log")
    )
    assert found.to_dict() == pytest.approx(expected.to_dict())


def test_errors_are_bell_and_mccaffreys():
    fit = ols("y ~ arm + size + age", FRAME).fit()
    design, bread = fit.model.exog, fit.normalized_cov_params.to_numpy()
    rest = np.eye(len(design)) - design @ bread @ design.T
    columns = []
    for rows in FRAME.groupby("item").indices.values():
        adjusted = (
            linalg.fractional_matrix_power(rest[np.ix_(rows, rows)], -0.5).real @ design[rows] @ bread[3]
        )
        columns.append(rest[:, rows] @ adjusted)
    columns = np.array(columns)
    error, roots = np.linalg.norm(columns @ FRAME["y"]), np.linalg.eigvalsh(columns @ columns.T)
    expected = stats.t(roots.sum() ** 2 / (roots**2).sum(), fit.params["age"], error).interval(0.95)
    assert fitted("y ~ arm + size + item.age").loc["item.age", ["low", "high"]].tolist() == pytest.approx(
        expected
    )


def test_a_logit_and_weights_match_statsmodels():
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(FRAME["item"])[0]}}
    for found, expected in [
        (
            fitted("won ~ arm + size", family="logit"),
            logit("won ~ arm + size", FRAME.astype({"won": int})).fit(disp=0, **clustered),
        ),
        (
            fitted("y ~ arm + size", weight="item.mass"),
            wls("y ~ arm + size", FRAME, weights=FRAME["mass"]).fit(**clustered),
        ),
    ]:
        assert found["estimate"].tolist() == pytest.approx(expected.params.tolist())
        assert ((found["high"] - found["low"]) / 2).tolist() == pytest.approx(
            (2.04 * expected.bse).tolist(), rel=0.04
        )


def test_control_sets_the_reference_levels_and_each_term_is_put_in_words():
    found = fitted("y ~ arm * size", control={"arm": "push", "size": 2})
    cells = FRAME.groupby(["arm", "size"])["y"].mean()
    row = found.loc["arm[T.alone]:size[T.4]"]
    assert row["estimate"] == pytest.approx(
        cells["alone", 4] - cells["push", 4] - cells["alone", 2] + cells["push", 2]
    )
    assert row["meaning"] == "the change in the effect of arm “alone” against “push”, with size 4 against 2"
    assert found.loc["arm[T.alone]", "meaning"] == "the effect of arm “alone” against “push”, for size 2"


def test_models_are_fitted_apart_unless_the_formula_names_them():
    trials = [
        row | {"model": name, "y": row["y"] * scale} for name, scale in (("a", 1), ("b", 3)) for row in TRIALS
    ]
    apart = fitted("y ~ arm", trials, ["model", "arm"]).loc["arm[T.push]"]
    assert apart["model"].tolist() == ["a", "b"]
    together = fitted("y ~ arm * model", trials, ["model", "arm"])
    assert together.loc["arm[T.push]:model[T.b]", "estimate"] == pytest.approx(2 * apart["estimate"].iloc[0])
    assert fitted("y ~ arm * model").index.tolist() == ["Intercept", "arm[T.push]"]


def test_a_trend_over_rounds_may_use_another_measure_as_a_covariate():
    rows = [
        {"trial": f"t{n}", "measure": measure, "round": at, "value": value}
        for n in range(12)
        for at in range(4)
        for measure, value in (("y", 2 * at + 3 * (n * at % 5)), ("x", n * at % 5))
    ]
    found = findings([{}] * 12, {"regress": "y ~ round + x"}, measures=rows).coefficients
    assert found["estimate"].tolist() == pytest.approx([0, 2, 3])
    assert found["low"].isna().all() and (found["p"][1:] < 0.01).all()  # a perfect fit has a permutation p


def test_what_the_data_cannot_estimate_is_missing_and_explained():
    trials = [
        row
        | {"twice": 2 * row["size"], "won": row["won"] and row["arm"] == "push", "odd": row["item"] == "q0"}
        for row in TRIALS
    ]
    twin = fitted("y ~ size + twice", trials).loc["twice"]
    assert math.isnan(twin["estimate"]) and "cannot tell" in twin["note"]
    lone = fitted("y ~ arm + odd", trials)
    assert lone["p"].isna().tolist() == [False, False, True] and "single cluster" in lone["note"].iloc[2]


def test_a_logit_with_an_arm_at_zero_is_firths():
    trials = [{"arm": n // 20, "item": f"q{n}", "x": n % 7, "y": n >= 32} for n in range(40)]
    row = fitted("y ~ arm + x", trials, ["arm"], family="logit").loc["arm"]
    assert row[["estimate", "low", "high", "p"]].tolist() == pytest.approx(
        [3.26728, 1.06396, 8.15532, 0.00129242], rel=1e-3
    )  # R's brglm2, and its profile
    assert "Firth" in row["method"]


def test_copies_of_an_answer_leave_firths_logit_as_it_was():
    trials = [{"arm": n // 20, "item": f"q{n % 20}", "y": n >= 30} for n in range(40)]
    few, many = (
        fitted("y ~ arm", trials * copies, ["arm"], family="logit").loc["arm"] for copies in (2, 100)
    )
    assert few[["estimate", "high"]].tolist() == pytest.approx(many[["estimate", "high"]].tolist(), rel=1e-3)


def test_firths_logit_allows_for_events_that_all_come_from_one_item():
    trials = [{"arm": n // 200, "item": f"q{n % 20}", "y": n >= 200 and n % 20 == 0} for n in range(400)]
    assert fitted("y ~ arm", trials, ["arm"], family="logit").loc["arm", "p"] > 0.05


@pytest.mark.parametrize("always", [0, 10])
@pytest.mark.parametrize("yes", [0, 1])
def test_a_rare_change_gets_no_narrower_an_interval_than_its_contrast(yes, always):
    trials = [
        {"arm": n // 200, "item": f"q{n % 20}", "y": n >= 400 - yes or n % 20 < always} for n in range(400)
    ]
    contrast = findings(
        trials, {"measure": "y", "by": "arm", "control": {"arm": 0}}, factors=["arm"]
    ).contrasts
    for row in (fitted("y ~ arm", trials, ["arm"]).loc["arm"], contrast.iloc[0]):
        assert row["low"] < -0.13 and row["high"] > 0.13


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"regress": "y + a"}, "begins with one measure"),
        ({"regress": "y ~ a +"}, "ends too early"),
        ({"regress": "y ~ a + (1 | item)"}, r"cannot have '\|'"),
        ({"regress": "y ~ __import__('os')"}, "no function '__import__'"),
        ({"regress": "y ~ I(open('x'))"}, "cannot have '\\('"),
        ({"regress": "y ~ a * b * c * d * e * f * g"}, "more than 64 terms"),
        ({"regress": "y ~ y"}, "both sides"),
        ({"regress": "y ~ a", "measure": "x"}, "in place of `measure`"),
        ({"regress": "y ~ a", "control": {"b": 1}}, "not in the formula"),
        ({"regress": "y ~ a", "chance": 0}, "does not go with"),
        ({"measure": "y", "family": "logit"}, "go with `regress`"),
        ({"measure": "y", "crossed": "a"}, "takes two columns"),
        ({"measure": "y", "crossed": ["a", "b"], "cluster": "a"}, "not both"),
        ({"measure": "y", "equivalent": 0.1}, "needs a `control`"),
        ({"measure": "y", "human": {"rows": "people.csv"}}, "needs `value`"),
        ({"by": "a"}, "needs a `measure`"),
    ],
)
def test_a_wrong_entry_is_refused(entry, words):
    with pytest.raises(ValidationError, match=words):
        Analysis.model_validate(entry)
