"""The one driver. It takes moves from a script, and decides who is asked when and who hears what."""

import random
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from aschlab.core.actions import Actions
from aschlab.core.events import Event, EventKind, EventPlace, make_event
from aschlab.core.questions import Fields, Options, Question, Text
from aschlab.games.moves import Answers, Ask, Tell

T = TypeVar("T")


async def drive(
    script: Generator[Any, Any, T],
    carry_out: Callable[[Any], Awaitable[Any]],
    guard: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> T:
    """Carry out each move of a script, and send it the result. `guard` surrounds the script's own code."""
    result = None
    while True:
        with guard():
            try:
                move = script.send(result)
            except StopIteration as stop:
                ending: T = stop.value
                return ending
        result = await carry_out(move)


class Given(NamedTuple):
    """A seat's answer, as the others come to know it."""

    seat: str
    question: Question  # as the seat met it
    value: Any
    reason: str = ""
    by_fallback: bool = False


def audiences_of(
    texts: Mapping[str, str], images: Mapping[str, tuple[str, ...]]
) -> dict[tuple[str, tuple[str, ...]], list[str]]:
    """The seats that get each text with the same pictures. They share one event."""
    audiences: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for seat, text in texts.items():
        audiences.setdefault((text, images.get(seat, ())), []).append(seat)
    return audiences


class Table(ABC):
    """Carries out `Tell` and `Ask`. A subclass holds the events and gets the answers."""

    @abstractmethod
    def present(self) -> Iterable[str]:
        """The seats that hear what is told to everyone."""

    @abstractmethod
    def neighbors(self, seat: str) -> Sequence[str]:
        """The seats that hear a seat's answers, unless the ask names others."""

    @abstractmethod
    def add(self, event: Event) -> None: ...

    @abstractmethod
    def rotation(self) -> random.Random:
        """The chance that turns the present ask's options."""

    @abstractmethod
    async def answers(self, place: EventPlace, ask: Ask, seats: Sequence[str]) -> Iterable[Given]:
        """Ask these seats at the same time. One whose answer is skipped is left out."""

    async def carry_out(self, place: EventPlace, move: Any) -> Any:
        return await self.ask(place, move) if isinstance(move, Ask) else self.tell(place, move)

    def tell(self, place: EventPlace, news: Tell) -> None:
        texts = news.text
        if isinstance(texts, str):
            texts = dict.fromkeys(self.present() if news.to is None else news.to, texts)
        self._announce(place, "tell", texts, news)

    async def ask(self, place: EventPlace, ask: Ask) -> Answers:
        self._announce(place, "ask", {seat: ask.text_for(seat) for seat in ask.seats}, ask)
        if ask.conventions.rotates_by_lot and isinstance(question := ask.question, Options):
            ask = replace(ask, question=question.shown({}, self.rotation().randrange(len(question.options))))
        values, clear = {}, set[str]()
        for seats in [ask.seats] if ask.together else [[seat] for seat in ask.seats]:
            for given in await self.answers(place, ask, seats):
                values[given.seat] = given.value
                clear.update(() if given.by_fallback else [given.seat])
                self._speak(place, ask, given)
                await self.follow_up(ask, given)
        return Answers(values, (seat for seat in ask.seats if seat not in clear))

    async def follow_up(self, ask: Ask, given: Given) -> None:  # noqa: B027
        """Do what follows from an answer, before the next one is heard."""

    def is_private(self, ask: Ask, seat: str) -> bool:
        """Whether it is sure beforehand that no other seat hears this seat's answer."""
        return not callable(ask.heard_by) and all(one == seat for one in self._listeners(ask, seat, None))

    def _listeners(self, ask: Ask, seat: str, value: Any) -> Sequence[str]:
        question = ask.question_for(seat)
        if isinstance(question, Actions) or (isinstance(question, Fields) and not question.heard):
            return []
        if callable(ask.heard_by):
            return ask.heard_by(seat, value)
        if ask.heard_by is None:
            return self.neighbors(seat)
        return ask.heard_by[seat] if isinstance(ask.heard_by, Mapping) else ask.heard_by

    def _announce(
        self, place: EventPlace, kind: EventKind, texts: Mapping[str, str], move: Tell | Ask
    ) -> None:
        for (text, images), audience in audiences_of(texts, move.images).items():
            if event := make_event(
                place, kind, text, audience, None, move.data and deepcopy(move.data), images=images
            ):
                self.add(event)

    def _speak(self, place: EventPlace, ask: Ask, given: Given) -> None:
        speaker, question, text = given.seat, given.question, given.question.say(given.value)
        if ask.explain and not isinstance(question, Text) and given.reason and given.reason != text:
            text = f"{text}. {given.reason}"
        data = deepcopy(ask.data) | {"value": given.value} if ask.conventions.bots else None
        listeners = self._listeners(ask, speaker, given.value)
        said = [(text, [speaker, *listeners], data)]
        if isinstance(question, Fields):  # the speaker remembers all of them, and the others hear some
            others = [seat for seat in listeners if seat != speaker]
            said = [(text, [speaker], data), (question.aloud(given.value), others, None)]
        for words, audience, news in said:
            if event := make_event(place, "answer", words, audience, speaker, news, ask.together):
                self.add(event)
