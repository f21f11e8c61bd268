import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

import aschlab
from tests.loopback import Loopback
from tests.sketches import RANDOM, conformity, planted, served, sketch

pytestmark = pytest.mark.slow


def test_every_exported_name_exists_and_is_on_the_api_page(pytestconfig):
    page = (pytestconfig.rootpath / "docs/api.md").read_text("utf-8")
    assert [name for name in aschlab.__all__ if not getattr(aschlab, name) or f"`{name}" not in page] == []
    assert aschlab.__version__ == version("aschlab")


def test_check_forecasts_the_calls_and_makes_none():
    with Loopback(planted) as server:
        study = aschlab.load(conformity(served(server, price={"input": 1, "output": 1})))
        forecast, limited = study.check(), study.check(limit=10)
    assert isinstance(forecast, aschlab.Forecast)
    assert (forecast.trials, forecast.calls, limited.calls, server.requests) == (40, 40, 10, [])
    assert forecast.cost > 0
    assert "40 trials" in repr(forecast)


def test_check_raises_what_the_dry_run_meets():
    with pytest.raises(aschlab.StudyError, match=r"steps\.0.*division by zero"):
        aschlab.load(sketch([{"tell": "{{ 1 / 0 }}"}])).check()


@pytest.mark.parametrize(("progress", "shown"), [(None, False), (True, True)])
def test_progress_outside_a_terminal_is_shown_only_when_asked_for(tmp_path, capsys, progress, shown):
    aschlab.load(conformity(RANDOM)).run(tmp_path, report=False, progress=progress)
    assert ("40/40 trials" in capsys.readouterr().err) == shown


def test_a_terminal_gets_a_bar(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    aschlab.load(conformity(RANDOM)).run(tmp_path, report=False)
    assert "━" in capsys.readouterr().err


def test_a_notebook_shows_progress_a_study_and_a_run_with_users_text_as_text(tmp_path):
    study = json.dumps(conformity(RANDOM, question="<b>Do they?</b>", name="<i>mine"))
    code = f"import aschlab; study = aschlab.load({study}); display(study); study.run('r', report=False)"
    manager, client = start_new_kernel(
        cwd=str(tmp_path), env=os.environ | {"PATH": str(Path(sys.executable).parent)}
    )
    messages = []
    try:
        client.execute_interactive(code, output_hook=messages.append, timeout=120)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    first, *_, bar, last = [
        one["content"]["data"]["text/html"]
        for one in messages
        if "text/html" in one["content"].get("data", {})
    ]
    assert "&lt;b&gt;Do they?" in first and "40 trials" in first and "0, 3" in first
    assert '<progress value="40" max="40">' in bar
    assert "40 done" in last and "<table" in last and "<i>" not in first + last


def test_opening_a_run_imports_no_langgraph(tmp_path):
    aschlab.load(conformity(RANDOM)).run(tmp_path, report=False)
    code = f"""import sys, aschlab
run = aschlab.open_run({str(tmp_path)!r})
run.trials, run.calls, run.events, run.estimates, run.report()
print([name for name in sys.modules if name.startswith(("langgraph", "langchain"))])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_function_stands_as_a_model(tmp_path):
    def copies(messages):
        assert {"role", "content"} == messages[-1].keys()
        return "Answer: " + ("A" if "Participant" in messages[-1]["content"] else "B")

    study = conformity(RANDOM, items=2)
    study["steps"][0]["rotate"] = False
    result = aschlab.load(study, model=copies).run(tmp_path, report=False)
    assert list(result.estimates["estimate"]) == [1, 0]
    assert set(result.calls["model"]) == {"function:copies"} and "dry_run" not in result.trials


def test_another_function_does_not_resume_the_first_ones_run(tmp_path):
    def saying(letter):
        async def say(messages):
            asked.append(messages)
            return letter

        return say

    asked = []
    for _ in range(2):
        aschlab.load(conformity(RANDOM, items=1), model=saying("A")).run(tmp_path, report=False)
    assert len(asked) == 4
    with pytest.raises(aschlab.InputError, match=r"models\.subject"):
        aschlab.load(conformity(RANDOM, items=1), model=saying("B")).run(tmp_path, report=False)


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (lambda messages: 1, {}, "Return the reply as text"),
        (lambda messages: 1 / 0, {}, "ZeroDivisionError"),
        (lambda messages: "A", {"models.subject.temperature": "{{ majority }}"}, "varies `temperature`"),
    ],
)
def test_a_function_that_cannot_serve_is_named(tmp_path, model, settings, message):
    with pytest.raises(aschlab.InputError, match=message):
        aschlab.load(conformity(RANDOM), model=model, set=settings).run(tmp_path)
