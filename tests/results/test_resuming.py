"""A run goes on only with what its finished trials read, and with the study that it began with."""

import shutil
from pathlib import Path

import pytest

import aschlab
from aschlab.core.errors import StudyError
from aschlab.games.avalon import setup
from aschlab.lab.recorded import recorded_blueprint
from aschlab.lab.study import Study
from aschlab.memory.store import read_saved
from aschlab.memory.strategies import latest
from aschlab.runner.progress import Watcher
from aschlab.runner.runner import RunOptions
from aschlab.study import bundled
from tests.sketches import run, sketch

pytestmark = pytest.mark.slow

NUMBER = {"ask": "subject", "number": {"min": 0}, "save": "x"}
READER = (
    "from pathlib import Path\ndef word(*_): return int((Path(__file__).parent / 'word.txt').read_text())\n"
)
SERIES = Path(__file__).parents[1] / "released" / "project" / "series.yaml"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_one_corrected_cell_among_hundreds_of_recorded_answers_is_refused():
    rows = {f"p{n}": 5 for n in range(510)}

    def resume():
        seat = {"recorded": {"rows": "given", "match": {"id": "{{ item.id }}"}}}
        data = {"given": [{"id": who, "reply": reply} for who, reply in rows.items()]}
        return run(sketch([NUMBER], {"subject": seat}, items=[{"id": who} for who in rows], data=data), "run")

    resume()
    rows["p509"] = 9000
    with pytest.raises(aschlab.InputError, match="recorded as '5', and comes out as '9000'"):
        resume()


@pytest.mark.parametrize(
    "study",
    [
        sketch([NUMBER], {"subject": {"script": "mine:word"}}),
        sketch([NUMBER, {"record": {"paid": "{{ word() }}"}}], functions=["mine:word"]),
    ],
    ids=["script", "record"],
)
def test_an_edit_to_a_file_that_no_prompt_shows_is_refused(study):
    Path("mine.py").write_text(READER)
    Path("word.txt").write_text("3")
    for _ in range(2):
        run(study, "run")
    Path("word.txt").write_text("4")
    with pytest.raises(aschlab.InputError, match="has changed"):
        run(study, "run")


def test_an_edit_that_only_a_report_has_seen_is_still_refused():
    def study(reply):
        seat = {"recorded": {"rows": "given", "match": {"id": "a"}}}
        return aschlab.load(
            sketch([NUMBER], {"subject": seat}, data={"given": [{"id": "a", "reply": reply}]})
        )

    study(5).run("run", report=False)
    study(6).execute(RunOptions(Path("run"), measure_only=True), Watcher(False))
    with pytest.raises(aschlab.InputError, match="has changed"):
        study(6).run("run", report=False)


def test_an_unchanged_study_without_code_resumes_with_no_replay(monkeypatch):
    run(sketch([NUMBER], repetitions=4), "run", limit=2)
    monkeypatch.delattr("aschlab.runner.replay.before_resume.recorded_trials")
    assert list(run(sketch([NUMBER], repetitions=4), "run").trials["status"]) == ["done"] * 4


def test_a_script_that_keeps_a_log_resumes():
    Path("mine.py").write_text("def say(view):\n    open('log.txt', 'a').write('asked')\n    return 1\n")
    Path("log.txt").touch()
    for repetitions in (1, 2):
        done = run(sketch([NUMBER], {"subject": {"script": "mine:say"}}, repetitions=repetitions), "run")
    assert list(done.trials["status"]) == ["done", "done"]


def test_the_strategies_of_an_abandoned_try_leave_the_store():
    whole = aschlab.load(SERIES, set={"game.series": 1}).run("whole", report=False)
    abandoned = aschlab.load(SERIES, set={"game.series": 9, "seed": 5})
    with pytest.raises(aschlab.Stopped):
        abandoned.run("run", max_calls=2 * len(whole.calls), report=False)
    assert read_saved(Path("run"), {"kind": "strategy"})
    aschlab.load(SERIES, set={"game.series": 1}).run("run", report=False)
    assert read_saved(Path("run"), {}) == read_saved(whole.folder, {})


def test_a_store_that_mixes_two_tries_gives_no_starting_strategy():
    labels = {"trial": "t", "owner": "Merlin", "version": 1, "digest": "", "suggestions": ""}
    entries = [{"id": text, "text": text, "labels": labels} for text in ("Hint.", "Hide.")]
    with pytest.raises(StudyError, match="mixes the strategies"):
        latest(entries, ["Merlin"], None, ())


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The bundled study `asch`, in a place where a test can change it."""
    folder = tmp_path / "aschlab" / "configs"
    folder.mkdir(parents=True)
    for name in ("asch.yaml", "asch.csv"):
        shutil.copy(bundled.FOLDER / name, folder)
    monkeypatch.setattr(bundled, "FOLDER", folder)
    return folder / "asch.yaml"


def replace_in(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    "edit", [("in a quiz", "in a test"), ("3 peers", "three peers")], ids=["prompt", "level"]
)
def test_a_run_goes_on_with_its_own_copy_of_a_bundled_study_that_has_changed(installed, edit, caplog):
    run("asch", "run", "random", limit=5)
    replace_in(installed, *edit)
    for limit in (10, 15):
        calls = run("asch", "run", "random", limit=limit).calls
        assert len(calls) == limit and all("in a quiz" in str(request) for request in calls["request"])
    assert "goes on with the folder's own copy" in caplog.text


@pytest.mark.parametrize("settings", [{}, {"seed": 2}], ids=["dropped", "changed"])
def test_the_users_own_change_is_still_refused_when_the_bundled_study_has_changed_too(installed, settings):
    aschlab.load("asch", "random", set={"seed": 1}).run("run", limit=5, report=False)
    replace_in(installed, "in a quiz", "in a test")
    with pytest.raises(aschlab.InputError, match="seed"):
        aschlab.load("asch", "random", set=settings).run("run", report=False)


def test_a_new_analysis_of_a_bundled_study_is_taken_up(installed):
    run("asch", "run", "random", limit=5)
    replace_in(installed, "title: Wrong answers", "title: Errors")
    assert run("asch", "run", "random", limit=5).findings.entries[0].analysis.title == "Errors"


def test_a_folders_copy_keeps_the_wording_of_its_game(monkeypatch):
    study = {"seats": {"good": {"bot": "random"}, "evil": {"bot": "random"}}, "game": {"rules": "avalon"}}
    run(study | {"repetitions": 2}, "run", limit=1)
    monkeypatch.setitem(setup.WORDING, "you_are", "REWORDED $name")
    monkeypatch.setitem(setup.Setup.texts["roles"]["Merlin"], "goal", "REWORDED")
    events = Study(recorded_blueprint(Path("run"))).run("run", report=False).events
    assert events["trial"].nunique() == 2
    assert not events["text"].str.contains("REWORDED").any()
