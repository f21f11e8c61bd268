import json
import subprocess
import sys
import threading

import pytest

import aschlab
from tests.batch_server import BatchServer
from tests.loopback import Fail, Say
from tests.sketches import conformity, planted, run, served, sketch

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("short_waits")]

PRICE = {"input": 1000, "output": 10_000}


def three_steps(server, **settings):
    steps = [{"repeat": 3, "steps": [{"ask": "subject", "text": "More?"}]}]
    return sketch(steps, models=served(server, price=PRICE, **settings), repetitions=6)


def by_seed(request):
    return Say(f"Seed {request.body['seed']}.", usage=(10, 4))


def sizes(server):
    return [len(batch.lines) for batch in server.batches]


def test_k_steps_take_k_batches_and_give_the_direct_result_at_half_the_price():
    with BatchServer(by_seed) as server:
        batched = run(three_steps(server), "batched", batch=True)
        assert (sizes(server), server.direct) == ([6, 6, 6], [])
        direct = run(three_steps(server), "direct")
        forecast = aschlab.load(three_steps(server)).check()
    assert batched.answers.equals(direct.answers)
    assert (set(direct.calls["cost"]), set(batched.calls["cost"])) == ({0.05}, {0.025})
    assert forecast.as_dict()["batch_cost"] == pytest.approx(forecast.cost / 2)


def test_only_what_expired_or_failed_goes_into_the_next_batch():
    def flaky(request):
        return Fail(500) if request.number in (1, 2) else planted(request)

    with BatchServer(flaky, lambda batch: ("completed", None) if batch.number else ("expired", 30)) as server:
        result = run(conformity(served(server)), "run", batch=True)
    assert sizes(server) == [40, 12]
    assert list(result.estimates["estimate"]) == pytest.approx([0.1, 0.7])


@pytest.mark.parametrize("fault", [Fail(500), Fail(400, "Odd."), Fail(400, code="context_length_exceeded")])
def test_a_line_that_always_fails_ends_its_own_trial(fault):
    with BatchServer(lambda request: fault if "Question 3?" in request.text else planted(request)) as server:
        trials = run(conformity(served(server)), "run", batch=True).trials
    assert set(trials["item"][trials["status"] != "done"]) == {"q3"}
    assert list(trials["status"]).count("invalid") == 4


@pytest.mark.parametrize("ending", [("expired", 0), ("failed", "server_error"), ("cancelled", 0)])
def test_batches_that_bring_nothing_stop_the_run_and_it_resumes(ending):
    with BatchServer(by_seed, lambda batch: ending) as server:
        with pytest.raises(aschlab.Stopped):
            run(three_steps(server), "run", batch=True)
        assert set(aschlab.open_run("run").trials["status"]) == {"unfinished"}
        server.ending = lambda batch: ("completed", None)
        assert len(run(three_steps(server), "run", batch=True).calls) == len(server.answered) == 18


def test_a_full_queue_gets_smaller_batches():
    def ending(batch):
        return ("failed", "token_limit_exceeded") if len(batch.lines) > 3 else ("completed", None)

    with BatchServer(by_seed, ending) as server:
        assert len(run(three_steps(server), "run", batch=True).calls) == len(server.answered) == 18


@pytest.mark.parametrize(("budget", "most"), [({"max_calls": 8}, 8), ({"max_cost": 0.2}, 8)])
def test_nothing_is_submitted_beyond_the_budget(budget, most):
    with BatchServer(by_seed) as server, pytest.raises(aschlab.Stopped, match="--max-"):
        run(three_steps(server, max_tokens=4), "run", batch=True, **budget)
    assert 6 <= sum(sizes(server)) == len(aschlab.open_run("run").calls) <= most


def test_a_schema_and_an_adapted_setting_reach_the_batch():
    def decide(request):
        if "max_tokens" in request.body:
            return Fail(400, "Use 'max_completion_tokens'.", param="max_tokens")
        return '{"answer": 7}' if "response_format" in request.body else "Three."

    steps = [{"ask": "subject", "text": "How many?", "number": {"min": 0}, "read": "json"}]
    with BatchServer(decide) as server:
        result = run(sketch(steps, models=served(server, max_tokens=9)), "run", batch=True)
    assert result.answers[["value", "read"]].to_numpy().tolist() == [[7, "json"]]


def test_a_lost_reply_to_the_submission_makes_no_second_batch():
    with BatchServer(by_seed) as server:
        server.on_create = lambda batch: None
        run(three_steps(server), "run", batch=True)
    assert sizes(server) == [6, 6, 6]


@pytest.mark.parametrize(("moment", "batch"), [("on_create", True), ("ending", False)])
def test_a_killed_run_collects_its_batch_and_submits_nothing_twice(moment, batch, tmp_path):
    reached, killed = threading.Event(), threading.Event()

    def stall(_batch):
        reached.set()
        killed.wait(300)
        return None if moment == "on_create" else ("in_progress", None)

    with BatchServer(by_seed) as server:
        usual = getattr(server, moment)
        setattr(server, moment, stall)
        (tmp_path / "study.yaml").write_text(json.dumps(three_steps(server)))
        with subprocess.Popen(
            [sys.executable, "-m", "aschlab", "run", "study.yaml", "--out", "run", "--batch", "--yes"]
        ) as process:
            try:
                assert reached.wait(300)
            finally:
                process.kill()
        killed.set()
        setattr(server, moment, usual)
        result = run("study.yaml", "run", batch=batch)
    assert sizes(server) == ([6, 6, 6] if batch else [6])
    assert len(result.calls) == len(server.answered) + len(server.direct) == 18
    assert not list((tmp_path / "run" / "batches").iterdir())


def test_a_study_with_no_model_that_takes_batches_is_refused():
    with BatchServer(by_seed) as server, pytest.raises(aschlab.InputError, match="--batch is for"):
        run(three_steps(server, spec="gemini:test"), "run", batch=True)
    assert not server.requests
