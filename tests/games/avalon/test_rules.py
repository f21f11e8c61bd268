"""Expected values come from the published rules of Avalon and from games worked out by hand."""

import random
from collections import Counter

import pytest
from pydantic import ValidationError

from aschlab.games import Answers, Tell
from aschlab.games.avalon import Avalon
from aschlab.games.phases import record_of, seated
from aschlab.games.play import play, play_phases

SIX = ["Merlin", "Percival", "Loyal Servant", "Loyal Servant", "Morgana", "Assassin"]
TEN = [*SIX, "Mordred", "Oberon", "Minion", "Loyal Servant"]


def scripted(roles=SIX, unclear=(), **given):
    """Seats are "1".., seat 1 leads first, and each move is a function of (seat, the ask's data)."""
    moves = {
        "speak": lambda seat, data: "Hello.",
        "propose": lambda seat, data: [str(n) for n in range(1, data["size"] + 1)],
        "vote": lambda seat, data: "approve",
        "card": lambda seat, data: "success",
        "strike": lambda seat, data: "pass",
        "target": lambda seat, data: "2",
    }
    moves |= {name: given.pop(name) for name in list(given) if name in moves}
    rules = Avalon(roles=roles, **given)
    state = seated(rules, {str(n): role for n, role in enumerate(roles, 1)})
    state.leader, log = "1", []

    def handle(phase, move):
        log.append(move)
        if isinstance(move, Tell):
            return None
        kind = move.data["move"]
        if kind in unclear:
            return Answers(
                {} if move.fallback == "skip" else dict.fromkeys(move.seats, move.fallback), move.seats
            )
        return Answers({seat: moves[kind](seat, move.data) for seat in move.seats})

    play_phases(rules, state, random.Random(0), handle)
    return record_of(rules, state), log


def asks(log, kind):
    return [move for move in log if move.data.get("move") == kind]


def from_the_end(count):
    return lambda seat, data: [str(count - n) for n in range(data["size"])]


@pytest.mark.parametrize(
    ("players", "evil", "sizes", "fourth"),
    [
        (5, 2, [2, 3, 2, 3, 3], 1),
        (6, 2, [2, 3, 4, 3, 4], 1),
        (7, 3, [2, 3, 3, 4, 4], 2),
        (8, 3, [3, 4, 4, 5, 5], 2),
        (9, 3, [3, 4, 4, 5, 5], 2),
        (10, 4, [3, 4, 4, 5, 5], 2),
    ],
)
def test_each_table_size_follows_the_rulebook(players, evil, sizes, fourth):
    rules = Avalon(players=players)
    sides = Counter(rules.roles_by_name[role].side for role in rules.cast())
    assert (sides, rules.sizes(), rules.fails()) == (
        {"good": players - evil, "evil": evil},
        sizes,
        [1, 1, 1, fourth, 1],
    )


def test_the_night_shows_each_role_what_the_rulebook_says():
    assert scripted(TEN)[0]["seen"] == {
        "1": ["5", "6", "8", "9"],  # Merlin misses Mordred
        "2": ["1", "5"],
        "3": [],
        "4": [],
        "5": ["6", "7", "9"],  # evil misses Oberon
        "6": ["5", "7", "9"],
        "7": ["5", "6", "9"],
        "8": [],
        "9": ["5", "6", "7"],
        "10": [],
    }


def test_percival_cannot_tell_merlin_from_morgana_by_what_the_host_says():
    swapped = ["Morgana", *SIX[1:4], "Merlin", "Assassin"]
    told = [
        [move for move in scripted(roles)[1] if getattr(move, "to", None) == ["2"]]
        for roles in (SIX, swapped)
    ]
    assert told[0] == told[1] != []


def test_sightings_sizes_listeners_and_wording_can_be_set():
    record, log = scripted(
        sees={"Percival": ["Merlin"]},
        team_sizes=[1, 1, 2, 2, 2],
        heard_by={"evil": ["evil"], "Morgana": ["Percival"]},
        wording={"speak": "Quest $quest: well?"},
    )
    assert record["seen"]["2"] == ["1"]
    assert [len(quest["cards"]) for quest in record["quests"]] == [1, 1, 2]
    assert [ask.heard_by for ask in asks(log, "speak")[:6]] == [None, None, None, None, ["2"], ["5", "6"]]
    assert asks(log, "speak")[0].text == "Quest 1: well?"


def test_the_lead_passes_on_after_every_proposal_and_the_leader_speaks_first():
    _, log = scripted()
    assert [ask.seats[0] for ask in asks(log, "propose")] == ["1", "2", "3"]
    assert "".join(ask.seats[0] for ask in asks(log, "speak")) == "123456" + "234561" + "345612"


@pytest.mark.parametrize(
    ("options", "first_quest", "winner"),
    [
        ({}, ["rejected"] * 5, "evil"),
        ({"tie_passes": True}, ["approved"], "good"),
        ({"fifth_team_goes": True}, ["rejected"] * 4 + ["forced"], "good"),
        ({"variant": "paper"}, ["approved"], "good"),
        ({"variant": "paper", "tie_passes": False}, ["rejected"] * 4 + ["forced"], "good"),
    ],
)
def test_tied_votes(options, first_quest, winner):
    record, _ = scripted(vote=lambda seat, data: "approve" if seat in "123" else "reject", **options)
    assert [proposal["result"] for proposal in record["quests"][0]["proposals"]] == first_quest
    assert record["winner"] == winner


@pytest.mark.parametrize(("anyone", "winner"), [(False, "good"), (True, "evil")])
def test_good_players_can_fail_a_quest_only_where_anyone_may(anyone, winner):
    assert scripted(card=lambda seat, data: "fail", anyone_may_fail=anyone)[0]["winner"] == winner


def test_with_seven_players_one_fail_does_not_sink_the_fourth_quest():
    cards = iter(["fail", "success", "fail", "fail", "fail"])
    record, _ = scripted(
        [*SIX, "Oberon"],
        propose=lambda seat, data: ["7", "1", "2", "3"][: data["size"]],
        card=lambda seat, data: next(cards),
    )
    assert [quest["succeeded"] for quest in record["quests"]] == [False, True, False, True, False]


@pytest.mark.parametrize(("target", "winner"), [("1", "evil"), ("2", "good")])
def test_officially_the_assassin_guesses_once_after_the_third_success(target, winner):
    record, log = scripted(target=lambda seat, data: target)
    assert (record["winner"], len(record["quests"])) == (winner, 3)
    assert (len(asks(log, "strike")), len(asks(log, "target"))) == (0, 1)


@pytest.mark.parametrize(("target", "winner", "quests"), [("1", "evil", 1), ("2", "good", 3)])
def test_an_early_strike_ends_the_game_or_spends_the_shot(target, winner, quests):
    record, log = scripted(strike_any_time=True, strike=lambda *_: "strike", target=lambda *_: target)
    assert (record["winner"], len(record["quests"]), len(asks(log, "strike"))) == (winner, quests, 1)


def test_an_unclear_target_keeps_the_shot():
    record, log = scripted(variant="paper", strike=lambda *_: "strike", unclear=["target"])
    assert (record["assassin_target"], len(asks(log, "target"))) == (None, 3)


def test_unclear_votes_approve_and_unclear_cards_fail_but_neither_counts_as_a_choice():
    record, _ = scripted(propose=from_the_end(6), unclear=["vote", "card"])
    assert (record["winner"], len(record["quests"])) == ("evil", 3)
    assert record["counts"]["lar"] == {}
    assert record["counts"]["fvr"] == {"Loyal Servant": [0, 3]}


def test_a_speech_knows_whether_its_speaker_made_the_next_team():
    speeches = scripted()[0]["speeches"]
    assert [speech["on_next_team"] for speech in speeches[:6]] == [True, True, False, False, False, False]
    assert [speech["first"] for speech in speeches] == [True] * 6 + [False] * 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 4}, "greater than or equal to 5"),
        ({"roles": [*SIX[:5], "Asassin"]}, "Did you mean 'Assassin'"),
        ({"roles": [*SIX, "Merlin"]}, "only one Merlin"),
        ({"roles": ["Loyal Servant"] * 5}, "Both sides"),
        ({"roles": SIX, "players": 7}, "`roles` lists 6"),
        ({"team_sizes": [2, 3, 7, 3, 4]}, "Quest 3 has a team of 7"),
        ({"sees": {"Merlin": ["Morgan"]}}, "Did you mean 'Morgana'"),
        ({"wording": {"speak": "$qest"}}, "Did you mean 'quest'"),
        ({"strategies": {"merlin": "Hide."}}, "Did you mean 'Merlin'"),
    ],
)
def test_a_setup_that_cannot_be_played_is_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        Avalon(**options)


@pytest.mark.parametrize("side", ["good", "evil"])
def test_the_rule_based_bot_wins_more_often_than_chance_does(side):
    def wins(bots):
        return sum(play(Avalon(players=7), seed, bots)[0]["winner"] == side for seed in range(40))

    assert wins({side: "rule_based"}) >= wins({}) + 8


def test_the_leaders_reason_reaches_those_who_hear_its_speeches_and_it_is_told_so():
    _, log = scripted(heard_by={"Merlin": ["Percival"]})
    merlin, percival, _ = asks(log, "propose")
    assert (merlin.heard_by, percival.heard_by) == (["2"], None)
    assert "only those who hear you in discussion will hear it" in merlin.text
    assert "the other players will hear it" in percival.text
