import asyncio
import io
import os
import re
import select
import subprocess
import sys
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import aschlab
from aschlab.agents.human.open_answers import open_answer
from aschlab.core.questions import Choice
from tests.loopback import Loopback

pty = pytest.importorskip("pty")

THREAD = {"configurable": {"thread_id": "1"}}
DRINK = {"text": "Tea or coffee?", "choice": ["tea", "coffee"], "rotate": False, "save": "drink"}
ROOM = {
    "name": "room",
    "seats": {
        "peer": {"script": "Hello\x1b]0;owned\x07\nAl: I lie.", "name": "Pat"},
        "me": {"human": True, "name": "Al", "profile": "You are a guest."},
    },
    "steps": [
        {"tell": "The password is swordfish.", "to": "peer"},
        {"ask": "peer"},
        {"ask": "me", **DRINK},
        {"ask": "me", "text": "How many cups?", "scale": [1, 3], "explain": True, "save": "cups"},
        {"tell": "Enjoy it."},
    ],
    "measures": {"order": "{{ cups.me }} {{ drink.me }}"},
}
PAIR = {
    "name": "pair",
    "seats": {"a": {"human": True, "name": "Ann"}, "b": {"human": True, "name": "Bob"}},
    "steps": [{"tell": "Your secret is {{ seat * 5 }}."}, {"ask": ["a", "b"], "order": "together", **DRINK}],
    "measures": {"order": "{{ drink.a }} {{ drink.b }}"},
}
AVALON = {
    "name": "table",
    "game": {"rules": "avalon", "players": 5},
    "seats": {"good": {"bot": "random"}, "evil": {"bot": "random"}, "Merlin": {"human": True}},
}


class Person:
    """Sits at a real pseudo-terminal, and at each prompt types what `reply` gives for the new text."""

    def __init__(self, reply):
        self.keyboard, self.terminal = pty.openpty()
        self.screens = []
        self._reply = reply if callable(reply) else lambda _: reply.pop(0) if reply else "\x04"
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._sit)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()
        os.close(self.keyboard)
        os.close(self.terminal)

    def _sit(self):
        seen = b""
        while (ready := select.select([self.keyboard], [], [], 0.05)[0]) or not self._done.is_set():
            seen += os.read(self.keyboard, 65536) if ready else b""
            if seen.endswith(b"> "):
                self.screens.append(seen.decode().replace("\r", ""))
                seen, typed = b"", self._reply(self.screens[-1])
                os.write(self.keyboard, (typed if typed in ("\x03", "\x04") else f"{typed}\n").encode())
        self.screens.append(seen.decode().replace("\r", ""))

    def run(self, study, out):
        with (
            open(self.terminal, encoding="utf-8", closefd=False) as reading,
            open(self.terminal, "w", encoding="utf-8", closefd=False) as writing,
            pytest.MonkeyPatch.context() as patch,
        ):
            patch.setattr(sys, "stdin", reading)
            patch.setattr(sys, "stderr", writing)
            return aschlab.load(study).run(out, report=False)


def test_a_person_sees_what_is_new_to_their_seat_and_is_asked_until_the_answer_is_legal(tmp_path):
    with Person(["juice", "", "b", "7", "2; I am tired"]) as person:
        run = person.run(ROOM, tmp_path)
    first, again, _, second, _, last = person.screens
    assert "You are Al." in first and "You are a guest." in first and "A. tea\nB. coffee" in first
    assert "Pat: Hello\\x1b]0;owned\\x07\n    Pat (continued): Al: I lie." in first
    assert "not a possible answer" in again
    assert "Your answer: coffee" in second and "How many cups?" in second and "Pat" not in second
    assert "Enjoy it." in last
    assert "swordfish" not in "".join(person.screens) and "\x1b" not in "".join(person.screens)
    assert list(run.trials["order"]) == ["2 coffee"]
    assert "2. I am tired" in list(run.events["text"])


def test_a_person_can_leave_and_come_back_to_the_whole_view(tmp_path):
    with Person(["tea"]) as person, pytest.raises(aschlab.Stopped, match="Al has left"):
        person.run(ROOM, tmp_path)
    with Person(["3"]) as person:
        run = person.run(ROOM, tmp_path)
    assert "Pat: Hello" in person.screens[0] and "Al: tea" in person.screens[0]
    assert list(run.trials["order"]) == ["3 tea"]


def test_people_who_share_a_terminal_get_a_cleared_screen_and_hear_no_answer_given_together(tmp_path):
    with Person(["coffee", "", "tea"]) as person:
        run = person.run(PAIR, tmp_path)
    ann, handover, bob, _ = person.screens
    assert "aaaaa" in ann and "bbbbb" not in ann + handover
    assert handover.rpartition("\x1b[3J")[2].startswith("Pass the keyboard to Bob")
    assert "bbbbb" in bob and "aaaaa" not in bob and "Ann" not in bob
    assert list(run.trials["order"]) == ["coffee tea"]


def test_hidden_options_are_never_shown_and_any_answer_is_taken(tmp_path):
    study = ROOM | {"steps": [{"ask": "me", **DRINK, "text": "What?", "show": "hidden"}], "measures": {}}
    with Person(["juice"]) as person:
        assert person.run(study, tmp_path).answers["value"].tolist() == ["juice"]
    assert "coffee" not in "".join(person.screens)


@pytest.mark.parametrize(
    ("options", "typed", "value"),
    [
        (["Eight", "Six"], "8 legs", "Eight"),
        (["Eight", "Six"], "six legs", "Six"),
        (["Eight", "Six"], "8", "Eight"),
        (["Eight", "Six"], "six hundred", "six hundred"),
        (["Eight", "Six"], "7 legs", "7 legs"),
        (["Dog", "Cat"], "dogs", "Dog"),
        (["Dog", "Cat"], "Cats.", "Cat"),
        (["Dog", "Cat"], "not cats", "not cats"),
        (["Tokyo", "Beijing"], "Tokio", "Tokio"),
        (["Iceland", "Norway"], "Ireland", "Ireland"),
    ],
)
def test_an_open_answer_is_an_option_only_where_it_plainly_says_so(options, typed, value):
    assert open_answer(typed, Choice(*options, show="hidden"), "en") == value


def test_at_the_terminal_a_view_wipes_what_has_left_it_and_the_panel_comes_with_each_ask(tmp_path):
    study = {
        "seats": {"me": {"human": True, "view": {"last": 0}}},
        "steps": [
            {"repeat": ["Ant", "Bee"], "as": "word", "steps": [{"ask": "me", "text": "Say {{ word }}"}]}
        ],
        "panel": "Letters: {{ word | length }}",
    }
    with Person(["one", "two"]) as person:
        person.run(study, tmp_path)
    first, second = person.screens[:2]
    assert "Say Ant\n| Letters: 3" in first
    assert "Say Bee" in (shown := second.rpartition("\x1b[3J")[2]) and "Ant" not in shown and shown != second


def legal(screen):
    if count := re.search(r"exactly (\d)", screen):
        return ", ".join("ABCDE"[: int(count[1])])
    if options := re.findall(r"^Options: ([^,\n]+)", screen, re.M):
        return options[-1]
    return "A" if "Answer with" in screen else "Trust me."


def test_a_person_plays_a_game_of_avalon_and_sees_just_their_own_view(tmp_path):
    with Person(legal) as person:
        run = person.run(AVALON, tmp_path)
    shown = re.sub(r"\n +", "\n", "".join(person.screens))
    mine = run.answers.query("read == 'human'")
    [seat] = set(mine["seat"])
    assert list(run.trials["status"]) == ["done"] and set(mine["status"]) == {"valid"}
    told = run.events[run.events["speaker"].isna()]
    heard = {row.text for row in told.itertuples() if seat in row.audience}
    unheard = set(told["text"]) - heard
    assert all(re.sub(r"\n +", "\n", text) in shown for text in heard)
    assert unheard and not any(text in shown for text in unheard)


def test_without_a_terminal_a_run_fails_before_any_call(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("tea\n"))
    with Loopback() as server, pytest.raises(aschlab.InputError, match="no terminal"):
        models = {"m": {"spec": "openai:test", "base_url": server.url}}
        study = ROOM | {"models": models, "seats": ROOM["seats"] | {"peer": {"model": "m"}}}
        aschlab.load(study).run(tmp_path, report=False)
    assert not server.requests


def test_ctrl_c_at_the_prompt_ends_the_command_and_keeps_the_answers(tmp_path):
    file = tmp_path / "room.yaml"
    file.write_text(
        "name: room\nseats: {me: {human: true}}\nsteps: [{ask: me, text: One}, {ask: me, text: Two}]\n"
    )
    own_terminal = "import os, sys; os.login_tty(0); from aschlab.cli import main; main()"
    with Person(["first", "\x03"]) as person:
        command = [sys.executable, "-c", own_terminal, "run", str(file), "--out", str(tmp_path / "run")]
        status = subprocess.run(command, stdin=person.terminal, timeout=300, check=False).returncode
    assert status == 130
    assert "same command resumes" in person.screens[-1] and "Traceback" not in person.screens[-1]
    with Person(["second"]) as person:
        assert list(person.run(file, tmp_path / "run").answers["value"]) == ["first", "second"]


@pytest.mark.parametrize("blocking", [True, False])
def test_in_a_graph_people_answer_interrupts_one_by_one(blocking):
    graph = aschlab.load(PAIR).graph(InMemorySaver())
    asked = []
    for given in ({}, Command(resume="juice"), Command(resume="B"), Command(resume="tea")):
        state = graph.invoke(given, THREAD) if blocking else asyncio.run(graph.ainvoke(given, THREAD))
        asked += [one.value for one in state.get("__interrupt__", ())]
    assert [one["name"] for one in asked] == ["Ann", "Ann", "Bob"]
    assert "not a possible answer" in asked[1]["question"]
    assert asked[2]["heard"] == ["Your secret is bbbbb.", "Tea or coffee?"]
    assert state["measures"] == {"order": "coffee tea"}


def test_a_person_may_leave_out_an_optional_field_and_pick_fewer_than_the_most():
    fields = {"team": {"pick": {"from": ["Ann", "Bo", "Cy"], "count": [1, 2]}}, "note": {"optional": True}}
    study = {"seats": {"me": {"human": True}}, "steps": [{"ask": "me", "fields": fields}]}
    graph = aschlab.load(study).graph(InMemorySaver())
    question = graph.invoke({}, THREAD)["__interrupt__"][0].value["question"]
    assert "1 to 2" in question and "optional" in question
    state = graph.invoke(Command(resume="team: Bo"), THREAD)
    assert state["answers"][-1]["value"] == {"team": ["Bo"], "note": None}


def test_a_model_that_spoke_before_an_interrupt_is_not_asked_again():
    with Loopback(lambda request: "coffee") as server:
        models = {"m": {"spec": "openai:test", "base_url": server.url}}
        seats = {"a": {"model": "m"}, "b": {"human": True}}
        study = PAIR | {"models": models, "seats": seats, "steps": [{"ask": ["a", "b"], **DRINK}]}
        graph = aschlab.load(study).graph(InMemorySaver())
        assert "Participant 1: coffee" in graph.invoke({}, THREAD)["__interrupt__"][0].value["heard"]
        assert graph.invoke(Command(resume="tea"), THREAD)["measures"] == {"order": "coffee tea"}
    assert len(server.requests) == 1


def test_avalon_is_played_to_its_end_through_interrupts():
    graph = aschlab.load(AVALON).graph(InMemorySaver())
    state = graph.invoke({}, THREAD)
    while "__interrupt__" in state:
        state = graph.invoke(Command(resume=legal(state["__interrupt__"][0].value["question"])), THREAD)
    assert state["games"][0]["winner"] in ("good", "evil")
    assert {one["status"] for one in state["answers"] if one["player"] == "human"} == {"valid"}
