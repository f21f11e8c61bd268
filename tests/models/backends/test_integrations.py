"""Providers that LangChain's `init_chat_model` builds, each through its real client."""

import os

import pytest
from langchain_core.language_models import FakeListChatModel

import aschlab
from tests.loopback import Fail, Loopback, Raw, Say
from tests.models.providers.test_services import CASES
from tests.sketches import run, sketch

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("short_waits")]

ASK = {"ask": "subject", "text": "How many?", "number": {"min": 0}}


@pytest.fixture
def server(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    with Loopback(any_path=True) as server:
        root = server.url.removesuffix("/v1")
        variables = dict.fromkeys(("AZURE_OPENAI_ENDPOINT", "ANTHROPIC_BASE_URL", "AWS_ENDPOINT_URL"), root)
        for name in (
            "AZURE_OPENAI_API_KEY",
            "ANTHROPIC_API_KEY",
            "AWS_ACCESS_KEY_ID",
            "AWS_SECRET_ACCESS_KEY",
        ):
            variables[name] = "dummy-key"
        variables |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1"}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield server


def one_trial(spec, ask=ASK, **settings):
    return run(sketch([ask], models={"subject": {"spec": spec, **settings}}), "run")


def test_azure_gets_its_deployment_its_key_and_the_settings(server):
    server.decide = lambda request: "7" if request.number else Fail(429)
    result = one_trial("azure_openai:mine", temperature=0.4, extra={"top_p": 0.5})
    request = server.requests[-1]
    assert request.path.startswith("/openai/deployments/mine/chat/completions?api-version=")
    assert (request.headers["api-key"], request.body["temperature"], request.body["top_p"]) == (
        "dummy-key",
        0.4,
        0.5,
    )
    assert (list(result.answers["value"]), result.calls["request"][0]["top_p"]) == ([7], 0.5)


def test_a_studys_own_address_gets_no_key(server):
    with Loopback(lambda request: "7", any_path=True) as other:
        one_trial("azure_openai:mine", base_url=other.url)
    assert "dummy-key" not in str(other.requests[0].headers)


@pytest.mark.parametrize(("finish", "status"), [("stop", "valid"), ("length", "truncated")])
def test_a_schema_reaches_azure(server, finish, status):
    server.decide = lambda request: Say('{"answer": 7}', finish=finish)
    assert set(one_trial("azure_openai:mine", ASK | {"read": "json"}).answers["status"]) == {status}
    assert server.requests[0].body["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("route", ["anthropic", "langchain:anthropic"])
def test_anthropic_takes_a_schema_without_bounds_and_its_cache_is_priced(server, route):
    usage = {
        "input_tokens": 100,
        "output_tokens": 10,
        "cache_creation_input_tokens": 1000,
        "cache_read_input_tokens": 2000,
    }
    content = [{"type": "text", "text": '{"answer": 7}'}]
    reply = {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "claude-haiku-4-5",
        "content": content,
    }
    server.decide = lambda request: Raw(reply | {"stop_reason": "end_turn", "usage": usage})
    price = {"input": 1, "output": 5, "cached": 0.1}
    result = one_trial(f"{route}:claude-haiku-4-5", ASK | {"read": "json"}, price=price, max_tokens=50)
    [request] = server.requests
    assert request.path == "/v1/messages"
    assert "dummy-key" in str(request.headers)
    assert request.body["output_config"]["format"]["schema"]["properties"] == {"answer": {"type": "number"}}
    assert list(result.answers["value"]) == [7]
    assert result.calls["cost"][0] == pytest.approx((100 + 1250 + 200 + 50) / 1e6)


@pytest.mark.parametrize(("reason", "status"), [("end_turn", "valid"), ("guardrail_intervened", "refused")])
def test_bedrock_answers_and_its_throttling_passes(server, reason, status):
    reply = {
        "output": {"message": {"role": "assistant", "content": [{"text": "7"}]}},
        "stopReason": reason,
        "usage": {"inputTokens": 5, "outputTokens": 1, "totalTokens": 6},
        "metrics": {"latencyMs": 1},
    }
    server.decide = lambda request: Raw(reply) if request.number else Raw({"message": "Slow down"}, 429)
    result = one_trial("bedrock_converse:amazon.nova-lite-v1:0", temperature=0.2)
    assert server.requests[-1].body["inferenceConfig"] == {"temperature": 0.2}
    assert list(result.answers["status"]) == [status]


def test_a_responses_only_model_is_called_there_and_nothing_is_stored(server):
    server.decide = lambda request: Raw(CASES["langchain-responses-temperature"]["body"])
    result = one_trial("langchain:openai:gpt-5.5-pro", {"ask": "subject"}, base_url=server.url)
    assert [(one.path, one.body["store"]) for one in server.requests] == [("/v1/responses", False)]
    assert list(result.answers["value"]) == ["yes"]


def test_a_missing_package_is_named_by_check():
    with pytest.raises(aschlab.InputError, match="pip install langchain-upstage"):
        aschlab.load("asch", "upstage:solar").check()


def test_a_schema_that_would_be_ignored_is_refused():
    with pytest.raises(aschlab.InputError, match="JSON schema"):
        run(sketch([ASK | {"read": "json"}]), "run", FakeListChatModel(responses=["7"]))


@pytest.mark.parametrize("route", ["anthropic", "langchain:anthropic"])
@pytest.mark.parametrize(
    ("name", "thinking"),
    [
        ("claude-haiku-4-5", {"type": "enabled", "budget_tokens": 4096}),
        ("claude-sonnet-4-20250514", {"type": "enabled", "budget_tokens": 4096}),
        ("claude-sonnet-4-6", {"type": "adaptive"}),
        ("claude-opus-5", {"type": "adaptive"}),
    ],
)
def test_thinking_reaches_claude_in_the_form_that_the_model_takes(server, route, name, thinking):
    content = [
        {"type": "thinking", "thinking": "Six and one.", "signature": "s"},
        {"type": "text", "text": "7"},
    ]
    reply = {"id": "1", "type": "message", "role": "assistant", "model": name, "content": content}
    server.decide = lambda request: Raw(reply | {"usage": {"input_tokens": 9, "output_tokens": 9}})
    result = one_trial(f"{route}:{name}", thinking=True, max_tokens=100, reasoning_tokens=8192)
    [request] = server.requests
    assert request.body["thinking"] == thinking
    assert request.body["max_tokens"] > thinking.get("budget_tokens", 0)
    assert (list(result.answers["value"]), list(result.calls["reasoning"])) == ([7], ["Six and one."])
