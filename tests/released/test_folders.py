"""Run folders and strategy stores that a release wrote. `record.py` makes the archives."""

import json
import re
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from tests.batch_server import BatchServer
from tests.loopback import Loopback
from tests.released.record import TABLES
from tests.released.subject import reply

pytestmark = pytest.mark.slow

ARCHIVES = sorted(Path(__file__).parent.glob("*.zip"))
# Intervals are worked out when a run is opened, so a later version may correct them.
RECORDED = {"estimates": ("measure", "n", "estimate")}


# What these would send or read has changed since, so only their own release plays them.
OUTDATED = ["6abaa11-series", "a5dd4d9-table"]
PINNED = [
    (archive, name.removesuffix("/run.json"))
    for archive in ARCHIVES
    for name in zipfile.ZipFile(archive).namelist()
    if name.endswith("/run.json")
]


def name_of(pinned):
    return f"{pinned[0].stem}-{pinned[1]}"


def unpacked(archive, folder, monkeypatch):
    zipfile.ZipFile(archive).extractall(folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.stem)
def project(request, tmp_path, monkeypatch):
    return unpacked(request.param, tmp_path, monkeypatch)


@pytest.fixture(params=PINNED, ids=name_of)
def pinned(request, tmp_path, monkeypatch):
    """The name of each folder in each archive."""
    unpacked(request.param[0], tmp_path, monkeypatch)
    return request.param[1]


def command(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows_in(file):
    return [json.loads(line) for line in Path(file).read_text("utf-8").splitlines()]


def test_every_table_holds_what_the_release_exported(pinned):
    for table in TABLES:
        command("export", pinned, "--table", table, "--output", "now.jsonl")
        then, now = rows_in(f"{pinned}.{table}.jsonl"), rows_in("now.jsonl")
        assert len(now) == len(then), table
        for old, new in zip(then, now, strict=True):
            columns = RECORDED.get(table, old)
            assert {name: new[name] for name in columns} == {name: old[name] for name in columns}, table


def test_a_report_is_written(pinned):
    [entry] = json.loads(Path(pinned, "run.json").read_text())["study"]["analysis"]
    assert entry["measure"] in aschlab.open_run(pinned).report().read_text("utf-8")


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


@pytest.mark.parametrize(
    "pinned",
    [one for one in PINNED if name_of(one) not in (*OUTDATED, "a5dd4d9-waiting")],
    indirect=True,
    ids=name_of,
)
def test_a_folder_replays_and_packs(pinned):
    assert "The same" in command("replay", pinned)
    command("pack", pinned, "--output", "run.zip")
    assert "The same" in command("replay", "run.zip")


def test_a_batch_that_a_release_left_open_is_collected_and_not_sent_again(tmp_path, monkeypatch):
    unpacked(Path(__file__).with_name("a5dd4d9.zip"), tmp_path, monkeypatch)
    [file] = Path("waiting/batches").glob("*.json")
    saved = json.loads(file.read_text())
    lines = [
        {"custom_id": f"{file.stem}-{n}", "url": f"/v1{saved['path']}", "body": line["body"]}
        for n, line in enumerate(saved["lines"])
    ]
    with BatchServer(reply) as server:
        state = {"id": saved["id"], "status": "in_progress"}
        server.batches += [SimpleNamespace(number=0, lines=lines, state=state)] * (int(saved["id"]) + 1)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        command("run", "waiting", "--batch")
    assert len(server.answered) + len(server.direct) == len(rows_in("finished.calls.jsonl"))
    assert list(aschlab.open_run("waiting").trials["conformed"]) == [
        row["conformed"] for row in rows_in("finished.trials.jsonl")
    ]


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


def contents(folder):
    return {
        file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file() and file.name != ".lock"
    }


@pytest.mark.parametrize(
    "pinned", [one for one in PINNED if name_of(one) in OUTDATED], indirect=True, ids=name_of
)
@pytest.mark.parametrize("action", ["run", "replay", "pack"])
def test_an_outdated_run_names_its_release_and_is_left_alone(pinned, action, request):
    before = contents(pinned)
    study = json.loads(Path(pinned, "run.json").read_text())["source"]["file"].removeprefix("../")
    arguments = [study, "--out", pinned] if action == "run" else [pinned]
    result = CliRunner().invoke(app, [action, *arguments], catch_exceptions=False)
    release = request.node.callspec.params["pinned"][0].stem
    assert result.exit_code and f"aschlab 0.1.0 at commit {release}" in " ".join(result.output.split())
    assert contents(pinned) == before


def test_opening_changes_nothing_and_resuming_upgrades(project, monkeypatch):
    before = contents("stopped")
    assert len(aschlab.open_run("stopped").answers)
    assert contents("stopped") == before
    with Loopback(reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        command("run", "stopped")
    manifest = json.loads(Path("stopped/run.json").read_text())
    assert manifest["format"] == 2 and manifest["versions"][1:] == [aschlab.__version__]
    assert "The same: 12 trials" in command("replay", "stopped")


def test_an_old_series_answers_know_their_game(project):
    answers = aschlab.open_run("series").answers
    assert list(answers["game"]) == [loop[0] for loop in answers["loop"]] and set(answers["game"]) == {1, 2}


def test_the_version_is_new_and_has_its_changelog():
    written = {
        version
        for archive, name in PINNED
        for version in json.loads(zipfile.ZipFile(archive).read(f"{name}/run.json"))["versions"]
    }
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    assert aschlab.__version__ not in written
    assert re.search(r"(?m)^## (\S+)", changelog)[1] == aschlab.__version__
