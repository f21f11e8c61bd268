"""Gets models ready, and passes each call through recording, retrying, caching and metering."""

import asyncio
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from aschlab.core.concurrency import wait_for_the_rest
from aschlab.core.errors import InputError, Outage, Stopped
from aschlab.core.journal import CallKey, Journal
from aschlab.models.backend import Backend, ModelInfo, Need, Queued, Reply, Request, Scoring
from aschlab.models.gateway.backend_pool import backend_for
from aschlab.models.gateway.batch_queue import BatchQueue
from aschlab.models.gateway.budget import Budget
from aschlab.models.gateway.caching import Caching
from aschlab.models.gateway.calls import PROBING, ModelState
from aschlab.models.gateway.metering import Metering, SharedLimit
from aschlab.models.gateway.model_states import ModelStates
from aschlab.models.gateway.reasoning import Reasoning
from aschlab.models.gateway.recording import Recording
from aschlab.models.gateway.retrying import Retrying
from aschlab.models.gateway.stopping import Stopping
from aschlab.models.providers.prices import price_of
from aschlab.models.spec import ModelSpec

_LOG = logging.getLogger("aschlab")


class ModelGateway:
    """Makes the model calls of one run, or of the graphs that are invoked on one event loop.

    `concurrency` bounds the calls in flight over all models. `warn` gets each distinct warning once.
    `shared_limit` waits for a turn at another gateway, whose limits several processes share.
    Without `stop_on_failure`, a model that fails raises to its caller alone, and is opened afresh next time.
    Without `stop_on_outage`, that holds for an `Outage` alone.
    With `can_put_off` or `batch`, the caller must play a trial again that raised `Postponed`.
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
        stop_on_outage: bool = True,
        can_put_off: bool = False,
        batch: bool = False,
    ) -> None:
        self._warn, self._stop_on_failure, self._stop_on_outage = warn, stop_on_failure, stop_on_outage
        self._warned: set[str] = set()
        self.stopping = stopping = Stopping()
        self.models = ModelStates(open_backend or partial(backend_for, warn=self.warn), concurrency)
        self.metering = Metering(
            concurrency, budget or Budget(), shared_limit, stopping, self.warn, self._fail
        )
        self.spent = self.metering.spent
        self.caching = Caching(self.metering.attempt)
        self.queue = BatchQueue(self.caching.send)
        send = self.queue.send if batch else self.caching.send
        self.retrying = Retrying(send, self.metering, stopping, self.warn, can_put_off)
        self._recording = Recording(self._complete, self.retrying.send, self._fail)
        self.reasoning = Reasoning(self._recording, self._fail)

    async def call(self, model: ModelSpec, request: Request, key: CallKey, journal: Journal) -> Reply:
        """The recorded reply, or else a new one, which is recorded before it is returned."""
        while True:
            try:
                return await self.reasoning.reply(self.models.of(model), request, key, journal)
            except Queued:
                if not await wait_for_the_rest():
                    raise

    async def prepare(
        self, model: ModelSpec, needs: Iterable[Need], journal: Journal, known: ModelInfo | None = None
    ) -> ModelInfo:
        """Load the model, check its key and price, and find out how it scores if a need calls for that.

        With `known`, it keeps to the scoring methods that an earlier run recorded.
        """
        state = self.models.of(model)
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

    async def scoring(self, model: ModelSpec, completion: bool, journal: Journal) -> Scoring | None:
        state = self.models.of(model)
        await self._make_ready(state, Need("score", completion), journal)
        return state.shared.scoring(completion)

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)

    @property
    def stopped(self) -> bool:
        """No more calls will start."""
        return self.stopping.reason is not None

    def stop(self, reason: str | Stopped | InputError) -> None:
        """Start no more calls or retries. Those in flight finish and are recorded."""
        self.stopping.set(Stopped(reason) if isinstance(reason, str) else reason)

    async def close(self) -> None:
        """Wait for the calls in flight, then release the backends."""
        self.stop("The run has ended.")
        try:
            await self._recording.running.finished()
        finally:
            await self.models.close()

    def _look_up(self, state: ModelState) -> list[str]:
        return state.look_up(price_of(state.model), self.metering.budget)

    def _fail(self, state: ModelState, error: Stopped | InputError) -> None:
        if self._stop_on_failure and (self._stop_on_outage or not isinstance(error, Outage)):
            self.stop(error)
        else:
            self.models.retire(state)

    async def _make_ready(self, state: ModelState, need: Need, journal: Journal) -> None:
        if not (state.priced and need in state.shared.met):
            try:
                await self.prepare(state.model, [need], journal)
            except (InputError, Stopped) as error:
                self._fail(state, error)
                raise

    async def _complete(self, state: ModelState, request: Request, journal: Journal) -> Request:
        self.stopping.raise_if_set()
        completion = request.kind != "embed" and isinstance(request.prompt, str)
        if not request.probe:  # a probe is itself part of getting ready
            await self._make_ready(state, Need(request.kind, completion), journal)
        if state.fields:
            request = replace(request, extra=state.model.extra if request.kind == "embed" else state.fields)
        if request.kind != "score" or request.probe:
            request = self.reasoning.as_sent(state.model, request)
            capped = state.cap and request.kind == "generate"
            return replace(request, cap=request.max_tokens or state.cap) if capped else request
        if scoring := state.shared.scoring(completion):
            return replace(request, scoring=scoring)
        error = InputError(f"{state.model.spec} gives no probabilities. Use `read: text` or `read: auto`.")
        self._fail(state, error)
        raise error
