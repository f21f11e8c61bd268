"""A call that is yet to be made, what the gateway keeps for its model, and the record that it leaves."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from aschlab.core.errors import InputError, Stopped
from aschlab.core.journal import FAILED_TRY, Call, CallKey, Journal
from aschlab.models.backend import CutByCap, Reply, Request, Transient
from aschlab.models.backends.integrations import require_package
from aschlab.models.catalog import TIERS
from aschlab.models.gateway.backend_pool import PROBE, SharedBackend, probe_for
from aschlab.models.gateway.budget import LONGEST_CAP, Budget, most_cost
from aschlab.models.gateway.failures import NOT_THE_PROMPT, Failing, Try
from aschlab.models.gateway.limits import ModelLimits
from aschlab.models.gateway.records import to_record
from aschlab.models.providers.prices import Rates
from aschlab.models.providers.settings import (
    ignored_by,
    request_fields,
    setting_warnings,
    thinking_budget,
    true_spec,
)
from aschlab.models.spec import ModelSpec

PROBING = CallKey(module="probe")


@dataclass
class ModelState:
    """What the gateway keeps for one spec."""

    model: ModelSpec
    shaping: str
    shared: SharedBackend
    policy: ModelLimits
    price: Rates | None = None
    tier: str = ""
    fields: dict[str, Any] = field(default_factory=dict)  # what each request gets beside its settings
    priced: bool = False
    cap: int | None = None  # under --max-cost, the limit for replies that have none
    longest_reply: int = 0  # in tokens, so far
    preparing: asyncio.Lock = field(default_factory=asyncio.Lock)
    pinging: asyncio.Lock = field(default_factory=asyncio.Lock)

    def look_up(self, price: Rates | None, budget: Budget) -> list[str]:
        """Check the model's package, settings and price, and give the warnings. It reads .env."""
        model = self.model
        require_package(model)
        warnings, spec = list(setting_warnings(model)), true_spec(model)
        self.fields = request_fields(model, spec)
        self.tier = "" if "service_tier" in ignored_by(spec, self.fields) else model.tier
        if budget.max_cost is not None and (price is None or price.of(0, 0, tier=self.tier) is None):
            raise InputError(
                f"--max-cost needs a price for {model.spec}, and none is known. Add "
                "`price: {input: ..., output: ...}` to the model, in US dollars per million tokens, "
                "or use --max-calls."
            )
        self.price, self.priced = price, True
        if price and model.is_remote and model.service != "function" and (cap := budget.cap_for(price)):
            self.cap = max(cap, 2 * thinking_budget(self.fields))
        return warnings


Fail = Callable[[ModelState, Stopped | InputError], None]
"""Hears of an error that no further try can mend."""


class PendingCall(NamedTuple):
    """A call that the journal does not hold."""

    state: ModelState
    request: Request
    key: CallKey
    digest: str
    journal: Journal

    @property
    def place(self) -> tuple[int, CallKey, str]:
        return id(self.journal), self.key, self.digest

    def ceiling(self, reply: Reply | None = None, tier: str = "") -> float:
        price = self.state.price
        return most_cost(self.request, price, reply, tier or self.state.tier) if price else 0.0

    def cost_of(self, reply: Reply) -> float | None:
        """By the model's `price`, else as the service stated it, else by the listed price."""
        state = self.state
        if state.model.is_free:
            return 0.0
        if reply.cost is not None and state.model.price is None:
            return reply.cost
        if state.price is None or reply.input_tokens is None or reply.output_tokens is None:
            return reply.cost
        counts = (reply.input_tokens, reply.output_tokens, reply.cached_tokens or 0, reply.cache_writes)
        return state.price.of(*counts, reply.tier or state.tier)

    def saved_on(self, reply: Reply) -> dict[str, float]:
        """The US dollars that the cache and the service tier took off the standard price."""
        price, tier = self.state.price, reply.tier or self.state.tier
        cache = (reply.cached_tokens or 0, reply.cache_writes)
        if price is None or reply.input_tokens is None or (cache == (0, (0, 0)) and TIERS.get(tier, 1) >= 1):
            return {}
        tokens = (reply.input_tokens, reply.output_tokens or 0)
        paid, fresh = price.of(*tokens, *cache, tier) or 0.0, price.of(*tokens, tier=tier) or 0.0
        saved = {
            "cache": fresh - paid,
            "tier": max(0.0, (price.of(*tokens) or 0.0) - fresh) if fresh else 0.0,
        }
        return {name: amount for name, amount in saved.items() if amount}

    def was_cut_by_cap(self, reply: Reply) -> bool:
        """Whether a reply ended at a limit that the budget set, and not the study."""
        request = self.request
        limits = (value for name, value in reply.sent.items() if "tokens" in name or name == "num_predict")
        return (
            reply.finish == "length"
            and not request.max_tokens
            and bool(request.cap)
            and request.cap in limits
        )

    def cut_short(self) -> CutByCap:
        return CutByCap(
            f"A reply of {self.state.model.spec} ran into the limit of {self.request.cap:,} tokens that "
            "--max-cost set, so its trial is unfinished. Run again without --max-cost, or with a higher one "
            f"if that limit is under {LONGEST_CAP:,}."
        )

    def answered(self, reply: Reply, seconds: float, *, empty: bool = False) -> Call:
        """The record of a reply. One that is `empty` or cut by the cap is paid for, and never replayed."""
        kind, failed = self.request.kind, "empty" if empty else "cap" if self.was_cut_by_cap(reply) else ""
        digest = FAILED_TRY + self.digest if failed else self.digest
        record = to_record(kind, reply) | ({"finish": failed} if failed else {})
        if saved := self.saved_on(reply):
            record["saved"] = saved
        usage = (reply.input_tokens, reply.output_tokens, reply.cached_tokens, self.cost_of(reply), seconds)
        return Call(self.key, digest, kind, reply.sent, record, self.state.model.spec, *usage)

    def ended(self, kind: str, problem: str) -> Call:
        """The record of an `overflow` or a `failed` prompt, which a replay must meet again."""
        return Call(self.key, self.digest, kind, {}, {kind: problem}, self.state.model.spec)

    def note_failure(self, this: Try, fault: Transient) -> Failing | None:
        """Count a failed try against the prompt, unless the prompt cannot be the cause."""
        if fault.kind in NOT_THE_PROMPT or self.key == PROBING:
            return None
        return self.state.policy.failures.failed(self.place, this, fault)

    def ping(self) -> "PendingCall":
        """A trivial call of the same kind and settings, which belongs to no trial."""
        old = self.request
        request = replace(old, texts=(PROBE,))
        if old.kind != "embed":
            prompt, options = probe_for(isinstance(old.prompt, str))
            options = options if old.options else ()
            request = replace(
                old, prompt=prompt, options=options, schema=None, question=None, seams={}, marks=None
            )
            request = replace(request, tools=(), pictures={}, picture_tokens=0)
        return self._replace(request=request, key=PROBING)

    def given_up(self, fault: Transient) -> Call:
        """The record of a prompt that always fails. If the model always says nothing, that is its answer."""
        spec = self.state.model.spec
        if fault.blank:
            return Call(self.key, self.digest, "blank", {}, {"text": ""}, spec)
        said = f"{spec} answers other prompts, but failed on this one at every try. {fault}"
        return self.ended("failed", str(fault) if fault.kind == "rejected" else said)
