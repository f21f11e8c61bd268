import json

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from tests.batch_server import BatchServer
from tests.loopback import Loopback
from tests.sketches import run, served, sketch
from tests.table import AGENT

pytestmark = pytest.mark.slow

TALK = {"repeat": 3, "steps": [{"ask": "subject", "text": "Go on."}]}
RATE = {"ask": "subject", "text": "{{ news }}: how sure are you?", "number": {"min": 0}, "save": "sure"}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(models, **more):
    return (
        sketch([TALK, {"branch": "news"}, RATE], models=models)
        | {
            "factors": {"news": ["none", "good", "bad"]},
            "repetitions": 4,
            "measures": {"sure_now": "{{ sure.subject }}"},
            "analysis": [{"measure": "sure_now", "by": ["news"], "control": {"news": "none"}}],
        }
        | more
    )


def wandering(request):
    """Its talk differs at every call, and sets the level of its rating. Good news adds about 2."""
    if "how sure" not in request.last:
        return f"My mood is {request.number * 37 % 100}."
    mood = int(request.text.split("My mood is ")[1].split(".")[0])
    return f"Answer: {mood + (2 + mood % 7 / 50) * ('good' in request.last)}"


def pasts(result):
    talk = result.events[result.events["step"].str.startswith("steps.0")].merge(
        result.trials[["trial", "repetition"]]
    )
    return (
        talk.groupby(["repetition", "trial"])["text"].agg("|".join).groupby("repetition").nunique().tolist()
    )


@pytest.mark.parametrize("options", [{}, {"concurrency": 1}, {"batch": True}, {"workers": 2}])
def test_the_past_is_paid_once_and_contrasts_pair_by_it(options):
    with BatchServer(wandering) as server:
        result = run(study(served(server)), "run", **options)
        forecast = aschlab.load(study(served(server))).check()
    assert len(result.calls) == len(server.direct) + len(server.answered) == forecast.calls == 4 * 3 + 12
    assert pasts(result) == [1] * 4
    good = result.contrasts.iloc[0]
    assert good["method"].startswith("paired") and good["clusters"] == 4
    assert 1.5 < good["low"] < good["high"] < 3


def test_a_run_that_is_stopped_anywhere_pays_nothing_twice_and_replays(tmp_path):
    with Loopback(wandering) as server:
        (tmp_path / "study.yaml").write_text(json.dumps(study(served(server))))
        for _ in range(4):
            with pytest.raises(aschlab.Stopped):
                run("study.yaml", "run", max_calls=5)
        result = run("study.yaml", "run")
    assert (len(server.requests), pasts(result)) == (24, [1] * 4)
    for command in (["replay", "run"], ["pack", "run"]):
        assert (done := CliRunner().invoke(app, command)).exit_code == 0, done.output


def test_a_level_that_is_added_later_takes_the_same_past():
    with Loopback(wandering) as server:
        run(study(served(server), factors={"news": ["none", "bad"]}), "run")
        result = run(study(served(server), factors={"news": ["good", "none", "bad"]}), "run")
    assert (len(server.requests), pasts(result)) == (24, [1] * 4)


def test_an_agent_takes_its_memory_and_plan_into_each_branch():
    written = study({"subject": "random", "encoder": "random"}, seats={"subject": AGENT}, repetitions=1)
    calls = run(written, "run").calls
    assert calls[calls["step"].str.startswith("steps.0")]["trial"].nunique() == 1
    plans = calls[(calls["step"] == "steps.2") & (calls["module"] == "planning")]["request"].map(str)
    last_plan = calls[calls["step"].str.startswith("steps.0") & (calls["module"] == "planning")][
        "reply"
    ].iloc[-1]
    assert len(plans) == 3 and all(last_plan in one and "You also recall" in one for one in plans)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"steps": [{"tell": "{{ news }}"}, {"branch": "news"}, RATE]}, "This uses news"),
        ({"steps": [{"tell": "{{ labels.news }}"}, {"branch": "news"}, RATE]}, "This uses news"),
        ({"values": {"word": "{{ news }}"}}, "This uses news"),
        ({"seats": {"subject": {"model": "subject", "profile": "{{ news }}"}}}, "This uses news"),
        (
            {"models": {"subject": {"spec": "random", "max_tokens": "{{ 9 if news else 8 }}"}}},
            "This uses news",
        ),
        ({"items": [{"id": n} for n in range(3)], "between": ["news"]}, "no branches"),
        ({"seats": {"subject": {"human": True}}}, "A person cannot"),
        ({"steps": [{"repeat": 2, "steps": [{"branch": "news"}]}, RATE]}, "outside all loops"),
        ({"steps": [{"branch": "nws"}, RATE]}, "Did you mean 'news'"),
    ],
)
def test_a_past_that_would_differ_between_branches_is_refused(change, words):
    with pytest.raises(aschlab.StudyError, match=words):
        aschlab.load(study({"subject": "random"}) | change)
