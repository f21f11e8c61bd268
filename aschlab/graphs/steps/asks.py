"""The steps that put a question: `ask` to seats, and `judge` to a model."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from aschlab.core.errors import Key, Mistake
from aschlab.core.questions import ANSWER_TYPES
from aschlab.core.spec import Name, OrTemplate, is_template
from aschlab.core.templates import as_text, names_used
from aschlab.core.templates.text_guards import IS_REPLY
from aschlab.graphs.ask_from_spec import ask_from, judge_from, setting
from aschlab.graphs.moves import Moves
from aschlab.graphs.scope import Scope
from aschlab.graphs.spec import Asks, Seats
from aschlab.graphs.steps.base import Step


class AskStep(Asks, Step):
    ask: Seats
    """Who answers: a seat, a group or a list of them."""
    order: Annotated[Any, OrTemplate(Literal["listed", "shuffled", "together"])] = "listed"
    """With `together`, all answer from the same past."""
    heard_by: Seats | None = None
    """Who hears the answers, in place of each speaker's neighbors. [] is private. It sees `value`."""
    save: Name | None = None
    """A name for {seat id: value}. It holds the answers to this ask alone."""
    keep: Annotated[Any, OrTemplate(Literal["all", "sentence"])] = "all"
    """What is heard and saved of a free-text answer: all, the first `sentence`, or what a template makes of
    `value` and `cut`."""

    binds: ClassVar = {
        **{key: ["seat"] for key in ("when", "text", "labels", *ANSWER_TYPES)},
        "cue": ["seat", "options"],
        "heard_by": ["seat", "value"],
        "keep": ["seat", "value", "cut"],
    }
    seat_keys = ("ask", "heard_by")

    def title(self) -> str:
        return f"ask {self.ask}"

    def by_seat(self) -> list[str]:
        return self.saves()

    def mistakes(self) -> Iterator[Mistake]:
        if self.save in names_used(self.heard_by):
            problem = f"`{self.save}` holds the answers to an earlier ask here, and not the one just given."
            yield Mistake(problem, ("heard_by",), "Write `value` for the answer just given.")

    def _listeners(self, scope: Scope, seats: list[str], key: Key) -> Any:
        def of(seat: str, **answer: Any) -> list[str]:
            return scope.seats_in(self.heard_by, key, apart=seat, seat=seat, **answer)

        if self.heard_by is None:
            return None
        if "value" in names_used(self.heard_by) - scope.names.keys():
            return lambda seat, value: of(seat, value=value)
        if scope.varies_by_seat(self.heard_by):
            return {seat: of(seat) for seat in seats}
        return scope.seats_in(self.heard_by, key)

    def moves(self, scope: Scope, key: Key) -> Moves:
        seats = self.among(scope, scope.seats_in(self.ask, (*key, "ask"), once=True), key)
        order = setting(scope, self, "order", key)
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
