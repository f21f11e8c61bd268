"""Where Anthropic's Messages API differs from OpenAI's chat completions."""

from typing import Any

from aschlab.models.backend import ToolCall
from aschlab.models.providers.chat_tools import arguments_of, call_of

PROTOCOL = "messages"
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
    if "tools" in body:
        body["tools"] = [_tool(one["function"]) if "function" in one else one for one in body["tools"]]
    if body.get("tool_choice") == "none":
        body["tool_choice"] = {"type": "none"}
    return body | {"messages": _turns(body["messages"])}


def _tool(tool: dict[str, Any]) -> dict[str, Any]:
    return {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}


def _turns(messages: list[Any]) -> list[Any]:
    """The results of one turn's calls go into one message of the user, with whatever follows them."""
    turns: list[Any] = []
    for index, message in enumerate(messages):
        content = message["content"]
        if "calls" in message:
            uses = [
                {"type": "tool_use", "id": one["id"], "name": one["name"], "input": arguments_of(one) or {}}
                for one in message["calls"]
            ]
            content = message.get("whole", {}).get(PROTOCOL) or uses
        elif "call" in message:
            result = {"type": "tool_result", "tool_use_id": message["call"]["id"], "content": content}
            content = [result | {"is_error": message.get("failed", False)}]
        elif not isinstance(content, str):
            content = list(map(_block, content))
        if index and "call" in messages[index - 1] and message["role"] != "assistant":
            turns[-1]["content"] += (
                [{"type": "text", "text": content}] if isinstance(content, str) else content
            )
        else:
            turns.append({"role": "user" if "call" in message else message["role"], "content": content})
    return turns


def _block(block: dict[str, Any]) -> dict[str, Any]:
    """A picture is sent with the order to refuse it, where the service would otherwise shrink it."""
    if "image_url" not in block:
        return block
    rest = dict(block)
    kind, _, data = rest.pop("image_url")["url"].removeprefix("data:").partition(";base64,")
    source = {"type": "base64", "media_type": kind, "data": data}
    return rest | {"type": "image", "source": source, "transformations": {"oversized_image": "error"}}


def tool_uses(content: Any) -> list[ToolCall]:
    uses = [one for one in content if one.get("type") == "tool_use"] if isinstance(content, list) else []
    return [call_of(number, one["id"], one["name"], one.get("input")) for number, one in enumerate(uses)]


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
