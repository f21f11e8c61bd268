"""Plays trials on a Dask worker, using the driver's journal, budget, limits and store."""

import asyncio
import itertools
import pickle
import threading
import uuid
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import distributed
from langsmith import tracing_context

from aschlab.core.errors import InputError, Stopped, StudyError
from aschlab.core.journal import Call, CallKey
from aschlab.core.version import __version__
from aschlab.graphs.services import RunServices
from aschlab.memory.store import Entry, Labels
from aschlab.models.backend import Postponed
from aschlab.models.gateway.budget import Budget, Ending
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.spec import ModelSpec
from aschlab.results.outcome import Outcome
from aschlab.runner.dask.messages import HEARTBEAT, Outbox, inbox
from aschlab.runner.event_loop import collecting_rarely
from aschlab.runner.trials import TrialPlayer
from aschlab.study.design import Slot

TrialAddress = tuple[int, str, int]
"""A slot, with its cell by position."""

_sessions: dict[str, Future["WorkerSession"]] = {}


def play_batch(run: str, places: list[TrialAddress], width: int, few_left: bool) -> None:
    """The Dask task. Its trials go to the driver one by one, so playing it twice repeats none.

    `run` is the id of the driver's Dask client, and names its queue.
    """
    worker = distributed.get_worker()
    joining: Future[WorkerSession] = Future()
    if _sessions.setdefault(f"{run} {worker.address}", joining) is joining:
        threading.Thread(target=asyncio.run, args=(_serve(run, worker, joining),), daemon=True).start()
    session = _sessions[f"{run} {worker.address}"].result()
    session.gateway.retrying.begin_round(few_left)
    asyncio.run_coroutine_threadsafe(session.play(places, width), session.loop).result()


async def _serve(run: str, worker: Any, joining: Future["WorkerSession"]) -> None:
    """One event loop for all of a worker's batches, until the driver says goodbye or is gone."""
    try:
        reaching = {"security": worker.security, "set_as_default": False, "asynchronous": True}
        async with distributed.Client(worker.scheduler.address, **reaching) as client:
            link = DriverLink(client, run, worker.address)
            try:
                session = await WorkerSession.join(link)
                joining.set_result(session)
                with collecting_rarely():
                    await link.listening
                await session.gateway.close()
            finally:
                await link.close()
    except Exception as error:
        if not joining.done():
            joining.set_exception(error)
    finally:
        await asyncio.sleep(1)  # so that batches that were just handed over fail as this one did
        del _sessions[f"{run} {worker.address}"]


class DriverLink:
    """Calls the methods of the driver's `DriverService`."""

    def __init__(self, client: Any, run: str, address: str) -> None:
        self._sender = (f"{run}-{uuid.uuid4().hex}", address)
        self._outbox = Outbox(distributed.Queue(run, client))
        self._inbox = distributed.Queue(self._sender[0], client)
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self.numbers = itertools.count(1)
        self.listening = asyncio.create_task(self._listen(client, run))

    def tell(self, method: str, *arguments: Any) -> None:
        self._outbox.send((self._sender, None, method, arguments))

    async def ask(self, method: str, *arguments: Any) -> Any:
        if self.listening.done():
            raise Stopped("The driver is gone.")
        number = next(self.numbers)
        self._waiting[number] = reply = asyncio.get_running_loop().create_future()
        self._outbox.send((self._sender, number, method, arguments))
        return await reply

    async def close(self) -> None:
        self.listening.cancel()
        await self._outbox.close()
        self._inbox.close()

    async def _listen(self, client: Any, driver: str) -> None:
        def is_connected(dask_scheduler: Any) -> bool:  # local, so that it is sent by value
            return driver in dask_scheduler.clients

        reading = asyncio.create_task(self._read())
        try:
            with suppress(OSError):
                while not reading.done() and await client.run_on_scheduler(is_connected):
                    await asyncio.wait([reading], timeout=HEARTBEAT)
        finally:
            reading.cancel()
            for reply in self._waiting.values():
                if not reply.done():
                    reply.set_exception(Stopped("The driver is gone."))

    async def _read(self) -> None:
        with suppress(OSError):
            async for number, value, error in inbox(self._inbox):
                if number is None:  # goodbye
                    return
                if not (reply := self._waiting.pop(number)).done():
                    reply.set_exception(error) if error else reply.set_result(value)


class WorkerSession:
    """Plays trials. It is also their journal and their store, by way of the driver."""

    def __init__(
        self, link: DriverLink, trials: TrialPlayer, concurrency: int | None, budget: Budget
    ) -> None:
        self.loop, self._link, self._trials = asyncio.get_running_loop(), link, trials
        self._replies: dict[str, dict[tuple[CallKey, str], dict[str, Any]]] = {}
        self._uses_store = False
        self.gateway = ModelGateway(
            can_put_off=True,
            concurrency=concurrency,
            budget=budget,
            warn=lambda message: link.tell("warn", message),
            shared_limit=self._turn,
        )

    @classmethod
    async def join(cls, link: DriverLink) -> "WorkerSession":
        study, needs, known, probes, concurrency, limits, reuse = await link.ask("join", __version__)
        try:
            trials = await asyncio.to_thread(lambda: TrialPlayer(pickle.loads(study)))
        except ImportError as error:
            raise InputError(f"A worker lacks something that the study imports: {error}.") from None
        session = cls(
            link, trials, concurrency, _SharedBudget(link, *limits) if limits != (None, None) else Budget()
        )
        session._replies[""], session.gateway.caching.reuse = probes, reuse
        try:
            await link.ask("prepared", await session.gateway.prepare_all(needs, session, known))
        except BaseException:
            await session.gateway.close()
            raise
        return session

    async def play(self, places: list[TrialAddress], width: int) -> None:
        cells = self._trials.design.cells
        slots = [Slot(cells[cell], item, repetition) for cell, item, repetition in places]
        pasts = zip(slots, places, await self._link.ask("begin", places), strict=True)
        batch = _Batch(
            self._link,
            self._replies,
            {slot.id: (place, past[0], past[1]) for slot, place, past in pasts if past},
        )
        wanted = (slot for slot in slots if slot.id in batch.trials)
        with tracing_context(enabled=False):
            await self._trials.play_all(wanted, width, RunServices(self.gateway, self, self), batch)
        await self._link.ask("flush")
        if batch.failure:
            raise batch.failure

    @asynccontextmanager
    async def _turn(self, model: ModelSpec, tokens: int) -> AsyncIterator[None]:
        ticket = next(self._link.numbers)
        try:
            await self._link.ask("enter", ticket, tokens, model.spec, model.base_url, model.api_key_env)
            yield
        finally:
            self._link.tell("leave", ticket)

    def find(self, key: CallKey, digest: str) -> dict[str, Any] | None:
        return self._replies.get(key.trial, {}).get((key, digest))

    async def record(self, call: Call) -> None:
        await self._link.ask("record", call)
        self._replies.get(call.key.trial, {})[call.key, call.digest] = call.reply

    async def put(self, entries: Sequence[Entry]) -> None:
        self._uses_store = True
        await self._link.ask("store", "put", entries)

    async def flush(self) -> None:
        if self._uses_store:
            await self._link.ask("store", "flush")

    async def search(
        self, scope: Labels, among: Sequence[str], vectors: Sequence[Sequence[float]], count: int
    ) -> Any:
        return await self._link.ask("store", "search", scope, among, vectors, count)

    async def saved(self, run: str, scope: Labels) -> Any:
        return await self._link.ask("store", "saved", run, scope)


@dataclass
class _Batch:
    """Reports one Dask task's trials to the driver."""

    link: DriverLink
    replies: dict[str, Any]
    trials: dict[
        str, tuple[TrialAddress, Any, Outcome | None]
    ]  # each with its recorded replies and old outcome
    failure: Exception | None = None

    @property
    def stopped(self) -> bool:
        return self.failure is not None

    async def begin(self, slot: Slot) -> Outcome | None:
        _, self.replies[slot.id], old = self.trials[slot.id]
        return old

    def finish(self, slot: Slot, outcome: Outcome) -> None:
        self.link.tell("finish", self.trials[slot.id][0], outcome)

    def postpone(self, slot: Slot, reason: Postponed) -> None:
        self.link.tell("postpone", self.trials[slot.id][0], reason)

    def fail(self, error: StudyError) -> None:
        self.link.tell("fail", error)

    def stop(self, error: Exception) -> None:
        self.failure = self.failure or error

    def release(self, slot: Slot) -> None:
        self.replies.pop(slot.id, None)


class _SharedBudget(Budget):
    def __init__(self, link: DriverLink, max_calls: int | None, max_cost: float | None) -> None:
        super().__init__(max_calls, max_cost)
        self._link = link

    async def reserve(self, most: float = 0.0) -> None:
        await self._link.ask("reserve", most)

    async def settle(self, most: float, cost: float, ending: Ending = "answered") -> None:
        self._link.tell("settle", most, cost, ending)
