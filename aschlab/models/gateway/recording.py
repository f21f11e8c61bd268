"""Finds a call's reply in the journal, or has the call made and records it before its reply is used."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from aschlab.core.chance import fingerprint, seed_from
from aschlab.core.errors import InputError, Stopped, TrialError
from aschlab.core.journal import RETRIED, Call, CallKey, Journal
from aschlab.models.backend import Overflow, Postponed, Reply, Request
from aschlab.models.gateway.calls import Fail, ModelState, PendingCall
from aschlab.models.gateway.in_flight import Record, RunningCall, RunningCalls
from aschlab.models.gateway.records import from_record

Send = Callable[[PendingCall, RunningCall], Awaitable[Call]]
Complete = Callable[[ModelState, Request, Journal], Awaitable[Request]]


class Recording:
    """`complete` gets a model ready and adds what it needs to a request. `send` makes the call."""

    def __init__(self, complete: Complete, send: Send, fail: Fail) -> None:
        self._complete, self._send, self._fail = complete, send, fail
        self.running = RunningCalls()

    async def reply(self, state: ModelState, request: Request, key: CallKey, journal: Journal) -> Reply:
        digest = _digest(state, request)
        record = journal.find(key, digest)
        if record is None:
            request = await self._complete(state, request, journal)
            record = journal.find(key, digest)  # an identical call may have finished while we waited
        if record is None:
            retried = RETRIED + digest
            while journal.find(key, retried) is not None:  # the same seed could give the same reply
                request, retried = replace(request, seed=seed_from(request.seed)), RETRIED + retried
            pending = PendingCall(state, request, key, digest, journal)
            record = await self.running.join(pending.place, partial(self._make, pending))
        if "overflow" in record:
            raise Overflow(record["overflow"])
        if "failed" in record:
            raise TrialError(record["failed"], "rejected")
        return from_record(record)

    async def _make(self, pending: PendingCall, running: RunningCall) -> Record:
        try:
            call = await self._send(pending, running)
            await pending.journal.record(call)
        except Postponed:
            raise
        except (InputError, Stopped) as error:
            self._fail(pending.state, error)
            raise
        return call.reply


def _digest(state: ModelState, r: Request) -> str:
    digest = fingerprint(state.shaping, r.kind, r.prompt, r.options, r.texts, r.max_tokens, r.seed, r.scoring)
    digest = fingerprint(digest, r.tools, r.may_call) if r.tools else digest
    return fingerprint(digest, r.schema) if r.schema else digest
