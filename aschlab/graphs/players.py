"""Hands a turn to whatever fills the seat."""

import asyncio
from collections.abc import Callable
from importlib import import_module
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.runnables import Runnable

from aschlab.agents.human import answer_by_person
from aschlab.agents.modular.graph import Agent
from aschlab.agents.plain import answer_plainly
from aschlab.agents.recorded import Recording, answer_from_record
from aschlab.agents.scripted import answer_at_random, answer_by_script
from aschlab.agents.turn import Answer, Seat, Turn
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.node_context import NodeContext

_agents: WeakKeyDictionary[CompiledStudy, Agent] = WeakKeyDictionary()
_recordings: WeakKeyDictionary[CompiledStudy, dict[tuple[str, ...], Recording]] = WeakKeyDictionary()


async def answer_turn(
    node: NodeContext, turn: Turn, bot: Callable[[Turn], Answer] = answer_at_random
) -> Answer:
    """Get the seat's answer. `bot` answers for a bot, since a game brings its own."""
    study = node.study
    match turn.seat["player"]:
        case "script":
            return await answer_by_script(turn)
        case "recorded":
            return await _recorded(node, turn)
        case "bot":
            return bot(turn)
        case "human":
            return await answer_by_person(turn, node.services.room)
        case "autogen":
            module = await asyncio.to_thread(import_module, "aschlab.agents.autogen.seat")
            answer: Answer = await module.answer_by_autogen(turn)
            return answer
    if not is_agent(turn.seat):
        return await answer_plainly(turn)
    custom = {
        name: study.user_object(code) for name, code in node.seat_spec(turn.seat["group"]).custom.items()
    }
    return (await _agent(study).answer(turn, node.services.store, custom))[0]


async def _recorded(node: NodeContext, turn: Turn) -> Answer:
    seat, study = turn.seat, node.study
    key, written = ("seats", seat["group"], "recorded"), node.seat_spec(seat["group"]).recorded
    assert written is not None
    spec = written.model_copy(update=node.render(written.model_dump(), key, seat=seat["id"]))
    known = _recordings.setdefault(study, {})
    if (name := (spec.rows, *spec.match)) not in known:
        known[name] = Recording(study.library["data"][spec.rows], list(spec.match), key)
    return await answer_from_record(turn, known[name], spec)


def agent_graph(study: CompiledStudy) -> Runnable[Any, Any] | None:
    """The subgraph to draw inside the nodes that ask, if any seat has modules."""
    return _agent(study).graph if any(spec.is_agent() for _, spec in study.variants) else None


def is_agent(seat: Seat) -> bool:
    return bool(seat["settings"].get("modules")) or seat["settings"].get("agent") == "baseline"


def _agent(study: CompiledStudy) -> Agent:
    if study not in _agents:
        _agents[study] = Agent(name for _, spec in study.variants for name in spec.custom)
    return _agents[study]
