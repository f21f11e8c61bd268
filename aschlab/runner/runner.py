"""Plays the trials that a run folder still lacks."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from aschlab.agents.human import require_terminal
from aschlab.core.concurrency import in_lockstep
from aschlab.core.errors import InputError, Stopped, StudyError
from aschlab.graphs.services import RunServices
from aschlab.models.backend import Postponed
from aschlab.models.gateway import batch_files
from aschlab.models.gateway.budget import Budget
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.results.folder import OpenFolder
from aschlab.results.manifest import PARTICIPANTS, planned_trials
from aschlab.runner.dry_run import Forecast
from aschlab.runner.event_loop import collecting_rarely
from aschlab.runner.judge_test import require_good_judges
from aschlab.runner.progress import Tally, Watcher
from aschlab.runner.replay.before_resume import check_by_replay, find_stale_measures
from aschlab.runner.session import RunSession
from aschlab.runner.trials import TrialPlayer
from aschlab.study.design import Slot

if TYPE_CHECKING:
    from aschlab.models.gateway.batches import Batches
    from aschlab.runner.dask.driver import Cluster


_TRIALS_FOR_WORKERS = 20_000  # below half of this, workers were no faster on an endpoint
_CALLS_FOR_WORKERS = 10  # in a trial with more, a call's trips to the driver cost more than its share of work
_CALLS_TO_REPLAY = 3  # with --batch, a trial with more stays in memory between batches
_MOST_OPEN = 10_000


@dataclass(frozen=True)
class RunOptions:
    out: Path
    limit: int | None = None
    concurrency: int | None = None
    budget: Budget = field(default_factory=Budget)
    workers: int | None = None
    scheduler: str | None = None
    measure_only: bool = False  # take finished trials' measures again, and play no new trial
    retry_invalid: bool = False
    batch: bool = False

    def __post_init__(self) -> None:
        for name in ("limit", "concurrency", "workers"):
            if (value := getattr(self, name)) is not None and (type(value) is not int or value < 1):
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")
        if self.workers and self.scheduler:
            raise InputError("Give either workers or a scheduler, not both.")
        if self.batch and self.on_dask:
            raise InputError("With --batch the service does the work, so leave out the workers.")
        if self.on_dask and not find_spec("distributed"):
            raise InputError('Workers need the dask extra. In the checkout, run: pip install ".[dask]"')

    @property
    def on_dask(self) -> bool:
        return bool(self.workers or self.scheduler)


class Runner:
    """One run on one folder. It raises `Stopped` or `InputError` only after all that arrived is recorded."""

    def __init__(self, trials: TrialPlayer, options: RunOptions, watcher: Watcher) -> None:
        self.options, self._trials, self.watcher = options, trials, watcher
        self.gateway = ModelGateway(
            concurrency=options.concurrency,
            budget=options.budget,
            warn=self._warn,
            can_put_off=not any(seat.human for _, seat in trials.blueprint.compiled.variants),
            batch=options.batch,
        )
        self._tally = Tally(self.gateway.spent, batch=options.batch)
        self._warnings: list[str] = []
        self._session: RunSession | None = None
        self._cluster: Cluster | None = None

    async def run(self, forecast: Forecast) -> None:
        self._forecast, options, tally = forecast, self.options, self._tally
        self._check_options()
        self.gateway.caching.reuse = deepcopy(forecast.reuse)
        async with AsyncExitStack() as self._closing:
            self._folder = folder = await asyncio.to_thread(OpenFolder, options.out, self._trials.blueprint)
            self._closing.callback(folder.close)
            if (folder.finished or folder.begun) and not options.measure_only:
                await check_by_replay(self._trials, folder)
            await find_stale_measures(self._trials, folder)
            await asyncio.to_thread(self._count)
            if forecast.seats_a_person and tally.to_play:
                require_terminal()
            self.watcher.approve(forecast, tally)
            if tally.finished + tally.to_play < tally.planned:
                await self._measure_again()
            await asyncio.to_thread(folder.begin, options.limit, forecast.warnings, not options.measure_only)
            if tally.to_play:
                await asyncio.to_thread(folder.note_ending, None)
                try:
                    await self._play_new_trials()
                except (Stopped, InputError) as error:
                    await asyncio.to_thread(folder.note_ending, str(error))
                    raise

    def _check_options(self) -> None:
        options, forecast = self.options, self._forecast
        if (options.out / PARTICIPANTS).exists() and not options.measure_only:
            raise InputError(
                f"People played {options.out} in browsers. To go on: aschlab serve {options.out}"
            )
        if self._trials.blueprint.spec.people.seats and not options.measure_only:
            raise InputError(
                "`people.seats` puts people in browsers, which takes `aschlab serve`. To run the same file "
                "on models, take that key out, and name the seats with `aschlab serve --people`."
            )
        if forecast.seats_a_person and (options.on_dask or options.batch):
            how = "in batches" if options.batch else "on Dask"
            raise InputError(f"A person answers at this terminal, so the study cannot run {how}.")
        embedded = any(not (one.is_remote or one.is_random) for one in forecast.needs)
        long_trials = forecast.calls > _CALLS_FOR_WORKERS * forecast.trials
        if options.workers and not embedded and (long_trials or forecast.trials < _TRIALS_FOR_WORKERS):
            self.watcher.warn(
                "Workers won't help this run: they take seconds to start, and every call still passes "
                "through this process. For more calls at once, raise --concurrency."
            )
        direct = sorted({one.spec for one in forecast.needs if one.is_remote and not one.takes_batches})
        if options.batch and direct:
            said = f"--batch is for `openai:` and `anthropic:` models, so not for {', '.join(direct)}"
            if not any(model.takes_batches for model in forecast.needs):
                raise InputError(f"{said}. Leave it out.")
            self._warn(f"{said}, whose calls are made one by one at the full price.")

    async def _measure_again(self) -> None:
        """Take the finished trials' measures again. Unless all succeed, the folder keeps the old ones."""
        session, folder = await self._open_session(), self._folder
        await session.journal.hold_back()
        slots = (slot for slot, _ in self._wanted() if slot.id in folder.stale)
        with self.watcher.running(self._tally), collecting_rarely():
            await self._play(
                slots, self._tally.planned - self._tally.to_play, await self._open_batches(session)
            )
        await session.journal.publish()

    async def _open_session(self) -> RunSession:
        if self._session:
            return self._session
        folder, options, tally, closing = self._folder, self.options, self._tally, self._closing
        closing.push_async_callback(asyncio.to_thread, folder.note, {}, self._warnings)
        needs = self._forecast.needs if tally.to_play else {}  # a judge is prepared when it is first asked
        self.watcher.prepare(list(dict.fromkeys(model.spec for model in needs)))
        blueprint, gateway = self._trials.blueprint, self.gateway
        session = await RunSession.open(
            blueprint, folder, gateway, needs, tally, closing, options.concurrency
        )
        self._width = 1 if self._forecast.seats_a_person else self.gateway.models.width(self._forecast.needs)
        if options.on_dask:
            from aschlab.runner.dask.driver import Cluster

            self._cluster = Cluster(session, closing)
            await self._cluster.start(options.workers, options.scheduler)
        else:
            await session.prepare_models()
        self._session = session
        return session

    async def _play_new_trials(self) -> None:
        """Play up to each look that is still to be taken, and then to the end."""
        session, folder, tally = await self._open_session(), self._folder, self._tally
        sizes, planned, played = self._trials.design.look_sizes, self._planned(), 0
        taken = (folder.manifest["looks"] or {}).get("taken", 0)

        def lacking(end: int) -> Iterator[Slot]:
            return (
                one
                for one in islice(self._trials.design.slots(), played, end)
                if one.id not in folder.finished
            )

        with self.watcher.running(tally), collecting_rarely():
            batches = await self._open_batches(session)
            await self._test_judges(RunServices(self.gateway, session.journal, session.store), batches)
            for look, size in enumerate(sizes[:-1], start=1):
                if look <= taken or size > planned:
                    continue
                await self._play(lacking(size), tally.finished + sum(1 for _ in lacking(size)), batches)
                await session.journal.flush()
                decided, played = await asyncio.to_thread(_is_decided, folder.path), size
                await asyncio.to_thread(folder.note_look, look, decided)
                if decided:
                    tally.planned = tally.finished
                    return
            await self._play(lacking(planned), tally.planned, batches)

    async def _play(self, slots: Iterator[Slot], wanted: int, batches: "Batches | None") -> None:
        """Play these trials, and then those that were put off, until `wanted` are finished."""
        session, forecast = await self._open_session(), self._forecast
        services = RunServices(self.gateway, session.journal, session.store)
        while True:
            if self._cluster:
                await self._cluster.play(
                    slots, wanted - self._tally.finished, forecast.calls / forecast.trials
                )
            elif batches and self._keeps_trials_open():
                await self._play_in_lockstep(list(slots), services, session, batches)
            else:
                await self._trials.play_all(session.in_order(slots), self._width, services, session)
            if not (postponed := session.next_round()):
                break
            if batches:
                await batches.send()
            slots = iter(postponed)
        if ending := session.ending(wanted):
            raise ending

    def _keeps_trials_open(self) -> bool:
        """A trial that is replayed for each batch costs the square of its calls; an open one costs memory."""
        forecast = self._forecast
        return forecast.calls > _CALLS_TO_REPLAY * forecast.trials and self._tally.to_play <= _MOST_OPEN

    async def _play_in_lockstep(
        self, slots: list[Slot], services: RunServices, session: RunSession, batches: "Batches"
    ) -> None:
        by_id = {slot.id: slot for slot in slots}

        async def send() -> None:
            session.note_left([by_id[trial] for trial in self.gateway.queue.trials() if trial in by_id])
            try:
                await batches.send()
            except (Stopped, InputError) as error:
                session.stop(error)

        await in_lockstep(
            self._trials.play_all(session.in_order(iter(slots)), len(slots), services, session), send
        )

    async def _test_judges(self, services: RunServices, batches: "Batches | None") -> None:
        while True:
            try:
                return await require_good_judges(self._trials.blueprint, services)
            except StudyError as error:
                raise self._trials.blueprint.document.located(*error.mistakes) from None
            except Postponed:
                if not batches:
                    problem = "A call of the study's `judge_test` keeps failing. Run the command again."
                    raise self.gateway.stopping.reason or Stopped(problem) from None
                await batches.send()

    async def _open_batches(self, session: RunSession) -> "Batches | None":
        """Collect the batches that are already paid for, with or without --batch."""
        folder = self._folder.path / batch_files.FOLDER
        if not (self.options.batch or await asyncio.to_thread(folder.is_dir)):
            return None
        if self.options.measure_only:  # a report does not wait, nor pay twice for a judge
            if self._folder.stale & await asyncio.to_thread(batch_files.trials_in, folder):
                raise InputError("A batch with its judges' calls is open, which `aschlab run` collects.")
            return None
        from aschlab.models.gateway.batches import Batches

        blueprint = self._trials.blueprint
        batches = Batches(self.gateway, session.journal, folder, self.watcher.tell)
        models = {
            one for cell in blueprint.design.cells for one in blueprint.roster.resolve(cell.levels).values()
        }
        self._folder.begun |= await batches.take_up(models)
        return batches if self.options.batch else None

    def _count(self) -> None:
        folder, tally = self._folder, self._tally
        if self.options.retry_invalid:
            folder.retry({slot.id for slot in self._trials.design.slots(self.options.limit)})
        tally.planned = tally.to_play = self._planned()
        for slot, planned in self._wanted() if folder.finished else ():
            if (trial := slot.id) in folder.finished:
                tally.to_play -= planned
                tally.planned += not planned
                tally.finished += trial not in folder.stale

    def _planned(self) -> int:
        planned = planned_trials(self._folder.manifest, self._trials.design, self.options.limit)
        return 0 if self.options.measure_only else planned

    def _wanted(self) -> Iterator[tuple[Slot, bool]]:
        """The planned trials, then any others of the design that have to be measured again."""
        slots, stale = self._trials.design.slots(), self._folder.stale
        yield from ((slot, True) for slot in islice(slots, self._planned()))
        yield from ((slot, False) for slot in (slots if stale else ()) if slot.id in stale)

    def _warn(self, message: str) -> None:
        if message not in self._forecast.warnings:
            self._warnings.append(message)
            with suppress(OSError):  # the terminal may be gone, and a paid call is waiting to be recorded
                self.watcher.warn(message)


def _is_decided(folder: Path) -> bool:
    from aschlab.evaluation.placebo import is_decided  # which needs pandas, as most runs' trials do not
    from aschlab.results.tables import FolderReader

    return is_decided(FolderReader(folder).results)
