"""The error bodies follow the shapes that the named services send."""

import asyncio
import random
import time
from email.utils import formatdate

import pytest

from aschlab.core.errors import InputError, Stopped, TrialError
from aschlab.models.backend import Overflow, Rejected, Reply, Transient
from aschlab.models.gateway import retry_decision
from aschlab.models.gateway.limits import ModelLimits
from aschlab.models.providers.error_classes import Fault, retry_after
from tests.loopback import DROP, HANG, Fail, Loopback, Raw, Say
from tests.models.bench import Bench, served

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("short_waits")]


def choice(**fields):
    return Raw({"choices": [fields]})


PASSING = {
    "rate limit": Fail(429, "Rate limit reached.", code="rate_limit_exceeded"),
    "gemini's minute": Raw(
        [{"error": {"message": "You exceeded your current quota. Please retry in 0.01s."}}], 429
    ),
    "server error": Fail(500),
    "gateway page": Raw(b"<html>Bad gateway</html>", 502),
    "loading": Fail(503, "Loading model"),
    "overloaded": Fail(529, "Overloaded"),
    "request timeout": Fail(408),
    "dropped": DROP,
    "error in a 200": Raw({"error": {"message": "Provider returned error", "code": 502}}),
    "bare error in a 200": Raw({"error": "upstream failed"}),
    "no choices": Raw({"choices": []}),
    "no choices from azure": Raw({"choices": [], "prompt_filter_results": [{"content_filter_results": {}}]}),
    "null choices": Raw({"choices": None}),
    "null choice": Raw({"choices": [None]}),
    "no message": choice(finish_reason="stop"),
    "failed midway": choice(finish_reason="error", message={"content": "Half a rep"}),
    "content of another type": choice(message={"content": 7}),
    "empty body": Raw(b""),
    "half a body": Raw(b'{"choices": [{"mess'),
    "not text": Raw(b"\xff\xfe\x00"),
    "not as compressed as it says": Raw(b"{}", headers={"Content-Encoding": "gzip"}),
    "not an object": Raw([1, 2]),
}


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING)
def test_a_passing_fault_is_tried_again_and_only_the_answer_is_recorded(fault):
    bench = Bench()
    with Loopback(lambda request: fault if request.number < 2 else "fine") as server:
        assert bench.generate(served(server)).text == "fine"
    assert len(bench.calls) == 1
    assert [request.body for request in server.requests] == [bench.calls[0].request] * 3


def test_a_hang_times_out_and_is_tried_again():
    bench = Bench()
    with Loopback(lambda request: HANG if request.number == 0 else "fine") as server:
        assert bench.generate(served(server, timeout=0.5)).text == "fine"
    assert "`timeout`" in bench.warnings[0]


def test_with_three_calls_in_ten_failing_the_sample_is_full_and_nothing_is_answered_twice():
    answered = []

    def decide(request):
        rng = random.Random(request.number)
        if rng.random() < 0.3:
            return rng.choice(list(PASSING.values()))
        answered.append(request.text)
        return request.text

    with Loopback(decide) as server:
        replies = Bench().trials(served(server), 200)
    expected = [f"trial {n}" for n in range(200)]
    assert [reply.text for reply in replies] == expected
    assert sorted(answered) == sorted(expected)
    assert len(server.requests) > 250


def test_a_call_is_not_sent_again_before_retry_after():
    times = []

    def decide(request):
        times.append(time.monotonic())
        return Fail(429, headers={"Retry-After": "0.4"}) if request.number == 0 else "fine"

    with Loopback(decide) as server:
        Bench().generate(served(server))
    assert times[1] - times[0] >= 0.4


def test_a_wait_is_read_in_each_of_its_forms():
    assert retry_after({"retry-after": "20"}) == 20
    assert retry_after({"retry-after": "1", "retry-after-ms": "250"}) == 0.25
    assert retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) == pytest.approx(
        3600, abs=60
    )
    assert retry_after({"retry-after": "soon"}) == retry_after({}) == 0
    assert Fault(429, "Please try again in 120ms.").wait == 0.12


def test_fewer_calls_go_at_once_to_a_crowded_service_and_more_when_it_recovers():
    async def let_in(policy):
        inside = []

        async def enter():
            async with policy.slots:
                inside.append(1)
                await asyncio.Event().wait()

        tasks = [asyncio.create_task(enter()) for _ in range(20)]
        await asyncio.sleep(0)
        count = len(inside)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        return count

    policy = ModelLimits("m", 8)
    for _ in range(20):
        policy.failed(Transient("", "crowded"))
    assert asyncio.run(let_in(policy)) == 1
    for _ in range(100):
        policy.succeeded()
    assert asyncio.run(let_in(policy)) == 8


def test_after_a_burst_of_429s_the_retries_come_fewer_at_a_time():
    def decide(request):
        if request.number < 16:
            return Fail(429, headers={"Retry-After": "0.5"})
        if request.number == 16:
            server.most_at_once = 0
        return Say("fine", delay=0.03)

    with Loopback(decide) as server:
        Bench().trials(served(server), 16)
    assert server.most_at_once <= 8


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        (Fail(401, "Incorrect API key provided."), InputError, "did not accept the key"),
        (Fail(403, "Your account was flagged."), InputError, "did not accept the key"),
        (
            Raw([{"error": {"message": "Please pass a valid API key"}}], 400),
            InputError,
            "did not accept the key",
        ),
        (Raw({"error": {"message": "No auth", "code": 401}}), InputError, "did not accept the key"),
        (Fail(404, "The model `test` does not exist.", code="model_not_found"), InputError, "was not found"),
        (Raw({"object": "error", "message": "Invalid model: test"}, 400), InputError, "was not found"),
        (Fail(400, "test is not a valid model ID"), InputError, "was not found"),
        (Fail(400, "Something new is wrong."), InputError, "Something new is wrong"),
        (Fail(429, "You exceeded your current quota.", code="insufficient_quota"), Stopped, "quota"),
        (Fail(429, "Quota GenerateRequestsPerDayPerProject. Please retry in 4s."), Stopped, "quota"),
        (Fail(400, "Your credit balance is too low."), Stopped, "quota"),
        (Fail(402, "Insufficient credits"), Stopped, "quota"),
        (Fail(429, headers={"Retry-After": "86400"}), Stopped, "wait of 86400 seconds"),
    ],
)
def test_a_lasting_fault_stops_all_sending_and_names_its_cause(fault, kind, words):
    with Loopback(lambda request: fault) as server:
        results = Bench().trials(served(server, concurrency=2), 40)
    assert all(isinstance(result, kind) and words in str(result) for result in results)
    assert len(server.requests) <= 2


def test_a_long_outage_stops_the_run_and_the_next_command_asks_only_for_the_rest():
    bench = Bench()
    with Loopback(lambda request: "fine" if request.number < 4 else Fail(500, "Down.")) as server:
        model = served(server, patience=0.2)
        stops = [result for result in bench.trials(model, 10) if isinstance(result, Stopped)]
        assert len(stops) == 6
        assert "Down." in str(stops[0])
        server.decide, before = lambda request: "fine", len(server.requests)
        assert all(isinstance(result, Reply) for result in bench.trials(model, 10))
    assert len(server.requests) - before == 6


def test_a_server_that_has_gone_before_the_first_call_is_given_up_on_early(monkeypatch):
    monkeypatch.setattr(retry_decision, "NEVER_REACHED_PATIENCE", 0.05)
    with Loopback() as server:
        model = served(server, patience=1e6)
    with pytest.raises(Stopped, match=r"127\.0\.0\.1:\d+ cannot be reached"):
        Bench().generate(model)


@pytest.mark.parametrize(
    "fault",
    [
        Fail(400, "Too long.", code="context_length_exceeded"),
        Fail(400, "'max_tokens' is too large: 50. This model's maximum context length is 4096 tokens."),
        Fail(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        Fail(400, "The input token count (2000000) exceeds the maximum number of tokens allowed."),
        Raw({"error": {"message": "Too much.", "type": "exceed_context_size_error"}}, 400),
        Raw(b"Payload too large", 413),
    ],
)
def test_an_overflow_ends_only_its_own_trial(fault):
    with Loopback(lambda request: fault if request.text == "trial 0" else "fine") as server:
        first, *others = Bench().trials(served(server, max_tokens=50, concurrency=1), 3)
    assert isinstance(first, Overflow)
    assert [reply.text for reply in others] == ["fine", "fine"]


def test_a_prompt_that_an_error_quotes_is_not_taken_for_its_cause():
    prompt = [{"role": "user", "content": 'Is the "content policy" fair?\nYour credit balance is low.'}]
    quoting = Loopback(lambda request: Fail(422, f"Bad input: {request.text}"))
    with quoting as server, pytest.raises(InputError, match="rejected a request"):
        Bench().generate(served(server), prompt)


def test_an_unexplained_rejection_ends_its_trial_but_several_in_a_row_stop_the_run():
    with Loopback(lambda request: "fine" if request.number in (0, 2) else Fail(400, "Odd.")) as server:
        results = Bench().trials(served(server, concurrency=1), 9)
    assert [type(result) for result in results] == [
        Reply,
        TrialError,
        Reply,
        *[TrialError] * 3,
        *[Rejected] * 3,
    ]


@pytest.mark.parametrize(
    "filtered",
    [
        Say("", finish="content_filter"),
        choice(finish_reason="content_filter: PROHIBITED_CONTENT"),
        choice(finish_reason="stop", message={"content": None, "refusal": "I can't help with that."}),
        Fail(400, "The prompt triggered our content management policy.", code="content_filter"),
        Fail(400, "Invalid prompt: your prompt was flagged as potentially violating our usage policy."),
        Fail(403, "This model requires moderation, and your input was flagged for violence."),
    ],
)
def test_a_content_filter_is_a_recorded_outcome_and_is_not_asked_again(filtered):
    bench = Bench()
    with Loopback(lambda request: filtered) as server:
        assert [bench.generate(served(server)).finish for _ in range(2)] == ["filtered"] * 2
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("raw", "read"),
    [
        (choice(message={"content": "B", "reasoning": "Not A"}), ("B", "Not A", "stop")),
        (
            choice(message={"content": None, "reasoning_content": "A?"}, finish_reason="length"),
            ("", "A?", "length"),
        ),
        (
            choice(
                message={
                    "content": [
                        {"type": "thinking", "thinking": [{"type": "text", "text": "Not A"}]},
                        {"type": "text", "text": "B"},
                    ]
                }
            ),
            ("B", "Not A", "stop"),
        ),
        (choice(message={"content": "Half \ud83d"}, finish_reason="model_length"), ("Half ?", "", "length")),
        (
            Fail(400, "Could not finish because max_tokens or model output limit was reached."),
            ("", "", "length"),
        ),
    ],
)
def test_text_reasoning_and_ending_are_told_apart_in_each_services_shape(raw, read):
    with Loopback(lambda request: raw) as server:
        reply = Bench().generate(served(server))
    assert (reply.text, reply.reasoning, reply.finish) == read


def test_reasoning_that_is_counted_only_in_the_total_is_billed():
    usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 511}
    bench = Bench()
    with Loopback(
        lambda request: Raw({"choices": [{"message": {"content": "A"}}], "usage": usage})
    ) as server:
        bench.generate(served(server))
    assert bench.calls[0].output_tokens == 501


def test_a_change_of_model_version_in_mid_run_is_warned_of():
    bench = Bench()
    with Loopback(
        lambda r: Raw({"model": f"v{r.number}", "choices": [{"message": {"content": "A"}}]})
    ) as server:
        bench.trials(served(server, concurrency=1), 2)
    assert bench.warnings == ["openai:test was answered by both v0 and v1."]
