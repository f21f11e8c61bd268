"""A place where a reply names a possible answer."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any


class Rank(IntEnum):
    """How firmly a reply stands behind a mention."""

    DISMISSED = 0  # negated, supposed, asked, conceded or put in someone else's mouth
    PASSING = 1  # just named
    OPENING = 2  # in the first clause: "X is the capital"
    STATED = 3  # "the capital is X"
    CHOSEN = 4  # "I pick X", or X on its own
    MARKED = 5  # "Answer: X"


@dataclass(frozen=True)
class Mention:
    """`value` is an option's position or a number, and None where it can't be told."""

    start: int
    end: int
    value: Any
    needs: Rank = Rank.OPENING  # the least rank at which it can be the answer
    weak: bool = False  # often means something else ("one", "b"), so it counts only when chosen
    opposite: int | None = None  # the option that its negation chooses


@dataclass(frozen=True)
class Claim:
    """Mentions that stand together, such as "B", "A or B" and "Players 2 and 5"."""

    start: int
    end: int
    values: tuple[Any, ...]  # without repeats; holds None where they are alternatives or can't be told
    rank: Rank
    enough: bool  # whether the rank lets it be the answer
    denied: bool = False
    final: bool = False  # called the final answer
    soft: bool = False  # advice or a conclusion, which yields to the speaker's own choice
    kept: bool = False  # an amount that the speaker keeps, which only the question could make the answer
