"""A trial's state. All of it is plain data, so that it can be checkpointed, shown and forked."""

import operator
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NotRequired, cast, get_args

from typing_extensions import TypedDict

from aschlab.agents.turn import Seat
from aschlab.core.errors import Cause
from aschlab.core.events import Event
from aschlab.core.templates.gaps import Doubt


class Trial(TypedDict):
    """One cell, item and repetition of a design."""

    id: str
    labels: dict[str, Any]  # factor -> the level as tables show it
    levels: dict[str, Any]  # factor -> the level as templates see it
    item_id: str
    item: dict[str, Any]
    item_number: int  # from 0, among the items that meet this cell
    repetition: int
    seed: int


class Actor(TypedDict):
    """A seat whose action is being played."""

    seat: str
    value: dict[str, Any]
    doubt: Doubt | None


class Loop(TypedDict):
    step: str
    name: str | None
    elements: list[Any]
    index: int
    group: NotRequired[bool]  # true for `groups`, whose elements play at the same time
    actor: NotRequired[Actor]  # set in the steps of a seat's action


class Rewiring(TypedDict):
    """The network as it stood before a `topology` step replaced it."""

    after: int  # how many answers had been saved
    round: int
    neighbors: dict[str, list[str]]


class Saved(TypedDict):
    """One saved answer, with the loop names as they stood: a row for `per:` measures."""

    name: str
    seat: str | None
    value: Any
    reason: str
    loops: dict[str, Any]
    round: int
    doubt: Doubt | None


class Recorded(TypedDict):
    """One row that a `record` step wrote, or under `SKIPPED` and its `save` the place of a skipped answer."""

    measure: str
    columns: dict[str, Any]  # its seat and loop names
    value: Any
    doubted: bool  # it rests on a second try or on a fallback


class Replaced(TypedDict):
    """A name's value before a step assigned it anew."""

    after: int  # how many answers had been saved
    name: str
    was: list[Any] | None  # as `history` writes it; None if the name had no value
    skipped: list[str]
    doubts: dict[str, Doubt]


class ScoredAnswer(TypedDict):
    """The last answer of a trial, where it was scored: measures are expectations over it."""

    name: str
    seat: str
    values: list[Any]
    texts: list[str]  # each value as it would have been heard
    probabilities: list[float]


class TrialState(TypedDict, total=False):
    # The input, all of it optional.
    levels: dict[str, Any]
    item: str
    repetition: int
    model: str
    seed: int

    trial: Trial
    invocation: str  # tells apart the journals of graphs that are invoked outside a run
    status: Literal["running", "done", "invalid"]
    error: str | None
    cause: Cause | None  # why it is invalid
    seats: dict[str, Seat]
    names: dict[str, str]  # each seat's, kept beside `seats` because every turn needs them all
    about: dict[str, Any]  # the row of each seat that was made `from` one
    groups: dict[str, list[str]]
    neighbors: dict[str, list[str]]
    events: Annotated[list[Event], operator.add]
    answers: Annotated[list[dict[str, Any]], operator.add]
    saved: Annotated[list[Saved], operator.add]
    recorded: Annotated[list[Recorded], operator.add]
    replaced: Annotated[list[Replaced], operator.add]
    rewired: Annotated[list[Rewiring], operator.add]
    values: dict[str, Any]
    skipped: dict[str, list[str]]  # saved name -> the seats whose answer was skipped; a judge's is ""
    doubts: dict[str, dict[str, Doubt]]  # name -> seat ("" for a plain value) -> second try or fallback
    loops: list[Loop]
    leaving: str | None  # after an `end` or a `go`: the loop up to which steps are skipped, or `ALL`
    past: str | None  # before a `branch` step: stands for the trial in seeds, so that all branches play alike
    out: list[str]  # the seats that are asked no more
    forgot: dict[str, int]  # seat -> how many events it had heard when it last forgot
    entered: bool  # whether the latest block's condition held
    steps_taken: int
    own_orders: bool  # several seats choose among options, so each gets its own order of them
    lottery: ScoredAnswer | None
    minds: dict[str, Any]  # seat -> its summaries and plans
    table: dict[str, Any]  # the game in progress
    games: list[dict[str, Any]]  # the record of each finished game
    measures: dict[str, Any]
    rows: list[dict[str, Any]]  # the rows of `per:` measures
    doubted: list[tuple[str, int]]  # each measure and row, from 0, that rests on a second try or a fallback
    judged: list[dict[str, Any]]  # what each judge measure asked, so that people can be asked the same


APPENDED = tuple(key for key, kind in TrialState.__annotations__.items() if operator.add in get_args(kind))


SKIPPED = "skipped "

ALL = "all"
GAME, ROUND = "game", "round"  # the loops around a phase's steps
DEAL, LEARN = "deal", "learn"  # the nodes before and after a game's phases
MEASURE = "measure"
PLAYERS = "players"

OUTER = "outer"  # in a group's state, which is never checkpointed: the state around it


def actor_in(state: TrialState) -> Actor | None:
    """Inside an action's steps, who took it."""
    return next((loop["actor"] for loop in reversed(state.get("loops", ())) if "actor" in loop), None)


def free_texts(state: TrialState, with_events: bool = False) -> Iterator[str]:
    """What players other than scripts have written in their own words."""
    yield from (row["reason"] for row in state["saved"])
    for row in state["answers"]:
        if ("options" not in row or isinstance(row["value"], dict)) and row["player"] != "script":
            values = row["value"].values() if isinstance(row["value"], dict) else [row["value"]]
            yield from (value for value in values if isinstance(value, str))
    yield from (event["text"] for event in state["events"] if with_events and event["speaker"])
    if outer := dict(state).get(OUTER):
        yield from free_texts(cast(TrialState, outer), with_events)


def changed_by(update: Mapping[str, Any], state: Mapping[str, Any]) -> dict[str, Any]:
    """The new values of the keys that an update names, as LangGraph would work them out."""
    return {key: state.get(key, []) + value if key in APPENDED else value for key, value in update.items()}


def _updated(state: dict[str, Any], update: dict[str, Any]) -> dict[str, Any]:
    return state | changed_by(update, state)


WholeState = Annotated[dict[str, Any], _updated]
"""The same state in one channel, for runs: LangGraph's cost per step grows with the channels."""
