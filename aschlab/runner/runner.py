"""Plays the trials that a run folder still lacks."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from aschlab.agents.human import require_terminal
from aschlab.core.errors import InputError
from aschlab.graphs.context import Services
from aschlab.memory import open_store
from aschlab.memory.store import FOLDER
from aschlab.models.budget import Budget
from aschlab.models.gateway import ModelGateway
from aschlab.results.folder import OpenFolder
from aschlab.results.journal_writer import JournalFile
from aschlab.results.manifest import JOURNAL
from aschlab.runner.dry_run import Forecast
from aschlab.runner.event_loop import collecting_rarely
from aschlab.runner.progress import Tally, Watcher
from aschlab.runner.session import RunSession
from aschlab.runner.trials import TrialPlayer
from aschlab.study.design import Slot


@dataclass(frozen=True)
class RunOptions:
    out: Path
    limit: int | None = None
    concurrency: int | None = None
    budget: Budget = field(default_factory=Budget)
    workers: int | None = None
    scheduler: str | None = None
    measure_only: bool = False  # take finished trials' measures again, and play no new trial

    def __post_init__(self) -> None:
        for name in ("limit", "concurrency", "workers"):
            if (value := getattr(self, name)) is not None and (type(value) is not int or value < 1):
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")
        if self.workers and self.scheduler:
            raise InputError("Give either workers or a scheduler, not both.")
        if self.on_dask and not find_spec("distributed"):
            raise InputError('Workers need the dask extra. In the checkout, run: pip install ".[dask]"')

    @property
    def on_dask(self) -> bool:
        return bool(self.workers or self.scheduler)


class Runner:
    """One run on one folder. It raises `Stopped` or `InputError` only after all that arrived is recorded."""

    def __init__(self, trials: TrialPlayer, options: RunOptions, watcher: Watcher) -> None:
        self.options, self._trials, self._watcher = options, trials, watcher
        self.gateway = ModelGateway(concurrency=options.concurrency, budget=options.budget, warn=self._warn)
        self._tally = Tally(self.gateway.spent)
        self._warnings: list[str] = []

    async def run(self, forecast: Forecast) -> None:
        if forecast.seats_a_person and self.options.on_dask:
            raise InputError("A person answers at this terminal, so the study cannot run on Dask.")
        async with AsyncExitStack() as closing:
            self._folder = await asyncio.to_thread(OpenFolder, self.options.out, self._trials.blueprint)
            closing.callback(self._folder.close)
            await asyncio.to_thread(self._count)
            if forecast.seats_a_person and self._tally.to_play:
                require_terminal()
            self._watcher.approve(forecast, self._tally)
            await asyncio.to_thread(self._folder.begin, self.options.limit, forecast.warnings)
            if self._tally.finished == self._tally.planned:
                return
            session = await self._open_session(forecast, closing)
            if self.options.on_dask:
                await self._play_on_dask(session, forecast, closing)
            else:
                await self._play_here(session, forecast)
            ending = session.ending()
        if ending:
            raise ending

    async def _open_session(self, forecast: Forecast, closing: AsyncExitStack) -> RunSession:
        """Open the journal and the store. They close after the gateway, whose last calls they record."""
        folder, options, tally = self._folder, self.options, self._tally
        closing.push_async_callback(asyncio.to_thread, folder.note, {}, self._warnings)
        journal, store = JournalFile(folder.path / JOURNAL), open_store(folder.path / FOLDER)
        for part in (journal, store, self.gateway):
            closing.push_async_callback(part.close)
        await journal.load("")
        needs = forecast.needs if tally.to_play else {}  # a judge is prepared when it is first asked
        self._watcher.prepare(list(dict.fromkeys(model.spec for model in needs)))
        limits = (options.budget, options.concurrency)
        return RunSession(self._trials.blueprint, folder, journal, store, self.gateway, *limits, needs, tally)

    async def _play_here(self, session: RunSession, forecast: Forecast) -> None:
        await session.note(await self.gateway.prepare_all(session.needs, session.journal, session.models))
        services = Services(self.gateway, session.journal, session.store)
        width = 1 if forecast.seats_a_person else self.gateway.width(forecast.needs)
        with self._watcher.running(self._tally), collecting_rarely():
            await self._trials.play_all(self._pending(), width, services, session)

    async def _play_on_dask(self, session: RunSession, forecast: Forecast, closing: AsyncExitStack) -> None:
        from aschlab.runner.dask.driver import Cluster

        cluster, tally = Cluster(session, closing), self._tally
        self.gateway.width(forecast.needs)  # the gateway learns each model's own limit
        await cluster.start(self.options.workers, self.options.scheduler)
        with self._watcher.running(tally), collecting_rarely():
            await cluster.play(
                self._pending(), tally.planned - tally.finished, forecast.calls / forecast.trials
            )

    def _count(self) -> None:
        folder, tally = self._folder, self._tally
        tally.planned = tally.to_play = self._planned()
        for slot, planned in self._wanted() if folder.finished else ():
            if (trial := slot.id) in folder.finished:
                tally.to_play -= planned
                tally.planned += not planned
                tally.finished += trial not in folder.stale

    def _planned(self) -> int:
        return 0 if self.options.measure_only else self._trials.design.within(self.options.limit)

    def _wanted(self) -> Iterator[tuple[Slot, bool]]:
        """The planned trials, then any others of the design that have to be measured again."""
        slots, stale = self._trials.design.slots(), self._folder.stale
        yield from ((slot, True) for slot in islice(slots, self._planned()))
        yield from ((slot, False) for slot in (slots if stale else ()) if slot.id in stale)

    def _pending(self) -> Iterator[Slot]:
        settled = self._folder.finished - self._folder.stale
        return (slot for slot, _ in self._wanted() if slot.id not in settled)

    def _warn(self, message: str) -> None:
        self._warnings.append(message)
        self._watcher.warn(message)
