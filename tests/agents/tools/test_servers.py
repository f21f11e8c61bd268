"""A real MCP server, over stdio and over HTTP."""

import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.core.errors import InputError, Stopped, StudyError
from aschlab.replication.replay import Replay
from tests.agents.tools.calling import calling
from tests.loopback import Loopback
from tests.sketches import served, sketch

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, str(Path(__file__).with_name("counter_server.py"))]
TWICE = [{"ask": "subject", "text": "Count."}] * 2


@pytest.fixture
def server():
    with Loopback(calling(("count", {"by": 1}))) as listening:
        yield listening


def counting(server, folder, mcp, steps=TWICE, **more):
    seats = {"subject": {"model": "subject", "tools": [{"mcp": mcp}]}}
    (folder / "study.yaml").write_text(json.dumps(sketch(steps, seats, models=served(server), **more)))
    return aschlab.load(folder / "study.yaml")


def running():
    return [
        child
        for child in psutil.Process().children()
        if child.status() != "zombie" and COMMAND[1] in child.cmdline()
    ]


def test_each_trial_has_its_own_session_and_neither_check_nor_replay_starts_one(server, tmp_path):
    study = counting(server, tmp_path, {"command": COMMAND}, repetitions=2)
    printed = CliRunner().invoke(app, ["check", str(tmp_path / "study.yaml")]).output
    assert COMMAND[1] in printed.replace("\n", "") and not (tmp_path / "starts").exists()
    done = study.run(tmp_path / "run", report=False)
    assert done.tool_calls["result"].tolist() == ["1", "2", "1", "2"]
    assert Replay(tmp_path / "run").first_difference() is None
    assert (tmp_path / "starts").read_text().split() == ["start"] * 2
    assert not running()


@pytest.mark.parametrize(("stateless", "status"), [(False, "invalid"), (True, "done")])
def test_a_stopped_trial_never_goes_on_with_a_server_that_lost_its_state(server, tmp_path, stateless, status):
    study = counting(server, tmp_path, {"command": COMMAND, "stateless": stateless})
    with pytest.raises(Stopped):
        study.run(tmp_path / "run", max_calls=2, report=False)
    assert not running()
    assert study.run(tmp_path / "run", report=False).trials["status"].tolist() == [status]
    assert Replay(tmp_path / "run").first_difference() is None
    if not stateless:
        again = study.run(tmp_path / "run", retry_invalid=True, report=False)
        assert again.tool_calls["result"].tolist() == ["1", "2"]


def test_a_graph_of_ones_own_reaches_a_server_by_its_address_and_gets_its_errors(server, tmp_path):
    server.decide = calling(("count", {"by": 4}), ("count", {"by": "many"}))
    with subprocess.Popen([*COMMAND, "http"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = f"http://127.0.0.1:{process.stdout.readline().strip()}/mcp"
            state = counting(server, tmp_path, {"url": url}, TWICE[:1]).graph().invoke({})
        finally:
            process.kill()
    assert state["answers"][0]["value"].startswith("4 | Error: ")


def test_a_server_that_does_not_start_stops_the_run_before_any_call(server, tmp_path):
    with pytest.raises(InputError, match="did not start"):
        counting(server, tmp_path, {"command": [sys.executable, "-c", "pass"]}).run(tmp_path / "run")
    assert not server.requests


def test_branches_are_refused_a_server_that_keeps_state(server, tmp_path):
    with pytest.raises(StudyError, match="cannot share"):
        counting(server, tmp_path, {"command": COMMAND}, [{"branch": "arm"}, *TWICE], factors={"arm": [1, 2]})
