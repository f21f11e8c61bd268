"""Asks with `actions`, and `tell ... from`."""

import json

import pytest

import aschlab
from aschlab.core.actions import Action, Actions
from aschlab.core.errors import StudyError
from aschlab.core.questions import Choice, Fields, Number, Text
from aschlab.core.reading import read
from tests.loopback import Loopback
from tests.sketches import heard, play, run, served, sketch

WHISPER = {
    "description": "Send one person a private message.",
    "fields": {"to": {"choice": "{{ others }}"}, "words": "text"},
    "steps": [{"tell": "{{ value.words }}", "from": "{{ seat }}", "to": "{{ value.to }}"}],
}
LIKE = {
    "fields": {"post": {"choice": ["cats", "dogs"]}},
    "steps": [
        {"set": {"likes": "{{ likes + [[seat, value.post]] }}"}},
        {"record": {"liked": "{{ value.post }}"}},
    ],
}
ACTIONS = {"pass": {}, "like": LIKE, "whisper": WHISPER}
TRIO = {name.lower(): {"model": "subject", "name": name, "profile": name} for name in ("Ann", "Bo", "Cy")}


def feed(seats=TRIO, then=(), **keys):
    ask = {"ask": list(seats), "text": "What do you do?", "actions": ACTIONS, "save": "did"} | keys
    return sketch([{"set": {"likes": []}}, ask, *then], seats)


def scripted(**scripts):
    return {seat: {"script": script, "name": seat.title()} for seat, script in scripts.items()}


def by_name(**replies):
    return lambda request: replies[request.messages[0]["content"]]


SECRET = "**Action:** whisper\n**To:** Bo\n**Words:** The code is {{ 7 * 7 }}."


def test_a_whisper_keeps_its_speaker_and_reaches_nobody_else():
    with Loopback(by_name(Ann=SECRET, Bo="action: like\npost: dogs", Cy="pass")) as server:
        state = play(feed(then=[{"ask": "ann", "text": "And now?"}]) | {"models": served(server)})
    _, bo, cy, ann = server.requests
    assert state["values"]["did"] == {
        "ann": {"action": "whisper", "to": "bo", "words": "The code is {{ 7 * 7 }}."},
        "bo": {"action": "like", "post": "dogs"},
        "cy": {"action": "pass"},
    }
    assert "Ann: The code is {{ 7 * 7 }}." in bo.last
    assert "code" not in cy.text and "action: like" not in cy.text
    assert ann.text.count("The code is") == 1
    assert state["values"]["likes"] == [["bo", "dogs"]]


def test_those_who_act_together_hear_nothing_of_each_other_first():
    with Loopback(by_name(Ann=SECRET, Bo="pass", Cy="pass")) as server:
        state = play(feed(order="together") | {"models": served(server)})
    assert not any("code" in request.text for request in server.requests)
    assert "The code is {{ 7 * 7 }}." in heard(state, "bo")


def test_words_from_a_seat_are_its_own_turn_and_bear_its_name_for_others():
    steps = [
        {"tell": "I saw nothing.", "from": "ann", "to": "bo"},
        {"ask": list(TRIO), "text": "Well?", "heard_by": []},
    ]
    with Loopback() as server:
        play(sketch(steps, TRIO, models=served(server)))
    ann, bo, cy = server.requests
    assert {"role": "assistant", "content": "I saw nothing."} in ann.messages
    assert bo.last == "Ann: I saw nothing.\nWell?"
    assert cy.last == "Well?"


def test_an_action_is_offered_only_while_its_condition_holds():
    actions = {"wait": {}, "accept": {"when": "{{ seat == 'bo' }}"}}
    with Loopback(lambda request: "accept") as server:
        state = play(
            feed(actions=actions, fallback="skip", retries=0, heard_by=None) | {"models": served(server)}
        )
    assert state["values"]["did"] == {"bo": {"action": "accept"}}
    assert "accept" not in server.requests[0].text


def test_each_actor_has_its_own_draws_and_nested_steps_see_who_acted():
    inner = [
        {"set": {"drawn": "{{ drawn + [[seat, n, uniform(0, 1)]] }}"}},
        {"tell": "{{ names[seat] }} rolled."},
    ]
    actions = {"roll": {"steps": [{"repeat": 2, "as": "n", "steps": inner}]}}
    study = feed(scripted(ann="roll", bo="roll"), actions=actions)
    study["steps"][0] = {"set": {"drawn": []}}
    state = play(study)
    drawn = state["values"]["drawn"]
    assert [row[:2] for row in drawn] == [["ann", 1], ["ann", 2], ["bo", 1], ["bo", 2]]
    assert len({row[2] for row in drawn}) == 4
    assert heard(state, "bo")[1:3] == ["Ann rolled."] * 2


def test_rows_of_an_action_belong_to_its_seat_and_are_missing_where_it_was_not_given(tmp_path):
    seats = scripted(ann={"action": "like", "post": "cats"}, bo="Hmm.", cy="pass")
    for fallback in ("skip", {"action": "like", "post": "dogs"}):
        folder = tmp_path / str(len(fallback))
        rows = run(feed(seats, fallback=fallback), folder).measures
        assert dict(zip(rows["seat"], rows["value"], strict=True)) == {"ann": "cats", "bo": None}


def test_values_that_actions_set_for_their_seats_outlast_groups():
    actions = {
        "give": {
            "fields": {"n": {"scale": [0, 9]}},
            "steps": [{"set": {"gave": "{{ value.n }}"}, "for": "{{ seat }}"}],
        }
    }
    steps = [{"groups": {"of": "p"}, "steps": [{"ask": "p", "actions": actions}]}]
    state = play(
        sketch(steps, {"p": {"count": 4, "script": {"action": "give", "n": "{{ seat[-1] | int }}"}}})
    )
    assert state["values"]["gave"] == {"p_1": 1, "p_2": 2, "p_3": 3, "p_4": 4}


def test_a_scored_action_is_chosen_by_name_and_then_field_by_field():
    def decide(request):
        if request.is_probe:
            return {"yes": 0.9, "no": 0.1}
        if 'give "words"' in request.last:
            return "Hello there."
        if 'give "to"' in request.last:
            return {"Cy": 0.9, "Bo": 0.1}
        return {"whisper": 0.6, "like": 0.3, "pass": 0.1}

    with Loopback(decide) as server:
        study = feed(ask="ann", read="logprobs", rotate=False) | {"models": served(server, temperature=0)}
        state = play(study)
    [answer] = state["answers"]
    assert answer["value"] == {"action": "whisper", "to": "cy", "words": "Hello there."}
    assert answer["options"] == ["pass", "like", "whisper"]
    assert answer["probabilities"] == pytest.approx([0.1, 0.3, 0.6])
    assert heard(state, "cy") == ["Hello there."]


def test_an_agents_action_module_chooses_from_the_menu():
    seats = TRIO | {
        "ann": TRIO["ann"] | {"modules": ["profile", "analysis", "planning", "action", "response"]}
    }
    with Loopback(lambda request: SECRET if "Now make your move" in request.last else "A note.") as server:
        state = play(feed(seats, ask="ann") | {"models": served(server)})
    assert "- whisper: Send one person a private message." in server.requests[-1].last
    assert heard(state, "bo") == ["The code is {{ 7 * 7 }}."]


def test_an_action_can_be_held_to_a_schema():
    with Loopback(lambda request: json.dumps({"answer": {"action": "like", "post": "cats"}})) as server:
        state = play(feed(ask="ann", read="json") | {"models": served(server)})
    schema = server.requests[0].body["response_format"]["json_schema"]["schema"]
    assert len(schema["properties"]["answer"]["anyOf"]) == 3
    assert state["values"]["likes"] == [["ann", "cats"]]


def test_the_reader_finds_an_action_in_prose():
    def decide(request):
        if "Someone was asked" not in request.text:
            return "Honestly, the one about dogs made me smile, so it gets a like from me."
        return "post: dogs" if "post:" in request.text else "like"

    with Loopback(decide) as server:
        state = play(feed(ask="ann") | {"models": served(server)})
    assert [(one["value"], one["read"]) for one in state["answers"]] == [
        ({"action": "like", "post": "dogs"}, "reader")
    ]


@pytest.mark.slow
def test_a_run_with_actions_has_a_report_and_replays(tmp_path):
    from aschlab.replication.replay import Replay

    study = feed() | {
        "repetitions": 6,
        "measures": {"passed": {"per": "did", "value": "{{ value.action == 'pass' }}"}},
    }
    study["steps"][1:] = [{"repeat": 2, "as": "round", "steps": [study["steps"][1] | {"read": "auto"}]}]
    done = run(study | {"analysis": [{"measure": "passed", "by": ["round"]}]}, tmp_path)
    assert done.report().is_file()
    assert len(done.measures.query("measure == 'passed'")) == 36
    assert Replay(tmp_path).first_difference() is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"actions": {"like": LIKE | {"steps": [{"tell": "{{ value.psot }}"}]}}}, "no field 'psot'"),
        ({"actions": {"like": LIKE | {"steps": [{"tell": "{{ lkes }}"}]}}}, "actions.like.steps.0.tell"),
        ({"actions": {"like": {"fields": {"action": "text"}}}}, "Rename this field"),
        ({"actions": {"like": {"when": False}}}, "No action is on offer"),
        ({"actions": {"like": {"steps": [{"tell": "Hi", "from": ["ann", "bo"]}]}}}, "one speaker"),
        ({"heard_by": "bo"}, "only through its steps"),
        ({"choice": [1, 2]}, "one type"),
        ({"then": [{"record": {"x": "{{ did.ann.action == 'lik' }}"}}]}, "no option can equal"),
    ],
)
def test_mistakes_in_actions_are_found_before_any_call(keys, message):
    with pytest.raises(StudyError, match=message):
        aschlab.load(feed(**keys)).check()


MENU = Actions(
    (
        Action("pass", "", Fields(())),
        Action("make_offer", "", Fields({"price": Number(0, 100), "note": Text()}, optional=["note"])),
        Action("say", "", Fields({"words": Text()})),
    ),
    Choice("pass", "make_offer", "say", show="words"),
)
OFFER = {"action": "make_offer", "price": 40, "note": None}


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("Pass.", {"action": "pass"}),
        ("I could say something, but it is early.\n\naction: pass", {"action": "pass"}),
        ("action: pass\nprice: -\nwords: none", {"action": "pass"}),
        ("Action: make_offer\nPrice: $40\nNote: -", OFFER),
        ("action: make_offer, price: 40", OFFER),
        ("make_offer; price: 40", OFFER),
        ('```json\n{"action": "make_offer", "price": 40}\n```', OFFER),
        ('<tool_call>{"name": "make_offer", "arguments": {"price": 40}}</tool_call>', OFFER),
        (
            "action: say\nwords: I will pass; 40 is too much.",
            {"action": "say", "words": "I will pass; 40 is too much."},
        ),
        ("action: make_offer\nprice: 400", None),
        ("action: make_offer", None),
        ("action: pass\nprice: 40", None),
        ("action: say\nwords: Hi\naction: pass", None),
        ('{"action": "pass"}\n{"action": "say", "words": "Hi"}', None),
        ("action: say\nwords: Hi.\n\nI say this to hide my true limit.", None),
        ("action: dance", None),
    ],
)
def test_a_reply_is_read_as_one_whole_action_or_not_at_all(reply, value):
    assert read(reply, MENU).value == value


def test_an_action_can_end_the_talk_or_put_a_later_seat_out():
    actions = {"pass": {}, "quit": {"steps": [{"end": True}]}, "ban": {"steps": [{"out": "bo"}]}}
    for scripts, expected in (
        (scripted(ann="pass", bo="quit", cy="pass"), ["ann", "bo"]),
        (scripted(ann="ban", bo="pass", cy="pass"), ["ann", "cy"] * 3),
    ):
        ask = {"ask": list(scripts), "actions": actions, "save": "did"}
        state = play(sketch([{"repeat": 3, "steps": [ask]}, {"tell": "{{ did | length }} acted."}], scripts))
        assert [answer["seat"] for answer in state["answers"]] == expected
        assert heard(state, "ann")[-1] == "2 acted."
        assert not state["skipped"]


def test_actions_whisper_and_win_in_a_games_phase():
    actions = {"whisper": WHISPER, "claim": {"steps": [{"record": {"claimed": True}}, {"end": "{{ side }}"}]}}
    script = (
        "{{ 'claim' if round == 2 and role == 'Spy' "
        "else {'action': 'whisper', 'to': others[0], 'words': seat[-1]} }}"
    )
    game = {
        "roles": {"Spy": {}, "Guard": {"count": 2}},
        "phases": {"day": [{"ask": "players", "actions": actions}]},
    }
    state = play({"game": game, "seats": {"Spy": {"script": script}, "Guard": {"script": script}}})
    assert state["games"][0]["winner"] == "Spy"
    assert [(row["columns"]["role"], row["columns"]["round"]) for row in state["recorded"]] == [("Spy", 2)]
    whispers = [
        one for one in state["events"] if one["kind"] == "tell" and one["speaker"] and one["round"] == 1
    ]
    assert [one["audience"] for one in whispers] == [
        ["player_1", "player_2"],
        ["player_2", "player_1"],
        ["player_3", "player_1"],
    ]


def test_a_seat_that_wins_several_bids_draws_anew_each_time():
    actions = {"roll": {"steps": [{"record": {"drawn": "{{ uniform(0, 1) }}"}}]}}
    state = play(feed(scripted(ann="roll", bo="roll"), actions=actions, order="bids", turns=4))
    assert len({row["value"] for row in state["recorded"]}) == 4
