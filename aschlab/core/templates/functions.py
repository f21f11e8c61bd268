"""The functions that a study's templates can call: sums, tallies of votes, and chance."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from aschlab.core.chance import rng_from
from aschlab.core.templates import text_guards
from aschlab.core.templates.gaps import MissingValue

Lot = Callable[[list[Any]], random.Random]
"""Gives the chance that settles a tie among these values."""


class Chance:
    """The random functions of one rendering, seeded by `parts` when first used."""

    def __init__(self, *parts: object) -> None:
        self._parts = parts

    @cached_property
    def rng(self) -> random.Random:
        return rng_from(*self._parts)


chance: ContextVar[Chance] = ContextVar("chance")


def randint(low: int, high: int) -> int:
    return chance.get().rng.randint(low, high)


def draw(pool: Sequence[Any], count: int | None = None) -> Any:
    rng = chance.get().rng
    return rng.choice(list(pool)) if count is None else rng.sample(list(pool), count)


def shuffled(pool: Sequence[Any]) -> list[Any]:
    return chance.get().rng.sample(list(pool), len(pool))


def uniform(low: float = 0.0, high: float = 1.0) -> float:
    return chance.get().rng.uniform(low, high)


def normal(mean: float = 0.0, sd: float = 1.0) -> float:
    return chance.get().rng.normalvariate(mean, sd)


def values_of(many: Iterable[Any]) -> list[Any]:
    """A list's elements, or a mapping's values, since its keys are seats."""
    if isinstance(many, str):
        raise TypeError(f"{many!r} is text, and no list")
    return list(many.values() if isinstance(many, Mapping) else many)


def some(many: Iterable[Any]) -> list[Any]:
    if not (values := values_of(many)):
        raise MissingValue("There is no value to take a mean, a least or a greatest of.")
    return values


def mean(many: Iterable[Any]) -> Any:
    return sum(values := some(many)) / len(values)


def _extreme(pick: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *given: pick(text_guards.sortable(some(given if given[1:] else given[0])))


def tally(votes: Iterable[Any]) -> dict[Any, int]:
    """How often each value is named, the most named first. A pick names each of its options."""
    named = (one for vote in values_of(votes) for one in (vote if isinstance(vote, list) else [vote]))
    return dict(Counter(one for one in named if one is not None).most_common())


def majority(votes: Iterable[Any]) -> Any:
    cast = [vote for vote in values_of(votes) if vote is not None]
    most = [one for one, count in tally(cast).items() if 2 * count > len(cast)]
    return most[0] if most else None


def top(lot: Lot, scores: Mapping[Any, Any], count: int = 1) -> list[Any]:
    """The keys with the highest values, highest first."""
    keys, ranks = sorted(scores, key=repr), text_guards.sortable(dict(scores.items()))
    lot(keys).shuffle(keys)
    return sorted(keys, key=ranks.__getitem__, reverse=True)[:count]


def plurality(lot: Lot, votes: Iterable[Any]) -> Any:
    return next(iter(top(lot, tally(votes))), None)


ALWAYS: dict[str, Any] = {"randint": randint, "draw": draw, "shuffled": shuffled}
"""A study cannot use these names for anything else."""

FUNCTIONS: dict[str, Any] = {
    "sum": lambda many: sum(values_of(many)),
    "mean": mean,
    "min": _extreme(min),
    "max": _extreme(max),
    "len": len,
    "zip": lambda *lists: [list(row) for row in zip(*lists, strict=False)],
    "exp": math.exp,
    "log": math.log,
    "uniform": uniform,
    "normal": normal,
    "tally": tally,
    "majority": majority,
}
BY_LOT: dict[str, Any] = {"plurality": plurality, "top": top}
HIDEABLE = (*FUNCTIONS, *BY_LOT, "named", "others", "role", "side", "roles", "sides")
"""A name that a study defines hides these, also before it is assigned."""
