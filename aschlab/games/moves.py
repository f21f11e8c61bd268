"""The moves that steps and game rules yield: news to tell, and questions to ask."""

import random
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from aschlab.core.answers import Read
from aschlab.core.events import Event
from aschlab.core.questions import Question, Text

Bot = Callable[[str, Sequence[Event], Question, random.Random], Any]
"""(seat, the events that it has heard with the ask last, question, chance) -> a legal answer"""


@dataclass(frozen=True)
class Tell:
    """News for the seats in `to`, or for everyone. `data` is the same news for bots."""

    text: str | Mapping[str, str]
    """One text, or a text for each seat that is told."""
    to: Sequence[str] | None = None
    data: dict[str, Any] = field(default_factory=dict)
    images: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a step's, by seat


@dataclass(frozen=True)
class Conventions:
    """All that an ask of Python rules does differently from a step's. Stored runs depend on each."""

    hides_audience: bool = False  # and joins the lines of speeches: see `as_in_a_game`
    rotates_by_lot: bool = False  # or a liking for the first option would decide a whole game
    completes_picks: bool = False  # a random fallback keeps the options that were named
    reason_is_optional: bool = False  # a move that can be scored is, and then has no reason
    bots: Mapping[str, Bot] = field(default_factory=dict)  # with any, an answer's event has its value as data


@dataclass(frozen=True)
class Ask:
    """A question for each of `seats`. Whoever yields it gets back `Answers`."""

    seats: Sequence[str]
    text: str | Mapping[str, str]
    """One text, or a text for each seat."""
    question: Question = field(default_factory=Text)
    _: KW_ONLY
    together: bool = False
    """All answer from the same past, at the same time."""
    heard_by: Sequence[str] | Mapping[str, Sequence[str]] | Callable[[str, Any], Sequence[str]] | None = None
    """Who hears an answer besides its speaker: for all, for each seat, or by the seat and its answer.
    Default: the study's topology."""
    own_questions: Mapping[str, Question] = field(default_factory=dict)
    """In place of `question`, for the seats that have one."""
    explain: bool = False
    """A reason is heard with the answer."""
    retries: int = 1
    fallback: Any = "random"
    """What stands for an unclear answer: a value, `random` or `skip`. A step's may be None."""
    data: dict[str, Any] = field(default_factory=dict)
    """For bots."""
    read: Read | None = None
    """How a model's answer is had. Default: the game's `read`."""
    keep: Literal["all", "sentence"] | Callable[[str, str, bool], str] = "all"
    """What counts of free text. A function gets the seat, the text and whether that was cut off."""
    cue: str | Callable[[str, list[str]], str] | None = None
    """In place of the options and the answer-format line. A function gets the seat and its options."""
    save: str | None = None
    """A name under which the answers are kept, for templates and `per:` measures."""
    name: str | None = None
    """Its name in the `answers` table. Default: `save`."""
    conventions: Conventions = Conventions()
    images: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a step's, by seat

    def question_for(self, seat: str) -> Question:
        return self.own_questions.get(seat, self.question)

    def text_for(self, seat: str) -> str:
        return self.text if isinstance(self.text, str) else self.text[seat]


class Answers(dict[str, Any]):
    """Seat -> value. `fallbacks` lists the seats that made no clear choice; skipped ones have no value."""

    def __init__(self, values: Mapping[str, Any], fallbacks: Iterable[str] = ()) -> None:
        super().__init__(values)
        self._fallbacks = list(fallbacks)
        self.unnoticed = [seat for seat in self._fallbacks if seat in self]
        """The seats whose fallback the rules may have taken for a choice, as they never looked."""

    @property
    def fallbacks(self) -> list[str]:
        self.unnoticed = []
        return self._fallbacks


Phase = Generator[Tell | Ask, Answers, str]
