"""Spaces one model's calls by its `rpm` and `tpm`, and by the limits that its service reports."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from aschlab.core.errors import Outage
from aschlab.models.backend import CHARACTERS_PER_TOKEN, Allowance, Request
from aschlab.models.providers.rate_headers import UNSAID_RESET

_LONGEST_WINDOW = 120.0  # seconds; a limit that lasts longer is a quota, which is not waited for


class Sent(NamedTuple):
    """How much has been sent to a model so far."""

    requests: int = 0
    tokens: int = 0


class _Window(NamedTuple):
    ceiling: float  # what `Sent` may reach before `ends`
    ends: float
    allowance: Allowance
    as_of: int  # how many requests its reply was sure to count


class Pace:
    """One wait, shared by all calls to a model."""

    def __init__(self, spec: str) -> None:
        self.rpm: float | None = None
        self.tpm: float | None = None
        self._spec = spec
        self._sent = self._ended = Sent()
        self._held_until = self._next_request = self._next_tokens = 0.0
        self._windows: dict[str, _Window] = {}
        self._line = asyncio.Lock()

    async def wait(self, tokens: int, patience: float, stopping: asyncio.Event) -> Sent:
        """Wait until a call of about this size may go, or the run stops.

        Gives what the service is sure to have counted when it answers: this call and those that have ended.
        """
        async with self._line:
            while (wait := self._opens(tokens, patience) - time.monotonic()) > 0 and not stopping.is_set():
                with suppress(TimeoutError):  # it looks again often, as a reply may lift the limit
                    await asyncio.wait_for(stopping.wait(), min(wait, 0.25))
            now = time.monotonic()
            self._next_request = now + (60 / self.rpm if self.rpm else 0)
            self._next_tokens = now + (60 * tokens / self.tpm if self.tpm else 0)
            self._sent = Sent(self._sent.requests + 1, self._sent.tokens + tokens)
            return Sent(self._ended.requests + 1, self._ended.tokens + tokens)

    def ended(self, tokens: int) -> None:
        self._ended = Sent(self._ended.requests + 1, self._ended.tokens + tokens)

    def hold(self, seconds: float) -> None:
        self._held_until = max(self._held_until, time.monotonic() + seconds)

    def used_more(self, tokens: int) -> None:
        """Make later calls wait for the tokens that a call took beyond its estimate."""
        if self.tpm and tokens > 0:
            self._next_tokens = max(self._next_tokens, time.monotonic()) + 60 * tokens / self.tpm

    def hear(self, allowances: Mapping[str, Allowance], sent: Sent) -> None:
        """Take in what a reply says is left. `sent` is what `wait` gave for its call."""
        now = time.monotonic()
        for name, allowance in allowances.items():
            old = self._windows.get(name)
            ceiling = allowance.remaining + (sent.tokens if "tokens" in name else sent.requests)
            spent = old and old.allowance.remaining < 1 and old.ends > now
            newer = not old or (sent.requests, ceiling) > (old.as_of, old.ceiling)
            if allowance.remaining < 1 or (newer and not spent):
                self._windows[name] = _Window(ceiling, now + allowance.reset, allowance, sent.requests)

    def _opens(self, tokens: int, patience: float) -> float:
        opens, now = max(self._held_until, self._next_request, self._next_tokens), time.monotonic()
        for name, window in list(self._windows.items()):
            used, wanted = (self._sent.tokens, tokens) if "tokens" in name else (self._sent.requests, 1)
            limit = window.allowance.limit
            if window.ends <= now:
                if not limit or wanted > limit:
                    del self._windows[name]
                    continue
                fresh = Allowance(limit, UNSAID_RESET, limit)  # until a reply says more
                window = _Window(used + limit, now + fresh.reset, fresh, self._ended.requests)
                self._windows[name] = window
            # The ceiling errs low by the calls that were in flight. With none left, one call may test it.
            unsure = self._sent == self._ended and window.as_of < self._ended.requests
            if used + wanted > window.ceiling and not (unsure and window.allowance.remaining >= wanted):
                if window.ends - now <= max(patience, _LONGEST_WINDOW):
                    opens = max(opens, window.ends)
                elif window.allowance.remaining < 1:
                    raise Outage(f"{self._spec} has reached its limit for {window.ends - now:.0f} seconds.")
        return opens


def tokens_in(request: Request) -> int:
    """Estimate a call's tokens as services do for their limits: the prompt and the longest reply."""
    read = sum(map(len, request.contents())) // CHARACTERS_PER_TOKEN + request.tokens_beside_contents()
    return read + 1 + (request.max_tokens or 0)
