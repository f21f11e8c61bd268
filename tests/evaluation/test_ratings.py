import numpy as np
import pytest

import aschlab


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contest(**changes):
    """Each scores its skill and logistic noise, and the first seat 1 more: Bradley-Terry with a role."""
    noise = "-log(-log(uniform(0.000001, 0.999999)))"
    return {
        "name": "contest",
        "factors": {"lineup": {"round_robin": ["low", "mid", "high"], "seats": 2}},
        "repetitions": 60,
        "values": {"skill": {"low": -1, "mid": 0.25, "high": 0.75}},
        "seats": {"home": {"script": "ready"}, "away": {"script": "ready"}},
        "steps": [
            {"set": {"who": "{{ lineup[0 if seat == 'home' else 1] }}"}, "for": ["home", "away"]},
            {
                "record": {
                    "points": f"{{{{ skill[who[seat]] + (seat == 'home') | int + {noise} }}}}",
                    "player": "{{ who[seat] }}",
                },
                "for": ["home", "away"],
            },
        ],
        "analysis": [{"measure": "points", "rating": "player", "cluster": "repetition"}],
    } | changes


def test_a_round_robin_recovers_planted_strengths():
    run = aschlab.load(contest()).run()
    assert sorted(set(run.trials["lineup"]))[:3] == ["high vs low", "high vs mid", "low vs high"]
    ratings = run.ratings
    assert list(ratings["level"]) == ["high", "mid", "low"]
    assert list(ratings["games"]) == [240] * 3
    assert ratings["rating"].sum() == pytest.approx(0, abs=1e-9)
    assert ((ratings["low"] < [0.75, 0.25, -1]) & (ratings["high"] > [0.75, 0.25, -1])).all()
    assert (run.meetings["won"] + run.meetings["lost"] == 120).all()
    page = (run.folder / "report.html").read_text()
    assert "The leaderboard" in page
    assert "The ratings, in log odds, were high +" in page
    assert "Who beat whom" in page


def test_a_round_robin_needs_enough_players():
    with pytest.raises(aschlab.StudyError, match="from 1 to the 2 players"):
        aschlab.load(contest(factors={"lineup": {"round_robin": ["a", "b"], "seats": 3}}))


def test_teams_are_rated_with_their_roles_and_not_against_their_own_side():
    written = {
        "name": "teams",
        "models": {"subject": "random"},
        "factors": {"good": ["wolves", "village"]},
        "repetitions": 30,
        "game": {
            "roles": {"Wolf": {"side": "wolves"}, "Villager": {"count": 3, "side": "village"}},
            "phases": {"day": [{"end": "{{ good if uniform(0, 1) < 0.7 else 'village' }}"}]},
        },
        "seats": {"players": {"bot": "random"}},
        "measures": {
            "won": {
                "per": "game",
                "count": "win",
                "columns": {"skill": "{{ 'good' if side == good else 'poor' }}"},
            }
        },
        "analysis": [{"measure": "won", "rating": "skill"}],
    }
    run = aschlab.load(written).run(report=False)
    assert list(run.ratings["level"]) == ["good", "poor"]
    assert run.ratings["low"][0] > 0
    assert list(run.meetings["games"]) == [60, 60]
    assert list(run.meetings["drawn"]) == [0, 0]


def scale(**changes):
    return {
        "name": "scale",
        "repetitions": 25,
        "values": {"trait": "{{ normal(0, 1) }}"},
        "seats": {"subject": {"script": "ready"}},
        "steps": [
            {"repeat": 4, "as": "question", "steps": [{"record": {"answer": "{{ trait + normal(0, 1) }}"}}]}
        ],
        "analysis": [
            {"measure": "answer", "reliability": "question"},
            {"measure": "answer", "statistic": "sd"},
        ],
    } | changes


def alpha_of(table):
    return table.shape[1] / (table.shape[1] - 1) * (1 - table.var().sum() / table.sum(axis=1).var())


def test_alpha_and_sd_are_those_of_the_answers():
    run = aschlab.load(scale()).run()
    table = run.measures.pivot(index="trial", columns="question", values="value").astype(float)
    found = run.reliability.iloc[0]
    assert (found["n"], found["alpha"]) == (25, pytest.approx(alpha_of(table)))
    assert found["low"] < 0.8 < found["high"]
    assert run.estimates["estimate"][1] == pytest.approx(np.std(table.to_numpy(), ddof=1))
    assert "standard deviation of answer" in (run.folder / "report.html").read_text()


def test_alpha_joins_the_trials_of_a_respondent_where_each_question_is_an_item():
    written = scale(
        repetitions=1,
        factors={"person": list(range(12))},
        items=[{"id": name, "bend": bend} for name, bend in zip("abc", (3, 5, 7), strict=True)],
        steps=[{"tell": "Hello."}],
        measures={"answer": "{{ person + (person * person) % item.bend }}"},
        analysis=[{"measure": "answer", "reliability": "item"}],
    )
    run = aschlab.load(written).run(report=False)
    table = run.trials.pivot(index="person", columns="item", values="answer").astype(float)
    assert (run.reliability["n"][0], run.reliability["alpha"][0]) == (12, pytest.approx(alpha_of(table)))


def test_two_waves_of_one_scale_give_no_pooled_alpha():
    written = scale()
    written["steps"] = [{"repeat": 2, "as": "wave", "steps": written["steps"]}]
    written["analysis"].append({"measure": "answer", "reliability": "question", "by": ["wave"]})
    found = aschlab.load(written).run(report=False).reliability
    assert list(found["alpha"].isna()) == [True, False, False]
    assert "more than once" in found["note"][0]


def test_roles_are_allowed_for_and_two_settings_of_one_model_are_two_players():
    written = {
        "name": "roles",
        "models": {"hot": "random", "cold": {"spec": "random", "temperature": 0}},
        "factors": {"lineup": {"round_robin": ["hot", "cold"], "seats": 2}},
        "repetitions": 20,
        "game": {
            "roles": {"Thief": {}, "Guard": {}},
            "phases": {
                "night": [
                    {"ask": "players", "text": "Ready?"},
                    {"end": "{{ 'Thief' if repetition <= (18 if lineup[0] == 'hot' else 12) else 'Guard' }}"},
                ]
            },
        },
        "seats": {"Thief": {"model": "{{ lineup[0] }}"}, "Guard": {"model": "{{ lineup[1] }}"}},
        "measures": {
            "points": {
                "per": "game",
                "each": {"seat": "{{ game.seats }}"},
                "value": "{{ game.scores[seat] }}",
            },
            "won": {"per": "game", "count": "win"},  # its rows have a column `role`
        },
        "analysis": [{"measure": "points", "rating": "model"}],
    }
    ratings = aschlab.load(written).run(report=False).ratings
    assert list(ratings["level"]) == ["hot", "cold"]
    assert 2 * ratings["rating"][0] == pytest.approx((np.log(18 / 2) - np.log(12 / 8)) / 2)
