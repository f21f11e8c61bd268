"""The steps that call no player: `tell`, `set`, `record` and `topology`."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field

from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.spec import Name, Words
from aschlab.core.templates import names_used
from aschlab.core.templates.gaps import NOT_GIVEN, Doubt, watching
from aschlab.games.moves import Tell
from aschlab.graphs.moves import Assign, Moves, Record, Rewire, Say
from aschlab.graphs.scope import Scope
from aschlab.graphs.showing import Images, pictures_for
from aschlab.graphs.spec import Seats
from aschlab.graphs.state import Recorded
from aschlab.graphs.steps.base import Step
from aschlab.graphs.topology import neighbors_in


class TellStep(Step):
    tell: Words
    """Text for seats to hear, whatever the topology."""
    to: Seats | None = None
    """Default: everyone."""
    speaker: Seats | None = Field(None, alias="from")
    """A seat whose own words these are."""
    image: Images = None
    """A picture to show with the text, or a list of them."""

    binds: ClassVar = {"tell": ["seat"], "image": ["seat"], "when": ["seat"]}
    seat_keys = ("to", "from")

    def title(self) -> str:
        return f"tell {self.to or 'everyone'}"

    def moves(self, scope: Scope, key: Key) -> Moves:
        to = scope.present if self.to is None else scope.seats_in(self.to, (*key, "to"))
        texts = scope.texts_for(self.among(scope, to, key), self.tell, (*key, "tell"))
        images = pictures_for(scope, list(texts), self.image, (*key, "image"))
        if self.speaker is None:
            yield Tell(texts, images=images)
        elif len(speakers := scope.seats_in(self.speaker, (*key, "from"))) == 1:
            yield Say(speakers[0], texts, images)
        else:
            problem = f"Words have one speaker, and this names {len(speakers)} who are present."
            raise StudyError(Mistake(problem, (*key, "from")))


class ForSeats(Step):
    seats: Seats | None = Field(None, alias="for")
    """Works the values out for each of these seats."""

    seat_keys = ("for",)

    def names_in(self, part: str) -> Sequence[str]:
        return ["seat"] if part != "for" and self.seats is not None else []

    def script(self, scope: Scope, key: Key) -> Moves:
        return self.moves(scope, key)

    def conditions(self, scope: Scope, key: Key) -> Iterator[tuple[str, bool, set[Doubt]]]:
        """Each seat, or "", with whether `when` holds, and the doubts about the answers that decided it."""
        around = (scope.state["doubts"].get(name) for name in scope.study.steering.get(dotted(key), ()))
        steered: set[Doubt] = {"derived"} if any(around) else set()
        steered |= {scope.actor["doubt"]} if scope.actor and scope.actor["doubt"] else set()
        each = self.seats is not None and scope.speaks_of_seat(self.when)
        with watching() as shared:
            holds = each or scope.holds(self.when, (*key, "when"))
        if not holds and not shared:
            return
        for seat in [""] if self.seats is None else scope.seats_in(self.seats, (*key, "for")):
            with watching() as own:
                holds = scope.holds(self.when, (*key, "when"), **_of(seat)) if each else holds
            yield seat, holds, steered | shared | own


class SetStep(ForSeats):
    set: dict[Name, Any]
    """Works out all its values, then assigns them. With `for`, each is stored as name[seat]."""

    def by_seat(self) -> list[str]:
        return [] if self.seats is None else list(self.set)

    def title(self) -> str:
        return f"set {', '.join(self.set)}"

    def defines(self) -> dict[str, Key]:
        return {name: ("set", name) for name in self.set}

    def mistakes(self) -> Iterator[Mistake]:
        for name, value in self.set.items():
            for other in sorted(names_used(value) & self.set.keys() - {name}):
                problem = f"This would read `{other}` as it was before this step, which sets it too."
                yield Mistake(
                    problem, ("set", name), "Give each its own `set` step, in the order that you mean."
                )

    def moves(self, scope: Scope, key: Key) -> Moves:
        values: dict[str, Any] = {}
        doubts: dict[str, dict[str, Doubt]] = {}
        conditions = list(self.conditions(scope, key))
        for name, written in self.set.items() if conditions else ():
            own, doubted = dict[str, Any](), dict(scope.state["doubts"].get(name, {}))
            for seat, holds, steered in conditions:
                read: set[Doubt] = set()
                if holds:
                    with watching() as read:
                        own[seat] = scope.render(written, (*key, "set", name), **_of(seat))
                    doubted = doubted if seat else {}
                    doubted.pop(seat, None)
                # A value computed from a fallback alone is missing, except in a running total.
                is_lost = "fallback" in read and name not in names_used(written)
                doubted |= {seat: "fallback" if is_lost else "derived"} if read or steered else {}
            if self.seats is not None:
                values[name] = _by_seat(scope, name, key) | own
            elif own or name in scope.state["values"]:
                values[name] = own[""] if own else scope.state["values"][name]
            doubts[name] = doubted
        if values:
            yield Assign(values, doubts)


class RecordStep(ForSeats):
    record: dict[Name, Any] = Field(min_length=1)
    """Writes one row of each of these measures, with the present loop names, and with `for` each seat."""

    def title(self) -> str:
        return f"record {', '.join(self.record)}"

    def records(self) -> list[str]:
        return list(self.record)

    def moves(self, scope: Scope, key: Key) -> Moves:
        conditions, rows = list(self.conditions(scope, key)), []
        for name, written in self.record.items():
            for seat, holds, steered in conditions:
                with watching() as read:
                    value = scope.measure(written, (*key, "record", name), **_of(seat)) if holds else None
                whose = seat or (scope.actor["seat"] if scope.actor else None)
                columns = {"seat": whose, **scope.loop_names}
                columns |= scope.role_of(whose) if scope.place.game else {}
                value = None if "fallback" in read | steered else value
                if holds or steered & NOT_GIVEN:  # then the row is lost, and not left out by design
                    rows.append(
                        Recorded(measure=name, columns=columns, value=value, doubted=bool(read | steered))
                    )
        if rows:
            yield Record(rows)


def _of(seat: str) -> dict[str, Any]:
    return {"seat": seat, "apart": seat} if seat else {}


def _by_seat(scope: Scope, name: str, key: Key) -> dict[str, Any]:
    if not isinstance(old := scope.state["values"].get(name, {}), dict):
        problem = f"{name} holds {old!r}, and not a value for each seat."
        raise StudyError(Mistake(problem, (*key, "set", name), "Give its first `set` a `for` too."))
    return old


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
