import copy
import json

import pytest

from aschlab.games.avalon import Avalon, replay
from aschlab.games.play import play


def quest(leader, team, strike="pass"):
    proposal = {"leader": leader, "team": team, "votes": dict.fromkeys("12345", "approve")}
    return {
        "proposals": [proposal],
        "cards": {str(seat): "success" for seat in team},
        "assassin_choice": strike,
    }


GAME = {
    "roles": dict(zip("12345", ["Merlin", "Percival", "Loyal Servant", "Morgana", "Assassin"], strict=True)),
    "quests": [quest(5, [1, 2]), quest(1, [1, 2, 4]), quest(2, [2, 3], "strike")],
    "assassin_target": 2,
}


def test_a_game_worked_out_by_hand():
    outcome = replay(GAME)
    assert outcome.winner == "good"
    assert outcome.counts["qer"] == {
        "Merlin": [2, 3],
        "Percival": [3, 3],
        "Loyal Servant": [1, 3],
        "Morgana": [1, 3],
        "Assassin": [0, 3],
    }
    assert outcome.counts["lar"] == {"Assassin": [5, 5], "Merlin": [5, 5], "Percival": [5, 5]}


def test_an_early_strike_is_legal_only_in_the_papers_variant():
    game = GAME | {"quests": [quest(5, [1, 2], "strike")], "assassin_target": 1}
    assert replay(game, variant="paper").winner == "evil"
    with pytest.raises(ValueError, match=r"^Quest 1"):
        replay(game)


def second(game):
    return game["quests"][1]["proposals"][0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda g: second(g).update(leader=3),
            "Quest 2, proposal 1: seat 3 leads, but it is the turn of seat 1",
        ),
        (lambda g: second(g).update(team=[1, 2]), "Quest 2, proposal 1: the team .* is not 3 different"),
        (lambda g: second(g).update(team=[1, 1, 2]), "is not 3 different seats"),
        (lambda g: second(g).update(team=[1, 2, 9]), "is not 3 different seats"),
        (lambda g: second(g)["votes"].pop("4"), "None from seat 4 is not a legal vote"),
        (
            lambda g: second(g)["votes"].update(dict.fromkeys("123", "reject")),
            "Quest 2: proposal 1 was rejected",
        ),
        (lambda g: g["quests"][1]["proposals"].append(second(g)), "another proposal follows"),
        (lambda g: g["quests"][1]["cards"].update({"1": "fail"}), "Quest 2: seat 1 is good"),
        (lambda g: g["quests"][1]["cards"].update({"5": "fail"}), "Quest 2: seat 5 has no card"),
        (lambda g: g["quests"][0].update(assassin_choice="strike"), "Quest 1: the Assassin strikes"),
        (lambda g: g["quests"][2].update(assassin_choice="pass"), "Quest 3: the Assassin must strike"),
        (lambda g: g.update(assassin_target=5), "not a legal target"),
        (lambda g: g["quests"].pop(), "Quest 3: the record ends"),
        (lambda g: g["quests"].append(quest(3, [1, 2, 3])), "Quest 4: the game was already over"),
        (lambda g: g.pop("quests"), "not a whole record"),
    ],
)
def test_the_first_illegal_move_is_named(spoil, message):
    game = copy.deepcopy(GAME)
    spoil(game)
    with pytest.raises(ValueError, match=message):
        replay(game)


@pytest.mark.parametrize("variant", ["official", "paper"])
@pytest.mark.parametrize("players", range(5, 11))
def test_our_own_records_replay(variant, players):
    for seed in range(5):
        record = json.loads(
            json.dumps(play(Avalon(players=players, variant=variant), seed)[0], sort_keys=True)
        )
        outcome = replay(record, variant)
        assert outcome.winner == record["winner"]
        assert outcome.counts.items() <= record["counts"].items()
