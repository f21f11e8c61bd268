"""Makes every model call: limits it, retries it, counts it and records it in the journal."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError, Stopped
from aschlab.core.journal import Call, CallKey, Journal
from aschlab.models.backend import Backend, ModelInfo, Need, Overflow, Reply, Request, Scoring, Transient
from aschlab.models.backend_pool import SharedBackend, backend_for
from aschlab.models.budget import Budget, Spent, most_cost
from aschlab.models.in_flight import Record, RunningCall, RunningCalls
from aschlab.models.limits import AdaptiveSemaphore, RetryPolicy
from aschlab.models.prices import price_of
from aschlab.models.records import from_record, to_record
from aschlab.models.spec import EMBEDDED, ModelSpec, Price

CONCURRENCY = 16

_LOG = logging.getLogger("aschlab")


@dataclass
class _ModelState:
    """What the gateway keeps for one spec."""

    model: ModelSpec
    shaping: str
    shared: SharedBackend
    policy: RetryPolicy
    price: Price | None = None
    priced: bool = False


class _PendingCall(NamedTuple):
    """A call that the journal does not hold."""

    state: _ModelState
    request: Request
    key: CallKey
    digest: str
    journal: Journal


class ModelGateway:
    """Makes the model calls of one run, or of the graphs that are invoked on one event loop.

    `concurrency` bounds the calls in flight over all models. `warn` gets each distinct warning once.
    `shared_limit` waits for a turn at another gateway, whose limits several processes share.
    Without `stop_on_failure`, a model that fails raises to its caller alone, and is opened afresh next time.
    """

    def __init__(
        self,
        *,
        concurrency: int | None = None,
        budget: Budget | None = None,
        warn: Callable[[str], None] = _LOG.warning,
        open_backend: Callable[[ModelSpec], Backend] | None = None,
        shared_limit: Callable[[ModelSpec], AbstractAsyncContextManager[None]] = lambda _: nullcontext(),
        stop_on_failure: bool = True,
    ) -> None:
        self.spent = Spent()
        self._concurrency = concurrency
        self._slots = AdaptiveSemaphore(concurrency) if concurrency else nullcontext()
        self._budget = budget or Budget()
        self._warn = warn
        self._stop_on_failure = stop_on_failure
        self._retired: list[SharedBackend] = []
        self._shared_limit = shared_limit
        self._warned: set[str] = set()
        self._open = open_backend or partial(backend_for, warn=self.warn)
        self._states: dict[ModelSpec, _ModelState] = {}
        self._backends: dict[tuple[object, ...], SharedBackend] = {}
        self._policies: dict[tuple[object, ...], RetryPolicy] = {}
        self._running = RunningCalls()
        self._failure: Stopped | InputError | None = None
        self._stopping = asyncio.Event()

    async def prepare(
        self, model: ModelSpec, needs: Iterable[Need], journal: Journal, known: ModelInfo | None = None
    ) -> ModelInfo:
        """Load the model, check its key and price, and find out how it scores if a need calls for that.

        With `known`, it keeps to the scoring methods that an earlier run recorded.
        """
        state = self._state_of(model)
        if not state.priced:
            state.price = await asyncio.to_thread(price_of, model)
            if state.price is None and self._budget.max_cost is not None:
                raise InputError(
                    f"--max-cost needs a price for {model.spec}, and none is known. Add "
                    "`price: {input: ..., output: ...}` to the model, in US dollars per million tokens, "
                    "or use --max-calls."
                )
            state.priced = True

        async def ask(probe: Request) -> Reply:
            return await self.call(model, probe, CallKey(module="probe"), journal)

        return await state.shared.prepare(model, frozenset(needs), known, ask)

    async def prepare_all(
        self, needs: Mapping[ModelSpec, Iterable[Need]], journal: Journal, known: Mapping[str, ModelInfo]
    ) -> dict[str, ModelInfo]:
        infos = dict(known)
        for model, needed in needs.items():
            infos[model.spec] = await self.prepare(model, needed, journal, infos.get(model.spec))
        return infos

    @asynccontextmanager
    async def turn(self, model: ModelSpec) -> AsyncIterator[None]:
        """Hold a place within this gateway's limits for a call that another process makes."""
        async with self._state_of(model).policy.slots, self._slots:
            self._raise_if_stopped()
            yield

    async def scoring(self, model: ModelSpec, completion: bool, journal: Journal) -> Scoring | None:
        state = self._state_of(model)
        await self._make_ready(state, Need("score", completion), journal)
        return state.shared.scoring(completion)

    async def call(self, model: ModelSpec, request: Request, key: CallKey, journal: Journal) -> Reply:
        """The recorded reply, or else a new one, which is recorded before it is returned."""
        state, r = self._state_of(model), request
        digest = fingerprint(
            state.shaping, r.kind, r.prompt, r.options, r.texts, r.max_tokens, r.seed, r.scoring
        )
        digest = fingerprint(digest, r.schema) if r.schema else digest
        record = journal.find(key, digest)
        if record is None:
            self._raise_if_stopped()
            if not request.probe:  # a probe is itself part of getting ready
                request = await self._ready_request(state, request, journal)
            record = journal.find(key, digest)  # an identical call may have finished while we waited
        if record is None:
            pending = _PendingCall(state, request, key, digest, journal)
            record = await self._running.join(
                (id(journal), key, digest), partial(self._call_with_retries, pending)
            )
        if "overflow" in record:
            raise Overflow(record["overflow"])
        return from_record(record)

    def width(self, models: Iterable[ModelSpec]) -> int:
        """How many trials to keep in flight: some more than the calls, as trials also do other things."""
        policies = {self._state_of(model).policy for model in models}
        calls = sum(policy.slots.most for policy in policies) or CONCURRENCY
        calls = min(calls, self._concurrency or calls)
        return calls + calls // 4

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)

    @property
    def stopped(self) -> bool:
        """No more calls will start."""
        return self._failure is not None

    @property
    def failure(self) -> Stopped | InputError | None:
        return self._failure

    def stop(self, reason: str | Stopped | InputError) -> None:
        """Start no more calls or retries. Those in flight finish and are recorded."""
        if self._failure is None:
            self._failure = Stopped(reason) if isinstance(reason, str) else reason
            self._stopping.set()

    async def close(self) -> None:
        """Wait for the calls in flight, then release the backends."""
        self.stop("The run has ended.")
        try:
            await self._running.finished()
        finally:
            for shared in [*self._backends.values(), *self._retired]:
                backend, shared.backend = shared.backend, None
                if backend is not None:
                    await backend.close()

    def _state_of(self, model: ModelSpec) -> _ModelState:
        if state := self._states.get(model):
            return state
        place = (model.spec, model.base_url, model.api_key_env, id(model.client))
        policy = self._policies.get(place)
        if policy is None:
            policy = self._policies[place] = RetryPolicy(
                model.spec, model.concurrency or self._concurrency or CONCURRENCY
            )
        stated = [one.model.concurrency for one in self._states.values() if one.policy is policy]
        policy.slots.most = min(filter(None, [*stated, model.concurrency]), default=policy.slots.most)
        route = "auto" if model.service in EMBEDDED else model.api
        shared = self._backends.setdefault((*place, route), SharedBackend(self._open))
        return self._states.setdefault(
            model, _ModelState(model, fingerprint(model.shaping()), shared, policy)
        )

    def _fail(self, state: _ModelState, error: Stopped | InputError) -> None:
        if self._stop_on_failure:
            self.stop(error)
        elif not (state.model.service in EMBEDDED and state.shared.met):  # loaded weights are worth keeping
            self._retired.append(state.shared)  # other calls may still be using it
            self._states = {key: one for key, one in self._states.items() if one.shared is not state.shared}
            self._backends = {key: one for key, one in self._backends.items() if one is not state.shared}
            state.policy.reset()

    def _raise_if_stopped(self) -> None:
        if self._failure is not None:
            raise copy(self._failure)  # one object would gather every caller's traceback

    async def _make_ready(self, state: _ModelState, need: Need, journal: Journal) -> None:
        if not (state.priced and need in state.shared.met):
            try:
                await self.prepare(state.model, [need], journal)
            except (InputError, Stopped) as error:
                self._fail(state, error)
                raise

    async def _ready_request(self, state: _ModelState, request: Request, journal: Journal) -> Request:
        completion = request.kind != "embed" and isinstance(request.prompt, str)
        await self._make_ready(state, Need(request.kind, completion), journal)
        if request.kind != "score":
            return request
        if scoring := state.shared.scoring(completion):
            return replace(request, scoring=scoring)
        error = InputError(f"{state.model.spec} gives no probabilities. Use `read: text` or `read: auto`.")
        self._fail(state, error)
        raise error

    async def _call_with_retries(self, pending: _PendingCall, running: RunningCall) -> Record:
        state, failures = pending.state, 0
        try:
            while True:
                try:
                    call = await self._attempt(pending, running)
                except Transient as fault:
                    running.sending, failures = False, failures + 1
                    if not running.callers:
                        raise asyncio.CancelledError from None
                    wait = state.policy.failed(fault, failures, state.model.patience)
                    if fault.kind == "timeout" or failures > 3:
                        self.warn(f"{state.model.spec} is being tried again ({_WHY[fault.kind]}).")
                else:
                    await pending.journal.record(call)
                    return call.reply
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), wait)
        except (InputError, Stopped) as error:
            self._fail(state, error)
            raise

    async def _attempt(self, pending: _PendingCall, running: RunningCall) -> Call:
        state, request = pending.state, pending.request
        self._raise_if_stopped()
        async with state.policy.slots, self._slots, self._shared_limit(state.model):
            self._raise_if_stopped()
            price = state.price if self._budget.max_cost is not None else None
            most = most_cost(request, price) if price else 0.0
            least = most_cost(request, price, Reply()) if price else 0.0  # less only with no max_tokens
            await self._budget.reserve(most, least if least < most else None)
            call, charge = None, 0.0
            try:
                self._raise_if_stopped()
                running.sending = True
                start = time.perf_counter()
                reply = await self._answer(state, request)
                call = self._count(pending, reply, time.perf_counter() - start)
                charge = most_cost(request, price, reply) if price and call.cost is None else call.cost or 0.0
                return call
            except Overflow as error:
                # What the seat does next depends on it, so a replay must meet the same overflow.
                return Call(
                    pending.key, pending.digest, "overflow", {}, {"overflow": str(error)}, state.model.spec
                )
            except Transient as fault:
                charge = least if fault.kind == "timeout" else 0.0  # the service may have done the work
                raise
            except (InputError, Stopped) as error:
                self._fail(state, error)  # before the slots lets the next call in
                raise
            finally:
                await self._budget.settle(most, charge, call is not None)

    async def _answer(self, state: _ModelState, request: Request) -> Reply:
        model, backend = state.model, state.shared.backend
        assert backend is not None
        if model.is_random or model.service in EMBEDDED:
            return await backend.answer(request)
        try:
            async with asyncio.timeout(model.timeout):
                return await backend.answer(request)
        except TimeoutError:
            raise Transient(
                f"No reply came within its `timeout` of {model.timeout:g} s.", "timeout"
            ) from None

    def _count(self, pending: _PendingCall, reply: Reply, seconds: float) -> Call:
        state, kind = pending.state, pending.request.kind
        read, written, cached = reply.input_tokens, reply.output_tokens, reply.cached_tokens
        cost = 0.0 if state.model.is_free else None
        if state.price and read is not None and written is not None:
            cost = state.price.of(read, written, cached or 0)
        elif state.price and cost is None and reply.finish == "stop":
            self.warn(f"{state.model.spec} does not count its tokens, so the cost of its calls is unknown.")
        first = state.shared.served_by = state.shared.served_by or reply.served_by
        if reply.served_by and reply.served_by != first:
            self.warn(f"{state.model.spec} was answered by both {first} and {reply.served_by}.")
        state.policy.succeeded()
        self.spent.add(reply, cost)
        record = to_record(kind, reply)
        return Call(
            pending.key,
            pending.digest,
            kind,
            reply.sent,
            record,
            state.model.spec,
            read,
            written,
            cached,
            cost,
            seconds,
        )


_WHY = {
    "fault": "its calls keep failing",
    "crowded": "it is rate-limited or overloaded",
    "unreachable": "it cannot be reached",
    "timeout": "a reply took longer than its `timeout`",
}
