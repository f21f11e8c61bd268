"""How many calls to a model may be in flight, which follows how they have been going."""

import asyncio
import time
from collections import deque
from contextlib import suppress

from aschlab.models.backend import Transient
from aschlab.models.gateway.failures import FailureLog
from aschlab.models.gateway.pace import Pace


class AdaptiveSemaphore:
    """A fair semaphore that narrows when a service is crowded and widens again as calls succeed."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._width = float(most)
        self._inside = 0
        self._waiters: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        if not self._waiters and self._has_room():
            self._inside += 1
            return
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        try:
            await waiter
        except asyncio.CancelledError:
            if waiter.cancelled():
                with suppress(ValueError):
                    self._waiters.remove(waiter)
            else:
                self._leave()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._leave()

    def narrow(self) -> None:
        self._width = max(1.0, min(self._width, self.most) - 1)

    def widen(self) -> None:
        # Five successes make up for one refusal, so scattered faults cost no speed.
        self._width = min(self.most, self._width + 0.2)

    def _has_room(self) -> bool:
        return self._inside + 1 <= min(self._width, self.most)

    def _leave(self) -> None:
        self._inside -= 1
        while self._waiters and self._has_room():
            waiter = self._waiters.popleft()
            if not waiter.done():
                self._inside += 1
                waiter.set_result(None)


class ModelLimits:
    """The limits of one model at one address."""

    def __init__(self, spec: str, most: int) -> None:
        self.slots = AdaptiveSemaphore(most)
        self.pace = Pace(spec)
        self.failures = FailureLog()
        self.reached = False
        self._failing_since: float | None = None

    def reset(self) -> None:
        """Give later calls their full patience again."""
        self._failing_since = None

    def succeeded(self) -> None:
        self.reached = True
        self._failing_since = None
        self.slots.widen()

    def failed(self, fault: Transient) -> float:
        """Slow down if the fault calls for it, and give the seconds for which no call has succeeded."""
        if fault.kind in ("crowded", "timeout"):
            self.slots.narrow()
        self.reached |= fault.kind != "unreachable"
        now = time.monotonic()
        if self._failing_since is None:
            self._failing_since = now
        return now - self._failing_since
