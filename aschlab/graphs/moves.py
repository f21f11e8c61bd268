"""The moves that only steps yield. `Tell` and `Ask`, which game rules yield too, are in `games.moves`."""

from collections.abc import Callable, Generator, Mapping
from typing import Any, NamedTuple

from aschlab.core.events import EventPlace
from aschlab.core.templates.gaps import Doubt
from aschlab.games.moves import Ask, Tell
from aschlab.graphs.state import Recorded


class Judge(NamedTuple):
    """Put an ask to a model that sees only its text. Nobody hears it."""

    model: str
    style: str
    ask: Ask


class Say(NamedTuple):
    """Words that the study gives to a seat, with the text for each seat that hears them."""

    speaker: str
    texts: Mapping[str, str]
    images: Mapping[str, tuple[str, ...]]


class Assign(NamedTuple):
    values: Mapping[str, Any]
    doubts: Mapping[str, dict[str, Doubt]] = {}


class Record(NamedTuple):
    rows: list[Recorded]


class At(NamedTuple):
    """One of several moves of a step, each at its own place."""

    place: EventPlace
    move: Any


class Bid(NamedTuple):
    """Ask seats in private, each by one plain call that leaves no trace in any view."""

    ask: Ask


class Change(NamedTuple):
    """Replace keys of the state."""

    changes: Mapping[str, Any]


class Rewire(NamedTuple):
    neighbors: dict[str, list[str]]


class Split(NamedTuple):
    """Play the step's inner steps in each group at once. Of their names, those in `kept` outlast them."""

    groups: list[list[str]]
    name: str | None
    kept: list[str]


class StartLoop(NamedTuple):
    name: str | None
    passes: list[Any]


class EndPass(NamedTuple):
    until: Callable[[], bool] | None  # not called while a forecast counts the most passes


Moves = Generator[
    Tell | Say | Ask | Judge | Assign | Record | At | Change | Rewire | Split | StartLoop | EndPass, Any, None
]
