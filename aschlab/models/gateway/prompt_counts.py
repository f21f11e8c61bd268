"""Tells from a server's count of input tokens that it has silently shortened a prompt."""

import re
from bisect import bisect_left
from collections import deque

from aschlab.models.backend import Reply, Request

_SMALLEST_CONTEXT = 500  # a lower count is a placeholder, or leaves out what was cached
_ROOM = 0.9  # for tokenizers that join words
_ENDING = 600  # characters at a prompt's end that the next prompt of a conversation may not repeat
_WORD = re.compile(r"[\u2e80-\ud7ff]{1,2}|[^\W\u2e80-\ud7ff]+(?:['’][a-z]+)?")


class PromptCounts:
    """One server's latest prompts that were read whole, with its count of each."""

    def __init__(self) -> None:
        self._whole: deque[tuple[str, int]] = deque(maxlen=32)
        self._placeholders: set[int] = set()

    def shortened(self, request: Request, reply: Reply) -> str | None:
        """What shows that the model was not given all of the prompt, if anything does."""
        counted, cached = reply.input_tokens or 0, reply.cached_tokens or 0
        counted += cached if cached > counted else 0  # then the count leaves them out
        if request.kind == "embed" or counted < _SMALLEST_CONTEXT or counted in self._placeholders:
            return None
        if reply.served_by == "random":  # a dry run's counts are estimates
            return None
        text = "\n".join(request.contents())
        if counted > len(text.encode()) + 100:  # the server's own additions, or a number that means nothing
            self._placeholders.add(counted)
            return None
        at_a_limit = counted >= 2047 and 1 in (counted.bit_count(), (counted + 1).bit_count())
        too_few = counted + cached < _ROOM * self._fewest(text) or (at_a_limit and len(text) > 5 * counted)
        if too_few and (at_a_limit or not self._was_cached(text, counted)):
            return f"It read only {counted:,} tokens of {len(text):,} characters"
        if not too_few:
            self._whole.append((text, counted))
        return None

    def _fewest(self, text: str) -> float:
        """A token for each word, or the count of an earlier prompt that this one goes on from."""
        for earlier, counted in reversed(self._whole):
            kept = len(earlier) - _ENDING
            if kept > 4 * _ENDING and text.startswith(earlier[:kept]):
                return max(counted - _ENDING + _words(text[kept:]), _words(text))
        return _words(text)

    def _was_cached(self, text: str, counted: int) -> bool:
        """Whether the count is that of the new part alone, as from a server that omits its cache."""
        for earlier, _ in self._whole:
            shared = bisect_left(range(len(earlier)), True, key=lambda n: text[: n + 1] != earlier[: n + 1])
            if _ROOM * _words(text[shared:]) <= counted <= len(text[shared:].encode()) / 2 + 100:
                return True
        return False


def _words(text: str) -> int:
    return len(_WORD.findall(text))
