"""A reply's text and ending in our terms, whichever service wrote them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from aschlab.models.backend import Reply

_FILTERED = re.compile(r"filter|safety|refusal|prohibited|recitation|blocklist|spii|guardrail", re.I)
_CUT = re.compile(r"length|max_(output_)?tokens|context_window", re.I)


def finish_of(reason: object) -> Literal["stop", "length", "filtered"]:
    said = str(reason)
    return "filtered" if _FILTERED.search(said) else "length" if _CUT.search(said) else "stop"


def text_and_reasoning(content: Any) -> tuple[str, str]:
    """Split a message's content into its text and the model's thinking."""
    if not isinstance(content, list):
        return _encodable(content or ""), ""
    text = reasoning = ""
    for part in content:
        if isinstance(part, str):
            text += part
        elif part.get("type") in ("thinking", "reasoning"):
            reasoning += text_and_reasoning(part.get("thinking") or part.get("reasoning"))[0]
        elif part.get("type") == "text":
            text += part["text"]
    return _encodable(text), reasoning


def cut_at_stop(reply: Reply, stops: Iterable[str]) -> Reply:
    """Cut a reply at its first stop text, which some services reject or ignore."""
    places = [reply.text.index(stop) for stop in stops if stop and stop in reply.text]
    if not places or reply.finish == "filtered":
        return reply
    return replace(reply, text=reply.text[: min(places)], finish="stop")


def _encodable(text: str) -> str:
    """Replace half characters, which JSON can carry and no file can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
