"""The memory module: earlier rounds as a rolling summary, and the current one word for word."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

from aschlab.agents.modular.desk import Desk
from aschlab.agents.modular.recall import keep, recall
from aschlab.agents.modular.text import clip, tokens
from aschlab.core.events import Event
from aschlab.models.backend import Overflow

T = TypeVar("T")

LEAST_ROOM = 16
EVENTS_IN_QUERY = 4


async def memory(desk: Desk) -> str:
    view, mind, opening = desk.turn.view, desk.mind, len(desk.opening)
    if mind.get("opening") != opening:  # the first turn, or an overflow has pushed events out of the opening
        mind.update(opening=opening, summarized=opening, summary="", stored=[])
    while events := _due(view[mind["summarized"] :], desk.turn.round, desk.room):
        await _summarize(desk, events)
        mind["summarized"] += len(events)
    recent = desk.transcript(view[mind["summarized"] :])
    return desk.render("memory", summary=mind["summary"], recent=recent, recalled=await _recalled(desk))


def _due(events: Sequence[Event], now: int, room: int) -> Sequence[Event]:
    """What to summarize next: the oldest finished round, else enough of this one to free half of the room."""
    oldest = list(takewhile(lambda event: event["round"] == events[0]["round"], events))
    if oldest and (len(oldest) < len(events) or oldest[0]["round"] != now):
        return oldest
    left = tokens(events)
    if left <= room:
        return []
    count = 0
    while left > room // 2:
        left -= tokens([events[count]])
        count += 1
    return events[:count]


async def _summarize(desk: Desk, events: Sequence[Event]) -> None:
    mind, words = desk.mind, min(desk.spec.memory.words, desk.room)
    for piece in _pieces(desk.transcript(events), 4 * desk.room):
        task = desk.render("summary", summary=mind["summary"], events=piece, words=words)
        prompt = replace(desk, notes={**desk.notes, "memory": ""}).prompt(task)
        written = await desk.write(prompt, words)
        mind["summary"] = written or clip(f"{mind['summary']}\n{piece}".strip(), 2 * words)
    if desk.spec.memory.encoder and mind["summary"]:
        last = events[-1]
        labels = {
            "game": last.get("game", 0),
            "round": last["round"],
            "after": mind["summarized"] + len(events),
        }
        ids = await keep(desk, desk.turn.seat["id"], "summary", [(mind["summary"], {**labels})])
        mind["stored"] = [*mind["stored"], *ids]


def _pieces(text: str, size: int) -> list[str]:
    """The text in parts of at most `size` bytes, cut between lines where it can be."""
    pieces = []
    while text:
        piece = text.encode()[:size].decode(errors="ignore")
        if len(piece) < len(text) and "\n" in piece:
            piece = piece[: piece.rindex("\n") + 1]
        pieces.append(piece.strip())
        text = text[len(piece) :]
    return pieces


async def _recalled(desk: Desk) -> list[str]:
    """The older summaries that bear most on what was just said. An overflow leaves no room for them."""
    older, count = desk.mind["stored"][:-1], desk.spec.memory.recall
    if not older or not count or "room" in desk.mind:
        return []
    query = desk.transcript(reversed(desk.turn.view[-EVENTS_IN_QUERY:]))  # encoders read only a text's start
    (hits,) = await recall(desk, desk.turn.seat["id"], "summary", older, [clip(query, 200)], count)
    return [entry["text"] for entry, _ in sorted(hits, key=lambda hit: older.index(hit[0]["id"]))]


async def within_context(desk: Desk, work: Callable[[Desk], Awaitable[T]]) -> T:
    """Do a turn's work, and after each overflow do it again with half as much kept word for word."""
    view, settings = desk.turn.view, desk.turn.seat["settings"]
    while True:
        try:
            return await work(desk)
        except Overflow as error:
            start = desk.mind.get("forgotten", len(desk.opening))
            if "memory" in desk.spec.modules:
                room = min(desk.room, tokens(view)) // 2
                change, advice = ({"room": room} if room >= LEAST_ROOM else {}), "Use a larger model."
            else:
                may = settings.get("overflow") == "forget" and start < len(view)
                change = {"forgotten": start + (len(view) - start + 1) // 2} if may else {}
                advice = "Give the seat the memory module, or use a larger model."
            if not change:
                raise Overflow(f"Seat {desk.turn.seat['id']}: {error} {advice}") from None
            desk = replace(desk, mind=desk.mind | change)


def overflow_note(desk: Desk) -> str:
    if "room" in desk.mind:
        return f"The context overflowed, so the seat keeps {desk.room} tokens and summarizes the rest."
    if "forgotten" in desk.mind:
        left_out = desk.mind["forgotten"] - len(desk.opening)
        return f"The context overflowed, so {left_out} of the seat's oldest events were left out."
    return ""
