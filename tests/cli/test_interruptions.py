"""The real command in a process of its own, ended from outside."""

import json
import signal
import subprocess
import sys
import threading

import pytest

import aschlab
from tests.loopback import Loopback, Say
from tests.sketches import run, served, sketch

pytestmark = pytest.mark.slow

CALLS, IN_FLIGHT = 60, 4


@pytest.mark.parametrize(
    ("sent", "status", "lost"),
    [
        (signal.SIGKILL, -9, IN_FLIGHT + 1),
        (signal.SIGINT, 130, 0),
        (signal.SIGTERM, 130, 0),
        (signal.SIGHUP, 130, 0),
    ],
)
def test_an_ended_run_resumes_and_loses_at_most_the_calls_in_flight(sent, status, lost, tmp_path):
    midway = threading.Event()

    def decide(request):
        if request.number == 25:
            midway.set()
        return Say(f"Seed {request.body['seed']}.", delay=0.05)

    with Loopback(decide) as server:
        steps = [{"repeat": 3, "steps": [{"ask": "subject", "text": "More?"}]}]
        study = sketch(steps, models=served(server, concurrency=IN_FLIGHT), repetitions=CALLS // 3)
        (tmp_path / "study.yaml").write_text(json.dumps(study))
        command = [sys.executable, "-m", "aschlab", "run", "study.yaml", "--out", "run"]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert midway.wait(300)
            finally:
                process.send_signal(sent)
            assert "Traceback" not in process.communicate()[1]
        assert process.returncode == status
        recorded = [call["seed"] for call in aschlab.open_run(tmp_path / "run").calls["request"]]
        resumed = run(tmp_path / "study.yaml", tmp_path / "run")
    seeds = [request.body["seed"] for request in server.requests]
    assert len(recorded) >= 25 - lost
    assert all(seeds.count(seed) == 1 for seed in recorded)
    assert CALLS <= len(seeds) <= CALLS + lost
    assert len(resumed.calls) == resumed.answers["value"].nunique() == CALLS
    assert set(resumed.trials["status"]) == {"done"}
