"""What one command may spend, and what it has spent."""

import asyncio
from dataclasses import dataclass

from aschlab.core.errors import Stopped
from aschlab.core.journal import Call
from aschlab.models.backend import Reply, Request
from aschlab.models.providers.prices import Rates

_LONG_REPLY = 16_384  # tokens held for a reply that has no max_tokens
_FRAMING = 8  # tokens that a chat template puts around one message
_SLACK = 1e-12  # sums of floats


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
        self._calls = 0
        self._cost = 0.0
        self._dearest = 0.0
        self._open = 0
        self._held = 0.0
        self._waiters: list[asyncio.Future[None]] = []

    async def reserve(self, most: float = 0.0, least: float | None = None) -> None:
        """Wait until the call fits beside those in flight. Raises `Stopped` if it does not fit alone.

        Give `least` where `most` is only a guess: the call may then go alone if that and the dearest
        call so far would each fit.
        """
        while reason := self._refusal(most if least is None or self._open else max(least, self._dearest)):
            if not self._open:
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

    async def settle(self, most: float, cost: float, answered: bool = True) -> None:
        """End the reservation of `most`. A call that was not answered does not count toward `max_calls`."""
        self._open -= 1
        self._held = self._held - most if self._open else 0.0
        self._cost += cost
        if answered:
            self._calls += 1
            self._dearest = max(self._dearest, cost)
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    def _refusal(self, most: float) -> str | None:
        if self.max_calls is not None and self._calls + self._open >= self.max_calls:
            return f"The limit of {self.max_calls} calls (--max-calls) is reached."
        if self.max_cost is not None and (self._cost + self._held + most > self.max_cost + _SLACK):
            return (
                f"The limit of ${self.max_cost:g} (--max-cost) is reached: ${self._cost:.4f} is spent, "
                f"and the next call could cost ${most:.4f}."
            )
        return None


def most_cost(request: Request, price: Rates, reply: Reply | None = None, tier: str = "") -> float:
    """A ceiling on a call's cost, before its reply or for one that came with no token counts.

    No tokenizer makes more tokens than a text has bytes.
    """
    read = sum(len(text.encode(errors="replace")) + _FRAMING for text in request.contents())
    written = 0 if request.kind == "embed" else request.max_tokens or _LONG_REPLY
    if request.kind == "score":
        written = len(request.options) if request.scoring == "echo" else 1
        read = written * read + len("".join(request.options).encode(errors="replace"))
    elif request.kind == "generate" and reply is not None and not request.max_tokens:
        written = len((reply.text + reply.reasoning).encode(errors="replace")) + 1
    return price.of(read, written, tier=tier) or 0.0
