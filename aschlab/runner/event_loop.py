"""Gives a run its own thread and event loop, and tunes the garbage collector for it."""

import asyncio
import gc
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

T = TypeVar("T")


def run_apart(job: Coroutine[Any, Any, T], on_interrupt: Callable[[], None] | None = None) -> T:
    """Run a job to its end, even from inside another event loop.

    The job gets a thread and a loop of its own. On Ctrl-C, `on_interrupt` is called on that loop and the job
    may wind down; a second Ctrl-C leaves at once.
    """
    result: Future[T] = Future()
    runner = asyncio.Runner(loop_factory=new_event_loop)
    loop = runner.get_loop()

    def run() -> None:
        try:
            with runner:
                value = runner.run(job)
        except BaseException as error:
            result.set_exception(error)
        else:
            result.set_result(value)

    threading.Thread(target=run, name="aschlab run", daemon=True).start()
    try:
        _wait(result)
    except KeyboardInterrupt:
        if on_interrupt and not loop.is_closed():
            loop.call_soon_threadsafe(on_interrupt)
            _wait(result)
        raise
    return result.result()


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Run the garbage collector less often. It would take a third of a run's time."""
    before = gc.get_threshold()
    gc.set_threshold(max(before[0], 50_000), *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)


def _wait(result: Future[Any]) -> None:
    while not wait([result], timeout=0.2).done:  # an endless wait cannot be interrupted on Windows
        pass
