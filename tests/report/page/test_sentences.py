from dataclasses import replace

import pandas as pd
import pytest

from aschlab.core.answers import CUT
from aschlab.report.page import headline
from aschlab.report.page.methods import methods
from tests.report.page.runs import conformity, planted


def test_the_headline_gives_the_effect_its_interval_and_the_human_result():
    results, findings = conformity()
    low, high = 100 * findings.contrasts.loc[0, ["low", "high"]]
    text = headline(results, findings)
    assert text.startswith(
        "The rate of y was 70.0% for peers 7, against 10.0% for peers 0: "
        f"a difference of +60.0 points (95% CI {low:+.1f} to {high:+.1f}; p = ."
    )
    assert text.endswith("In people it was 36.8% (Asch 1956).")


def test_the_headline_does_not_pick_the_largest_effect():
    errs = {"alone": 1, "weak": 2, "strong": 9}
    analysis = [{"measure": "y", "by": "arm", "control": {"arm": "alone"}}]
    text = headline(*planted(lambda t: t["item"] < errs[t["arm"]], analysis, {"arm": list(errs)}))
    assert "20.0% for “weak”" in text
    assert "strong" not in text


def test_a_marked_group_is_compared_with_the_control_of_its_own_stratum():
    errs = {("easy", 0): 0, ("easy", 7): 1, ("hard", 0): 3, ("hard", 7): 9}
    entry = {"measure": "y", "by": ["set", "p"], "control": {"p": 0}, "headline": {"set": "easy", "p": 7}}
    run = planted(
        lambda t: t["item"] < errs[t["set"], t["p"]], [entry], {"set": ["hard", "easy"], "p": [0, 7]}
    )
    assert "was 10.0% for set “easy” and p 7, against 0.0% for p 0" in headline(*run)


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
    assert (
        "openai:small (revision r1). It played subject (40 calls sampled with temperature 0.7, max_tokens 64)"
        in text
    )
    assert "16 finished, 2 ended invalid" in text
    assert "2 had not finished" in text
    assert "40 model calls with 12,000 input and 345 output tokens, at a cost of $1.50" in text


def test_the_methods_count_cells():
    text = methods(*planted(factors={"a": [1, 2], "b": [1, 2, 3]}, repetitions=2))
    assert "over 6 cells, with 10 items and 2 repetitions, for 120 trials" in text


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


@pytest.mark.parametrize(("echo", "verdict"), [(18, "So copying could explain"), (2, "goes beyond copying")])
def test_the_lead_says_whether_a_rival_explains_the_effect(echo, verdict):
    errs, entry = {"alone": 1, "echo": echo, "peers": 17}, {"measure": "y", "by": "arm"}
    analysis = [
        entry | {"control": {"arm": "alone"}, "headline": {"arm": "peers"}},
        entry | {"control": {"arm": "echo"}, "rival": "copying"},
    ]
    assert verdict in headline(
        *planted(lambda t: t["item"] < errs[t["arm"]], analysis, {"arm": list(errs)}, 20)
    )


def test_the_p_beside_an_interval_is_unadjusted_and_the_adjusted_one_is_named():
    errs, entry = {0: 1, 1: 2, 2: 7}, {"measure": "y", "by": "dose", "control": {"dose": 0}}
    results, findings = planted(lambda t: t["item"] < errs[t["dose"]], [entry], {"dose": list(errs)})
    p = findings.contrasts.loc[1, "p"]
    assert f"p = {p:.3f}, or p = {2 * p:.3f} after Holm's".replace("0.", ".") in headline(results, findings)


def test_the_lead_counts_invalid_trials():
    run = conformity(status=lambda t: "done" if t["item"] else "invalid")
    assert headline(*run).endswith("Of 20 trials, 2 ended invalid and gave no measures.")


def test_the_methods_name_a_game_its_series_and_its_variant():
    text = methods(*planted(game={"rules": "avalon", "series": 10, "variant": "paper"}))
    assert "Each trial was a series of 10 games of avalon (variant paper)." in text
