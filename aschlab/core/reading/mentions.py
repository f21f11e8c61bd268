"""A place where a reply names a possible answer."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any


class Rank(IntEnum):
    """How a reply gives a value."""

    NAMED = 0  # in prose, which is no answer
    HEADS_LINE = 1  # on its own, but amid the reply, where it may be an entry of a list
    CHOSEN = 2  # "I pick X", "Vote: X"
    ALONE = 3  # the whole reply, its opening, or its last line
    MARKED = 4  # "Answer: X"


@dataclass(frozen=True)
class Mention:
    """`value` is an option's position or a number, and None where it can't be told."""

    start: int
    end: int
    value: Any
    weak: bool = False  # often means something else ("one", "b")
    pole: bool = False  # a word such as "approve" or "no", which may take an object or go on after a comma
    opposite: int | None = None  # the option that its negation chooses


@dataclass(frozen=True)
class Claim:
    """Mentions that stand together, such as "B", "A or B" and "Players 2 and 5"."""

    start: int
    end: int
    values: tuple[Any, ...]  # without repeats; holds None where they are alternatives or can't be told
    rank: Rank
