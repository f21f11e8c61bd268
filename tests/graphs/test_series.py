"""Series that learn, from the outside: a run folder, a real HTTP server and the command line."""

import re
import shutil
import zlib

import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.memory.store import read_saved
from aschlab.report.page.methods import methods
from tests.loopback import Fail, Loopback
from tests.table import AGENT, BOT, played

pytestmark = pytest.mark.slow


def decide(request):
    """The same request always gets the same reply, and a strategy is known by its first word."""
    word = f"{zlib.crc32(request.text.encode()):x}"
    if "Write the strategy anew" in request.text:
        return f"Lesson{word}."
    return "approve" if "approve or reject" in request.text[-200:] else f"Thought {word}."


def study(server, learning=True, series=2, repetitions=1):
    model = {"spec": "openai:test", "base_url": server.url}
    return aschlab.load(
        {
            "models": {"subject": model, "encoder": {"like": "subject"}},
            "game": {
                "rules": "avalon",
                "players": 5,
                "series": series,
                "speeches": 0,
                "fifth_team_goes": True,
            },
            "repetitions": repetitions,
            "seats": {"good": BOT, "evil": BOT, "Merlin": AGENT | {"learning": learning}},
        }
    )


def lessons_read(run, trial, game):
    calls = run.calls[(run.calls.trial == trial) & (run.calls.module == "analysis")]
    requests = calls.request[[loop[0] == game for loop in calls.loop]]
    return {lesson for request in requests for lesson in re.findall(r"Lesson\w+\.", str(request))}


def lessons_stored(run, trial):
    entries = read_saved(run.folder, {"trial": trial, "kind": "strategy", "owner": "Merlin"})
    return {entry["labels"]["version"]: entry["text"] for entry in entries}


@pytest.fixture(scope="module")
def server():
    with Loopback(decide) as server:
        yield server


@pytest.fixture(scope="module")
def whole(server, tmp_path_factory):
    return study(server, repetitions=2).run(tmp_path_factory.mktemp("runs") / "whole", report=False)


def test_each_series_plays_game_2_on_its_own_lesson(whole):
    stored = [lessons_stored(whole, trial) for trial in whole.trials.trial]
    assert [sorted(versions) for versions in stored] == [[0, 1, 2]] * 2
    assert stored[0][1] != stored[1][1]
    for trial, versions in zip(whole.trials.trial, stored, strict=True):
        assert (lessons_read(whole, trial, 1), lessons_read(whole, trial, 2)) == (set(), {versions[1]})


def test_a_run_resumed_in_mid_series_has_the_same_memories_and_pays_for_nothing_twice(
    server, whole, tmp_path
):
    paid = int((whole.calls.kind != "recall").sum())
    before = len(server.requests)
    with pytest.raises(aschlab.Stopped):
        study(server, repetitions=2).run(tmp_path / "run", max_calls=paid * 2 // 3, report=False)
    assert read_saved(tmp_path / "run", {"kind": "strategy"})
    resumed = study(server, repetitions=2).run(tmp_path / "run", report=False)
    assert read_saved(resumed.folder, {}) == read_saved(whole.folder, {})
    assert resumed.events.equals(whole.events)
    assert len(server.requests) - before == paid


def test_a_finished_series_has_its_strategies_on_disk_even_if_the_store_is_never_closed(
    server, whole, tmp_path, monkeypatch
):
    async def killed(_store):
        pass

    monkeypatch.setattr("aschlab.memory.store.ChromaStore.close", killed)
    run = study(server, repetitions=2).run(tmp_path / "run", report=False)
    assert read_saved(run.folder, {}) == read_saved(whole.folder, {})


@pytest.mark.parametrize(("frozen", "versions"), [(True, []), (False, [2, 3, 4])])
def test_a_later_run_starts_from_a_saved_store(server, whole, tmp_path, frozen, versions):
    source = whole.trials.trial[1]
    learning = {"start": str(whole.folder), "series": source, "frozen": frozen}
    run = study(server, learning).run(tmp_path / "run", report=False)
    trial, saved = run.trials.trial[0], {lessons_stored(whole, source)[2]}
    assert lessons_read(run, trial, 1) == saved
    assert (lessons_read(run, trial, 2) == saved) == frozen
    assert sorted(lessons_stored(run, trial)) == versions


def test_a_saved_store_with_two_series_must_be_told_which(server, whole, tmp_path):
    before = len(server.requests)
    with pytest.raises(aschlab.InputError, match="2 series learned these roles"):
        study(server, {"start": str(whole.folder)}).run(tmp_path / "run")
    assert len(server.requests) == before


def test_the_command_shows_how_a_strategy_changed(whole):
    trial = whole.trials.trial[0]
    shown = CliRunner().invoke(app, ["strategies", str(whole.folder), "--series", trial, "--full"]).stdout
    versions = lessons_stored(whole, trial)
    assert [line.strip() for line in shown.splitlines() if "Version" in line] == [
        f"Version 0, at the start: {versions[0]}",
        f"Version 1, after game 1: {versions[1]}",
        f"Version 2, after game 2: {versions[2]}",
    ]
    assert shown.count("Suggestion: Thought") == shown.count("Other roles: Thought") == 2


def test_the_command_refuses_a_role_that_learned_nothing(whole):
    result = CliRunner().invoke(app, ["strategies", str(whole.folder), "--role", "merlin"])
    assert (result.exit_code, "Did you mean 'Merlin'" in result.output) == (2, True)


@pytest.mark.parametrize(("source", "holder"), [("bundled", "."), ("own", "studies"), ("own", ".")])
def test_a_start_that_the_bundled_match_passes_on_is_found_where_the_user_is(
    whole, tmp_path, monkeypatch, source, holder
):
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies/mine.yaml").write_text("extends: avalon/match")
    shutil.copytree(whole.folder, tmp_path / holder / "earlier")
    monkeypatch.chdir(tmp_path)
    trial = whole.trials.trial[0]
    settings = {
        "values.ours.learning": {"start": "earlier", "series": trial, "frozen": True},
        "values.ours.modules": ["profile"],
        "seats.evil": BOT,
        "game": {"rules": "avalon", "speeches": 0, "variant": "paper"},
    }
    game = played("avalon/match" if source == "bundled" else "studies/mine.yaml", settings=settings)
    assert game.state["table"]["lessons"]["Merlin"]["strategy"] == lessons_stored(whole, trial)[2]


def test_a_series_that_a_failed_game_ended_keeps_its_error_when_measured_again(tmp_path):
    game = {"rules": "avalon", "players": 5, "series": 1, "speeches": 1, "fifth_team_goes": True}
    with Loopback(decide) as server:
        seats = {"good": BOT, "evil": BOT, "Merlin": {"model": "subject"}}
        written = {"models": {"subject": {"spec": "openai:test", "base_url": server.url}}, "seats": seats}
        aschlab.load(written | {"game": game}).run(tmp_path / "one", report=False)
        last = 2 * len(server.requests)
        too_long = Fail(400, "The context length is exceeded.")
        server.decide = lambda request: decide(request) if request.number < last else too_long
        for measures in ({}, {"games_played": "{{ games | length }}"}):
            study = aschlab.load(written | {"game": game | {"series": 3}, "measures": measures})
            run = study.run(tmp_path / "cut", report=False)
            assert run.trials["error"][0].startswith("The series ended after 1 of its 3 games.")
    assert list(run.trials["games_played"]) == [1]
    assert "A failed game ended 1 series early" in methods(run.results, run.findings)
