"""A package holds what the present design uses, and nothing else."""

import json
import zipfile
from pathlib import Path

import pytest

import aschlab
from aschlab.memory.store import read_saved
from aschlab.results.journal_reader import read_outcome
from aschlab.results.labels import save_label
from aschlab.results.sealing import sha256
from tests.loopback import Loopback
from tests.replication.commands import command, edit_json
from tests.sketches import sketch

pytestmark = pytest.mark.slow

ASK = {"ask": "subject", "text": "Write an email. {{ item.bio }}", "choice": ["yes", "no"], "save": "a"}
ROWS = [
    "id,bio,age,email",
    "a,likes tea,30,a@example.org",
    "b,likes rain,40,b@example.org",
    "c,WITHDREW,50,c@example.org",
]
SERIES = Path(__file__).parents[1] / "released" / "project" / "series.yaml"


def write(rows=ROWS, **more):
    Path("people.csv").write_text("\n".join(rows) + "\n")
    study = sketch([ASK], items="people.csv", measures={"y": "{{ a.subject == 'yes' }}"}, name="s")
    Path("s.yaml").write_text(json.dumps(study | {"analysis": [{"measure": "y", "by": "item.age"}]} | more))


def play(out="run"):
    return aschlab.load("s.yaml").run(out, report=False)


def packed(*secrets):
    """Pack the run, check that it replays and holds none of the secrets, and give what `pack` said."""
    said = command("pack", "run", "--output", "run.zip")
    with zipfile.ZipFile("run.zip") as archive:
        archive.extractall("sent")
    files = [file for file in Path("sent").rglob("*") if file.is_file()]
    run = aschlab.open_run("sent")
    records = [read_outcome(run.folder, trial) for trial in run.trials["trial"]]
    for secret in secrets:
        assert not [file for file in files if secret.encode() in file.read_bytes()], secret
        assert secret not in repr(records)
    assert "The same" in command("replay", "run.zip", "--yes")
    return said


def test_a_removed_respondent_and_an_unused_column_are_left_out_even_of_the_plan(project):
    write()
    digest = command("freeze", "s.yaml").split("SHA-256: ")[1][:64]
    withdrawn = play().trials["trial"].iloc[-1]
    save_label(Path("run"), "kim", withdrawn, "y", 0, "WITHDREW", None)
    write(ROWS[:-1])
    play()
    said = packed("WITHDREW", "@example.org", withdrawn)
    assert "1 finished trial and 1 call that the design no longer has; 1 unused column (item.email)" in said
    assert "Left out: 1 finished trial" in Path("sent/README.md").read_text()
    assert "leave out 1 finished trial" in Path("sent/report.html").read_text("utf-8")
    assert f"The plan's hash is {digest}" in command("replay", "run.zip")
    assert list(aschlab.open_run("sent").estimates["item.age"]) == list(
        aschlab.open_run("run").estimates["item.age"]
    )
    command("run", "sent")


def test_a_plan_whose_hash_rests_on_its_rows_is_packed_without_them_and_says_so(project):
    write()
    command("freeze", "s.yaml")
    edit_json("s.frozen.json", lambda frozen: frozen.update(sha256=sha256(frozen["plan"])))
    play()
    packed("@example.org")
    assert "so it was not checked" in command("replay", "run.zip")


def test_a_column_that_only_a_computed_name_reads_is_kept_and_items_without_ids_keep_their_trials(project):
    rows = ["bio,age,motto,email", "tea,30,onward,a@example.org", "rain,40,upward,b@example.org"]
    write(rows, steps=[ASK | {"text": "{{ item['mot' ~ 'to'] }}"}])
    trials = list(play().trials["trial"])
    assert "2 unused columns (item.bio, item.email)" in packed("@example.org")
    assert list(aschlab.open_run("sent").trials["trial"]) == trials


def test_a_pools_unused_column_and_the_file_behind_the_items_are_left_out(project):
    code = """
import csv, pathlib
def rows(): return list(csv.DictReader((pathlib.Path(__file__).parent / "people.csv").open()))
def shout(text): return text.upper()
"""
    Path("mine.py").write_text(code)
    write(
        items={"function": "mine:rows"},
        functions=["mine:shout"],
        data={"friends": [{"name": "Ada", "phone": "555-0100"}]},
        values={"friend": "{{ draw(data.friends) }}"},
        steps=[ASK | {"text": "{{ shout(item.bio) }} {{ friend.name }}"}],
    )
    play()
    assert "1 unused file (people.csv)" in packed("@example.org", "555-0100")


def test_no_folder_of_the_machine_is_named(project):
    Path("edges.csv").write_text("peer,subject\n")
    Path("moods.csv").write_text("id,word\ncalm,Relax\n")
    seats = {"peer": {"script": "yes"}, "subject": {"model": "subject"}}
    write(
        seats=seats,
        topology={"file": str(project / "edges.csv")},
        factors={"mood": str(project / "moods.csv")},
    )
    command("freeze", "s.yaml")
    play()
    packed(str(project))


def test_a_saved_run_is_not_named_by_its_path_and_a_removed_series_leaves_the_store(project):
    aschlab.load(SERIES, set={"game.series": 1}).run("trained", report=False)
    settings = {"game.series": 1, "seats.Merlin.learning": {"start": str(project / "trained")}}
    for repetitions in (2, 1):
        run = aschlab.load(SERIES, set=settings | {"repetitions": repetitions}).run("run", report=False)
    [removed] = {one["labels"]["trial"] for one in read_saved(run.folder, {})} - set(run.trials["trial"])
    packed(str(project), removed)
    assert read_saved(Path("sent"), {}) == read_saved(run.folder, {"trial": run.trials["trial"][0]})


def test_a_model_is_not_named_by_its_folder(project):
    with Loopback(lambda _: "A") as server:
        write(models={"subject": {"spec": f"openai:{project}/weights", "base_url": server.url}})
        play()
    packed(str(project))
    assert {spec.rpartition("/")[2] for spec in aschlab.open_run("sent").calls["model"]} == {"weights"}
