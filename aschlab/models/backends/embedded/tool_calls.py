"""Tool calls as SmolLM3 and Qwen3 write them: JSON with `name` and `arguments`, inside tags."""

import json
import re
from dataclasses import replace

from aschlab.core.reading.reasoning import split_reasoning
from aschlab.models.backend import Message, Reply, ToolCall
from aschlab.models.providers.chat_tools import call_of

CALL_OPENS, CALL_CLOSES = "<tool_call>", "</tool_call>"

_PROTOCOL = "tags"
_CALL = re.compile(rf"(?s){CALL_OPENS}(.*?)(?:{CALL_CLOSES}|\Z)")


def with_calls(reply: Reply) -> Reply:
    """A finished reply with the calls that stand outside its reasoning."""
    visible = split_reasoning(reply.text)[0] if reply.finish == "stop" else ""
    calls = [_call(number, text) for number, text in enumerate(_CALL.findall(visible))]
    return replace(reply, calls=calls, whole={_PROTOCOL: visible}) if calls else reply


def _call(number: int, text: str) -> ToolCall:
    try:
        found = json.loads(text, strict=False)
        return call_of(number, None, found["name"], found["arguments"] if len(found) > 1 else {})
    except (ValueError, KeyError, TypeError, RecursionError):
        named = re.search(r"""name["']\s*:\s*["']([\w-]+)""", text)
        return call_of(number, None, named and named[1], f"{CALL_OPENS}{text}")  # which is no JSON


def as_written(messages: list[Message]) -> list[Message]:
    """Earlier calls go into a message's text, since SmolLM3's template reads nothing else."""
    return [
        Message(role=one["role"], content=one.get("whole", {}).get(_PROTOCOL, one["content"]))
        for one in messages
    ]
