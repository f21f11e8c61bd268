"""Turns a function of a `Node` into a LangGraph node that serves both `invoke` and `ainvoke`."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.graph import StateGraph
from langgraph.runtime import Runtime

from aschlab.agents.human import follow
from aschlab.core.answers import met_people
from aschlab.core.errors import StudyError, TrialError
from aschlab.core.events import Event
from aschlab.core.langgraph_compat import untraced
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.node import Node
from aschlab.graphs.scope import Scope
from aschlab.graphs.services import RunServices
from aschlab.graphs.standalone_services import services_for, wait_for
from aschlab.graphs.state import LEARN, MEASURE, TrialState, changed_by

Builder = StateGraph[TrialState, Any, Any, Any]
Work = Callable[[Node], Awaitable[None]]
NodeFunction = Callable[[TrialState, Runtime[Any]], Awaitable[dict[str, Any]]]


def make_node(study: CompiledStudy, step: str, work: Work, *, draws: Runnable[Any, Any] | None = None) -> Any:
    """Make a node that does nothing once its trial is invalid, but measure what people played.

    `step` keys the node's calls. `draws` is a subgraph that the work calls, to be drawn inside the node.
    """
    return sync_and_async(_node_function(study, step, work), draws)


def shared_node(study: CompiledStudy, works: Mapping[str, Work]) -> Any:
    """Make one node that does what the nodes of these steps would do in turn."""
    functions = [_node_function(study, step, work) for step, work in works.items()]

    async def run(state: Any, runtime: Runtime[Any]) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        for function in functions:
            update = await function(state, runtime)
            state, changes = state | changed_by(update, state), changes | changed_by(update, changes)
        return changes

    return sync_and_async(run)


def _node_function(study: CompiledStudy, step: str, work: Work) -> NodeFunction:
    async def run(state: TrialState, runtime: Runtime[Any]) -> dict[str, Any]:
        if state["status"] == "invalid" and not (step == MEASURE and met_people(state["answers"])):
            return {}
        node = Node(study, await services(state, runtime), state, step)
        if room := node.services.room:
            room.follow(node)
        try:
            await work(node)
        except TrialError as error:
            node.change(status="invalid", error=str(error), cause=error.cause)
        except StudyError as error:
            if not (seat := _skipped_person(node.state)):
                raise
            # A study written for models may not handle a person's missing answer.
            node.change(
                status="invalid", error=f"It cannot go on without {seat}'s answer. {error}", cause="other"
            )
        if room:
            room.follow(node)
        elif ("events" in node.update or step == MEASURE) and node.group is None:
            await follow(
                node.services.gateway, state["trial"]["id"], node.game_in_view, partial(news_for, node)
            )
        return node.update

    return run


def news_for(scope: Scope, seat: str) -> list[Event] | None:
    """What a person sees between asks. With a `view` that is nothing new until the end, as for a model."""
    return None if scope.has_view(seat) and scope.place.step not in (LEARN, MEASURE) else scope.in_view(seat)


def _skipped_person(state: TrialState) -> str | None:
    """A person's seat whose answer was skipped. A group's state has only its own `answers`."""
    skipped = [seat for seats in state.get("skipped", {}).values() for seat in seats]
    skipped += [one["seat"] for one in state.get("answers", ()) if one.get("note") == "skipped"]
    people = {seat["id"] for seat in state.get("seats", {}).values() if seat["player"] == "human"}
    return next((seat for seat in skipped if seat in people), None)


async def services(state: TrialState, runtime: Runtime[Any]) -> RunServices:
    context = runtime.context
    return context if isinstance(context, RunServices) else await services_for(state["invocation"])


def sync_and_async(run: NodeFunction, draws: Runnable[Any, Any] | None = None) -> Any:
    def run_blocking(state: TrialState, runtime: Runtime[Any]) -> dict[str, Any]:
        _ = draws  # LangGraph looks for subgraphs among the values that this function closes over
        return wait_for(run(state, runtime))

    return untraced(run_blocking, run)


def router(choose: Callable[[TrialState], str]) -> Any:
    """A conditional edge that runs in place. A bare function would cost a hop to a thread."""
    # Without the partial, LangGraph would take the type hint of `choose` for the schema of the next node.
    return untraced(partial(choose), name="next")
