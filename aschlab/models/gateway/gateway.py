"""Makes every model call: limits it, retries it, counts it and records it in the journal."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from copy import copy
from dataclasses import replace
from functools import partial

from aschlab.core.chance import fingerprint, seed_from
from aschlab.core.errors import InputError, Stopped, TrialError
from aschlab.core.journal import RETRIED, Call, CallKey, Journal
from aschlab.models.backend import (
    Backend,
    ModelInfo,
    Need,
    Overflow,
    Postponed,
    Rejected,
    Reply,
    Request,
    Scoring,
    Transient,
)  # fmt: skip
from aschlab.models.gateway.backend_pool import SharedBackend, backend_for
from aschlab.models.gateway.budget import Budget, Spent
from aschlab.models.gateway.calls import PROBING, ModelState, PendingCall
from aschlab.models.gateway.failures import TRIES, Failing, Try
from aschlab.models.gateway.in_flight import Record, RunningCall, RunningCalls
from aschlab.models.gateway.limits import AdaptiveSemaphore, RetryPolicy
from aschlab.models.gateway.pace import tokens_in
from aschlab.models.gateway.records import from_record
from aschlab.models.providers.prices import price_of
from aschlab.models.spec import EMBEDDED, ModelSpec

CONCURRENCY = 16

_FEW_FAILING = 4
_MOST_REJECTED = 50  # prompts that are put off before a model that has answered in this run is given up
_LOG = logging.getLogger("aschlab")

SharedLimit = Callable[[ModelSpec, int], AbstractAsyncContextManager[None]]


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
        shared_limit: SharedLimit = lambda *_: nullcontext(),
        stop_on_failure: bool = True,
    ) -> None:
        self.spent = Spent()
        self.versions_seen: dict[str, str] = {}  # spec -> the version that first answered in this run
        self.postpones = False  # the caller plays a trial again that raised `Postponed`
        self.prompts_left: int | None = None  # given once too few are left to show that a model works
        self.queued: dict[object, PendingCall] | None = None  # with batches, the calls for the next
        self._concurrency = concurrency
        self._slots = AdaptiveSemaphore(concurrency) if concurrency else nullcontext()
        self.budget = budget or Budget()
        self._warn = warn
        self._stop_on_failure = stop_on_failure
        self._retired: list[SharedBackend] = []
        self._shared_limit = shared_limit
        self._warned: set[str] = set()
        self._open = open_backend or partial(backend_for, warn=self.warn)
        self._states: dict[ModelSpec, ModelState] = {}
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
        state = self.state_of(model)
        async with state.preparing:
            for warning in () if state.priced else await asyncio.to_thread(self._look_up, state):
                self.warn(warning)

        async def ask(probe: Request) -> Reply:
            return await self.call(model, probe, PROBING, journal)

        return await state.shared.prepare(model, frozenset(needs), known, ask)

    async def prepare_all(
        self, needs: Mapping[ModelSpec, Iterable[Need]], journal: Journal, known: Mapping[str, ModelInfo]
    ) -> dict[str, ModelInfo]:
        infos = dict(known)
        for model, needed in needs.items():
            infos[model.spec] = await self.prepare(model, needed, journal, infos.get(model.spec))
        return infos

    @asynccontextmanager
    async def turn(self, model: ModelSpec, tokens: int) -> AsyncIterator[None]:
        """Hold a place within this gateway's limits for a call that another process makes."""
        policy = self.state_of(model).policy
        async with policy.slots, self._slots:
            await policy.pace.wait(tokens, model.patience, self._stopping)
            self._raise_if_stopped()
            yield

    async def scoring(self, model: ModelSpec, completion: bool, journal: Journal) -> Scoring | None:
        state = self.state_of(model)
        await self._make_ready(state, Need("score", completion), journal)
        return state.shared.scoring(completion)

    async def call(self, model: ModelSpec, request: Request, key: CallKey, journal: Journal) -> Reply:
        """The recorded reply, or else a new one, which is recorded before it is returned."""
        state, r = self.state_of(model), request
        digest = fingerprint(
            state.shaping, r.kind, r.prompt, r.options, r.texts, r.max_tokens, r.seed, r.scoring
        )
        digest = fingerprint(digest, r.schema) if r.schema else digest
        record = journal.find(key, digest)
        if record is None:
            self._raise_if_stopped()
            request = await self._ready_request(state, request, journal)
            record = journal.find(key, digest)  # an identical call may have finished while we waited
        if record is None:
            retried = RETRIED + digest
            while journal.find(key, retried) is not None:  # the same seed could give the same reply
                request, retried = replace(request, seed=seed_from(request.seed)), RETRIED + retried
            pending = PendingCall(state, request, key, digest, journal)
            record = await self._running.join(pending.place, partial(self._call_with_retries, pending))
        if "overflow" in record:
            raise Overflow(record["overflow"])
        if "failed" in record:
            raise TrialError(record["failed"], "rejected")
        return from_record(record)

    def count(self, pending: PendingCall, reply: Reply, seconds: float, this: Try | None) -> Call:
        """Count a reply that was paid for, and give its record. Without `this`, it was an empty one."""
        state, call = pending.state, pending.answered(reply, seconds, empty=this is None)
        if this is not None:
            state.policy.succeeded()
            state.policy.failures.succeeded(pending.place, this)
            self.note_version(state.model.spec, reply.served_by)
            if state.price and call.cost is None and reply.finish == "stop":
                why = f"used the tier {reply.tier or state.tier}" if reply.input_tokens else _UNCOUNTED
                self.warn(f"{state.model.spec} {why}, so the cost of its calls is unknown.")
        self.spent.add(reply, call.cost)
        return call

    def note_version(self, spec: str, version: str) -> None:
        if version and (first := self.versions_seen.setdefault(spec, version)) != version:
            self.warn(f"{spec} was answered by both {first} and {version}.")

    def note_failure(self, pending: PendingCall, this: Try, fault: Transient) -> Failing | None:
        """Count a failed try against its prompt, unless the prompt cannot be the cause."""
        if fault.kind in ("crowded", "unreachable") or pending.key == PROBING:
            return None
        return pending.state.policy.failures.failed(pending.place, this, fault)

    async def pause(self, seconds: float) -> None:
        """Wait, and raise at once if the run stops."""
        if seconds:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), seconds)
        self._raise_if_stopped()

    def width(self, models: Iterable[ModelSpec]) -> int:
        """How many trials to keep in flight: some more than the calls, as trials also do other things."""
        policies = {self.state_of(model).policy for model in models}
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

    def state_of(self, model: ModelSpec) -> ModelState:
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
        for limit in ("rpm", "tpm"):
            limits = (getattr(model, limit), getattr(policy.pace, limit))
            setattr(policy.pace, limit, min(filter(None, limits), default=None))
        route = model.precision if model.service in EMBEDDED else model.api
        built_with = fingerprint(model.extra, model.thinking, model.tier) if model.integration else ""
        shared = self._backends.setdefault((*place, route, built_with), SharedBackend(self._open))
        return self._states.setdefault(model, ModelState(model, fingerprint(model.shaping()), shared, policy))

    def _look_up(self, state: ModelState) -> list[str]:
        return state.look_up(price_of(state.model), self.budget.max_cost is not None)

    def _fail(self, state: ModelState, error: Stopped | InputError) -> None:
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

    async def _make_ready(self, state: ModelState, need: Need, journal: Journal) -> None:
        if not (state.priced and need in state.shared.met):
            try:
                await self.prepare(state.model, [need], journal)
            except (InputError, Stopped) as error:
                self._fail(state, error)
                raise

    async def _ready_request(self, state: ModelState, request: Request, journal: Journal) -> Request:
        completion = request.kind != "embed" and isinstance(request.prompt, str)
        if not request.probe:  # a probe is itself part of getting ready
            await self._make_ready(state, Need(request.kind, completion), journal)
        if state.fields:
            request = replace(request, extra=state.model.extra if request.kind == "embed" else state.fields)
        if request.kind != "score" or request.probe:
            return request
        if scoring := state.shared.scoring(completion):
            return replace(request, scoring=scoring)
        error = InputError(f"{state.model.spec} gives no probabilities. Use `read: text` or `read: auto`.")
        self._fail(state, error)
        raise error

    async def _call_with_retries(self, pending: PendingCall, running: RunningCall) -> Record:
        state, failures, log = pending.state, 0, pending.state.policy.failures
        try:
            while True:
                failing = log.failing.get(pending.place)
                if failing and self.prompts_left and log.needs_witness(failing):
                    await self._probe(pending, running, failing)
                if failing and log.prompt_is_at_fault(failing):
                    call = pending.given_up(log.failing.pop(pending.place).fault)
                elif self.queued is not None and state.model.takes_batches and not pending.request.probe:
                    state.shared.backend.write(pending.request)  # type: ignore[union-attr]  # it may refuse
                    self.queued[pending.place] = pending
                    raise Postponed("The call waits for its batch.")
                else:
                    try:
                        call = await self._attempt(pending, running)
                    except Transient as fault:
                        running.sending, failures = False, failures + 1
                        if not running.callers:
                            raise asyncio.CancelledError from None
                        await self._after_failure(pending, fault, failures)
                        continue
                await pending.journal.record(call)
                return call.reply
        except Postponed:
            raise
        except (InputError, Stopped) as error:
            self._fail(state, error)
            raise

    async def _probe(self, pending: PendingCall, running: RunningCall, failing: Failing) -> None:
        """Ask the model something trivial. Only an answer shows that the service works."""
        async with pending.state.probing:
            if not pending.state.policy.failures.needs_witness(failing):
                return
            try:
                await pending.journal.record(await self._attempt(pending.probe(), running))
            except Transient as fault:
                if failing.batched:  # no `patience` bounds the batches
                    raise Stopped(f"{pending.state.model.spec} keeps failing. {fault}") from None
            finally:
                running.sending = False

    async def _after_failure(self, pending: PendingCall, fault: Transient, failures: int) -> None:
        """Wait before the next try, or put the trial off so that others can show whether the model works."""
        state, log = pending.state, pending.state.policy.failures
        failing = log.failing.get(pending.place) if fault.kind not in ("crowded", "unreachable") else None
        if failing and log.prompt_is_at_fault(failing):
            return
        may_wait = bool(self.postpones and failing and not failing.postponed)
        if fault.kind == "rejected":
            known = state.model.spec in self.versions_seen or log.answered
            if not (may_wait and len(log.failing) <= (_MOST_REJECTED if known else _FEW_FAILING)):
                raise InputError(str(fault))
            wait = 0.0
        else:
            alone = self.postpones and (len(log.failing) <= _FEW_FAILING or self.prompts_left)
            spare = bool(
                failing and (alone or failing.others_succeeded) and failing.tries < log.tries_needed(failing)
            )
            wait = state.policy.failed(fault, failures, state.model.patience, spare)
        if fault.kind == "timeout" or failures > TRIES:
            self.warn(f"{state.model.spec} is being tried again ({_WHY[fault.kind]}).")
        if failing and may_wait and (failing.tries >= TRIES or fault.kind == "rejected"):
            failing.postponed = True
            raise Postponed(f"{state.model.spec} keeps failing. {fault}")
        await self.pause(wait)

    async def _attempt(self, pending: PendingCall, running: RunningCall) -> Call:
        state, tokens, policy = pending.state, tokens_in(pending.request), pending.state.policy
        self._raise_if_stopped()
        async with policy.slots, self._slots, self._shared_limit(state.model, tokens):
            self._raise_if_stopped()
            capped = self.budget.max_cost is not None
            most = pending.ceiling() if capped else 0.0
            least = pending.ceiling(Reply()) if capped else 0.0  # less only with no max_tokens
            await self.budget.reserve(most, least if least < most else None)
            paid, sent, charge = None, None, 0.0
            try:
                sent = await policy.pace.wait(tokens, state.model.patience, self._stopping)
                self._raise_if_stopped()
                running.sending, this, start = True, policy.failures.sending(), time.perf_counter()
                reply = await self._answer(state, pending.request)
                policy.pace.hear(reply.allowances, sent)
                policy.pace.used_more((reply.input_tokens or 0) + (reply.output_tokens or 0) - tokens)
                paid = self.count(pending, reply, time.perf_counter() - start, this)
                charge = pending.ceiling(reply) if capped and paid.cost is None else paid.cost or 0.0
                return paid
            except TrialError as error:  # what the trial does next depends on it, so a replay must meet it
                if error.cause not in ("overflow", "rejected"):
                    raise
                return pending.ended("overflow" if error.cause == "overflow" else "failed", str(error))
            except Transient as fault:
                assert sent is not None
                policy.pace.hear(fault.allowances, sent)
                self.note_failure(pending, this, fault)
                charge = least if fault.kind in ("timeout", "empty") else 0.0  # the service may bill it
                if fault.reply:
                    paid = pending.answered(fault.reply, 0.0, empty=True)
                if fault.reply and fault.reply.input_tokens:
                    paid = self.count(pending, fault.reply, time.perf_counter() - start, None)
                    charge = paid.cost or 0.0
                    await pending.journal.record(paid)
                raise
            except (InputError, Stopped) as error:
                if isinstance(error, Rejected) and self.postpones and not pending.request.probe:
                    self.note_failure(pending, this, rejection := Transient(str(error), "rejected"))
                    raise rejection from None
                self._fail(state, error)  # before the slots lets the next call in
                raise
            finally:
                if sent is not None:
                    policy.pace.ended(tokens)
                await self.budget.settle(most, charge, paid is not None)

    async def _answer(self, state: ModelState, request: Request) -> Reply:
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


_UNCOUNTED = "does not count its tokens"
_WHY = {
    "fault": "its calls keep failing",
    "empty": "its replies are empty",
    "rejected": "it rejects requests",
    "crowded": "it is rate-limited or overloaded",
    "unreachable": "it cannot be reached",
    "timeout": "a reply took longer than its `timeout`",
}
