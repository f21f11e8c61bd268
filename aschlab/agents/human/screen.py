"""The terminal as people in seats share it. It shows one seat's view at a time."""

import asyncio
import os
import re
import select
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self, TextIO

from aschlab.agents.prompting.views import line
from aschlab.agents.turn import Turn
from aschlab.core.errors import InputError, Stopped
from aschlab.core.events import Event
from aschlab.core.pictures import Picture, in_parts
from aschlab.models.gateway.gateway import ModelGateway

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_CLEAR = "\x1b[H\x1b[2J\x1b[3J"  # the scrollback too
_POLL = 0.1  # seconds between looks at whether the run has been stopped

_screens: dict[ModelGateway, "Screen"] = {}  # of the latest run alone


def require_terminal() -> TextIO:
    """Find the stream on which a person can read. Raises `InputError` if nobody could answer."""
    outputs = [stream for stream in (sys.stderr, sys.stdout) if stream and stream.isatty()]
    if not (outputs and sys.stdin and sys.stdin.isatty()):
        raise InputError(
            "This study seats a person (`human: true`), but there is no terminal to ask them at. "
            "Run it in one, or use `aschlab studio` or `study.graph()`, where a person answers an interrupt."
        )
    return outputs[0]


def screen_of(gateway: ModelGateway) -> "Screen":
    if gateway not in _screens:
        _screens.clear()
        _screens[gateway] = Screen(require_terminal())
    return _screens[gateway]


async def follow(
    gateway: ModelGateway, trial: str, game: int | None, news_for: Callable[[str], list[Event] | None]
) -> None:
    """Let whoever answered last hear what has happened since, such as how the game ended."""
    screen = _screens.get(gateway)
    if screen and screen.place and screen.place[0] == trial:
        _, own_game, seat = screen.place
        if own_game in (None, game) and (view := news_for(seat)) is not None:
            await screen.catch_up(view)


class Screen:
    def __init__(self, output: TextIO) -> None:
        self.place: tuple[str, int | None, str] | None = None  # the trial, game and seat that are shown
        self._output = output
        self._lock = asyncio.Lock()
        self._shown: list[tuple[object, ...]] = []
        self._shared = False

    @asynccontextmanager
    async def seating(self, turn: Turn) -> AsyncIterator[Self]:
        """Show what is new to this seat. People who are asked together take turns at the keyboard."""
        async with self._lock:
            self._turn = turn
            self._raise_if_stopped()
            game = turn.view[-1].get("game") if turn.view else None
            place = (turn.caller.key.trial, game, turn.seat["id"])
            if place != self.place:
                self._shared |= self.place is not None and self.place[:2] == place[:2]
                self.place, self._shown = place, []
                await self._greet(turn)
            await self.catch_up(turn.view)
            if panel := turn.panel():
                await self.show("| " + panel.replace("\n", "\n| "))
            try:
                yield self
            except Stopped as error:
                turn.caller.gateway.stop(error)
                raise

    async def _greet(self, turn: Turn) -> None:
        if self._shared:
            await self._write(_CLEAR)
            await self.ask(f"Pass the keyboard to {turn.seat['name']}, who presses Enter to go on.")
        await self.show(f"\n--- You are {turn.seat['name']}. Ctrl-D stops, and you can come back later. ---")
        if turn.seat["profile"]:
            await self.show(turn.seat["profile"])

    async def catch_up(self, view: list[Event]) -> None:
        """Show new events. A seat's own answers are shown only to someone who has just sat down."""
        marks: list[tuple[object, ...]] = [
            (one["step"], one["loop"], one["kind"], one["speaker"]) for one in view
        ]
        if self._turn.seat["settings"].get("view") and marks[: len(self._shown)] != self._shown:
            await self._write(_CLEAR)  # something has left the view
            await self.show(self._turn.seat["profile"])
            self._shown = []
        seat, news, seated = self._turn.seat["id"], view[len(self._shown) :], bool(self._shown)
        self._shown = marks
        unseen = [
            event
            for event in news
            if (event["text"] or "images" in event)
            and not (seated and event["speaker"] == seat and event["kind"] == "answer")
        ]
        if unseen:
            parts = in_parts("\n".join(self._lines(unseen)), self._turn.caller.pictures)
            await self.show(
                "\n".join(
                    [one if isinstance(one, str) else await asyncio.to_thread(_link_to, one) for one in parts]
                )
            )

    def _lines(self, events: Iterable[Event]) -> Iterable[str]:
        for event in events:  # indented, so that no speaker can pass a line off as another's
            yield line(self._turn, event).replace("\n", "\n    " if event["speaker"] else "\n")

    async def show(self, text: str, end: str = "\n") -> None:
        await self._write(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], text) + end)

    async def ask(self, question: str) -> str:
        await self.show(f"{question}\n> ".lstrip(), end="")
        while (typed := await asyncio.to_thread(_typed)) is None:
            self._raise_if_stopped()
        if not typed:
            await self._write("\n")
            raise Stopped(f"{self._turn.seat['name']} has left.")
        return typed.strip()

    async def _write(self, text: str) -> None:
        encoding = self._output.encoding or "utf-8"
        fitting = text.encode(encoding, "backslashreplace").decode(encoding)
        await asyncio.to_thread(print, fitting, end="", file=self._output, flush=True)

    def _raise_if_stopped(self) -> None:
        if self._turn.caller.gateway.stopped:
            raise Stopped("The run was stopped.")


def _link_to(picture: Picture) -> str:
    """A terminal shows no picture, so it gets a link to a copy, whose name gives nothing away."""
    path = Path(_folder().name) / picture.name
    path.write_bytes(picture.data)
    return path.as_uri()


@cache
def _folder() -> "TemporaryDirectory[str]":
    return TemporaryDirectory(prefix="aschlab-")


def _typed() -> str | None:
    """Read a line without blocking: empty at the end of input, and None if none is ready."""
    if sys.platform == "win32":
        import msvcrt

        return sys.stdin.readline() if msvcrt.kbhit() else time.sleep(_POLL)
    if not select.select([sys.stdin], [], [], _POLL)[0]:
        return None
    try:
        return os.read(sys.stdin.fileno(), 65536).decode(sys.stdin.encoding or "utf-8", "replace")
    except OSError:  # the terminal was closed
        return ""
