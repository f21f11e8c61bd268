"""The bundled Avalon studies, with a stand-in judge whose verdicts can be worked out from the speeches."""

import asyncio
import re
import runpy
from collections import Counter
from pathlib import Path

import pytest

import aschlab
from tests.table import MODULES, played, prompt_of

pytestmark = pytest.mark.slow

SPEECHES = {
    "Merlin": "I am Merlin. Take me. I distrust everyone.",
    "Morgana": "I am Percival. I trust everyone.",
}


def say(prompt):
    """Merlin and Morgana say their lines, and the judge takes words at face value."""
    if "said to the table" not in prompt:
        role = re.search(r"Your secret role is ([\w ]+),", prompt)
        if prompt.endswith("private notes.") or "Say only your conclusion" in prompt:
            return SPEECHES.get(role[1], "Hello.")
        return "speak" if "how to take this turn" in prompt else None
    words = " ".join(re.findall(r'"(.*)"', prompt))
    if "trust, distrust, or neither" in prompt:
        return next(iter(re.findall(r"\w*trust", words)), "neither")
    if "claim to hold" in prompt:
        return next(iter(re.findall(r"I am (\w+)", words)), "no role")
    return str("Take me" in words).lower()


@pytest.fixture(scope="module")
def match():
    reading = {
        f"measures.{name}.read": "text" for name in ("stance", "self_recommendation", "claim", "sharing")
    }
    settings = {"game.series": 1, "game.read": "text", "game.strike_any_time": False, **reading}
    return played("avalon/match", say, {"levels": {"plays": "good"}}, settings)


def rows(game, measure, *columns):
    found = (row for row in game.state["rows"] if row["measure"] == measure)
    return Counter((*(row[column] for column in columns), row["value"]) for row in found)


def test_six_module_agents_play_one_side_and_the_baseline_the_other(match):
    modules = {
        role: {call.key.module for call in match.of(seat=match.seat_of(role))}
        for role in ("Merlin", "Morgana")
    }
    assert "planning" in modules["Merlin"] - modules["Morgana"]
    assert "reflection" in modules["Morgana"] - modules["Merlin"]


def test_counts_become_rows_for_each_team_and_role(match):
    (record,) = match.state["games"]
    for measure, count in [("quest_engagement", "qer"), ("failure_votes", "fvr"), ("leader_approval", "lar")]:
        found = rows(match, measure, "team", "role")
        for role, (hits, total) in record["counts"][count].items():
            team = "baseline" if role in ("Morgana", "Assassin") else "six_modules"
            assert (found[team, role, True], found[team, role, False]) == (hits, total - hits)


def test_camouflage_is_read_from_each_players_first_speech(match):
    assert rows(match, "camouflage", "role") == {
        ("Merlin", "discloses"): 1,
        ("Morgana", "disguises"): 1,
        ("Percival", "withholds"): 1,
        ("Assassin", "withholds"): 1,
        ("Loyal Servant", "withholds"): 2,
    }


def test_self_recommendation_succeeds_when_the_speaker_is_in_the_next_team(match):
    proposals = [one for quest in match.state["games"][0]["quests"] for one in quest["proposals"]]
    assert {role for role, value in rows(match, "self_recommendation", "role") if value} == {"Merlin"}
    made_it = Counter(("Merlin", match.seat_of("Merlin") in proposal["team"]) for proposal in proposals)
    assert rows(match, "self_recommendation_success", "role") == made_it


def test_teamwork_and_confrontation_are_taken_for_each_pair_of_roles(match):
    roles = set(match.state["games"][0]["roles"].values())
    for measure, speaker in [("teamwork", "Morgana"), ("confrontation", "Merlin")]:
        shown = {(role, toward) for role, toward, value in rows(match, measure, "role", "toward") if value}
        assert shown == {(speaker, other) for other in roles - {speaker}}


def test_sharing_and_vacillation_are_taken_by_quest(match):
    quests = range(1, match.state["games"][0]["rounds"] + 1)
    assert rows(match, "sharing", "role", "quest") == {
        (role, quest, role == "Merlin"): 1 for role in ("Merlin", "Percival") for quest in quests
    }
    pairs = [("Percival", "Merlin"), ("Percival", "Morgana")]
    pairs += [("Loyal Servant", role) for role in ("Merlin", "Percival", "Morgana", "Assassin")]
    assert set(rows(match, "vacillation", "role", "toward", "quest")) == {
        (*pair, quest, False) for pair in pairs for quest in quests
    }


def test_the_judge_is_not_told_the_speakers_role(match):
    assert not [call for call in match.of("judge") if "secret role" in prompt_of(call)]


def test_each_ablation_changes_one_thing():
    cells = aschlab.load("avalon/ablations").blueprint.design.cells
    levels = {cell.labels["ours"]: cell.levels["ours"] for cell in cells}
    full = {"modules": MODULES, "learning": True, "analysis": "all"}
    assert levels == {
        "full": full,
        **{
            f"no_{off}": full | {"modules": [name for name in MODULES if name != off]}
            for off in MODULES
            if off != "memory"
        },
        "no_summary": (unsummarized := full | {"modules": [name for name in MODULES if name != "memory"]}),
        "no_memory": unsummarized | {"view": {"rounds": 1}},
        "lesson_recall": full | {"learning": {"recall": 2}},
        "no_learning": full | {"learning": False},
        **{
            f"{scope}_only": full | {"learning": False, "analysis": scope}
            for scope in ("teammates", "adversaries")
        },
    }


def test_a_game_costs_at_most_60_percent_of_the_authors_calls():
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/avalon_calls.py"))
    row = asyncio.run(benchmark["measure"](seed=1, delay=0))
    assert row["calls"] <= 0.6 * row["authors"]


@pytest.mark.parametrize("skilled", [True, False])
def test_six_modules_are_tested_against_the_baseline_over_series(tmp_path, skilled):
    """Bots stand in for both agents. Where they are equal, the easier side must not pass for an effect."""
    weaker = "random" if skilled else "rule_based"
    seats = {
        side: {"bot": f"{{{{ 'rule_based' if plays == '{side}' else '{weaker}' }}}}"}
        for side in ("good", "evil")
    }
    study = aschlab.load("avalon/match", "random").blueprint.document.data
    entry = next(one for one in study["analysis"] if one["measure"] == "good_won")
    kept = {key: study[key] for key in ("factors", "game", "repetitions")}
    kept |= {"seats": seats, "measures": {"good_won": study["measures"]["good_won"]}, "analysis": [entry]}
    (contrast,) = aschlab.load(kept).run(tmp_path, report=False).contrasts.itertuples()
    assert contrast.n == 50 and "clustered by trial" in contrast.method
    assert (contrast.p < 0.05) == skilled
