"""Hands a turn to whatever fills the seat."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.runnables import Runnable

from aschlab.agents.answering import attempt_of, is_scored
from aschlab.agents.human import answer_by_person
from aschlab.agents.modular.graph import Agent
from aschlab.agents.plain import answer_plainly
from aschlab.agents.recorded import Recording, answer_from_record
from aschlab.agents.scripted import answer_by_script
from aschlab.agents.turn import Answer, Seat, Turn
from aschlab.core.answers import Reading
from aschlab.core.chance import rng_from
from aschlab.core.errors import StudyError
from aschlab.games.bots import ask_bot
from aschlab.games.moves import Ask, Bot
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.game_spec import no_such_bot
from aschlab.graphs.node import Node
from aschlab.graphs.placebo_players import placebo_answer
from aschlab.graphs.scope import READERS

_agents: WeakKeyDictionary[CompiledStudy, Agent] = WeakKeyDictionary()
_recordings: WeakKeyDictionary[CompiledStudy, dict[tuple[str, ...], Recording]] = WeakKeyDictionary()


async def answer_turn(node: Node, turn: Turn, ask: Ask) -> Answer:
    study, conventions = node.study, ask.conventions
    if (node.place.step, turn.seat["id"]) in node.services.absent:
        return Answer([attempt_of(turn, Reading("absent"), None, "bot")], unanswered="go_on")
    if (moves := node.services.moves) and turn.seat["id"]:
        return Answer([attempt_of(turn, Reading("valid", moves.answer(node, turn, ask)), None, "bot")])
    if (placebo := node.services.placebo) and turn.seat["player"] in (*READERS, "recorded"):
        value = placebo_answer(placebo, turn.question, rng_from(turn.caller.seed, turn.caller.key))
        return Answer([attempt_of(turn, Reading("valid", value), None, "text")])
    match turn.seat["player"]:
        case "script":
            return await answer_by_script(turn)
        case "recorded":
            return await _recorded(node, turn)
        case "bot":
            return _by_bot(node, turn, conventions.bots)
        case "human":
            return await answer_by_person(turn, node.services.room)
        case "autogen":
            module = await asyncio.to_thread(import_module, "aschlab.agents.autogen.seat")
            answer: Answer = await module.answer_by_autogen(turn)
            return answer
    if conventions.reason_is_optional:
        turn = await _without_reason_if_scored(turn)
    if not is_agent(turn.seat):
        return await answer_plainly(turn)
    custom = {
        name: study.user_object(code) for name, code in node.seat_spec(turn.seat["group"]).custom.items()
    }
    return (await _agent(study).answer(turn, node.services.store, custom))[0]


async def _without_reason_if_scored(turn: Turn) -> Turn:
    """Only the action module can both score a move and explain it. A legal move matters more."""
    settings = turn.seat["settings"]
    if not turn.answering.explain or "action" in settings.get("modules", ()):
        return turn
    bare = replace(turn, answering=replace(turn.answering, explain=False))
    return bare if await is_scored(bare, completion=settings.get("style") == "completion") else turn


def _by_bot(node: Node, turn: Turn, bots: Mapping[str, Bot]) -> Answer:
    name, rng = turn.seat["settings"]["bot"], rng_from(turn.caller.seed, turn.caller.key)
    if name in bots:
        value = ask_bot(bots[name], name, turn.seat["id"], node.place, turn.view, turn.question, rng)
    elif name == "random":
        value = turn.question.draw(rng)
    else:
        raise StudyError(no_such_bot(name, turn.seat["group"], {"random", *bots}))
    return Answer([attempt_of(turn, Reading("valid", value), None, "bot")])


async def _recorded(node: Node, turn: Turn) -> Answer:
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
