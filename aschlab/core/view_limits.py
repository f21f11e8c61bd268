"""What a seat with a `view` still has in its prompt, out of all that it has heard."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from aschlab.core.events import Event, EventPlace
from aschlab.core.views import Hearing

Loops = Mapping[str, bool]
"""The key of each step that adds to an event's `loop`: true for a `repeat`, and false for `groups`."""


def in_view(
    seat: str, heard: list[Event], now: EventPlace, limit: Mapping[str, Any], loops: Loops
) -> list[bool]:
    """For each event, whether it is in the opening or the last `rounds`, or comes with the `last` asks."""
    asks = _asks_of(seat, heard, now)
    first_ask = next(iter(asks.values()))
    if limit.get("rounds") is not None:
        opening = next((n for n, event in enumerate(heard[:first_ask]) if event["round"]), first_ask)
        start = _start_of_rounds(heard, now, limit["rounds"])
        return [n < opening or n >= start for n in range(len(heard))]
    places = list(asks)
    oldest = 0 if limit.get("last") is None else max(len(places) - 1 - limit["last"], 0)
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


def as_ranges(kept: Iterable[bool]) -> list[list[int]]:
    """[first, last + 1] of each run of events that are out of view."""
    runs = ([n for n, _ in run] for seen, run in groupby(enumerate(kept), lambda one: one[1]) if not seen)
    return [[run[0], run[-1] + 1] for run in runs]


def left_view(events: list[Event], answers: Iterable[Mapping[str, Any]]) -> dict[int, dict[str, int]]:
    """An event's index -> seat -> the number of its first ask at which the event was out of view."""
    asks: dict[tuple[str, int | None], list[list[list[int]]]] = {}
    for answer in answers:
        if answer["attempt"] == 1:
            asks.setdefault((answer["seat"], answer.get("game")), []).append(answer.get("out_of_view", []))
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
        if event["kind"] == "ask" or event["speaker"] == seat:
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
