"""A real Dask scheduler and two workers, each in its own process and folder, all on 127.0.0.1."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
from distributed import Client
from PIL import Image

import aschlab
from tests.agents.tools.calling import calls, results
from tests.loopback import Loopback, Say
from tests.sketches import conformity, planted, run, served, sketch

pytestmark = pytest.mark.slow

KEY = "sk-held-by-the-workers"
TALK = [{"repeat": 3, "steps": [{"ask": "subject", "text": "More?"}]}]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], []
        file = folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--scheduler-file", str(file))
        until(lambda: file.is_file() and file.read_text().strip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, count):
        self.workers += [
            self._start("worker", self.address, "--nthreads", "2", "--no-nanny") for _ in range(count)
        ]
        with Client(self.address, set_as_default=False) as client:
            until(lambda: len(client.nthreads()) == len(self.workers))

    def _start(self, role, *arguments):
        here = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments, *here]
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command, cwd=self.folder, stderr=log, env=os.environ | {"WORKER_KEY": KEY}
            )
        self.processes.append(process)
        return process


def until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.add_workers(2)
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def by_seed(request):
    return Say(f"Seed {request.body['seed']}.", delay=0.03)


def times_sent(server):
    return Counter(request.body["seed"] for request in server.requests)


def test_workers_give_the_results_of_one_process_with_their_own_keys_and_no_shared_disk(cluster, tmp_path):
    (tmp_path / "mine.py").write_text("def is_elm(word):\n    return word == 'Elm'\n")
    with Loopback(planted) as server:
        more = {"functions": ["mine:is_elm"], "measures": {"conformed": "{{ is_elm(answer.subject) }}"}}
        (tmp_path / "study.yaml").write_text(json.dumps(conformity(served(server), **more)))
        alone = run(tmp_path / "study.yaml", tmp_path / "alone")
        server.requests.clear()
        study = aschlab.load(tmp_path / "study.yaml", set={"models.subject.api_key_env": "WORKER_KEY"})
        shared = study.run(tmp_path / "shared", scheduler=cluster.address, report=False)
    for table in ("trials", "answers", "events", "estimates"):
        assert getattr(shared, table).equals(getattr(alone, table))
    assert [request.headers["authorization"] for request in server.requests] == [f"Bearer {KEY}"] * 40


def test_groups_seats_from_levels_and_between_give_the_same_on_workers(cluster, tmp_path):
    ask = {"ask": "agent", "choice": ["oak", "elm"], "rotate": "each", "order": "together", "save": "said"}
    pairs = {"groups": {"of": "agent", "along": "topology"}, "as": "pair", "steps": [ask]}
    steps = [{"repeat": 2, "steps": [{"topology": {"networkx": "random_regular_graph", "d": 2}}, pairs]}]
    who = {size: {"from": list(range(size)), "model": "subject", "view": {"last": 1}} for size in (4, 6)}
    design = {"factors": {"who": who}, "between": ["who"], "items": [{"id": n} for n in range(4)]}
    with Loopback(lambda request: "A") as server:
        study = sketch(steps, {"agent": "{{ who }}"}, models=served(server), **design)
        alone, shared = run(study, tmp_path / "a"), run(study, tmp_path / "b", scheduler=cluster.address)
    assert len(alone.trials) == 4 and shared.events.equals(alone.events)


def test_the_concurrency_limit_and_the_budget_hold_across_workers(cluster, tmp_path):
    with Loopback(by_seed) as server:
        study = sketch(TALK, models=served(server, concurrency=3), repetitions=20)
        with pytest.raises(aschlab.Stopped, match="25 calls"):
            run(study, tmp_path, scheduler=cluster.address, max_calls=25)
        assert len(server.requests) == len(aschlab.open_run(tmp_path).calls) == 25
        assert set(run(study, tmp_path, scheduler=cluster.address).trials["status"]) == {"done"}
    assert (len(server.requests), server.most_at_once) == (60, 3)


def test_a_series_learns_on_a_worker_and_the_drivers_store_keeps_it(cluster, tmp_path):
    from aschlab.memory.store import read_saved

    agent = {"model": "subject", "modules": ["profile"], "learning": True, "memory": {"encoder": "subject"}}
    seats = {"Merlin": agent, "good": {"bot": "random"}, "evil": {"bot": "random"}}
    study = {"models": {"subject": "random"}, "seats": seats, "game": {"rules": "avalon", "series": 2}}
    alone, shared = run(study, tmp_path / "alone"), run(study, tmp_path / "shared", scheduler=cluster.address)
    assert shared.events.equals(alone.events)
    assert read_saved(shared.folder, {}) == read_saved(alone.folder, {}) != []


def test_killing_the_driver_loses_no_recorded_call(cluster, tmp_path):
    with Loopback(by_seed) as server:
        (tmp_path / "study.yaml").write_text(
            json.dumps(sketch(TALK, models=served(server, concurrency=4), repetitions=40))
        )
        command = [
            sys.executable,
            "-m",
            "aschlab",
            "run",
            "study.yaml",
            "--out",
            "run",
            "--scheduler",
            cluster.address,
        ]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as driver:
            try:
                until(lambda: len(server.requests) >= 30)
            finally:
                driver.kill()
        recorded = [request["seed"] for request in aschlab.open_run(tmp_path / "run").calls["request"]]
        result = run(tmp_path / "study.yaml", tmp_path / "run", scheduler=cluster.address)
    assert len(recorded) >= 20
    assert {times_sent(server)[seed] for seed in recorded} == {1}
    assert (len(result.calls), list(result.trials["status"])) == (120, ["done"] * 40)


def test_killing_a_worker_repeats_only_its_calls_in_flight_and_duplicates_no_trial(cluster, tmp_path):
    killed = threading.Event()

    def decide(request):
        if request.number == 40:
            cluster.workers.pop().send_signal(signal.SIGKILL)
            killed.set()
        return by_seed(request)

    with Loopback(decide) as server:
        study = sketch(TALK, models=served(server, concurrency=4), repetitions=40)
        result = run(study, tmp_path, scheduler=cluster.address, max_calls=999)
    assert killed.is_set()
    assert (len(result.calls), list(result.trials["status"])) == (120, ["done"] * 40)
    assert len(times_sent(server)) == 120
    assert len(server.requests) <= 120 + 2 * 4  # those being asked, and those on their way to the journal


def test_local_workers_are_started_and_ended_with_the_run(tmp_path, caplog):
    with Loopback(planted) as server:
        result = run(conformity(served(server)), tmp_path, workers=1)
    assert list(result.estimates["estimate"]) == pytest.approx([0.1, 0.7])
    assert len(server.requests) == 40
    assert "Workers won't help" in caplog.text


@pytest.mark.parametrize(("calls", "warned"), [(1, False), (11, True)])
def test_a_large_run_is_warned_off_workers_only_if_its_trials_are_long(
    tmp_path, caplog, monkeypatch, calls, warned
):
    monkeypatch.setattr("aschlab.runner.runner._TRIALS_FOR_WORKERS", 1)
    steps = [{"repeat": calls, "steps": [{"ask": "subject", "text": "Well?"}]}]
    study = {"models": {"subject": "random"}, "seats": {"subject": {"model": "subject"}}, "steps": steps}
    assert len(run(study, tmp_path, workers=1).calls) == calls
    assert ("Workers won't help" in caplog.text) == warned


def test_workers_run_tools_show_pictures_and_play_actions(cluster, tmp_path):
    (tmp_path / "sums.py").write_text('def add(a: int, b: int) -> int:\n    """Add."""\n    return a + b\n')
    Image.new("RGB", (9, 9)).save(tmp_path / "dot.png")
    actions = {"say": {"fields": {"n": {"number": {}}}, "steps": [{"record": {"said": "{{ value.n }}"}}]}}
    steps = [{"ask": "subject", "image": "dot.png", "actions": actions, "read": "tools"}]

    def decide(request):
        return calls(("say", {"n": results(request)[0]}) if results(request) else ("add", {"a": 2, "b": 3}))

    with Loopback(decide) as server:
        seats = {"subject": {"model": "subject", "tools": ["sums:add"]}}
        (tmp_path / "study.yaml").write_text(
            json.dumps(sketch(steps, seats, models=served(server), repetitions=3))
        )
        done = run(tmp_path / "study.yaml", tmp_path / "run", scheduler=cluster.address)
    assert done.measures["value"].tolist() == [5] * 3
    assert done.tool_calls["result"].tolist() == ["5"] * 3
    assert [one.messages[0]["content"][0]["type"] for one in server.requests] == ["image_url"] * 6
