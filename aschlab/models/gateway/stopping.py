"""The signal that ends a run's calls."""

import asyncio
from contextlib import suppress
from copy import copy

from aschlab.core.errors import InputError, Stopped


class Stopping:
    """Once it is set, no call or retry starts. Those in flight finish and are recorded."""

    def __init__(self) -> None:
        self.reason: Stopped | InputError | None = None
        self.event = asyncio.Event()

    def set(self, reason: Stopped | InputError) -> None:
        if self.reason is None:
            self.reason = reason
            self.event.set()

    def raise_if_set(self) -> None:
        if self.reason is not None:
            raise copy(self.reason)  # one object would gather every caller's traceback

    async def pause(self, seconds: float) -> None:
        """Wait, and raise at once if the run stops."""
        if seconds:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.event.wait(), seconds)
        self.raise_if_set()
