"""One person's part of a room: what their page shows, what they are asked, and what they have earned."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from aschlab.agents.turn import Seat
from aschlab.core.events import Event
from aschlab.core.views import on_one_line
from aschlab.graphs.scope import Scope
from aschlab.results.participants import Person
from aschlab.serve.forms import Form

Line = dict[str, Any]


@dataclass
class Asked:
    id: str  # says nothing of the step, since even a count of asks can give a role away
    form: Form
    record: asyncio.Future[dict[str, Any] | None]  # None once the person is gone
    begun: asyncio.Future[None]  # they have started to answer
    deadline: float | None = None  # None while they read the rules


@dataclass
class Place:
    """In a series of games, its seat may change."""

    person: Person | None
    name: str = ""
    profile: str = ""
    panel: str = ""
    asked: Asked | None = None
    sent: str = ""  # their last answer, until they are asked again
    reading: bool = False  # the trial is over, and they have yet to say that they have read its end
    answered: bool = False
    absent: bool = False  # some ask found them gone
    bonus: float | None = None
    seat_in_game: dict[int, str] = field(default_factory=dict)
    has_read: set[bool] = field(default_factory=set)  # False for the steps' opening, True for a game's
    _game: int | None = None
    _view: list[tuple[Event, Line]] = field(default_factory=list)
    _last_games_end: list[Line] = field(default_factory=list)
    _seen: set[tuple[object, ...]] = field(default_factory=set)  # what was on the page at their last ask

    @property
    def here(self) -> Person | None:
        return self.person if self.person and not self.person.ending else None

    @property
    def lines(self) -> list[Line]:
        return [*self._last_games_end, *(line for _, line in self._view)]

    @property
    def news(self) -> list[Line]:
        """What others have said since their last ask."""
        own = (line for event, line in self._view if _mark(event) not in self._seen and not line["own"])
        return [*self._last_games_end, *own]

    def show(self, scope: Scope, seat: Seat, view: list[Event]) -> None:
        """A seat sees only the present game, but how the last one ended stays until they next answer."""
        if (game := scope.game_in_view) != self._game and self._game:
            self._last_games_end, self.panel = self.news, ""
        self._game = game
        self._view = [(one, _line(scope, seat, one)) for one in view if one["text"] or "images" in one]

    def note_read(self) -> None:
        self._seen, self._last_games_end = {_mark(event) for event, _ in self._view}, []


def _mark(event: Event) -> tuple[object, ...]:
    return event["step"], *event["loop"], event["kind"], event["speaker"], on_one_line(event)["text"]


def _line(scope: Scope, seat: Seat, event: Event) -> Line:
    """An event for the page: its words and its speaker's name, and nothing of its audience or data."""
    name, own = scope.seat_names.get(event["speaker"] or ""), event["speaker"] == seat["id"]
    text = (on_one_line(event) if "game" in event else event)["text"]
    if name and not own:
        group = seat["group"]
        prompts = scope.prompts.over(scope.seat_spec(group).prompts, ("seats", group, "prompts"))
        if "heard" in prompts.replaced:  # the study may keep speakers anonymous
            name, text = "", prompts.render("heard", name=name, text=text)
    return {"speaker": name, "text": text, "own": own} | (
        {"images": event["images"]} if "images" in event else {}
    )
