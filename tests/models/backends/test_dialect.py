import asyncio

import pytest

from aschlab.core.errors import InputError
from tests.loopback import Fail, Loopback, Raw
from tests.models.bench import HELLO, Bench, served

BRIEFED = [{"role": "system", "content": "Be brief."}, *HELLO]


def rejecting(field, fault):
    return lambda request: fault if field in request.body else "fine END more"


REJECTIONS = [
    ("temperature", Fail(400, "Unsupported value: 'temperature' does not support 0.5.", param="temperature")),
    ("temperature", Fail(400, "`temperature` is deprecated for this model.")),
    ("seed", Raw([{"error": {"message": 'Unknown name "seed": Cannot find field.'}}], 400)),
    ("seed", Raw({"message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"]}]}}, 422)),
    ("max_tokens", Fail(400, "Unrecognized request argument supplied: max_tokens")),
    ("stop", Fail(400, "Unsupported parameter: 'stop' is not supported with this model.")),
    ("stop", Fail(400, "stop_sequences: each stop sequence must contain non-whitespace")),
]


@pytest.mark.parametrize(("field", "fault"), REJECTIONS)
def test_a_rejected_setting_is_left_out_once_with_a_warning_and_the_journal_shows_it(field, fault):
    bench = Bench()
    with Loopback(rejecting(field, fault)) as server:
        replies = bench.trials(served(server, temperature=0.5, max_tokens=9, stop=" END", concurrency=1), 4)
    assert [reply.text for reply in replies] == ["fine"] * 4
    assert len(server.requests) == 5
    assert [f"`{field}`" in warning for warning in bench.warnings] == [True] * (field != "stop")
    for call in bench.calls:
        assert set(call.request) == {"model", "messages", "temperature", "max_tokens", "seed", "stop"} - {
            field
        }


def test_concurrent_calls_get_through_a_model_that_rejects_everything_in_turn():
    def reasoning_model(request):
        if "max_tokens" in request.body:
            return Fail(
                400, "'max_tokens' is not supported. Use 'max_completion_tokens'.", param="max_tokens"
            )
        if "temperature" in request.body:
            return Fail(400, "Not supported with this model.", param="temperature")
        if request.messages[0]["role"] == "system":
            return Fail(400, "Unsupported value: 'messages[0].role' does not support 'system'.")
        return "fine"

    bench = Bench()
    with Loopback(reasoning_model) as server:
        model = served(server, max_tokens=9, essential={"max_tokens"})
        bench.run(lambda c: asyncio.gather(*(c.at(trial=str(n)).generate(model, BRIEFED) for n in range(30))))
    assert len(bench.calls) == 30
    assert len(bench.warnings) == 2
    for call in bench.calls:
        assert call.request["max_completion_tokens"] == 9
        assert call.request["messages"] == [{"role": "user", "content": "Be brief.\n\nHello"}]
    assert BRIEFED[0] == {"role": "system", "content": "Be brief."}


@pytest.mark.parametrize(
    "fault",
    [
        Fail(400, "Developer instruction is not enabled for this model"),
        Fail(500, "System role not supported"),
        Fail(400, "Conversation roles must alternate user/assistant/user/assistant/..."),
    ],
)
def test_a_rejected_system_message_opens_the_first_user_message(fault):
    with Loopback(lambda request: fault if len(request.messages) > 1 else request.last) as server:
        assert Bench().generate(served(server), BRIEFED).text == "Be brief.\n\nHello"


@pytest.mark.parametrize(("field", "fault"), [REJECTIONS[0], REJECTIONS[4]])
def test_a_setting_that_is_a_factor_is_never_left_out(field, fault):
    bench = Bench()
    with Loopback(rejecting(field, fault)) as server:
        with pytest.raises(InputError, match=f"The study varies `{field}`"):
            bench.generate(served(server, temperature=0.5, max_tokens=9, essential={field}))

        async def after_another_seat_has_adapted(caller):
            await caller.generate(served(server, temperature=0.5, max_tokens=9), HELLO)
            await caller.generate(served(server, temperature=0.5, max_tokens=9, essential={field}), BRIEFED)

        with pytest.raises(InputError, match=f"The study varies `{field}`"):
            bench.run(after_another_seat_has_adapted)


def test_one_rejected_temperature_does_not_cost_the_others():
    async def work(caller):
        for temperature in (1.9, 0.2):
            await caller.generate(served(server, temperature=temperature), HELLO)

    with Loopback(
        lambda r: Fail(400, "temperature: at most 1.5") if r.body.get("temperature", 1) > 1.5 else "ok"
    ) as server:
        Bench().run(work)
    assert [request.body.get("temperature") for request in server.requests] == [1.9, None, 0.2]


def test_a_temperature_that_anthropic_would_silently_lower_is_warned_of_or_refused():
    bench = Bench()
    with Loopback() as server:
        bench.generate(served(server, spec="anthropic:test", temperature=1.5))
        with pytest.raises(InputError, match="no temperature above 1"):
            Bench().generate(
                served(server, spec="anthropic:test", temperature=1.5, essential={"temperature"})
            )
    assert [request.body["temperature"] for request in server.requests] == [1]
    assert "lowered" in bench.warnings[0]


def test_mistral_gets_the_seed_under_its_own_name():
    with Loopback() as server:
        Bench().generate(served(server, spec="mistral:test"))
    assert set(server.requests[0].body) == {"model", "messages", "temperature", "random_seed"}


def test_a_rejected_extra_field_is_the_users_to_change():
    with (
        Loopback(rejecting("top_k", Fail(400, "Unknown: top_k"))) as server,
        pytest.raises(InputError, match="`extra`"),
    ):
        Bench().generate(served(server, extra={"top_k": 3}))


@pytest.mark.parametrize(
    ("settings", "completions", "paths"),
    [
        ({}, True, ["/v1/completions"]),
        ({}, False, ["/v1/completions", "/v1/chat/completions"]),
        ({"api": "chat"}, True, ["/v1/chat/completions"]),
        ({"spec": "openrouter:test"}, True, ["/v1/chat/completions"]),
        ({"spec": "openrouter:test", "api": "completions"}, True, ["/v1/completions"]),
    ],
)
def test_text_is_continued_where_the_model_can_and_is_else_one_user_message(settings, completions, paths):
    with Loopback(completions=completions) as server:
        Bench().generate(served(server, **settings), "Once upon")
    assert [request.path for request in server.requests] == paths
    assert server.requests[-1].text == "Once upon"


def test_a_run_that_has_continued_text_never_switches_to_chat():
    async def work(caller):
        await caller.generate(served(server), "One")
        await caller.generate(served(server), "Two")

    with Loopback(lambda request: Fail(404) if request.number else "ok") as server, pytest.raises(InputError):
        Bench().run(work)
    assert {request.path for request in server.requests} == {"/v1/completions"}


@pytest.mark.parametrize("words", ["completions api is only available when using beta api", "Bad request."])
def test_a_server_that_refuses_plain_text_in_its_own_words_gets_a_chat(words):
    with Loopback(lambda request: "ok" if "chat" in request.path else Fail(400, words)) as server:
        assert Bench().generate(served(server), "Once upon").text == "ok"
