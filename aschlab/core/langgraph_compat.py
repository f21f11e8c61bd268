"""The only module that uses LangGraph's private names. Check it before allowing a new minor version."""

from collections.abc import Callable
from typing import Any

from langchain_core.runnables.config import var_child_runnable_config
from langgraph._internal._runnable import RunnableCallable
from langgraph.graph import StateGraph


def untraced(
    blocking: Callable[..., Any] | None, awaited: Callable[..., Any] | None = None, name: str | None = None
) -> Any:
    """Wrap a node or an edge's function so that it runs in place, with no callbacks and no thread."""
    return RunnableCallable(blocking, awaited, name=name, trace=False)


def hide_checkpointer() -> None:
    """Keep the caller's checkpointer from the subgraphs that the present task invokes."""
    if config := var_child_runnable_config.get():
        inner = config.get("configurable", {}) | {"__pregel_checkpointer": None}
        var_child_runnable_config.set(config | {"configurable": inner})


def nodes_of(builder: StateGraph[Any, Any, Any, Any]) -> dict[str, Any]:
    """A graph's nodes by name, in a form that another graph can add."""
    return {name: node.runnable for name, node in builder.nodes.items()}
