"""Holds a reply to a JSON schema of its answer type, and reads it."""

import json
from dataclasses import replace
from typing import Any

from aschlab.agents.turn import Turn
from aschlab.core.actions import Actions
from aschlab.core.answers import Reading
from aschlab.core.questions import LEFT_OUT, Fields, Options, Text, spell
from aschlab.core.reading import read


def schema_for(turn: Turn) -> dict[str, Any] | None:
    """The schema of the turn's reply, under `read: json`. A reason comes first, so that it can matter."""
    if turn.answering.read != "json" or isinstance(turn.question, Text):
        return None
    fields = {"reason": {"type": "string"}} if turn.answering.explain else {}
    fields["answer"] = turn.question.json_schema()
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def read_json(turn: Turn, visible: str) -> Reading | None:
    """Read a reply that is the object asked for. None if it is anything else."""
    try:
        found = json.loads(visible.strip("`").removeprefix("json"))
        value = found["answer"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    if isinstance(turn.question, Fields | Actions):
        return read(value if isinstance(value, str) else json.dumps(value), turn.question)
    if isinstance(turn.question, Options) or not turn.question.allows(value):
        said = ", ".join(map(spell, value if isinstance(value, list) else [value]))
        reading = read(f"Answer: {said}" if said else LEFT_OUT, turn.question)
    else:
        reading = Reading("valid", value)
    return replace(reading, reason=str(found.get("reason") or ""))
