"""Against LangGraph's real development server, with its detector of blocking calls on."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from typer.testing import CliRunner

from aschlab.cli.commands import app
from aschlab.studio.server import free_port
from tests.loopback import Loopback

pytest.importorskip("langgraph_api")

import httpx
from langgraph_sdk import get_sync_client

pytestmark = pytest.mark.slow

CONFIG = json.loads((Path(__file__).parents[2] / "langgraph.json").read_text())
MODULES = ["profile", "memory", "analysis", "planning", "action", "response"]
ROOM = """
name: room
models: {subject: random}
factors: {mood: [calm, cross]}
seats:
  host: {model: subject, name: Host}
  me: {human: true, name: Al}
steps:
  - {tell: "The host is {{ mood }}.", to: me}
  - {ask: [host, me], text: "Tea or coffee?", choice: [tea, coffee], rotate: false, save: drink}
measures:
  mine: "{{ drink.me }}"
"""
MORE = """
import aschlab
room = aschlab.load("room.yaml").graph()
committee = aschlab.load("committee").graph()
"""


@contextmanager
def serving(command, folder, **variables):
    port = free_port(0)
    env = {name: value for name, value in os.environ.items() if not name.startswith(("LANG", "OPENAI"))}
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", *command, "--port", str(port), "--no-browser"]
        server = subprocess.Popen(command, cwd=folder, env=env | variables, stdout=log, stderr=log)
    try:
        with get_sync_client(url=f"http://127.0.0.1:{port}", api_key=None) as client:
            deadline = time.monotonic() + 300
            while True:
                assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                with suppress(httpx.TransportError):
                    client.assistants.search()
                    break
                time.sleep(0.5)
            yield client
    finally:
        server.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            server.wait(30)
        server.kill()


@pytest.fixture(scope="module")
def endpoint():
    with Loopback() as server:
        yield server


@pytest.fixture(scope="module")
def studio(tmp_path_factory, endpoint):
    folder = tmp_path_factory.mktemp("studio")
    graphs = CONFIG["graphs"] | {name: f"more:{name}" for name in ("room", "committee")}
    (folder / "langgraph.json").write_text(json.dumps(CONFIG | {"graphs": graphs}))
    (folder / "room.yaml").write_text(ROOM)
    (folder / "more.py").write_text(MORE)
    with serving(
        ["langgraph_cli", "dev", "--host", "127.0.0.1", "--no-reload"],
        folder,
        LANGGRAPH_CLI_NO_ANALYTICS="1",
        LANGGRAPH_NO_VERSION_CHECK="true",
        LANGSMITH_TRACING="false",
        LOG_LEVEL="WARNING",
        OPENAI_BASE_URL=endpoint.url,
    ) as client:
        yield client
    assert "Blocking call" not in (folder / "log").read_text()


def assert_only_studio_is_let_in(studio):
    def post(origin):
        return studio.http.client.post("/threads", content="{}", headers={"Origin": origin})

    assert post("https://elsewhere.example").status_code == 403
    own = post("https://smith.langchain.com")
    assert (own.status_code, own.headers["access-control-allow-origin"]) == (
        200,
        "https://smith.langchain.com",
    )


def test_no_web_page_but_studios_may_use_the_server(studio):
    assert_only_studio_is_let_in(studio)


def assistant(studio, graph):
    return studio.assistants.search(graph_id=graph)[0]["assistant_id"]


def defaults(studio, graph):
    form = studio.assistants.get_schemas(assistant(studio, graph))["input_schema"]
    return {name: field["default"] for name, field in form["properties"].items()}


def new_thread(studio):
    return studio.threads.create()["thread_id"]


def test_the_six_graphs_are_listed_and_have_schemas(studio):
    served = {one["graph_id"] for one in studio.assistants.search(limit=20)}
    assert served >= set(CONFIG["graphs"]) == {"asch", "rumor_chain", "debate", "milgram", "avalon", "agent"}
    for graph in CONFIG["graphs"]:
        schemas = studio.assistants.get_schemas(assistant(studio, graph))
        assert "events" in schemas["state_schema"]["properties"]
        assert "events" in schemas["output_schema"]["properties"]
    assert list(defaults(studio, "asch")) == ["levels", "item", "repetition", "model", "seed"]


@pytest.mark.parametrize(
    ("graph", "nodes"),
    [
        ("asch", ["set up", "1 tell everyone", "3 ask peer, subject", "measure"]),
        ("avalon", ["deal", "learn", *(f"vote:{module}" for module in MODULES)]),
        ("agent", [f"agent:{module}" for module in MODULES]),
    ],
)
def test_a_drawing_has_readable_nodes_and_the_modules_inside(studio, graph, nodes):
    drawn = studio.assistants.get_graph(assistant(studio, graph), xray=True)
    assert {node["id"] for node in drawn["nodes"]} >= set(nodes)


@pytest.mark.parametrize("graph", ["asch", "rumor_chain", "debate", "milgram", "avalon"])
def test_a_study_runs_with_the_defaults_of_its_form(studio, graph):
    state = studio.runs.wait(None, graph, input=defaults(studio, graph) | {"model": "random"})
    assert state["status"] == "done"
    assert all(event["audience"] for event in state["events"])
    assert len(state["games"]) == (graph == "avalon")


def test_the_single_agent_runs_with_its_defaults_and_remembers_within_a_thread(studio):
    thread, given = new_thread(studio), defaults(studio, "agent") | {"model": "random"}
    assert studio.runs.wait(thread, "agent", input=given)["answer"] in given["choice"]
    state = studio.runs.wait(thread, "agent", input=given | {"heard": [], "choice": []})
    assert [event["kind"] for event in state["events"]][:4] == ["tell", "ask", "answer", "ask"]


def test_a_stream_such_as_studio_asks_for_shows_the_modules_at_work(studio):
    given, modes = defaults(studio, "agent") | {"model": "random"}, ["debug", "messages", "updates"]
    parts = list(
        studio.runs.stream(new_thread(studio), "agent", input=given, stream_mode=modes, stream_subgraphs=True)
    )
    assert "error" not in {part.event for part in parts}
    assert {name for part in parts if part.event.startswith("updates|") for name in part.data} >= {
        "analysis",
        "action",
    }


def test_a_thread_that_is_run_twice_starts_afresh(studio):
    thread = new_thread(studio)
    for arm, answers in [("7 peers", 8), ("3 peers", 4)]:
        state = studio.runs.wait(thread, "asch", input={"levels": {"arm": arm}, "model": "random"})
        assert len(state["answers"]) == len(state["events"]) - 1 == answers


def test_a_fork_plays_on_from_an_edited_checkpoint_without_the_future(studio, endpoint):
    endpoint.decide = lambda request: "B" if "whisper" in request.text else "A"
    thread = new_thread(studio)
    studio.runs.wait(thread, "room", input={"model": "openai:test"})
    before = next(one for one in studio.threads.get_history(thread) if one["next"] == ["2 ask host, me"])
    whisper = before["values"]["events"][0] | {"text": "A whisper.", "audience": ["host"]}
    assert studio.runs.wait(thread, "room", command={"resume": "tea"})["values"]["drink"]["host"] == "tea"
    fork = studio.threads.update_state(thread, {"events": [whisper]}, checkpoint=before["checkpoint"])
    state = studio.runs.wait(thread, "room", checkpoint=fork["checkpoint"])
    assert state["__interrupt__"][0]["value"]["heard"][-1] == "Host: coffee"
    state = studio.runs.wait(thread, "room", command={"resume": "coffee"})
    assert state["values"]["drink"] == {"host": "coffee", "me": "coffee"}
    assert len(state["answers"]) == 2


def test_a_person_is_an_interrupt_that_comes_again_until_the_answer_is_legal(studio):
    thread = new_thread(studio)
    [asked] = studio.runs.wait(thread, "room", input={"levels": {"mood": "cross"}})["__interrupt__"]
    assert asked["value"]["heard"][0] == "The host is cross." and "B. coffee" in asked["value"]["question"]
    [asked] = studio.runs.wait(thread, "room", command={"resume": "juice"})["__interrupt__"]
    assert "not a possible answer" in asked["value"]["question"]
    assert studio.runs.wait(thread, "room", command={"resume": "B"})["measures"] == {"mine": "coffee"}


def test_a_run_stops_at_a_breakpoint_and_goes_on(studio):
    thread = new_thread(studio)
    state = studio.runs.wait(thread, "asch", input={"model": "random"}, interrupt_before=["measure"])
    assert state["status"] == "running" and state["measures"] == {}
    assert "wrong" in studio.runs.wait(thread, "asch")["measures"]


def test_an_invalid_trial_ends_with_its_reason_in_the_state(studio, endpoint):
    endpoint.decide = lambda request: "Mumble."
    state = studio.runs.wait(None, "asch", input={"model": "openai:test"})
    assert (state["status"], state["measures"]) == ("invalid", {})
    assert "Mumble" in state["error"] and len(state["answers"]) == 2


def test_a_committee_deliberates_on_an_endpoint(studio, endpoint):
    endpoint.decide, before = lambda request: "open a second", len(endpoint.requests)
    given = {"levels": {"decided": "as a group"}, "model": "openai:test"}
    assert studio.runs.wait(None, "committee", input=given)["measures"] == {"risky": True}
    assert len(endpoint.requests) - before == 7


@pytest.mark.real
def test_an_embedded_model_runs_without_blocking_the_server(studio):
    state = studio.runs.wait(None, "asch", input={"model": "local:HuggingFaceTB/SmolLM2-135M-Instruct"})
    assert state["answers"][0]["read"] == "logprobs" and 0 < state["measures"]["wrong"] < 1


def test_the_command_serves_a_users_file_anywhere(tmp_path):
    (tmp_path / "my room.yaml").write_text(ROOM)
    with serving(["aschlab", "studio", "my room.yaml", "--set", "seats.me.name=Bo"], tmp_path) as studio:
        state = studio.runs.wait(new_thread(studio), "my room", input=defaults(studio, "my room"))
        assert_only_studio_is_let_in(studio)
    assert state["__interrupt__"][0]["value"]["name"] == "Bo"
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_the_command_says_how_to_install_the_server(monkeypatch):
    monkeypatch.setitem(sys.modules, "langgraph_api", None)
    result = CliRunner().invoke(app, ["studio", "asch"])
    assert result.exit_code == 2 and "pip install" in result.stderr


def test_the_command_says_when_its_port_is_taken(endpoint):
    result = CliRunner().invoke(app, ["studio", "asch", "--port", str(httpx.URL(endpoint.url).port)])
    assert result.exit_code == 2 and "--port" in result.stderr
