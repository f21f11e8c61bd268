"""Writes a chat as blocks of text with markers for a service's cache. The text stays the same."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from aschlab.models.backend import Marks, Message


def in_blocks(messages: Sequence[Message], marks: Marks | None) -> list[Any]:
    if marks is None:
        return list(messages)
    written: list[Any] = []
    start = 0
    for message in messages:
        text = message["content"]
        end = start + len(text)
        cuts = [cut for cut in marks.cuts if start < cut <= end]
        blocks = [
            {"type": "text", "text": text[first - start : last - start]}
            | (dict(marks.marker) if last in marks.cached else {})
            for first, last in pairwise(dict.fromkeys([start, *cuts, end]))
        ]
        written.append({**message, "content": blocks} if cuts else message)
        start = end
    return written


def explicit_caching(marks: Marks | None) -> dict[str, Any]:
    """The field that keeps OpenAI from also writing each whole prompt to its cache, at a higher price."""
    is_openai = marks is not None and "prompt_cache_breakpoint" in marks.marker
    return {"prompt_cache_options": {"mode": "explicit"}} if is_openai else {}
