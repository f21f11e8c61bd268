"""The reading of one reply, and the record of one attempt to answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

Status = Literal["valid", "refused", "unreadable", "truncated", "fallback", "timed_out", "absent"]

Read = Literal["text", "json", "logprobs", "auto", "tools"]

SUSPECTED = "suspected"  # the measure that the closing probe adds

STAND_IN = "stand_in"  # the `player` of an attempt that a model made in a person's seat

# Notes on an attempt that the checks count
CUT = "The reply was cut off at max_tokens."
FOR_ANOTHER = "The reply has a line in another seat's name."
DRAWN = "It was drawn by lot, so that the people in the trial could go on."
AS_TYPED = "It is none of the hidden options, and is kept as it was typed."


@dataclass(frozen=True)
class Reading:
    """What one reply says. `value` is an option as written, never its letter, and None unless valid."""

    status: Status
    value: Any = None
    reason: str = ""  # the visible reply apart from the bare answer; heard with `explain`
    named: tuple[Any, ...] = ()  # what it plainly gave and the question forbids, such as a pick of three
    doubtful: bool = False  # a refusal that may hold an answer after all


class Attempt(TypedDict):
    """One try at answering, as the `answers` table shows it."""

    status: Status
    value: Any
    reply: str | None
    read: str  # text, json, tools, logprobs, reader, script, bot, human or fallback
    options: NotRequired[list[Any]]  # in the order shown
    hidden: NotRequired[bool]  # the options were not shown
    probabilities: NotRequired[list[float]]  # normalized, in the same order
    validity: NotRequired[float]  # the options' raw probabilities, summed
    note: NotRequired[str]
    person: NotRequired[str]  # who sat in the seat, in a browser
    player: NotRequired[str]  # STAND_IN, where the seat's own player did not answer


def is_of_answers(per: str | None) -> bool:
    """Whether a measure with this `per` has a row for each answer."""
    return per is not None and per != "game" and not per.startswith("seats.")


def met_people(answers: Iterable[Mapping[str, Any]]) -> bool:
    """Whether a trial with these attempts asked anyone in a browser."""
    return any("person" in attempt for attempt in answers)
