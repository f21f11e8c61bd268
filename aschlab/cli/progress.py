"""Says what a run is about to do, and asks before a large paid one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from aschlab.cli.terminal import err, note, warn
from aschlab.core.amounts import counted, dollars
from aschlab.core.errors import InputError
from aschlab.runner.dry_run import Forecast
from aschlab.runner.progress import Tally, Watcher

LARGE_COST = 5.0
LARGE_UNPRICED_CALLS = 2_000


class TerminalWatcher(Watcher):
    """Watches a command's runs. `later` are the forecasts of the studies that follow the first."""

    def __init__(self, approved: bool, later: list[Forecast]) -> None:
        super().__init__(progress=True, console=err)
        self.title, self.started = "", False
        self._approved, self._later = approved, later

    @property
    def may_ask(self) -> bool:
        return not self._approved

    def warn(self, message: str) -> None:
        warn(message)

    def approve(self, forecast: Forecast, tally: Tally) -> None:
        super().approve(forecast, tally)
        done = f", {tally.finished:,} of them finished before" if tally.finished else ""
        note(f"{self.title}: {counted(tally.planned, 'trial')} in {counted(forecast.cells, 'cell')}{done}.")
        stale = tally.planned - tally.finished - tally.to_play
        parts = [
            (forecast, forecast.most, tally.to_play / forecast.trials),
            (forecast, forecast.measuring, stale / forecast.trials),  # less the judges that are unchanged
            *((later, later.most, 1.0) for later in self._later),
        ]
        cost = unpriced = 0.0
        for one, part, share in parts:
            for spec, usage in part.items():
                cost += (usage.cost or 0) * share * (one.batch_shares().get(spec, 1) if tally.batch else 1)
                unpriced += usage.calls * share * (spec in one.remote)
        if self._approved or (cost < LARGE_COST and unpriced < LARGE_UNPRICED_CALLS):
            return
        priced = [f"about {dollars(cost)}"] if cost else []
        unknown = [f"about {unpriced:,.0f} calls at an unknown price"] if unpriced else []
        loops = ", if no loop or game ends early" if forecast.most_calls > forecast.calls else ""
        estimate = f"This run may cost {' plus '.join(priced + unknown)}{loops}."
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
        with super().running(tally):
            yield
