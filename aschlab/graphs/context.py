"""What stays the same in every trial of a study, and the services that a run lends to its graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from aschlab.agents.human.browser import Browsers
from aschlab.agents.spec import SeatSpec
from aschlab.agents.turn import Answer, Turn
from aschlab.core.journal import Journal
from aschlab.memory import Store
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.roster import Roster

if TYPE_CHECKING:
    from aschlab.graphs.node_context import NodeContext
    from aschlab.graphs.steps import Step


@dataclass(frozen=True, eq=False)
class CompiledStudy:
    seats: Mapping[str, SeatSpec]
    variants: Sequence[tuple[str, SeatSpec]]  # each seat's key and spec, for each level that gives one
    topology: Any
    values: Mapping[str, Any]
    steps: Sequence["Step"]
    game: Any  # the `game` mapping as written, or None
    prompts: Mapping[str, str]
    reader: str | None
    language: str
    library: Mapping[str, Any]  # `data` and the study's functions, by name
    models: Roster
    objects: Mapping[str, Any]  # module:name -> the user's rules, agent or module
    run_folders: Mapping[str, list[Path]]  # a seat's key -> the folders that its `learning.start` may be in
    networks: Mapping[tuple[str, bool], Any]  # (file as written, directed) -> its networkx graph
    people: Sequence[str] = ()  # the seats, groups and roles that `--people` gave to people

    def user_object(self, written: Any) -> Any:
        """The object that a study names as module:name, or that a script passed in itself."""
        return self.objects[written] if isinstance(written, str) else written


class Room(Browsers, Protocol):
    """The people who follow one trial in their browsers."""

    is_last: bool  # they play no trial after this one

    def follow(self, node: "NodeContext") -> None:
        """Show each of them what their seat has heard so far."""

    async def pace(self, node: "NodeContext", turns: list[Turn], answers: list[Answer]) -> None:
        """Hold these answers back until a person could have given them."""


@dataclass(frozen=True)
class RunServices:
    """What a run lends to its graph through LangGraph's runtime context. None can be checkpointed."""

    gateway: ModelGateway
    journal: Journal
    store: Store
    dry_run: bool = False  # nobody is asked, and a series is cut short
    # In a dry run for the most calls: no `until` ends a loop, and each notes its passes per pass played
    endless: dict[str, float] | None = None
    most_passes: int = 100  # of a loop with `until`, in a dry run
    room: Room | None = None
