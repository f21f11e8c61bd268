"""What `check` says of a study that would run, and give a wrong number."""

from pathlib import Path

import pytest

import aschlab
from tests.sketches import run, sketch

LOOP = (Path(__file__).with_name("sketches") / "value_set_in_a_loop.yaml").read_text()
QUIZ = [{"ask": "subject", "text": "{{ item.q }}", "choice": ["yes", "no"], "save": "said"}]


def looped(tmp_path, name):
    (tmp_path / "loop.yaml").write_text(LOOP.replace('under: "{{ pressure }}"', f'under: "{{{{ {name} }}}}"'))
    return tmp_path / "loop.yaml"


def warnings(study):
    return " ".join(aschlab.load(study).check().warnings)


def test_then_gives_a_value_as_it_stood_at_each_answer(tmp_path):
    study = looped(tmp_path, "then.pressure")
    rates = run(study, tmp_path / "out").estimates
    assert dict(zip(rates["under"], rates["estimate"], strict=True)) == {False: 0, True: 1}
    assert not warnings(study)


def test_a_bare_name_keeps_its_final_value_and_is_warned_of_everywhere(tmp_path):
    study = looped(tmp_path, "pressure")
    assert "`then.pressure`" in warnings(study) and "`final.pressure`" in warnings(study)
    assert list(aschlab.load(study).run(tmp_path / "out").estimates["estimate"]) == [0.5, 0.5]
    assert "then.pressure" in (tmp_path / "out/report.html").read_text()
    assert not warnings(looped(tmp_path, "final.pressure"))


def test_then_follows_a_growing_list_and_an_earlier_answer(tmp_path):
    steps = [
        {"set": {"past": []}},
        {
            "repeat": 3,
            "as": "n",
            "steps": [
                {"ask": "a", "scale": [1, 9], "save": "offer"},
                {"ask": "a", "scale": [1, 9], "save": "reply"},
                {"set": {"past": "{{ past + [n] }}"}},
            ],
        },
    ]
    measure = {"per": "reply", "value": "{{ 10 * then.offer.a + then.past | length }}"}
    study = sketch(steps, {"a": {"script": "{{ n }}"}}, measures={"x": measure})
    assert list(run(study, tmp_path).measures["value"]) == [10, 21, 32]


@pytest.mark.parametrize("odd", ["yes ", "Yes", " yes"])
def test_a_key_that_is_nearly_an_option_is_reported(odd):
    items = [{"q": str(n), "key": key} for n, key in enumerate(["yes", "no", "no", odd])]
    study = sketch(QUIZ, items=items, measures={"right": "{{ said.subject == item.key }}"})
    assert repr(odd) in warnings(study)


def test_levels_that_differ_by_case_are_reported():
    assert "'Alone' and 'alone'" in warnings(
        sketch([{"tell": "{{ arm }}"}], factors={"arm": ["Alone", "alone"]})
    )


def test_every_item_s_question_is_built_and_the_item_is_named():
    items = [{"id": f"q{n}", "a": "Oak", "b": "Oak" if n == 612 else "Elm"} for n in range(900)]
    study = sketch([{"ask": "subject", "choice": ["{{ item.a }}", "{{ item.b }}"]}], items=items)
    with pytest.raises(aschlab.StudyError, match=r"Options must differ.*q612"):
        aschlab.load(study).check()
