"""What a seat has seen. Prompts, pages, the terminal and transcripts all take their view from here."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence

from aschlab.core.events import Event

_LONG, _MOST_VIEWS = 300, 64  # events in a trial; views that are kept
_recent_views: OrderedDict[tuple[int, str, int | None], tuple[Event, list[Event]]] = OrderedDict()


def heard_by(seat: str, events: Iterable[Event], game: int | None = None) -> list[Event]:
    """One seat's view: the only part of a trial that its player is handed.

    With `game` it holds no other game, since an earlier one reaches a seat only through what it learned.
    Among answers given together its own comes first, since it had not heard the others when it gave it.
    """
    return _arranged(seat, [event for event in events if seat in event["audience"]], game)


def _arranged(seat: str, heard: Iterable[Event], game: int | None) -> list[Event]:
    view = [event for event in heard if "acted" not in event or event["speaker"] != seat]
    view = view if game is None else [event for event in view if event.get("game", game) == game]
    for index in [n for n, event in enumerate(view) if "together" in event and event["speaker"] == seat]:
        while index and "together" in view[index - 1] and _place(view[index - 1]) == _place(view[index]):
            view[index - 1], view[index] = view[index], view[index - 1]
            index -= 1
    return view


class Hearing:
    """Finds views in a growing list of events. After the first few, it keeps an index."""

    def __init__(self) -> None:
        self._scans, self._indexed = 0, 0
        self._heard: dict[str, list[Event]] = {}

    def of(self, seat: str, events: list[Event], game: int | None = None) -> list[Event]:
        self._scans += 1
        if self._scans <= 8:
            return heard_by(seat, events, game) if len(events) < _LONG else _continued(seat, events, game)
        for event in events[self._indexed :]:
            for hearer in event["audience"]:
                self._heard.setdefault(hearer, []).append(event)
        self._indexed = len(events)
        return _arranged(seat, self._heard.get(seat, ()), game)


def _continued(seat: str, events: list[Event], game: int | None) -> list[Event]:
    """A view in a long trial, from the seat's last one. An event has only one past, and stands for it."""
    new: list[Event] = []
    earlier: list[Event] = []
    for event in (one for one in reversed(events) if seat in one["audience"]):
        if known := _recent_views.pop((id(event), seat, game), None):
            earlier, last = known[1], new[0] if new else event
            break
        new.append(event)
    else:
        last = new[0] if new else events[-1]
    view = earlier + _arranged(seat, reversed(new), game)
    _recent_views[id(last), seat, game] = (last, view)  # it holds the event, so that its id stays its own
    if len(_recent_views) > _MOST_VIEWS:
        _recent_views.popitem(last=False)
    return view.copy()


def as_in_a_game(view: Sequence[Event], seat: str, seat_count: int) -> list[Event]:
    """Hide who else heard a private event, since that could give a role away, and join speeches' lines."""
    return [
        on_one_line(one if len(one["audience"]) == seat_count else one | {"audience": [seat]}) for one in view
    ]


def on_one_line(event: Event) -> Event:
    """Join a speech's lines, or they could pass for the words of the host or of another seat."""
    return event | {"text": " ".join(event["text"].split())} if event["speaker"] else event


def _place(event: Event) -> tuple[str, list[int]]:
    return event["step"], event["loop"]
