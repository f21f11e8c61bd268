"""What a seat with a `view` still has in its prompt, out of all that it has heard."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice, takewhile
from typing import Any

from aschlab.core.events import Event, EventPlace
from aschlab.core.views import Hearing

Loops = Mapping[str, bool]
"""The key of each step that adds to an event's `loop`: true for a `repeat`, and false for `groups`."""


def out_of_view(
    seat: str,
    heard: list[Event],
    now: EventPlace,
    limit: Mapping[str, Any],
    loops: Loops,
    forgot: int,
    has_game: bool,
) -> list[list[int]]:
    """[first, last + 1] of each run of events that has left the view, or lies before `forgot`.

    The opening and a game's briefing stay, with the last `rounds` or what comes with the `last` asks.
    """
    first_ask = _first_ask(seat, heard, now)
    opening = next((n for n in range(first_ask) if heard[n]["round"]), first_ask)
    runs = _joined([[opening, forgot], *_beyond_limit(seat, heard, now, limit, loops, first_ask, opening)])
    if not (runs and has_game and (briefing := briefing_in(heard))):
        return runs
    parts = ([[first, min(end, briefing.start)], [max(first, briefing.stop), end]] for first, end in runs)
    return _joined(list(chain.from_iterable(parts)))


def briefing_in(heard: Sequence[Event]) -> range:
    """Where a game's rulebook and the seat's role stand. Steps before the game may come first."""
    first = next((n for n, event in enumerate(heard) if "game" in event), len(heard))
    told = takewhile(lambda event: event["kind"] == "tell" and not event["round"], islice(heard, first, None))
    return range(first, first + sum(1 for _ in told))


def _joined(runs: list[list[int]]) -> list[list[int]]:
    joined: list[list[int]] = []
    for first, end in sorted(run for run in runs if run[0] < run[1]):
        if joined and joined[-1][1] >= first:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([first, end])
    return joined


def _beyond_limit(
    seat: str,
    heard: list[Event],
    now: EventPlace,
    limit: Mapping[str, Any],
    loops: Loops,
    first_ask: int,
    opening: int,
) -> list[list[int]]:
    """Only the two ends of `heard` are read, so that a long trial stays linear."""
    if limit.get("rounds") is not None:
        return [[opening, _start_of_rounds(heard, now, limit["rounds"])]]
    if limit.get("last") is None:
        return []
    recent = max(first_ask, _start_of_recent(seat, heard, limit["last"] + 3))
    kept = _kept(seat, heard[:first_ask] + heard[recent:], first_ask, now, limit["last"], loops)
    gone = (n + (recent - first_ask) * (n >= first_ask) for n, is_kept in enumerate(kept) if not is_kept)
    return [[first_ask, recent], *([n, n + 1] for n in gone)]


def without(heard: list[Event], runs: list[list[int]]) -> list[Event]:
    ends = [0, *chain.from_iterable(runs), len(heard)]
    return [event for first, end in zip(ends[::2], ends[1::2], strict=True) for event in heard[first:end]]


def _kept(
    seat: str, heard: list[Event], first_ask: int, now: EventPlace, last: int, loops: Loops
) -> list[bool]:
    asks = _asks_of(seat, heard, now)
    places = list(asks)
    oldest = max(len(places) - 1 - last, 0)
    start, answered = asks[places[oldest]], asks[places[oldest - 1]] if oldest else 0
    ask = now if start == len(heard) else _place_of(heard[start])

    def is_kept(index: int, event: Event) -> bool:
        told = event["kind"] == "tell"
        if told and index < first_ask and not event["round"]:
            return True
        if (event["step"], tuple(event["loop"])) in asks or not (told or index >= answered):
            return False
        if ask.round and event["round"]:
            return event["round"] == ask.round and _in_same_pass(event, ask, loops)
        return index >= answered

    return [*map(is_kept, range(start), heard), *[True] * (len(heard) - start)]


def _is_asked(seat: str, event: Event) -> bool:
    return event["kind"] == "ask" or event["speaker"] == seat


def _first_ask(seat: str, heard: list[Event], now: EventPlace) -> int:
    """Where the seat's first ask begins. Others may have answered it first."""
    first = next((one for one in heard if _is_asked(seat, one)), None)
    place = (first["step"], first["loop"]) if first else (now.step, list(now.loop))
    return next((n for n, one in enumerate(heard) if (one["step"], one["loop"]) == place), len(heard))


def _start_of_recent(seat: str, heard: list[Event], asks: int) -> int:
    """The beginning of a round, or of a step outside rounds, that at least so many asks follow."""
    places = set[tuple[str, tuple[int, ...]]]()
    for index in reversed(range(1, len(heard))):
        event, before = heard[index], heard[index - 1]
        if _is_asked(seat, event):
            places.add((event["step"], tuple(event["loop"])))
        if len(places) >= asks and (before["round"] or before["step"]) != (event["round"] or event["step"]):
            return index
    return 0


def left_view(events: list[Event], answers: Iterable[Mapping[str, Any]]) -> dict[int, dict[str, int]]:
    """An event's index -> seat -> the number of its first ask at which the event was out of view."""
    asks: dict[tuple[str, int | None], list[list[list[int]]]] = {}
    game = next((event["game"] for event in events if "game" in event), None)
    for answer in answers:
        game = answer.get("game", game)  # an ask before or after the series has the nearest game's view
        if answer["attempt"] == 1:
            asks.setdefault((answer["seat"], game), []).append(answer.get("out_of_view", []))
    indexes, hearing = {id(event): n for n, event in enumerate(events)}, Hearing()
    left: dict[int, dict[str, int]] = {}
    for (seat, game), ranges in asks.items():
        heard = hearing.of(seat, events, game) if any(ranges) else []
        unmarked = set(range(len(heard)))
        for number, runs in enumerate(ranges, start=1):
            gone = unmarked.intersection(n for run in runs for n in range(*run))
            unmarked -= gone
            for position in gone:
                left.setdefault(indexes[id(heard[position])], {})[seat] = number
    return left


def _asks_of(seat: str, heard: list[Event], now: EventPlace) -> dict[tuple[str, tuple[int, ...]], int]:
    """Where each of the seat's asks begins, with the present one last. An ask may have no text."""
    begins: dict[tuple[str, tuple[int, ...]], int] = {}
    asked = {}
    for index, event in enumerate(heard):
        begins.setdefault(place := (event["step"], tuple(event["loop"])), index)
        if _is_asked(seat, event):
            asked[place] = begins[place]
    asked.pop(here := (now.step, now.loop), None)
    return asked | {here: begins.get(here, len(heard))}


def _start_of_rounds(heard: list[Event], now: EventPlace, rounds: int) -> int:
    """Where the last rounds of the present loop begin, or after a loop those of that loop."""
    latest = now if now.round else next((_place_of(one) for one in reversed(heard) if one["round"]), now)
    for index in reversed(range(len(heard))):
        event = heard[index]
        elsewhere = latest.game is None and event["step"].split(".")[:2] != latest.step.split(".")[:2]
        if event["round"] and (elsewhere or event["round"] <= latest.round - rounds):
            return index + 1
    return 0


def _in_same_pass(event: Event, ask: EventPlace, loops: Loops) -> bool:
    """Whether some loop holds both, and none holds them in different passes. In a game, a pass is a round."""
    shared = [
        step for step in loops if ask.step.startswith(f"{step}.") and event["step"].startswith(f"{step}.")
    ]
    same = tuple(event["loop"][: len(shared)]) == ask.loop[: len(shared)]
    return ask.game is not None or (same and any(loops[step] for step in shared))


def _place_of(event: Event) -> EventPlace:
    return EventPlace(event["step"], tuple(event["loop"]), event["round"], event.get("game"))
