"""The reading of one reply, and the record of one attempt to answer."""

from dataclasses import dataclass
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

Status = Literal["valid", "refused", "unreadable", "truncated", "fallback"]


@dataclass(frozen=True)
class Reading:
    """What one reply says. `value` is an option as written, never its letter, and None unless valid."""

    status: Status
    value: Any = None
    reason: str = ""  # the visible reply apart from the bare answer; heard with `explain`
    named: tuple[Any, ...] = ()  # a pick of the wrong size: the options that it did choose, in order


class Attempt(TypedDict):
    """One try at answering, as the `answers` table shows it."""

    status: Status
    value: Any
    reply: str | None
    read: str  # text, logprobs, reader, script, bot, human or fallback
    options: NotRequired[list[Any]]  # in the order shown
    probabilities: NotRequired[list[float]]  # normalized, in the same order
    validity: NotRequired[float]  # the options' raw probabilities, summed
    note: NotRequired[str]
