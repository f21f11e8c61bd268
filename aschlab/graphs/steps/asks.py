"""The steps that put a question: `ask` to seats, and `judge` to a model."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from aschlab.core.errors import Key
from aschlab.core.spec import Name, OrTemplate, is_template
from aschlab.core.templates import as_text, names_used
from aschlab.core.templates.text_guards import IS_REPLY
from aschlab.graphs.ask_from_spec import ask_from, judge_from, setting
from aschlab.graphs.moves import Moves
from aschlab.graphs.scope import OF_A_SEAT, Scope
from aschlab.graphs.spec import Asks, Seats
from aschlab.graphs.steps.base import Step


class AskStep(Asks, Step):
    ask: Seats
    """Who answers: a seat, a group or a list of them."""
    order: Annotated[Any, OrTemplate(Literal["listed", "shuffled", "together"])] = "listed"
    """With `together`, all answer from the same past."""
    heard_by: Seats | None = None
    """Who hears the answers, in place of each speaker's neighbors. [] is private."""
    save: Name | None = None
    """A name for {seat id: value}."""
    keep: Annotated[Any, OrTemplate(Literal["all", "sentence"])] = "all"
    """What is heard and saved of a free-text answer: all, the first `sentence`, or what a template makes of
    `value` and `cut`."""

    binds: ClassVar = {
        "text": ["seat"],
        "cue": ["seat", "options"],
        "heard_by": ["seat"],
        "keep": ["seat", "value", "cut"],
    }
    seat_keys = ("ask", "heard_by")

    def title(self) -> str:
        return f"ask {self.ask}"

    def by_seat(self) -> list[str]:
        return self.saves()

    def _listeners(self, scope: Scope, seats: list[str], key: Key) -> list[str] | dict[str, list[str]] | None:
        if self.heard_by is None:
            return None
        if names_used(self.heard_by).isdisjoint(OF_A_SEAT):
            return scope.seats_in(self.heard_by, key)
        return {seat: scope.seats_in(self.heard_by, key, apart=seat, seat=seat) for seat in seats}

    def moves(self, scope: Scope, key: Key) -> Moves:
        seats, order = scope.seats_in(self.ask, (*key, "ask"), once=True), setting(scope, self, "order", key)
        if order == "shuffled":
            scope.rng("order").shuffle(seats)

        def keep(seat: str, value: str, cut: bool) -> str:
            own: dict[str, Any] = {"value": value, "cut": cut, IS_REPLY: partial(scope.is_reply, also=value)}
            return as_text(scope.render(self.keep, (*key, "keep"), seat=seat, **own))

        yield replace(
            ask_from(scope, self, key, scope.texts_for(seats, self.text, (*key, "text"))),
            heard_by=self._listeners(scope, seats, (*key, "heard_by")),
            together=order == "together",
            save=self.save,
            keep=keep if is_template(self.keep) else self.keep,
        )


class JudgeStep(Asks, Step):
    judge: str
    """A model that sees only `text`. Nobody hears it."""
    style: Annotated[Any, OrTemplate(Literal["chat", "completion"])] = "chat"
    save: Name | None = None
    """A name for the value."""

    binds: ClassVar = {"cue": ["seat", "options"]}
    model_keys = ("judge",)

    def title(self) -> str:
        return f"judge {self.save or ''}"

    def moves(self, scope: Scope, key: Key) -> Moves:
        yield judge_from(scope, self, key, self.save)
