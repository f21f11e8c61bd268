"""The user's own agent or team. It is made afresh for each answer and handed the seat's whole view."""

import asyncio
import inspect
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any
from weakref import WeakSet

from autogen_agentchat.agents import UserProxyAgent
from autogen_agentchat.base import ChatAgent, Team
from autogen_agentchat.messages import BaseChatMessage
from autogen_core import CancellationToken
from autogen_core.models import ChatCompletionClient

from aschlab.agents.answering import cued, until_readable
from aschlab.agents.autogen.client import GatewayClient, SharedCalls, as_task, merged
from aschlab.agents.prompting.cues import worded
from aschlab.agents.prompting.views import as_chat
from aschlab.agents.turn import Answer, Turn
from aschlab.core.reading import split_reasoning
from aschlab.models.backend import Message, Reply

_FACTORY = "Give a function that takes a model client and returns a new {} built on it."
_TERMINATE = re.compile(r"\s*\bTERMINATE\W*$")  # AutoGen's default prompt asks for it
_DEEPEST = 8

_seated: WeakSet[ChatAgent | Team] = WeakSet()


async def answer_by_user_agent(turn: Turn) -> Answer:
    """Ask the user's agent. `turn.script` is a function of a model client, or a ready-made agent."""
    if turn.answering.read == "logprobs":
        SharedCalls(turn).refuse("An agent's answers cannot be scored.", "Use `read: text` or `read: auto`.")

    async def reply_to(attempt: int, failed: list[str]) -> Reply:
        chat = cued(turn, as_chat(turn, turn.view))
        for text in failed:
            again = worded(turn, "again")
            chat = [*chat, Message(role="assistant", content=text), Message(role="user", content=again)]
        return await _reply(SharedCalls(replace(turn, caller=turn.caller.at(attempt=attempt))), merged(chat))

    return await until_readable(turn, reply_to)


async def _reply(calls: SharedCalls, chat: list[Message]) -> Reply:
    turn = calls.turn
    with calls.running():
        agent = await _made(calls)
        result = await agent.run(task=as_task(chat), output_task_messages=False)
        said = [one.to_model_text() for one in result.messages if isinstance(one, BaseChatMessage)]
    if turn.seat["model"] and not calls.replies:
        turn.caller.gateway.warn(
            f"The agent in seat {turn.seat['group']} answered without calling the seat's model. "
            "Any calls that it makes by other means are not limited, counted or recorded."
        )
    text = next(filter(None, (_TERMINATE.sub("", one) for one in reversed(said))), "")
    last = calls.replies[-1] if calls.replies else Reply()
    passed_on = split_reasoning(last.text)[0].strip() in (said[-1] if said else "")
    return Reply(text, finish=last.finish if passed_on else "stop")


async def _made(calls: SharedCalls) -> ChatAgent | Team:
    turn = calls.turn
    given, client = turn.script, GatewayClient(calls, turn.seat["model"], "autogen", turn.question)
    if isinstance(given, Team):
        calls.refuse("A ready-made team cannot be copied for each answer.", _FACTORY.format("team"))
    agent = given if isinstance(given, ChatAgent) else await asyncio.to_thread(given, client)
    agent = await agent if inspect.isawaitable(agent) else agent
    if not isinstance(agent, ChatAgent | Team):
        calls.refuse(f"It gave {type(agent).__name__}, not an AutoGen agent.", _FACTORY.format("agent"))
    if agent is given:
        agent = _copy(calls, agent, client)
        await agent.on_reset(CancellationToken())
    for part in _parts(agent, set()):
        if isinstance(part, ChatAgent | Team):
            if part in _seated:
                problem = f"The agent {part.name} has answered before, and would remember other trials."
                calls.refuse(problem, _FACTORY.format("agent"))
            _seated.add(part)
        if isinstance(part, ChatCompletionClient) and part is not client:
            problem = f"The agent has its own {type(part).__name__}, which would bypass budget and journal."
            calls.refuse(problem, _FACTORY.format("agent"))
        if isinstance(part, UserProxyAgent):
            calls.refuse("A UserProxyAgent cannot take part.", "Give a person a seat with `human: true`.")
    return agent


def _copy(calls: SharedCalls, agent: ChatAgent, client: GatewayClient) -> ChatAgent:
    """The agent with our client in place of its own. The user's object is left as it is."""
    own = [part for part in _parts(agent, set()) if isinstance(part, ChatCompletionClient)]
    turn = calls.turn
    if own and turn.seat["model"]:
        turn.caller.gateway.warn(
            f"The agent {agent.name} runs on {turn.model.spec}, the model of its seat, "
            f"and not on its own {type(own[0]).__name__}."
        )
    try:
        return deepcopy(agent, {id(part): client for part in own})
    except Exception as error:
        calls.refuse(f"The agent cannot be copied for each answer ({error}).", _FACTORY.format("agent"))


def _parts(thing: Any, seen: set[int], depth: int = 0) -> Iterator[Any]:
    """All that an agent holds, and what the user's own methods and functions refer to."""
    if id(thing) in seen or depth > _DEEPEST or isinstance(thing, str | bytes | int | float | ModuleType):
        return
    seen.add(id(thing))
    yield thing
    if not isinstance(thing, ChatCompletionClient):
        for part in _held_by(thing):
            yield from _parts(part, seen, depth + 1)


def _held_by(thing: Any) -> list[Any]:
    match thing:
        case Mapping():
            return list(thing.values())
        case list() | tuple() | set():
            return list(thing)
        case partial():
            return [thing.func, *thing.args, *thing.keywords.values()]
        case MethodType():
            return [thing.__self__, thing.__func__]
        case FunctionType() if not thing.__module__.startswith("autogen_"):
            named = inspect.getclosurevars(thing)
            shared = [one for one in named.globals.values() if isinstance(one, ChatCompletionClient)]
            return [*named.nonlocals.values(), *shared]
        case type() | FunctionType():
            return []
    kinds = type(thing).__mro__ if isinstance(thing, ChatAgent) else ()
    own = [one for kind in kinds if not kind.__module__.startswith("autogen_") for one in vars(kind).values()]
    return [*getattr(thing, "__dict__", {}).values(), *own]
