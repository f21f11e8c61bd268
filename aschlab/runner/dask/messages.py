"""Messages between the driver and the workers, through Dask's queues: neither has to reach the other."""

import asyncio
import pickle
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

HEARTBEAT = 1.0  # seconds between each side's checks that the other is still there


class Outbox:
    """Sends messages in batches: all that gather while one batch is on its way go in the next."""

    def __init__(self, queue: Any) -> None:
        self._queue = queue
        self._waiting: list[Any] = []
        self._sending: asyncio.Task[None] | None = None

    def send(self, message: Any) -> None:
        self._waiting.append(message)
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send_all())

    async def close(self) -> None:
        if self._sending is not None:
            await self._sending
        self._queue.close()

    async def _send_all(self) -> None:
        with suppress(OSError):  # the scheduler is gone, which the reader of the inbox finds out too
            await self._queue
            while self._waiting:
                batch, self._waiting = self._waiting, []
                await self._queue.put(pickle.dumps(batch))


async def inbox(queue: Any) -> AsyncIterator[Any]:
    """Yield the messages of a queue. Raises OSError when the scheduler is gone."""
    await queue
    while True:
        for message in pickle.loads(await queue.get()):
            yield message
