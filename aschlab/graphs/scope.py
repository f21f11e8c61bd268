"""What a step can read of its trial: names, rendered values, seats and chance. It changes nothing."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import Any

from aschlab.agents.prompting.prompts import Prompts
from aschlab.agents.spec import SeatSpec
from aschlab.agents.turn import Seat
from aschlab.core.chance import rng_from
from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.core.events import Event, EventPlace
from aschlab.core.templates import as_boolean, as_text, names_used, render
from aschlab.core.templates.latin import latin
from aschlab.core.templates.sandbox import Missing, WithGaps
from aschlab.core.templates.text_guards import IS_REPLY
from aschlab.core.views import Hearing
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.seat_templates import seat_given_by
from aschlab.graphs.state import TrialState, free_texts
from aschlab.models.spec import ModelSpec

OF_A_SEAT = ("seat", "me")
"""A template that uses one of these names may differ from seat to seat."""


class Scope:
    """One place in a trial. With the trial's seed, its step and loop key every call and seed every draw."""

    def __init__(self, study: CompiledStudy, state: TrialState, step: str, dry_run: bool = False) -> None:
        self.study, self.dry_run = study, dry_run
        self.state: TrialState = state.copy()
        loops = state.get("loops", ())
        round_ = next((loop["index"] + 1 for loop in loops if "group" not in loop), 0)
        self.place = EventPlace(step, tuple(loop["index"] + 1 for loop in loops), round_)
        self._heard = Hearing()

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
        names = {"about": state["about"], **self.given, **values, **self.loop_names}
        names |= {"seats": state["groups"], "neighbors": state["neighbors"], "names": self.seat_names}
        for name, seats in skipped.items():
            names[name] = Missing(name) if seats == [""] else WithGaps(names[name], name, seats)
        return names | {IS_REPLY: self.is_reply}

    def is_reply(self, template: str, text: str, also: str = "") -> bool:
        """Whether a text that a template meets may come from a player's free text, or from `also`."""
        used = names_used(template)
        if used <= {*self.given, *OF_A_SEAT, "about", "names", "seats"}:
            return False
        written = [
            also,
            *free_texts(self.state, with_events=not used.isdisjoint(("events", "heard", "games"))),
        ]
        if self.dry_run:  # its filler must not hide a cell that spells the same word
            return text in written
        part = re.compile(rf"(?<![^\W_]){re.escape(text.strip())}(?![^\W_])", re.IGNORECASE)
        return any(map(part.search, written))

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

    @property
    def present(self) -> list[str]:
        return self.group or list(self.state["seats"])

    def heard_by(self, seat: str) -> list[Event]:
        return self._heard.of(seat, self.state["events"], self.place.game)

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
        return (
            trial["seed"],
            trial["item_id"],
            trial["repetition"],
            self.place.loop if loop is None else loop,
        )

    def rng(self, *purpose: object) -> random.Random:
        return rng_from(*self._seed(), self.place.step, *purpose)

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
        about, seat = self.state["about"], bound.get("seat")
        own = {"me": about[seat]} if about and isinstance(seat, str) and seat in about else {}
        return own | self.names | bound if bound else self.names

    def texts_for(self, seats: list[str], template: str, key: Key) -> dict[str, str]:
        """Render a text for each seat, and only once if it does not depend on the seat."""
        if seats and names_used(template).isdisjoint(OF_A_SEAT):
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
