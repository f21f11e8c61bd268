"""Several typed answers from one reply."""

import json

import pytest

import aschlab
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
