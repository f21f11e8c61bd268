"""Run folders and strategy stores that a release wrote. `record.py` makes the archives."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from tests.loopback import Loopback
from tests.released.record import TABLES
from tests.released.subject import reply

ARCHIVES = sorted(Path(__file__).parent.glob("*.zip"))
# Intervals are worked out when a run is opened, so a later version may correct them.
RECORDED = {"estimates": ("measure", "n", "estimate")}


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.stem)
def project(request, tmp_path, monkeypatch):
    zipfile.ZipFile(request.param).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def command(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows_in(file):
    return [json.loads(line) for line in Path(file).read_text("utf-8").splitlines()]


@pytest.mark.parametrize("run", ["finished", "stopped", "series"])
def test_every_table_holds_what_the_release_exported(project, run):
    for table in TABLES:
        command("export", run, "--table", table, "--output", "now.jsonl")
        then, now = rows_in(f"{run}.{table}.jsonl"), rows_in("now.jsonl")
        assert len(now) == len(then), table
        for old, new in zip(then, now, strict=True):
            columns = RECORDED.get(table, old)
            assert {name: new[name] for name in columns} == {name: old[name] for name in columns}, table


@pytest.mark.parametrize("run", ["finished", "stopped", "series"])
def test_a_report_is_written(project, run):
    measure = "won" if run == "series" else "conformed"
    assert measure in aschlab.open_run(run).report().read_text("utf-8")


@pytest.mark.parametrize("run", ["stopped", "finished"])
def test_resuming_repeats_no_call_and_gives_the_finished_result(project, monkeypatch, run):
    paid, whole = rows_in(f"{run}.calls.jsonl"), rows_in("finished.calls.jsonl")
    with Loopback(reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        resumed = aschlab.load("study.yaml").run(run, report=False)
    assert len(server.requests) == len(whole) - len(paid)
    assert len(resumed.calls) == len(whole)
    expected = {row["trial"]: (row["conformed"], row["doubted"]) for row in rows_in("finished.trials.jsonl")}
    assert {row.trial: (row.conformed, row.doubted) for row in resumed.trials.itertuples()} == expected


def test_the_strategies_are_listed_as_before(project):
    assert command("strategies", "series", "--full").split() == Path("strategies.txt").read_text().split()


def test_a_new_series_starts_from_the_saved_strategy(project):
    learned = [row["reply"] for row in rows_in("series.calls.jsonl") if row["step"] == "learn"]
    settings = {"game.series": 1, "seats.Merlin.learning": {"start": "series", "frozen": True}}
    run = aschlab.load("series.yaml", set=settings).run("next", report=False)
    prompts = json.dumps(run.calls["request"].tolist())
    assert any(json.dumps(text)[1:60] in prompts for text in learned)


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.stem)
def test_an_archive_names_no_path_of_a_machine(archive):
    with zipfile.ZipFile(archive) as files:
        assert not [
            name for name in files.namelist() if re.search(rb"/(tmp|work|home|root|Users)/", files.read(name))
        ]


@pytest.mark.parametrize("run", ["finished", "series"])
def test_a_folder_replays_and_packs(project, run):
    assert "The same" in command("replay", run)
    command("pack", run, "--output", "run.zip")
    assert "The same" in command("replay", "run.zip")


def test_a_folder_goes_on_as_it_was_recorded_though_its_files_have_changed(project, monkeypatch):
    Path("items.csv").write_text("id\nother\n")
    with Loopback(reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        command("run", "stopped")
    assert len(server.requests) == len(rows_in("finished.calls.jsonl")) - len(rows_in("stopped.calls.jsonl"))
    assert list(aschlab.open_run("stopped").trials["conformed"]) == [
        row["conformed"] for row in rows_in("finished.trials.jsonl")
    ]
