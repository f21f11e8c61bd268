"""Follows a dry run's prompts, to find the texts that they share and what a cache would save."""

from collections import defaultdict
from dataclasses import dataclass, field

from aschlab.core.journal import CallKey
from aschlab.models.backend import CHARACTERS_PER_TOKEN
from aschlab.models.catalog import CacheRules
from aschlab.models.gateway.calls import PendingCall
from aschlab.models.gateway.prefixes import Prefix, Prefixes, Reuse


@dataclass
class CacheForecast(Reuse):
    saved: dict[CallKey, float] = field(default_factory=lambda: defaultdict(float))  # in US dollars
    _first_sent: dict[Prefix, tuple[str, str, int]] = field(default_factory=dict)  # trial, seat, tokens read
    _paid_for: set[Prefix] = field(default_factory=set)

    def note(self, pending: PendingCall, prompt: Prefixes, rules: CacheRules) -> None:
        sender = (pending.key.trial, pending.key.seat)
        known = [prefix for prefix in reversed(prompt.lines) if prefix in self._first_sent]
        self.shared.update([one for one in known if self._first_sent[one][:2] != sender][:1])
        held = (one for one in known if not rules.marker or one in self._open or one in self.shared)
        read = 0
        if (prefix := next(held, None)) and prefix[0] >= rules.least * CHARACTERS_PER_TOKEN:
            read = prefix[0] // CHARACTERS_PER_TOKEN
            is_new = bool(rules.marker) and prefix not in self._paid_for
            self._paid_for.add(prefix)
            self._count(pending, rules, read, max(0, read - self._first_sent[prefix][2]) * is_new)
        for prefix in prompt.lines:
            self._first_sent.setdefault(prefix, (*sender, read))
        super().note(pending, prompt, rules)

    def learned(self) -> Reuse:
        return Reuse(self.shared, self._again, self._never)

    def _count(self, pending: PendingCall, rules: CacheRules, read: int, written: int) -> None:
        """The first call to read an entry is charged for its writing."""
        if price := pending.state.price:
            writes = (0, written) if "1h" in str(rules.marker) else (written, 0)
            fresh = price.of(read + written, 0, tier=pending.state.tier) or 0.0
            cached = price.of(read + written, 0, read, writes, pending.state.tier) or fresh
            self.saved[pending.key] += fresh - cached
