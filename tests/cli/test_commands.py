import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.study.bundled import FOLDER, bundled_names
from aschlab.study.scaffold import study_schema
from tests.loopback import Fail, Loopback
from tests.sketches import RANDOM, conformity, planted, run, served, sketch

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cli(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def save(study):
    with open("study.yaml", "w") as file:  # noqa: PTH123
        json.dump(study, file)
    return "study.yaml"


def test_run_prints_the_effect_and_report_takes_up_an_edited_measure(tmp_path):
    with Loopback(planted) as server:
        study = conformity(served(server))
        ran = cli("run", save(study))
        save(study | {"measures": {"conformed": "{{ answer.subject == item.right }}"}})
        reported = cli("report", "runs/conformity")
    assert ran.exit_code == reported.exit_code == 0
    assert all(figure in ran.stdout for figure in ("10.0%", "70.0%", "+60.0 pts"))
    assert "40/40" in ran.stderr
    assert "−60.0 pts" in reported.stdout
    assert len(server.requests) == 40
    assert (tmp_path / "runs/conformity/report.html").is_file()


def test_a_budget_exits_3_and_a_bad_key_exits_2_without_showing_it(monkeypatch):
    monkeypatch.setenv("TEST_KEY", "sk-very-secret")
    with Loopback(planted) as server:
        file = save(conformity(served(server, api_key_env="TEST_KEY")))
        stopped = cli("run", file, "--max-calls", "4")
        server.decide = lambda request: Fail(401, "Incorrect API key provided: sk-very-secret")
        refused = cli("run", file)
    assert (stopped.exit_code, refused.exit_code) == (3, 2)
    assert "36 unfinished" in stopped.stdout
    assert "TEST_KEY" in refused.stderr
    assert "sk-very-secret" not in refused.output


def test_a_large_paid_run_does_not_start_unasked():
    with Loopback(planted) as server:
        result = cli("run", save(conformity(served(server, price={"input": 1e5, "output": 1e5}))))
    assert (result.exit_code, server.requests) == (2, [])
    assert "--yes" in result.stderr


def test_check_counts_trials_calls_and_cost_with_no_call():
    with Loopback() as server:
        file = save(conformity(served(server, price={"input": 2, "output": 10}), repetitions=3))
        found = json.loads(cli("check", file, "--json").stdout)
    assert (found["cells"], found["trials"], found["calls"], server.requests) == (2, 60, 60, [])
    assert found["cost"] == pytest.approx((2 * found["input_tokens"] + 10 * found["output_tokens"]) / 1e6)
    assert found["warnings"] == []  # the items vary the order of the options


def test_check_says_when_a_study_runs_code(tmp_path):
    (tmp_path / "mine.py").write_text("def word():\n    return 'a'\n")
    assert (
        "mine:word" in cli("check", save(sketch([{"tell": "{{ word() }}"}], functions=["mine:word"]))).stdout
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "ash"], "Did you mean 'asch'"),
        (["check", "asch", "--set", "repetitons=2"], "--set: repetitons: Unknown key"),
        (["check", "asch", "--set", "steps.9.text=x"], "positions 0 to 2"),
        (["check", "asch", "--model", "judge=random"], "no model named 'judge'"),
        (["run", "asch", "--model", "opnai:gpt-4o"], "Did you mean 'openai'"),
        (["export", "."], "not a run folder"),
    ],
)
def test_bad_input_exits_2_with_its_cause(arguments, cause):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_export_keeps_types_and_says_that_a_run_was_random():
    run(conformity(RANDOM, items=1), "run")
    result = cli("export", "run", "--table", "trials", "--format", "jsonl")
    row = json.loads(result.stdout.splitlines()[0])
    assert (type(row["conformed"]), row["majority"], row["error"], row["dry_run"]) == (bool, 0, None, True)
    assert "DRY RUN" in result.stderr


def test_show_gives_the_whole_trial_or_one_seats_view_as_plain_text():
    seats = {"a": {"script": "[red]\x1b[2J hello"}, "b": {"script": ""}}
    trial = run(sketch([{"tell": "A secret.", "to": "a"}, {"ask": "a"}], seats), "run").trials["trial"][0]
    whole, seen = cli("show", "run", trial).stdout, cli("show", "run", "1", "--as", "b").stdout
    assert ("A secret." in whole, "A secret." in seen) == (True, False)
    assert "[red]\\x1b[2J hello" in seen


def test_graph_prints_mermaid():
    lines = [line.strip() for line in cli("graph", "asch").stdout.splitlines()]
    assert lines[0] == "flowchart TD"
    assert 'n4["3 ask peer, subject"]' in lines


def test_new_writes_a_starter_that_checks_and_never_overwrites(tmp_path):
    assert cli("new", "mine").exit_code == cli("check", "mine.yaml").exit_code == 0
    assert "$schema=aschlab.schema.json" in (tmp_path / "mine.yaml").read_text()
    assert cli("new", "mine").exit_code == 2


@pytest.mark.parametrize("base", ["asch", "cogmir/herd", "turing/drowsy_driver"])
def test_new_copies_a_study_with_all_that_it_reads(base):
    assert cli("new", "lab/mine", "--from", base).exit_code == 0
    assert json.loads(cli("check", "lab/mine.yaml", "--json").stdout)["name"] == "mine"


def test_the_schema_accepts_the_bundled_studies_and_refuses_a_typo():
    validator = jsonschema.Draft202012Validator(study_schema())
    listed = cli("list").stdout
    for name in bundled_names():
        assert name in listed
        written = json.loads(json.dumps(YAML(typ="safe").load(FOLDER / f"{name}.yaml")))
        assert [error.message for error in validator.iter_errors(written)] == [], name
    assert not validator.is_valid({"steps": [{"ask": "subject", "chioce": []}]})


def test_help_imports_none_of_the_heavy_stack():
    command = [sys.executable, "-X", "importtime", "-m", "aschlab", "--help"]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & {"langgraph", "pandas", "numpy", "pydantic", "openai", "chromadb", "networkx"}


def test_report_does_not_pay_for_many_new_judge_calls_unasked():
    with Loopback(planted) as server:
        study = conformity(
            served(server) | {"dear": {"like": "subject", "price": {"input": 1e6, "output": 0}}}
        )
        run(save(study), "run")
        save(study | {"measures": study["measures"] | {"new": {"judge": "dear", "text": "Question 1?"}}})
        result = cli("report", "run")
    assert ("--yes" in result.stderr, len(server.requests)) == (True, 40)


@pytest.mark.parametrize("base", ["debate/ratio", "turing/milgram"])
def test_new_copies_the_python_too_so_that_no_file_names_a_bundled_module(base):
    assert cli("new", "lab/mine", "--from", base).exit_code == 0
    assert not [file for file in Path("lab").glob("*.*") if b"aschlab.configs" in file.read_bytes()]
    assert aschlab.load("lab/mine.yaml").check(limit=2).trials == 2
