"""Several typed answers from one reply."""

import json

import pytest

import aschlab
from aschlab.agents.prompting.cues import parts_of
from aschlab.agents.prompting.prompts import Prompts
from aschlab.core.languages import LANGUAGES
from aschlab.core.questions import Choice, Fields, Pick, Text
from aschlab.core.reading import read
from tests.loopback import Loopback, Say
from tests.sketches import heard, play, served, sketch

FIELDS = {
    "secret_plan": "text",
    "offer": {"number": {"min": 0, "max": 10}},
    "side": {"choice": ["red", "blue"]},
}
FIELDS["message"] = {"heard": True}
VALUE = {"secret_plan": "Bluff them.", "offer": 4, "side": "blue", "message": "Trust me; it is fair."}


def asked(reply, **ask):
    seats = {"subject": {"model": "subject"}, "other": {"script": "x"}}
    steps = [{"ask": "subject", "text": "Go.", "fields": FIELDS, "save": "move", "retries": 0, **ask}]
    with Loopback(lambda request: reply) as server:
        return play(sketch(steps, seats) | {"models": served(server)}), server.requests[0]


@pytest.mark.parametrize(
    "reply",
    [
        "secret_plan: Bluff them.\noffer: 4\nside: blue\nmessage: Trust me; it is fair.",
        'Sure! My move:\n\n- **Message:** "Trust me; it is fair."\n- **Secret plan:** Bluff them.\n'
        "- **Offer:** $4\n- **Side:** I pick blue, not red.\n\nLet me know what they say!",
        "1. Secret plan (mine): Bluff them.\n2. Offer: 4\n3. Side: Blue\n4. Message: Trust me; it is fair.",
        "**Secret plan**\nBluff them.\n\n**Offer**\n4\n**Side**\nblue\n\n**Message**\nTrust me; it is fair.",
        "secret_plan: Bluff them.; offer: 4; side: blue; message: Trust me; it is fair.",
        f"```json\n{json.dumps(VALUE)}\n```",
    ],
)
def test_each_field_is_read_and_only_the_heard_one_reaches_others(reply):
    state, request = asked(reply)
    assert state["values"]["move"] == {"subject": VALUE}
    assert heard(state, "other") == ["Trust me; it is fair."]
    assert "Bluff them." in heard(state, "subject")[-1]
    assert "offer: a number from 0 to 10\nside: one of the options (Options: " in request.last


@pytest.mark.parametrize(
    "reply",
    [
        "secret_plan: a\noffer: 4\nside: blue",
        "secret_plan: a\noffer: 40\nside: blue\nmessage: b",
        "secret_plan: a\noffer: 4\nside: blue\nmessage: b\noffer: 5",
        Say("secret_plan: a\nside: blue\nmessage: b\noffer: 1", finish="length"),
    ],
)
def test_a_missing_illegal_contradicted_or_cut_field_gives_no_answer(reply):
    state, _ = asked(reply)
    assert state["status"] == "invalid" and heard(state, "other") == []


def test_fields_can_be_held_to_a_schema():
    state, request = asked(json.dumps({"answer": VALUE}), read="json")
    assert state["values"]["move"] == {"subject": VALUE}
    assert request.body["response_format"]["json_schema"]["schema"]["properties"]["answer"][
        "required"
    ] == list(FIELDS)


def test_a_field_of_no_known_type_is_a_mistake():
    with pytest.raises(aschlab.StudyError, match="The field x has 'choise'"):
        aschlab.load(sketch([{"ask": "subject", "fields": {"x": {"choise": ["a", "b"]}}}])).check()


def test_a_text_field_runs_to_the_next_field():
    state, _ = asked("message: Hello.\n\nTrust me.\noffer: 4\nside: blue\nsecret_plan: Bluff.\n\nThen leave.")
    assert heard(state, "other") == ["Hello.\n\nTrust me."]
    assert state["values"]["move"]["subject"]["secret_plan"] == "Bluff.\n\nThen leave."


def test_a_last_field_that_is_heard_and_has_a_blank_line_is_asked_again():
    start = "secret_plan: Bluff.\noffer: 4\nside: blue\nmessage: Trust me."
    seats = {"subject": {"model": "subject"}, "other": {"script": "x"}}
    with Loopback(lambda request: start + "\n\n(I am lying.)" * (not request.number)) as server:
        state = play(sketch([{"ask": "subject", "fields": FIELDS}], seats) | {"models": served(server)})
    assert [one["status"] for one in state["answers"]] == ["unreadable", "valid"]
    assert heard(state, "other") == ["Trust me."]


SOME = {
    "offer": {"number": {"min": 0, "max": 10}},
    "to": {"choice": ["Ann", "Bo"], "optional": True},
    "message": {"heard": True, "optional": True},
}
BARE = {"offer": 4, "to": None, "message": None}


@pytest.mark.parametrize(
    ("reply", "how"),
    [
        ("Here is my move.\n\n**Offer:** $4", "text"),
        ("offer: 4\nto: -\nmessage: None", "text"),
        ("offer: 4\nto:\nmessage: (none)", "text"),
        ('{"offer": 4}', "text"),
        (json.dumps({"answer": BARE}), "json"),
    ],
)
def test_an_optional_field_that_is_left_out_is_none_and_is_not_heard(reply, how):
    state, _ = asked(reply, fields=SOME, read=how)
    assert state["values"]["move"] == {"subject": BARE}
    assert not any(heard(state, "other"))


def test_an_optional_field_that_cannot_be_read_is_not_none():
    question = Fields({"to": Choice("Ann", "Bo", show="words")}, optional=("to",))
    replies = ("to: Cy", "to: Ann or Bo", "I wonder whom to write to.")
    assert {read(reply, question).status for reply in replies} == {"unreadable"}


def test_a_script_may_leave_an_optional_field_out():
    steps = [{"ask": "peer", "fields": SOME, "save": "move"}]
    assert play(sketch(steps, {"peer": {"script": {"offer": 4}}}))["values"]["move"] == {"peer": BARE}


@pytest.mark.parametrize("how", ["text", "json"])
def test_the_random_model_leaves_out_optional_fields_and_varies_a_picks_size(how):
    fields = SOME | {"team": {"pick": {"from": ["Ann", "Bo", "Cy"], "count": [0, 2]}}}
    ask = {"ask": "subject", "fields": fields, "read": how, "retries": 0}
    given = [one["value"] for one in play(sketch([{"repeat": 20, "steps": [ask]}]))["answers"]]
    assert {len(one["team"]) for one in given} == {0, 1, 2}
    assert {one["to"] for one in given} == {None, "Ann", "Bo"}


TEAM = Pick(["Ann", "Bo", "Cy", "Di"], (1, 3), show="words")


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("Bo", ["Bo"]),
        ("Cy seems shifty.\n\n**Answer:** Bo and Di", ["Bo", "Di"]),
        ("I choose Ann, Bo and Di.", ["Ann", "Bo", "Di"]),
        ("I choose Ann. Bo should come too.", None),
        ("Ann, Bo, Cy, Di", None),
        ("none", None),
    ],
)
def test_a_pick_of_varying_size_is_read_only_when_it_is_whole(reply, value):
    assert read(reply, TEAM).value == value


def test_a_pick_of_varying_size_is_held_to_its_bounds_and_is_never_scored():
    assert (TEAM.json_schema()["minItems"], TEAM.json_schema()["maxItems"]) == (1, 3)
    ask = {"ask": "subject", "pick": {"from": ["Ann", "Bo"], "count": [1, 3]}}
    assert play(sketch([ask | {"read": "auto"}]))["answers"][0]["read"] == "text"
    with pytest.raises(aschlab.StudyError, match="read: text"):
        aschlab.load(sketch([ask | {"read": "logprobs"}])).check()


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_states_a_picks_bounds_and_marks_an_optional_field(language):
    question = Fields({"team": TEAM, "note": Text()}, optional=("note",))
    team, note = parts_of(question, Prompts(language=language))["shown"].splitlines()
    assert "1" in team and "3" in team and "-" not in team
    assert " -" in note


@pytest.mark.parametrize(
    "aside", ["\nPrivate plan: I am the wolf", "\nplan - I am the wolf", " plan: I am the wolf"]
)
def test_a_private_field_under_a_loose_heading_is_never_heard(aside):
    question = Fields({"message": Text(), "plan": Text()}, heard=["message"], optional=["plan"])
    assert read(f"message: Let us share.{aside}", question).status == "unreadable"
