from dataclasses import replace

import pandas as pd

from aschlab.core.answers import CUT
from aschlab.evaluation.report import headline
from aschlab.evaluation.report.methods import methods
from tests.evaluation.report.runs import conformity, planted


def test_the_headline_gives_the_effect_its_interval_and_the_human_result():
    results, findings = conformity()
    low, high = 100 * findings.contrasts.loc[0, ["low", "high"]]
    text = headline(results, findings)
    assert text.startswith(
        "The rate of y was 70.0% with peers = 7, against 10.0% with peers = 0: "
        f"a difference of +60.0 points (95% CI {low:+.1f} to {high:+.1f}; p = ."
    )
    assert text.endswith("In people with peers = 7 it was 36.8% (Asch 1956).")


def test_the_headline_does_not_pick_the_largest_effect():
    errs = {"alone": 1, "weak": 2, "strong": 9}
    analysis = [{"measure": "y", "by": "arm", "control": {"arm": "alone"}}]
    text = headline(*planted(lambda t: t["item"] < errs[t["arm"]], analysis, {"arm": list(errs)}))
    assert "20.0% with arm = weak" in text
    assert "strong" not in text


def test_a_marked_group_is_compared_with_the_control_of_its_own_stratum():
    errs = {("easy", 0): 0, ("easy", 7): 1, ("hard", 0): 3, ("hard", 7): 9}
    entry = {"measure": "y", "by": ["set", "p"], "control": {"p": 0}, "headline": {"set": "easy", "p": 7}}
    run = planted(
        lambda t: t["item"] < errs[t["set"], t["p"]], [entry], {"set": ["hard", "easy"], "p": [0, 7]}
    )
    assert "was 10.0% with set = easy, p = 7, against 0.0% with p = 0" in headline(*run)


def test_each_model_gets_its_own_sentence():
    errs = {"openai:a": 2, "openai:b": 5}
    text = headline(
        *planted(lambda t: t["item"] < errs[t["model"]], [{"measure": "y"}], {"model": list(errs)})
    )
    assert "For a, the rate of y was 20.0%" in text
    assert "For b, the rate of y was 50.0%" in text


def test_a_rate_is_given_beside_chance():
    text = headline(*planted(lambda t: t["item"] < 7, [{"measure": "y", "chance": 2 / 3}]))
    assert text.endswith("where chance gives 66.7% (p = .823).")


def test_a_text_measure_is_told_by_its_most_common_value():
    text = headline(*planted(lambda t: "left" if t["item"] < 2 else "stayed\x1b[2J", [{"measure": "y"}]))
    assert "“stayed\ufffd[2J”" in text
    assert "80.0%" in text


def test_dry_and_unfinished_runs_say_so_first():
    run = conformity(provenance={"dry_run": True}, status=lambda t: "done" if t["item"] else "unfinished")
    assert headline(*run).startswith("Dry run, with random answers. From 18 of 20 trials.")


def test_there_is_no_headline_without_a_result():
    assert headline(*planted()) is None
    assert headline(*conformity(status=lambda t: "unfinished")) is None


def test_the_methods_give_models_settings_exclusions_and_cost():
    text = methods(*conformity(status=lambda t: {0: "invalid", 1: "unfinished"}.get(t["item"], "done")))
    assert "varied peers (0, 7), with 10 items and 1 repetition, for 20 trials" in text
    assert "openai:small (revision r1; sampled with temperature 0.7, max_tokens 64)" in text
    assert "16 finished, 2 ended invalid" in text
    assert "2 had not finished" in text
    assert "40 model calls with 12,000 input and 345 output tokens, at a cost of $1.50" in text


def test_the_methods_count_cells_and_say_which_model_played_which_part():
    models = {"subject": {"spec": "openai:small"}, "judge": {"like": "subject"}, "encoder": "local:e"}
    text = methods(*planted(factors={"a": [1, 2], "b": [1, 2, 3]}, repetitions=2, models=models))
    assert "over 6 cells, with 10 items and 2 repetitions, for 120 trials" in text
    assert "openai:small (as subject and judge;" in text


def test_an_unknown_cost_is_not_called_zero():
    results, findings = conformity()
    results.usage["cost"] = None
    assert methods(results, findings).endswith("its cost is unknown.")


def test_the_methods_count_answers_that_were_cut_off():
    results, findings = conformity()
    assert "cut off" not in methods(results, findings)
    answers = pd.DataFrame({"player": "model", "status": "valid", "note": [CUT, CUT, None, CUT]})
    results = replace(results, answers=answers.reindex(columns=results.answers.columns))
    assert "We kept 3 answers whose reply was cut off" in methods(results, findings)
