"""One graph per study: set up the trial, take the steps or play the game, then measure."""

import uuid
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from aschlab.graphs.context import CompiledStudy, Services
from aschlab.graphs.games import add_game
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.nodes import Builder, Work, both_ways, make_node, services
from aschlab.graphs.seating import cast
from aschlab.graphs.state import APPENDED, TrialState, WholeState
from aschlab.graphs.steps import add_steps

SET_UP = "set up"


def set_up(study: CompiledStudy, services: Services, given: TrialState, invocation: str = "") -> TrialState:
    """The state at which the steps begin, for the trial that a graph's input names."""
    start = TrialState(
        trial=study.trial_for(given),
        invocation=invocation,
        status="running",
        error=None,
        lottery=None,
        **{key: {} for key in ("seats", "groups", "neighbors", "values", "skipped")},  # type: ignore[typeddict-item]
        **{key: {} for key in ("minds", "table", "measures")},
        **{key: [] for key in ("loops", "games", "rows", "judged")},
    )
    node = NodeContext(study, services, start, SET_UP)
    for name, value in study.values.items():
        node.assign({name: node.render(value, ("values", name))})
    if study.game is None:
        cast(node)
    return node.state


def build_trial(study: CompiledStudy, closing: Mapping[str, Work], form: type[Any] | None = None) -> Builder:
    """`closing` names the nodes that follow the steps. `form` is the input schema that Studio shows."""
    builder: Builder = StateGraph(TrialState, input_schema=form)

    async def begin(state: TrialState, runtime: Runtime[Any]) -> dict[str, Any]:
        invocation = uuid.uuid4().hex
        start = set_up(study, await services({"invocation": invocation}, runtime), state, invocation)
        # A thread that is run again must not start from the events of its last trial.
        return {**start, **{key: Overwrite([]) for key in APPENDED if state.get(key)}}

    builder.add_node(SET_UP, both_ways(begin), input_schema=TrialState)
    builder.add_edge(START, SET_UP)
    builder.add_edge(SET_UP, _add_play(builder, study, closing))
    return builder


def build_lean(study: CompiledStudy, closing: Mapping[str, Work]) -> Builder:
    """The same nodes for a run, at less CPU: its input is what `set_up` gives, kept in one channel."""
    schema: Any = WholeState
    builder: Builder = StateGraph(schema)
    builder.add_edge(START, _add_play(builder, study, closing))
    return builder


def _add_play(builder: Builder, study: CompiledStudy, closing: Mapping[str, Work]) -> str:
    then = next(iter(closing))
    first = add_game(builder, study, then) if study.game else add_steps(builder, study, study.steps, then)
    add_closing(builder, study, closing, END)
    return first


def add_closing(builder: Builder, study: CompiledStudy, closing: Mapping[str, Work], then: str) -> str:
    names = [*closing, then]
    for name, following in pairwise(names):
        builder.add_node(name, make_node(study, name, closing[name]))
        builder.add_edge(name, following)
    return names[0]
