"""What to do after a failed try, as one pure function of the fault and of what came before it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from aschlab.models.backend import Transient
from aschlab.models.gateway.failures import TRIES

FIRST_WAIT = 0.25
LONGEST_WAIT = 30.0
NEVER_REACHED_PATIENCE = 5.0  # a mistyped address should not take minutes to show

_FEW_FAILING = 4
_MOST_REJECTED = 50  # prompts that are put off before a model that has answered in this run is given up


@dataclass(frozen=True)
class History:
    """How a call and its model have fared, the present fault included."""

    failures: int  # of this call, since its trial was last taken up
    patience: float  # the seconds for which the model may answer nothing
    failing_for: float = 0.0  # the seconds for which it has answered nothing
    reached: bool = True
    has_answered: bool = False
    failing_prompts: int = 0

    tries: int = 0  # that count against this prompt; 0 if a prompt cannot cause this fault
    tries_needed: int = TRIES
    others_succeeded: bool = False  # between two of this prompt's failures
    was_put_off: bool = False

    can_put_off: bool = False  # the run plays other trials, and this one again later
    few_left: bool = False  # too few other prompts remain to show that the model works


class Decision(NamedTuple):
    action: Literal["wait", "put off", "give up", "stop"]  # to give up ends one trial, and to stop the run
    seconds: float = 0.0
    reason: str = ""  # for a stop: what the model did


def decide(fault: Transient, history: History, jitter: float = 0.0) -> Decision:
    """`jitter` is from 0 to 1, and keeps calls that failed together from coming back together."""
    h, rejected = history, fault.kind == "rejected"
    if h.tries and h.others_succeeded and (rejected or h.tries >= h.tries_needed):
        return Decision("give up")
    may_put_off = h.can_put_off and h.tries and not h.was_put_off
    if rejected:
        few = h.failing_prompts <= (_MOST_REJECTED if h.has_answered else _FEW_FAILING)
        return Decision("put off" if may_put_off and few else "stop")
    patience = h.patience if h.reached else min(h.patience, NEVER_REACHED_PATIENCE)
    if fault.retry_after > patience:
        return Decision("stop", reason=f"asks for a wait of {fault.retry_after:.0f} seconds")
    alone = h.can_put_off and (h.failing_prompts <= _FEW_FAILING or h.few_left)
    has_extra_try = (alone or h.others_succeeded) and 0 < h.tries < h.tries_needed
    # A lone slow call can outlast the patience by itself, so each gets a second try.
    if h.failing_for >= patience and (not patience or (h.failures > 1 and not has_extra_try)):
        return Decision("stop", reason=f"has answered no call for {h.failing_for:.0f} seconds")
    if may_put_off and h.tries >= TRIES:
        return Decision("put off")
    growing = max(FIRST_WAIT * 2 ** min(h.failures - 1, 20), h.failing_for / 2)  # new calls join slowly
    backoff = min(LONGEST_WAIT, growing, max(patience - h.failing_for, 0.0))
    return Decision("wait", max(backoff * (1 - jitter / 2), fault.retry_after * (1 + jitter / 10)))
