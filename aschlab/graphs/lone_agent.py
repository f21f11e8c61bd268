"""The six-module agent outside any study, as an ordinary compiled graph."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from typing_extensions import TypedDict

from aschlab.agents.modular.graph import Agent
from aschlab.agents.modular.modules import Module
from aschlab.agents.modular.spec import MODULES
from aschlab.agents.prompting.prompts import DEFAULTS, Prompts
from aschlab.agents.spec import SeatSpec
from aschlab.agents.turn import AnswerSettings, Seat, Turn
from aschlab.core.errors import InputError, suggest
from aschlab.core.events import Event
from aschlab.core.journal import CallKey
from aschlab.core.questions import Choice, Question, Text
from aschlab.core.validation import validated
from aschlab.graphs.node_functions import sync_and_async
from aschlab.graphs.standalone_services import services_for
from aschlab.memory import open_store
from aschlab.models.gateway.caller import Caller
from aschlab.models.spec import ModelSpec

_SEAT = "agent"


class Exchange(TypedDict, total=False):
    text: str  # what the agent is asked
    heard: list[str] | str  # news that it gets first
    choice: list[str]  # the options; without them the answer is free text
    model: str  # a spec, in place of the graph's own

    answer: Any  # None unless the status is valid
    status: str
    reason: str
    notes: dict[str, str]  # what each module wrote in private
    events: list[Event]
    mind: dict[str, Any]


def lone_agent(
    model: Any,
    *,
    modules: Sequence[str] = MODULES,
    profile: str = "",
    name: str = "Agent",
    custom: Mapping[str, Module] | None = None,
    prompts: Mapping[str, str] | None = None,
    encoder: str | None = None,
    seed: int = 0,
) -> CompiledStateGraph[Exchange, Any, Any, Any]:
    """One agent that answers `{"text": ..., "heard": [...], "choice": [...]}`. Each invocation is a round.

    `model` is a spec, a mapping of model settings or a LangChain chat model. To go on with a conversation,
    pass the last result's `events` and `mind` back in, or give the graph a checkpointer.
    """
    own, given = dict(custom or {}), _model(model)
    if unknown := [prompt for prompt in prompts or {} if prompt not in DEFAULTS]:
        raise InputError(f"There is no prompt '{unknown[0]}'. {suggest(unknown[0], DEFAULTS)}")
    written = {"modules": list(modules), "custom": own, "memory": {"encoder": encoder and "encoder"}}
    settings = validated(SeatSpec, {"model": "model", "acts": ["speak"], **written}).model_dump(
        exclude_unset=True
    )
    seat = Seat(
        id=_SEAT, group=_SEAT, name=name, player="model", model="model", profile=profile, settings=settings
    )
    encoders = {"encoder": _model(encoder)} if encoder else {}
    agent, store = Agent(own), open_store(None)

    async def run(state: Any, runtime: Runtime[Any]) -> dict[str, Any]:
        text, past = state.get("text", ""), state.get("events") or []
        round_ = past[-1]["round"] + 1 if past else 1

        def event(kind: Any, words: str) -> Event:
            speaker = _SEAT if kind == "answer" else None
            return Event(
                kind=kind, speaker=speaker, audience=[_SEAT], text=words, step="", loop=[], round=round_
            )

        heard = state.get("heard") or []
        told = [event("tell", news) for news in ([heard] if isinstance(heard, str) else heard)]
        view, question = [*past, *told, event("ask", text)], _question(state.get("choice"))
        services = await services_for(uuid.uuid4().hex)
        turn = Turn(
            seat=seat,
            view=view,
            names={_SEAT: name},
            text=text,
            question=question,
            answering=AnswerSettings(read="auto", explain=not isinstance(question, Text)),
            caller=Caller(services.gateway, services.journal, CallKey(_SEAT, "", (round_,), _SEAT), seed),
            models={"model": _model(state["model"]) if state.get("model") else given, **encoders},
            prompts=Prompts().over(prompts or {}, ("prompts",)),
            private=False,
            round=round_,
            mind=state.get("mind") or {},
        )
        answer, notes = await agent.answer(turn, store, own)
        said = [event("answer", question.say(answer.value))] if answer.status == "valid" else []
        result = {"answer": answer.value, "status": answer.status, "reason": answer.reason, "notes": notes}
        return result | {"events": view + said, "mind": answer.mind, "heard": [], "choice": []}

    builder: StateGraph[Exchange, Any, Any, Any] = StateGraph(Exchange)
    builder.add_node(_SEAT, sync_and_async(run, agent.graph))
    builder.add_edge(START, _SEAT)
    return builder.compile(name="single agent")


def _question(choice: Any) -> Question:
    if choice and isinstance(choice, str):
        raise InputError(f"`choice` is the text {choice!r}. Give a list of options, such as ['yes', 'no'].")
    return Choice(*choice) if choice else Text()


def _model(model: Any) -> ModelSpec:
    written = (
        {"spec": model} if isinstance(model, str) else model if isinstance(model, dict) else {"client": model}
    )
    return validated(ModelSpec, written)
