"""What a run lends to its graphs: the gateway, the journal, the store and people's browsers."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Protocol

from aschlab.agents.human.browser import Browsers
from aschlab.agents.turn import Answer, Turn
from aschlab.core.journal import Journal
from aschlab.games.moves import Ask
from aschlab.graphs.placebo_players import Placebo
from aschlab.graphs.scope import Scope
from aschlab.graphs.short_loops import ShortLoops
from aschlab.memory import Store
from aschlab.models.gateway.gateway import ModelGateway


class Room(Browsers, Protocol):
    """The people who follow one trial in their browsers."""

    is_last: bool  # they play no trial after this one

    def follow(self, scope: Scope) -> None:
        """Show each of them what their seat has heard so far."""

    async def pace(self, scope: Scope, turns: list[Turn], answers: list[Answer]) -> None:
        """Hold these answers back until a person could have given them."""


class Moves(Protocol):
    """The script of a play-through."""

    def deal(self, cast: list[str]) -> list[str] | None:
        """The roles in the seats' order, if they are not dealt by lot."""

    def answer(self, scope: Scope, turn: Turn, ask: Ask) -> Any: ...


@dataclass(frozen=True)
class RunServices:
    """What a run lends to its graph through LangGraph's runtime context. None can be checkpointed."""

    gateway: ModelGateway
    journal: Journal
    store: Store
    dry_run: bool = False  # nobody is asked, and a series is cut short
    short_loops: ShortLoops | None = None
    moves: Moves | None = None
    room: Room | None = None
    absent: Collection[tuple[str, str]] = ()  # in a rehearsal: each step and seat with no answer
    placebo: Placebo | None = None  # answers in place of every model and person, and nobody learns
