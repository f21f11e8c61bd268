"""Sends the calls that trials are waiting for through a batch interface, and records the results."""

import asyncio
import json
import math
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar

from aschlab.core.errors import InputError, Stopped, TrialError
from aschlab.core.journal import Journal
from aschlab.models.backend import Need, Overflow, Rejected, Transient
from aschlab.models.backends.endpoints.batch_api import Result, Status, Undecided
from aschlab.models.backends.endpoints.dialect import COMPLETIONS
from aschlab.models.gateway.batch_files import Line, OpenBatch, call_in, saved_batches
from aschlab.models.gateway.batch_packing import TIER, Packing, backend_of
from aschlab.models.gateway.budget import Ending
from aschlab.models.gateway.calls import PendingCall
from aschlab.models.gateway.failures import TRIES, Try
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.providers.error_classes import Fault, outcome
from aschlab.models.spec import ModelSpec

T = TypeVar("T")

FULL_QUEUE_WAIT = 1.0
FIRST_LOOK, LONGEST_LOOK = 0.1, 60.0  # seconds between looks at a batch


class LoadedJournal(Journal, Protocol):
    async def load(self, trial: str) -> object: ...

    def release(self, trial: str) -> None: ...

    async def begin_again(self, trials: Iterable[str]) -> None: ...


class Batches:
    """The batches of one command. `tell` gets a line of news about each."""

    def __init__(
        self, gateway: ModelGateway, journal: LoadedJournal, folder: Path, tell: Callable[[str], None]
    ) -> None:
        self._gateway, self._journal, self._folder, self._tell = gateway, journal, folder, tell
        self._packing = Packing(gateway.metering.budget)
        self._fruitless = 0  # rounds in a row that settled no call
        self._last_problem = ""

    async def take_up(self, models: Iterable[ModelSpec]) -> set[str]:
        """Wait for the batches that an earlier command left open. Gives the trials that they were for."""
        gateway, journal, trials = self._gateway, self._journal, set[str]()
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
        batches = await self._packing.pack(self._gateway.queue.take())
        ends = await asyncio.gather(*(self._see_through(*one) for one in batches), return_exceptions=True)
        for end in ends:
            if isinstance(end, BaseException):
                raise end
        self._fruitless = 0 if any(ends) or not batches else self._fruitless + 1
        if self._fruitless > TRIES:
            raise Stopped(f"{self._fruitless} batches in a row brought no answer. {self._last_problem}")

    async def _see_through(self, batch: OpenBatch, reserved: list[float]) -> bool:
        backend, tried = backend_of(batch.lines[0].call), False
        bodies = (
            backend.dialect.on_the_wire(call.request, batch.path, body)[1] for call, body in batch.lines
        )
        lines = dict(zip(batch.custom_ids(), bodies, strict=True))
        file = batch.file = await self._patiently(batch, lambda: backend.batches.stage(batch.path, lines))
        await self._journal.begin_again(line.call.key.trial for line in batch.lines)
        await asyncio.to_thread(batch.save, self._folder)  # from here on, a kill can find it

        async def create() -> str:
            nonlocal tried
            found, tried = tried and await self._found(batch), True  # a lost reply may have made one
            return found or await backend.batches.create(file, batch.path, lines)

        batch.id = await self._patiently(batch, create)
        await asyncio.to_thread(batch.save, self._folder)
        return await self._collect(batch, reserved)

    async def _found(self, batch: OpenBatch) -> str | None:
        async def find() -> str | None:
            try:
                return await backend_of(batch.lines[0].call).batches.find(
                    batch.file or "", batch.custom_ids()
                )
            except Fault as fault:
                if fault.cause != "missing":
                    raise
            self._gateway.warn("The service cannot list its batches, so one may be submitted twice.")
            return None

        return await self._when_decided(batch, find)

    async def _when_decided(self, batch: OpenBatch, request: Callable[[], Awaitable[T]]) -> T:
        start, pause = time.perf_counter(), FIRST_LOOK
        while True:
            with suppress(Undecided):
                return await self._patiently(batch, request)
            await self._gateway.stopping.pause(pause)
            pause = min(LONGEST_LOOK, max(pause, (time.perf_counter() - start) / 5))

    async def _collect(self, batch: OpenBatch, reserved: list[float]) -> bool:
        """Wait for a batch to end, and record it. True if that moved any call on."""
        api, results = backend_of(batch.lines[0].call).batches, dict[str, Result]()

        async def download() -> Status:
            if not (seen := await api.look(batch.id or "")).ending:
                raise Undecided
            results.update(await api.results(seen))
            counted = (
                len(batch.lines) * (seen.ending == "completed") if seen.answered is None else seen.answered
            )
            if (missing := counted - len(results)) > 0:
                raise Transient(
                    f"The batch {batch.id} has ended, but {missing:,} of its results have not arrived. "
                    f"Run again to look once more. To pay anew, delete {self._folder / batch.name}.json."
                )
            return seen

        self._tell(f"Waiting for the batch {batch.id} of {len(batch.lines):,} calls. This can take a day.")
        try:
            seen = await self._when_decided(batch, download)
        finally:
            moved, errors = await self._record(batch, results, reserved)
        await asyncio.to_thread(batch.forget, self._folder)
        if errors:
            raise errors[0]
        if seen.ending == "cancelled":
            raise Stopped(f"The batch {batch.id} was cancelled.")
        if seen.ending == "expired":
            self._last_problem = "The last one expired."
            self._tell(f"The batch {batch.id} expired. What it left unanswered goes into the next.")
        if seen.ending == "failed":
            return await self._after_failure(batch, seen)
        self._packing.accepted(batch)
        return moved

    async def _after_failure(self, batch: OpenBatch, seen: Status) -> bool:
        """Learn from a batch that the service would not start. True if the next will differ."""
        fault, (call, body) = Fault(400, json.dumps({"error": seen.error or "none"})), batch.lines[0]
        self._last_problem = f"The last one failed ({fault})."
        if "token_limit_exceeded" in fault.text:
            await self._gateway.stopping.pause(FULL_QUEUE_WAIT)
            return self._packing.refused(batch)
        if batch.path == COMPLETIONS:  # the batch interface may lack it for this model
            with suppress(InputError, TrialError):
                return (
                    backend_of(call).read(call.request, batch.path, body, replace(fault, status=404)) is None
                )
        if fault.cause in ("key", "missing", "quota"):
            outcome(fault, call.state.model.spec, {}, "")
        return False

    async def _record(
        self, batch: OpenBatch, results: dict[str, Result], reserved: list[float]
    ) -> tuple[bool, list[Exception]]:
        """Record every result, the answers first, before any error is raised."""
        this = batch.lines[0].call.state.policy.failures.sending()
        given = [results.get(name) for name in batch.custom_ids()]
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

    async def _record_one(self, path: str, line: Line, given: Result, most: float, this: Try) -> bool:
        gateway, (pending, body), call, paid = self._gateway, line, None, None
        try:
            if given is None or pending.journal.find(pending.key, pending.digest) is not None:
                return False
            try:
                if (reply := backend_of(pending).read(pending.request, path, body, given)) is None:
                    return True  # it goes into the next batch as the model needs it
                call = paid = gateway.metering.count(pending, replace(reply, tier=TIER), 0.0, this)
                if pending.was_cut_by_cap(reply) and (pending.request.cap or 0) >= (
                    pending.state.cap or math.inf
                ):
                    gateway.queue.left_out[pending.place] = pending.cut_short()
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
                    call = paid = gateway.metering.count(pending, replace(fault.reply, tier=TIER), 0.0, None)
                if failing := pending.note_failure(this, fault):
                    failing.batched = True
                if call:
                    await pending.journal.record(call)
                return False
            await pending.journal.record(call)
            return True
        finally:
            ending: Ending = "answered" if paid else "free"
            cost = (most if paid.cost is None else paid.cost) if paid else 0
            await gateway.metering.budget.settle(most, cost, ending)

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
