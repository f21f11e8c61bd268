"""The steps that put a question: `ask` to seats, and `judge` to a model."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, StrictInt

from aschlab.core.answers import Read
from aschlab.core.errors import Key, Mistake, StudyError
from aschlab.core.questions import ANSWER_TYPES, Scale
from aschlab.core.spec import Name, OrTemplate, is_template
from aschlab.core.templates import as_text, names_used
from aschlab.core.templates.text_guards import IS_REPLY
from aschlab.games.bots import random_bot
from aschlab.games.moves import Ask, Conventions
from aschlab.graphs.ask_from_spec import ask_from, judge_from, setting
from aschlab.graphs.moves import Assign, At, Bid, Moves
from aschlab.graphs.scope import Scope
from aschlab.graphs.spec import Asks, Seats
from aschlab.graphs.state import PLAYERS
from aschlab.graphs.steps.base import Step

MOST_TURNS = 1000

_IN_A_PHASE = Conventions(hides_audience=True, people_fall_back=True, bots={"random": random_bot})


class AskStep(Asks, Step):
    ask: Seats
    """Who answers: a seat, a group or a list of them."""
    order: Annotated[Any, OrTemplate(Literal["listed", "shuffled", "together", "bids"])] = "listed"
    """With `together`, all answer from the same past. With `bids`, the one who most wants to speaks."""
    turns: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0, le=MOST_TURNS)] | None)] = None
    """With `order: bids`, the most turns."""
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
    is_a_move: ClassVar = True

    def title(self) -> str:
        return f"ask {self.ask}"

    def by_seat(self) -> list[str]:
        return self.saves()

    def mistakes(self) -> Iterator[Mistake]:
        if not is_template(self.order) and (self.order == "bids") != (self.turns is not None):
            yield Mistake("`order: bids` and `turns` go together.", ("order",), "Give both or neither.")
        if self.save in names_used(self.heard_by):
            problem = f"`{self.save}` holds the answers to an earlier ask here, and not the one just given."
            yield Mistake(problem, ("heard_by",), "Write `value` for the answer just given.")

    def _listeners(self, scope: Scope, seats: list[str], key: Key) -> Any:
        def of(seat: str, **answer: Any) -> list[str]:
            return scope.seats_in(self.heard_by, key, apart=seat, seat=seat, **answer)

        if self.heard_by is None:
            return seats if scope.place.game and self._asks_a_role(scope) else None
        if "value" in names_used(self.heard_by) - scope.names.keys():
            return lambda seat, value: of(seat, value=value)
        if scope.varies_by_seat(self.heard_by):
            return {seat: of(seat) for seat in seats}
        return scope.seats_in(self.heard_by, key)

    def _asks_a_role(self, scope: Scope) -> bool:
        """Whether the seats are chosen by their role or side, which others would learn by hearing them."""
        secret = {*scope.study.sides, *scope.study.sides.values()} - {PLAYERS}
        named = set(self.ask if isinstance(self.ask, list) else [self.ask])
        by_template = any(
            names_used(text) & {"roles", "sides"} or re.search(rf"seats\W+{re.escape(name)}\b", text)
            for text in filter(is_template, named)
            for name in secret
        )
        return by_template or (bool(named & secret) and PLAYERS not in named)

    def moves(self, scope: Scope, key: Key) -> Moves:
        seats = self.among(scope, scope.still_in(scope.seats_in(self.ask, (*key, "ask"), once=True)), key)
        order = setting(scope, self, "order", key)
        if order == "shuffled":
            scope.rng("order").shuffle(seats)
        if order == "bids":
            yield from self._by_bids(scope, seats, key)
        elif seats or not scope.place.game:
            yield replace(self._of(scope, seats, seats, key), together=order == "together")
        else:  # nobody holds the role any more, and its options may be gone too
            yield Ask([], "", save=self.save)

    def _by_bids(self, scope: Scope, seats: list[str], key: Key) -> Moves:
        turns, start = scope.render(self.turns, (*key, "turns")), scope.place
        said, last = dict[str, Any](), ""
        if type(turns) is not int or not 0 <= turns <= MOST_TURNS:
            raise StudyError(
                Mistake(f"Expected from 0 to {MOST_TURNS:,} turns, but got {turns!r}.", (*key, "turns"))
            )
        for turn in range(1, turns + 1):
            place = start._replace(loop=(*start.loop, turn))
            bidding = self._of(scope, [seat for seat in seats if seat != last], seats, key)
            texts = {seat: scope.prompts.render("bid", text=bidding.text_for(seat)) for seat in bidding.seats}
            read: Read = "auto" if bidding.read in ("auto", "logprobs") else "text"
            ask = Ask(list(texts), texts, Scale(0, 4), retries=0, fallback=0, read=read, name="bid")
            bids = yield At(
                place._replace(step=f"{start.step}.bids"), Bid(replace(ask, conventions=bidding.conventions))
            )
            if not any(bids.values()):
                break
            last = scope.rng("speaker", turn).choice([one for one in bids if bids[one] == max(bids.values())])
            said |= yield At(place, self._of(scope, [last], seats, key))
        if self.save:
            yield Assign({self.save: said})

    def _of(self, scope: Scope, seats: list[str], among: list[str], key: Key) -> Ask:
        """The ask for some of the seats that this step names."""

        def keep(seat: str, value: str, cut: bool) -> str:
            own: dict[str, Any] = {"value": value, "cut": cut, IS_REPLY: partial(scope.is_reply, also=value)}
            return as_text(scope.render(self.keep, (*key, "keep"), seat=seat, **own))

        ask = replace(
            ask_from(scope, self, key, scope.texts_for(seats, self.text, (*key, "text"))),
            heard_by=self._listeners(scope, among, (*key, "heard_by")),
            save=self.save,
            keep=keep if is_template(self.keep) else self.keep,
        )
        if not scope.place.game:
            return ask
        read = ask.read if "read" in self.model_fields_set else scope.state["table"]["read"]
        if read == "logprobs" and (ask.explain or ask.question.candidates() is None):
            read = "text"
        return replace(ask, read=read, conventions=_IN_A_PHASE)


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
