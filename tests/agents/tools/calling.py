"""Replies that call functions, for the loopback server."""

import json

from tests.loopback import Raw


def calls(*made, **more):
    """A chat completion with these (name, arguments) calls. Arguments that are text are sent as they are."""
    listed = [
        {
            "id": f"c{n}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        | more
        for n, (name, given) in enumerate(made)
    ]
    choice = {
        "message": {"role": "assistant", "content": None, "tool_calls": listed},
        "finish_reason": "tool_calls",
    }
    return Raw({"model": "test", "choices": [choice], "usage": {"prompt_tokens": 50, "completion_tokens": 9}})


def results(request):
    return [one["content"] for one in request.messages if one["role"] == "tool"]


def calling(*made, **more):
    """Makes these calls, and then answers with their results."""
    return lambda request: " | ".join(results(request)) if results(request) else calls(*made, **more)
