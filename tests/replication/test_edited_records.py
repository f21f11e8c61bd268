"""A replay finds each edit that would change what a reviewer reads."""

import json
import shutil
from pathlib import Path

import pytest

import aschlab
from aschlab.results.preregistration import hash_of
from tests.loopback import Loopback
from tests.replication.commands import command, edit_journal, edit_json
from tests.sketches import conformity, planted, served, sketch

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    with Loopback(planted) as server:
        (folder / "study.yaml").write_text(json.dumps(conformity(served(server, temperature=0.5), items=3)))
        command("freeze", str(folder / "study.yaml"))
        aschlab.load(folder / "study.yaml").run(folder / "run", report=False)
    return folder / "run"


@pytest.fixture
def run(recorded, project):
    shutil.copytree(recorded, "run")


def test_an_untouched_run_replays_and_gives_its_plans_hash(run):
    said = command("replay", "run")
    assert "The same: 12 trials" in said
    assert json.loads(Path("run/frozen.json").read_text())["sha256"] in said


@pytest.mark.parametrize(
    ("statement", "found"),
    [
        ("UPDATE calls SET request = replace(request, 'Question 1', 'Riddle 1')", "the prompt stored"),
        ("UPDATE calls SET model = 'openai:larger'", "the model stored"),
        ("UPDATE calls SET settings = json_set(settings, '$.temperature', 0)", "the temperature stored"),
        ("DELETE FROM trials WHERE item = 'q1'", "the results leave it out"),
        ("UPDATE trials SET measured = 'other' WHERE item = 'q1'", "the results leave it out"),
        ("DELETE FROM items WHERE id = 'q1'", "differ in the items"),
        ("UPDATE cells SET position = NULL WHERE position = 0", "differ in the cells"),
    ],
)
def test_an_edit_to_the_journal_is_found(run, statement, found):
    edit_journal("run", statement)
    assert found in command("replay", "run", status=1)


def narrow(data):
    data["study"]["analysis"][0]["where"] = {"item": ["q1", "q2"]}


def replan(frozen):
    narrow(frozen["plan"])
    frozen["sha256"] = hash_of(frozen["plan"])


@pytest.mark.parametrize(
    ("files", "change", "found"),
    [
        (["run.json"], narrow, "`analysis` in run.json"),
        (["run.json", "study/recorded-study.json"], narrow, "Analysis 1 is marked as planned"),
        (["run.json"], lambda manifest: manifest.update(repetitions=1), "differ in the repetitions"),
        (["run.json"], lambda manifest: manifest.update(plan=None), "does not name the plan"),
        (["frozen.json"], lambda frozen: narrow(frozen["plan"]), "does not match its hash"),
        (["frozen.json"], replan, "not the plan that the run was held to"),
        (
            ["frozen.json"],
            lambda frozen: frozen.update(frozen="2020-01-01"),
            "not the plan that the run was held to",
        ),
    ],
)
def test_an_edit_to_the_analysis_or_the_plan_is_found(run, files, change, found):
    for file in files:
        edit_json(Path("run", file), change)
    assert found in command("replay", "run", status=1)


def test_a_stopped_run_replays_though_it_has_calls_without_outcomes(project):
    asks = [{"ask": "subject", "text": "Well?"}] * 3
    study = {"models": {"subject": "random"}, "seats": {"subject": {"model": "subject"}}, "steps": asks}
    with pytest.raises(aschlab.Stopped):
        aschlab.load(study | {"repetitions": 2}).run("run", max_calls=4, concurrency=1)
    assert "The same" in command("replay", "run")


@pytest.mark.parametrize("spec", ["anthropic:claude-sonnet-4-5", "openai:gpt-4o"])
def test_requests_that_a_service_takes_in_its_own_form_replay(project, spec):
    seats = {"subject": {"model": "subject", "profile": "You are a careful reader. " * 400}}
    with Loopback(lambda _: "Fine.") as server:
        study = sketch([{"ask": "subject", "text": "Well?"}] * 3, seats, models=served(server, spec=spec))
        aschlab.load(study).run("run", report=False)
    assert "The same" in command("replay", "run")
