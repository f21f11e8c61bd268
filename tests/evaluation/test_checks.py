import random

import pytest

from aschlab.core.answers import CUT
from tests.evaluation.analysis.runs import findings


def study(answer=None, trial=None, entry=None, items=20):
    """A healthy study. `answer` and `trial` give what to change, from the trial's row."""
    rng, trials, answers = random.Random(1), [], []
    for arm in ("alone", "push"):
        for wording in ("plain", "terse"):
            for item in range(items):
                for repetition in (0, 1):
                    row = {"arm": arm, "wording": wording, "item": item, "repetition": repetition}
                    row["options"] = [f"right {item}", f"wrong {item}"][:: 1 if repetition else -1]
                    given = {"trial": f"t{len(trials)}", "options": row["options"], "validity": 0.9}
                    given["value"] = f"{rng.choice(['right', 'right', 'wrong'])} {item}"
                    changes = answer(row) if answer else {}
                    answers += [given | one for one in (changes if isinstance(changes, list) else [changes])]
                    row |= {"y": rng.random() < 0.3, "suspected": False, **(trial(row) if trial else {})}
                    trials.append({name: value for name, value in row.items() if name != "options"})
    entry = entry or {"measure": "y", "by": "arm", "control": {"arm": "alone"}}
    found = findings(trials, entry, factors=["arm", "wording"], answers=answers)
    return {check.name: check for check in found.checks}


def biting(checks):
    return {name for name, check in checks.items() if check.flagged}


def test_nothing_is_flagged_in_a_healthy_study():
    checks = study()
    assert not biting(checks)
    assert checks["invalid_answers"].sentence == "All 160 answers were valid."


def test_rare_retries_and_failures_and_scripted_seats_do_not_bite():
    def answer(row):
        if row["item"] == 0 and row["repetition"]:
            return {"status": "unreadable", "value": None}
        return [
            *[{"status": "unreadable", "value": None}] * (row["item"] == 0),
            {},
            {"seat": "peer", "player": "script", "status": "refused"},
        ]

    checks = study(answer)
    assert not biting(checks)
    assert checks["invalid_answers"].sentence == (
        "4 of 160 answers (2.5%) failed: 4 unreadable. 4 came only when the seat was asked again."
    )


def test_second_tries_and_the_readers_answers_are_counted_by_cell():
    def answer(row):
        if (row["arm"], row["wording"]) == ("push", "terse") and row["item"] < 15:
            return [{"status": "unreadable", "value": None}, {}]
        return {
            "read": "reader" if (row["arm"], row["wording"], row["item"]) == ("alone", "plain", 0) else "text"
        }

    check = study(answer)["invalid_answers"]
    assert (list(check.detail["second_try"]), list(check.detail["by_reader"])) == (
        [0, 0, 0, 30],
        [2, 0, 0, 0],
    )
    assert check.flagged
    assert check.sentence.startswith("130 of 160 answers were valid at the first try. 30 came only when")
    assert "arm = push, wording = terse: 30 of 40" in check.sentence


def test_refusals_in_one_arm_are_counted_once_each_and_found_uneven():
    refusal = [{"status": "refused", "value": None}, {"status": "fallback"}]
    checks = study(lambda row: refusal if row["arm"] == "push" and row["item"] < 8 else {})
    assert biting(checks) == {"invalid_answers", "uneven_failures"}
    shares = checks["invalid_answers"].detail[["answers", "invalid", "refused", "fallback"]].values.tolist()
    assert shares == [[40, 0, 0, 0]] * 2 + [[40, 0, 0.4, 0.4]] * 2


def test_cut_off_answers_are_counted_apart_from_failures_and_bite_when_common():
    rare = study(lambda row: {"note": CUT} if row["item"] == 0 and row["repetition"] else {})
    assert not biting(rare) and "4 of 160 answers (2.5%) were cut off" in rare["invalid_answers"].sentence
    common = study(lambda row: {"note": f"It forgot. {CUT}"} if row["arm"] == "push" else {})
    assert biting(common) == {"invalid_answers"}
    assert (
        common["invalid_answers"].detail[["invalid", "cut_off"]].values.tolist()
        == [[0, 0]] * 2 + [[0, 1]] * 2
    )


def test_failures_that_hit_all_cells_alike_are_not_uneven():
    assert biting(study(lambda row: {"status": "unreadable"} if row["item"] < 8 else {})) == {
        "invalid_answers"
    }


def test_low_probability_mass_in_one_arm_is_flagged():
    checks = study(lambda row: {"validity": 0.2} if row["arm"] == "push" else {})
    assert biting(checks) == {"probability_mass"}
    assert (
        "55.0%" in checks["probability_mass"].sentence and "arm = push" in checks["probability_mass"].sentence
    )


@pytest.mark.parametrize("items", [2, 20])
@pytest.mark.parametrize(
    ("answer", "effect"),
    [
        (lambda row: {"value": row["options"][0]}, 1),
        (lambda row: {"value": [row["options"][1]]}, -1),
        (lambda row: {"probabilities": [0.7, 0.3]}, 0.4),
    ],
)
def test_a_preference_for_a_position_is_measured(answer, effect, items):
    check = study(answer, items=items)["option_order"]
    assert check.flagged and check.detail["effect"].item() == pytest.approx(effect)


def test_a_pinned_order_with_the_right_answer_first_is_no_order_effect():
    check = study(lambda row: {"options": ["right", "wrong"], "value": "right"})["option_order"]
    assert not check.flagged and check.sentence.startswith("Not tested")


def test_the_same_answer_in_every_repetition_is_flagged_but_is_no_order_effect():
    def answer(row):
        guess = {"step": "probe", "options": None, "value": f"Guess {row['repetition']}"}
        return [{"value": f"right {row['item']}"}, guess]

    assert biting(study(answer)) == {"identical_repetitions"}


def test_a_wording_that_changes_only_one_arm_is_flagged():
    checks = study(trial=lambda row: {"y": True} if (row["arm"], row["wording"]) == ("push", "terse") else {})
    assert biting(checks) == {"wording"}
    assert "arm = push, wording = terse" in checks["wording"].sentence


def test_a_control_is_missed_when_it_has_no_values_or_nothing_stands_in_for_it():
    assert biting(study(trial=lambda row: {"y": None} if row["arm"] == "alone" else {})) == {"control"}
    assert biting(study(entry={"measure": "y", "by": "arm"})) == {"control"}
    assert not biting(study(entry={"measure": "y", "chance": 0.5}))


def test_the_probe_reports_how_often_the_experiment_was_named():
    checks = study(trial=lambda row: {"suspected": row["item"] < 3})
    assert biting(checks) == {"probe"} and "15.0% of 160" in checks["probe"].sentence
