"""The agent as one LangGraph graph that all seats share. A seat's `modules` choose its path."""

import asyncio
import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from typing_extensions import TypedDict

from aschlab.agents.modular.baseline import answer_as_baseline
from aschlab.agents.modular.desk import Desk
from aschlab.agents.modular.memory import overflow_note, within_context
from aschlab.agents.modular.modules import BUILT_IN, Module
from aschlab.agents.modular.spec import LAST_NODE, MODULES
from aschlab.agents.turn import Answer, Turn
from aschlab.core.errors import InputError, Mistake, Stopped, StudyError, TrialError
from aschlab.core.langgraph_compat import untraced
from aschlab.memory.store import Store


class Thinking(TypedDict):
    """One turn of one seat, as it passes from module to module."""

    remaining: list[str]
    notes: dict[str, str]
    mind: dict[str, Any]
    answer: Any


@dataclass(frozen=True)
class _Context:
    desk: Desk
    modules: Mapping[str, Module]


class Agent:
    """The compiled agent graph. `added` names the users' own modules, which get nodes too."""

    def __init__(self, added: Iterable[str] = ()) -> None:
        own = [name for name in dict.fromkeys(added) if name not in MODULES]
        builder: StateGraph[Thinking, Any, Any, Any] = StateGraph(Thinking)
        choose: Any = untraced(_next, name="next")
        builder.add_conditional_edges(START, choose, [*MODULES, *own, LAST_NODE])
        for name in (*MODULES, *own):
            later = MODULES[MODULES.index(name) + 1 :] if name in MODULES else MODULES
            builder.add_node(name, _node(name))
            builder.add_conditional_edges(name, choose, [*later, *(n for n in own if n != name), LAST_NODE])
        builder.add_node(LAST_NODE, _node(LAST_NODE))
        builder.add_edge(LAST_NODE, END)
        self.graph = builder.compile(name="agent")
        # A turn is replayed from the journal and needs no checkpoints, but LangGraph draws only subgraphs
        # that take them.
        self._running = builder.compile(name="agent", checkpointer=False)

    async def answer(
        self, turn: Turn, store: Store, custom: Mapping[str, Module]
    ) -> tuple[Answer, dict[str, str]]:
        """The seat's answer, and the private notes that led to it."""
        desk = Desk(turn, store, dict(turn.mind))
        if desk.spec.agent == "baseline":
            return await answer_as_baseline(desk), desk.notes
        return await within_context(
            desk, partial(self._take_turn, {**BUILT_IN, LAST_NODE: _answer, **custom})
        )

    async def _take_turn(self, modules: Mapping[str, Module], desk: Desk) -> tuple[Answer, dict[str, str]]:
        start = Thinking(remaining=[*desk.spec.order(), LAST_NODE], notes={}, mind=desk.mind, answer=None)
        end = await self._running.ainvoke(
            start, {"recursion_limit": len(modules) + 2}, context=_Context(desk, modules)
        )
        answer: Answer = replace(end["answer"], mind=end["mind"])
        if note := overflow_note(desk):
            for attempt in answer.attempts:
                attempt["note"] = f"{note} {attempt.get('note', '')}".strip()
        return answer, end["notes"]


def _next(state: Thinking) -> str:
    return state["remaining"][0]


async def _answer(desk: Desk) -> Answer:
    """Give the modules' answer, or ask the model plainly if there is none."""
    answer = desk.answer or await desk.decide(desk.turn.text)
    if answer.status == "valid" and not desk.turn.question.allows(answer.value):
        problem = f"A module answered {answer.value!r}, which the ask does not allow."
        raise StudyError(Mistake(problem, ("seats", desk.turn.seat["group"], "custom")))
    return answer


def _node(name: str) -> Any:
    async def run(state: Thinking, runtime: Runtime[_Context]) -> dict[str, Any]:
        context, notes = runtime.context, state["notes"]
        desk = replace(
            context.desk.at(name), mind=dict(state["mind"]), notes=dict(notes), answer=state["answer"]
        )
        module = context.modules[name]
        made = await (
            module(desk) if module in (BUILT_IN.get(name), _answer) else _custom(name, module, desk)
        )
        update: dict[str, Any] = {"remaining": state["remaining"][1:], "mind": desk.mind}
        if isinstance(made, Answer):
            return update | {"answer": made}
        return update if made is None else update | {"notes": notes | {name: made}}

    return untraced(None, run, name=name)


async def _custom(name: str, module: Module, desk: Desk) -> str | Answer | None:
    key = ("seats", desk.turn.seat["group"], "custom", name)
    try:
        made = await asyncio.to_thread(module, desk)
        made = await made if inspect.isawaitable(made) else made
    except (InputError, Stopped, TrialError):
        raise
    except Exception as error:
        raise StudyError(Mistake(f"The module failed: {type(error).__name__}: {error}", key)) from error
    if not isinstance(made, str | Answer | None):
        raise StudyError(Mistake(f"The module returned {made!r}.", key, "Return text, an Answer or None."))
    return made
