"""The only module that uses LangGraph's private names. Check it before allowing a new minor version."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.runnables.config import var_child_runnable_config
from langgraph._internal._runnable import RunnableCallable
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph


def untraced(
    blocking: Callable[..., Any] | None, awaited: Callable[..., Any] | None = None, name: str | None = None
) -> Any:
    """Wrap a node or an edge's function so that it runs in place, with no callbacks and no thread."""
    return RunnableCallable(blocking, awaited, name=name, trace=False)


def direct_entry(graph: CompiledStateGraph[Any, Any, Any, Any]) -> Callable[[Any, Any], Awaitable[Any]]:
    """Give a function of a state and a context that runs a graph whose state is one channel.

    It starts at the first node. LangGraph would spend a whole step on copying the input to that channel.
    """
    [trigger] = (f"branch:to:{end}" for start, end in graph.builder.edges if start == START)
    direct = graph.copy({"input_channels": ["__root__", trigger]})

    async def run(state: Any, context: Any) -> Any:
        return (await direct.ainvoke({"__root__": state, trigger: None}, context=context, version="v2")).value

    return run


def hide_checkpointer() -> None:
    """Keep the caller's checkpointer from the subgraphs that the present task invokes."""
    if config := var_child_runnable_config.get():
        inner = config.get("configurable", {}) | {"__pregel_checkpointer": None}
        var_child_runnable_config.set(config | {"configurable": inner})


def nodes_of(builder: StateGraph[Any, Any, Any, Any]) -> dict[str, Any]:
    """A graph's nodes by name, in a form that another graph can add."""
    return {name: node.runnable for name, node in builder.nodes.items()}
