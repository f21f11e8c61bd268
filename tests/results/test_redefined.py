"""Which analyses stay planned after an edit."""

import pytest

import aschlab
from aschlab.results.preregistration import against_plan, plan_of
from tests.sketches import sketch

ITEMS = [{"id": "a", "key": 3, "kind": "x", "hint": "h"}, {"id": "b", "key": 4, "kind": "y", "hint": "h"}]
STUDY = sketch(
    [
        {"tell": "{{ greeting }} {{ item.hint }}"},
        {"ask": "subject", "text": "How many?", "number": {"min": 0, "max": 99}, "save": "n"},
        {"set": {"gap": "{{ n.subject - item.key }}"}},
        {"when": "{{ n.subject > floor }}", "steps": [{"record": {"large": "{{ n.subject }}"}}]},
        {"judge": "referee", "text": "Fair? {{ n.subject }}", "choice": ["yes", "no"], "save": "fair"},
    ],
    models={"subject": "random", "referee": "random"},
    factors={"bar": {"low": 1, "high": 9}},
    items=ITEMS,
    data={"weights": [1, 2]},
    values={"base": 5, "cut": "{{ 2 * base }}", "greeting": "Hello.", "floor": 0},
    measures={
        "high": "{{ n.subject > cut }}",
        "not_high": "{{ not high }}",
        "off": "{{ gap }}",
        "weighted": "{{ n.subject * data.weights[0] }}",
        "judged": "{{ fair == 'yes' }}",
        "cleared": "{{ n.subject > bar }}",
    },
    analysis=[
        {"measure": name} for name in ("high", "not_high", "off", "weighted", "judged", "cleared", "large")
    ]
    + [{"measure": "cleared", "by": "item.kind", "title": "by kind"}],
)
EVERY = {entry.get("title") or entry["measure"] for entry in STUDY["analysis"]}


@pytest.mark.parametrize(
    ("edit", "exploratory"),
    [
        ({"values.cut": 20}, {"high", "not_high"}),
        ({"values.base": 10}, {"high", "not_high"}),
        ({"values.floor": 10}, {"large"}),
        ({"steps.2.set.gap": "{{ item.key - n.subject }}"}, {"off"}),
        ({"items.0.key": 7}, {"off"}),
        ({"items.0.kind": "y"}, {"by kind"}),
        ({"data.weights": [5, 2]}, {"weighted"}),
        ({"steps.4.text": "Unfair? {{ n.subject }}"}, {"judged"}),
        ({"models.referee": "openai:other"}, {"judged"}),
        ({"factors.bar.high": 50}, {"cleared", "by kind"}),
        ({"steps.1.number.max": 9}, EVERY),
        ({"values.greeting": "Hi."}, set()),
        ({"items.0.hint": "other"}, set()),
        ({"items": [*ITEMS, ITEMS[0] | {"id": "c"}]}, set()),
        ({"models.subject": "openai:other", "repetitions": 3}, set()),
    ],
    ids=lambda part: " ".join(sorted(part)),
)
def test_an_analysis_is_exploratory_once_anything_that_defines_its_numbers_is_edited(edit, exploratory):
    frozen = {"sha256": "", "frozen": "", "plan": plan_of(aschlab.load(STUDY).blueprint)}
    found = against_plan(frozen, aschlab.load(STUDY, set=edit).blueprint, late=False)
    marks = zip(STUDY["analysis"], found["planned"], strict=True)
    assert {entry.get("title") or entry["measure"] for entry, planned in marks if not planned} == exploratory
    assert found["changes"]
