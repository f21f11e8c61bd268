"""What a step can read of its trial: names, rendered values, seats and chance. It changes nothing."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Any

from aschlab.agents.prompting.prompts import Prompts
from aschlab.agents.spec import SeatSpec
from aschlab.agents.turn import Seat
from aschlab.core.chance import rng_from
from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.core.events import Event, EventPlace
from aschlab.core.spec import is_template
from aschlab.core.templates import as_boolean, as_text, draws, names_used, render
from aschlab.core.templates.functions import BY_LOT, FUNCTIONS
from aschlab.core.templates.gaps import Missing, MissingValue, WithGaps, note
from aschlab.core.templates.latin import latin
from aschlab.core.templates.text_guards import IS_REPLY, SEATS
from aschlab.core.view_limits import out_of_view, without
from aschlab.core.views import Hearing
from aschlab.games.rules import State
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.seat_templates import seat_given_by
from aschlab.graphs.state import GAME, PLAYERS, TrialState, actor_in, free_texts
from aschlab.models.sameness import same_model
from aschlab.models.spec import ModelSpec

READERS = ("model", "autogen", "human")
"""The players who read what they are shown, and so may be swayed by an id or by the order of options."""

_NUMBERED = re.compile(r"(?a)(?<![^\W_])[^\W_]\w*_\d+(?![^\W_])")


class Scope:
    """One place in a trial. With the trial's seed, its step and loop key every call and seed every draw."""

    def __init__(self, study: CompiledStudy, state: TrialState, step: str, dry_run: bool = False) -> None:
        self.study, self.dry_run = study, dry_run
        self.state: TrialState = state.copy()
        loops = state.get("loops", [])
        round_ = next((loop["index"] + 1 for loop in loops if "group" not in loop and "actor" not in loop), 0)
        self.actor = actor_in(state)
        numbers = tuple(loop["index"] + 1 for loop in loops)
        self.place = EventPlace(step, numbers, round_)
        if numbers[1:] and loops[0]["step"] == GAME:
            self.place = self.place._replace(game=numbers[0], round=numbers[1])
        self.sees_all = not step.startswith(("steps.", "game.phases."))  # seats that are out, too
        self.rules_state: State | None = None  # of Python rules, in the midst of a phase
        self._heard = Hearing()

    @property
    def given(self) -> dict[str, Any]:
        """The names that no step can change."""
        trial, values = self.state["trial"], self.state["values"]
        return {
            **self._built_ins,
            "labels": trial["labels"],
            "latin": partial(latin, trial["item_number"] + trial["repetition"] - 1),
            "same_model": lambda first, second: same_model(self.models, first, second),
            **self.study.library,
            **trial["levels"],
            "item": trial["item"],
            "repetition": trial["repetition"],
            **{name: values[name] for name in self.study.values if name in values},
        }

    @cached_property
    def names(self) -> dict[str, Any]:
        """The trial's one namespace."""
        return self.names_with(self.state)

    def names_with(self, moment: TrialState) -> dict[str, Any]:
        """The names, with the values and the gaps of some moment in the trial."""
        state, skipped, doubts = self.state, moment["skipped"], moment["doubts"]
        names = {"about": state["about"], **self.dealt, **self.given, **moment["values"], **self.loop_names}
        names |= {"seats": self.groups, "neighbors": state["neighbors"], "names": self.seat_names}
        for name in {*skipped, *doubts}:
            if skipped.get(name) == [""]:
                names[name] = Missing(name)
            elif "" not in doubts.get(name, ()):
                names[name] = WithGaps(names[name], name, skipped.get(name, []), doubts.get(name, {}))
        return names | {IS_REPLY: self.is_reply, SEATS: state["seats"]}

    @property
    def dealt(self) -> dict[str, Any]:
        """`roles` and `sides` of the present game, or else of the last."""
        if self.study.game is None:
            return {}
        game: Any = self.state.get("table", {}).get("state") or next(reversed(self.state["games"]), {})
        return {name: game.get(name, {}) for name in ("roles", "sides")}

    @property
    def groups(self) -> dict[str, list[str]]:
        """The seats of each group that are still in."""
        groups, out = self.state["groups"], self.out
        if self.study.game:
            groups = groups | {PLAYERS: list(self.seat_names)}
        return (
            {name: [one for one in seats if one not in out] for name, seats in groups.items()}
            if out
            else groups
        )

    @property
    def out(self) -> list[str]:
        return [] if self.sees_all else self.state.get("out", [])

    @property
    def game_in_view(self) -> int | None:
        """The game that seats can see: the present one, and after a series the last."""
        if self.study.game is None or self.place.game:
            return self.place.game
        return next((event["game"] for event in reversed(self.state["events"]) if "game" in event), None)

    def role_of(self, seat: str | None) -> dict[str, Any]:
        """A seat's `role` and `side`, in a game that deals them, unless the study has its own such names."""
        if not self.study.is_dealt or seat not in (dealt := self.dealt)["roles"]:
            return {}
        own = {"role": dealt["roles"][seat], "side": dealt["sides"][seat]}
        return {name: one for name, one in own.items() if name in self.study.built_ins}

    @property
    def _built_ins(self) -> dict[str, Any]:
        wanted = self.study.built_ins
        own = {"named": self._named} if "named" in wanted else {}
        return _functions_among(wanted) | own | self.by_lot(self.place.round or None)

    def by_lot(self, round_: int | None) -> dict[str, Any]:
        """The functions that break ties. The same tie falls the same way throughout a round.

        With no round, it falls as it did in the round in which one of the tied was last named.
        """

        def lot(among: list[Any]) -> random.Random:
            named = (row["round"] for row in reversed(self.state["saved"]) if row["value"] in among)
            return rng_from(*self._seed(()), self.place.game, next(named, 0) if round_ is None else round_)

        return {
            name: partial(function, lot) for name, function in BY_LOT.items() if name in self.study.built_ins
        }

    def _named(self, seats: Any) -> str:
        from babel.lists import format_list

        names = [
            self.seat_names.get(one, as_text(one)) for one in ([seats] if isinstance(seats, str) else seats)
        ]
        return format_list(names, locale="en_GB" if self.study.language == "en" else self.study.language)

    def is_reply(self, template: str, text: str, also: str = "") -> bool:
        """Whether a text that a template meets may come from a player's free text, or from `also`."""
        used = names_used(template)
        if used <= {*self.given, "seat", "me", "about", "names", "seats"}:
            return False
        written = [
            also,
            *free_texts(self.state, with_events=not used.isdisjoint(("events", "heard", "games"))),
        ]
        written += (one for row in self.state["answers"] for one in _twins_in(row.get("options", ())))
        if self.dry_run:  # a dry run's random words must not count as replies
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
        return self._heard.of(seat, self.state["events"], self.game_in_view)

    def has_view(self, seat: str) -> bool:
        return bool(self.state["seats"][seat]["settings"].get("view"))

    def gone_from(self, seat: str, heard: list[Event], limit: Any) -> list[list[int]] | None:
        """The runs of `heard` that are out of the seat's view. None for a seat that keeps all."""
        if not ((forgot := self.state["forgot"].get(seat, 0)) or limit):
            return None
        study = self.study
        return out_of_view(seat, heard, self.place, limit or {}, study.loops, forgot, study.game is not None)

    def in_view(self, seat: str) -> list[Event]:
        """What a model in this seat would be shown if it were asked now."""
        heard = self.heard_by(seat)
        return without(
            heard, self.gone_from(seat, heard, self.state["seats"][seat]["settings"].get("view")) or []
        )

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
        if actor := self.actor:
            note(actor["doubt"] if "value" in names_used(value) else None)
            bound = {"seat": actor["seat"], "value": actor["value"]} | bound
        if doubts := self.state["doubts"]:
            note(*(doubts[name].get("") for name in names_used(value) & doubts.keys() - bound.keys()))
        return render(value, self._with(value, bound), key, (*self._seed(), apart))

    def profile_of(self, seat: Seat) -> str:
        """A seat's profile as things now stand. Its random draws are those that it was seated with."""
        written, key = self.seat_spec(seat["group"]).profile, ("seats", seat["group"], "profile")
        names = self._with(written, {"seat": seat["id"]})
        return self.without_ids(
            written, as_text(render(written, names, key, (*self._seed(()), seat["id"]))), key, seat["id"]
        )

    def _with(self, value: Any, bound: dict[str, Any]) -> dict[str, Any]:
        about, seat = self.state["about"], bound.get("seat")
        own = {"me": about[seat]} if about and isinstance(seat, str) and seat in about else {}
        if seat and "others" in self.study.built_ins and "others" in names_used(value):
            own["others"] = [other for other in self.present if other != seat and other not in self.out]
        if self.study.is_dealt and isinstance(seat, str):
            own |= self.role_of(seat)
        return own | self.names | bound if bound else self.names

    def texts_for(self, seats: list[str], template: str, key: Key) -> dict[str, str]:
        """Render a text for each seat, and only once if it does not depend on the seat."""
        self.refuse_shared_draw(seats, template, key)
        if seats and not self.varies_by_seat(template):
            return dict.fromkeys(seats, self.text(template, key, seats))
        return {seat: self.text(template, key, [seat], seat=seat) for seat in seats}

    def text(self, template: Any, key: Key, to: list[str], /, **bound: Any) -> str:
        """Render a text for these seats."""
        text = as_text(self.render(template, key, **bound))
        return self.without_ids(template, text, key, bound.get("seat")) if self.is_read(to) else text

    def varies_by_seat(self, written: Any) -> bool:
        """Whether a value differs for each seat of its step. In an action's steps, `seat` is who acted."""
        return not self.actor and self.speaks_of_seat(written)

    def speaks_of_seat(self, written: Any) -> bool:
        used = names_used(written)
        return bool(used & {"seat", "me"} or used & self.study.built_ins & {"others", "role", "side"})

    def refuse_shared_draw(self, seats: list[str], template: Any, key: Key) -> None:
        if seats[1:] and is_template(template) and draws(template, self.study.built_ins):
            advice = (
                "Draw first, in a `set` for one value that all share, or in a `set` with `for` for one each."
            )
            raise StudyError(Mistake("This draw would give every seat the same value.", key, advice))

    def by_name(self, text: str) -> str:
        """Put names in place of the ids of a group's seats, such as player_3."""
        names = self.seat_names

        def name(found: re.Match[str]) -> str:
            return names.get(found[0]) or names.get(found[0].lower(), found[0])

        return _NUMBERED.sub(name, text) if "_" in text else text

    def without_ids(self, template: Any, text: str, key: Key, reader: str | None = None) -> str:
        """A text with names for ids. An id that is a plain word stays if the study wrote that word."""
        text, used = self.by_name(text), names_used(template)
        if (
            self.study.is_dealt
            or used <= {*self.given, "me", "about"}
            or used & self.study.library.keys() - {"data"}
        ):
            return text  # it holds no seat, or a function may have written any word
        for seat in (seat for seat in self.study.seats if seat in text and seat in self.state["seats"]):
            word, trial = re.compile(rf"\b{re.escape(seat)}\b"), self.state["trial"]
            own = (template, self.study.words, trial["item"], trial["levels"], [*self.seat_names.values()])
            sources = chain(
                own, self.state["about"].values(), free_texts(self.state), self.study.library["data"].values()
            )
            if not word.search(text) or any(word.search(str(one).replace("\\n", " ")) for one in sources):
                continue
            if seat == reader and re.search(r"\{\{-?\s*seat\b", template):  # as in "You are the {{ seat }}"
                advice = "Write `names[seat]` for its name. If you mean the word, spell it out."
                raise StudyError(Mistake(f"This shows the id '{seat}' of a seat.", key, advice))
            text = self.seat_names[seat].join(word.split(text))
        return text

    def is_read(self, seats: Iterable[str]) -> bool:
        """Whether a model or a person is among these seats. A judge's is ""."""
        return any(not seat or self.state["seats"][seat]["player"] in READERS for seat in seats)

    def measure(self, written: Any, key: Key, /, **bound: Any) -> Any:
        """Render a measure's value. None if it reads a skipped answer, or if its blocks give nothing."""
        try:
            value = self.render(written, key, **bound)
        except MissingValue:
            return None
        return None if isinstance(value, str) and not value.strip() and "{%" in str(written) else value

    def holds(self, condition: Any, key: Key, /, **bound: Any) -> bool:
        return as_boolean(self.render(condition, key, **bound), key)

    def seats_in(self, written: Any, key: Key, *, once: bool = False, **bound: Any) -> list[str]:
        """The ids that seats and groups stand for. With `once`, a repeat is a mistake.

        Inside a `groups` step, only the seats of the group count.
        """
        return self.seats_named(self.render(written, key, **bound), key, once)

    def still_in(self, seats: list[str]) -> list[str]:
        return [seat for seat in seats if seat not in out] if (out := self.out) else seats

    def seats_named(self, named: Any, key: Key, once: bool = False) -> list[str]:
        counts = Counter(self._expand(named, key))
        if once and (repeated := [seat for seat, count in counts.items() if count > 1]):
            raise StudyError(
                Mistake(f"{repeated[0]} is asked twice.", key, "Use `repeat` to give several turns.")
            )
        return list(counts) if (group := self.group) is None else [seat for seat in counts if seat in group]

    def _expand(self, named: Any, key: Key) -> Iterable[str]:
        seats, groups = self.state["seats"], self.names["seats"]
        if isinstance(named, list):
            return [seat for one in named for seat in self._expand(one, key)]
        if isinstance(named, str) and (named in groups or named in seats):
            if (group := self.group) is not None and named in groups:  # spares going through a population
                among = groups[named] if self.study.game or self.out else None
                return [
                    one for one in group if (seats[one]["group"] == named if among is None else one in among)
                ]
            return list(groups.get(named, [named]))
        raise StudyError(
            Mistake(f"No seat or group is named {named!r}.", key, suggest(named, groups | seats))
        )


@lru_cache(maxsize=64)
def _functions_among(names: frozenset[str]) -> dict[str, Any]:
    return {name: function for name, function in FUNCTIONS.items() if name in names}


def _twins_in(options: Iterable[Any]) -> list[str]:
    """The options that differ only by case, such as TT and Tt, and so are meant to differ."""
    texts = [option for option in options if isinstance(option, str)]
    folded = Counter(text.casefold() for text in texts)
    return [text for text in texts if folded[text.casefold()] > 1]
