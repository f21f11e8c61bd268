"""One trial as its people meet it: what each has heard, what each is asked, and their deadlines."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Protocol

from aschlab.agents.human.browser import KIND
from aschlab.agents.turn import Answer, Seat, Turn
from aschlab.core.answers import STAND_IN
from aschlab.core.chance import rng_from
from aschlab.core.errors import StudyError
from aschlab.core.journal import CallKey
from aschlab.graphs.bonus import bonus_of
from aschlab.graphs.node_functions import news_for
from aschlab.graphs.panel import panel_of
from aschlab.graphs.scope import Scope
from aschlab.graphs.state import MEASURE
from aschlab.results.participants import Party, Person
from aschlab.runner.trials import PROBE
from aschlab.serve.forms import Form, as_understood
from aschlab.serve.option_order import in_steady_order
from aschlab.serve.place import Asked, Place
from aschlab.serve.register import Register
from aschlab.study.page_words import PageWords
from aschlab.study.people_spec import Ending, PeopleSpec

TYPING = 100  # characters of free text that add the delay once more
MOST_TYPED = 500
READING = 3  # the default time for reading the rules, in times for an answer


class House(Protocol):
    """What a room needs of the server."""

    spec: PeopleSpec
    register: Register
    words: PageWords

    def wake(self, person: str) -> None:
        """Send this person their screen, if it has changed."""

    def end(self, person: Person, ending: Ending) -> None: ...

    def warn(self, error: StudyError) -> None: ...


class Room:
    def __init__(self, house: House, party: Party, probes: bool) -> None:
        self._house, self._party, self._probes, self._at = house, party, probes, party.at
        self.places = [Place(house.register.people[one] if one else None) for one in party.people]
        self.is_last = party.at + 1 >= len(party.plan)
        self.is_deserted = party.ended  # they had all gone before it opened
        self.has_others = False  # the trial has several seats
        self.over = asyncio.Event()  # nothing more will be said or asked
        self._read = asyncio.Event()
        self.cut_short = False  # by a drop-out
        self.failed = False  # the trial could not be played to any outcome
        self.problem: str | None = None  # why it broke off or failed
        self._seats: dict[str, Place] = {}
        self._scopes: dict[str, Scope] = {}  # by seat: where it was last followed
        self._seated: object = None
        self._recorded: set[CallKey] = set()
        self._asked_at: dict[tuple[str, tuple[int, ...]], float] = {}

    def deserted(self) -> "Room":
        """A room in which to finish this trial once its party has been sent home."""
        return Room(self._house, self._party, self._probes)

    def place_of(self, person: Person) -> Place:
        return self.places[self._party.people.index(person.id)]

    def catch_up_on(self, recorded: Iterable[CallKey]) -> None:
        """Leave out the delays until these answers have been replayed."""
        self._recorded = set(recorded)

    def follow(self, scope: Scope) -> None:
        if self.over.is_set():
            return
        if (seats := scope.state["seats"]) is not self._seated:
            self._seat(seats)
        for seat, place in self._seats.items():
            if scope.group is None or seat in scope.group:
                self._scopes[seat] = scope
                self._note_bonus(scope, seat, place)
                if place.here and not place.asked:
                    self._update(scope, seats[seat], place)
                    self._house.wake(place.here.id)
        self._asked_at[scope.place.step, scope.place.loop] = time.monotonic()
        self.problem = self.problem or scope.state["error"]
        if scope.place.step == MEASURE and not self._probes:
            self.over.set()  # nobody should wait for the judges

    def _update(self, scope: Scope, seat: Seat, place: Place) -> None:
        if (view := news_for(scope, seat["id"])) is not None:
            place.show(scope, seat, view)
        with suppress(StudyError):  # between two steps, some of its values may be lacking
            panel = panel_of(scope, seat["id"])
            place.panel = place.panel if panel is None else panel

    def _note_bonus(self, scope: Scope, seat: str, place: Place) -> None:
        """Keep the amount up to date, so that it is there however a person's part ends."""
        if (written := self._house.spec.bonus) is None or place.person is None:
            return
        if game := scope.state["table"].get("game"):
            place.seat_in_game[game] = seat
        try:
            place.bonus = bonus_of(scope, written, seat, place.seat_in_game)
        except StudyError as error:
            place.bonus = None
            if scope.place.step == MEASURE and not scope.state["error"]:
                self._house.warn(error)
        if place.here and (not self._recorded or scope.place.step == MEASURE):
            self.credit(place.here)

    def credit(self, person: Person) -> None:
        """Write down what a person has earned in this trial so far."""
        place = self.place_of(person)
        earlier = [*person.bonuses, *[None] * self._at][: self._at]
        amounts = [*earlier, place.bonus if place.answered else place.bonus or 0.0]
        if self._house.spec.bonus is not None and amounts != person.bonuses:
            person.bonuses = amounts
            self._house.register.save(person)

    def _seat(self, seats: dict[str, Seat]) -> None:
        """Give each person a seat. From game to game they keep their side, role or seat, as it was named."""
        people = [seat for seat in seats.values() if seat["player"] == "human"]
        people.sort(key=lambda seat: seat["settings"].get("named", seat["group"]))
        self._seated, self._seats, self.has_others = seats, {}, len(seats) > 1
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
        place, scope = self._seats[turn.seat["id"]], self._scopes[turn.seat["id"]]
        place.profile, place.sent = turn.seat["profile"], ""
        place.show(scope, turn.seat, turn.view)
        try:
            turn.panel()
        except StudyError as error:  # an old panel would show old numbers
            place.panel = ""
            self._house.warn(error)
        is_new = self._at == 0 and bool(scope.place.game) not in place.has_read
        place.has_read.add(bool(scope.place.game))
        self._recorded.discard(turn.caller.key)
        try:
            record = await turn.caller.remember(KIND, request, lambda: self._wait_for(turn, place, is_new))
            if "value" in record:
                place.answered = True
                self._note_bonus(scope, turn.seat["id"], place)
                is_hidden = getattr(turn.question, "show", None) == "hidden"  # its options stay so
                language = self._house.words.language
                place.sent = (
                    record["reply"] if is_hidden else as_understood(turn.question, record["value"], language)
                )
        finally:
            place.asked = None  # only now, so that a page moves on once its answer is on disk
            place.note_read()
            if place.person:
                self._house.wake(place.person.id)
        place.absent |= record.get("status") == "absent"
        self.cut_short |= record.get("then") == "end" and turn.caller.key.step != PROBE
        if record.get("then") == "model":
            self._disclose([(STAND_IN, place.name)])
        return record

    async def _wait_for(self, turn: Turn, place: Place, is_new: bool) -> dict[str, Any]:
        house, loop = self._house, asyncio.get_running_loop()
        if (person := place.here) is None:
            return self._unanswered(place, "absent")
        name, form = house.register.sign("ask", turn.caller.key), self._form(turn, person)
        asked = place.asked = Asked(name, form, loop.create_future(), loop.create_future())
        seconds, reading = house.spec.answer_seconds, house.spec.reading_seconds
        if is_new and reading != 0:
            house.wake(person.id)
            signs: list[asyncio.Future[Any]] = [asked.record, asked.begun]
            await asyncio.wait(
                signs, timeout=reading or READING * seconds, return_when=asyncio.FIRST_COMPLETED
            )
        if not asked.record.done():
            asked.deadline = time.monotonic() + seconds
            house.wake(person.id)
            await asyncio.wait([asked.record], timeout=seconds)
        if asked.record.done():
            if (record := asked.record.result()) is None:
                return self._unanswered(place, "absent")
            if person.misses:
                person.misses = 0
                house.register.save(person)
            return {"person": person.id, **record}
        asked.record.cancel()
        person.misses += 1
        house.register.save(person)
        if person.misses >= house.spec.misses:
            house.end(person, "timed_out")
        return self._unanswered(place, "timed_out")

    def _form(self, turn: Turn, person: Person) -> Form:
        known = len(person.orders)
        question = in_steady_order(turn.question, turn.names, person.orders)
        if len(person.orders) > known:
            self._house.register.save(person)
        return Form(turn, question, self._house.words)

    def _unanswered(self, place: Place, status: str) -> dict[str, Any]:
        spec = self._house.spec
        then: str = spec.drop_out if place.person else "model"
        if place.here and then == "end":
            then = "go_on"
        elif not any(one.here for one in self.places):
            then = "end"  # what models did alone would pass for people's data
        record = {"person": place.person and place.person.id, "status": status, "then": then}
        return record | ({"model": spec.model} if then == "model" else {})

    def begin(self, person: Person, ask: Any) -> None:
        """Start the clock for a person who has read the rules."""
        if (asked := self.place_of(person).asked) and asked.id == ask and not asked.begun.done():
            asked.begun.set_result(None)

    def answer(self, person: Person, ask: Any, given: Any, reason: Any) -> None:
        """Take an answer to the open ask. One to any other changes nothing. Raises `NotAccepted`."""
        asked = self.place_of(person).asked
        if asked and asked.id == ask and not asked.record.done():
            asked.record.set_result(asked.form.record(given, reason))

    def is_completed_by(self, person: Person) -> bool:
        """Whether the party's last trial has come to its end, and never found this person gone."""
        whole = self.over.is_set() and not (self.cut_short or self.failed or self.problem)
        return self.is_last and whole and not self.place_of(person).absent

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
            if place.here and place.news:
                place.reading = True
                self._house.wake(place.here.id)

    async def until_read(self) -> None:
        """Wait for the readers, but no longer than for an answer."""
        if any(place.reading for place in self.places):
            self._read.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._read.wait(), self._house.spec.answer_seconds)
