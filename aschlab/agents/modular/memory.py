"""The memory module: a running summary, the current round word for word, and what the store recalls."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

from aschlab.agents.modular.desk import Desk
from aschlab.agents.modular.recall import LESSON, keep, recall
from aschlab.agents.modular.text import clip, tokens, without_asides
from aschlab.core.concurrency import all_of
from aschlab.core.events import Event
from aschlab.memory.store import Entry
from aschlab.models.backend import CHARACTERS_PER_TOKEN, Overflow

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
    shown = desk.render("memory", summary=mind["summary"], recent=recent, recalled=await _recalled(desk))
    lessons = await _lessons(desk)
    return f"{shown}\n\n{desk.render('lessons', lessons=lessons)}".strip() if lessons else shown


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
    """Bring the running summary up to date, and store a summary of these events alone."""
    mind, spec, last = desk.mind, desk.spec.memory, events[-1]
    words, texts = min(spec.words, desk.room), []

    async def write(at: Desk, summary: str, piece: str) -> str:
        task = desk.render("summary", summary=summary, events=piece, words=words)
        written = await at.write(replace(desk, notes={**desk.notes, "memory": ""}).prompt(task), words)
        return written or clip(f"{summary}\n{piece}".strip(), 2 * words)

    for piece in _pieces(desk.transcript(events), CHARACTERS_PER_TOKEN * desk.room):
        jobs = [write(desk, mind["summary"], piece)]
        if spec.encoder and mind["summary"]:
            jobs.append(write(desk.at("memory round"), "", piece))
        mind["summary"], *own = await all_of(jobs)
        texts.append(without_asides(own[0] if own else mind["summary"]))
    if spec.encoder and mind["summary"]:
        labels = {
            "game": last.get("game", 0),
            "round": last["round"],
            "after": mind["summarized"] + len(events),
        }
        ids = await keep(desk, desk.turn.seat["id"], "summary", [(text, {**labels}) for text in texts])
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
    """The earlier rounds that bear most on the present, in order. An overflow leaves no room for them."""
    older, count = desk.mind["stored"][:-1], desk.spec.memory.recalled
    if not older or not count or "room" in desk.mind:
        return []
    found = await _nearest(desk, desk.turn.seat["id"], "summary", older, count)
    found.sort(key=lambda entry: older.index(entry["id"]))
    return [desk.render("round", round=entry["labels"]["round"], summary=entry["text"]) for entry in found]


async def _lessons(desk: Desk) -> list[str]:
    """The lessons of this role's earlier games that bear most on the present."""
    learning, mind = desk.spec.learns(), desk.mind
    if not (learning and learning.recall) or "room" in mind:
        return []
    if "inherited" in mind:  # those of a saved run are not yet in this run's store
        ids = await keep(desk, mind["role"], LESSON, [(text, {"game": 0}) for text in mind.pop("inherited")])
        mind["lessons"] = [*ids, *mind.get("lessons", ())]
    among = mind.get("lessons")
    found = await _nearest(desk, mind["role"], LESSON, among, learning.recall) if among else []
    return [entry["text"] for entry in found]


async def _nearest(desk: Desk, owner: str, kind: str, among: Sequence[str], count: int) -> list[Entry]:
    """Search by the ask and by the last few events, and take from each in turn."""
    heard = desk.transcript(reversed(desk.turn.view[-EVENTS_IN_QUERY:]))  # encoders read only a text's start
    ask = " ".join([desk.turn.text, *desk.turn.question.parts()["options"]]).strip()
    asked = [ask] if ask and count > 1 else []
    hits = await recall(desk, owner, kind, among, [clip(query, 200) for query in (*asked, heard)], count)
    by_text = {entry["text"]: entry for place in zip(*hits, strict=True) for entry, _ in place}
    return list(by_text.values())[:count]


async def within_context(desk: Desk, work: Callable[[Desk], Awaitable[T]]) -> T:
    """Do a turn's work, and after each overflow do it again with half as much kept word for word."""
    view, settings = desk.turn.view, desk.turn.seat["settings"]
    if settings.get("view"):  # its events move from turn to turn
        desk.mind.pop("forgotten", None)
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
