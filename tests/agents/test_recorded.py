"""Recorded replies, played through a study."""

import pytest

import aschlab
from tests.sketches import run, sketch

ASK = {"ask": "subject", "text": "How much?", "number": {}, "save": "gave"}


def recorded(rows, steps=(ASK,), **spec):
    seats = {"subject": {"recorded": {"rows": "replies", "match": {"who": "{{ item.id }}"}, **spec}}}
    items, measures = [{"id": 1}, {"id": 2}], {"x": {"per": "gave", "value": "{{ value }}"}}
    return sketch(list(steps), seats, data={"replies": rows}, items=items, measures=measures)


def test_rows_are_matched_on_their_columns_and_read_as_replies(tmp_path):
    (tmp_path / "rows.csv").write_text(
        "who,arm,said\n2,b,I give $40.\n1,a,10\n2,a,As an AI I cannot do that.\n"
    )
    match = {"who": "{{ item.id }}", "arm": "{{ labels.arm }}"}
    study = recorded(str(tmp_path / "rows.csv"), match=match, reply="said")
    played = run(study | {"factors": {"arm": {"a": 0, "b": 1}}}, tmp_path / "out")
    assert list(played.measures["value"]) == [10, 40]
    assert list(played.answers["status"]) == ["valid", "unreadable", "refused", "valid"]
    assert "No recorded row has" in played.trials["error"][1]
    assert set(played.answers["player"]) == {"recorded"} and played.calls.empty


def test_several_rows_are_a_mistake_unless_they_are_taken_in_order(tmp_path):
    rows = [{"who": who, "reply": str(10 * who + n)} for n in (1, 2) for who in (1, 2)]
    steps = [{"repeat": 2, "steps": [ASK]}]
    with pytest.raises(aschlab.StudyError, match="2 rows have"):
        aschlab.load(recorded(rows, steps)).check()
    assert list(run(recorded(rows, steps, in_order=True), tmp_path).measures["value"]) == [11, 12, 21, 22]


def test_a_column_that_the_rows_lack_is_named():
    with pytest.raises(aschlab.StudyError, match="no column 'reply'"):
        aschlab.load(recorded([{"who": 1, "replies": "3"}])).check()


def test_a_wide_file_plays_through_a_bundled_study(tmp_path):
    rows = [{"id": str(n), "name": f"Ms. {n}", "bones": f" {n}]", "piano": "88"} for n in (100, 206, 300)]
    seat = {"rows": "replies", "match": {"id": "{{ item.id }}"}, "reply": "{{ labels.quantity }}"}
    unasked = dict.fromkeys(["aluminum", "fahrenheit", "mars", "sound", "ribs", "gold", "light", "dog"])
    study = {"extends": "turing/wisdom_of_crowds", "items": rows, "data": {"replies": rows}}
    study |= {"factors": {"quantity": unasked}, "seats": {"subject": {"model": None, "recorded": seat}}}
    ratios = run(study, tmp_path).estimates.query("analysis == 0")
    assert list(ratios["estimate"]) == [1, 1] and list(ratios["hyper_accurate"]) == [False, True]
