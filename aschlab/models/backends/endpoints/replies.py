"""Reads an endpoint's JSON into a reply."""

import json
import math
from dataclasses import replace
from typing import Any

from aschlab.models.backend import Reply, Request, Transient
from aschlab.models.backends.endpoints.scoring import echoed, first_token
from aschlab.models.providers import anthropic, chat_tools, responses
from aschlab.models.providers.error_classes import Fault
from aschlab.models.providers.finish_reasons import (
    finish_of,
    has_failed,
    is_blocked,
    text_and_reasoning,
    unless_empty,
)

_CACHE_READS = ("cache_read_input_tokens", "prompt_cache_hit_tokens")


def read_reply(data: dict[str, Any], request: Request, sent: dict[str, Any]) -> Reply:
    """Read an endpoint's reply. Raises `Fault` or `Transient` if it is not whole."""
    try:
        data = responses.as_chat_completion(data) if "output" in data and "choices" not in data else data
        reply = _vectors(data, request) if request.kind == "embed" else _choice(data, request)
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError):
        raise Transient("Its last reply was not in the service's format.", worked_on=True) from None
    reply = billed(reply, data, request, sent)
    return unless_empty(reply, request, continued="prompt" in sent) if request.kind == "generate" else reply


def billed(reply: Reply, data: dict[str, Any], request: Request, sent: dict[str, Any]) -> Reply:
    """Add who served a reply, and what it cost."""
    usage = data["usage"] if isinstance(data.get("usage"), dict) else {}
    provider = data.get("provider")
    return replace(
        reply,
        sent=sent,
        served_by=str(data.get("model") or "") + (f" via {provider}" if isinstance(provider, str) else ""),
        tier=str(data.get("service_tier") or usage.get("service_tier") or ""),
        cost=_stated_cost(usage),
        **_tokens(usage | {"completion_tokens": 0} if request.kind == "embed" else usage),
    )


def _choice(data: dict[str, Any], request: Request) -> Reply:
    if is_blocked(data):
        return Reply(finish="filtered")
    as_anthropic_writes = {"message": data, "finish_reason": data.get("stop_reason")}
    choice = as_anthropic_writes if "content" in data else data["choices"][0]
    reason = choice.get("finish_reason")
    if choice.get("error") or has_failed(reason):
        raise Fault(200, json.dumps({"error": choice.get("error") or f"finish_reason: {reason}"}))
    finish = finish_of(reason)
    message = choice.get("message") or {}
    if finish == "stop" and not message and choice.get("text") is None:
        raise ValueError("no message")
    text, thinking = text_and_reasoning(message.get("content") if message else choice.get("text"))
    apart = message.get("reasoning_content") or message.get("reasoning")
    reasoning = text_and_reasoning(apart)[0] if isinstance(apart, str) else thinking
    if message.get("refusal"):
        text, finish = text_and_reasoning(message["refusal"])[0], "filtered"
    if request.tools and finish == "stop":
        return Reply(text, reasoning, **_calls(data, message))
    if request.kind == "generate" or finish == "filtered":
        return Reply(text, reasoning, finish)
    if request.scoring == "echo":
        return Reply(logprobs=echoed(data["choices"], str(request.prompt), request.options))
    # The first token of hidden reasoning says nothing about the answer.
    return Reply(text, reasoning, logprobs=[] if reasoning else first_token(choice, request.options))


def _calls(data: dict[str, Any], message: dict[str, Any]) -> dict[str, Any]:
    if "content" in data:
        calls, whole = anthropic.tool_uses(data["content"]), {anthropic.PROTOCOL: data["content"]}
    else:
        calls = chat_tools.calls_in(message)
        whole = {responses.PROTOCOL: data["output"]} if "output" in data else {chat_tools.PROTOCOL: message}
    return {"calls": calls, "whole": whole} if calls else {}


def _vectors(data: dict[str, Any], request: Request) -> Reply:
    vectors = [row["embedding"] for row in sorted(data["data"], key=lambda row: row.get("index") or 0)]
    lengths = [math.hypot(*vector) for vector in vectors]
    if len(vectors) != len(request.texts) or not all(0 < length < math.inf for length in lengths):
        raise ValueError("not one vector for each text")
    return Reply(
        vectors=[[x / length for x in vector] for vector, length in zip(vectors, lengths, strict=True)]
    )


def _tokens(usage: dict[str, Any]) -> dict[str, Any]:
    """The counts under any of the names that services and proxies give them."""
    details = usage.get("prompt_tokens_details")
    hits = (_count(details, "cached_tokens"), *(_count(usage, name) for name in _CACHE_READS))
    cached = max((count for count in hits if count is not None), default=None)
    writes = _count(details, "cache_write_tokens") or _count(usage, "cache_creation_input_tokens") or 0
    for_an_hour = min(writes, _count(usage.get("cache_creation"), "ephemeral_1h_input_tokens") or 0)
    read, in_cache = _count(usage, "prompt_tokens"), (cached or 0) + writes
    written, total = _count(usage, "completion_tokens"), _count(usage, "total_tokens")
    if read is None:
        written = _count(usage, "output_tokens")
    elif total is not None:  # some count hidden reasoning, which is billed, only in the total
        written = max(written or 0, total - read)
    if read is None or read < in_cache:  # Anthropic's count leaves out the cache's part
        read = (read or _count(usage, "input_tokens") or 0) + in_cache
    if not read:  # some servers write zeros where they do not count
        return {}
    return {
        "input_tokens": read,
        "output_tokens": written,
        "cached_tokens": cached,
        "cache_writes": (writes - for_an_hour, for_an_hour),
        "reasoning_tokens": _count(usage.get("completion_tokens_details"), "reasoning_tokens")
        or _count(usage.get("output_tokens_details"), "thinking_tokens")
        or 0,
    }


def _stated_cost(usage: dict[str, Any]) -> float | None:
    """With the user's own key for a provider, OpenRouter's `cost` is only its fee."""
    cost, upstream = _amount(usage, "cost"), _amount(usage.get("cost_details"), "upstream_inference_cost")
    if usage.get("is_byok") or (upstream and not cost):
        return (cost or 0.0) + upstream if upstream else None
    return cost


def _amount(fields: Any, name: str) -> float | None:
    value = fields.get(name) if isinstance(fields, dict) else None
    return float(value) if isinstance(value, int | float) and 0 <= value < math.inf else None


def _count(fields: Any, name: str) -> int | None:
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if isinstance(value, int) and value >= 0 else None
