"""A team that the study declares: its members talk in private, and the seat gives one answer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import Team
from autogen_agentchat.messages import TextMessage
from autogen_agentchat.teams import RoundRobinGroupChat, SelectorGroupChat

from aschlab.agents.answering import answer_from
from aschlab.agents.autogen.client import GatewayClient, SharedCalls, as_task
from aschlab.agents.autogen.spec import MemberSpec, TeamSpec
from aschlab.agents.prompting.cues import worded
from aschlab.agents.prompting.views import as_chat, then_user
from aschlab.agents.turn import Answer, AnswerSettings, Turn
from aschlab.core.questions import Choice
from aschlab.models.backend import Message


async def answer_as_committee(turn: Turn, spec: TeamSpec) -> Answer:
    members = [member.name for member in spec.members]
    # AutoGen's names must be identifiers, and models never see them.
    calls = SharedCalls(turn, {f"member_{number}": name for number, name in enumerate(members, start=1)})
    if turn.seat["model"] is None:
        calls.refuse("A team needs a model to give its answer.", "Give the seat a `model`.")
    chat = as_chat(turn, turn.view)
    heard = [message for message in chat if message["role"] != "system"]
    task = as_task(then_user(heard, worded(turn, "deliberate", members=members)))
    with calls.running():
        result = await _team(calls, spec, chat).run(task=task, output_task_messages=False)
    closing = turn.prompts.render("conclude", members=members)
    concluding = replace(turn, caller=turn.caller.at(module="team answer"))
    return await answer_from(concluding, then_user(_with_talk(calls, chat, result.messages), closing))


def _team(calls: SharedCalls, spec: TeamSpec, chat: list[Message]) -> Team:
    agents: list[Any] = [_member(calls, *pair) for pair in zip(calls.names, spec.members, strict=True)]
    turns = spec.turns or len(agents)
    if spec.team == "round_robin":
        return RoundRobinGroupChat(agents, max_turns=turns)
    client = GatewayClient(calls, calls.turn.seat["model"], "team selector", None)
    return SelectorGroupChat(agents, client, max_turns=turns, selector_func=partial(_select, calls, chat))


def _member(calls: SharedCalls, source: str, member: MemberSpec) -> AssistantAgent:
    turn = calls.turn
    members = list(calls.names.values())
    profile = turn.prompts.render("member", name=member.name, profile=member.profile, members=members)
    client = GatewayClient(calls, member.model or turn.seat["model"], f"member {member.name}", None)
    return AssistantAgent(source, client, system_message=f"{turn.seat['profile']}\n{profile}".strip())


async def _select(calls: SharedCalls, chat: list[Message], thread: Sequence[Any]) -> str:
    """Ask the model who speaks next. AutoGen's own selector reads only names that are identifiers."""
    turn, sources = calls.turn, list(calls.names)
    spoken = [message.source for message in _said(calls, thread)]
    start = sources.index(spoken[-1]) + 1 if spoken else 0
    others = [*sources[start:], *sources[: max(start - 1, 0)]]
    if len(others) == 1:
        return others[0]
    by_name = {calls.names[source]: source for source in others}
    with calls.watching():
        text = turn.prompts.render("select", members=list(calls.names.values()))
        selecting = replace(
            turn,
            seat=turn.seat | {"settings": {}},
            text=text,
            question=Choice(*by_name, show="words"),
            answering=AnswerSettings(read="auto"),
            caller=turn.caller.at(module=f"team selector {len(spoken) + 1}"),
        )
        answer = await answer_from(selecting, then_user(_with_talk(calls, chat, thread), text))
    if answer.status != "valid":
        turn.caller.gateway.warn(
            f"A selector of {turn.seat['group']} named nobody, so the next member spoke."
        )
    return by_name.get(answer.value, others[0])


def _said(calls: SharedCalls, thread: Sequence[Any]) -> list[TextMessage]:
    return [one for one in thread if isinstance(one, TextMessage) and one.source in calls.names]


def _with_talk(calls: SharedCalls, chat: list[Message], thread: Sequence[Any]) -> list[Message]:
    heard = partial(calls.turn.prompts.render, "heard")
    lines = [heard(name=calls.names[one.source], text=one.content) for one in _said(calls, thread)]
    return then_user(chat, "\n".join(lines))
