"""Takes people from the instructions through the lobby and their trials to an ending."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from itertools import count
from typing import Any

from aschlab.core.errors import StudyError
from aschlab.results.participants import Party, Person
from aschlab.serve.assignment import Plan, Planner
from aschlab.serve.register import Register
from aschlab.serve.room import Room
from aschlab.serve.trials import Trials
from aschlab.study.page_words import PageWords
from aschlab.study.people_spec import Ending
from aschlab.study.spec import StudySpec


class Host:
    def __init__(self, study: StudySpec, register: Register, planner: Planner, trials: Trials) -> None:
        spec = study.people
        self.spec, self.register, self.planner, self.trials = spec, register, planner, trials
        self.name, self.words = study.name, PageWords(study.language, spec.words)
        self.texts = {
            "consent": spec.consent or self.words.say("consent"),
            "instructions": spec.instructions or self.words.say("instructions"),
            "debriefing": spec.debriefing,
        }
        check = [f"{one.text} [{' / '.join(one.choice)}] {one.correct}" for one in spec.check]
        whole = self.texts | {"instructions": "\n\n".join([self.texts["instructions"], *check])}
        self.versions = {page: register.version_of(page, text) for page, text in whole.items() if text}
        trials.on_reopening = self.match
        self.pages: dict[str, list[Callable[[], None]]] = {}  # person -> what wakes each of their open pages
        self.party_of = {one: party for party in register.parties.values() for one in party.people if one}
        self.rooms: dict[str, Room] = {}  # by party
        self.lobby: dict[str, float] = {}  # person -> their deadline, in the order of arrival
        self._arrivals = count(max((one.arrived for one in register.people.values()), default=0) + 1)
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self) -> None:
        """Take up what the folder holds. Every time limit starts afresh, since nobody could act meanwhile."""
        for party in self.register.parties.values():
            self.planner.take(party.plan)
            for at, planned in enumerate(party.plan if party.ended else party.plan[: party.at]):
                if not self.trials.is_finished(slot := self.planner.slot(planned)):
                    # One that was over has only to be measured. One that a stop cut off goes on without
                    # its people, so that the answers that they gave reach the tables.
                    room = Room(self, party, self.trials.probes) if at == party.at else None
                    self._spawn(self.trials.play(slot, room))
            if not party.ended:
                self._spawn(self._play(party))
        for person in sorted(self.register.people.values(), key=lambda person: person.arrived):
            if person.stage == "lobby" and person.id in self.party_of:
                person.stage = "playing"
            elif person.stage == "lobby":
                self._wait(person)
        self._spawn(self.trials.play_unattended(self.planner))

    async def close(self) -> None:
        """Stop playing, and end nobody: the next start goes on."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _spawn(self, job: Coroutine[Any, Any, None]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and isinstance(error := task.exception(), Exception):
                self.trials.stop(error)

        self._tasks.add(task := asyncio.create_task(job))
        task.add_done_callback(done)

    @property
    def closed(self) -> Ending | None:
        """Why nobody new can play, if that is so."""
        return "stopped" if self.trials.stopped else None if self.planner.next_plan() else "full"

    def warn(self, error: StudyError) -> None:
        self.trials.warn_of(error)

    def is_present(self, person: str) -> bool:
        return bool(self.pages.get(person))

    def room_of(self, person: Person) -> Room | None:
        party = self.party_of.get(person.id)
        return self.rooms.get(party.id) if party else None

    def wake(self, person: str) -> None:
        for wake in self.pages.get(person, ()):
            wake()

    def end(self, person: Person, ending: Ending) -> None:
        if person.ending:
            return
        person.stage, person.ending = "ended", ending
        if party := self.party_of.get(person.id):
            person.last_trial = party.at
        self.register.save(person)
        self.lobby.pop(person.id, None)
        if room := self.room_of(person):
            room.release(person)
        self.wake(person.id)

    def leave(self, person: Person) -> None:
        room = self.room_of(person)
        self.end(person, "finished" if room and room.is_completed_by(person) else "left")
        self.match()

    def _finish_those_who_left(self, room: Room) -> None:
        """One who left after their last answer, while others still played, has done all that was asked."""
        for person in (place.person for place in room.places if place.person):
            if (
                person.ending == "left"
                and person.last_trial == self.party_of[person.id].at
                and room.is_completed_by(person)
            ):
                person.ending = "finished"
                room.credit(person)
                self.register.save(person)
                self.wake(person.id)

    def enter_lobby(self, person: Person) -> None:
        person.stage, person.arrived = "lobby", next(self._arrivals)
        self.register.save(person)
        self._wait(person)
        self.match()

    def _wait(self, person: Person) -> None:
        async def expire() -> None:
            await asyncio.sleep(self.spec.lobby_seconds)
            if person.id not in self.lobby:
                return
            plan = self.planner.next_plan()
            closed: Ending | None = self.closed or ("stopped" if self.trials.outages else None)
            if self.spec.no_partner == "model" and self.is_present(person.id) and plan and not closed:
                self._seat(plan, self.present_in_lobby())
            else:
                self.end(person, closed or "no_partner")
            self.match()

        self.lobby[person.id] = time.monotonic() + self.spec.lobby_seconds
        self._spawn(expire())

    def present_in_lobby(self) -> list[str]:
        return [person for person in self.lobby if self.is_present(person)]

    def match(self) -> None:
        """Form parties from those who are present, in the order of their arrival."""
        while self.lobby:
            plan, present = self.planner.next_plan(), self.present_in_lobby()
            if ending := self.closed:
                for person in list(self.lobby):
                    self.end(self.register.people[person], ending)
            elif plan and len(present) >= plan.size and not self.trials.outages:
                self._seat(plan, present[: plan.size])
            else:
                break
        for person in self.lobby:
            self.wake(person)

    def _seat(self, plan: Plan, people: list[str]) -> None:
        register = self.register
        seated: list[str | None] = [*people, *[None] * (plan.size - len(people))]
        name = f"G{len(register.parties) + 1}"
        self.trials.rng(name).shuffle(seated)  # or the first to arrive would always get the same role
        register.save(party := Party(name, seated, plan.trials))
        register.parties[name] = party
        self.planner.take(plan.trials)
        for one in people:
            del self.lobby[one]
            self.party_of[one], register.people[one].stage = party, "playing"
            register.save(register.people[one])
        self._spawn(self._play(party))

    def read_on(self, person: Person) -> None:
        """Note that a person has read a trial's end."""
        room = self.room_of(person)
        if room and room.place_of(person).reading:
            room.release(person)
            self._finish_early(room)

    def _finish_early(self, room: Room) -> None:
        """After the last trial, nobody waits for the others to read."""
        for place in room.places if room.is_last else ():
            if place.here and not place.reading:
                self.end(place.here, "finished")

    async def _play(self, party: Party) -> None:
        people = [self.register.people[one] for one in party.people if one]
        ending: Ending = "finished"
        while party.at < len(party.plan) and ending == "finished":
            room = self.rooms[party.id] = Room(self, party, self.trials.probes)
            self._spawn(self.trials.play(self.planner.slot(party.plan[party.at]), room))
            await room.over.wait()
            party.problem = None if room.cut_short and not room.failed else room.problem
            if room.failed:
                ending = "stopped"
                break
            if not (room.cut_short or room.problem):
                self._finish_those_who_left(room)
                room.show_the_end()
                self._finish_early(room)
                await room.until_read()
            gone = [person.ending not in (None, "finished") for person in people]
            party.at += 1
            more = party.at < len(party.plan)
            if party.problem:
                ending = "broken"
            elif room.cut_short or (more and (all(gone) or (any(gone) and self.spec.drop_out == "end"))):
                ending = "partner_left"
            elif more:
                self.register.save(party)
        for person in people:
            self.end(person, ending)
        begun = party.at + (ending == "stopped")
        self.planner.give_back(party.plan[begun:])
        party.plan, party.ended = party.plan[:begun], True
        self.register.save(party)
        self.rooms.pop(party.id, None)
        self.match()
