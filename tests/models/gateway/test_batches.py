import json
import subprocess
import sys
import threading

import pytest

import aschlab
from aschlab.lab.remeasure import refresh
from aschlab.runner.progress import Watcher
from aschlab.runner.trials import TrialPlayer
from tests.batch_server import BatchServer
from tests.loopback import Fail, Raw, Say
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
    assert 6 <= sum(sizes(server)) + len(server.direct) == len(aschlab.open_run("run").calls) <= most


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


def one_step(server, trials, **settings):
    steps = [{"ask": "subject", "text": "More?"}]
    return sketch(steps, models=served(server, price=PRICE, **settings), repetitions=trials)


@pytest.mark.parametrize("fault", ["no file yet", "half a file"])
def test_a_batch_is_kept_until_all_its_counted_results_are_recorded(fault):
    class Late(BatchServer):
        is_late = True

        def _respond(self, request):
            raw = super()._respond(request)
            if self.is_late and fault == "half a file" and request.path.endswith("content"):
                return Raw(raw.body[: len(raw.body) // 2])
            if self.is_late and fault == "no file yet" and "/batches/" in request.path:
                return Raw(raw.body | {"output_file_id": None})
            return raw

    with Late(by_seed) as server:
        with pytest.raises(aschlab.Stopped, match="have not arrived"):
            run(one_step(server, 20, patience=0.05), "run", batch=True)
        server.is_late = False
        result = run(one_step(server, 20), "run", batch=True)
    assert (sizes(server), len(result.calls), set(result.trials["status"])) == ([20], 20, {"done"})


def test_batches_grow_again_after_the_queue_was_briefly_full():
    def ending(batch):
        return ("failed", "token_limit_exceeded") if batch.number < 5 else ("completed", None)

    with BatchServer(by_seed, ending) as server:
        run(one_step(server, 32), "run", batch=True)
    assert sizes(server) == [32, 16, 8, 4, 2, 1, 31]


def test_one_direct_call_finds_the_rejected_settings_and_no_batch_is_lost():
    def decide(request):
        rejected = next((name for name in ("stop", "temperature") if name in request.body), None)
        return Fail(400, "Unsupported.", param=rejected) if rejected else "Yes."

    with BatchServer(decide) as server:
        run(one_step(server, 20, stop="Round", temperature=0.7), "run", batch=True, max_calls=20)
    assert (sizes(server), len(server.answered)) == ([19], 19)


def test_a_budget_that_covers_the_run_takes_one_batch_and_one_more_for_a_long_reply():
    def decide(request):
        is_cut = request.number == 7 and request.body["max_tokens"] < 3000
        return Say("And", finish="length", usage=(10, request.body["max_tokens"])) if is_cut else "Yes."

    with BatchServer(decide) as server:
        study = one_step(server, 100)
        study["models"]["subject"]["price"] = {"input": 1, "output": 10}
        result = run(study, "run", batch=True, max_cost=1)
    assert sizes(server) == [99, 1]
    assert sum(line["body"]["max_tokens"] for line in server.batches[0].lines) * 5e-6 < 1
    assert set(result.answers["value"]) == {"Yes."}


def test_a_report_does_not_wait_for_an_open_batch(tmp_path):
    with BatchServer(by_seed) as server:
        study = three_steps(server, patience=0) | {"measures": {"one": "{{ 1 }}"}}
        (tmp_path / "study.yaml").write_text(json.dumps(study))
        run("study.yaml", "run", batch=True, limit=2)
        server.on_create = lambda batch: Raw({"error": "Down."}, 500)
        with pytest.raises(aschlab.Stopped):
            run("study.yaml", "run", batch=True)
        (tmp_path / "study.yaml").write_text(json.dumps(study | {"measures": {"one": "{{ 2 }}"}}))
        before = len(server.requests)
        refresh(tmp_path / "run", Watcher())
    assert len(server.requests) == before
    assert list(aschlab.open_run("run").trials["one"].dropna()) == [2, 2]
    assert list((tmp_path / "run" / "batches").iterdir())


def test_long_trials_stay_open_between_batches_and_all_who_answer_together_share_one(monkeypatch):
    talk = {"ask": "member", "text": "More?", "order": "together"}
    steps = [{"repeat": 4, "steps": [{"groups": {"of": "member"}, "steps": [talk]}]}]
    started, take = [], TrialPlayer.take
    with BatchServer(by_seed) as server:
        seats = {"member": {"model": "subject", "count": 4}}
        study = aschlab.load(sketch(steps, models=served(server), seats=seats, repetitions=3))
        direct = study.run("direct", report=False)

        def counted(self, slot, services, old=None):
            started.extend([slot] * (not services.dry_run))
            return take(self, slot, services, old)

        monkeypatch.setattr(TrialPlayer, "take", counted)
        batched = study.run("batched", batch=True, report=False)
    assert (sizes(server), len(started)) == ([12] * 4, 3)
    assert batched.answers.equals(direct.answers)


@pytest.mark.parametrize("hears_the_id", [True, False])
def test_anthropics_batches_cost_half_and_none_is_submitted_twice(hears_the_id):
    def decide(request):
        return Fail(500) if request.number == 2 else Say("Yes.", usage=(10, 4))

    with BatchServer(decide) as server:
        server.on_create = server.on_create if hears_the_id else lambda batch: None
        result = run(one_step(server, 6, spec="anthropic:claude-opus-5"), "run", batch=True)
    assert (sizes(server), list(result.calls["cost"])) == ([6, 1], [0.025] * 6)
    assert result.results.usage["saved_by_tier"].sum() == pytest.approx(0.15)
