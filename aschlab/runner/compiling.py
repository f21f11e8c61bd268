"""A blueprint as LangGraph graphs: the whole trial, and its closing nodes alone."""

from functools import partial
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from pydantic import BaseModel, Field, create_model

from aschlab.evaluation.measures.evaluate import take_measures
from aschlab.evaluation.measures.probe import ask_probe
from aschlab.graphs.nodes import Builder, Work
from aschlab.graphs.state import TrialState
from aschlab.graphs.steps import MOST_STEPS
from aschlab.graphs.trial import add_closing, build_lean, build_trial
from aschlab.study.loading import Blueprint

Graph = CompiledStateGraph[TrialState, Any, Any, Any]

MEASURE, PROBE = "measure", "probe"

_MOST_CHOICES = 200  # more make a form's menu useless


def trial_graph(blueprint: Blueprint, checkpointer: Any = None) -> Graph:
    builder = build_trial(blueprint.compiled, _closing(blueprint), _form(blueprint))
    graph = builder.compile(checkpointer, name=blueprint.spec.name)
    return graph.with_config(recursion_limit=MOST_STEPS)


def run_graph(blueprint: Blueprint) -> Graph:
    """With no checkpointer, not even that of a user's graph whose node calls `arun`."""
    graph = build_lean(blueprint.compiled, _closing(blueprint)).compile(False, name=blueprint.spec.name)
    return graph.with_config(recursion_limit=MOST_STEPS)


def closing_graph(blueprint: Blueprint) -> Graph:
    """Measures a trial that was played before."""
    builder: Builder = StateGraph(TrialState)
    builder.add_edge(START, add_closing(builder, blueprint.compiled, _closing(blueprint), END))
    return builder.compile()


def _closing(blueprint: Blueprint) -> dict[str, Work]:
    spec = blueprint.spec
    closing: dict[str, Work] = {MEASURE: partial(take_measures, spec.measures)}
    return closing | ({PROBE: partial(ask_probe, spec.probe)} if spec.probe else {})


def _form(blueprint: Blueprint) -> type[BaseModel]:
    """The input form that Studio shows. Its defaults are the first trial."""
    design = blueprint.design

    def one_of(values: list[Any], first: Any, **named: Any) -> tuple[Any, Any]:
        kind = Literal[tuple(values)] if len(values) <= _MOST_CHOICES else str
        return kind, Field(first, **named)

    # By alias, since a factor may be named `model_size` or `copy`, which pydantic keeps for itself.
    fields: dict[str, Any] = {
        f"factor_{n}": one_of(labels, design.cells[0].labels[name], alias=name, title=name)
        for n, (name, labels) in enumerate(design.factors.items())
    }
    return create_model(
        "Trial",
        levels=(create_model("Levels", **fields), Field(design.cells[0].labels)),
        item=one_of(list(design.items), next(iter(design.items))),
        repetition=(int, Field(1, ge=1)),
        model=(str, Field("", description="Replaces the model named subject. `random` replaces them all.")),
        seed=(int, design.seed),
    )
