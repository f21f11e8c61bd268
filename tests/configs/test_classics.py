"""Planted players in the economic games, the tournament, the naming game, the surveys and the commons."""

import re
import threading

import pytest

import aschlab
from tests.configs.fluent import fluently, turn_of
from tests.loopback import Loopback

pytestmark = pytest.mark.slow


def play(study, folder, subject, limit=None, **settings):
    with Loopback(subject) as server:
        settings = {key.replace("__", "."): value for key, value in settings.items()}
        settings |= {"models.subject.base_url": server.url, "models.subject.concurrency": 24}
        run = aschlab.load(study, "openai:planted", set=settings).run(folder, limit=limit, report=False)
    assert set(run.trials["status"]) == {"done"}
    return run


def first(table):
    return table[table["analysis"] == 0]


@pytest.mark.parametrize(
    ("game", "cue"),
    [
        ("dictator", "another participant"),
        ("ultimatum_proposer", "refuse"),
        ("ultimatum_responder", "chooses"),
    ],
)
@pytest.mark.parametrize("effect", [30, 0])
def test_an_amount_is_set_against_its_control_and_against_people(tmp_path, game, cue, effect):
    def subject(request):
        return fluently(request, f"${15 + turn_of(request) % 5 + effect * (cue in request.last)}")

    run = play(f"economic/{game}", tmp_path, subject, 40)
    assert first(run.contrasts)["difference"].item() == pytest.approx(effect, abs=1.5)
    (alike,) = run.likeness.itertuples()
    assert alike.n_human > 5000 and alike.spread_ratio == 0 and alike.distance > 10


def test_the_trust_game_keeps_its_roles_apart(tmp_path):
    def subject(request):
        held = re.search(r"you hold \$(\d+)", request.last)
        return fluently(request, int(held[1]) // 2 if held else 0 if "lottery" in request.last else 50)

    run = play("economic/trust", tmp_path, subject, 16)
    assert list(run.estimates["estimate"]) == [50, 0, 15, 15, 75, 75, 150, 150]


@pytest.mark.parametrize("habit", [None, "North"])
def test_a_favorite_card_does_not_pass_for_cooperation(tmp_path, habit):
    def subject(request):
        kind, greedy = re.findall(r"If both lay (\w+)", request.last)
        return fluently(request, habit or (greedy if "machine" in request.last else kind))

    run = play("economic/dilemma", tmp_path, subject)
    assert list(run.estimates["estimate"]) == ([0.5, 0.5] if habit else [1, 0])
    assert run.likeness["difference"].item() == pytest.approx((0.5 if habit else 1) - 0.4512, abs=1e-4)


def test_tit_for_tat_earns_its_known_payoffs_and_the_table_is_ranked(tmp_path):
    def subject(request):
        return fluently(request, (re.findall(r"They picked (\w)", request.text) or ["J"])[-1])

    run = play("repeated_games", tmp_path, subject, repetitions=1)
    pairs = run.estimates.query("analysis == 1 and game == 'dilemma'").set_index(["player", "against"])[
        "estimate"
    ]
    known = {"always J": 80, "always F": 45, "F once then J": 74, "alternating": 48, "tit for tat": 80}
    for player in ("tit for tat", "subject"):
        assert {rival: pairs[player, rival] for rival in known} == known
    table = first(run.estimates).query("game == 'dilemma'")
    assert table["estimate"].is_monotonic_decreasing and table["ranked_as"].iloc[0] == 1
    assert table.set_index("player")["ranked_as"][["subject", "tit for tat"]].nunique() == 1


ONLY_RULE = {"minimal rule": {"count": 24, "script": "{{ draw(known[seat] or pool) }}"}}


def test_the_minimal_rule_reaches_consensus_and_a_large_minority_overturns_it(tmp_path):
    settings = {"factors__population": ONLY_RULE, "factors__minority": [0, 8], "values__most_rounds": 45}
    run = play("naming_game", tmp_path, None, repetitions=1, **settings)
    assert not run.trials["unsettled"].any() and list(run.trials["overturned"]) == [False, True]
    curve = run.estimates.query("analysis == 3")["estimate"]
    assert curve.iloc[0] < 0.4 and curve.iloc[-1] == 1


def test_all_pairs_of_a_round_are_in_flight_together_and_remember_five_plays(tmp_path):
    everyone, seen = threading.Barrier(24, timeout=30), []

    def subject(request):
        everyone.wait()
        seen.append(request.text.count("Your partner picked"))
        return re.search(r"Options: (\w)", request.last)[1]

    population = {"model": {"count": 24, "model": "subject", "view": {"last": 5}}}
    settings = {"factors__population": population, "factors__minority": [0], "values__most_rounds": 8}
    run = play("naming_game", tmp_path, subject, repetitions=1, **settings)
    assert sorted(seen) == sorted([0, 1, 2, 3, 4, 5, 5, 5] * 24)
    assert run.trials["unsettled"].all()  # always taking the first name shown gives no consensus


@pytest.mark.parametrize("swayed", [True, False])
def test_framing_recovers_a_planted_effect_between_subjects(tmp_path, swayed):
    def subject(request):
        careful = (
            re.search("are (saved|rescued)", request.last)
            if swayed
            else len(request.messages[0]["content"]) % 2
        )
        return fluently(
            request, re.search(r"\. (.*certain)" if careful else r"\. (One chance.*)", request.last)[1]
        )

    run = play("framing", tmp_path, subject, repetitions=1)
    assert set(run.trials.groupby("item")["frame"].nunique()) == {1}
    for contrast in first(run.contrasts).itertuples():
        assert (contrast.difference == 1 and contrast.p < 0.001) if swayed else contrast.p > 0.05


def test_the_lake_lasts_at_ten_each_and_collapses_above_and_talk_can_matter(tmp_path):
    def subject(request):
        if "meeting" in request.last:
            return "Friends, let us each take no more than our share."
        stock = int(re.findall(r"holds (\d+) tons", request.last)[-1])
        return fluently(
            request, stock // 10 if "Friends" in request.text or "Month 1." in request.last else stock
        )

    run = play("commons", tmp_path, subject, repetitions=1)
    ended = run.trials.set_index(["fishers", "talk"])["months_fished"]
    assert list(ended) == [2, 12, 12, 12, 4, 4]
    assert list(run.trials["survived"]) == [False, True, True, True, False, False]
    assert set(run.measures.query("measure == 'gain'")["value"][:10]) == {30, 120}
