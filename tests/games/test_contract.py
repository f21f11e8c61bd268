"""What every game must do, at every size: end, allow only legal moves, and keep its secrets."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

import aschlab
from aschlab.core.views import heard_by
from aschlab.games import Tell
from aschlab.games.avalon import Avalon, replay
from aschlab.games.bots import bots_of
from aschlab.games.phases import briefing, deal
from aschlab.games.play import play
from tests.table import AGENT, BASELINE, EXAMPLES, STARTER, WEREWOLF, avalon, played, prompt_of

pytestmark = pytest.mark.slow

GAMES = [Avalon(players=n, variant=variant) for n in range(5, 11) for variant in ("official", "paper")]
WRITTEN = [WEREWOLF, STARTER, *sorted(EXAMPLES.glob("games/*.yaml"))]


def name(rules):
    return "-".join([type(rules).__name__, *map(str, rules.model_dump(exclude_unset=True).values())])


@pytest.mark.parametrize("rules", GAMES, ids=name)
def test_bots_play_it_to_a_winner_and_a_plain_record(rules):
    sides = {role.side for role in rules.roles_by_name.values()}
    for bot in bots_of(type(rules)):
        for seed in range(5 if bot == "random" else 1):
            record, _ = play(rules, seed, dict.fromkeys(sides, bot))  # raises on an illegal move
            assert record["winner"] in sides
            assert Counter(record["roles"].values()) == Counter(rules.cast())
            assert json.loads(json.dumps(record)) == record
            assert all(0 <= n <= d and d for count in record["counts"].values() for n, d in count.values())
            assert all(
                len(row) == len(table["columns"]) for table in record["tables"] for row in table["rows"]
            )


@pytest.mark.parametrize("rules", GAMES, ids=name)
def test_a_seed_fixes_the_game(rules):
    assert play(rules, 1) == play(rules, 1) != play(rules, 2)


@pytest.mark.parametrize("rules", GAMES, ids=name)
def test_the_briefing_is_the_same_however_the_other_roles_lie(rules):
    heard = {}
    for seed in range(30):
        state = deal(rules, random.Random(seed))
        told = [
            Tell(one.text, None, one.data)
            for one in briefing(rules, state)
            if "player_1" in (one.to or state.seats)
        ]
        assert heard.setdefault(state.roles["player_1"], told) == told


@pytest.mark.parametrize("rules", GAMES, ids=name)
def test_a_role_with_no_powers_is_told_nothing_in_private_but_its_own_affairs(rules):
    for seed in range(3):
        record, events = play(rules, seed)
        for seat in (seat for seat, role in record["roles"].items() if role in ("Loyal Servant", "Villager")):
            private = [
                event for event in heard_by(seat, events) if len(event["audience"]) < len(record["seats"])
            ]
            assert [event["step"] for event in private if event["kind"] == "tell"] == ["deal"]
            assert {event["speaker"] for event in private} <= {None, seat}


def marks(value):
    return set(re.findall(r"mark\d+x", json.dumps(value)))


def assert_secrets_are_kept(game):
    """Trace every word that a model wrote, and every private line of the host, through every request."""
    author = {mark: call for call in game.of(kind="generate") for mark in marks(call.reply["text"])}
    events, records = game.state["events"], game.state["games"]
    assert {author[mark].key.module for mark in marks(events)} <= {"response", "", "answer"}
    for number, record in enumerate(records, 1):
        own = [event for event in events if event["game"] == number]
        for seat, role in record["roles"].items():
            heard = heard_by(seat, own)
            known = marks(heard) | {
                mark
                for mark, call in author.items()
                if (call.key.seat, call.key.loop[0]) == (seat, number)
                or (
                    call.key.loop[0] < number
                    and records[call.key.loop[0] - 1]["roles"][call.key.seat] == role
                )
            }
            unheard = {e["text"] for e in own if e["speaker"] is None} - {e["text"] for e in heard}
            bids = {
                row["step"].removesuffix(".bids") for row in game.state["answers"] if row["name"] == "bid"
            }
            unheard -= {e["text"] for e in own if e["kind"] == "ask" and e["step"] in bids}
            unheard |= {
                f"{record['names'][e['speaker']]}: {e['text']}\n"
                for e in own
                if e["speaker"] and e not in heard
            } - {f"{record['names'][e['speaker']]}: {e['text']}\n" for e in heard if e["speaker"]}
            calls = game.of(seat=seat, game=number)
            assert marks([[call.request, call.reply] for call in calls]) <= known
            read = "\n".join(prompt_of(call) or json.dumps([call.request, call.reply]) for call in calls)
            assert not [text for text in unheard if text in read]


@pytest.mark.parametrize("players", range(5, 11))
def test_no_secret_of_avalon_reaches_the_wrong_seats_request_or_retrieval(players):
    variant = "paper" if players % 2 else "official"
    seats = (AGENT, {"model": "subject"}) if players % 3 else ({"model": "subject"}, AGENT)
    study = avalon(*seats, players=players, variant=variant, tie_passes=True, heard_by={"Morgana": ["evil"]})
    game = played(study | {"seed": players})
    assert game.state["status"] == "done"
    assert replay(game.state["games"][0], variant, tie_passes=True).winner == game.state["games"][0]["winner"]
    assert_secrets_are_kept(game)


def test_no_secret_crosses_from_role_to_role_in_a_series_that_learns():
    learners = (AGENT | {"learning": True}, BASELINE | {"learning": True})
    game = played(avalon(*learners, players=5, series=2, fifth_team_goes=True, speeches=0))
    assert {call.request["scope"]["kind"] for call in game.of(kind="recall")} == {
        "summary",
        "message",
        "experience",
    }
    assert_secrets_are_kept(game)


def each_game():
    return pytest.mark.parametrize("game", [*WRITTEN, "avalon/match"], ids=lambda one: Path(one).stem)


def briefly(game):
    """Its settings for one short game on `random`."""
    data = aschlab.load(game).blueprint.document.data
    models = {f"models.{name}": "random" for name in data["models"]}
    return models | {"game.series": 1, "repetitions": 1}


@pytest.mark.parametrize("game", WRITTEN, ids=lambda one: one.stem)
def test_no_seats_prompt_in_a_written_game_holds_what_it_was_not_told(game):
    given = {"levels": {"talk": "talking"}} if game == WEREWOLF else {}
    one = played(game, given=given, settings=briefly(game))
    assert one.state["status"] == "done"
    assert_secrets_are_kept(one)


@pytest.mark.parametrize("game", WRITTEN, ids=lambda one: one.stem)
def test_a_player_who_is_out_is_never_asked_and_the_record_is_plain(game):
    for seed in range(4):
        record, events = play(game, seed)
        assert json.loads(json.dumps(record)) == record
        for seat in record["out"]:
            name = record["names"][seat]
            left = max(
                n
                for n, one in enumerate(events)
                if re.match(f"{name} (was killed|is voted out)", one["text"])
            )
            assert not [one for one in events[left:] if one["kind"] == "ask" and seat in one["audience"]]
            assert seat in events[-1]["audience"]
    assert play(game, 1) == play(game, 1) != play(game, 2)


@each_game()
def test_a_run_that_is_cut_off_resumes_to_the_same_record(game, tmp_path):
    study = aschlab.load(game, set=briefly(game))
    whole = study.run(tmp_path / "whole", limit=1, report=False)
    with pytest.raises(aschlab.Stopped):
        study.run(tmp_path / "cut", limit=1, report=False, max_calls=len(whole.calls) // 2)
    resumed = study.run(tmp_path / "cut", limit=1, report=False)
    [trial] = whole.trials["trial"]
    assert resumed.results.transcript(trial)["games"] == whole.results.transcript(trial)["games"]
    assert resumed.events.equals(whole.events) and len(resumed.calls) == len(whole.calls)


def test_the_tracing_notices_a_leak():
    game = played(avalon(AGENT, AGENT, players=5, speeches=0))
    secret = game.of("planning", "player_1")[0].reply["text"]
    game.of("analysis", "player_2")[-1].request["messages"].append({"role": "user", "content": secret})
    with pytest.raises(AssertionError):
        assert_secrets_are_kept(game)
