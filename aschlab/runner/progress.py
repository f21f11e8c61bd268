"""What a run tells whoever started it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from aschlab.models.budget import Spent
from aschlab.runner.dry_run import Forecast

_LOG = logging.getLogger("aschlab")


@dataclass
class Tally:
    spent: Spent
    planned: int = 0
    finished: int = 0
    to_play: int = 0  # at the start: the planned trials that have steps still to take
    invalid: int = 0
    failed: int = 0


class Watcher:
    """Logs warnings and nothing else. The command line's watcher also asks and shows progress."""

    def warn(self, message: str) -> None:
        _LOG.warning(message)

    def approve(self, forecast: Forecast, tally: Tally) -> None:
        """The last word before a call is made. Raise to call the run off."""
        for warning in forecast.warnings:
            self.warn(warning)

    def prepare(self, models: list[str]) -> None:
        """These models are about to be loaded or checked."""

    @contextmanager
    def running(self, tally: Tally) -> Iterator[None]:
        yield

    def interrupted(self) -> None:
        self.warn("Waiting for the calls in flight, so that none is lost. Interrupt again to leave at once.")
