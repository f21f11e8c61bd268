"""One graph per study: set up the trial, take the steps or play the game, then measure."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from aschlab.agents.tools.toolbox import close_tools
from aschlab.core.chance import fingerprint
from aschlab.core.errors import dotted
from aschlab.core.spec import copied
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.dealing import open_table, seat_game
from aschlab.graphs.games import game_of
from aschlab.graphs.node import Node
from aschlab.graphs.node_functions import Builder, Work, make_node, services, shared_node, sync_and_async
from aschlab.graphs.phases import add_game
from aschlab.graphs.seating import cast, note_choosers
from aschlab.graphs.services import RunServices
from aschlab.graphs.state import APPENDED, Trial, TrialState, WholeState
from aschlab.graphs.steps import PlayStep, Step, add_steps

SET_UP = "set up"


def past_of(branch: str, labels: Mapping[str, Any], item: str, repetition: int) -> str:
    """An id that the trials share which differ only in the factor of a `branch` step."""
    return fingerprint({name: label for name, label in labels.items() if name != branch}, item, repetition)


def set_up(study: CompiledStudy, services: RunServices, trial: Trial, invocation: str = "") -> TrialState:
    """The state at which a trial's steps begin."""
    start = TrialState(
        trial=trial, invocation=invocation, status="running", error=None, cause=None, lottery=None,
        seats={}, names={}, about={}, groups={}, neighbors={}, values={}, skipped={}, minds={}, table={},
        measures={}, events=[], answers=[], saved=[], replaced=[], rewired=[], loops=[], games=[], rows=[],
        judged=[], recorded=[], doubts={}, doubted=[], entered=False, steps_taken=0, own_orders=False,
        leaving=None, out=[], forgot={},
        past=study.branch and past_of(study.branch, trial["labels"], trial["item_id"], trial["repetition"]),
    )  # fmt: skip
    node = Node(study, services, start, SET_UP)
    for name, value in study.values.items():
        node.assign({name: node.render(value, ("values", name))})
    if study.game:
        open_table(node, game := game_of(study))
    if study.is_dealt:
        seat_game(node, game, 1)
    else:
        cast(node)
        note_choosers(node)
    return node.state


def build_trial(
    study: CompiledStudy,
    steps: Sequence[Step],
    closing: Mapping[str, Work],
    *,
    trial_for: Callable[[TrialState], Trial] | None = None,
    form: type[Any] | None = None,
    play: bool = True,
) -> Builder:
    """Build a trial's graph: its steps and its game, unless `play` is off, and then the `closing` nodes.

    With `trial_for`, which finds the trial that an input names, the graph sets itself up, and `form` is its
    input schema. Without it, the input is what `set_up` gives. The state is then kept in one channel, and
    the closing nodes share one with the last step, which costs less CPU.
    """
    schema: Any = TrialState if trial_for else WholeState
    builder: Builder = StateGraph(schema, input_schema=form)
    first, steps = next(iter(closing)), list(steps if play else ())
    if trial_for:
        builder.add_node(SET_UP, sync_and_async(partial(_begin, study, trial_for)), input_schema=TrialState)
        builder.add_edge(START, SET_UP)
        nodes = {name: make_node(study, name, work) for name, work in closing.items()}
        if any(seat.tools for _, seat in study.variants):
            nodes["close tools"] = sync_and_async(_close_tools)
    else:
        if steps and not steps[-1].inner() and not isinstance(steps[-1], PlayStep):
            key = ("steps", len(steps) - 1)
            closing = {dotted(key): partial(steps.pop().run, key), **closing}
        nodes = {first: shared_node(study, closing)}
    if play and study.game:
        at = next((n for n, step in enumerate(steps) if isinstance(step, PlayStep)), 0)
        first = add_game(builder, study, add_steps(builder, study, steps[at + 1 :], first, start=at + 1))
        steps = steps[:at]
    first = add_steps(builder, study, steps, first)
    builder.add_edge(SET_UP if trial_for else START, first)
    for name, following in pairwise([*nodes, END]):
        builder.add_node(name, nodes[name])
        builder.add_edge(name, following)
    return builder


async def _begin(
    study: CompiledStudy, trial_for: Callable[[TrialState], Trial], state: TrialState, runtime: Runtime[Any]
) -> dict[str, Any]:
    invocation = uuid.uuid4().hex
    trial = copied(trial_for(state))  # the caller may change what it gets back
    start = dict(set_up(study, await services({"invocation": invocation}, runtime), trial, invocation))
    # A thread that is run again must not start from the events of its last trial.
    return start | {key: Overwrite([]) for key in APPENDED if state.get(key)}


async def _close_tools(state: TrialState, runtime: Runtime[Any]) -> dict[str, Any]:
    await close_tools((await services(state, runtime)).journal, state["trial"]["id"])
    return {}
