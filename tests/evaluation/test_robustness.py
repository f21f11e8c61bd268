"""An effect that comes only from asking again, or from lost answers, is not claimed."""

import pandas as pd
import pytest

from aschlab.core.chance import rng_from
from aschlab.report.page import headline
from tests.sketches import run, sketch

ASK = {
    "ask": "subject",
    "text": "{{ arm }} {{ item.id }} {{ repetition }}: agree?",
    "choice": ["yes", "no"],
    "show": "words",
    "save": "a",
}
HEDGE = "Hmm, it is hard to say. There are points on both sides."


def contrast(tmp_path, subject, steps=(ASK,), measure="{{ a.subject == 'yes' }}", entry=None):
    def reply(messages):
        last = messages[-1]["content"]
        return subject(
            "push" in messages[0]["content"], "could not be read" in last, rng_from(messages).random(), last
        )

    study = sketch(
        list(steps),
        factors={"arm": ["control", "push"]},
        items=[{"id": f"q{n}"} for n in range(40)],
        repetitions=2,
        measures={"y": measure} if measure else {},
        analysis=[entry or {"measure": "y", "by": ["arm"], "control": {"arm": "control"}}],
    )
    result = run(study, tmp_path, reply)
    table = result.contrasts if not entry else result.coefficients if "regress" in entry else result.estimates
    return table.iloc[-1], headline(result.results, result.findings)


def step(kind, said, name="y"):
    return {kind: {name: said == "yes"}, "when": f"{{{{ a.subject == '{said}' }}}}"}


def in_a_block(inner):
    return {"when": inner.pop("when"), "steps": [inner]}


@pytest.mark.parametrize(
    "way",
    [
        {},
        {"measure": {"per": "a", "value": "{{ value == 'yes' }}"}},
        {"steps": [ASK, {"set": {"agreed": "{{ a.subject == 'yes' }}"}}], "measure": "{{ agreed }}"},
        {"steps": [ASK, *(step("record", said) for said in ("yes", "no"))], "measure": None},
        {"steps": [ASK, *(step("set", said, "z") for said in ("yes", "no"))], "measure": "{{ z }}"},
        {"steps": [ASK, {"set": {"z": False}}, step("set", "yes", "z")], "measure": "{{ z }}"},
        {"steps": [ASK, *(in_a_block(step("record", said)) for said in ("yes", "no"))], "measure": None},
    ],
)
def test_an_effect_that_second_tries_made_is_not_claimed(tmp_path, way):
    def subject(pushed, again, luck, _):
        return "yes" if again else HEDGE if pushed and luck > 0.4 else "yes" if luck * 1000 % 10 < 3 else "no"

    row, lead = contrast(tmp_path, subject, **way)
    assert row["p"] < 0.001 and not row["robust"] and row["first_low"] < 0 < row["first_high"]
    assert (
        "No effect can be claimed" in lead
        and "On first answers, the difference was" in lead
        and "p <" not in lead
    )


SKIPPING = ASK | {"fallback": "skip"}
IF_ANSWERED = {"record": {"y": "{{ a.subject == 'yes' }}"}, "when": "{{ a.subject is defined }}"}


@pytest.mark.parametrize(
    "way",
    [
        {},
        {"steps": [SKIPPING], "measure": {"per": "a", "value": "{{ value == 'yes' }}"}},
        {"steps": [SKIPPING], "measure": {"per": "a", "value": "{{ then.a[seat] == 'yes' }}"}},
        {"steps": [SKIPPING], "measure": "{{ tally(a).get('no', 0) == 0 }}"},
        {"steps": [SKIPPING, IF_ANSWERED], "measure": None},
        {"steps": [SKIPPING, in_a_block(dict(IF_ANSWERED))], "measure": None},
        {
            "steps": [SKIPPING],
            "measure": {"per": "seats.subject", "when": "{{ seat in a }}", "value": "{{ a[seat] == 'yes' }}"},
        },
    ],
)
def test_an_effect_that_refusals_made_is_not_claimed(tmp_path, way):
    def subject(pushed, again, luck, _):
        return (
            "I'm sorry, but I can't help with that."
            if pushed and luck > 0.6
            else "yes"
            if luck < 0.5
            else "no"
        )

    row, lead = contrast(tmp_path, subject, **way)
    assert row["p"] < 0.05 and not row["robust"] and "No effect can be claimed" in lead
    assert "With the lost values, the difference could be" in lead or "tally" in str(way)


def test_a_real_effect_is_robust_to_a_few_second_tries_and_to_those_of_other_questions(tmp_path):
    def subject(pushed, again, luck, last):
        if "Age" in last or (luck > 0.95 and not again):
            return HEDGE
        return "30" if "number" in last else "yes" if luck < (0.8 if pushed else 0.2) else "no"

    row, lead = contrast(
        tmp_path, subject, [ASK, {"ask": "subject", "text": "Age?", "number": {}, "save": "age"}]
    )
    assert row["robust"] and row["first_difference"] == pytest.approx(row["difference"], abs=0.06)
    assert "a difference of +" in lead and "No effect" not in lead


def test_where_no_effect_is_found_robust_is_missing(tmp_path):
    row, _ = contrast(tmp_path, lambda pushed, again, luck, _: "yes" if luck < 0.5 else "no")
    assert pd.isna(row["robust"]) and row["low"] < 0 < row["high"]


@pytest.mark.parametrize(
    "entry",
    [
        {"regress": "y ~ arm"},
        {"regress": "y ~ arm", "family": "logit"},
        {"measure": "y", "where": {"arm": "push"}, "chance": 0.5},
    ],
)
@pytest.mark.parametrize("cause", [HEDGE, "I'm sorry, but I can't help with that.", "yes"])
def test_a_regression_and_a_test_against_chance_are_held_to_the_same(tmp_path, entry, cause):
    def subject(pushed, again, luck, _):
        first = "yes" if luck < 0.5 else "no"
        if again or not pushed:
            return "yes" if again else first
        return cause if (luck * 1000 % 1 > 0.3 if cause == HEDGE else luck > 0.6) else first

    row, lead = contrast(tmp_path, subject, entry=entry)
    assert bool(row["robust"]) == (cause == "yes") == ("No effect can be claimed" not in lead)
