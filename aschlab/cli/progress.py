"""The progress line, and the question before a large paid run."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from aschlab.cli.terminal import dollars, err, note, safe, warn
from aschlab.core.errors import InputError
from aschlab.runner.dry_run import Forecast
from aschlab.runner.progress import Tally, Watcher

LARGE_COST = 5.0
LARGE_UNPRICED_CALLS = 2_000
_LINE_EVERY = 10  # seconds, where stderr is no terminal


class TerminalWatcher(Watcher):
    """`later`: the forecasts of the studies that the same command will start after the first."""

    def __init__(self, approved: bool, later: list[Forecast]) -> None:
        self.title, self.started = "", False
        self._approved, self._later = approved, later
        self._seats_a_person = False

    def warn(self, message: str) -> None:
        warn(message)

    def approve(self, forecast: Forecast, tally: Tally) -> None:
        super().approve(forecast, tally)
        self._seats_a_person = forecast.seats_a_person
        done = f", {tally.finished:,} of them finished before" if tally.finished else ""
        note(f"{self.title}: {tally.planned:,} trials in {forecast.cells:,} cells{done}.")
        stale = tally.planned - tally.finished - tally.to_play
        parts = [
            (forecast, forecast.usage, tally.to_play / forecast.trials),
            (forecast, forecast.measuring, stale / forecast.trials),  # less the judges that are unchanged
            *((later, later.usage, 1.0) for later in self._later),
        ]
        usages = [
            (usage, share, spec in one.remote) for one, part, share in parts for spec, usage in part.items()
        ]
        cost = sum((usage.cost or 0) * share for usage, share, _ in usages)
        unpriced = sum(usage.calls * share for usage, share, remote in usages if remote)
        if self._approved or (cost < LARGE_COST and unpriced < LARGE_UNPRICED_CALLS):
            return
        priced = [f"about {dollars(cost)}"] if cost else []
        unknown = [f"about {unpriced:,.0f} calls at an unknown price"] if unpriced else []
        estimate = f"This run may cost {' plus '.join(priced + unknown)}."
        if not sys.stdin.isatty():
            raise InputError(f"{estimate} Add --yes to start it.")
        if err.input(f"{estimate} Start? [y/N] ", markup=False).strip().lower() not in ("y", "yes"):
            raise InputError("The run was not started.")
        self._approved = True

    def prepare(self, models: list[str]) -> None:
        if named := [model for model in models if model != "random"]:
            note(f"Preparing {', '.join(named)}")

    @contextmanager
    def running(self, tally: Tally) -> Iterator[None]:
        self.started = True
        ended = threading.Event()
        show = self._draw if err.is_terminal else self._log
        shower = threading.Thread(target=show, args=(tally, ended), daemon=True)
        if not self._seats_a_person:  # it would write over their prompt
            shower.start()
        try:
            yield
        finally:
            ended.set()
            if shower.is_alive():
                shower.join()

    def _draw(self, tally: Tally, ended: threading.Event) -> None:
        words = TextColumn("{task.fields[spent]}", markup=False)
        columns = (BarColumn(), MofNCompleteColumn(), words, TimeRemainingColumn(elapsed_when_finished=True))
        with Progress(*columns, console=err, auto_refresh=False) as progress:
            task = progress.add_task("", total=tally.planned, completed=tally.finished, spent="")
            while True:
                last = ended.wait(0.25)
                progress.update(task, completed=tally.finished, spent=safe(_spent(tally)), refresh=True)
                if last:
                    return

    def _log(self, tally: Tally, ended: threading.Event) -> None:
        start, last = time.monotonic(), False
        while not last:
            last = ended.wait(_LINE_EVERY)
            note(f"{tally.finished:,}/{tally.planned:,} {_spent(tally)}, {time.monotonic() - start:.0f} s")


def _spent(tally: Tally) -> str:
    spent = tally.spent
    parts = ["trials", f"{spent.calls:,} calls", *([f"{tally.invalid:,} invalid"] if tally.invalid else [])]
    return ", ".join([*parts, *([dollars(spent.cost)] if spent.cost else [])])
