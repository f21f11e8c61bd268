"""Answers the workers' requests from the driver's journal, store, budget and limits."""

import asyncio
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import distributed

from aschlab.core.errors import InputError, StudyError
from aschlab.core.journal import MODEL_KINDS, Call
from aschlab.core.version import __version__
from aschlab.models.backend import ModelInfo, Postponed
from aschlab.models.gateway.budget import Ending
from aschlab.models.spec import ModelSpec
from aschlab.results.outcome import Outcome
from aschlab.runner.dask.messages import Outbox, inbox
from aschlab.runner.dask.worker import TrialAddress
from aschlab.runner.session import RunSession
from aschlab.study.design import Slot


@dataclass
class _Worker:
    """A worker, and all that must be given back if it dies."""

    address: str
    outbox: Outbox
    jobs: set[asyncio.Task[None]] = field(default_factory=set)
    turns: dict[int, asyncio.Future[None]] = field(default_factory=dict)
    reserved: list[float] = field(default_factory=list)
    lost: bool = False


class DriverService:
    """Serves the workers. Each method below `serve` is a request that one can make."""

    def __init__(self, session: RunSession, client: Any, study: bytes) -> None:
        self._session, self._client, self._study = session, client, study
        self._inbox = distributed.Queue(client.id, client)
        self._workers: dict[str, _Worker] = {}
        self.out: dict[TrialAddress, bool] = {}
        """The trials that are with Dask and unfinished, and whether a worker has begun each."""
        self._model = cache(lambda spec, url, key: ModelSpec(spec=spec, base_url=url, api_key_env=key))

    async def check_workers(self) -> int:
        """Take back what dead workers held, and count the threads of the others."""
        workers, alive = list(self._workers.values()), await self._client.nthreads()
        for worker in workers:
            if worker.address not in alive and not worker.lost:
                worker.lost = True
                self._session.gateway.warn("A worker was lost. Its trials go on from their recorded calls.")
                for job in worker.jobs:
                    job.cancel()
                while worker.reserved:  # the service may have done the work
                    await self._session.gateway.metering.budget.settle(
                        most := worker.reserved.pop(), most, "lost"
                    )
        return int(sum(alive.values()))

    async def close(self) -> None:
        for worker in self._workers.values():
            worker.outbox.send((None, None, None))  # goodbye
            await worker.outbox.close()
            for job in worker.jobs:
                job.cancel()
        self._inbox.close()

    async def serve(self) -> None:
        async for (name, address), number, method, arguments in inbox(self._inbox):
            if name not in self._workers:
                self._workers[name] = _Worker(address, Outbox(distributed.Queue(name, self._client)))
            worker = self._workers[name]
            if not worker.lost or method in ("record", "finish"):
                worker.jobs.add(job := asyncio.create_task(self._answer(worker, number, method, arguments)))
                job.add_done_callback(worker.jobs.discard)

    async def _answer(self, worker: _Worker, number: int | None, method: str, arguments: Any) -> None:
        try:
            if method == "enter":
                return await self._hold_turn(worker, number, *arguments)
            reply: tuple[Any, Any] = (await getattr(self, f"_{method}")(worker, *arguments), None)
        except Exception as error:
            reply = (None, error)
            if number is None:
                self._session.stop(error)
        if number is not None:
            worker.outbox.send((number, *reply))

    async def _hold_turn(
        self, worker: _Worker, number: int | None, ticket: int, tokens: int, *model: Any
    ) -> None:
        worker.turns[ticket] = left = asyncio.get_running_loop().create_future()
        gateway = self._session.gateway
        async with gateway.metering.turn(gateway.models.of(self._model(*model)), tokens):
            worker.outbox.send((number, None, None))
            await left

    async def _leave(self, worker: _Worker, ticket: int) -> None:
        worker.turns.pop(ticket).set_result(None)

    async def _join(self, _: _Worker, theirs: str) -> tuple[Any, ...]:
        if theirs != __version__:
            raise InputError(f"A worker has aschlab {theirs}, and this is {__version__}. Use one version.")
        session = self._session
        limits = (session.gateway.metering.budget.max_calls, session.gateway.metering.budget.max_cost)
        probes, reuse = await session.journal.load(""), session.gateway.caching.reuse
        return self._study, session.needs, session.models, probes, session.concurrency, limits, reuse

    async def _prepared(self, _: _Worker, models: dict[str, ModelInfo]) -> None:
        await self._session.note(models)

    async def _begin(self, _: _Worker, places: list[TrialAddress]) -> list[Any]:
        """Each trial's past; None for one that is finished or is not to be played now."""
        if any(self.out.get(place) for place in places):
            await self._session.journal.flush()  # the calls that a lost worker sent last
        pasts = []
        for place in places:
            wanted = place in self.out and not self._session.stopped
            try:
                pasts.append(await self._session.past(self._slot(place), self.out[place]) if wanted else None)
            except Postponed as reason:
                pasts.append(None)
                await self._postpone(_, place, reason)
            if place in self.out:
                self.out[place] = True
        return pasts

    async def _finish(self, _: _Worker, place: TrialAddress, outcome: Outcome) -> None:
        if self.out.pop(place, None) is not None:
            self._session.finish(self._slot(place), outcome)
            self._session.journal.release(outcome.trial)

    async def _postpone(self, _: _Worker, place: TrialAddress, reason: Postponed) -> None:
        if self.out.pop(place, None) is not None:
            self._session.postpone(self._slot(place), reason)

    async def _record(self, _: _Worker, call: Call) -> None:
        if call.kind in MODEL_KINDS:
            self._session.tally.spent.add(call, call.cost)
            self._session.gateway.metering.note_version(call.model, call.reply.get("served_by", ""))
        await self._session.journal.record(call)

    async def _reserve(self, worker: _Worker, most: float) -> None:
        await self._session.gateway.metering.budget.reserve(most)
        worker.reserved.append(most)

    async def _settle(self, worker: _Worker, most: float, cost: float, ending: Ending) -> None:
        worker.reserved.remove(most)
        await self._session.gateway.metering.budget.settle(most, cost, ending)

    async def _store(self, _: _Worker, method: str, *arguments: Any) -> Any:
        return await getattr(self._session.store, method)(*arguments)

    async def _warn(self, _: _Worker, message: str) -> None:
        self._session.gateway.warn(message)

    async def _fail(self, _: _Worker, error: StudyError) -> None:
        self._session.fail(error)

    async def _flush(self, _: _Worker) -> None:
        """Reply with nothing. Requests are taken in order, so all before this one were."""

    def _slot(self, place: TrialAddress) -> Slot:
        return Slot(self._session.blueprint.design.cells[place[0]], *place[1:])
