"""One trial as its people meet it: what each has heard, what each is asked, and their deadlines."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Any, Protocol

from aschlab.agents.human.browser import KIND
from aschlab.agents.turn import Answer, Seat, Turn
from aschlab.core.answers import STAND_IN
from aschlab.core.chance import rng_from
from aschlab.core.events import Event
from aschlab.core.journal import CallKey
from aschlab.core.views import heard_by
from aschlab.graphs.scope import Scope
from aschlab.results.participants import Party, Person
from aschlab.runner.trials import MEASURE, PROBE
from aschlab.serve.forms import Form
from aschlab.serve.register import Register
from aschlab.study.people_spec import Ending, PeopleSpec

TYPING = 100  # characters of free text that add the delay once more
MOST_TYPED = 500


class House(Protocol):
    """What a room needs of the server."""

    spec: PeopleSpec
    register: Register

    def wake(self, person: str) -> None:
        """Send this person their screen, if it has changed."""

    def end(self, person: Person, ending: Ending) -> None: ...


@dataclass
class Asked:
    id: str  # says nothing of the step, since even a count of asks can give a role away
    form: Form
    deadline: float
    record: asyncio.Future[dict[str, Any] | None]  # None once the person is gone


@dataclass
class PersonSlot:
    """One person's part of the room. In a series of games, its seat may change."""

    person: Person | None
    name: str = ""
    profile: str = ""
    lines: dict[int | None, list[dict[str, Any]]] = field(default_factory=dict)  # by game
    asked: Asked | None = None
    read: int = 0  # how many of the lines were on the page at their last ask
    reading: bool = False  # the trial is over, and they have yet to say that they have read its end

    @property
    def heard(self) -> list[dict[str, Any]]:
        return [line for game in self.lines.values() for line in game]

    @property
    def here(self) -> Person | None:
        return self.person if self.person and not self.person.ending else None


class Room:
    def __init__(self, house: House, party: Party, probes: bool) -> None:
        self._house, self._party, self._probes = house, party, probes
        self.places = [PersonSlot(house.register.people[one] if one else None) for one in party.people]
        self.is_last = party.at + 1 >= len(party.plan)
        self.is_deserted = party.ended  # they had all gone before it opened
        self.over = asyncio.Event()  # nothing more will be said or asked
        self._read = asyncio.Event()
        self.cut_short = False  # by a drop-out
        self.failed = False  # the trial could not be played to any outcome
        self._seats: dict[str, PersonSlot] = {}
        self._seated: object = None
        self._recorded: set[CallKey] = set()
        self._asked_at: dict[tuple[str, tuple[int, ...]], float] = {}

    def place_of(self, person: Person) -> PersonSlot:
        return self.places[self._party.people.index(person.id)]

    def catch_up_on(self, recorded: Iterable[CallKey]) -> None:
        """Leave out the delays until these answers have been replayed."""
        self._recorded = set(recorded)

    def follow(self, scope: Scope) -> None:
        if self.over.is_set():
            return
        seats, events = scope.state["seats"], scope.state["events"]
        if seats is not self._seated:
            self._seat(seats)
        game = scope.game_in_view
        for seat, place in self._seats.items():
            if place.here and (scope.group is None or seat in scope.group):
                view = [one for one in heard_by(seat, events, game) if one["text"]]
                view = list(
                    dropwhile(lambda one: game and "game" not in one, view)
                )  # shown before the series
                place.lines[game] = [_line(scope, seats[seat], event) for event in view]
                self._house.wake(place.here.id)
        self._asked_at[scope.place.step, scope.place.loop] = time.monotonic()
        if scope.place.step == MEASURE and not self._probes:
            self.over.set()  # nobody should wait for the judges

    def _seat(self, seats: dict[str, Seat]) -> None:
        """Give each person a seat. From game to game they keep their side, role or seat, as it was named."""
        people = [seat for seat in seats.values() if seat["player"] == "human"]
        people.sort(key=lambda seat: seat["settings"].get("named", seat["group"]))
        self._seated, self._seats = seats, {}
        for seat, place in zip(people, self.places, strict=bool(seats)):
            self._seats[seat["id"]], place.name, place.profile = place, seat["name"], seat["profile"]
        self._disclose((one["player"], one["name"]) for one in seats.values())

    def _disclose(self, partners: Iterable[tuple[str, str]]) -> None:
        known = self._party.partners
        if new := [(kind, name) for kind, name in partners if name not in known.get(kind, ())]:
            for kind, name in new:
                known.setdefault(kind, []).append(name)
            self._house.register.save(self._party)

    async def pace(self, scope: Scope, turns: list[Turn], answers: list[Answer]) -> None:
        by_people = all(answer.attempts[-1]["read"] == KIND for answer in answers)
        # A game's secret move takes its time even if nobody is asked, or its speed would tell who was.
        if (
            self._recorded
            or self.over.is_set()
            or (by_people and (scope.place.game is None or len(turns) == 1))
        ):
            return
        texts = [
            answer.value if isinstance(answer.value, str) and "options" not in last else answer.reason
            for answer in answers
            if (last := answer.attempts[-1])["read"] != KIND
        ]
        typed = min(max(map(len, texts), default=0), MOST_TYPED)
        chance = rng_from(
            scope.state["trial"]["id"], scope.place.step, scope.place.loop, [one.seat["id"] for one in turns]
        )
        seconds = chance.uniform(*self._house.spec.delay) * (1 + typed / TYPING)
        if (left := self._asked_at[scope.place.step, scope.place.loop] + seconds - time.monotonic()) > 0:
            await asyncio.sleep(left)

    async def ask(self, turn: Turn, request: dict[str, Any]) -> dict[str, Any]:
        place = self._seats[turn.seat["id"]]
        place.profile, place.read = turn.seat["profile"], len(place.heard)
        self._recorded.discard(turn.caller.key)
        try:
            record = await turn.caller.remember(KIND, request, lambda: self._wait_for(turn, place))
        finally:
            place.asked = None  # only now, so that a page moves on once its answer is on disk
            if place.person:
                self._house.wake(place.person.id)
        self.cut_short |= record.get("then") == "end" and turn.caller.key.step != PROBE
        if record.get("then") == "model":
            self._disclose([(STAND_IN, place.name)])
        return record

    async def _wait_for(self, turn: Turn, place: PersonSlot) -> dict[str, Any]:
        house, seconds = self._house, self._house.spec.answer_seconds
        if (person := place.here) is None:
            return self._unanswered(place, "absent")
        future = asyncio.get_running_loop().create_future()
        name = house.register.sign("ask", turn.caller.key)
        place.asked = Asked(name, Form(turn), time.monotonic() + seconds, future)
        house.wake(person.id)
        await asyncio.wait([future], timeout=seconds)
        if future.done():
            if (record := future.result()) is None:
                return self._unanswered(place, "absent")
            if person.misses:
                person.misses = 0
                house.register.save(person)
            return {"person": person.id, **record}
        future.cancel()
        person.misses += 1
        house.register.save(person)
        if person.misses >= house.spec.misses:
            house.end(person, "timed_out")
        return self._unanswered(place, "timed_out")

    def _unanswered(self, place: PersonSlot, status: str) -> dict[str, Any]:
        spec = self._house.spec
        then: str = spec.drop_out if place.person else "model"
        if place.here:
            then = "go_on"
        elif not any(one.here for one in self.places):
            then = "end"  # what models did alone would pass for people's data
        record = {"person": place.person and place.person.id, "status": status, "then": then}
        return record | ({"model": spec.model} if then == "model" else {})

    def answer(self, person: Person, ask: Any, given: Any, reason: Any) -> None:
        """Take an answer to the open ask. One to any other changes nothing. Raises `NotAccepted`."""
        asked = self.place_of(person).asked
        if asked and asked.id == ask and not asked.record.done():
            asked.record.set_result(asked.form.record(given, reason))

    def release(self, person: Person) -> None:
        """Wait no longer for this person, who has gone or has read the trial's end."""
        place = self.place_of(person)
        if person.ending and place.asked and not place.asked.record.done():
            place.asked.record.set_result(None)
        place.reading = False
        if self.over.is_set() and not any(one.reading for one in self.places):
            self._read.set()

    def show_the_end(self) -> None:
        """Let those read on who were told something after their last answer."""
        for place in self.places:
            if place.here and not all(line["own"] for line in place.heard[place.read :]):
                place.reading = True
                self._house.wake(place.here.id)

    async def until_read(self) -> None:
        """Wait for the readers, but no longer than for an answer."""
        if any(place.reading for place in self.places):
            self._read.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._read.wait(), self._house.spec.answer_seconds)


def _line(scope: Scope, seat: Seat, event: Event) -> dict[str, Any]:
    """An event for the page: its words and its speaker's name, and nothing of its audience or data."""
    name, text = scope.seat_names.get(event["speaker"] or ""), event["text"]
    own = event["speaker"] == seat["id"]
    if name and not own:
        group = seat["group"]
        prompts = scope.prompts.over(scope.seat_spec(group).prompts, ("seats", group, "prompts"))
        if "heard" in prompts.replaced:  # the study may keep speakers anonymous
            name, text = "", prompts.render("heard", name=name, text=text)
    return {"speaker": name, "text": text, "own": own} | (
        {"images": event["images"]} if "images" in event else {}
    )
