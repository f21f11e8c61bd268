import httpx2
import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import FakeListChatModel, GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI

from aschlab.core.errors import InputError
from aschlab.models.backend import Overflow
from aschlab.models.clients import spec_of
from aschlab.models.spec import ModelSpec
from tests.loopback import DROP, Fail, Loopback, Say
from tests.models.bench import HELLO, Bench

pytestmark = pytest.mark.usefixtures("short_waits")

KEY = "test-0123456789abcdefghij"


def chat(server, name="tiny", **settings):
    # A client that keeps no connection open can serve one event loop after another.
    http = httpx2.AsyncClient(trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0))
    return ChatOpenAI(
        model=name, base_url=server.url, api_key=KEY, max_retries=0, http_async_client=http, **settings
    )


def test_a_chat_model_is_sampled_counted_and_replayed():
    bench = Bench()
    with Loopback(lambda request: Say("Hi", usage=(7, 2, 3), finish="length")) as server:
        model = ModelSpec(client=chat(server))
        assert bench.generate(model) == bench.generate(model)
    call, *_ = bench.calls
    assert [request.is_probe for request in server.requests] == [False, True]  # as the reply was cut
    assert (call.model, call.reply["text"], call.reply["finish"]) == (
        "langchain:ChatOpenAI/tiny",
        "Hi",
        "length",
    )
    assert (call.input_tokens, call.output_tokens, call.cached_tokens, call.cost) == (7, 2, 3, None)


@pytest.mark.parametrize("bound", [False, True])
def test_its_own_temperature_holds_unless_the_study_sets_one_and_the_object_is_not_changed(bound):
    with Loopback() as server:
        client = chat(server).bind(temperature=0.3) if bound else chat(server, temperature=0.3)
        for settings in ({}, {"temperature": 0.9, "max_tokens": 5}, {}):
            Bench().generate(ModelSpec(client=client, **settings))
    sent = [(r.body["temperature"], r.body.get("max_completion_tokens")) for r in server.requests]
    assert sent == [(0.3, None), (0.9, 5), (0.3, None)]
    assert spec_of(client) == "langchain:ChatOpenAI/tiny"


def test_langchains_cache_does_not_turn_repetitions_into_one_sample():
    model = ModelSpec(client=FakeListChatModel(responses=["one", "two"], cache=InMemoryCache()))

    async def work(caller):
        return [(await caller.at(trial=trial).generate(model, HELLO)).text for trial in "ab"]

    assert Bench().run(work) == ["one", "two"]


def test_thinking_blocks_are_kept_apart_and_a_reply_ends_at_the_stop():
    content = [{"type": "thinking", "thinking": "Not A"}, {"type": "text", "text": "B\nNext"}]
    reply = Bench().generate(
        ModelSpec(client=GenericFakeChatModel(messages=iter([AIMessage(content)])), stop="\n")
    )
    assert (reply.text, reply.reasoning) == ("B", "Not A")


@pytest.mark.parametrize("fault", [Fail(429), Fail(500), DROP])
def test_its_passing_faults_are_tried_again(fault):
    with Loopback(lambda request: "fine" if request.number else fault) as server:
        assert Bench().generate(ModelSpec(client=chat(server))).text == "fine"


@pytest.mark.parametrize(
    ("fault", "kind"),
    [(Fail(401, f"Bad key {KEY}"), InputError), (Fail(400, KEY, code="context_length_exceeded"), Overflow)],
)
def test_its_lasting_faults_are_told_apart_and_show_no_key(fault, kind):
    with Loopback(lambda request: fault) as server, pytest.raises(kind) as raised:
        Bench().generate(ModelSpec(client=chat(server)))
    assert KEY not in str(raised.value)


def test_it_cannot_score_and_cannot_vary_a_setting_that_it_lacks():
    client = FakeListChatModel(responses=["A"])
    assert Bench().run(lambda caller: caller.scoring(ModelSpec(client=client), False)) is None
    with pytest.raises(InputError, match="no such setting"):
        Bench().generate(ModelSpec(client=client, temperature=0, essential={"temperature"}))


def test_a_reader_does_without_a_temperature_that_its_model_rejects():
    def decide(request):
        return Fail(400, "Unsupported value: 'temperature'.") if "temperature" in request.body else "B"

    with Loopback(decide) as server:
        assert Bench().generate(ModelSpec(client=chat(server)).as_reader()).text == "B"


@pytest.mark.parametrize(
    "about", [{"prompt_feedback": {"block_reason": "PROHIBITED_CONTENT"}}, {"is_blocked": True}]
)
def test_a_prompt_that_gemini_blocks_is_filtered(about):
    client = GenericFakeChatModel(messages=iter([AIMessage("", response_metadata=about)]))
    assert Bench().generate(ModelSpec(client=client)).finish == "filtered"


def test_a_reply_whose_schema_was_not_enforced_is_discarded():
    ends = {"first": "schema_enforcement_failed", "second": "end_turn"}
    messages = [AIMessage(text, response_metadata={"stop_reason": end}) for text, end in ends.items()]
    assert Bench().generate(ModelSpec(client=GenericFakeChatModel(messages=iter(messages)))).text == "second"
