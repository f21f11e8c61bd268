from collections import Counter

import pytest

import aschlab
from tests.sketches import heard, play, sketch

SEATS = {"p": {"from": ["Ann", "Bo", "Cy"], "name": "{{ me }}", "script": "x"}}
GIVEN = {
    "gave": {"p_1": 9, "p_2": 2, "p_3": 4},
    "votes": {"p_1": "b", "p_2": "a", "p_3": "b"},
    "cells": ["9", "10"],
}


def value(template, **more):
    return play(sketch([{"set": {"x": template}}], SEATS, values=GIVEN, **more))["values"]["x"]


@pytest.mark.parametrize(
    ("expression", "meant"),
    [
        ("gave | max", 9),
        ("gave | min", 2),
        ("gave | sum", 15),
        ("[sum(gave), mean(gave), min(gave), max(gave), len(gave)]", [15, 5, 2, 9, 3]),
        ("[max(1, 3), min([4, 2]), max(cells)]", [3, 2, "10"]),
        ("zip([1, 2], 'ab')", [[1, "a"], [2, "b"]]),
        ("log(exp(2))", 2),
        ("[plurality(votes), majority(votes), tally(votes)]", ["b", "b", {"b": 2, "a": 1}]),
        ("[plurality({}), majority(['a', 'b']), plurality([none])]", [None, None, None]),
        ("tally([['a', 'b'], ['a']])", {"a": 2, "b": 1}),
        ("top(gave, 2)", ["p_1", "p_3"]),
        (
            "[named(seats.p), named(seats.p[:2]), named('p_3'), named([])]",
            ["Ann, Bo and Cy", "Ann and Bo", "Cy", ""],
        ),
        ("2 <= uniform(2, 3) <= 3 and normal(100, 1) > 90", True),
    ],
)
def test_a_function_gives_what_it_says(expression, meant):
    assert value(f"{{{{ {expression} }}}}") == meant


@pytest.mark.parametrize(
    ("template", "meant"),
    [
        ("{% set n = 7 %}{{ n / 2 }}", 3.5),
        ("{% if true %}\n  {{ cells }}\n{% endif %}\n", ["9", "10"]),
        ("{% if false %}1{% else %} 20 {% endif %}", 20),
        ("{% if true %}true{% endif %}", True),
        ("{% if true %}{{ '5' }}{% endif %}", "5"),
        ("{% if true %}007{% endif %}", "007"),
        ("{% if false %}x{% endif %}", ""),
        (" {{ 1 + 1 }} ", 2),
        ("{{ 1 }}{{ 2 }}", "12"),
        ("${% if true %}{{ 1 }}{% endif %}", "$1"),
    ],
)
def test_blocks_that_give_one_value_keep_its_type(template, meant):
    assert value(template) == meant and type(value(template)) is type(meant)


def test_a_measure_whose_blocks_give_nothing_is_missing():
    measures = {"m": "{% if false %}{{ 1 }}{% endif %}", "n": "{{ mean([]) }}"}
    assert play(sketch([{"tell": "x"}], measures=measures))["measures"] == {"m": None, "n": None}


def test_a_tie_falls_by_lot_and_the_same_way_in_steps_and_measures():
    seats = {"p": {"count": 2, "script": "{{ 'Oak' if seat == 'p_1' else 'Elm' }}"}}
    one_pass = [
        {"ask": "p", "choice": ["Oak", "Elm"], "save": "vote"},
        {"tell": "{{ plurality(vote) }}!"},
        {"record": {"won": "{{ plurality(vote.values() | reverse) }}"}},
    ]
    measures = {
        "again": {"per": "vote", "value": "{{ plurality(then.vote) }}"},
        "last": "{{ plurality(vote) }}",
    }
    state = play(sketch([{"repeat": 40, "steps": one_pass}], seats, measures=measures))
    told = [text[:-1] for text in heard(state, "p_1") if text.endswith("!")]
    rows = {
        name: [row["value"] for row in state["rows"] if row["measure"] == name] for name in ("won", "again")
    }
    assert told == rows["won"] == rows["again"][::2] == rows["again"][1::2]
    assert state["measures"]["last"] == told[-1] and min(Counter(told).values()) > 10


def test_a_study_s_own_name_hides_a_function_also_before_it_is_assigned():
    assert value("{{ max + 1 }}", factors={"max": [4]}) == 5
    with pytest.raises(aschlab.StudyError, match="'sum' is not defined here"):
        aschlab.load(sketch([{"tell": "{{ sum([1]) }}"}, {"set": {"sum": 1}}]))
    with pytest.raises(aschlab.StudyError, match="'others' is not defined here"):
        aschlab.load(sketch([{"tell": "{{ others }}"}, {"set": {"others": 1}}]))
