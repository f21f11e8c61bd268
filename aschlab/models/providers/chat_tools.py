"""Tools and their calls in OpenAI's chat completions."""

import json
from collections.abc import Sequence
from typing import Any

from aschlab.models.backend import Request, ToolCall

PROTOCOL = "chat"


def tool_fields(request: Request) -> dict[str, Any]:
    """The fields that describe a request's tools, after any of the service's own under `extra`."""
    if not request.tools:
        return {}
    tools = [
        *request.extra.get("tools", ()),
        *({"type": "function", "function": one} for one in request.tools),
    ]
    return {"tools": tools} | ({} if request.may_call else {"tool_choice": "none"})


def chat_messages(messages: Sequence[Any]) -> list[Any]:
    return [_written(one) if "calls" in one or "call" in one else one for one in messages]


def _written(message: Any) -> dict[str, Any]:
    if "call" in message:
        return {"role": "tool", "tool_call_id": message["call"]["id"], "content": message["content"]}
    whole = message.get("whole", {}).get(PROTOCOL, {})
    own = whole.get("tool_calls") or [{}] * len(message["calls"])
    calls = [
        written | {"id": call["id"], "type": "function", "function": _function(call)}
        for written, call in zip(own, message["calls"], strict=True)
    ]
    kept = {name: value for name, value in whole.items() if value}
    return {"role": "assistant", "content": message["content"] or None} | kept | {"tool_calls": calls}


def _function(call: ToolCall) -> dict[str, str]:
    """Servers parse earlier calls for their chat templates, and reject a chat that holds a broken one."""
    return {"name": call["name"], "arguments": call["arguments"] if arguments_of(call) else "{}"}


def arguments_of(call: ToolCall) -> dict[str, Any] | None:
    """None unless they are a JSON object."""
    try:
        found = json.loads(call["arguments"] or "{}", strict=False)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def call_of(number: int, id_: Any, name: Any, arguments: Any) -> ToolCall:
    """A call from the parts that some service gave. Not all give it an id, or its arguments as text."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
    name, text = (str(one or "").encode(errors="replace").decode() for one in (name, text))
    return ToolCall(id=str(id_ or f"call_{number}"), name=name, arguments=text)


def calls_in(message: dict[str, Any]) -> list[ToolCall]:
    return [
        call_of(number, one.get("id"), one["function"]["name"], one["function"].get("arguments"))
        for number, one in enumerate(message.get("tool_calls") or ())
    ]
