"""What was said in a trial, and who heard it."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

EventKind = Literal["tell", "ask", "answer"]


class Event(TypedDict):
    """Something said. A plain dict, so that it survives checkpoints and edits in Studio."""

    kind: EventKind
    speaker: str | None  # None when the study or the game speaks
    audience: list[str]
    text: str
    step: str  # with `loop` and `speaker`, this finds the calls behind an answer
    loop: list[int]
    round: int  # what memory summarizes at a time: a pass of the outermost loop, or a game's round
    game: NotRequired[int]  # 1..N in a series
    together: NotRequired[bool]  # an answer given at the same time as the others to its ask
    images: NotRequired[list[str]]  # the names of the pictures that come with the text
    acted: NotRequired[bool]  # it passes on its speaker's action, which that seat has in view as its answer
    data: NotRequired[dict[str, Any]]  # the same news for bots, which parse no prose


class EventPlace(NamedTuple):
    """Where in a trial something is said."""

    step: str
    loop: tuple[int, ...] = ()
    round: int = 0
    game: int | None = None


def make_event(
    place: EventPlace,
    kind: EventKind,
    text: str,
    audience: Iterable[str],
    speaker: str | None = None,
    data: dict[str, Any] | None = None,
    together: bool = False,
    images: Sequence[str] = (),
) -> Event | None:
    """Build an event. None if it says nothing or nobody hears it."""
    hearers = list(dict.fromkeys(audience))
    if not hearers or not (text or data or images):
        return None
    step, loop, round_, game = place
    event = Event(
        kind=kind, speaker=speaker, audience=hearers, text=text, step=step, loop=list(loop), round=round_
    )
    if game is not None:
        event["game"] = game
    if data:
        event["data"] = data
    if together:
        event["together"] = True
    if images:
        event["images"] = list(images)
    return event
