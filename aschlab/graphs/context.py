"""What stays the same in every trial of a study, and the services that a run lends to its graph."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aschlab.agents.spec import SeatSpec
from aschlab.core.errors import Key
from aschlab.core.journal import Journal
from aschlab.graphs.spec import Step
from aschlab.graphs.state import Trial, TrialState
from aschlab.memory import Store
from aschlab.models.gateway import ModelGateway
from aschlab.models.spec import ModelSpec


@dataclass(frozen=True, eq=False)
class CompiledStudy:
    seats: Mapping[str, SeatSpec]
    topology: Any
    values: Mapping[str, Any]
    steps: list[Step]
    game: Any  # the `game` mapping as written, or None
    prompts: Mapping[str, str]
    reader: str | None
    library: Mapping[str, Any]  # `data` and the study's functions, by name
    trial_for: Callable[[TrialState], Trial]  # from the graph's input
    models_for: Callable[[TrialState], Mapping[str, ModelSpec]]
    code: Callable[[str], Any]  # "module:name" -> the user's object, looked for beside the study first
    path: Callable[[Key, str], Path]  # a path as written at that key of the study -> where it is
    networks: Mapping[tuple[str, bool], Any]  # (file as written, directed) -> its networkx graph


@dataclass(frozen=True)
class Services:
    """Reached through LangGraph's runtime context, since none of it can be checkpointed."""

    gateway: ModelGateway
    journal: Journal
    store: Store
    dry_run: bool = False  # nobody is asked, and a series is cut short
