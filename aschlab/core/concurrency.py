"""Runs paid work side by side, and tells when all of it is waiting for the same thing."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from typing import TypeVar

from aschlab.core.errors import TrialError

T = TypeVar("T")


class _Barrier:
    """Counts the jobs that can still move. Work must branch through `all_of` to be counted."""

    def __init__(self) -> None:
        self.moving = 1
        self.still, self.opened = asyncio.Event(), asyncio.Event()

    def change(self, by: int) -> None:
        self.moving += by
        self.still.clear() if self.moving > 0 else self.still.set()


_barrier: ContextVar[_Barrier | None] = ContextVar("barrier", default=None)


async def all_of(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Run at once, and let every job finish before an error is raised: each holds a paid call."""
    waiting = list(jobs)
    if len(waiting) == 1:
        return [await waiting[0]]
    barrier = _barrier.get()
    counted = _counted(waiting, barrier) if barrier and waiting else waiting
    results = await asyncio.gather(*counted, return_exceptions=True)
    errors = [result for result in results if isinstance(result, BaseException)]
    if errors:  # a stop outranks an invalid trial, or the siblings' answers would be left half asked
        raise min(errors, key=lambda error: isinstance(error, TrialError))
    return results  # type: ignore[return-value]


def _counted(jobs: list[Awaitable[T]], barrier: _Barrier) -> list[Awaitable[T]]:
    left = len(jobs)

    async def count(job: Awaitable[T]) -> T:
        nonlocal left
        try:
            return await job
        finally:
            left -= 1
            barrier.change(-bool(left))  # the last one hands its place back to the caller

    barrier.change(left - 1)
    return [count(job) for job in jobs]


async def in_lockstep(work: Awaitable[None], between: Callable[[], Awaitable[None]]) -> None:
    """Do `work`. Whenever all its jobs are in `wait_for_the_rest`, call `between` and let them go on."""
    barrier = _Barrier()
    token = _barrier.set(barrier)
    working = asyncio.ensure_future(work)
    _barrier.reset(token)
    working.add_done_callback(lambda _: barrier.still.set())
    try:
        while not working.done():
            await barrier.still.wait()
            if barrier.moving <= 0 and not working.done():
                await between()
                opened, barrier.opened = barrier.opened, asyncio.Event()
                barrier.still.clear()
                opened.set()
    except BaseException:
        working.cancel()
        raise
    await working


async def wait_for_the_rest() -> bool:
    """Wait for the next step of `in_lockstep`. Outside it, give False at once."""
    if (barrier := _barrier.get()) is None:
        return False
    barrier.change(-1)
    try:
        await barrier.opened.wait()
    finally:
        barrier.change(1)
    return True
