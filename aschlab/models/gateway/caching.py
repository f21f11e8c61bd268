"""Marks the prefixes that a service should keep, and has one call write each before others read it."""

import asyncio
import re
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from aschlab.core.journal import Call
from aschlab.models.backend import Marks, Request
from aschlab.models.catalog import CACHING, CacheRules
from aschlab.models.gateway.calls import PendingCall
from aschlab.models.gateway.in_flight import RunningCall
from aschlab.models.gateway.prefixes import Prefix, Prefixes, Reuse, longest_shared, prefixes_of
from aschlab.models.gateway.recording import Send
from aschlab.models.spec import ModelSpec

_MOST_WRITES = 3  # with the one that is read, the four markers that services allow
_SHARED_IN_A_BATCH = 4  # its lines run side by side, so some of them miss
_BYTES_PER_TOKEN = 2  # few enough for any language. A marker on too short a prefix costs nothing


@lru_cache(maxsize=256)
def rules_of(model: ModelSpec) -> CacheRules | None:
    """How the model's service keeps prompts. `extra.cache_control` replaces Anthropic's marker."""
    rules = next((one for one in CACHING if re.search(one.models, model.spec)), None)
    if rules is None or "prompt_cache_options" in model.extra:
        return None
    if "cache_control" not in model.extra or "cache_control" not in rules.marker:
        return rules
    own = model.extra["cache_control"]
    seconds = 3600 if "1h" in str(own) else rules.seconds
    return rules._replace(marker={"cache_control": own}, seconds=seconds) if own else None


def cacheable(request: Request, model: ModelSpec) -> tuple[CacheRules, Prefixes] | None:
    """A request's prefixes that may be long enough for its service to keep."""
    if request.kind != "generate" or isinstance(request.prompt, str) or not (rules := rules_of(model)):
        return None
    text = "".join(request.contents())
    shortest = len(text.encode(errors="replace")[: rules.least * _BYTES_PER_TOKEN].decode(errors="ignore"))
    if len(text) <= shortest:
        return None
    lines, seams = prefixes_of(request, f"{model.spec}{model.thinking}{model.extra}")
    return rules, Prefixes(
        [prefix for prefix in lines if prefix[0] >= shortest],
        {name: prefix for name, prefix in seams.items() if prefix[0] >= shortest},
    )


def marked_for_a_batch(calls: Sequence[PendingCall]) -> list[PendingCall]:
    """Mark what a batch's own lines share. The next batch comes too late to read anything."""
    found = {n: one for n, call in enumerate(calls) if (one := cacheable(call.request, call.state.model))}
    shared = longest_shared([prompt for _, prompt in found.values()], _SHARED_IN_A_BATCH)
    marked = list(calls)
    for (n, (rules, _)), prefix in zip(found.items(), shared, strict=True):
        cuts = (prefix[0],) if prefix else ()
        marked[n] = _with_marks(calls[n], Marks(cuts, cuts, rules.marker))
    return marked


@dataclass
class _Entry:
    """A prefix that the service holds, or is being sent."""

    cuts: tuple[int, ...]  # a prompt reads it only if it is cut into the same blocks
    until: float
    written: asyncio.Event = field(default_factory=asyncio.Event)


class Caching:
    """`send` makes one try at a call."""

    def __init__(self, send: Send) -> None:
        self.reuse = Reuse()
        self._send = send
        self._entries: OrderedDict[Prefix, _Entry] = OrderedDict()

    async def send(self, pending: PendingCall, running: RunningCall) -> Call:
        if (found := cacheable(pending.request, pending.state.model)) is None:
            return await self._send(pending, running)
        rules, prompt = found
        self.reuse.note(pending, prompt, rules)
        while (held := self._longest_held(prompt, rules)) and not held.written.is_set():
            await held.written.wait()
        cuts = held.cuts if held else ()
        read, text = cuts[-1:], "".join(pending.request.contents())
        kept = self.reuse.worth_keeping(pending.key, prompt)
        new: dict[Prefix, _Entry] = {}
        for prefix in [one for one in kept if (one[0],) > read][-_MOST_WRITES:]:
            if text[max(cuts, default=0) : prefix[0]].strip():
                cuts += (prefix[0],)
                new[prefix] = _Entry(cuts, time.monotonic() + rules.seconds)
        self._entries.update(new)
        marks = Marks(cuts, (*read, *(length for length, _ in new)), rules.marker)
        try:
            return await self._send(_with_marks(pending, marks), running)
        except BaseException:
            for prefix in new:
                self._entries.pop(prefix, None)
            raise
        finally:
            for entry in new.values():
                entry.written.set()

    def _longest_held(self, prompt: Prefixes, rules: CacheRules) -> _Entry | None:
        """Reading an entry renews it."""
        now = time.monotonic()
        while self._entries and next(iter(self._entries.values())).until < now:
            self._entries.popitem(last=False)
        for prefix in reversed(prompt.lines):
            if (entry := self._entries.get(prefix)) and entry.until >= now:
                entry.until = now + rules.seconds
                self._entries.move_to_end(prefix)
                return entry
        return None


def _with_marks(pending: PendingCall, marks: Marks) -> PendingCall:
    return pending._replace(request=replace(pending.request, marks=marks)) if marks.marker else pending
