"""Has one trial play the past that its branches share, and gives the others its replies."""

import asyncio
from collections import deque
from collections.abc import Iterator

from aschlab.core.journal import FAILED_TRY, RETRIED, Call, CallKey
from aschlab.graphs.steps import BranchStep, PlayStep
from aschlab.graphs.trial import past_of
from aschlab.models.backend import Postponed
from aschlab.results.folder import OpenFolder
from aschlab.results.journal_reader import read_recorded
from aschlab.results.journal_writer import JournalFile
from aschlab.study.design import Slot
from aschlab.study.loading import Blueprint

SHARED = "shared"
"""The journal's kind for a copy of a reply that another branch paid for."""


class WaitsForItsPast(Postponed):
    """Another branch is playing the past that this trial shares."""


def is_before_branch(blueprint: Blueprint, step: str) -> bool:
    steps = blueprint.spec.steps
    at = next((n for n, one in enumerate(steps) if isinstance(one, BranchStep)), 0)
    if step.startswith("steps."):
        return int(step.split(".")[1]) < at
    is_closing = step.startswith(("measures.", "probe"))
    return not is_closing and any(isinstance(one, PlayStep) for one in steps[:at])


class Branches:
    def __init__(self, blueprint: Blueprint, factor: str, folder: OpenFolder, journal: JournalFile) -> None:
        self._blueprint, self._factor, self._folder, self._journal = blueprint, factor, folder, journal
        self._cells: dict[str, list[Slot]] = {}
        for cell in blueprint.design.cells:
            self._cells.setdefault(past_of(factor, cell.labels, "", 0), []).append(Slot(cell, "", 0))
        self._first: dict[str, str] = {}  # a past -> the trial that plays it
        self._played: set[str] = set()  # in this command
        self._waiting: dict[str, list[Slot]] = {}
        self.ready: deque[Slot] = deque()

    async def share_with(self, slot: Slot) -> bool:
        """Copy the past's replies from a branch that has them. Raises `WaitsForItsPast` if none has yet."""
        past, folder = self._past(slot), self._folder
        others = [
            one._replace(item=slot.item, repetition=slot.repetition).id
            for one in self._cells[past_of(self._factor, slot.cell.labels, "", 0)]
        ]
        source = next((one for one in others if one in folder.finished or one in self._played), None)
        if source is None:
            if self._first.setdefault(past, slot.id) != slot.id:
                raise WaitsForItsPast
            sources = [one for one in others if one in folder.begun and one not in folder.retrying]
        else:
            sources = [source]
        sources = [one for one in sources if one != slot.id]
        if not sources:
            return False
        await self._journal.flush()
        own = await self._journal.load(slot.id)
        for (key, digest), reply in (await asyncio.to_thread(self._replies, sources, slot.id)).items():
            if (key, digest) not in own:
                await self._journal.record(Call(key, digest, SHARED, {}, reply))
        return True

    def wait(self, slot: Slot) -> None:
        has_past = self._first[self._past(slot)] in self._played  # it may have finished meanwhile
        (self.ready if has_past else self._waiting.setdefault(self._past(slot), [])).append(slot)

    def finished(self, slot: Slot) -> None:
        self._played.add(slot.id)
        self.ready += self._waiting.pop(self._past(slot), [])

    def ahead_of(self, slots: Iterator[Slot]) -> Iterator[Slot]:
        """The slots, with each waiting branch as soon as its past is played, so that the cells stay even."""
        while slot := self.ready.popleft() if self.ready else next(slots, None):
            yield slot

    def _past(self, slot: Slot) -> str:
        return past_of(self._factor, slot.cell.labels, slot.item, slot.repetition)

    def _replies(self, sources: list[str], trial: str) -> dict[tuple[CallKey, str], dict[str, object]]:
        return {
            (one.key._replace(trial=trial), one.digest): one.reply
            for source in sources
            for one in read_recorded(self._folder.path, source)
            if is_before_branch(self._blueprint, one.key.step)
            and not one.digest.startswith((FAILED_TRY, RETRIED))
        }
