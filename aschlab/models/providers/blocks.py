"""Writes a chat as blocks: text with markers for a service's cache, and pictures."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from aschlab.core.pictures import Picture, in_parts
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


def with_pictures(messages: Sequence[Any], pictures: Mapping[str, Picture]) -> list[Any]:
    """The user's messages with a block in OpenAI's form in place of each picture's mark."""

    def expanded(block: dict[str, Any]) -> list[dict[str, Any]]:
        parts: list[dict[str, Any]] = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {"type": "image_url", "image_url": {"url": part.url}}
            for part in in_parts(block["text"], pictures)
            if not isinstance(part, str) or part.strip()
        ]
        marker = {name: value for name, value in block.items() if name not in ("type", "text")}
        return [*parts[:-1], parts[-1] | marker] if parts else []

    def written(message: Any) -> Any:
        content = message["content"]
        blocks = [{"text": content}] if isinstance(content, str) else content
        parts = [part for block in blocks for part in expanded(block)]
        return message | {"content": parts} if any("image_url" in part for part in parts) else message

    return [written(one) if pictures and one["role"] == "user" else one for one in messages]


def explicit_caching(marks: Marks | None) -> dict[str, Any]:
    """The field that keeps OpenAI from also writing each whole prompt to its cache, at a higher price."""
    is_openai = marks is not None and "prompt_cache_breakpoint" in marks.marker
    return {"prompt_cache_options": {"mode": "explicit"}} if is_openai else {}
