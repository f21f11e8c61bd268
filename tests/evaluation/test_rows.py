"""Whose rows a measure has: recorded ones, confederates', and those that rest on a fallback."""

from typing import ClassVar

import pytest

import aschlab
from aschlab.games import END, Ask, Choice, Role, Rules
from aschlab.replication.replay import Replay
from tests.sketches import RANDOM, conformity, play, run, sketch

BID = {"ask": "p", "number": {}, "save": "bid"}


def values(rows, measure):
    return [row["value"] for row in rows if row["measure"] == measure]


def test_record_writes_a_row_here_and_now_that_the_analysis_can_use(tmp_path):
    one_round = [
        BID,
        {"set": {"profit": "{{ bid[seat] * 10 }}"}, "for": "p"},
        {"record": {"earned": "{{ profit[seat] }}"}, "for": "p"},
    ]
    study = sketch(
        [{"repeat": 3, "as": "round", "steps": one_round}],
        {"p": {"count": 2, "script": "{{ round * rate }}"}},
        factors={"rate": [1, 2]},
        measures={"total": "{{ sum(earned) }}"},
        analysis=[{"measure": "earned", "by": ["rate", "round"]}],
    )
    result = run(study, tmp_path)
    assert list(result.estimates["estimate"]) == [10, 20, 30, 20, 40, 60]
    assert list(result.trials["total"]) == [120, 240]
    assert (
        list(result.measures["seat"][:2]) == ["p_1", "p_2"]
        and list(result.measures["rate"]) == [1] * 6 + [2] * 6
    )
    again = run(study | {"measures": {"total": "{{ max(earned) }}"}}, tmp_path)
    assert list(again.trials["total"]) == [30, 60] and len(again.measures) == 12
    assert "earned" in again.report().read_text("utf-8") and Replay(tmp_path).first_difference() is None


@pytest.mark.parametrize("fallback", ["skip", "random", 7])
@pytest.mark.parametrize("in_groups", [False, True])
def test_a_row_that_reads_a_skipped_or_fallback_answer_is_missing(fallback, in_groups):
    seats = {"p": {"count": 2, "script": "{{ 'Hm.' if seat == 'p_2' and n == 1 else n }}"}}
    ask = BID | {"fallback": fallback}
    steps = [
        {"groups": {"of": "p"}, "steps": [ask]} if in_groups else ask,
        {"record": {"own": "{{ bid[seat] }}"}, "for": "p"},
    ]
    measures = {
        "given": {"per": "bid", "value": "{{ value }}"},
        "seconds": {"per": "bid", "value": "{{ then.bid.p_2 }}"},
    }
    rows = play(sketch([{"repeat": 2, "as": "n", "steps": steps}], seats, measures=measures))["rows"]
    assert values(rows, "own") == [1, None, 2, 2]
    assert [one for one in values(rows, "given") if one is not None] == [1, 2, 2]
    assert [one for one in values(rows, "seconds") if one is not None] == [2, 2]


def test_each_is_refused_past_its_limit():
    many = "{{ range(1000) | list }}"
    with pytest.raises(aschlab.StudyError, match="over 200,000 rows"):
        play(sketch([{"tell": "x"}], measures={"m": {"each": dict.fromkeys("ijk", many), "value": 1}}))


def never_conforms(messages):
    return "A" if "A. Oak" in messages[-1]["content"] else "B"


def test_confederates_are_not_pooled_with_the_subject(tmp_path):
    pooled = {"measure": "wrong", "by": ["majority"], "control": {"majority": 0}}
    analysis = [
        pooled,
        {"measure": "wrong", "by": ["seat"]},
        {"measure": "wrong", "where": {"seat": ["peer_1", "subject"]}},
    ]
    study = conformity(
        RANDOM, measures={"wrong": {"per": "answer", "value": "{{ value == 'Elm' }}"}}, analysis=analysis
    )
    result = run(study, tmp_path, never_conforms)
    assert list(result.contrasts["difference"]) == [0]
    assert list(result.estimates["estimate"]) == pytest.approx([0, 0, 0, 1, 1, 1, 1 / 3])
    assert "60 rows of scripted seats are left out" in result.findings.entries[0].notes[0]


def test_measures_and_answers_carry_the_factors_and_the_model(tmp_path):
    study = conformity(
        RANDOM, 1, measures={"wrong": {"per": "answer", "value": "{{ value == 'Elm' }}"}}, analysis=[]
    )
    study["factors"]["player"] = ["x"]
    result = run(study, tmp_path, never_conforms)
    for table in (result.measures, result.answers):
        assert list(table["majority"]) == [0, 3, 3, 3, 3] * 2 and table["person"].isna().all()
        assert set(table["model"][table["seat"] == "subject"]) == {"function:never_conforms"}
        assert table["model"][table["seat"] != "subject"].isna().all()
    assert set(result.answers["factor.player"]) == {"x"}


class Share(Rules):
    roles_by_name: ClassVar = {"Giver": Role("town")}
    phases: ClassVar = {"give": [END]}
    careful: bool = False

    def cast(self):
        return ["Giver"]

    def rulebook(self):
        return "Share or keep."

    def give(self, state, rng):
        answers = yield Ask(state.seats, "Well?", Choice("share", "keep", show="words"), fallback="share")
        state.shared = [
            value == "share"
            for seat, value in answers.items()
            if not (self.careful and seat in answers.fallbacks)
        ]
        return END

    def counts(self, state):
        return {"shared": {"Giver": [sum(state.shared), len(state.shared)]}}

    def details(self, state):
        return {"shared": any(state.shared)}


@pytest.mark.parametrize("careful", [False, True])
def test_a_game_s_fallback_move_is_in_no_measure_of_behavior(tmp_path, careful):
    study = {
        "models": RANDOM,
        "game": {"rules": Share, "careful": careful},
        "items": [{"id": "clear"}, {"id": "vague"}],
        "seats": {"town": {"model": "subject", "profile": "{{ item.id }}"}},
        "measures": {
            "counted": {"per": "game", "count": "shared"},
            "detail": {"per": "game", "value": "{{ game.shared }}"},
            "fell_back": {"per": "game", "count": "fallback"},
        },
    }
    result = run(
        study, tmp_path, lambda messages: "keep" if messages[0]["content"] == "clear" else "Who can say?"
    )
    assert list(result.estimates["estimate"]) == [0, 0, 0.5] and set(result.trials["status"]) == {"done"}


def test_what_a_set_makes_of_a_fallback_is_no_behavior_but_a_running_total_goes_on():
    steps = [
        {"set": {"total": 0}},
        {"ask": "p", "number": {}, "fallback": 0, "save": "gave"},
        {"set": {"kept": "{{ 10 - gave[seat] }}"}, "for": "p"},
        {"set": {"total": "{{ total + gave.p + 1 }}"}},
        {"record": {"own": "{{ kept[seat] }}", "so_far": "{{ total }}"}, "for": "p"},
    ]
    rows = play(sketch(steps, {"p": {"script": "Hard to say."}}))["rows"]
    assert (values(rows, "own"), values(rows, "so_far")) == ([None], [1])


def test_recorded_confederates_are_not_pooled_with_the_subject(tmp_path):
    seats = {
        "peer": {"count": 3, "recorded": {"rows": "said", "match": {"id": 1}}},
        "subject": {"model": "subject"},
    }
    study = sketch(
        [{"ask": ["peer", "subject"], "number": {}, "save": "x"}],
        seats,
        data={"said": [{"id": 1, "reply": "10"}]},
        measures={"y": {"per": "x", "value": "{{ value }}"}},
    )
    assert run(study, tmp_path, lambda _: "0").estimates["estimate"].tolist() == [0]
