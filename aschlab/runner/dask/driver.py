"""Hands batches of trials to Dask, a few at a time."""

import asyncio
import logging
import math
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack
from itertools import islice
from typing import Any

import cloudpickle
import distributed

from aschlab.core.errors import InputError, Stopped
from aschlab.runner.dask.driver_service import DriverService
from aschlab.runner.dask.messages import HEARTBEAT
from aschlab.runner.dask.worker import TrialAddress, play_batch
from aschlab.runner.session import RunSession
from aschlab.study.design import Slot
from aschlab.study.loading import Blueprint

_THREADS = 2  # batches at once on a local worker, so that one's last trials overlap the next one's first
_CALLS_PER_TASK = 16  # short trials go several to a lane, or Dask's own work would outweigh theirs
_HERE = "127.0.0.1"


class Cluster:
    """Plays a run's trials on Dask. `start` connects and gets the models ready on one worker."""

    def __init__(self, session: RunSession, closing: AsyncExitStack) -> None:
        self._session, self._closing = session, closing
        self._threads = 0

    async def start(self, workers: int | None, scheduler: str | None) -> None:
        study = await asyncio.to_thread(_packed, self._session.blueprint)
        self._client = await self._connect(scheduler or await self._local(workers or 1))
        self._service = DriverService(self._session, self._client, study)
        self._closing.push_async_callback(self._service.close)
        self._watching = [asyncio.create_task(job) for job in (self._service.serve(), self._watch())]
        for task in self._watching:
            self._closing.callback(task.cancel)
        await self._drain({self._submit([], 1)}, 0)  # one worker probes the models, for all

    async def play(self, slots: Iterator[Slot], count: int, calls_per_trial: float) -> None:
        session, running = self._session, set[asyncio.Task[None]]()
        position = {cell.id: n for n, cell in enumerate(session.blueprint.design.cells)}
        places = ((position[slot.cell.id], slot.item, slot.repetition) for slot in slots)
        while not session.stopped:
            threads = max(self._threads, 1)
            width = math.ceil(1.5 * session.gateway.models.width(session.needs) / threads)
            size = min(
                width * math.ceil(_CALLS_PER_TASK / max(calls_per_trial, 1)), math.ceil(count / threads)
            )
            if not (batch := list(islice(places, size))):
                break
            running = await self._drain(running | {self._submit(batch, width)}, threads)
        await self._drain(running, 0)

    def _submit(self, batch: list[TrialAddress], width: int) -> asyncio.Task[None]:
        self._service.out |= dict.fromkeys(batch, False)
        future = self._client.submit(
            play_batch, self._client.id, batch, width, self._session.few_left, pure=False
        )

        async def outcome() -> None:
            try:
                await future
            except distributed.KilledWorker:
                self._session.stop(
                    Stopped("Several workers died on the same trials. Are they short of memory?")
                )
            except ImportError as error:
                self._session.stop(InputError(f"Every worker needs aschlab installed: {error}."))
            except (OSError, distributed.client.FutureCancelledError) as error:
                self._session.stop(Stopped(f"The Dask cluster was lost: {error}"))
            except Exception as error:
                self._session.stop(error)

        return asyncio.create_task(outcome())

    async def _drain(self, running: set[asyncio.Task[None]], down_to: int) -> set[asyncio.Task[None]]:
        while len(running) > down_to:
            done, _ = await asyncio.wait([*running, *self._watching], return_when=asyncio.FIRST_COMPLETED)
            running -= done
            for watcher in done.intersection(self._watching):
                for task in running:
                    task.cancel()
                self._session.stop(
                    Stopped(f"The Dask cluster was lost: {watcher.exception() or 'no workers'}.")
                )
                return set()
        return running

    async def _watch(self) -> None:
        """Check on the workers until the run has stopped and none is left."""
        while (threads := await self._service.check_workers()) or not self._session.stopped:
            self._threads = threads
            if not threads:
                self._session.gateway.warn("The Dask cluster has no workers. Waiting for some.")
            await asyncio.sleep(HEARTBEAT)

    async def _local(self, workers: int) -> Any:
        cluster = distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=_THREADS,
            host=_HERE,
            dashboard_address=f"{_HERE}:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=None,  # an embedded model is one large block that Dask could only kill
            silence_logs=logging.CRITICAL,
            asynchronous=True,
        )
        return await self._closing.enter_async_context(cluster)

    async def _connect(self, address: Any) -> Any:
        try:
            client = distributed.Client(address, timeout=15, asynchronous=True, set_as_default=False)
            return await self._closing.enter_async_context(client)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None


def _packed(blueprint: Blueprint) -> bytes:
    """The study with its rows and its own Python files, since workers need not share a disk."""
    if any(model.client for model in blueprint.roster.resolve(blueprint.design.cells[0].levels).values()):
        raise InputError(
            "A LangChain model holds its key, so it is not sent to workers. Name the model by spec."
        )
    files = {str(file) for file in blueprint.document.files}
    own = [module for module in list(sys.modules.values()) if vars(module).get("__file__") in files]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(blueprint))
    except Exception as error:
        raise InputError(f"The study's Python objects cannot be sent to workers: {error}") from None
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
