"""Runs each call as its own task, so that a paid call outlives a caller that is cancelled."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any

Record = dict[str, Any]


class RunningCall:
    """A call and its callers. While `sending` is set it may be paid for, so it runs on without them."""

    def __init__(self, make_call: "Callable[[RunningCall], Coroutine[Any, Any, Record]]") -> None:
        self.callers = 0
        self.sending = False
        self.task = asyncio.create_task(make_call(self))


class RunningCalls:
    def __init__(self) -> None:
        self._running: dict[Hashable, RunningCall] = {}

    async def join(
        self, place: Hashable, make_call: Callable[[RunningCall], Coroutine[Any, Any, Record]]
    ) -> Record:
        """Wait for the call with this key, starting it with `make_call` unless it is already running."""
        running = self._running.get(place)
        if running is None or running.task.done():
            running = self._running[place] = RunningCall(make_call)
            running.task.add_done_callback(lambda task: self._forget(place, task))
        running.callers += 1
        try:
            return await asyncio.shield(running.task)
        finally:
            running.callers -= 1
            if not (running.callers or running.sending) and running.task.cancel():
                del self._running[place]

    async def finished(self) -> None:
        await asyncio.gather(*(running.task for running in self._running.values()), return_exceptions=True)

    def _forget(self, place: Hashable, task: asyncio.Task[Record]) -> None:
        if place in self._running and self._running[place].task is task:
            del self._running[place]
        if not task.cancelled():
            task.exception()  # with no caller left, asyncio would log it
