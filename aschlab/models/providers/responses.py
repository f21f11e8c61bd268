"""Where OpenAI's Responses API differs from its chat completions, which refuse tools with reasoning."""

from collections.abc import Iterator
from typing import Any

PROTOCOL = "responses"


def responses_body(chat: dict[str, Any]) -> dict[str, Any]:
    """A chat completion's body as one for /responses. The service keeps nothing of it."""
    body: dict[str, Any] = {"store": False, "include": ["reasoning.encrypted_content"]} | chat
    body["input"] = [item for message in body.pop("messages") for item in _items(message)]
    body["tools"] = [
        {"type": "function", "strict": False} | one["function"] if "function" in one else one
        for one in body["tools"]
    ]
    if "max_tokens" in body:
        body["max_output_tokens"] = body.pop("max_tokens")
    if "reasoning_effort" in body:
        body["reasoning"] = body.get("reasoning", {}) | {"effort": body.pop("reasoning_effort")}
    if "verbosity" in body:
        body["text"] = {"verbosity": body.pop("verbosity")}
    if schema := body.pop("response_format", {}).get("json_schema"):
        body["text"] = body.get("text", {}) | {"format": {"type": "json_schema"} | schema}
    return body


def _items(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    content = message["content"]
    text = content if isinstance(content, str) else "".join(block.get("text", "") for block in content)
    if "call" in message:
        yield {"type": "function_call_output", "call_id": message["call"]["id"], "output": text}
    elif whole := message.get("whole", {}).get(PROTOCOL):
        yield from whole
    elif message["role"] == "assistant":
        yield from [{"role": "assistant", "content": text}] if text else ()
        for call in message.get("calls", ()):
            yield {
                "type": "function_call",
                "call_id": call["id"],
                "name": call["name"],
                "arguments": call["arguments"],
            }
    else:
        yield {
            "role": message["role"],
            "content": text if isinstance(content, str) else list(map(_block, content)),
        }


def _block(block: dict[str, Any]) -> dict[str, Any]:
    if "image_url" in block:
        return block | {"type": "input_image", "image_url": block["image_url"]["url"]}
    return block | {"type": "input_text"}


def as_chat_completion(data: dict[str, Any]) -> dict[str, Any]:
    """A response in the form of a chat completion, as far as aschlab reads one."""
    items, usage = data["output"], data.get("usage") or {}
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    message = {
        "content": "".join(part.get("text", "") for part in parts),
        "refusal": "".join(part.get("refusal", "") for part in parts),
        "reasoning": "\n".join(part["text"] for item in items for part in item.get("summary") or ()),
        "tool_calls": [
            {"id": one["call_id"], "function": one} for one in items if one["type"] == "function_call"
        ],
    }
    reason = (data.get("incomplete_details") or {}).get("reason") or data.get("status")
    counts = {
        "prompt_tokens": usage.get("input_tokens"),
        "completion_tokens": usage.get("output_tokens"),
        "prompt_tokens_details": usage.get("input_tokens_details"),
    }
    return data | {"choices": [{"message": message, "finish_reason": reason}], "usage": usage | counts}
