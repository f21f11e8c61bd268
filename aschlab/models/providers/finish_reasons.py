"""A reply's text and ending in our terms, whichever service wrote them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal

from aschlab.models.backend import Reply, Request, Transient

_FILTERED = re.compile(r"filter|safety|refusal|prohibited|recitation|blocklist|spii|guardrail", re.I)
_CUT = re.compile(r"length|max_(output_)?tokens|context_window|incomplete", re.I)
_FAILED = re.compile(r"error|abort|fail|cancel|insufficient_system_resource|malformed|^other$", re.I)


def has_failed(reason: object) -> bool:
    """Whether a service says to discard its reply, as with Anthropic's `schema_enforcement_failed`."""
    return bool(_FAILED.search(str(reason))) and not _FILTERED.search(str(reason))


def is_blocked(about: Mapping[str, Any]) -> bool:
    """Whether Gemini blocked the prompt, which it says beside an empty reply and in no finish reason."""
    feedback = about.get("prompt_feedback") or about.get("promptFeedback")
    reason = isinstance(feedback, Mapping) and (feedback.get("block_reason") or feedback.get("blockReason"))
    return bool(about.get("is_blocked") or (reason and "UNSPECIFIED" not in str(reason)))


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
        elif part.get("type") == "redacted_thinking":
            reasoning += "[redacted]"
        elif part.get("type") == "text":
            text += part["text"]
        elif part.get("type") == "reasoning_content":  # Bedrock
            reasoning += part["reasoning_content"].get("text", "")
    return _encodable(text), reasoning


def unless_empty(reply: Reply, request: Request, *, continued: bool = False) -> Reply:
    """The reply, cut at its stop. Raises `Transient` if it is empty, and no `stop` explains that."""
    stopped = request.stop and (continued or reply.output_tokens)
    if reply.text or reply.reasoning or reply.calls or reply.finish != "stop" or stopped:
        return cut_at_stop(reply, request.stop)
    advice = " Does a `stop` text of the model end it at once?" if request.stop else ""
    raise Transient(f"Its last reply was empty.{advice}", "empty", reply=reply, blank=True)


def cut_at_stop(reply: Reply, stops: Iterable[str]) -> Reply:
    """Cut a reply at its first stop text, which some services reject or ignore."""
    places = [reply.text.index(stop) for stop in stops if stop and stop in reply.text]
    if not places or reply.finish == "filtered":
        return reply
    return replace(reply, text=reply.text[: min(places)], finish="stop")


def _encodable(text: str) -> str:
    """Replace half characters, which JSON can carry and no file can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
