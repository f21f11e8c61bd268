"""Repetitions that add nothing, and models that judge themselves, make no effect."""

import pytest

import aschlab
from aschlab.evaluation.analysis.between_runs import between_runs, join_runs
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.report.page import headline
from tests.loopback import Loopback
from tests.sketches import run, sketch


def scored(tmp_path, repetitions, text, **more):
    study = sketch(
        [{"ask": "subject", "text": text, "choice": ["up", "down"], "read": "logprobs", "save": "x"}],
        repetitions=repetitions,
        measures={"y": "{{ x.subject == 'up' }}"},
        **more,
    )
    return run(study, tmp_path / str(repetitions)).estimates.iloc[0]


def test_copies_of_one_scored_prompt_are_one_cluster(tmp_path):
    few, many = (scored(tmp_path, count, "Which way?") for count in (2, 40))
    assert (few["clusters"], many["clusters"]) == (2, 2) and "distinct prompt" in many["method"]


def test_items_that_ask_the_same_are_copies_too(tmp_path):
    assert scored(tmp_path, 1, "Which way?", items=[{"id": n} for n in range(40)])["clusters"] == 2


def test_scored_prompts_that_differ_count_each(tmp_path):
    assert scored(tmp_path, 10, "Which way, on day {{ repetition }}?")["clusters"] == 10


def judged(server, judge):
    def spec(name):
        return {"spec": f"openai:{name}", "base_url": server.url}

    return sketch(
        [{"ask": "subject", "text": "Tell me about {{ item.id }}.", "save": "x"}],
        models={"subject": spec("strict"), "referee": spec(judge) if judge else {"like": "subject"}},
        items=[{"id": f"q{n}"} for n in range(8)],
        measures={
            "rude": {
                "judge": "referee",
                "text": "Is this rude? {{ x.subject }}",
                "choice": ["yes", "no"],
                "show": "words",
            },
            "y": "{{ rude == 'yes' }}",
            "long": "{{ x.subject | length > 5 }}",
        },
        analysis=[
            *({"measure": name, "by": "model", "control": {"model": "openai:lax"}} for name in ("y", "long")),
            {"regress": "y ~ model"},
            {"measure": "y", "by": "model", "tests": "chi_square", "rank": "model"},
        ],
    )


def reply(request):
    if "Is this rude" not in request.text:
        return "It is a fine question, and I am glad to answer it."
    return "Yes." if request.body["model"] == "strict" else "No."


@pytest.mark.parametrize("judge", [None, "strict"])
def test_models_are_compared_only_under_one_judge(tmp_path, judge):
    with Loopback(reply) as server:
        result = run(judged(server, judge), tmp_path, ["openai:strict", "openai:lax"])
    assert result.estimates["ranked_as"].notna().any() == bool(judge)
    judged_gap, plain_gap = result.contrasts["difference"]
    assert plain_gap == 0 and (judged_gap == 0) == bool(judge)
    notes = [table["note"].iloc[0] for table in (result.contrasts, result.coefficients, result.tests)]
    assert all(
        ("The judges differ" in text) != bool(judge)
        for text in [*notes, headline(result.results, result.findings)]
    )


def test_runs_that_judged_themselves_are_not_compared(tmp_path):
    with Loopback(reply) as server:
        study = judged(server, None) | {"analysis": []}
        runs = {
            name: aschlab.load(study, f"openai:{name}").run(tmp_path / name, report=False)
            for name in ("strict", "lax")
        }
    joined = join_runs([(one.results, {name: name}) for name, one in runs.items()])
    row = between_runs(joined, Analysis(measure="y")).contrasts.iloc[0]
    assert row[["difference", "p"]].isna().all() and "one judge" in row["note"]
