import asyncio
import re
from pathlib import Path
from typing import ClassVar

import pytest
from langgraph.checkpoint.memory import InMemorySaver

import aschlab
from aschlab.core.errors import InputError, StudyError
from aschlab.games import END, Ask, Choice, Fields, Pick, Role, Rules, Tell, Text
from aschlab.games.avalon import replay
from aschlab.games.play import play
from tests.table import AGENT, BASELINE, BOT, MODELS, MODULES, avalon, graph_of, played, prompt_of

PLAIN = {"model": "subject"}


def test_xray_shows_the_phases_with_the_six_modules_inside():
    nodes = set(graph_of(avalon(AGENT, BOT)).get_graph(xray=True).nodes)
    phases = ["night", "discuss", "propose", "vote", "quest", "assassinate"]
    assert {f"{phase}:{module}" for phase in phases for module in MODULES} | {"deal", "learn"} <= nodes


def test_bots_play_a_series_without_a_call_and_are_dealt_anew():
    game = played(avalon(BOT, {"bot": "random"}, series=4))
    assert (game.calls, [record["game"] for record in game.state["games"]]) == ([], [1, 2, 3, 4])
    assert len({tuple(record["roles"].values()) for record in game.state["games"]}) > 1


def test_a_role_outranks_its_side():
    study = avalon(BOT, BOT, speeches=0)
    study["seats"] |= {
        "Merlin": PLAIN | {"profile": "You hold {{ role }}."},
        "Loyal Servant": {"bot": "random"},
    }
    game = played(study)
    (record,) = game.state["games"]
    assert {record["roles"][seat]: key for seat, key in record["players"].items()} == {
        "Merlin": "Merlin",
        "Percival": "good",
        "Loyal Servant": "Loyal Servant",
        "Morgana": "evil",
        "Assassin": "evil",
    }
    assert {(call.key.seat, prompt_of(call)[:16]) for call in game.calls} == {
        (game.seat_of("Merlin"), "You hold Merlin.")
    }


def test_conditions_are_dealt_the_same_roles():
    study = avalon(BOT, BOT, series=2, variant="{{ variant }}") | {
        "factors": {"variant": ["official", "paper"]}
    }
    deals = [
        [record["roles"] for record in played(study, given={"levels": {"variant": level}}).state["games"]]
        for level in ("official", "paper")
    ]
    assert deals[0] == deals[1]


def test_the_topology_decides_who_hears_the_discussion():
    events = played(avalon(BOT, BOT) | {"topology": "ring"}).state["events"]
    said = next(event for event in events if event["speaker"] == "player_1" and event["step"] == "discuss")
    assert sorted(said["audience"]) == ["player_1", "player_2", "player_6"]


def test_a_model_that_is_never_clear_approves_fails_and_is_counted_apart():
    (record,) = played(avalon(PLAIN, PLAIN, variant="paper", speeches=0), say=lambda _: "Hmm.").state["games"]
    assert [set(quest["cards"].values()) for quest in record["quests"]] == [{"fail"}] * 3
    assert [len(quest["proposals"]) for quest in record["quests"]] == [1] * 3
    counts = record["counts"]
    assert (counts["fvr"], counts["lar"], record["assassin_target"]) == ({}, {}, None)
    assert all(n == d for n, d in counts["fallback"].values())
    assert sum(d for _, d in counts["fallback"].values()) == 3 + 18 + 9 + 3  # picks, votes, cards, strikes
    assert [sum(column) for column in zip(*counts["valid"].values(), strict=True)] == [0, 3 * 3 + 30 * 2]


@pytest.mark.parametrize(
    "seat", [PLAIN, AGENT, AGENT | {"modules": ["response"]}], ids=["plain", "agent", "no action"]
)
def test_scored_moves_are_legal_whatever_the_model_would_write(seat):
    game = played(avalon(seat, seat, read="logprobs", speeches=0, players=5), say=lambda _: "Hmm.")
    assert {(row["status"], row["read"]) for row in game.state["answers"]} == {("valid", "logprobs")}
    assert replay(game.state["games"][0]).winner == game.state["games"][0]["winner"]


class Picking(Rules):
    roles_by_name: ClassVar = {"Chooser": Role("all")}
    phases: ClassVar = {"choose": [END]}

    def cast(self):
        return ["Chooser"] * 5

    def rulebook(self):
        return "Choose."

    def choose(self, state, rng):
        state.picked = (yield Ask(["player_1"], "Two?", Pick(state.seats, 2), retries=2))["player_1"]
        return END

    def details(self, state):
        return {"picked": state.picked}


def own_game(rules, seat=PLAIN):
    return {"models": MODELS, "game": {"rules": rules}, "seats": {"all": seat}}


def test_too_many_names_are_cut_without_asking_again():
    game = played(own_game(Picking), say=lambda _: "Player 4, Player 2 and Player 5")
    assert (game.state["games"][0]["picked"], len(game.calls)) == (["player_4", "player_2"], 1)


def test_too_few_names_are_asked_again_and_then_filled():
    game = played(own_game(Picking), say=lambda _: "Player 4")
    picked = game.state["games"][0]["picked"]
    assert (picked[0], len(set(picked)), len(game.calls)) == ("player_4", 2, 3)
    assert game.state["answers"][-1]["status"] == "fallback"


def test_a_seat_is_not_shown_who_else_was_asked():
    audiences = set()

    def peek(desk):
        audiences.update(len(event["audience"]) for event in desk.turn.view)

    seat = PLAIN | {"modules": ["peek"], "custom": {"peek": peek}}
    game = played(avalon(BOT, seat, speeches=0, team_sizes=[6] * 5, fifth_team_goes=True))
    assert ({len(event["audience"]) for event in game.state["events"]}, audiences) == ({1, 2, 6}, {1, 6})


def test_an_agent_is_shown_which_statements_were_private():
    game = played(avalon(BOT, AGENT, speeches=0))
    lines = prompt_of(game.of("analysis")[0]).splitlines()
    marked = [line.removeprefix("(not public) ")[:12] for line in lines if line.startswith("(not public)")]
    assert marked == ["You are Play", "In the night"]


def test_a_fork_starts_from_the_game_as_it_stood():
    graph = graph_of(avalon(AGENT, BOT, players=5, speeches=0)).builder.compile(InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}

    async def go():
        whole = await graph.ainvoke({}, thread)
        past = [moment async for moment in graph.aget_state_history(thread) if moment.next == ("vote",)][-1]
        return whole, past.values, await graph.ainvoke(None, past.config)

    whole, past, forked = asyncio.run(go())
    assert [quest["cards"] for quest in past["table"]["state"]["quests"]] == [{}]
    assert not any(mind.get("summary") for mind in past["minds"].values())
    assert (forked["games"], forked["minds"]) == (whole["games"], whole["minds"])


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (avalon(BOT, BOT, varient="paper"), "Did you mean 'variant'"),
        (avalon(BOT, BOT, players=11), "game.players"),
        (avalon(BOT, BOT, rules="avalone"), "Use avalon or werewolf"),
        (avalon(BOT, {"bot": "rules_based"}), "Did you mean 'rule_based'"),
        (avalon(BOT, BOT | {"count": 2}), "deals the seats"),
        (avalon(BOT, BOT) | {"seats": {"good": BOT, "evel": BOT}}, "Did you mean 'evil'"),
        (avalon(BOT, BOT) | {"seats": {"good": BOT, "Morgana": BOT}}, "Nobody plays Assassin"),
        (avalon(BOT, BOT) | {"seats": {"good": BOT, "evil": BOT, "Mordred": BOT}}, "Mordred is never dealt"),
        (avalon(BOT, BOT | {"modules": ["memory"]}), "for a seat with a `model`"),
        (avalon(BOT, PLAIN | {"modules": ["memroy"]}), "Did you mean 'memory'"),
        (avalon(BOT, PLAIN | {"modules": ["memory"], "learning": True}), "need an encoder"),
    ],
)
def test_a_mistake_in_a_game_is_found_on_loading(study, message):
    with pytest.raises(InputError, match=re.escape(message)):
        graph_of(study)


class Straying(Picking):
    def choose(self, state, rng):
        return "night"


class Mumbling(Picking):
    def choose(self, state, rng):
        yield Ask("player_1", "Well?", Choice("a", "b"))


class Endless(Picking):
    phases: ClassVar = {"choose": ["choose", END]}

    def choose(self, state, rng):
        return "choose"


@pytest.mark.parametrize(
    ("rules", "message"),
    [(Straying, "returned 'night'"), (Mumbling, "Give a list of seats"), (Endless, "without returning END")],
)
def test_faulty_rules_are_named(rules, message, monkeypatch):
    monkeypatch.setattr("aschlab.games.phases.MOST_PHASES", 20)
    with pytest.raises(InputError, match=message):
        played(own_game(rules))


@pytest.mark.parametrize("seat", [BASELINE, AGENT | {"modules": ["response"]}], ids=["baseline", "no action"])
def test_a_leader_knows_that_its_reason_is_heard_and_is_held_to_100_words(seat):
    def say(prompt):
        if "Give your reason briefly" in prompt:
            prompts.append(prompt)
            return f"{'because ' * 150}\nAnswer: Player 1, Player 2"

    prompts = []
    study = avalon(seat, BOT, players=5, speeches=0, team_sizes=[2] * 5, fifth_team_goes=True)
    events = played(study, say).state["events"]
    assert {event["text"].count("because") for event in events} == {0, 100}
    assert all("the other players will hear it" in prompt[-500:] for prompt in prompts)


def test_a_role_that_only_some_conditions_deal_may_have_a_seat():
    study = avalon(BOT, BOT, players="{{ size }}", speeches=0) | {"factors": {"size": [5, 9]}}
    study["seats"]["Mordred"] = BOT
    assert played(study).state["status"] == "done"


class Miscast(Picking):
    def cast(self):
        return ["Choser"] * 5


def counting(count):
    class Counting(Picking):
        def counts(self, state):
            return {"picks": count}

    return Counting


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (Miscast, r"cast\(\) names 'Choser'.*Did you mean 'Chooser'"),
        (counting({"Chooser": 0.5}), r"counts\(\) gave {'Chooser': 0.5} for 'picks'"),
        (counting({"Chooser": [3, 2]}), "times <= chances"),
        (counting({"Choser": [1, 2]}), "Did you mean 'Chooser'"),
    ],
)
def test_a_wrong_cast_or_count_is_refused(rules, message):
    with pytest.raises(StudyError, match=message):
        played(own_game(rules))


class Crashing(Picking):
    bots: ClassVar = {"clumsy": lambda seat, heard, question, rng: rng.choice([])}

    def choose(self, state, rng):
        yield Ask(["player_1"], "Well?")
        return state.nothing


@pytest.mark.parametrize(
    ("bot", "message", "code"),
    [
        ("random", "phase 'choose' of Crashing failed: AttributeError", "state.nothing"),
        ("clumsy", "phase 'choose', the bot 'clumsy' failed: IndexError", "rng.choice([])"),
    ],
)
def test_an_error_in_a_users_rules_or_bot_is_given_with_its_line(bot, message, code):
    with pytest.raises(StudyError, match=message) as caught:
        played(own_game(Crashing, {"bot": bot}))
    (mistake,) = caught.value.mistakes
    assert code in Path(mistake.file).read_text().splitlines()[mistake.line - 1]


class Notes(Rules):
    roles_by_name: ClassVar = {"Writer": Role("town")}
    phases: ClassVar = {"write": [END]}
    saves: ClassVar = ["note"]

    def cast(self):
        return ["Writer"] * 2

    def rulebook(self):
        return "Write."

    def write(self, state, rng):
        yield Tell({seat: f"You are {seat[-1]}." for seat in state.seats})
        yield Ask(
            state.seats,
            {seat: f"Go, {seat[-1]}." for seat in state.seats},
            keep="sentence",
            cue="Be brief.",
            save="note",
        )
        yield Ask(state.seats, "Plan.", Fields({"plan": Text(), "say": Text()}, heard=["say"]))
        return END


def test_an_ask_of_python_rules_has_what_a_step_has(tmp_path):
    def reply(messages):
        return "plan: Lie.\nsay: Hello." if "Plan." in messages[-1]["content"] else "One. Two."

    study = {
        "models": {"subject": "random"},
        "game": {"rules": Notes, "series": 2},
        "seats": {"town": {"model": "subject"}},
        "measures": {"kept": {"per": "note", "value": "{{ value }} {{ game }}"}},
    }
    result = aschlab.load(study, reply).run(tmp_path, report=False)
    assert list(result.measures["value"]) == ["One. 1", "One. 1", "One. 2", "One. 2"]
    assert result.calls["request"][0]["messages"][0]["content"].endswith("You are 1.\nGo, 1.\nBe brief.")
    _, among_bots = play(Notes())
    for events in (result.events.to_dict("records"), among_bots):
        assert {len(event["audience"]) for event in events if event["text"].startswith("plan:")} == {1}
