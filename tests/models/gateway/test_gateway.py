import asyncio
import math
import threading

import pytest

from aschlab.core.errors import InputError, Stopped
from aschlab.core.journal import CallKey
from aschlab.core.questions import Choice, Number, Pick, Scale
from aschlab.models.backend import ModelInfo, Need, Overflow
from aschlab.models.backends.random import RandomBackend
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.spec import ModelSpec
from tests.loopback import Fail, Loopback, Say
from tests.models.bench import HELLO, Bench, served

RANDOM = ModelSpec(spec="random")


def no_backend(model):
    raise AssertionError("a backend was opened")


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


def test_a_recorded_call_is_replayed_without_a_backend():
    bench = Bench()
    with Loopback(lambda request: Say("Hi", reasoning="hmm", finish="length")) as server:
        first = bench.generate(served(server))
        assert bench.generate(served(server), open_backend=no_backend) == first
    assert (first.text, first.reasoning, first.finish) == ("Hi", "hmm", "length")
    assert bench.gateway.spent.calls == 0


def test_the_journal_holds_the_request_as_sent_and_what_it_cost():
    bench = Bench()
    with Loopback(lambda request: Say("Hi", usage=(1000, 100, 400))) as server:
        price = {"input": 2, "output": 10, "cached": 0.5}
        bench.generate(served(server, price=price, stop="END", extra={"top_p": 0.9}))
    (call,) = bench.calls
    assert call.request == server.requests[0].body
    assert (call.request["stop"], call.request["top_p"], call.request["temperature"]) == (["END"], 0.9, 1)
    assert (call.model, call.input_tokens, call.output_tokens, call.cached_tokens) == (
        "openai:test",
        1000,
        100,
        400,
    )
    assert call.cost == bench.gateway.spent.cost == pytest.approx(0.0012 + 0.0002 + 0.001)


def test_twenty_repetitions_of_one_prompt_are_twenty_samples():
    with Loopback() as server:
        model = served(server)
        Bench().run(lambda c: asyncio.gather(*(c.at(trial=str(n)).generate(model, HELLO) for n in range(20))))
    assert len({request.body["seed"] for request in server.requests}) == 20


def test_a_change_of_settings_asks_again_but_a_change_of_address_or_limits_does_not():
    bench = Bench()
    with Loopback() as server, Loopback() as moved:
        bench.generate(served(server))
        bench.generate(served(moved, concurrency=3, timeout=5, price={"input": 1, "output": 1}))
        bench.generate(served(server, temperature=0.5))
        bench.generate(served(server), [{"role": "user", "content": "Bye"}])
    assert (len(server.requests), len(moved.requests)) == (3, 0)


def test_twin_calls_at_one_place_are_sent_once():
    with Loopback(lambda request: f"reply {request.number}") as server:
        model = served(server)
        replies = Bench().run(lambda c: asyncio.gather(*(c.generate(model, HELLO) for _ in range(3))))
    assert [reply.text for reply in replies] == ["reply 0"] * 3


@pytest.mark.parametrize(
    ("own", "asked", "sent"), [(50, 10, 10), (10, 50, 10), (None, 7, 7), (None, None, None)]
)
def test_the_smaller_max_tokens_holds(own, asked, sent):
    with Loopback() as server:
        Bench().run(lambda caller: caller.generate(served(server, max_tokens=own), HELLO, max_tokens=asked))
    assert server.requests[0].body.get("max_tokens") == sent


@pytest.mark.parametrize(("own", "overall", "most"), [(3, None, 3), (None, 2, 2), (8, 4, 4), (None, 24, 24)])
def test_calls_in_flight_reach_the_limit_and_never_pass_it(own, overall, most):
    full = threading.Barrier(most, timeout=20)
    with Loopback(lambda request: Say(str(full.wait()), delay=0.02)) as server:
        Bench().trials(served(server, concurrency=own), 2 * most, concurrency=overall)
    assert server.most_at_once == most


def test_specs_that_differ_in_sampling_share_a_backend_and_a_limit():
    opened = []
    cold, warm = (ModelSpec(spec="local:m", temperature=t, concurrency=4) for t in (0, 1))
    bench = Bench()
    bench.run(
        lambda caller: asyncio.gather(caller.generate(cold, "a"), caller.generate(warm, "a")),
        open_backend=lambda model: opened.append(model) or RandomBackend(),
    )
    assert len(opened) == 1
    assert bench.gateway.models.width([cold, warm]) == bench.gateway.models.width([cold]) >= 4


def test_one_call_at_a_time_is_one_trial_at_a_time():
    assert ModelGateway(concurrency=1).models.width([RANDOM, ModelSpec(spec="local:m")]) == 1


def test_a_cancelled_call_is_recorded_if_it_was_sent_and_is_otherwise_never_sent():
    release = threading.Event()

    async def work(caller):
        tasks = [asyncio.create_task(caller.at(trial=str(n)).generate(model, HELLO)) for n in range(5)]
        await until(lambda: len(server.requests) == 2)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        release.set()
        await caller.generate(model, HELLO)

    bench = Bench()
    with Loopback(lambda request: str(release.wait())) as server:
        model = served(server, concurrency=2)
        bench.run(work)
    assert len(server.requests) == len(bench.calls) == 3


def test_stop_lets_calls_in_flight_finish_and_turns_away_waiters_and_retries():
    release = threading.Event()

    def decide(request):
        return Fail(500, headers={"Retry-After": "100"}) if request.number == 0 else str(release.wait())

    async def work(caller):
        tasks = [asyncio.create_task(caller.at(trial=str(n)).generate(model, HELLO)) for n in range(6)]
        await until(lambda: len(server.requests) == 3)
        caller.gateway.stop("Enough.")
        release.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    bench = Bench()
    with Loopback(decide) as server:
        model = served(server, concurrency=2)
        results = bench.run(work)
    assert [str(result) for result in results if isinstance(result, Stopped)] == ["Enough."] * 4
    assert (len(server.requests), len(bench.calls)) == (3, 2)


def test_a_journal_that_cannot_be_written_stops_the_sending():
    async def full(call):
        raise Stopped("The disk is full.")

    bench = Bench()
    bench.journal.record = full
    with Loopback() as server:
        results = bench.trials(served(server, concurrency=2), 30)
    assert {str(result) for result in results} == {"The disk is full."}
    assert len(server.requests) <= 4


def test_an_overflow_is_met_again_on_replay():
    bench = Bench()
    with Loopback(lambda request: Fail(400, code="context_length_exceeded")) as server:
        for gateway_settings in ({}, {"open_backend": no_backend}):
            with pytest.raises(Overflow):
                bench.generate(served(server), **gateway_settings)


def test_embeddings_have_unit_length_and_are_the_same_on_replay():
    bench, texts = Bench(), [f"text {n} of many" for n in range(150)]
    with Loopback() as server:
        first = bench.run(lambda caller: caller.embed(served(server), texts))
        assert bench.run(lambda caller: caller.embed(served(server), texts), open_backend=no_backend) == first
    assert [math.hypot(*vector) for vector in first] == pytest.approx([1] * 150)
    assert [text for request in server.requests for text in request.body["input"]] == texts


def test_what_is_remembered_is_produced_once_and_is_no_model_call():
    answers = iter(["first", "second"])

    async def produce():
        return {"answer": next(answers)}

    bench = Bench()
    for _ in range(2):
        assert bench.run(lambda caller: caller.remember("human", {"ask": "?"}, produce)) == {
            "answer": "first"
        }
        assert bench.gateway.spent.calls == 0
    assert bench.calls[0].key == CallKey("trial")


def test_a_run_does_not_resume_on_another_revision_of_its_model():
    class Updated(RandomBackend):
        async def prepare(self, needs):
            return ModelInfo(revision="new")

    with pytest.raises(InputError, match=r"revision old .* now at new"):
        Bench().run(
            lambda c: c.gateway.prepare(RANDOM, [Need("generate")], c.journal, ModelInfo(revision="old")),
            open_backend=lambda model: Updated(),
        )


@pytest.mark.parametrize(
    ("question", "replies"),
    [
        (Choice("red", "blue"), {"A", "B"}),
        (Choice("red", "blue", show="hidden"), {"red", "blue"}),
        (Pick(["x", "y"], 2), {"A, B", "B, A"}),
        (Scale(1, 3), {"1", "2", "3"}),
        (Number(4, 5, whole=True), {"4", "5"}),
    ],
)
def test_random_gives_every_legal_reply_and_no_other_and_follows_its_seed(question, replies):
    def work(caller):
        return asyncio.gather(
            *(caller.at(trial=str(n)).generate(RANDOM, HELLO, question=question) for n in range(40))
        )

    first = Bench().run(work)
    assert {reply.text for reply in first} == replies
    assert Bench().run(work) == first


def test_random_scores_sum_to_one_and_its_embeddings_follow_shared_words():
    assert sum(map(math.exp, Bench().score(RANDOM, "Say", [" a", " b", " c"]).logprobs)) == pytest.approx(1)
    one, near, far = Bench().run(lambda caller: caller.embed(RANDOM, ["red fox", "Red dog", "blue whale"]))
    assert [sum(a * b for a, b in zip(one, other, strict=True)) for other in (near, far)] == pytest.approx(
        [0.5, 0]
    )
