"""Serves graphs to LangGraph Studio with LangGraph's development server."""

import os
import socket
import sys
from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langsmith.utils import tracing_is_enabled
from pydantic import BaseModel, Field

from aschlab.core.errors import InputError
from aschlab.core.langgraph_compat import nodes_of
from aschlab.lab.study import Study
from aschlab.runner.trials import Graph
from aschlab.study.loading import load_blueprint

AnyGraph = CompiledStateGraph[Any, Any, Any, Any]

HOST = "127.0.0.1"  # the server asks for no password, and its runs spend the user's keys

_MODULE = "aschlab_served"
_QUIET = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}


class Message(BaseModel):
    """What the single agent is told and asked."""

    heard: list[str] = Field(["Ana: I think that we should take the train."], description="News, in order.")
    text: str = Field("How should we travel?", description="What the agent is asked.")
    choice: list[str] = Field(["by train", "by car"], description="The options. Empty for free text.")
    model: str = Field("", description="A spec such as `random`, in place of the agent's own model.")


def for_studio(study: Study) -> Graph:
    """Give a study's graph, with a series cut to one game unless the user has set its length."""
    source = study.blueprint.source
    if study.blueprint.spec.game and "game.series" not in source.settings:
        study = Study(load_blueprint(replace(source, settings={**source.settings, "game.series": 1})))
    return study.graph()


def with_form(agent: AnyGraph) -> AnyGraph:
    """The single agent, with a form that leaves its outputs out."""
    schema = agent.builder.state_schema
    builder: StateGraph[Any, Any, Any, Any] = StateGraph(schema, input_schema=Message)
    [(name, node)] = nodes_of(agent.builder).items()
    builder.add_node(name, node, input_schema=schema)
    builder.add_edge(START, name)
    return builder.compile(name=agent.name)


def require_server() -> None:
    if find_spec("langgraph_api") is None or find_spec("langgraph_runtime_inmem") is None:
        raise InputError(
            "Studio needs LangGraph's development server, which is aschlab's `studio` extra. "
            'Install it with: pip install "langgraph-cli[inmem]"'
        )


def serve(graphs: Mapping[str, AnyGraph], port: int, *, browser: bool) -> None:
    """Serve until interrupted. The server keeps its threads in .langgraph_api, in the working folder."""
    from langgraph_api.cli import run_server

    from aschlab.studio import origins

    # The server takes only names to import, so the graphs are put in a module made for them.
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    vars(module).update({f"graph_{number}": graph for number, graph in enumerate(graphs.values())})
    os.environ.update(_QUIET, CORS_ALLOW_ORIGINS=",".join(origins.allowed_origins()))
    if not tracing_is_enabled():  # with a key, the server would trace and report its use unasked
        os.environ.update(LANGSMITH_TRACING="false", LANGSMITH_API_KEY="", LANGCHAIN_API_KEY="")
    os.environ.setdefault("LOG_LEVEL", "WARNING")
    run_server(
        HOST,
        port,
        graphs={name: f"{_MODULE}:graph_{number}" for number, name in enumerate(graphs)},
        open_browser=browser,
        http={"app": f"{origins.__name__}:app"},
    )


def free_port(wanted: int) -> int:
    """The port itself, or for 0 one that the system picks."""
    try:
        with socket.create_server((HOST, wanted)) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        raise InputError(
            f"Port {wanted} cannot be used: {error.strerror}. Choose another with --port."
        ) from None
