"""What the store brings back, with the real encoder, and what a seat without memory has lost."""

import re

import pytest

from aschlab.agents.modular.learning import by_role
from aschlab.agents.modular.text import without_asides
from aschlab.models.backend import Overflow
from tests.loopback import Fail, Loopback
from tests.sketches import play, run, served
from tests.table import AGENT, BOT, WEREWOLF, avalon, played, prompt_of

pytestmark = pytest.mark.slow

ENCODER = {"encoder": "local:Xenova/all-MiniLM-L6-v2"}
FACT = "The spare key to the boathouse lies under the blue flowerpot."
TOPICS = ["tea", "rain", "chess", "trains", "bread", "violins", "tulips", "football", "taxes", "owls"]


@pytest.mark.real
@pytest.mark.parametrize("encoder", ["encoder", None])
def test_a_fact_from_round_3_of_30_returns_when_it_matters(encoder):
    def subject(request):
        """Summarizes only what has just happened, so that the running summary forgets all else."""
        news = re.search(r"just happened:\n(.*)", request.last)
        return f"Sure! Here is my summary:\n\n{news[1]}" if news else "I see."

    news = [f"We chatted about {TOPICS[n % 10]} for {n} minutes." for n in range(30)]
    news[2] = FACT
    asks = ["Any thoughts on that?"] * 29 + ["The boathouse is locked. How do we get in?"]
    steps = [{"tell": "{{ news[n - 1] }}"}, {"ask": "ann", "text": "{{ asks[n - 1] }}"}]
    seats = {"ann": {"model": "subject", "modules": ["memory"], "memory": {"encoder": encoder}}}
    with Loopback(subject) as server:
        study = {"models": served(server) | ENCODER, "values": {"news": news, "asks": asks}, "seats": seats}
        state = play(study | {"steps": [{"repeat": 30, "as": "n", "steps": steps}]})
    assert FACT not in state["minds"]["ann"]["summary"]
    assert (f"(Round 3) {FACT}" in server.requests[-1].last) == bool(encoder)


LESSONS = [
    "When you propose a team as the leader, choose yourself and the players you trust most.",
    "Vote to reject any team that repeats a failed one.",
    "On the quest, hold back your fail card if only two cards are played.",
]


@pytest.mark.real
def test_a_lesson_of_an_earlier_game_returns_in_a_like_situation():
    def subject(request):
        if "Give three suggestions" in request.last:
            return "Certainly! Here are three suggestions:\n\n" + "\n".join(f"- {one}" for one in LESSONS)
        return "Let me think."

    seat = {"model": "subject", "modules": ["memory", "action"], "memory": {"encoder": "encoder"}}
    study = avalon(BOT, seat | {"learning": {"recall": 2}}, series=2, speeches=0, variant="paper")
    with Loopback(subject) as server:
        play(study | {"models": served(server) | ENCODER})
    moves = [request.last for request in server.requests if "Now make your move" in request.last]
    found = [re.search(r"may apply now:\n- (.*)\n- (.*)(?s:.*)make your move.\n(.*)", move) for move in moves]
    assert found[0] is None  # nothing has been learned in game 1
    leading, voting, playing = (
        [one.groups()[:2] for one in found if one and word in one[3].lower()]
        for word in ("leader", "approve", "card")
    )
    assert {first for first, _ in voting} == {LESSONS[1]} and {first for first, _ in playing} == {LESSONS[2]}
    assert leading and all(LESSONS[0] in both for both in leading)


def test_lessons_are_recalled_only_if_asked_for_and_only_by_their_own_role():
    def lessons_shown(learning):
        game = played(avalon(AGENT | {"learning": learning}, BOT, series=2, speeches=0))
        own = game.of("learning suggestions", game.seat_of("Merlin", 1), 1, "generate")[0].reply["text"]
        prompts = map(prompt_of, game.of("analysis", game.seat_of("Merlin", 2), 2))
        return own, {one for prompt in prompts for one in re.findall(r"may apply now:\n- (\w+)", prompt)}

    own, shown = lessons_shown({"recall": 3})
    assert shown == {own}
    assert not lessons_shown(True)[1]


@pytest.mark.parametrize(
    "reply",
    [
        "Certainly! Here is the revised strategy.\n\nStay quiet. Watch the votes.",
        "Sure, here's an updated strategy for Merlin: Stay quiet. Watch the votes.",
        "**Revised strategy:**\nStay quiet. Watch the votes.\n\nLet me know if you want changes!",
        "Based on the suggestions, I have revised my approach.\n\nStay quiet. Watch the votes. Good luck!",
    ],
)
def test_a_strategy_is_stored_without_the_model_s_preamble(reply):
    assert without_asides(reply) == "Stay quiet. Watch the votes."
    study = avalon(AGENT | {"learning": True}, BOT, speeches=0)
    game = played(study, lambda prompt: reply if "Write the strategy anew" in prompt else None)
    assert game.state["table"]["lessons"]["Merlin"]["strategy"] == "Stay quiet. Watch the votes."


def test_wolves_learn_too():
    seats = {"village": {"bot": "random"}, "wolves": AGENT | {"learning": {"recall": 1}}}
    settings = {"game.series": 2, "seats": seats, "models.encoder": "random"}
    game = played(WEREWOLF, settings=settings)
    learned = game.of("learning strategy", game=1, kind="generate")[0].reply["text"]
    prompt = prompt_of(game.of("planning", game=2)[0])
    assert f"Your strategy: {learned}" in prompt and "may apply now" in prompt
    assert by_role("Ann trusts Anna.", {"Ann": "Seer", "Anna": "Wolf"}) == "Seer trusts Wolf."


@pytest.mark.parametrize(("arm", "remembers"), [("no_memory", False), ("no_summary", True)])
def test_without_memory_a_seat_forgets_earlier_quests(arm, remembers):
    settings = {"game.series": 1, "seats.evil.agent": "modular", "seats.evil.learning": False}
    settings["game.strike_any_time"] = False  # or a lucky strike ends the game in its first quest
    game = played("avalon/ablations", given={"levels": {"plays": "good", "ours": arm}}, settings=settings)
    early = next(one["text"] for one in game.state["events"] if one["speaker"] and "mark" in one["text"])
    last = prompt_of(game.of("analysis", game.seat_of("Merlin"))[-1])
    assert "Your secret role is Merlin" in last
    assert (re.search(r"mark\d+x", early)[0] in last) == remembers


def test_a_failed_game_ends_its_series_and_keeps_the_finished_games():
    def say(prompt):
        if "Your strategy: mark" in prompt:
            raise Overflow("It does not fit.")

    game = played(avalon(AGENT | {"learning": True}, BOT, series=3, speeches=0), say)
    assert (game.state["status"], len(game.state["games"])) == ("done", 1)
    assert game.state["error"].startswith("The series ended after 1 of its 3 games.")


def test_a_run_reports_a_series_that_ended_early(tmp_path):
    def subject(request):
        too_long = Fail(400, "maximum context length", code="context_length_exceeded")
        return too_long if "Your strategy: Wait." in request.text else "Wait."

    seat = {"model": "subject", "modules": ["profile"], "learning": True, "memory": {"encoder": "subject"}}
    study = avalon(seat, BOT, series=3, speeches=0, variant="paper")
    with Loopback(subject) as server:
        measures = {"won": {"per": "game", "value": "{{ game.winner == 'good' }}"}}
        played_out = run(study | {"models": served(server), "measures": measures}, tmp_path)
    assert list(played_out.measures["game"]) == [1]
    assert any("ended 1 series early" in one.sentence and one.flagged for one in played_out.findings.checks)
