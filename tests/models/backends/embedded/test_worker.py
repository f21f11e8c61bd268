import random
import threading

import numpy as np
import pytest

from aschlab.models.backend import Request
from aschlab.models.backends.embedded import llama, local
from aschlab.models.backends.embedded.files import ModelFiles
from aschlab.models.backends.embedded.jobs import Row
from aschlab.models.backends.embedded.worker import Worker
from tests.models.backends.embedded.tiny import next_logprobs, save_model


@pytest.fixture
def small_cache(monkeypatch):
    for name, value in {"CACHE_BYTES": 0, "LEAST_CAPACITY": 60, "PASS_TOKENS": 16, "SPAN_TOKENS": 7}.items():
        monkeypatch.setattr(llama, name, value)


class Watched:
    """Notes the size of each batch, and holds the first one until it is released."""

    def __init__(self, folder):
        text, self.model = local.load_causal(ModelFiles("local", save_model(folder)))
        self.window, self.capacity, self.precision = self.model.window, self.model.capacity, "float32"
        self.batches, self.faults = [], []
        self.entered, self.released = threading.Event(), threading.Event()
        self.worker = Worker(text, self)

    def predict(self, rows):
        self.entered.set()
        self.released.wait(30)
        self.batches.append(len(rows))
        if self.faults:
            raise self.faults.pop()
        return self.model.predict(rows)

    def write(self, prompt="once", count=10):
        future = self.worker.submit(Request("generate", prompt, temperature=0, max_tokens=count))
        self.entered.wait(30)
        return future


def test_a_crowded_cache_gives_the_same_logits_as_none(tmp_path, small_cache):
    _, model = local.load_causal(ModelFiles("local", save_model(tmp_path)))
    rng, seen, reused = random.Random(0), [()], 0
    for _ in range(150):
        rows = []
        for _ in range(rng.randint(1, 5)):
            start = rng.choice(seen[-8:])[: rng.randint(0, 45)]
            seen.append(start + tuple(rng.choices(range(3, 6), k=rng.randint(not start, 15))))
            rows.append(Row(seen[-1], rng.randint(1, min(3, len(seen[-1])))))
        for row, prediction in zip(rows, model.predict(rows), strict=True):
            found = prediction.logits - np.log(np.exp(prediction.logits).sum(-1, keepdims=True))
            np.testing.assert_allclose(found, next_logprobs(row.tokens)[-row.wanted :], atol=1e-4)
            reused += prediction.reused
    assert 0 < reused < sum(map(len, seen))


def test_requests_that_arrive_later_join_the_running_batch(tmp_path):
    watched = Watched(tmp_path)
    futures = [watched.write() for _ in range(6)]
    watched.released.set()
    assert [future.result(30).output_tokens for future in futures] == [10] * 6
    assert watched.batches == [1, *[6] * 9, 5]


def test_requests_wait_when_the_cache_cannot_hold_them_together(tmp_path, small_cache):
    watched = Watched(tmp_path)
    futures = [watched.write("once" * 8, 3) for _ in range(3)]
    watched.released.set()
    assert len({future.result(30).text for future in futures}) == 1
    assert set(watched.batches) == {1}


def test_a_canceled_request_takes_no_more_steps(tmp_path):
    watched = Watched(tmp_path)
    running, waiting, kept = watched.write(), watched.write(), watched.write(count=2)
    assert running.cancel() and waiting.cancel()
    watched.released.set()
    assert kept.result(30).output_tokens == 2
    assert watched.batches == [1, 1, 1]


def test_a_fault_reaches_the_caller_and_the_worker_goes_on(tmp_path):
    watched = Watched(tmp_path)
    watched.faults.append(MemoryError())
    failed, later = watched.write(), watched.write()
    watched.released.set()
    assert isinstance(failed.exception(30), MemoryError)
    assert later.result(30).output_tokens == 10
