"""Records one command's trials in a run folder, and decides when the command stops."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from aschlab.core.errors import InputError, Mistake, Stopped, StudyError
from aschlab.core.journal import CallKey
from aschlab.memory import Store, open_store
from aschlab.memory.store import FOLDER
from aschlab.models.backend import CutByCap, ModelInfo, Need, Postponed
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.spec import ModelSpec
from aschlab.results.folder import OpenFolder
from aschlab.results.journal_reader import read_outcome, read_versions
from aschlab.results.journal_writer import JournalFile
from aschlab.results.manifest import JOURNAL
from aschlab.results.outcome import Outcome
from aschlab.results.resume_check import item_mark
from aschlab.runner.branches import Branches, WaitsForItsPast
from aschlab.runner.progress import Tally
from aschlab.study.design import Slot
from aschlab.study.loading import Blueprint

MOST_FAILURES = 20  # trials that hit a mistake in the study, before the run gives up
FEW_PROMPTS = 3  # with this few trials still failing, test whether the service is up
MOST_CUT = 5  # replies that run into the budget's cap, and one more for every four finished trials
MOST_UNANSWERED = 5  # first trials, all without probabilities or a visible reply, before the run gives up


@dataclass
class RunSession:
    blueprint: Blueprint
    folder: OpenFolder
    journal: JournalFile
    store: Store
    gateway: ModelGateway
    concurrency: int | None
    needs: dict[ModelSpec, set[Need]]
    tally: Tally
    few_left: bool = False
    _postponed: list[Slot] = field(default_factory=list)
    _cut: list[CutByCap] = field(default_factory=list)
    _mistakes: list[Mistake] = field(default_factory=list)
    _waiting: list[tuple[Slot, Outcome]] = field(default_factory=list)
    _failure: Exception | None = None

    def __post_init__(self) -> None:
        self.models, factor = self.folder.known_models(), self.blueprint.compiled.branch
        self.branches = Branches(self.blueprint, factor, self.folder, self.journal) if factor else None
        self._item_mark = cache(lambda item: item_mark(self.blueprint.design.items[item]))

    @classmethod
    async def open(
        cls,
        blueprint: Blueprint,
        folder: OpenFolder,
        gateway: ModelGateway,
        needs: dict[ModelSpec, set[Need]],
        tally: Tally,
        closing: AsyncExitStack,
        concurrency: int | None = None,
    ) -> "RunSession":
        """Open the journal and the store. They close after the gateway, whose last calls they record."""
        await asyncio.to_thread(folder.upgrade)
        for spec, versions in (await asyncio.to_thread(read_versions, folder.path)).items():
            gateway.metering.note_version(spec, next(iter(versions)))
        journal, store = JournalFile(folder.path / JOURNAL, folder.retrying), open_store(folder.path / FOLDER)
        for part in (journal, store, gateway):
            closing.push_async_callback(part.close)
        await journal.load("")
        return cls(blueprint, folder, journal, store, gateway, concurrency, needs, tally)

    async def prepare_models(self) -> None:
        await self.note(await self.gateway.prepare_all(self.needs, self.journal, self.models))

    @property
    def stopped(self) -> bool:
        return self._failure is not None or self.gateway.stopped

    def stop(self, error: Exception) -> None:
        """Start nothing new. Calls in flight finish and are recorded."""
        self._failure = self._failure or self.gateway.stopping.reason or error
        self.gateway.stop(
            error if isinstance(error, Stopped | InputError) else Stopped("The run has failed.")
        )

    async def note(self, models: dict[str, ModelInfo]) -> None:
        self.models |= models
        await asyncio.to_thread(self.folder.note, models, [])

    async def past(
        self, slot: Slot, begun: bool = False
    ) -> tuple[dict[tuple[CallKey, str], dict[str, Any]], Outcome | None]:
        """A trial's recorded replies, and its outcome if it only has to be measured again."""
        trial, folder = slot.id, self.folder
        stale = trial in folder.stale
        begun |= bool(self.branches and not stale and await self.branches.share_with(slot))
        replies = await self.journal.load(trial, begun or stale or trial in folder.begun)
        return replies, await asyncio.to_thread(read_outcome, folder.path, trial) if stale else None

    async def begin(self, slot: Slot) -> Outcome | None:
        return (await self.past(slot))[1]

    def postpone(self, slot: Slot, reason: Postponed) -> None:
        if self.branches and isinstance(reason, WaitsForItsPast):
            return self.branches.wait(slot)
        self.folder.begun.add(slot.id)
        if not isinstance(reason, CutByCap):
            self._postponed.append(slot)
            return
        self._cut.append(reason)
        if len(self._cut) >= MOST_CUT + self.tally.finished / 4:  # the money would buy little else
            self.stop(reason)

    def next_round(self) -> list[Slot]:
        """The trials that were put off."""
        slots, self._postponed = self._postponed, []
        self.note_left(slots)
        slots += self.in_order(iter(()))
        return [] if self.stopped else slots

    def in_order(self, slots: Iterator[Slot]) -> Iterator[Slot]:
        return self.branches.ahead_of(slots) if self.branches else slots

    def note_left(self, slots: list[Slot]) -> None:
        """Tell the gateway whether the trials that wait come down to a few prompts."""
        design = self.blueprint.design
        counts = [len(slots)]
        for own, every in (
            ({one.item for one in slots}, design.items),
            ({one.cell.id for one in slots}, design.cells),
        ):
            counts += [len(own)] if 2 * len(own) <= len(every) else []
        self.few_left = 0 < min(counts) <= FEW_PROMPTS and self.tally.finished >= len(slots)
        self.gateway.retrying.begin_round(self.few_left)

    def release(self, slot: Slot) -> None:
        self.journal.release(slot.id)

    def finish(self, slot: Slot, outcome: Outcome) -> None:
        """Record a trial. First ones that the set-up spoils wait, so that the study can still change."""
        self._waiting.append((slot, outcome))
        if self.branches:
            self.branches.finished(slot)
        problem = self.gateway.reasoning.only_silence() if outcome.status == "invalid" else None
        problem = problem and f"None of the first trials got an answer. {problem}"
        if outcome.cause == "unscored":
            problem = f"None of the first trials could be scored. {outcome.error}"
        if problem and not self.tally.finished:
            if len(self._waiting) >= min(MOST_UNANSWERED, self.tally.planned):
                self.stop(InputError(problem))
            return
        while self._waiting:
            slot, outcome = self._waiting.pop()
            mark = self._item_mark(slot.item)
            self.journal.finish(outcome, slot.cell.id, slot.item, mark, self.folder.identity.measured)
            self.tally.finished += 1
            self.tally.invalid += outcome.status == "invalid"

    def fail(self, error: StudyError) -> None:
        """Note a mistake that a trial met. That trial stays unfinished, and the others go on."""
        self._mistakes += [one for one in error.mistakes if all(one.key != old.key for old in self._mistakes)]
        self.tally.failed += 1
        if self.tally.failed >= MOST_FAILURES:
            self.stop(error)

    def ending(self, wanted: int) -> Exception | None:
        """Why the run has failed, or fewer trials are finished than `wanted`."""
        if self._mistakes:
            return self.blueprint.document.located(*self._mistakes)
        if not self.stopped and (problem := self.gateway.reasoning.never_thought()):
            return InputError(problem)
        unfinished = self.gateway.stopping.reason or next(iter(self._cut), None)
        return self._failure or (unfinished if self.tally.finished < wanted else None)
