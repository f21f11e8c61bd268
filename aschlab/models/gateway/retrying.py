"""Tries a call until it is answered, given up or put off, or the run has to stop."""

import asyncio
import random
from collections.abc import Callable
from dataclasses import replace

from aschlab.core.errors import Outage, Stopped
from aschlab.core.journal import Call
from aschlab.models.backend import Postponed, Rejected, Transient
from aschlab.models.gateway.calls import ModelState, PendingCall
from aschlab.models.gateway.failures import NOT_THE_PROMPT, TRIES, Failing
from aschlab.models.gateway.in_flight import RunningCall
from aschlab.models.gateway.metering import Metering
from aschlab.models.gateway.recording import Send
from aschlab.models.gateway.retry_decision import Decision, History, decide
from aschlab.models.gateway.stopping import Stopping

_jitter = random.SystemRandom().random  # a game may have seeded the shared generator

_WHY = {
    "fault": "its calls keep failing",
    "empty": "its replies are empty",
    "rejected": "it rejects requests",
    "crowded": "it is rate-limited or overloaded",
    "unreachable": "it cannot be reached",
    "timeout": "a reply took longer than its `timeout`",
}


class Retrying:
    """`send` makes one try. With `can_put_off`, the run plays a trial again that raised `Postponed`."""

    def __init__(
        self,
        send: Send,
        metering: Metering,
        stopping: Stopping,
        warn: Callable[[str], None],
        can_put_off: bool,
    ) -> None:
        self._send, self._metering, self._stopping, self._warn = send, metering, stopping, warn
        self._can_put_off, self._few_left = can_put_off, False

    def begin_round(self, few_left: bool) -> None:
        """Say whether the trials that are played next have too few prompts to show that a model works."""
        self._few_left = few_left

    async def send(self, pending: PendingCall, running: RunningCall) -> Call:
        log, failures = pending.state.policy.failures, 0
        while True:
            failing = log.failing.get(pending.place)
            if failing and self._few_left and log.needs_ping(failing):
                await self._ping(pending, running, failing)
            if failing and log.prompt_is_at_fault(failing):  # as a batch or the last try has shown
                return pending.given_up(log.failing.pop(pending.place).fault)
            try:
                return await self._send(pending, running)
            except Transient as fault:
                running.sending, failures = False, failures + 1
                if not running.callers:
                    raise asyncio.CancelledError from None
                await self._after_failure(pending, fault, failures)

    async def wait_after(self, state: ModelState, fault: Transient, failures: int) -> None:
        """Wait after a failed request that holds no prompt, such as a look at a batch."""
        await self._stopping.pause(
            self._decide(state, fault, History(failures, state.model.patience)).seconds
        )

    async def _after_failure(self, pending: PendingCall, fault: Transient, failures: int) -> None:
        state, log, spec = pending.state, pending.state.policy.failures, pending.state.model.spec
        history = History(
            failures,
            state.model.patience,
            has_answered=spec in self._metering.versions_seen or log.answered > 0,
            failing_prompts=len(log.failing),
            can_put_off=self._can_put_off,
            few_left=self._few_left,
        )
        if failing := None if fault.kind in NOT_THE_PROMPT else log.failing.get(pending.place):
            history = replace(
                history,
                tries=failing.tries,
                tries_needed=log.tries_needed(failing),
                others_succeeded=failing.others_succeeded,
                was_put_off=failing.postponed,
            )
        decision = self._decide(state, fault, history)
        if decision.action != "give up" and (fault.kind == "timeout" or failures > TRIES):
            self._warn(f"{spec} is being tried again ({_WHY[fault.kind]}).")
        if failing and decision.action == "put off":
            failing.postponed = True
            raise Postponed(f"{spec} keeps failing. {fault}")
        if decision.action == "wait":
            await self._stopping.pause(decision.seconds)

    def _decide(self, state: ModelState, fault: Transient, history: History) -> Decision:
        """Decide with the model's present health, and raise if the run has to stop."""
        limits = state.policy
        if fault.kind != "rejected" and decide(fault, history).action != "give up":  # which is no outage
            history = replace(history, failing_for=limits.failed(fault), reached=limits.reached)
        decision = decide(fault, history, _jitter())
        if decision.action == "stop" and fault.kind == "rejected":
            raise Rejected(str(fault))
        if decision.action == "stop":
            raise Outage(f"{state.model.spec} {decision.reason}. {fault}")
        limits.pace.hold(fault.retry_after if fault.kind == "crowded" else 0)
        return decision

    async def _ping(self, pending: PendingCall, running: RunningCall, failing: Failing) -> None:
        """Ask the model something trivial. Only an answer shows that the service works."""
        async with pending.state.pinging:
            if not pending.state.policy.failures.needs_ping(failing):
                return
            try:
                await pending.journal.record(await self._metering.attempt(pending.ping(), running))
            except Transient as fault:
                if failing.batched:  # no `patience` bounds the batches
                    raise Stopped(f"{pending.state.model.spec} keeps failing. {fault}") from None
            finally:
                running.sending = False
