"""What was said in a trial, and who heard it."""

from collections.abc import Iterable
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
) -> Event | None:
    """Build an event. None if it says nothing or nobody hears it."""
    hearers = list(dict.fromkeys(audience))
    if not hearers or not (text or data):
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
    return event


def on_one_line(event: Event) -> Event:
    """Join a speech's lines, or they could pass for the words of the host or of another seat."""
    return event | {"text": " ".join(event["text"].split())} if event["speaker"] else event


def heard_by(seat: str, events: Iterable[Event]) -> list[Event]:
    """One seat's view: the only part of a trial that its player is handed.

    Among answers given together its own comes first, since it had not heard the others when it gave it.
    """
    return _own_first(seat, [event for event in events if seat in event["audience"]])


class Hearing:
    """Finds views in a growing list of events. After the first few, it keeps an index."""

    def __init__(self) -> None:
        self._scans, self._indexed = 0, 0
        self._heard: dict[str, list[Event]] = {}

    def of(self, seat: str, events: list[Event]) -> list[Event]:
        self._scans += 1
        if self._scans <= 8:
            return heard_by(seat, events)
        for event in events[self._indexed :]:
            for hearer in event["audience"]:
                self._heard.setdefault(hearer, []).append(event)
        self._indexed = len(events)
        return _own_first(seat, list(self._heard.get(seat, ())))


def _own_first(seat: str, view: list[Event]) -> list[Event]:
    for index in [n for n, event in enumerate(view) if "together" in event and event["speaker"] == seat]:
        while index and "together" in view[index - 1] and _place(view[index - 1]) == _place(view[index]):
            view[index - 1], view[index] = view[index], view[index - 1]
            index -= 1
    return view


def recent(
    seat: str, view: list[Event], now: EventPlace, last: int | None, rounds: int | None
) -> list[Event]:
    """A view's opening, and what followed from the seat's `last`-th last ask on, or in the last `rounds`."""
    asks = _asks_of(seat, view, now)
    opening = asks[0]
    if rounds is not None:
        opening = next((n for n, event in enumerate(view[:opening]) if event["round"]), opening)
        first = next((n for n, event in enumerate(view) if event["round"] > now.round - rounds), asks[-1])
    else:
        first = opening if last is None else asks[max(len(asks) - 1 - last, 0)]
    return view[:opening] + view[max(first, opening) :]


def _asks_of(seat: str, view: list[Event], now: EventPlace) -> list[int]:
    """Where each of the seat's asks begins in its view, the present one last. An ask may have no text."""
    begins: dict[tuple[str, tuple[int, ...]], int] = {}
    asked = {}
    for index, event in enumerate(view):
        begins.setdefault(place := (event["step"], tuple(event["loop"])), index)
        if event["kind"] == "ask" or event["speaker"] == seat:
            asked[place] = begins[place]
    asked.pop(here := (now.step, now.loop), None)
    return [*sorted(asked.values()), begins.get(here, len(view))]


def _place(event: Event) -> tuple[str, list[int]]:
    return event["step"], event["loop"]
