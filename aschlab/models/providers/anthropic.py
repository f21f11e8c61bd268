"""Where Anthropic's Messages API differs from OpenAI's chat completions."""

from typing import Any

LONGEST_REPLY = 16_384  # the API has no default

_BOUNDS = ("minimum", "maximum", "multipleOf", "minItems", "maxItems", "uniqueItems")


def messages_body(chat: dict[str, Any]) -> dict[str, Any]:
    """A chat completion's body as one for /messages."""
    body: dict[str, Any] = {"max_tokens": LONGEST_REPLY} | chat
    if body["messages"][0]["role"] == "system":
        body["system"], body["messages"] = body["messages"][0]["content"], body["messages"][1:]
    if stops := [stop for stop in body.pop("stop", ()) if stop.strip()]:  # the reply is cut at the others
        body["stop_sequences"] = stops
    if schema := body.pop("response_format", {}).get("json_schema", {}).get("schema"):
        body["output_config"] = body.get("output_config", {}) | output_format(schema)
    return body


def output_format(schema: dict[str, Any]) -> dict[str, Any]:
    return {"format": {"type": "json_schema", "schema": _without_bounds(schema)}}


def _without_bounds(schema: dict[str, Any]) -> dict[str, Any]:
    """Anthropic refuses bounds. The prompt states them, and a reply that breaks one is not valid."""
    kept = {name: value for name, value in schema.items() if name not in _BOUNDS}
    if "properties" in kept:
        kept["properties"] = {name: _without_bounds(inner) for name, inner in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = _without_bounds(kept["items"])
    if "anyOf" in kept:
        kept["anyOf"] = [_without_bounds(inner) for inner in kept["anyOf"]]
    return kept
