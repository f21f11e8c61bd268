"""Connects agents with modules, and the baseline agent, to the nodes that ask."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.runnables import Runnable

from aschlab.agents.modular.graph import Agent
from aschlab.agents.modular.modules import Module
from aschlab.agents.players import play
from aschlab.agents.turn import Answer, Seat, Turn
from aschlab.core.errors import Mistake, StudyError
from aschlab.core.templates import templates_in
from aschlab.graphs.ask import Play
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.node_context import NodeContext

_agents: WeakKeyDictionary[CompiledStudy, tuple[Agent, dict[str, dict[str, Module]]]] = WeakKeyDictionary()


def agent_graph(study: CompiledStudy) -> Runnable[Any, Any] | None:
    """The subgraph to draw inside the nodes that ask, if any seat has modules."""
    if mistakes := list(_idle_settings(study)):
        raise StudyError(*mistakes)
    return _agent(study)[0].graph if any(spec.is_agent() for spec in study.seats.values()) else None


def player_for(node: NodeContext) -> Play:
    async def player(turn: Turn) -> Answer:
        if not is_agent(turn.seat):
            return await play(turn)
        agent, custom = _agent(node.study)
        return (await agent.answer(turn, node.services.store, custom[turn.seat["group"]]))[0]

    return player


def is_agent(seat: Seat) -> bool:
    return bool(seat["settings"].get("modules")) or seat["settings"].get("agent") == "baseline"


def _idle_settings(study: CompiledStudy) -> Iterator[Mistake]:
    """Settings that would quietly do nothing."""
    for group, spec in study.seats.items():
        if spec.learning and study.game is None:
            yield Mistake(
                "Learning happens between games, and this study has no `game`.", ("seats", group, "learning")
            )
        for name in () if any(templates_in(spec.modules, ())) else spec.custom:
            if name not in spec.modules:
                yield Mistake(
                    "This module never runs.", ("seats", group, "custom", name), "List it in `modules`."
                )


def _agent(study: CompiledStudy) -> tuple[Agent, dict[str, dict[str, Module]]]:
    """Built with the study's graph, so that no user's file is imported on the event loop."""
    if study not in _agents:
        custom = {
            group: {
                name: study.code(code) if isinstance(code, str) else code
                for name, code in spec.custom.items()
            }
            for group, spec in study.seats.items()
        }
        _agents[study] = Agent(name for modules in custom.values() for name in modules), custom
    return _agents[study]
