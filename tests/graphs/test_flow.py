"""The steps `out`, `end` and `forget` outside games."""

import pytest

import aschlab
from tests.sketches import heard, play, sketch
from tests.table import AGENT, MODELS, played, prompt_of

FOUR = {"member": {"script": "Hi", "count": 4}}


def told(steps, seats=FOUR, **more):
    state = play(sketch(steps, seats, **more))
    return [event["text"] for event in state["events"] if event["kind"] == "tell"], state


def test_a_seat_that_is_out_leaves_its_groups_hears_on_and_is_still_measured():
    steps = [
        {"out": ["member_2", "member_3"], "tell": "{{ seat }} leaves."},
        {"out": "{{ none }}", "tell": "Nobody."},
        {"ask": ["member"], "text": "With {{ len(others) }}?", "save": "said"},
        {"ask": "member_2", "text": "Still there?"},
    ]
    texts, state = told(steps, measures={"all": "{{ len(seats.member) }}", "asked": "{{ len(said) }}"})
    assert texts == ["member_2 leaves.", "member_3 leaves."]
    assert state["measures"] == {"all": 4, "asked": 2}
    assert heard(state, "member_2")[-2:] == ["Hi", "Hi"] and "With 1?" in heard(state, "member_1")
    assert "Still there?" not in heard(state, "member_2")


def test_a_seat_that_goes_out_inside_a_group_stays_out():
    steps = [
        {"groups": {"of": "member"}, "as": "pair", "steps": [{"out": "{{ pair[0] }}"}]},
        {"tell": "{{ len(seats.member) }}"},
    ]
    assert told(steps)[0] == ["2"]


def test_end_leaves_all_loops_and_the_steps_after_them_go_on():
    stop = {"when": "{{ a == 2 and b == 1 }}", "steps": [{"end": True}, {"tell": "never"}]}
    inner = {"repeat": 2, "as": "b", "steps": [{"tell": "{{ a }}{{ b }}."}, stop]}
    steps = [
        {"repeat": 3, "as": "a", "steps": [inner, {"tell": "pass"}]},
        {"repeat": 2, "steps": [{"tell": "after"}]},
    ]
    assert told(steps)[0] == ["11.", "12.", "pass", "21.", "after", "after"]


def test_end_inside_a_group_leaves_only_that_groups_loops():
    talk = {"repeat": 2, "steps": [{"tell": "turn"}, {"end": True, "when": "{{ 'member_1' in pair }}"}]}
    groups = {
        "groups": [["member_1", "member_2"], ["member_3", "member_4"]],
        "as": "pair",
        "steps": [talk, {"tell": "bye"}],
    }
    _, state = told([{"repeat": 2, "steps": [groups]}])
    assert (heard(state, "member_1"), heard(state, "member_3")) == (
        ["turn", "bye"] * 2,
        ["turn", "turn", "bye"] * 2,
    )


def test_end_outside_loops_ends_the_steps_and_the_measures_are_taken():
    texts, state = told(
        [{"tell": "one"}, {"end": True}, {"tell": "two"}], measures={"n": "{{ len(events) }}"}
    )
    assert (texts, state["measures"]) == (["one"], {"n": 1})


@pytest.mark.parametrize("seat", [{"model": "subject"}, AGENT | {"acts": ["speak"]}])
def test_a_seat_that_forgets_keeps_its_profile_and_opening_and_nothing_else(seat):
    rounds = {
        "repeat": 3,
        "as": "n",
        "steps": [{"tell": "Secret {{ n }}."}, {"ask": "one", "text": "Speak."}],
    }
    steps = [
        {"tell": "Opening."},
        rounds,
        {"forget": "one"},
        {"tell": "Fresh."},
        {"ask": "one", "text": "Again."},
    ]
    game = played({"models": MODELS, "seats": {"one": seat | {"profile": "Ann."}}, "steps": steps})
    earlier = {call.reply.get("text") for call in game.calls if call.key.step.startswith("steps.1")} - {None}
    after = [prompt_of(call) for call in game.of(kind="generate") if call.key.step == "steps.4"]
    assert all("Ann." in prompt and "Opening." in prompt for prompt in after) and "Fresh." in after[-1]
    assert not [word for word in (*earlier, "Secret") if word in "".join(after)]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([{"forget": "person"}], "cannot be made to forget"),
        ([{"go": "day"}], "belongs in a game's phase"),
        ([{"play": "game"}], "has no `game`"),
        ([{"end": "wolves"}], "Only a phase"),
        ([{"ask": "person", "order": "bids"}], "go together"),
    ],
)
def test_a_step_that_cannot_work_is_refused(steps, words):
    with pytest.raises(aschlab.StudyError, match=words):
        aschlab.load(sketch(steps, {"person": {"human": True}})).check()
