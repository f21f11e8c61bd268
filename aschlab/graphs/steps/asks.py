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
from aschlab.graphs.node import Node
from aschlab.graphs.scope import Scope
from aschlab.graphs.showing import Images, pictures_for
from aschlab.graphs.spec import Asks, Seats
from aschlab.graphs.split import Subgraph
from aschlab.graphs.state import PLAYERS
from aschlab.graphs.steps.actions import ActionSpec, lost_rows, steps_of
from aschlab.graphs.steps.base import Step

MOST_TURNS = 1000

_IN_A_PHASE = Conventions(hides_audience=True, bots={"random": random_bot})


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
    image: Images = None
    """A picture to show with the text, or a list of them."""
    actions: Annotated[dict[Name, ActionSpec], Field(min_length=1)] | None = None
    """An answer type: one of these, with its own fields. Nobody hears it but through its steps."""

    binds: ClassVar = {
        **{key: ["seat"] for key in ("when", "text", "image", "labels", *ANSWER_TYPES)},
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
        if self.actions and self.heard_by is not None:
            advice = "Give the actions `tell` steps."
            yield Mistake("An action is heard only through its steps.", ("heard_by",), advice)
        for name, action in (self.actions or {}).items():
            for key in (key for key, written in action.written_steps() if self.save in names_used(written)):
                problem = (
                    f"`{self.save}` is saved once all have acted, so here it holds an earlier ask's answers."
                )
                yield Mistake(problem, ("actions", name, *key), "Write `value` for the action just taken.")

    def answer_types(self) -> list[str]:
        return super().answer_types() + ["actions"] * bool(self.actions)

    def answer_keys(self) -> list[Any]:
        if not self.actions:
            return super().answer_keys()
        return [[action.when, action.description, action.fields] for action in self.actions.values()]

    async def run(self, key: Key, node: Node, subgraph: Subgraph | None = None) -> None:
        await super().run(key, node, steps_of(node.study, self.actions, key) if self.actions else None)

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
            answers = yield replace(self._of(scope, seats, seats, key), together=order == "together")
            yield from lost_rows(scope, self.actions, answers) if self.actions else ()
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
            seats = [] if scope.state["leaving"] else scope.still_in(seats)  # an action may change either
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
            answers = yield At(place, self._of(scope, [last], seats, key))
            said |= answers
            yield from lost_rows(scope, self.actions, answers) if self.actions else ()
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
            images=pictures_for(scope, seats, self.image, (*key, "image")),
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
