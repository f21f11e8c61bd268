"""Faults of the service, edits between commands and folders that cannot be written."""

import json
import shutil
import sqlite3
from pathlib import Path, PureWindowsPath

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.agents import answering
from aschlab.cli.commands import app
from aschlab.models.gateway import retry_decision
from aschlab.report.page.methods import methods
from aschlab.results.journal_reader import sqlite_uri
from tests.loopback import Fail, Loopback, Raw, Say
from tests.sketches import conformity, planted, run, served, sketch

pytestmark = pytest.mark.slow

NUMBER = {"ask": "subject", "text": "{{ n }}", "number": {"min": 0}, "save": "x"}


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr(retry_decision, "FIRST_WAIT", 0.01)
    monkeypatch.chdir(tmp_path)
    with Loopback(planted) as server:
        yield server


def statuses(folder="run"):
    return aschlab.open_run(folder).trials["status"].value_counts().to_dict()


def command(study, *arguments):
    Path("study.yaml").write_text(json.dumps(study))
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize("fault", [Say(""), Say("", usage=None), Raw({"choices": []}), Fail(500)])
def test_a_spell_of_faults_leaves_trials_unfinished(server, fault, concurrency):
    server.decide = lambda request: planted(request) if request.number < 10 else fault
    study = conformity(served(server, patience=0.3, concurrency=concurrency))
    for _ in range(2):
        with pytest.raises(aschlab.Stopped):
            run(study, "run")
        assert statuses() == {"done": 10, "unfinished": 30}
    server.decide = planted
    assert list(run(study, "run").estimates["estimate"]) == pytest.approx([0.1, 0.7])


@pytest.mark.parametrize(("item", "concurrency"), [(0, 1), (4, 16)])
@pytest.mark.parametrize("fault", [Say(""), Raw({"choices": None}), Fail(500), Fail(400, "Odd.")])
def test_a_prompt_that_always_fails_ends_only_its_own_trials(server, fault, item, concurrency):
    server.decide = lambda request: fault if f"Question {item}?" in request.text else planted(request)
    trials = run(conformity(served(server, concurrency=concurrency)), "run").trials
    assert list(trials["status"]) == ["invalid" if one == f"q{item}" else "done" for one in trials["item"]]


def test_a_prompt_that_meets_five_server_errors_is_still_answered(server):
    def decide(request):
        tries = sum(one.body == request.body for one in server.requests)
        return Fail(500) if "Question 0?" in request.text and tries <= 5 else planted(request)

    server.decide = decide
    run(conformity(served(server, concurrency=2)), "run")
    assert statuses() == {"done": 40}


def test_a_last_prompt_that_fails_while_a_probe_is_answered_ends_its_trial(server):
    server.decide = lambda request: Fail(500) if request.last.startswith("3") else "1"
    study = sketch([NUMBER], models=served(server, concurrency=1), factors={"n": [0, 1, 2, 3]})
    assert list(run(study, "run").trials["status"]) == ["done", "done", "done", "invalid"]
    assert sum(request.is_probe for request in server.requests) == 1


@pytest.mark.parametrize(("left", "concurrency"), [(1, 1), (3, 16)])
@pytest.mark.parametrize("fault", [Say(""), Fail(500)])
def test_an_outage_leaves_the_last_few_trials_unfinished(server, fault, left, concurrency):
    server.decide = lambda request: "1" if request.number < 8 - left else fault
    models = served(server, concurrency=concurrency, patience=0.1)
    for _ in range(2):
        with pytest.raises(aschlab.Stopped):
            run(sketch([NUMBER], models=models, factors={"n": list(range(8))}), "run")
        assert statuses() == {"done": 8 - left, "unfinished": left}


def test_invalid_trials_are_retried_from_the_answer_that_failed_with_new_seeds(server):
    server.decide = lambda request: "Hm." if "\n1" in request.text else "5"
    study = sketch(
        [{"ask": "subject", "text": "Hello."}, NUMBER], models=served(server), factors={"n": [0, 1]}
    )
    for retry in (False, True):
        run(study, "run", retry_invalid=retry)
        assert statuses() == {"done": 1, "invalid": 1}
    server.decide = lambda request: "5"
    assert command(study, "run", "study.yaml", "--out", "run", "--retry-invalid").exit_code == 0
    result = aschlab.open_run("run")
    assert statuses() == {"done": 2}
    assert len({request.body["seed"] for request in server.requests}) == len(result.calls)
    assert (result.calls["module"] != "reader").sum() == 5 + 2 + 1
    assert "retried 1 trial" in methods(result.results, result.findings)


def test_a_version_that_changes_between_commands_is_warned_of_and_reported(server, caplog):
    study = conformity(served(server))
    for version, limit in (("march", 10), ("june", None)):
        server.decide = lambda _, version=version: Raw(
            {"model": version, "choices": [{"message": {"content": "A"}}]}
        )
        result = run(study, "run", limit=limit)
    assert "answered by both march and june" in caplog.text
    assert "march in 10 calls and june in 30 calls" in result.report().read_text("utf-8")


@pytest.mark.parametrize("how", [["report", "run"], ["run", "study.yaml", "--out", "run"]])
@pytest.mark.parametrize("broken", ["{{ 100 / x.subject }}", {"judge": "subject", "text": "Judge {{ n }}"}])
def test_measuring_again_is_all_or_nothing(server, broken, how):
    server.decide = lambda request: Fail(401) if "Judge 0" in request.text else request.last.split()[0]
    models = served(server, concurrency=1)
    study = sketch([NUMBER], models=models, factors={"n": [100, 0]}, measures={"m": "{{ x.subject }}"})
    command(study, "run", "study.yaml", "--out", "run")
    result = command(study | {"measures": {"m": broken}}, *how)
    assert result.exit_code == (0 if how[0] == "report" else 2)
    assert list(aschlab.open_run("run").trials["m"]) == [100, 0]


def test_edits_that_the_text_does_not_show_are_refused(server):
    server.decide = lambda request: "Fine."
    Path("mine.py").write_text(
        "from pathlib import Path\ndef word():\n    return Path('word.txt').read_text()\n"
    )

    def resume(word="a", pool="p", order="ab", repetitions=3):
        Path("word.txt").write_text(word)
        steps = [{"ask": "subject", "text": "{{ word() }} {{ data.get('p')[0].w }} {{ m | list }}"}]
        more = {
            "values": {"m": dict.fromkeys(order, 1)},
            "data": {"p": [{"w": pool}]},
            "functions": ["mine:word"],
        }
        return run(sketch(steps, models=served(server), repetitions=repetitions, **more), "run")

    resume(repetitions=2)
    for edit in ({"word": "b"}, {"pool": "q"}, {"order": "ba"}):
        with pytest.raises(aschlab.InputError, match="has changed"):
            resume(**edit)
    assert len(resume().trials) == len(server.requests) == 3


def test_a_run_whose_replies_are_now_read_otherwise_is_left_to_its_own_version(server, monkeypatch):
    server.decide = lambda request: (
        "Hm." if "Someone was asked" in request.text else "8" if request.messages[1:] else "7"
    )
    study = sketch([NUMBER, NUMBER], models=served(server), factors={"n": [0]})
    with monkeypatch.context() as patch:
        for module in ("runner.trials", "results.folder"):
            patch.setattr(f"aschlab.{module}.__version__", "0.1.5")
        patch.setattr(
            answering,
            "read",
            lambda text, *more, read=answering.read, **named: read(text.replace("7", "?"), *more, **named),
        )
        assert list(run(study, "run").answers["status"]) == ["unreadable", "valid", "valid"]
    before = {file: file.read_bytes() for file in Path("run").glob("*.*")}
    with pytest.raises(aschlab.InputError, match=r"use aschlab 0\.1\.5"):
        run(study | {"repetitions": 2}, "run")
    assert {file: file.read_bytes() for file in Path("run").glob("*.*")} == before


def test_a_retrained_starting_strategy_is_refused(server):
    series = Path(__file__).parents[1] / "released" / "project" / "series.yaml"
    start = {"game.series": 1, "seats.Merlin.learning": {"start": "trained", "frozen": True}}
    aschlab.load(series, set={"game.series": 1}).run("trained", report=False)
    for _ in range(2):
        aschlab.load(series, set=start).run("run", report=False)
    shutil.rmtree("trained")
    aschlab.load(series, set={"game.series": 1, "seed": 5}).run("trained", report=False)
    with pytest.raises(aschlab.InputError, match=r"learning\.start"):
        aschlab.load(series, set=start).run("run", report=False)


@pytest.mark.parametrize(("passes", "calls"), [(25, 300), (400, 4800)])
def test_the_most_calls_are_those_of_loops_that_never_end_early(server, passes, calls):
    ask = {"ask": "subject", "choice": ["go", "stop"], "save": "x"}
    loop = {"repeat": passes, "until": "{{ x.subject == 'stop' }}", "steps": [ask]}
    models = served(server, price={"input": 0, "output": 30_000})
    study = sketch([loop], models=models, repetitions=12)
    forecast = aschlab.load(study).check().as_dict()
    assert forecast["calls"] < 100 and forecast["most_calls"] == calls
    result = command(study, "run", "study.yaml")
    assert (result.exit_code, server.requests) == (2, [])
    assert "--yes" in result.output


def test_a_full_disk_gives_status_3_and_does_not_claim_that_all_is_recorded(server, monkeypatch):
    def cramped(*arguments, connect=sqlite3.connect, **named):
        database = connect(*arguments, **named)
        database.execute("PRAGMA max_page_count = 24")
        return database

    monkeypatch.setattr(sqlite3, "connect", cramped)
    result = command(conformity(served(server), repetitions=6), "run", "study.yaml")
    assert result.exit_code == 3
    assert "Free some disk space" in result.output and "All that was answered" not in result.output


@pytest.mark.parametrize("killed", [False, True])
def test_a_folder_in_which_nothing_can_be_made_opens(server, killed):
    run(conformity(served(server)), "run")
    writer = sqlite3.connect("run/journal.sqlite", isolation_level=None)
    writer.execute("PRAGMA journal_mode = WAL")
    writer.execute("DELETE FROM trials WHERE item = 'q0'")
    if not killed:
        writer.close()
    shutil.copytree("run", "kept", ignore=shutil.ignore_patterns("*-shm"))
    writer.close()
    Path("kept/journal.sqlite-shm").symlink_to("nowhere/shm")  # permissions would not stop root
    assert statuses("kept") == {"done": 36, "unfinished": 4}


def test_on_dask_too_a_prompt_that_always_fails_ends_only_its_own_trials(server):
    server.decide = lambda request: (
        Raw({"choices": []}) if "Question 4?" in request.text else planted(request)
    )
    run(conformity(served(server, rpm=60_000)), "run", workers=1)
    assert statuses() == {"done": 36, "invalid": 4}


def test_temperature_cannot_be_a_factor_for_a_chat_model_that_is_told_to_think(server):
    server.decide = lambda request: "1"
    chat = {"spec": "deepseek:deepseek-chat", "temperature": "{{ n }}"}
    run(sketch([NUMBER], models=served(server, **chat), factors={"n": [0, 1]}), "plain")
    for thinking in ({"thinking": True}, {"extra": {"thinking": {"type": "enabled", "budget_tokens": 9}}}):
        with pytest.raises(aschlab.InputError, match="ignores `temperature`"):
            run(sketch([NUMBER], models=served(server, **chat, **thinking), factors={"n": [0, 1]}), "run")
    assert len(server.requests) == 2


@pytest.mark.parametrize("thinking", [True, False])
def test_thinking_is_refused_for_a_service_with_no_known_switch(server, thinking):
    models = served(server, spec="mistral:small", thinking=thinking)
    with pytest.raises(aschlab.InputError, match="cannot switch the thinking"):
        run(sketch([NUMBER], models=models, factors={"n": [0]}), "run")
    assert not server.requests


def test_a_retry_that_stops_at_once_leaves_the_invalid_trials_as_they_were(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Loopback(lambda request: "I cannot help with that request.") as server:
        study = conformity(served(server), items=2)
        before = run(study, "run").trials
        with pytest.raises(aschlab.Stopped):
            run(study, "run", retry_invalid=True, max_calls=0)
        assert aschlab.open_run("run").trials.equals(before)
        server.decide = planted
        with pytest.raises(aschlab.Stopped):
            run(study, "run", retry_invalid=True, max_calls=3)
    assert aschlab.open_run("run").trials["status"].value_counts().to_dict() == {"invalid": 5, "done": 3}


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (
            PureWindowsPath(r"\\lab\share\my runs\journal.sqlite"),
            "file:////lab/share/my%20runs/journal.sqlite",
        ),
        (PureWindowsPath(r"C:\runs\a#1\journal.sqlite"), "file:///C:/runs/a%231/journal.sqlite"),
    ],
)
def test_a_windows_path_reaches_sqlite_with_no_host(path, uri):
    assert sqlite_uri(path) == uri
