"""How many calls may be in flight, and how long to wait before trying one again."""

import asyncio
import random
import time
from collections import deque
from contextlib import suppress

from aschlab.core.errors import Stopped
from aschlab.models.backend import Transient
from aschlab.models.gateway.failures import FailureLog
from aschlab.models.gateway.pace import Pace

FIRST_WAIT = 0.25
LONGEST_WAIT = 30.0
NEVER_REACHED_PATIENCE = 5.0  # a mistyped address should not take minutes to show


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


class RetryPolicy:
    """The limits of one model at one address, which follow how its calls have been going."""

    def __init__(self, spec: str, most: int) -> None:
        self.slots = AdaptiveSemaphore(most)
        self.pace = Pace(spec)
        self.failures = FailureLog()
        self._spec = spec
        self._reached = False
        self._failing_since: float | None = None

    def reset(self) -> None:
        """Give later calls their full patience again."""
        self._failing_since = None

    def succeeded(self) -> None:
        self._reached = True
        self._failing_since = None
        self.slots.widen()

    def failed(self, fault: Transient, failures: int, patience: float, spare: bool = False) -> float:
        """Seconds to wait after a call's nth failure. Raises `Stopped` when patience has run out.

        With `spare`, the call gets another try all the same.
        """
        if fault.kind in ("crowded", "timeout"):
            self.slots.narrow()
        self._reached |= fault.kind != "unreachable"
        if not self._reached:
            patience = min(patience, NEVER_REACHED_PATIENCE)
        now = time.monotonic()
        if self._failing_since is None:
            self._failing_since = now
        failing = now - self._failing_since
        if fault.retry_after > patience:
            raise Stopped(f"{self._spec} asks for a wait of {fault.retry_after:.0f} seconds. {fault}")
        self.pace.hold(fault.retry_after if fault.kind == "crowded" else 0)
        # A lone slow call can outlast the patience by itself, so each gets a second try.
        if failing >= patience and (not patience or (failures > 1 and not spare)):
            raise Stopped(f"{self._spec} has answered no call for {failing:.0f} seconds. {fault}")
        growing = max(FIRST_WAIT * 2 ** min(failures - 1, 20), failing / 2)  # new calls join an outage slowly
        backoff = min(LONGEST_WAIT, growing, max(patience - failing, 0.0))
        jitter = random.random()  # or calls that failed together come back together
        return max(backoff * (1 - jitter / 2), fault.retry_after * (1 + jitter / 10))
