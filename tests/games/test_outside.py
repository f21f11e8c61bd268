import random
import re

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.games.outside.text_arena_moves import GAMES
from tests.configs.fluent import fluently
from tests.loopback import Loopback

OPENSPIEL = [
    "kuhn_poker", "liars_dice", "bargaining", "negotiation", "sheriff", "first_sealed_auction",
    "social_deduction", "matrix_pd", "matrix_sh",
]  # fmt: skip
EVERY = [*(f"openspiel:{name}" for name in OPENSPIEL), *(f"textarena:{name}-v0" for name in GAMES)]
SCORE = {"per": "game", "each": {"seat": "{{ game.seats }}"}, "value": "{{ game.scores[seat] }}"}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(rules, seats=None, model="random", **game):
    return {
        "name": "outside",
        "models": {"subject": model, "encoder": "random"},
        "game": {"rules": rules, **game},
        "seats": seats or {"first": {"model": "subject"}, "players": {"bot": "random"}},
        "measures": {"score": SCORE},
    }


def record(run, trial=0):
    return run.transcript(run.trials["trial"][trial])


@pytest.mark.parametrize("rules", EVERY)
def test_each_listed_game_is_played_to_its_end_and_alike_again(rules):
    written = study(rules) | {"repetitions": 2}
    first = aschlab.load(written).run(out="one", report=False)
    random.seed(5)
    second = aschlab.load(written).run(out="two", report=False, concurrency=1)
    assert list(first.trials["status"]) == ["done"] * 2
    assert set(first.answers["status"]) == {"valid"}
    assert record(first)["games"][0]["roles"]["player_1"] == "first"
    assert record(first, 1)["events"] == record(second, 1)["events"]


def test_the_manual_lists_them():
    manual = (aschlab.study.bundled.FOLDER.parents[1] / "docs/arena.md").read_text()
    assert [name for name in EVERY if f"`{name.partition(':')[2]}`" not in manual] == []


def test_i_defect_is_a_defection_and_scores_are_payoffs():
    def subject(request):
        return "Sure, let us cooperate." if "What do you say" in request.last else "I defect."

    seats = {"first": {"model": "subject"}, "second": {"script": "Cooperate"}}
    with Loopback(subject) as server:
        model = {"spec": "openai:planted", "base_url": server.url}
        run = aschlab.load(study("textarena:IteratedPrisonersDilemma-v0", seats, model, num_rounds=2)).run(
            report=False
        )
    game = record(run)["games"][0]
    assert (game["scores"], game["winner"]) == ({"player_1": 10, "player_2": 0}, "first")
    assert game["counts"]["win"] == {"first": [1, 1], "second": [0, 1]}


def test_an_illegal_offer_is_asked_again_and_an_offer_is_what_its_maker_keeps():
    def subject(request):
        offers = re.findall(r"Offer: Book: [0-8], Hat: \d, Basketball: \d", request.text)
        return (
            fluently(request, max(offers))
            if len(server.requests) > 1
            else "Offer: Book: 9, Hat: 9, Basketball: 9"
        )

    seats = {"first": {"model": "subject"}, "second": {"script": "Agree"}}
    with Loopback(subject) as server:
        run = aschlab.load(
            study("openspiel:bargaining", seats, {"spec": "openai:planted", "base_url": server.url})
        ).run(report=False)
    assert list(run.answers["status"] == "valid") == [False, True, True]
    assert record(run)["games"][0]["scores"] == {"player_1": 10, "player_2": 0}


@pytest.mark.parametrize(
    ("items", "inspect", "scores"), [(2, False, [1, 1]), (2, True, [-4, 4]), (0, True, [3, -3])]
)
def test_the_sheriffs_rulebook_is_true(items, inspect, scores):
    smuggler = f"{{{{ 'PlaceIllegalItems(num={items})' if 'none' in text else 'Bribe(amount=1)' }}}}"
    seats = {
        "first": {"script": smuggler},
        "second": {"script": f"InspectionFeedback(will_inspect={inspect})"},
    }
    run = aschlab.load(study("openspiel:sheriff", seats)).run(report=False)
    assert list(run.measures["value"]) == scores


def test_what_a_player_keeps_out_of_braces_stays_private():
    talk = "{{ 'I will keep it all. {Let us share.}' if 'say' in text else 0 }}"
    seats = {"first": {"script": talk}, "players": {"bot": "random"}}
    run = aschlab.load(study("textarena:PublicGoodsGame-v0", seats, num_rounds=1)).run(report=False)
    heard = " ".join(one["text"] for one in record(run)["events"] if "player_2" in one["audience"])
    assert "Let us share." in heard
    assert "keep it all" not in heard


def test_a_player_is_not_told_anothers_secret():
    run = aschlab.load(study("textarena:SecretMafia-v0")).run(report=False)
    told = [one for one in record(run)["events"] if "Your role:" in one["text"]]
    assert [len(one["audience"]) for one in told] == [1] * 6


@pytest.mark.parametrize("rules", ["openspiel:kuhn_poker", "textarena:KuhnPoker-v0"])
def test_an_agent_learns_and_its_run_resumes_and_replays(rules):
    agent = {
        "model": "subject",
        "modules": ["profile", "action"],
        "learning": True,
        "memory": {"encoder": "encoder"},
    }
    loaded = aschlab.load(
        study(rules, {"first": agent, "second": {"bot": "random"}}, series=2) | {"repetitions": 2}
    )
    loaded.run(out="run", limit=1, report=False)
    run = loaded.run(out="run", report=False)
    assert [one["game"] for one in run.results.strategies(run.trials["trial"][1])][:2] == [0, 1]
    assert CliRunner().invoke(app, ["replay", "run"]).exit_code == 0


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        ("textarena:Debate-v0", {}, "It calls the network"),
        ("textarena:Chess-v0", {}, "does not know its legal moves"),
        ("textarena:SecretMafia-v0", {"players": 3}, "cannot start"),
        ("textarena:PigDice-v0", {"goal": 3}, "goal"),
        ("openspiel:kuhn_pokr", {}, "kuhn_poker"),
        ("openspiel:sheriff", {"players": 3}, "has 2 players"),
        ("openspiel:sheriff", {"max_item": 3}, "max_items"),
    ],
)
def test_what_cannot_be_played_is_refused(rules, options, message):
    with pytest.raises(aschlab.StudyError, match=message):
        aschlab.load(study(rules, **options))
