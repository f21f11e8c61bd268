"""Plays a served study's trials on the same graph and journal as a run's."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from aschlab.core.chance import rng_from
from aschlab.core.errors import Outage, StudyError
from aschlab.graphs.services import RunServices
from aschlab.results.journal_reader import select
from aschlab.results.origin import without_paths
from aschlab.runner.session import RunSession
from aschlab.runner.trials import TrialPlayer
from aschlab.serve.assignment import Planner
from aschlab.serve.room import Room
from aschlab.study.design import Slot

UNATTENDED = 2  # trials at a time, so that those with people get most of the calls
MOST_MISTAKES = 3  # trials in a row that may meet a mistake in the study before it stops
FIRST_WAIT, LONGEST_WAIT = 1, 30  # seconds between tries of a trial that an outage cut off


class Trials:
    def __init__(self, player: TrialPlayer, session: RunSession, warn: Callable[[str], None]) -> None:
        self._player, self._session, self._warn = player, session, warn
        self.services = RunServices(session.gateway, session.journal, session.store)
        self.pictures = player.blueprint.compiled.pictures_by_name
        self.probes = player.blueprint.spec.probe is not None
        self.stopped: str | None = None  # why no new party is seated
        self.outages: dict[str, str] = {}  # by the trial that each cut off. Meanwhile no new party is seated
        self.on_reopening: Callable[[], None] = lambda: None
        self.closing = False
        self._warned: set[str] = set()
        self._mistakes = 0
        self.ended = Counter(
            tuple(row) for row in select(session.folder.path, "SELECT cell, status FROM trials")
        )

    def rng(self, *purpose: object) -> random.Random:
        return rng_from(self._player.design.seed, *purpose)

    def is_finished(self, slot: Slot) -> bool:
        return slot.id in self._session.folder.finished

    def stop(self, error: Exception) -> None:
        if self.stopped is None and not self.closing:
            self.stopped = self._in_words(error)
            self._session.folder.note_ending(self.stopped)
            self._warn(f"{self.stopped} Nobody new is seated. The server stays up to give out the codes.")

    def warn_of(self, error: StudyError) -> None:
        if (problem := self._in_words(error)) not in self._warned:
            self._warned.add(problem)
            self._warn(problem)

    def _in_words(self, error: Exception) -> str:
        if isinstance(error, StudyError):
            error = self._player.blueprint.document.located(*error.mistakes)
        return str(error) or repr(error)

    async def play(self, slot: Slot, room: Room | None) -> None:
        """Play a trial. If an outage cuts it off, try it without its people until the service is back."""
        wait, was_cut = FIRST_WAIT, False
        while (outage := await self._play(slot, room)) and not self.stopped:
            if not self.outages:
                self._warn(f"{outage} The study is paused, and reopens when the service answers.")
            self.outages[slot.id], was_cut = str(outage), True
            self.services.gateway.retrying.begin_round(few_left=True)  # the fault may be this prompt's own
            await asyncio.sleep(wait)
            wait, room = min(2 * wait, LONGEST_WAIT), room.deserted() if room and room.failed else None
        self.outages.pop(slot.id, None)
        if was_cut and not self.outages and not self.stopped:
            self.services.gateway.retrying.begin_round(few_left=False)
            self._warn("The service answers again, and the study is open.")
            self.on_reopening()

    async def _play(self, slot: Slot, room: Room | None) -> Outage | None:
        """Play a trial, or replay as much of it as the journal holds."""
        session, folder, outage = self._session, self._session.folder, None
        try:
            replies, old = await session.past(slot, self.is_finished(slot))
            if room:
                room.catch_up_on(key for (key, _), reply in replies.items() if "person" in reply)
            outcome = await self._player.take(slot, replace(self.services, room=room), None if room else old)
            if not self.is_finished(slot) or old:
                session.finish(slot, outcome)
                self.ended[slot.cell.id, outcome.status] += not old
            folder.finished.add(slot.id)
            self._mistakes = 0
        except Exception as error:
            if self.closing:
                return None
            # One person's odd answer must not end the study, nor an old one every later start.
            self._mistakes += isinstance(error, StudyError) and not (room and room.is_deserted)
            if isinstance(error, Outage):
                outage = error
                folder.begun.add(slot.id)
            elif isinstance(error, StudyError) and self._mistakes < MOST_MISTAKES:
                self._warn(f"{self._in_words(error)} The trial {slot.id} stays unfinished.")
            else:
                self.stop(error)
            if room and not room.over.is_set():
                room.failed = True
                room.problem = without_paths(self._in_words(error), self._player.blueprint, folder.path)
        finally:
            session.release(slot)
        if room:
            room.over.set()
        return outage

    async def play_unattended(self, planner: Planner) -> None:
        """Play the trials that seat nobody, and take again the measures that the study has changed."""
        slots, stale = self._player.design.slots(), self._session.folder.stale

        async def work() -> None:
            while not self.stopped and (slot := next(slots, None)):
                if slot.id in stale or not (planner.size_of(slot) or self.is_finished(slot)):
                    await self.play(slot, None)
                await asyncio.sleep(0)

        await asyncio.gather(*(work() for _ in range(UNATTENDED)))
