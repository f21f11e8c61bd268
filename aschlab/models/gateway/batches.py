"""Sends the calls that trials are waiting for through a batch interface, and records the results."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

from openai.types import Batch

from aschlab.core.errors import InputError, Stopped, TrialError
from aschlab.core.journal import Journal
from aschlab.models.backend import Need, Overflow, Rejected, Reply, Transient
from aschlab.models.backends.endpoints.backend import EndpointBackend
from aschlab.models.backends.endpoints.batch_api import BatchApi
from aschlab.models.backends.endpoints.connection import whole
from aschlab.models.backends.endpoints.dialect import COMPLETIONS
from aschlab.models.gateway.batch_files import Line, OpenBatch, call_in, saved_batches
from aschlab.models.gateway.calls import PendingCall
from aschlab.models.gateway.failures import TRIES, Try
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.providers.error_classes import Fault, outcome
from aschlab.models.spec import ModelSpec

T = TypeVar("T")

FIRST_LOOK, LONGEST_LOOK = 0.1, 60.0  # seconds between looks at a batch
MOST_LINES, MOST_BYTES = 50_000, 180_000_000  # OpenAI takes 200 MB; the rest is for each line's frame

_ENDED = ("completed", "expired", "cancelled", "failed")
_TIER = "batch"


class LoadedJournal(Journal, Protocol):
    async def load(self, trial: str) -> object: ...

    def release(self, trial: str) -> None: ...


class Batches:
    """The batches of one command. `tell` gets a line of news about each."""

    def __init__(self, gateway: ModelGateway, folder: Path, tell: Callable[[str], None]) -> None:
        self._gateway, self._folder, self._tell = gateway, folder, tell
        self._most_lines = MOST_LINES
        self._fruitless = 0  # rounds in a row that settled no call
        self._last_problem = ""

    async def take_up(self, models: Iterable[ModelSpec], journal: LoadedJournal) -> set[str]:
        """Wait for the batches that an earlier command left open. Gives the trials that they were for."""
        gateway, trials = self._gateway, set[str]()
        with_readers = [one for model in models for one in (model, model.as_reader())]
        states = {state.shaping: state for state in map(gateway.models.of, with_readers)}
        for name, saved in (await asyncio.to_thread(saved_batches, self._folder)).items():
            if any(line["model"] not in states for line in saved["lines"]):
                gateway.warn(f"The batch {saved['id']} is for {saved['spec']} as it was set up before.")
                continue
            lines = [
                Line(PendingCall(states[line["model"]], *call_in(line), journal), line["body"])
                for line in saved["lines"]
            ]
            for model in {line.call.state.model for line in lines}:
                await gateway.prepare(model, [Need("generate")], journal)
            batch = OpenBatch(saved["path"], lines, name, saved["file"], saved["id"])
            batch.id = batch.id or await self._found(batch)
            if batch.id is None:  # it never reached the service
                await asyncio.to_thread(batch.forget, self._folder)
                continue
            trials |= (own := {line.call.key.trial for line in lines})
            for trial in own:  # a kill may have come while the results were being recorded
                await journal.load(trial)
            for _ in lines:
                gateway.metering.budget.hold(0.0)
            await self._collect(batch, [0.0] * len(lines))
            for trial in own:
                journal.release(trial)
        return trials

    async def send(self) -> None:
        """Submit the queued calls that the budget allows, and record what comes back."""
        batches = await self._packed(self._gateway.queue.take())
        ends = await asyncio.gather(*(self._see_through(*one) for one in batches), return_exceptions=True)
        for end in ends:
            if isinstance(end, BaseException):
                raise end
        self._fruitless = 0 if any(ends) or not batches else self._fruitless + 1
        if self._fruitless > TRIES:
            raise Stopped(f"{self._fruitless} batches in a row brought no answer. {self._last_problem}")

    async def _packed(self, calls: Iterable[PendingCall]) -> list[tuple[OpenBatch, list[float]]]:
        """One batch for each model and endpoint, with what each line has reserved."""
        budget = self._gateway.metering.budget
        packed: dict[tuple[int, str], tuple[OpenBatch, list[float]]] = {}
        full, sizes = [], dict[str, int]()
        for call in calls:
            path, body = _backend(call).write(call.request)
            body.pop("service_tier", None)
            place = (id(call.state.shared), path)
            if place in packed:
                lines = packed[place][0].lines
                if len(lines) >= self._most_lines and self._most_lines < MOST_LINES:
                    continue  # the service's queue takes no more at once
                if len(lines) >= MOST_LINES or sizes[packed[place][0].name] > MOST_BYTES:
                    full.append(packed.pop(place))
            most, least = (call.ceiling(reply, _TIER) for reply in (None, Reply()))
            if not (packed or full):
                await budget.reserve(most, least if least < most else None)
            elif not budget.hold(most, if_it_fits=True):
                break
            batch, reserved = packed.setdefault(place, (OpenBatch(path, []), []))
            batch.lines.append(Line(call, body))
            reserved.append(most)
            sizes[batch.name] = sizes.get(batch.name, 0) + len(json.dumps(body))
        return [*full, *packed.values()]

    async def _see_through(self, batch: OpenBatch, reserved: list[float]) -> bool:
        api, tried = _api(batch), False
        file = batch.file = await self._patiently(batch, lambda: api.upload(batch.as_jsonl()))
        await asyncio.to_thread(batch.save, self._folder)  # from here on, a kill can find it by its file

        async def create() -> str:
            nonlocal tried
            found, tried = tried and await self._found(batch), True  # a lost reply may have made one
            return found or await api.create(file, f"/v1{batch.path}")

        batch.id = await self._patiently(batch, create)
        await asyncio.to_thread(batch.save, self._folder)
        return await self._collect(batch, reserved)

    async def _found(self, batch: OpenBatch) -> str | None:
        async def find() -> str | None:
            try:
                return await _api(batch).find(batch.file or "")
            except Fault as fault:
                if fault.cause != "missing":
                    raise
            self._gateway.warn("The service cannot list its batches, so one may be submitted twice.")
            return None

        return await self._patiently(batch, find)

    async def _collect(self, batch: OpenBatch, reserved: list[float]) -> bool:
        """Wait for a batch to end, and record it. True if that moved any call on."""
        api, start, pause = _api(batch), time.perf_counter(), FIRST_LOOK
        self._tell(f"Waiting for the batch {batch.id} of {len(batch.lines):,} calls. This can take a day.")
        while (seen := await self._patiently(batch, lambda: api.look(batch.id or ""))).status not in _ENDED:
            await self._gateway.stopping.pause(pause)
            pause = min(LONGEST_LOOK, max(pause, (time.perf_counter() - start) / 5))
        results = await self._patiently(batch, lambda: api.results(seen))
        moved, errors = await self._record(batch, results, reserved)
        await asyncio.to_thread(batch.forget, self._folder)
        if errors:
            raise errors[0]
        if seen.status == "cancelled":
            raise Stopped(f"The batch {batch.id} was cancelled.")
        if seen.status == "expired":
            self._last_problem = "The last one expired."
            self._tell(f"The batch {batch.id} expired. What it left unanswered goes into the next.")
        return self._after_failure(batch, seen) if seen.status == "failed" else moved

    def _after_failure(self, batch: OpenBatch, seen: Batch) -> bool:
        """Learn from a batch that the service would not start. True if the next will differ."""
        errors = [error.to_dict() for error in (seen.errors and seen.errors.data) or ()]
        fault, (call, body) = (
            Fault(400, json.dumps({"error": errors[0] if errors else "none"})),
            batch.lines[0],
        )
        self._last_problem = f"The last one failed ({fault})."
        if "token_limit_exceeded" in fault.text and len(batch.lines) > 1:
            self._most_lines = len(batch.lines) // 2
            return True
        if batch.path == COMPLETIONS:  # the batch interface may lack it for this model
            with suppress(InputError, TrialError):
                return _backend(call).read(call.request, batch.path, body, replace(fault, status=404)) is None
        if fault.cause in ("key", "missing", "quota"):
            outcome(fault, call.state.model.spec, {}, "")
        return False

    async def _record(
        self, batch: OpenBatch, results: dict[str, dict[str, Any]], reserved: list[float]
    ) -> tuple[bool, list[Exception]]:
        """Record every result, the answers first, before any error is raised."""
        this = batch.lines[0].call.state.policy.failures.sending()
        given = [_given(results.get(batch.custom_id(n))) for n in range(len(batch.lines))]
        ends: list[bool | BaseException] = []
        for answers in (True, False):
            latest = batch.lines[0].call.state.policy.failures.sending().last_answered
            ends += await asyncio.gather(
                *(
                    self._record_one(batch.path, line, one, most, this._replace(last_answered=latest))
                    for line, one, most in zip(batch.lines, given, reserved, strict=True)
                    if isinstance(one, dict) == answers
                ),
                return_exceptions=True,
            )
        errors = [end for end in ends if isinstance(end, Exception)]
        if unrecorded := [error for error in errors if not isinstance(error, _LineError)]:
            raise unrecorded[0]  # the batch stays open
        return True in ends, [error.args[0] for error in errors]

    async def _record_one(
        self, path: str, line: Line, given: dict[str, Any] | Fault | None, most: float, this: Try
    ) -> bool:
        gateway, (pending, body), call, paid = self._gateway, line, None, None
        try:
            if given is None or pending.journal.find(pending.key, pending.digest) is not None:
                return False
            try:
                if (reply := _backend(pending).read(pending.request, path, body, given)) is None:
                    return True  # it goes into the next batch as the model needs it
                call = paid = gateway.metering.count(pending, replace(reply, tier=_TIER), 0.0, this)
            except Overflow as error:
                call = pending.ended("overflow", str(error))
            except TrialError as error:
                call = pending.ended("failed", str(error))
            except Rejected as error:
                if not pending.state.policy.failures.answered:
                    raise _LineError(error) from None
                call = pending.ended("failed", str(error))
            except (InputError, Stopped) as error:
                raise _LineError(error) from None
            except Transient as fault:
                self._last_problem = str(fault)
                if fault.reply:
                    call = paid = gateway.metering.count(pending, replace(fault.reply, tier=_TIER), 0.0, None)
                if failing := pending.note_failure(this, fault):
                    failing.batched = True
                if call:
                    await pending.journal.record(call)
                return False
            await pending.journal.record(call)
            return True
        finally:
            await gateway.metering.budget.settle(
                most, (most if paid.cost is None else paid.cost) if paid else 0, bool(paid)
            )

    async def _patiently(self, batch: OpenBatch, request: Callable[[], Awaitable[T]]) -> T:
        """Make a request of the batch interface, trying it again as a call would be."""
        state, failures = batch.lines[0].call.state, 0
        while True:
            await self._gateway.stopping.pause(0)
            try:
                try:
                    found = await request()
                except Fault as fault:
                    if fault.cause in ("missing", "rejected", "address"):
                        lost = f" To give up on it, delete {self._folder / batch.name}.json." * bool(
                            batch.file
                        )
                        raise InputError(
                            f"The batch interface of {state.model.spec} refused a request ({fault}). "
                            f"Does the service have one?{lost}"
                        ) from None
                    outcome(fault, state.model.spec, {}, "Check the model's key.")
                    raise Transient(f"Its last error was {fault}.") from None
            except Transient as fault:
                failures += 1
                await self._gateway.retrying.wait_after(state, fault, failures)
            else:
                state.policy.succeeded()
                return found


class _LineError(Exception):
    """Holds an error in one line's result that ends the command, once the other lines are recorded."""


def _given(line: dict[str, Any] | None) -> dict[str, Any] | Fault | None:
    """A result's reply or error. None if the service did not get to it."""
    response, error = (line or {}).get("response") or {}, (line or {}).get("error")
    status, body = response.get("status_code") or 200, response.get("body")
    if status >= 400:
        return Fault(status, json.dumps(body or {"error": error}))
    if body is not None:
        return whole(body, status)
    fault = Fault(200, json.dumps({"error": error}))
    return None if not error or "batch_expired" in fault.text or "batch_cancelled" in fault.text else fault


def _backend(call: PendingCall) -> EndpointBackend:
    assert isinstance(call.state.shared.backend, EndpointBackend)
    return call.state.shared.backend


def _api(batch: OpenBatch) -> BatchApi:
    return BatchApi(_backend(batch.lines[0].call).connection)
