"""Natural ways of using a saved answer that would quietly meet a seat's id, or a letter, in its place."""

import pytest

import aschlab
from tests.sketches import heard, play, sketch

ITEMS = [{"id": "q", "key": "B", "right": "Tin", "both": ["Tin", "Lead"]}]
CHOICE = {"choice": ["Lead", "Tin"]}
PICK = {"pick": {"from": ["Lead", "Tin", "Zinc"], "count": 2}}


def checked(value, question):
    steps = [{"ask": "subject", "text": "Which?", **question, "save": "x"}]
    return aschlab.load(sketch(steps, items=ITEMS, measures={"y": f"{{{{ {value} }}}}"})).check()


@pytest.mark.parametrize(
    ("value", "question", "cause"),
    [
        ("x.subject | lower == item.key | lower", CHOICE, "never its letter"),
        ("x.subject.strip() == item.key.upper()", CHOICE, "never its letter"),
        ("x.subject is eq(item.key)", CHOICE, "never its letter"),
        ("plurality(x) == item.key", CHOICE, "never its letter"),
        ("x == item.right", CHOICE, "a value for each seat"),
        ("'Tin' in x", CHOICE, "a value for each seat"),
        ("x | sort | last", CHOICE, "a value for each seat"),
        ("x | select('eq', 'Tin') | length", CHOICE, "a value for each seat"),
        ("x.subject == item.both", PICK, "order of the reply"),
    ],
)
def test_it_is_refused_before_any_call(value, question, cause):
    with pytest.raises(aschlab.StudyError, match=cause):
        checked(value, question)


@pytest.mark.parametrize(
    ("value", "question"),
    [
        ("x.subject | lower == item.right | lower", CHOICE),
        ("'subject' in x and 'Tin' in x.values()", CHOICE),
        ("x.values() | sort | last", CHOICE),
        ("x.subject | sort == item.both | sort", PICK),
    ],
)
def test_the_right_way_passes(value, question):
    assert checked(value, question).trials == 1


@pytest.mark.parametrize(
    "written", ["{{ others | join | upper }}", "_{{ others[0] }}_", "{{ others[0] | title }}"]
)
def test_an_id_is_shown_as_a_name_in_any_case_and_markup(written):
    seats = {"subject": {"model": "subject"}, "wolf": {"count": 1, "script": "x", "name": "Bo"}}
    assert heard(play(sketch([{"tell": written, "to": "subject"}], seats)), "subject")[0].strip("_") == "Bo"


def test_a_late_then_is_refused_in_square_brackets_too():
    one_round = [{"ask": "subject", "number": {}, "save": "x"}, {"set": {"b": "{{ x.subject }}"}}]
    study = sketch(
        [{"repeat": 2, "steps": one_round}], measures={"y": {"per": "x", "value": "{{ then['b'] }}"}}
    )
    with pytest.raises(aschlab.StudyError, match="pass before"):
        aschlab.load(study)


def test_measures_whose_each_is_only_spelled_otherwise_are_refused():
    measures = {
        "one": {"each": {"n": "{{ range(2) | list }}"}, "value": "{{ n }}"},
        "two": {"each": {"n": [0, 1]}, "value": "{{ one == 1 }}"},
    }
    with pytest.raises(aschlab.StudyError, match="rows are not matched"):
        aschlab.load(sketch([{"ask": "subject"}], measures=measures))
