"""Makes one try at a call within the limits on calls in flight, pace and money, and counts what it cost."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import replace

from aschlab.core.errors import InputError, Stopped, TrialError
from aschlab.core.journal import Call
from aschlab.models.backend import CutByCap, LimitRefused, Overflow, Rejected, Reply, Request, Transient
from aschlab.models.gateway.budget import Budget, Ending, Spent
from aschlab.models.gateway.calls import Fail, ModelState, PendingCall
from aschlab.models.gateway.failures import Try
from aschlab.models.gateway.in_flight import RunningCall
from aschlab.models.gateway.limits import AdaptiveSemaphore
from aschlab.models.gateway.pace import tokens_in
from aschlab.models.gateway.stopping import Stopping
from aschlab.models.spec import EMBEDDED, ModelSpec

SharedLimit = Callable[[ModelSpec, int], AbstractAsyncContextManager[None]]

_LOWEST_CAP = 256
_UNCOUNTED = "does not count its tokens"


class Metering:
    def __init__(
        self,
        concurrency: int | None,
        budget: Budget,
        shared_limit: SharedLimit,
        stopping: Stopping,
        warn: Callable[[str], None],
        fail: Fail,
    ) -> None:
        self.budget, self.spent = budget, Spent()
        self.versions_seen: dict[str, str] = {}  # spec -> the version that first answered in this run
        self._slots = AdaptiveSemaphore(concurrency) if concurrency else nullcontext()
        self._shared_limit, self._stopping, self._warn, self._fail = shared_limit, stopping, warn, fail

    @asynccontextmanager
    async def turn(self, state: ModelState, tokens: int) -> AsyncIterator[None]:
        """Hold a place within the limits for a call that another process makes."""
        async with state.policy.slots, self._slots:
            await state.policy.pace.wait(tokens, state.model.patience, self._stopping.event)
            self._stopping.raise_if_set()
            yield

    async def attempt(self, pending: PendingCall, running: RunningCall) -> Call:
        state, tokens, policy = pending.state, tokens_in(pending.request), pending.state.policy
        self._stopping.raise_if_set()
        async with policy.slots, self._slots, self._shared_limit(state.model, tokens):
            self._stopping.raise_if_set()
            most = pending.ceiling() if self.budget.max_cost is not None else 0.0
            await self.budget.reserve(most)
            sent, charge = None, 0.0
            ending: Ending = "free"
            try:
                sent = await policy.pace.wait(tokens, state.model.patience, self._stopping.event)
                self._stopping.raise_if_set()
                running.sending, this, start = True, policy.failures.sending(), time.perf_counter()
                pending, reply = await _within_a_cap(pending)
                policy.pace.hear(reply.allowances, sent)
                policy.pace.used_more((reply.input_tokens or 0) + (reply.output_tokens or 0) - tokens)
                paid = self.count(pending, reply, time.perf_counter() - start, this)
                charge = pending.ceiling(reply) if most and paid.cost is None else paid.cost or 0.0
                ending = "answered"
                if paid.reply.get("finish") == "cap":
                    await pending.journal.record(paid)
                    raise pending.cut_short()
                return paid
            except CutByCap:
                raise
            except TrialError as error:  # what the trial does next depends on it, so a replay must meet it
                if error.cause not in ("overflow", "rejected"):
                    raise
                return pending.ended("overflow" if error.cause == "overflow" else "failed", str(error))
            except Transient as fault:
                assert sent is not None
                policy.pace.hear(fault.allowances, sent)
                pending.note_failure(this, fault)
                charge, ending = (most, "lost") if fault.worked_on else (0.0, "free")
                if fault.reply and fault.reply.input_tokens:
                    paid = self.count(pending, fault.reply, time.perf_counter() - start, None)
                    charge, ending = most if paid.cost is None else paid.cost, "answered"
                    await pending.journal.record(paid)
                raise
            except (InputError, Stopped) as error:
                if isinstance(error, Rejected) and not pending.request.probe:
                    pending.note_failure(this, rejection := Transient(str(error), "rejected"))
                    raise rejection from None
                self._fail(state, error)  # before the next call is let in
                raise
            finally:
                if sent is not None:
                    policy.pace.ended(tokens)
                await self.budget.settle(most, charge, ending)

    def count(self, pending: PendingCall, reply: Reply, seconds: float, this: Try | None) -> Call:
        """Count a reply that was paid for, and give its record. Without `this`, it was an empty one."""
        state, call = pending.state, pending.answered(reply, seconds, empty=this is None)
        if this is not None:
            written = pending.request.cap if pending.was_cut_by_cap(reply) else reply.output_tokens
            state.longest_reply = max(state.longest_reply, written or 0)
            state.policy.succeeded()
            state.policy.failures.succeeded(pending.place, this)
            self.note_version(state.model.spec, reply.served_by)
            if state.price and call.cost is None and reply.finish == "stop":
                why = f"used the tier {reply.tier or state.tier}" if reply.input_tokens else _UNCOUNTED
                self._warn(f"{state.model.spec} {why}, so the cost of its calls is unknown.")
            if state.model.is_remote and (sign := state.shared.counts.shortened(pending.request, reply)):
                problem = (
                    f"The prompt does not fit the context of {state.model.spec}. {sign}, so its server "
                    "shortened the prompt. Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama)."
                )
                call = replace(call, reply=call.reply | {"overflow": problem})  # it was paid for all the same
        self.spent.add(reply, call.cost)
        return call

    def note_version(self, spec: str, version: str) -> None:
        if version and (first := self.versions_seen.setdefault(spec, version)) != version:
            self._warn(f"{spec} was answered by both {first} and {version}.")


async def _within_a_cap(pending: PendingCall) -> tuple[PendingCall, Reply]:
    """Answer a call. The budget's cap is lowered if it is more than the model can write or hold."""
    state, request = pending.state, pending.request
    while True:
        try:
            reply = await _answer(state, request)
        except (Overflow, LimitRefused):
            if request.max_tokens or not request.cap or request.cap <= _LOWEST_CAP:
                raise
            request = replace(request, cap=request.cap // 4)
            continue
        if request is pending.request:
            return pending, reply
        state.cap = request.cap
        return pending._replace(request=request), reply


async def _answer(state: ModelState, request: Request) -> Reply:
    model, backend = state.model, state.shared.backend
    assert backend is not None
    if model.is_random or model.service in EMBEDDED:
        return await backend.answer(request)
    try:
        async with asyncio.timeout(model.timeout):
            return await backend.answer(request)
    except TimeoutError:
        raise Transient(f"No reply came within its `timeout` of {model.timeout:g} s.", "timeout") from None
