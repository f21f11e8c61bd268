import asyncio
import logging
import threading

import pytest
from autogen_agentchat.agents import AssistantAgent, BaseChatAgent, UserProxyAgent
from autogen_agentchat.base import Response
from autogen_agentchat.conditions import MaxMessageTermination
from autogen_agentchat.messages import TextMessage
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core.models import ChatCompletionClient, UserMessage

import aschlab
from tests.loopback import Fail, Loopback, Say

pytestmark = pytest.mark.slow

MEMBERS = [{"name": "Mary Ann", "profile": "You are a judge."}, {"name": "李明"}, {"name": "Ὅμηρος (chair)"}]
VOTE = {
    "text": "Tea or coffee?",
    "choice": ["tea", "coffee"],
    "show": "words",
    "rotate": False,
    "save": "vote",
}


def study(server, autogen, **more):
    model = {"spec": "openai:test", "base_url": server.url, "patience": 0} if server else "random"
    written = {
        "name": "drinks",
        "models": {"subject": model},
        "seats": {
            "guest": {"model": "subject", "autogen": autogen, "name": "Zoë K", "profile": "You are thirsty."},
            "other": {"script": "tea", "name": "Jo Bloggs"},
        },
        "steps": [
            {"tell": "The password is swordfish.", "to": "other"},
            {"ask": ["other", "guest"], **VOTE},
        ],
        "measures": {"coffee": "{{ vote.guest == 'coffee' }}"},
    }
    return aschlab.load(written | more)


def assistant(client):
    return AssistantAgent("helper", client, system_message="Be brief.")


def pair(client):
    agents = [
        AssistantAgent(name, client, system_message=f"You are {name}.") for name in ("writer", "critic")
    ]
    return RoundRobinGroupChat(agents, max_turns=2)


class OwnClient(ChatCompletionClient):
    """Stands for a client that would reach a service behind the gateway's back."""

    def __init__(self):
        self.lock = threading.Lock()  # as real clients do, it holds what cannot be copied

    async def create(self, *_, **__):
        raise AssertionError("The agent's own client was called.")

    create_stream = close = actual_usage = total_usage = count_tokens = remaining_tokens = create
    capabilities = model_info = {"vision": False, "function_calling": True, "family": "unknown"}  # noqa: RUF012


class Custom(BaseChatAgent):
    produced_message_types = (TextMessage,)

    def __init__(self, reply):
        super().__init__("custom", "")
        self.reply = reply

    async def on_messages(self, messages, cancellation_token):
        return Response(chat_message=TextMessage(source=self.name, content=await self.reply(messages)))

    async def on_reset(self, cancellation_token):
        pass


def test_an_agent_gets_its_own_view_alone_and_remembers_no_other_trial(tmp_path):
    steps = [
        {"tell": "The password is swordfish.", "to": "other"},
        {"ask": "guest", "text": "This is trial {{ repetition }}."},
        {"ask": ["other", "guest"], **VOTE},
    ]
    with Loopback(lambda request: "coffee" if "Tea or" in request.last else "Hello. TERMINATE") as server:
        run = study(server, assistant, steps=steps, repetitions=4).run(tmp_path, report=False)
    assert list(run.trials["coffee"]) == [True] * 4
    assert len(run.calls) == len(server.requests) == 8
    assert [request.text.count("This is trial") for request in server.requests] == [1] * 8
    last = next(request for request in server.requests if "trial 3" in request.text and "Tea" in request.text)
    assert [(message["role"], message["content"]) for message in last.messages] == [
        ("system", "Be brief.\nYou are thirsty."),
        ("user", "This is trial 3."),
        ("assistant", "Hello."),
        (
            "user",
            "Tea or coffee?\nJo Bloggs: tea\nOptions: tea, coffee\nAnswer with one of the options only.",
        ),
    ]


def test_an_agent_is_found_beside_the_study_and_a_change_to_it_stops_a_resume(tmp_path):
    code = "from autogen_agentchat.agents import AssistantAgent\nmake = lambda c: AssistantAgent('{}', c)\n"
    (tmp_path / "mine.py").write_text(code.format("a"))
    (tmp_path / "study.yaml").write_text(
        "name: s\nmodels: {m: random}\nseats: {a: {model: m, autogen: 'mine:make'}}\n"
        "steps: [{ask: a, choice: [x, y]}]\n"
    )
    assert len(aschlab.load(tmp_path / "study.yaml").run(tmp_path / "run", report=False).calls) == 1
    (tmp_path / "mine.py").write_text(code.format("b"))
    with pytest.raises(aschlab.InputError, match="mine:make"):
        aschlab.load(tmp_path / "study.yaml").run(tmp_path / "run", report=False)


def test_a_ready_made_agent_is_copied_onto_the_seats_model(tmp_path, caplog):
    agent = assistant(OwnClient())
    asyncio.run(agent.model_context.add_message(UserMessage(content="An old chat.", source="user")))
    with Loopback(lambda request: "coffee") as server:
        run = study(server, agent, repetitions=3).run(tmp_path, report=False)
        assert len(run.calls) == len(server.requests) == 3
        assert not any("old chat" in request.text for request in server.requests)
        assert len(asyncio.run(agent.model_context.get_messages())) == 1
        assert "runs on openai:test" in caplog.text
        changed = AssistantAgent("helper", OwnClient(), system_message="Be long.")
        with pytest.raises(aschlab.InputError, match="seats"):
            study(server, changed, repetitions=3).run(tmp_path, report=False)


SHARED = OwnClient()


async def by_a_global_client(_messages):
    return await SHARED.create([])


async def failing(_messages):
    raise KeyError("oops")


def weather(city: str) -> str:
    return "rain"


@pytest.mark.parametrize(
    ("autogen", "words"),
    [
        (lambda client: assistant(OwnClient()), "its own OwnClient, which would bypass"),
        (lambda client: pair(OwnClient()), "its own OwnClient"),
        (lambda client: Custom(by_a_global_client), "its own OwnClient"),
        (pair(OwnClient()), "ready-made team"),
        (lambda client: AssistantAgent("a", client, tools=[weather]), "tools or handoffs"),
        (lambda client: RoundRobinGroupChat([AssistantAgent("a", client, tools=[weather])]), "tools or"),
        (lambda client: UserProxyAgent("me"), "human: true"),
        (lambda client: None, "gave NoneType"),
        (lambda: None, "TypeError"),
        (lambda client: RoundRobinGroupChat([Custom(failing)]), "failed: KeyError: 'oops'$"),
        (lambda client: RoundRobinGroupChat([assistant(client)]), "max_turns"),
        ("nowhere:make", "no module 'nowhere'"),
        ("assistant", "module:function"),
        ({"members": [{"name": "A"}, {"name": "a"}]}, "same name"),
        ({"members": MEMBERS, "turn": 2}, "Did you mean 'turns'"),
        ({"members": [{"name": "A", "model": "subjct"}, {"name": "B"}]}, "Did you mean 'subject'"),
    ],
)
def test_what_cannot_take_a_seat_is_refused_before_any_call(autogen, words, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("aschlab.agents.autogen.client.MOST_CALLS", 8)
    with Loopback() as server, pytest.raises(aschlab.StudyError, match=words) as refusal:
        study(server, autogen).run(tmp_path, report=False)
    assert "seats.guest.autogen" in str(refusal.value)
    assert not server.requests
    assert not caplog.records


def test_a_function_that_gives_the_same_agent_twice_is_refused(tmp_path):
    async def reply(_messages):
        return "tea"

    agent = Custom(reply)
    with pytest.raises(aschlab.StudyError, match="would remember other trials"):
        study(None, lambda client: agent).run(tmp_path, report=False)


def test_calls_made_side_by_side_are_separate_samples_and_are_replayed(tmp_path):
    def make(client):
        async def reply(messages):
            chat = [message.to_model_message() for message in messages]
            await asyncio.gather(*(client.create(chat) for _ in range(3)))
            return (await client.create([UserMessage(content="Well?", source="user")])).content

        return Custom(reply)

    with Loopback(lambda request: "coffee") as server:
        with pytest.raises(aschlab.Stopped):
            study(server, make).run(tmp_path, max_calls=3, report=False)
        run = study(server, make).run(tmp_path, report=False)
    assert len(run.calls) == len(server.requests) == 4
    assert list(run.trials["coffee"]) == [True]


def test_an_agent_that_swallows_a_stop_gives_no_answer(tmp_path):
    def make(client):
        async def reply(messages):
            try:
                return (await client.create([messages[-1].to_model_message()])).content
            except Exception:
                return "tea"

        return Custom(reply)

    with Loopback() as server, pytest.raises(aschlab.Stopped):
        study(server, make).run(tmp_path, max_calls=0, report=False)
    assert list(aschlab.open_run(tmp_path).trials["status"]) == ["unfinished"]


def test_a_users_team_answers_with_its_last_words_and_is_asked_again(tmp_path):
    def make(client):
        agents = [AssistantAgent(name, client, system_message=name) for name in ("assistant", "critic")]
        return RoundRobinGroupChat(agents, termination_condition=MaxMessageTermination(9), max_turns=2)

    def decide(request):
        if request.text.startswith("assistant"):
            return "tea"
        return "coffee" if "could not be read" in request.text else "Hmm."

    with Loopback(decide) as server:
        run = study(server, make).run(tmp_path, report=False)
    answers = run.answers.query("seat == 'guest'")
    assert list(answers["status"]) == ["unreadable", "valid"]
    assert answers["value"].iloc[-1] == "coffee"
    assert server.requests[1].last.endswith("assistant: tea")


def test_a_reply_that_was_cut_off_is_not_taken_for_an_answer(tmp_path):
    with Loopback(lambda request: Say("Let me weigh tea against", finish="length")) as server:
        run = study(server, assistant).run(tmp_path, report=False)
    assert set(run.answers.query("seat == 'guest'")["status"]) == {"truncated"}


def talk(request):
    if "Who should speak next" in request.last:
        return "李明" if "李明" in request.last.rpartition("Options")[2] else "Ὅμηρος (chair)"
    return "coffee" if "discussion is over" in request.last else f"Secret {request.number}."


def test_a_committee_talks_in_private_and_gives_one_answer(tmp_path):
    seats = {
        "guest": {"model": "subject", "autogen": {"members": MEMBERS, "turns": 4}},
        "other": {"model": "subject"},
    }
    steps = [{"ask": "guest", **VOTE}, {"ask": "other", "text": "What did you hear?"}]
    with Loopback(talk) as server:
        loaded = study(server, None, seats=seats, steps=steps)
        assert loaded.check().calls == 6
        run = loaded.run(tmp_path, report=False)
    first, _, _, fourth, closing, outsider = server.requests
    assert "You are Mary Ann" in first.text and "You are a judge." in first.text
    assert [message["content"] for message in fourth.messages[2:]] == [
        "Secret 0.",
        "李明: Secret 1.\nὍμηρος (chair): Secret 2.",
    ]
    assert (
        "Mary Ann: Secret 0.\n李明: Secret 1.\nὍμηρος (chair): Secret 2.\nMary Ann: Secret 3." in closing.last
    )
    assert outsider.text == "Participant 1: coffee\nWhat did you hear?"
    assert list(run.calls["module"][:3]) == ["member Mary Ann", "member 李明", "member Ὅμηρος (chair)"]
    assert list(run.trials["coffee"]) == [True]


def test_a_selector_gives_the_floor_to_whom_the_model_names_but_never_twice(tmp_path):
    with Loopback(talk) as server:
        run = study(server, {"team": "selector", "members": MEMBERS}).run(tmp_path, report=False)
    assert server.requests[1].text.startswith("You are thirsty.\nYou are 李明")
    speakers = [module for module in run.calls["module"] if module.startswith("member")]
    assert speakers == ["member 李明", "member Ὅμηρος (chair)", "member 李明"]


@pytest.mark.parametrize(
    ("autogen", "calls"),
    [({"members": MEMBERS}, 4), ({"team": "selector", "members": MEMBERS}, 7), (pair, 2)],
)
def test_a_budget_stops_a_team_quietly_and_no_call_is_paid_twice(autogen, calls, tmp_path, caplog, capfd):
    caplog.set_level(logging.INFO, "autogen_core")
    with Loopback(lambda request: "coffee" if autogen is pair else talk(request)) as server:
        for allowed in (1, calls // 2):
            with pytest.raises(aschlab.Stopped):
                study(server, autogen, repetitions=2).run(tmp_path, max_calls=allowed, report=False)
        run = study(server, autogen, repetitions=2).run(tmp_path, report=False)
    assert len(server.requests) == len(run.calls) == 2 * calls
    assert list(run.trials["coffee"]) == [True, True]
    assert not caplog.records and not capfd.readouterr().err


def test_a_bad_key_inside_a_team_is_bad_input(tmp_path):
    with Loopback(lambda request: Fail(401)) as server, pytest.raises(aschlab.InputError) as error:
        study(server, {"members": MEMBERS}).run(tmp_path, report=False)
    assert not isinstance(error.value, aschlab.StudyError)


def test_an_overflow_inside_a_team_ends_only_that_trial(tmp_path):
    too_long = Fail(400, "maximum context length exceeded", code="context_length_exceeded")
    steps = [{"tell": "Trial {{ repetition }}."}, {"ask": "guest", **VOTE}]
    with Loopback(lambda request: too_long if "Trial 1" in request.text else talk(request)) as server:
        run = study(server, {"members": MEMBERS}, steps=steps, repetitions=2).run(tmp_path, report=False)
    assert list(run.trials["status"]) == ["invalid", "done"]


def test_agents_and_committees_play_avalon():
    seats = {"good": {"bot": "random"}, "evil": {"model": "m", "autogen": assistant}}
    seats["Merlin"] = {"model": "m", "autogen": {"members": MEMBERS, "turns": 1}}
    game = {"name": "g", "models": {"m": "random"}, "game": {"rules": "avalon", "players": 5}, "seats": seats}
    state = aschlab.load(game).graph().invoke({})
    assert state["games"][0]["winner"] in ("good", "evil")
    assert {one["status"] for one in state["answers"] if one["player"] == "autogen"} == {"valid"}


def test_an_agent_sees_the_services_token_counts(tmp_path):
    usages = []

    class Counting(AssistantAgent):
        async def on_messages_stream(self, messages, cancellation_token):
            async for item in super().on_messages_stream(messages, cancellation_token):
                usages.append(item.chat_message.models_usage)
                yield item

    with Loopback(lambda request: Say("tea", usage=(1234, 56))) as server:
        study(server, lambda client: Counting("helper", client)).run(tmp_path, report=False)
    assert (usages[-1].prompt_tokens, usages[-1].completion_tokens) == (1234, 56)
