"""Shows a run's progress and warnings to whoever started it."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from aschlab.core.amounts import dollars
from aschlab.models.gateway.budget import Spent
from aschlab.runner.dry_run import Forecast

_LINE_EVERY = 10  # seconds, where stderr is no terminal
_LOG = logging.getLogger("aschlab")


@dataclass
class Tally:
    spent: Spent
    planned: int = 0
    finished: int = 0
    to_play: int = 0  # at the start: the planned trials that have steps still to take
    invalid: int = 0
    failed: int = 0
    batch: bool = False

    def details(self) -> str:
        invalid = f", {self.invalid:,} invalid" if self.invalid else ""
        cost = f", {dollars(self.spent.cost)}" if self.spent.cost else ""
        return f"trials, {self.spent.calls:,} calls{invalid}{cost}"


class Watcher:
    """Logs warnings and shows progress, by default only in a terminal or a notebook."""

    def __init__(self, progress: bool | None = False, console: Console | None = None) -> None:
        self._console = console = console or Console(stderr=True, highlight=False)
        self._progress = console.is_terminal or console.is_jupyter if progress is None else progress

    @property
    def may_ask(self) -> bool:
        """Whether `approve` needs the most that the run can cost."""
        return False

    def warn(self, message: str) -> None:
        _LOG.warning(message)

    def approve(self, forecast: Forecast, tally: Tally) -> None:
        """Hear the forecast before any call is made. Raise to call the run off."""
        self._progress &= not forecast.seats_a_person  # it would write over their prompt
        for warning in forecast.warnings:
            self.warn(warning)

    def tell(self, news: str) -> None:
        """Hear of something that takes a while, such as a batch."""
        if self._progress:
            self._console.print(news, style="dim", markup=False)

    def prepare(self, models: list[str]) -> None:
        """These models are about to be loaded or checked."""

    @contextmanager
    def running(self, tally: Tally) -> Iterator[None]:
        console, ended = self._console, threading.Event()
        show = self._display if console.is_jupyter else self._draw if console.is_terminal else self._log
        thread = threading.Thread(target=copy_context().run, args=(show, tally, ended), daemon=True)
        if self._progress:
            thread.start()
        try:
            yield
        finally:
            ended.set()
            if thread.is_alive():
                thread.join()

    def interrupted(self) -> None:
        self.warn("Waiting for the calls in flight, so that none is lost. Interrupt again to leave at once.")

    def _draw(self, tally: Tally, ended: threading.Event) -> None:
        words = TextColumn("{task.fields[details]}", markup=False)
        columns = (BarColumn(), MofNCompleteColumn(), words, TimeRemainingColumn(elapsed_when_finished=True))
        with Progress(*columns, console=self._console, auto_refresh=False) as bar:
            task = bar.add_task("", total=tally.planned, completed=tally.finished, details="")
            for _ in _ticks(ended, 0.25):
                bar.update(task, completed=tally.finished, details=tally.details(), refresh=True)

    def _display(self, tally: Tally, ended: threading.Event) -> None:
        from IPython.display import DisplayHandle  # rich's own bar would need ipywidgets

        handle = DisplayHandle()
        handle.display({"text/plain": "Starting"}, raw=True)
        for line in _lines(tally, ended, 0.5):
            bar = f'<progress value="{tally.finished}" max="{tally.planned}"></progress> {line}'
            handle.update({"text/plain": line, "text/html": bar}, raw=True)

    def _log(self, tally: Tally, ended: threading.Event) -> None:
        for line in _lines(tally, ended, _LINE_EVERY):
            self._console.print(line, style="dim")


def _lines(tally: Tally, ended: threading.Event, seconds: float) -> Iterator[str]:
    start = time.monotonic()
    for _ in _ticks(ended, seconds):
        yield f"{tally.finished:,}/{tally.planned:,} {tally.details()}, {time.monotonic() - start:.0f} s"


def _ticks(ended: threading.Event, seconds: float) -> Iterator[None]:
    """Yield every so many seconds, and once more at the end."""
    while not ended.wait(seconds):
        yield
    yield
