"""Calls on their way. Each runs as its own task, so that it can outlive a caller that is cancelled."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any

Record = dict[str, Any]


class RunningCall:
    """While `sending` is set, the call may be paid for, and runs on even if it has no callers left."""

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
        """The result of the flight at this place, which `make_call` starts if there is none."""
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
