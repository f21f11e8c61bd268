"""Gives a node its trial: reads the state, renders the study's values and gathers what changes."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property, partial
from itertools import chain
from typing import Any, Literal

from aschlab.agents.prompting.prompts import Prompts
from aschlab.agents.spec import SeatSpec
from aschlab.agents.turn import Seat
from aschlab.core.chance import rng_from
from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.core.events import Event, EventKind, EventPlace, Hearing, make_event
from aschlab.core.journal import CallKey
from aschlab.core.templates import as_boolean, as_text, render
from aschlab.core.templates.latin import latin
from aschlab.core.templates.sandbox import Missing, WithGaps
from aschlab.core.templates.text_guards import IS_REPLY
from aschlab.graphs.context import CompiledStudy, RunServices
from aschlab.graphs.history import replaced_by
from aschlab.graphs.seat_templates import seat_given_by
from aschlab.graphs.state import APPENDED, Saved, TrialState
from aschlab.models.gateway.caller import Caller
from aschlab.models.spec import ModelSpec


def is_per_seat(written: Any) -> bool:
    """Whether a value's templates may differ from seat to seat."""
    return re.search(r"seat|\bme\b", str(written)) is not None


class NodeContext:
    """A node's view of its trial. `state` includes its changes so far; `update` holds them alone."""

    def __init__(self, study: CompiledStudy, services: RunServices, state: TrialState, step: str) -> None:
        self.study, self.services, self.step = study, services, step
        self.state: TrialState = state.copy()
        self.update: dict[str, Any] = {}
        # With the step, `loop` keys calls and seeds chance. A game table sets all three itself.
        self.loop = tuple(loop["index"] + 1 for loop in state.get("loops", ()))
        self.round = next((loop["index"] + 1 for loop in state.get("loops", ()) if "group" not in loop), 0)
        self.game: int | None = None
        self._own: set[str] = set()  # the lists that this node has copied, and so may extend in place
        self._heard = Hearing()

    def change(self, **changes: Any) -> None:
        """Replace keys of the state; events, answers and saved rows are appended instead."""
        state: Any = self.state
        if "seats" in changes:
            changes["names"] = {seat["id"]: seat["name"] for seat in changes["seats"].values()}
        for key, value in changes.items():
            if key not in APPENDED:
                state[key] = self.update[key] = value
            elif value:
                if key not in self._own:
                    self._own.add(key)
                    state[key] = list(state.get(key, ()))
                state[key].extend(value)
                self.update.setdefault(key, []).extend(value)
        if not changes.keys() <= {*APPENDED, "minds"}:
            vars(self).pop("names", None)

    def aside(self, step: str, loop: tuple[int, ...]) -> "NodeContext":
        """A copy for work that runs beside other work. `gather` brings its answers back."""
        other = copy(self)
        other.step, other.loop, other.state, other.update = step, loop, self.state.copy(), {}
        other._own, other._heard, self._own = set(), Hearing(), set()
        return other

    def gather(self, asides: Iterable["NodeContext"]) -> None:
        self.change(answers=[answer for other in asides for answer in other.update.get("answers", ())])

    @property
    def given(self) -> dict[str, Any]:
        """The names that no step can change."""
        trial, values = self.state["trial"], self.state["values"]
        return {
            "labels": trial["labels"],
            "latin": partial(latin, trial["item_number"] + trial["repetition"] - 1),
            **self.study.library,
            **trial["levels"],
            "item": trial["item"],
            "repetition": trial["repetition"],
            **{name: values[name] for name in self.study.values if name in values},
        }

    @cached_property
    def names(self) -> dict[str, Any]:
        """The trial's one namespace."""
        return self.names_with(self.state["values"], self.state["skipped"])

    def names_with(self, values: Mapping[str, Any], skipped: Mapping[str, list[str]]) -> dict[str, Any]:
        state = self.state
        names = {"about": state.get("about", {}), **self.given, **values, **self.loop_names}
        names |= {"seats": state["groups"], "neighbors": state["neighbors"], "names": self.seat_names}
        for name, seats in skipped.items():
            names[name] = Missing(name) if seats == [""] else WithGaps(names[name], name, seats)
        return names | {IS_REPLY: self._is_reply}

    def _is_reply(self, text: str) -> bool:
        """Whether a seat or a judge wrote this as free text."""
        saved = (row["reason"] for row in self.state["saved"])
        free = (
            row["value"]
            for row in self.state["answers"]
            if "options" not in row and row["player"] != "script"
        )
        return any(text == one for one in chain(saved, free))

    @property
    def loop_names(self) -> dict[str, Any]:
        return {loop["name"]: loop["elements"][loop["index"]] for loop in self.state["loops"] if loop["name"]}

    @property
    def seat_names(self) -> dict[str, str]:
        return self.state.get("names") or {seat["id"]: seat["name"] for seat in self.state["seats"].values()}

    @property
    def group(self) -> list[str] | None:
        """Inside a `groups` step, the seats that play together."""
        loops = reversed(self.state["loops"])
        return next((loop["elements"][loop["index"]] for loop in loops if "group" in loop), None)

    def heard_by(self, seat: str) -> list[Event]:
        return self._heard.of(seat, self.state["events"])

    def seat_spec(self, group: str) -> SeatSpec:
        """The entry `group` of the study's `seats`, as it is in this trial."""
        spec, key = self.study.seats[group], ("seats", group)
        if spec.given_by is None:
            return spec
        if group not in self._given_seats:
            levels = self.state["trial"]["levels"]
            self._given_seats[group] = seat_given_by(spec.given_by, self.given, levels, key, self._seed(()))
        return self._given_seats[group]

    @cached_property
    def _given_seats(self) -> dict[str, SeatSpec]:
        return {}

    @cached_property
    def models(self) -> Mapping[str, ModelSpec]:
        return self.study.models.resolve(self.state["trial"]["levels"], self.state.get("model"))

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(given=self.given, language=self.study.language).over(self.study.prompts, ("prompts",))

    def model_name(self, name: Any, key: Key) -> str:
        if not isinstance(name, str) or name not in self.models:
            raise StudyError(Mistake(f"No model is named {name!r}.", key, suggest(name, self.models)))
        return name

    @property
    def reader(self) -> ModelSpec | None:
        name = self.render(self.study.reader, ("reader",))
        return None if name is None else self.models[self.model_name(name, ("reader",))]

    def _seed(self, loop: tuple[int, ...] | None = None) -> tuple[object, ...]:
        """The parts of a seed. The cell is left out, so that every condition gets the same random draws."""
        trial = self.state["trial"]
        return (trial["seed"], trial["item_id"], trial["repetition"], self.loop if loop is None else loop)

    def rng(self, *purpose: object) -> random.Random:
        return rng_from(*self._seed(), self.step, *purpose)

    def render(self, value: Any, key: Key, /, *, apart: str = "", **bound: Any) -> Any:
        """Render a value of the study. Renderings with the same `apart` draw the same random values."""
        if not isinstance(value, str | list | tuple | dict):
            return value
        return render(value, self._with(bound), key, (*self._seed(), apart))

    def profile_of(self, seat: Seat) -> str:
        """A seat's profile as things now stand. Its random draws are those that it was seated with."""
        written, key = self.seat_spec(seat["group"]).profile, ("seats", seat["group"], "profile")
        return as_text(render(written, self._with({"seat": seat["id"]}), key, (*self._seed(()), seat["id"])))

    def _with(self, bound: dict[str, Any]) -> dict[str, Any]:
        about, seat = self.state.get("about"), bound.get("seat")
        own = {"me": about[seat]} if about and isinstance(seat, str) and seat in about else {}
        return own | self.names | bound if bound else self.names

    def texts_for(self, seats: list[str], template: str, key: Key) -> dict[str, str]:
        """Render a text for each seat, and only once if it does not depend on the seat."""
        if seats and not is_per_seat(template):
            return dict.fromkeys(seats, as_text(self.render(template, key)))
        return {seat: as_text(self.render(template, key, seat=seat)) for seat in seats}

    def holds(self, condition: Any, key: Key, /, **bound: Any) -> bool:
        return as_boolean(self.render(condition, key, **bound), key)

    def seats_in(self, written: Any, key: Key, *, once: bool = False, **bound: Any) -> list[str]:
        """The ids that seats and groups stand for. With `once`, a repeat is a mistake.

        Inside a `groups` step, only the seats of the group count.
        """
        counts = Counter(self._expand(self.render(written, key, **bound), key))
        if once and (repeated := [seat for seat, count in counts.items() if count > 1]):
            raise StudyError(
                Mistake(f"{repeated[0]} is asked twice.", key, "Use `repeat` to give several turns.")
            )
        return list(counts) if (group := self.group) is None else [seat for seat in counts if seat in group]

    def _expand(self, named: Any, key: Key) -> Iterable[str]:
        seats, groups = self.state["seats"], self.state["groups"]
        if isinstance(named, list):
            return [seat for one in named for seat in self._expand(one, key)]
        if isinstance(named, str) and (named in groups or named in seats):
            if (group := self.group) is not None and named in groups:  # spares going through a population
                return sorted((seat for seat in group if seats[seat]["group"] == named), key=group.index)
            return groups.get(named, [named])
        raise StudyError(
            Mistake(f"No seat or group is named {named!r}.", key, suggest(named, groups | seats))
        )

    @property
    def place(self) -> EventPlace:
        return EventPlace(self.step, self.loop, self.round, self.game)

    def caller(self, seat: str = "", module: str = "") -> Caller:
        trial = self.state["trial"]
        key = CallKey(trial["id"], self.step, self.loop, seat, module)
        return Caller(self.services.gateway, self.services.journal, key, trial["seed"])

    def event(
        self,
        kind: EventKind,
        text: str,
        audience: Iterable[str],
        speaker: str | None = None,
        data: dict[str, Any] | None = None,
        together: bool = False,
    ) -> None:
        """Append an event, unless it says nothing or nobody hears it."""
        if event := make_event(self.place, kind, text, audience, speaker, data, together):
            self.change(events=[event])

    def announce(
        self, kind: Literal["tell", "ask"], texts: Mapping[str, str], data: dict[str, Any] | None = None
    ) -> None:
        """Give each seat its text. Seats with the same text share one event."""
        audiences: dict[str, list[str]] = {}
        for seat, text in texts.items():
            audiences.setdefault(text, []).append(seat)
        for text, audience in audiences.items():
            self.event(kind, text, audience, data=data)

    def assign(self, values: Mapping[str, Any], skipped: Mapping[str, list[str]] | None = None) -> None:
        gaps = {name: seats for name, seats in self.state["skipped"].items() if name not in values}
        gaps |= {name: seats for name, seats in (skipped or {}).items() if seats}
        self.change(replaced=replaced_by(self.state, dict(values)), values={**self.state["values"], **values})
        if gaps != self.state["skipped"]:
            self.change(skipped=gaps)

    def save(self, name: str, seat: str | None, value: Any, reason: str) -> None:
        self.change(saved=[Saved(name=name, seat=seat, value=value, reason=reason, loops=self.loop_names)])
