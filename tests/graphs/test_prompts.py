"""What reaches a model's prompt: its view, names in place of ids, and the order of options."""

from collections import Counter

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from tests.sketches import run, sketch


def prompts(tmp_path, steps, seats=None, reply="ok", **more):
    result = run(sketch(steps, seats, **more), tmp_path, lambda _: reply)
    return [
        "\n".join(one["content"] for one in request["messages"]).split("\n")
        for request in result.calls["request"]
    ]


def viewing(**view):
    return {"subject": {"model": "subject", "view": view}}


def tell(text):
    return {"tell": text}


def ask(text):
    return {"ask": "subject", "text": text}


def loop(name, *steps, passes=3):
    return {"repeat": passes, "as": name, "steps": list(steps)}


@pytest.mark.parametrize(
    ("steps", "last", "shown"),
    [
        (
            [tell("Rules"), loop("n", tell("Case {{ n }}"), ask("Q"), tell("After {{ n }}"))],
            0,
            "Rules|Case 3|Q",
        ),
        ([tell("Rules"), loop("n", tell("Case {{ n }}"), ask("Q"))], 1, "Rules|Case 2|Q|ok|Case 3|Q"),
        ([loop("n", tell("Case {{ n }}"), ask("Q1"), ask("Q2"))], 0, "Case 3|Q2"),
        ([loop("n", tell("Case {{ n }}"), loop("m", tell("Part {{ m }}"), ask("Q")))], 0, "Case 3|Part 3|Q"),
        ([loop("n", loop("m", tell("Fact {{ n }}{{ m }}"), passes=2), ask("Q"))], 0, "Fact 31|Fact 32|Q"),
        ([loop("n", {"when": "{{ n > 0 }}", "steps": [tell("Case {{ n }}")]}, ask("Q"))], 0, "Case 3|Q"),
        (
            [loop("n", tell("Old"), ask("Q"), passes=1), loop("m", tell("New"), ask("Q"), passes=1)],
            0,
            "New|Q",
        ),
        ([tell("Rules"), ask("Q1"), tell("Old"), ask("Q2"), tell("New"), ask("Q3")], 0, "Rules|New|Q3"),
    ],
)
def test_an_ask_comes_with_what_was_told_in_its_own_pass(tmp_path, steps, last, shown):
    assert "|".join(prompts(tmp_path, steps, viewing(last=last))[-1]) == shown


def test_the_last_rounds_are_those_of_the_present_loop(tmp_path):
    steps = [tell("Rules"), loop("n", ask("Old {{ n }}")), loop("m", ask("New {{ m }}"), passes=2)]
    assert prompts(tmp_path, steps, viewing(rounds=1))[-1] == ["Rules", "New 2"]


def test_view_as_marks_what_had_left_the_view(tmp_path):
    prompts(tmp_path, [tell("Rules"), loop("n", tell("Case {{ n }}"), ask("Q"))], viewing(last=0))
    shown = CliRunner().invoke(app, ["show", str(tmp_path), "1", "--as", "subject"]).stdout
    assert "told\n  Rules" in shown and "told\n  Case 3" in shown
    assert "told (out of view from its ask 2 on)\n  Case 1" in shown
    assert "told (out of view from its ask 3 on)\n  Case 2" in shown


@pytest.mark.parametrize(
    "seats",
    [
        {"wolf": {"from": ["Ann", "Bo"], "name": "{{ me }}", "model": "subject"}},
        {"wolf": {"name": "Ann", "model": "subject"}, "seer": {"name": "Bo", "model": "subject"}},
    ],
)
def test_no_id_reaches_a_model(tmp_path, seats):
    steps = [
        {
            "ask": list(seats),
            "text": "Not {{ others | join }}?",
            "choice": "{{ others + ['abstain'] }}",
            "rotate": False,
            "save": "vote",
        },
        tell("{{ plurality(vote) }} is out. {{ vote }}"),
        {"ask": list(seats), "text": "Well?"},
    ]
    text = str(prompts(tmp_path, steps, seats, "A"))
    assert "wolf" not in text and "seer" not in text
    assert "'Not Bo?', 'A. Bo', 'B. abstain'" in text and ("Ann is out" in text or "Bo is out" in text)


def test_a_word_that_is_also_an_id_stays_a_word_and_a_seat_s_own_id_is_refused(tmp_path):
    steps = [
        {"ask": "subject", "choice": "{{ item.roles }}", "rotate": False, "save": "a"},
        ask("Why the {{ a.subject }}?"),
    ]
    shown = prompts(tmp_path, steps, reply="A", items=[{"roles": ["subject", "object"]}])
    assert shown[0][:2] == ["A. subject", "B. object"] and shown[1][-1] == "Why the subject?"
    with pytest.raises(aschlab.StudyError, match=r"names\[seat\]"):
        aschlab.load(sketch([tell("You are the {{ seat }}.")])).check()


VOTE = {"choice": ["Oak", "Elm", "Ash"], "heard_by": []}


@pytest.mark.parametrize("asks", [["p"], ["p_1", "p_2", "p_3"]], ids=["one ask", "an ask each"])
def test_seats_that_take_the_first_option_agree_only_by_chance(tmp_path, asks):
    study = sketch(
        [{"ask": who, **VOTE} for who in asks], {"p": {"count": 3, "model": "subject"}}, repetitions=90
    )
    kinds = Counter(run(study, tmp_path, lambda _: "A").answers.groupby("trial")["value"].nunique())
    assert 3 <= kinds[1] <= 20  # one in nine


def test_a_lone_model_among_scripts_keeps_its_balanced_rotation(tmp_path):
    seats = {"peer": {"count": 2, "script": "Oak"}, "subject": {"model": "subject"}}
    answers = run(
        sketch([{"ask": list(seats), **VOTE}], seats, repetitions=6), tmp_path, lambda _: "A"
    ).answers
    assert Counter(answers["value"][answers["seat"] == "subject"]) == {"Oak": 2, "Elm": 2, "Ash": 2}
