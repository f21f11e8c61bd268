import re
from contextlib import nullcontext

import pytest

import aschlab
from aschlab.agents.modular.learning import by_role
from aschlab.agents.modular.text import items_in
from tests.table import AGENT, BOT, avalon, played, prompt_of


def series(learning, say=None, games=2):
    seat = AGENT | {"learning": learning}
    return played(avalon(seat, BOT, series=games, speeches=0, strategies={"Merlin": "Stay hidden."}), say)


def test_what_a_role_learned_in_game_1_is_in_its_requests_of_game_2():
    game = series(True)
    before, after = game.seat_of("Merlin", 1), game.seat_of("Merlin", 2)
    advice, strategy, digest = (
        game.of(f"learning {part}", before, 1, "generate")[0]
        for part in ("suggestions", "strategy", "digest")
    )
    assert "Stay hidden." in prompt_of(strategy)
    assert advice.reply["text"] in prompt_of(strategy)
    analysis = prompt_of(game.of("analysis", after, 2)[0])
    assert f"Your strategy: {strategy.reply['text']}" in analysis
    assert digest.reply["text"] in analysis
    assert "Stay hidden." not in analysis


@pytest.mark.parametrize("learning", [False, {"frozen": True}])
def test_with_learning_off_nothing_of_game_1_reaches_game_2(learning):
    game = series(learning)
    first = {call.reply["text"] for call in game.of(game=1, kind="generate")}
    assert not first & set(re.findall(r"mark\d+x", "".join(map(prompt_of, game.of(game=2)))))
    assert "Your strategy: Stay hidden." in prompt_of(game.of("analysis", game.seat_of("Merlin", 2), 2)[0])
    assert not [call for call in game.calls if call.key.step == "learn"]


def test_the_two_servants_share_one_lesson_at_three_calls_a_role():
    game = series(True, games=1)
    assert len([call for call in game.of(kind="generate") if call.key.module.startswith("learning")]) == 3 * 3


def test_lessons_name_roles_and_keep_to_three_suggestions_and_two_sentences():
    def say(prompt):
        if "Give three suggestions" in prompt:
            return "My advice:\n1. Watch Player 1.\n2. Two.\n3. Three.\n4. Four."
        return "Doubt player 2. Be brief! And a third." if "Write the strategy anew" in prompt else None

    game = series(True, say, games=1)
    roles = game.state["games"][0]["roles"]
    assert f"Watch {roles['player_1']}.\nTwo.\nThree.\n\n" in prompt_of(game.of("learning strategy")[0])
    assert game.state["table"]["lessons"]["Merlin"]["strategy"] == f"Doubt {roles['player_2']}. Be brief!"
    assert not re.search(r"Player \d", prompt_of(game.of("learning suggestions")[0]))


def test_an_empty_reply_keeps_the_old_strategy():
    game = series(True, lambda prompt: "" if "Write the strategy anew" in prompt else None, games=1)
    assert game.state["table"]["lessons"]["Merlin"]["strategy"] == "Stay hidden."


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Players 1, 2 and 10 lied.", "Merlin and Morgana and Oberon lied."),
        ("player_2, P1 and seat #10", "Morgana, Merlin and Oberon"),
        ("Player 1 and 2 others", "Merlin and 2 others"),
        ("Distrust Player 2 and 10 early", "Distrust Morgana and Oberon early"),
        ("Player 7's vote", "someone's vote"),
        ("Top 3 of 6 players, step 2", "Top 3 of 6 players, step 2"),
    ],
)
def test_seats_become_roles(text, named):
    assert by_role(text, {"Player 1": "Merlin", "Player 2": "Morgana", "Player 10": "Oberon"}) == named


@pytest.mark.parametrize(
    "reply",
    [
        "**1. Stay hidden:**\nSay little.\n\n**2. Vote:**\n- Reject **once**.",
        "### Advice\n1. **Stay hidden**\n   Say little.\n---\n2. **Reject once.**",
    ],
)
def test_headings_are_not_suggestions(reply):
    assert items_in(reply) == ["Say little.", "Reject once."]


@pytest.mark.parametrize(("module", "refused"), [("planning", True), ("profile", False), ("analysis", False)])
def test_learning_that_no_module_reads_is_refused(module, refused):
    study = avalon(BOT, BOT, players=5, speeches=0)
    study["seats"]["Merlin"] = AGENT | {"modules": [module, "action"], "learning": True}
    with pytest.raises(aschlab.StudyError, match="none of its prompts") if refused else nullcontext():
        assert aschlab.load(study).check().trials == 1
