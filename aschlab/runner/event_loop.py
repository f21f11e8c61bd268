"""Gives a run its own thread and event loop, and tunes the garbage collector for it."""

import asyncio
import gc
import signal
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

T = TypeVar("T")


def run_apart(job: Coroutine[Any, Any, T], on_interrupt: Callable[[], None] | None = None) -> T:
    """Run a job to its end, even from inside another event loop.

    The job gets a thread and a loop of its own. On Ctrl-C, SIGTERM or SIGHUP, `on_interrupt` is called on
    that loop and the job may wind down; a second Ctrl-C leaves at once.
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
    with _ending_signals_interrupt() if on_interrupt else nullcontext():
        try:
            _wait(result)
        except KeyboardInterrupt:
            if on_interrupt and not loop.is_closed():
                loop.call_soon_threadsafe(on_interrupt)
                _wait(result)
            raise
    return result.result()


@contextmanager
def _ending_signals_interrupt() -> Iterator[None]:
    """Take the first SIGTERM or SIGHUP for Ctrl-C, unless it is handled, or ignored as under nohup."""
    ending = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    on_main = threading.current_thread() is threading.main_thread()
    taken = [one for one in ending if on_main and signal.getsignal(one) == signal.SIG_DFL]

    def handle_all(handler: Any) -> None:
        for one in taken:
            signal.signal(one, handler)

    def interrupt(*_: object) -> None:
        handle_all(signal.SIG_IGN)  # a closing terminal, or `timeout`, sends its signal twice
        raise KeyboardInterrupt

    handle_all(interrupt)
    try:
        yield
    finally:
        handle_all(signal.SIG_DFL)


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
