"""Finds which action a reply takes, and so which fields it must give."""

import json
import re
from dataclasses import replace
from typing import Any

from aschlab.core.actions import ACTION, Actions
from aschlab.core.questions import Fields, Text
from aschlab.core.reading.fields import is_left_out, split_fields


def as_lines(visible: str, question: Actions) -> str:
    """A reply in the form that was asked for, if it is a function call or begins with a bare name."""
    try:
        found = json.loads(re.sub(r"\A```\w*|```\Z|</?tool_call>", "", visible), strict=False)
        if isinstance(found, dict) and found.keys() == {"name", "arguments"}:
            return call_as_text(found["name"], found["arguments"])
    except (ValueError, TypeError, RecursionError):
        pass
    names = "|".join(map(re.escape, question.menu.options))
    if re.search(rf"(?im)^\W*{ACTION}\W*[:：]", visible):
        return re.sub(rf"(?im)^(\W*{ACTION}\W*[:：]\W*(?:{names})[*`]*),(?= *\w+:)", r"\1;", visible)
    return re.sub(rf"(?i)\A[-*` ]*({names})[*`.: ]*(?=\n|;|\Z)", rf"{ACTION}: \1", visible)


def call_as_text(name: str, arguments: Any) -> str:
    """A function call as a reply. Raises `ValueError` or `TypeError` unless its arguments are an object."""
    given = json.loads(arguments or "{}", strict=False) if isinstance(arguments, str) else arguments
    return json.dumps({ACTION: name} | given | {ACTION: name}, ensure_ascii=False)


def named_actions(visible: str, question: Actions) -> list[str]:
    """What stands after each "action:" of a reply."""
    objects = re.findall(rf'"{ACTION}"\s*:\s*"([^"]*)"', visible)
    parts = split_fields(visible, Fields(((ACTION, Text()),))).get(ACTION, [])
    if objects[1:]:  # two calls, even of one action
        return [*objects, ""]
    return objects or [re.split(r"[;\n]", text)[0] for text in parts]


def fields_to_read(visible: str, question: Actions, name: str) -> Fields | None:
    """The fields of a reply that takes this action. None if it also fills in a field of another one.

    Its steps may pass any text on, so each is read as strictly as one that others hear.
    """
    own = question.as_fields(name)
    others = {field for one in question.offered for field, _ in one.fields.fields} - dict(own.fields).keys()
    whole = replace(
        own,
        fields=(*own.fields, *((field, Text()) for field in sorted(others))),
        heard=tuple(field for field, _ in own.fields),
        optional=(*own.optional, *others),
    )
    parts = split_fields(visible, whole)
    stray = (text.partition("\n")[0] for field in others for text in parts.get(field, ()))
    return whole if all(map(is_left_out, stray)) else None
