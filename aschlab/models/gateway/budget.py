"""What one command may spend, and what it has spent."""

import asyncio
import math
from dataclasses import dataclass
from typing import Literal

from aschlab.core.errors import Stopped
from aschlab.core.journal import Call
from aschlab.models.backend import Reply, Request
from aschlab.models.providers.prices import Rates

LONGEST_CAP = 16_384  # tokens, for a reply that has no max_tokens
_SHORTEST_CAP = 16
_CALLS_THAT_FIT = 4  # at their longest, in the whole of a small budget
_FRAMING = 8  # tokens that a chat template puts around one message
_TOOL_FRAMING = 1000  # tokens in which a service tells its model how to call tools
_PICTURE = 2000  # tokens that even a small picture costs some models
_SLACK = 1e-12  # sums of floats

Ending = Literal["answered", "lost", "free"]
"""A lost call got no reply, but may be billed. A free one was refused, and counts toward no limit."""


@dataclass
class Spent:
    """The calls that were really made. Replayed ones are not among them."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    known_cost: float = 0.0
    unpriced_calls: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost(self) -> float | None:
        """US dollars, or None once any call's cost is unknown."""
        return None if self.unpriced_calls else self.known_cost

    def add(self, reply: Reply | Call, cost: float | None) -> None:
        self.calls += 1
        self.input_tokens += reply.input_tokens or 0
        self.output_tokens += reply.output_tokens or 0
        self.cached_tokens += reply.cached_tokens or 0
        self.known_cost += cost or 0.0
        self.unpriced_calls += cost is None


class Budget:
    """Limits for one command. A call reserves the most that it can cost, then settles what it did cost."""

    def __init__(self, max_calls: int | None = None, max_cost: float | None = None) -> None:
        self.max_calls = max_calls
        self.max_cost = max_cost
        self._calls = self._lost = 0
        self._cost = 0.0
        self._excess = 0.0  # the most by which a service's own figure has passed a reservation
        self._open = 0
        self._held = 0.0
        self._waiters: list[asyncio.Future[None]] = []

    @property
    def left(self) -> float:
        """The US dollars that are neither spent nor reserved."""
        return math.inf if self.max_cost is None else self.max_cost - self._cost - self._held

    def cap_for(self, price: Rates) -> int | None:
        """The limit for replies that have none. It does not shrink as the money is spent."""
        if self.max_cost is None or not (each := (price.of(0, 1000) or 0.0) / 1000):
            return None
        return max(_SHORTEST_CAP, min(LONGEST_CAP, int(self.max_cost / _CALLS_THAT_FIT / each)))

    async def reserve(self, most: float = 0.0) -> None:
        """Wait until the call fits beside those in flight. Raises `Stopped` if it does not fit alone.

        Under `max_cost` the first call goes alone, since a service may charge more than its listed price.
        """
        while (reason := self._refusal(most)) or (most and self._open and not self._calls):
            if reason and not self._open:
                raise Stopped(reason)
            self._waiters.append(asyncio.get_running_loop().create_future())
            await self._waiters[-1]
        self.hold(most)

    def hold(self, most: float, if_it_fits: bool = False) -> bool:
        """Reserve without waiting, as the calls of a batch must. False if nothing was reserved."""
        if if_it_fits and self._refusal(most):
            return False
        self._open += 1
        self._held += most
        return True

    async def settle(self, most: float, cost: float, ending: Ending = "answered") -> None:
        """End the reservation of `most`."""
        self._open -= 1
        self._held = self._held - most if self._open else 0.0
        self._cost += cost
        self._calls += ending != "free"
        self._lost += ending == "lost"
        self._excess = max(self._excess, cost - most) if most else self._excess
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    def _refusal(self, most: float) -> str | None:
        lost = f" It counts {self._lost:,} calls that got no reply, and may be billed." * bool(self._lost)
        if self.max_calls is not None and self._calls + self._open >= self.max_calls:
            return f"The limit of {self.max_calls} calls (--max-calls) is reached.{lost}"
        if most + (self._open + 1) * self._excess > self.left + _SLACK:
            return (
                f"The limit of ${self.max_cost:g} (--max-cost) is reached: ${self._cost:.4f} is spent, "
                f"and the next call could cost ${most + self._excess:.4f}.{lost}"
            )
        return None


def most_cost(request: Request, price: Rates, reply: Reply | None = None, tier: str = "") -> float:
    """A ceiling on a call's cost, before its reply or for one that came with no token counts.

    No tokenizer makes more tokens than a text has bytes.
    """
    read = sum(len(text.encode(errors="replace")) + _FRAMING for text in request.contents())
    read += request.beside_contents() + _TOOL_FRAMING * bool(request.tools)
    read += max(3 * request.picture_tokens, _PICTURE * len(request.pictures))
    written = 0 if request.kind == "embed" else request.max_tokens or request.cap or LONGEST_CAP
    if request.kind == "score":
        written = len(request.options) if request.scoring == "echo" else 1
        read = written * read + len("".join(request.options).encode(errors="replace"))
    elif request.kind == "generate" and reply is not None and not (request.max_tokens or request.cap):
        written = len(f"{reply.text}{reply.reasoning}{reply.calls or ''}".encode(errors="replace")) + 1
    writes = read if request.marks and request.marks.cached else 0
    for_an_hour = writes if request.marks and "1h" in str(request.marks.marker) else 0
    return price.of(read, written, 0, (writes - for_an_hour, for_an_hour), tier) or 0.0
