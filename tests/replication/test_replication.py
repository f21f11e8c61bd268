"""A run's own copy of its study, its package, its replay and its frozen plan."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import aschlab
from tests.loopback import Loopback
from tests.replication.commands import command
from tests.sketches import conformity, planted, served

pytestmark = pytest.mark.slow

CODE = """
from pathlib import Path
def worth(): return int((Path(__file__).parent / "worth.txt").read_text())
def names(): return ["Ada", "Ben"]
"""


def edit(**changes):
    Path("study.yaml").write_text(json.dumps(json.loads(Path("study.yaml").read_text()) | changes))


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A project whose study reads items, levels, a pool, a network and code from files."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr("aschlab.report.page.document.draw", lambda *_: None)  # figures take time
    with Loopback(planted) as server:
        study = conformity(served(server), items=4)
        Path("items.json").write_text(json.dumps(study["items"]))
        Path("moods.csv").write_text("id,word\ncalm,Relax\n")
        Path("edges.csv").write_text("peer_1,subject\n")
        Path("mine.py").write_text(CODE)
        Path("worth.txt").write_text("3")
        study |= {"items": "items.json", "functions": ["mine:worth"], "topology": {"file": "edges.csv"}}
        study |= {"data": {"names": {"function": "mine:names"}}, "values": {"who": "{{ draw(data.names) }}"}}
        study["seats"]["peer"]["count"] = 1
        study["factors"]["mood"] = "moods.csv"
        study["measures"]["paid"] = "{{ worth() * conformed }}"
        Path("study.yaml").write_text(json.dumps(study))
        yield server


def test_a_folder_goes_on_alone_after_its_project_is_gone(server, tmp_path, monkeypatch):
    command("run", "study.yaml", "--out", "run", "--max-calls", "5", status=3)
    page = Path("run/report.html").read_text("utf-8")
    assert "It stopped: The limit of 5 calls" in page
    assert "<code>aschlab run</code> with this run" in page
    assert not [file for file in Path("run").rglob("*.*") if str(tmp_path).encode() in file.read_bytes()]
    shutil.move("run", tmp_path / "alone")
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("project")
    command("run", "alone")
    trials = aschlab.open_run("alone").trials
    assert (len(server.requests), list(trials["paid"])) == (16, [3] * 16)
    assert "no edit can be taken up" in command("report", "alone")


def test_a_moved_project_takes_up_edits(server, tmp_path, monkeypatch):
    command("run", "study.yaml", "--out", "runs/one")
    monkeypatch.chdir(shutil.move(tmp_path / "project", tmp_path / "moved"))
    edit(analysis=[{"measure": "paid"}])
    command("report", "runs/one")
    assert list(aschlab.open_run("runs/one").estimates["estimate"]) == [3]


@pytest.mark.parametrize("how", [("run", "study.yaml", "--out", "run"), ("report", "run")])
def test_an_edit_to_a_file_that_a_measure_reads_measures_every_trial_again(server, how):
    command("run", "study.yaml", "--out", "run", "--limit", "4")
    Path("worth.txt").write_text("5")
    command(*how)
    assert set(aschlab.open_run("run").trials["paid"]) == {5}


def test_an_edit_to_a_file_that_only_a_value_reads_is_refused(server):
    edit(values={"pay": "{{ worth() }}"}, measures={"conformed": "{{ pay }}"})
    command("run", "study.yaml", "--out", "run", "--limit", "4")
    Path("worth.txt").write_text("5")
    assert "values.pay was recorded as" in command("run", "study.yaml", "--out", "run", status=2)


def test_keys_that_are_numbers_stay_numbers_in_the_copy(server):
    study = conformity(served(server), items=1, values={"pay": {0: 5, 3: 7}})
    study["measures"]["paid"] = "{{ pay[majority] }}"
    aschlab.load(study).run("run", limit=2, report=False)
    command("run", "run")
    assert list(aschlab.open_run("run").trials["paid"]) == [5, 7, 5, 7]


def test_a_study_with_python_objects_says_why_it_has_no_copy(server):
    study = conformity(served(server), items=1)
    study["seats"]["peer"]["script"] = lambda view: "Elm"
    aschlab.load(study).run("run", report=False)
    assert "holds Python objects" in command("run", "run", status=2)


def test_a_package_replays_with_no_call_and_any_change_is_named(server):
    command("run", "study.yaml", "--out", "run")
    assert "16 trials, played again with no model, and 2 saved tables" in command("replay", "run")
    Path("run/.env").write_text("KEY=1")
    command("pack", "run", "--output", "run.zip")
    assert "the study's Python, mine:worth" in command("replay", "run.zip")
    with zipfile.ZipFile("run.zip") as archive:
        assert ".env" not in archive.namelist()
        assert "aschlab replay run.zip" in archive.read("README.md").decode()
        assert "scipy" in json.loads(archive.read("package.json"))["libraries"]
        for name in ("reply", "estimate", "page", "code"):
            archive.extractall(name)
    with closing(sqlite3.connect("reply/journal.sqlite")) as journal, journal:
        journal.execute("UPDATE calls SET reply = json_set(reply, '$.text', 'Oak') WHERE id = 3")
        [(trial,)] = journal.execute("SELECT trial FROM calls WHERE id = 3")
    said = command("replay", "reply", status=1)
    assert f"Trial {trial}: answers[1].reply was recorded as" in said
    table = Path("estimate/tables/estimates.csv")
    table.write_text(table.read_text().replace(",4,1.0,", ",4,0.9,", 1))
    assert "estimates.csv, row 1: estimate was saved as '0.9'" in command("replay", "estimate", status=1)
    Path("page/report.html").write_text("All is well.")
    assert "report.html is not the file that was packed" in command("replay", "page", status=1)
    Path("code/study/worth.txt").write_text("4")
    assert "measures.paid was recorded as 3, and comes out as 4" in command("replay", "code", status=1)
    assert len(server.requests) == 16


@pytest.mark.parametrize("name", ["../escaped.txt", "inner/../../escaped.txt", "..\\escaped.txt"])
def test_an_archive_that_points_outside_its_folder_is_refused(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
        archive.writestr(name, "text")
    assert "would write outside its folder" in command("replay", str(tmp_path / "bad.zip"), status=2)


def test_a_frozen_plan_tells_planned_from_exploratory_and_lists_changes(server):
    planned = json.loads(Path("study.yaml").read_text())["analysis"]
    digest = command("freeze", "study.yaml").split("SHA-256: ")[1][:64]
    assert json.loads(Path("study.frozen.json").read_text())["plan"]["trials"] == 16
    command("run", "study.yaml", "--out", "run", "--limit", "8")
    command("run", "run")
    assert aschlab.open_run("run").results.provenance["plan"]["changes"] == []
    edit(analysis=[{"measure": "paid"}, planned[0] | {"title": "Reworded"}], repetitions=3)
    assert "holds another plan" in command("freeze", "study.yaml", status=2)
    Path("study.frozen.json").unlink()
    command("freeze", "study.yaml")  # too late to replace the run's own
    command("run", "study.yaml", "--out", "run")
    page = Path("run/report.html").read_text("utf-8")
    assert 'Mean paid <span class="tag warn">exploratory' in page
    assert 'Reworded <span class="tag">planned' in page
    assert digest in page
    assert "The design has 24 trials, where 16 were planned" in page
    edit(measures={"conformed": "{{ answer.subject == item.right }}", "paid": "{{ 1 }}"})
    command("report", "run")
    assert aschlab.open_run("run").results.provenance["plan"]["planned"] == [False, False]


def test_a_plan_frozen_after_the_results_plans_nothing(server):
    command("run", "study.yaml", "--out", "run")
    command("freeze", "study.yaml")
    command("report", "run")
    assert "so no analysis counts as planned" in Path("run/report.html").read_text("utf-8")


def test_an_edited_plan_is_refused_before_any_call(server):
    command("freeze", "study.yaml")
    plan = Path("study.frozen.json")
    plan.write_text(plan.read_text().replace('"trials": 16', '"trials": 8'))
    assert "does not match its hash" in command("run", "study.yaml", status=2)
    assert not server.requests
