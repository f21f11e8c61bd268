"""Tells a prompt that always fails from a service that is failing, by how the model's other calls go."""

import itertools
import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from aschlab.models.backend import Transient

NOT_THE_PROMPT = ("crowded", "unreachable")  # kinds of fault that no prompt can cause
TRIES = 3
_FREE_TRIES = 6  # after an error that costs neither money nor a long wait
_MOST_TRIES = 12
_BY_CHANCE = 1e-6  # how likely a sound prompt may be to fail all its tries at a flaky service


class Try(NamedTuple):
    """When a try was sent, and when the latest one that had been answered by then was."""

    sent: int
    last_answered: int


@dataclass
class Failing:
    """A call that has only failed so far."""

    fault: Transient
    first_failed: int
    tries: int = 0
    others_succeeded: bool = False  # between two of its failures, another call was sent and answered
    postponed: bool = False
    batched: bool = False


class FailureLog:
    """One model's failing calls. Its times are counts of events."""

    def __init__(self) -> None:
        self.failing: dict[Hashable, Failing] = {}
        self.answered = 0
        self._clock = itertools.count(1)
        self._last_answered = 0
        self._passing_faults = 0

    def sending(self) -> Try:
        return Try(next(self._clock), self._last_answered)

    def succeeded(self, call: Hashable, this: Try) -> None:
        self.answered += 1
        self._last_answered = max(self._last_answered, this.sent)
        if failing := self.failing.pop(call, None):
            self._passing_faults += failing.tries

    def failed(self, call: Hashable, this: Try, fault: Transient) -> Failing:
        failing = self.failing.setdefault(call, Failing(fault, next(self._clock)))
        failing.fault = fault
        failing.tries += 1
        failing.others_succeeded = this.last_answered > failing.first_failed
        return failing

    def prompt_is_at_fault(self, failing: Failing) -> bool:
        """Whether the fault lies with the prompt: it keeps failing while the model answers others."""
        enough = failing.fault.kind == "rejected" or failing.tries >= self.tries_needed(failing)
        return enough and failing.others_succeeded

    def needs_ping(self, failing: Failing) -> bool:
        """True if this prompt has one try left and no other call has succeeded since it failed."""
        last = failing.fault.kind == "rejected" or failing.tries + 1 >= self.tries_needed(failing)
        return last and self._last_answered <= failing.first_failed

    def tries_needed(self, failing: Failing) -> int:
        """A few, or more at a service whose faults have been seen to pass."""
        least = _FREE_TRIES if failing.fault.kind == "fault" and not failing.batched else TRIES
        if not self._passing_faults:
            return least
        rate = self._passing_faults / (self._passing_faults + self.answered)
        return max(least, min(_MOST_TRIES, math.ceil(math.log(_BY_CHANCE) / math.log(rate))))
