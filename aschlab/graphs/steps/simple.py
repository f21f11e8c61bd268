"""The steps that call no player: `tell`, `set` and `topology`."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field

from aschlab.core.errors import Key, Mistake, StudyError
from aschlab.core.spec import Name, Words
from aschlab.games.moves import Tell
from aschlab.graphs.moves import Assign, Moves, Rewire
from aschlab.graphs.scope import Scope
from aschlab.graphs.spec import Seats
from aschlab.graphs.steps.base import Step
from aschlab.graphs.topology import neighbors_in


class TellStep(Step):
    tell: Words
    """Text for seats to hear, whatever the topology."""
    to: Seats | None = None
    """Default: everyone."""

    binds: ClassVar = {"tell": ["seat"]}
    seat_keys = ("to",)

    def title(self) -> str:
        return f"tell {self.to or 'everyone'}"

    def moves(self, scope: Scope, key: Key) -> Moves:
        to = scope.present if self.to is None else scope.seats_in(self.to, (*key, "to"))
        yield Tell(scope.texts_for(to, self.tell, (*key, "tell")))


class SetStep(Step):
    set: dict[Name, Any]
    """Works out all its values, then assigns them."""
    seats: Seats | None = Field(None, alias="for")
    """Works them out for each of these seats, and stores them under name[seat]."""

    seat_keys = ("for",)

    def names_in(self, part: str) -> Sequence[str]:
        return ["seat"] if part == "set" and self.seats is not None else []

    def by_seat(self) -> list[str]:
        return [] if self.seats is None else list(self.set)

    def title(self) -> str:
        return f"set {', '.join(self.set)}"

    def defines(self) -> dict[str, Key]:
        return {name: ("set", name) for name in self.set}

    def moves(self, scope: Scope, key: Key) -> Moves:
        if self.seats is None:
            yield Assign(scope.render(self.set, (*key, "set")))
            return
        seats, old = scope.seats_in(self.seats, (*key, "for")), scope.state["values"]
        if plain := [name for name in self.set if not isinstance(old.get(name, {}), dict)]:
            problem = f"{plain[0]} holds {old[plain[0]]!r}, and not a value for each seat."
            raise StudyError(Mistake(problem, (*key, "set", plain[0]), "Give its first `set` a `for` too."))
        new = {seat: scope.render(self.set, (*key, "set"), apart=seat, seat=seat) for seat in seats}
        yield Assign(
            {name: old.get(name, {}) | {seat: new[seat][name] for seat in seats} for name in self.set}
        )


class TopologyStep(Step):
    topology: Annotated[Any, Field(json_schema_extra={"type": ["object", "string"]})]
    """The network from here on, in any form that the study's own `topology` takes."""

    def title(self) -> str:
        return "topology"

    def moves(self, scope: Scope, key: Key) -> Moves:
        key = (*key, "topology")
        if scope.group is not None:
            raise StudyError(
                Mistake("One group cannot change the network.", key, "Move this after the groups.")
            )
        yield Rewire(neighbors_in(scope.render(self.topology, key), list(scope.state["seats"]), scope, key))
