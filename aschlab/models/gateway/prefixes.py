"""Names the prefixes of a prompt, and learns which of them come again."""

import time
import zlib
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aschlab.core.journal import CallKey
from aschlab.models.backend import Request
from aschlab.models.catalog import CacheRules
from aschlab.models.gateway.calls import PendingCall

Prefix = tuple[int, int]
"""A prefix's length in characters, and a checksum of it and of all else that a cache entry depends on."""

_WORTH_WRITING = 0.25  # the share that must come again: a write costs 0.25 more, and a read 0.9 less
_MOST_OPEN = 100_000


class Prefixes(NamedTuple):
    """A prompt's prefixes that end with a line, from the shortest, and those among them at its seams."""

    lines: list[Prefix]
    seams: dict[str, Prefix]


def prefixes_of(request: Request, model: str) -> Prefixes:
    assert not isinstance(request.prompt, str)
    lines: list[Prefix] = []
    start, checksum = 0, zlib.crc32(f"{model}{request.schema}{request.tools or ''}".encode())
    for message in request.prompt:
        text, end = message["content"], 0
        checksum = zlib.crc32(message["role"].encode(), checksum)
        words = range(len(text) - len(text.lstrip()) + 1, len(text.rstrip()))
        for line in text.split("\n"):
            checksum = zlib.crc32(line.encode(errors="replace"), checksum)
            end += len(line)
            if end in words or end == len(text):  # services refuse a block that is only white space
                lines.append((start + end, checksum))
            end += 1
        start += len(text)
    seams = dict(request.seams)
    if request.prompt[0]["role"] == "system":
        seams["profile"] = len(request.prompt[0]["content"])
    ends = {
        name: next((one for one in reversed(lines) if one[0] <= end), None) for name, end in seams.items()
    }
    return Prefixes(lines, {name: prefix for name, prefix in ends.items() if prefix})


def longest_shared(prompts: Sequence[Prefixes], by: int) -> list[Prefix | None]:
    """For each prompt, its longest prefix that so many of them begin with."""
    counts = Counter(prefix for prompt in prompts for prefix in prompt.lines)
    return [next((one for one in reversed(prompt.lines) if counts[one] >= by), None) for prompt in prompts]


class _Open(NamedTuple):
    """A prefix that ended at a seam, and has yet to come again."""

    places: list[Hashable]
    until: float


@dataclass
class Reuse:
    """How often the prefix at each seam of each step has come again. A dry run gives the first counts."""

    shared: set[Prefix] = field(default_factory=set)  # texts that several seats or trials begin with
    _again: Counter[Hashable] = field(default_factory=Counter)
    _never: Counter[Hashable] = field(default_factory=Counter)
    _open: OrderedDict[Prefix, _Open] = field(default_factory=OrderedDict)

    def worth_keeping(self, key: CallKey, prompt: Prefixes) -> list[Prefix]:
        """The prefixes that are expected to come again, from the shortest."""
        shared = next(([one] for one in reversed(prompt.lines) if one in self.shared), [])
        seams = (prefix for name, prefix in prompt.seams.items() if self._comes_again(_places(key, name)))
        return sorted({*shared, *seams})

    def note(self, pending: PendingCall, prompt: Prefixes, rules: CacheRules) -> None:
        """Count the earlier prefixes that this prompt repeats, and wait for its own while a cache would."""
        key, seconds = pending.key, rules.seconds
        now = time.monotonic()
        while self._open and (len(self._open) > _MOST_OPEN or next(iter(self._open.values())).until < now):
            self._never.update(self._open.popitem(last=False)[1].places)
        for prefix in filter(self._open.__contains__, prompt.lines):
            self._again.update(self._open.pop(prefix).places)
            self._open[prefix] = _Open([], now + seconds)
        for name, prefix in prompt.seams.items():
            self._open.setdefault(prefix, _Open([*_places(key, name)], now + seconds))

    def close(self, counting: bool) -> None:
        """End the wait for all prefixes. With `counting`, nothing was left that could have repeated them."""
        for waiting in self._open.values() if counting else ():
            self._never.update(waiting.places)
        self._open.clear()

    def _comes_again(self, places: Iterable[Hashable]) -> bool:
        for place in places:
            if seen := self._again[place] + self._never[place]:
                return self._again[place] / seen >= _WORTH_WRITING
        return False


def _places(key: CallKey, seam: str) -> tuple[Hashable, ...]:
    """A seam at this very turn, and at any turn of the step."""
    return (key.step, key.loop, key.seat, key.module, seam), (key.step, key.module, seam)
