"""Validates a study's plain data, and gathers every mistake in it.

A part that is wrong is patched in a copy, so that the later checks can run and report too.
"""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from aschlab.core.errors import Key, Mistake
from aschlab.core.spec import copied
from aschlab.core.validation import mistake_from
from aschlab.study.spec import StudySpec

_STAND_INS: dict[object, Any] = {
    "models": {"spec": "random"},
    "seats": {"script": ""},
    "measures": {"value": 0},
    "analysis": {"measure": ""},
}
_ROUNDS = 4


def parse(data: dict[str, Any]) -> tuple[StudySpec | None, list[Mistake], list[Key]]:
    """Validate a study: its spec, its mistakes, and the keys of the parts that had to be replaced.

    The spec is None if errors remain after four repair passes.
    """
    mistakes: list[Mistake] = []
    replaced: list[Key] = []
    renamed: set[Key] = set()
    for _ in range(_ROUNDS):
        try:
            return StudySpec.model_validate(data), mistakes, replaced
        except ValidationError as failure:
            errors = failure.errors()
        data = copied(data)
        found: dict[Key, tuple[ErrorDetails, Mistake]] = {}
        for error in sorted(errors, key=lambda error: error["type"] != "extra_forbidden"):
            mistake = mistake_from(error, data, StudySpec)
            found.setdefault(mistake.key, (error, mistake))
        for error, mistake in found.values():
            if mistake.key in renamed and error["type"] == "missing":
                continue
            if not is_under(mistake.key, replaced):
                mistakes.append(mistake)
            if error["type"] == "extra_forbidden":
                renamed.add(_rename(data, mistake))
        for error, mistake in found.values():
            if error["type"] != "extra_forbidden" and not (
                mistake.key in renamed and error["type"] == "missing"
            ):
                replaced += _replace(data, mistake.key)
    return None, mistakes, replaced


def is_under(key: Key, parents: list[Key]) -> bool:
    return any(key[: len(parent)] == parent for parent in parents)


def _at(data: Any, key: Key) -> Any:
    for part in key:
        data = data[part]
    return data


def _rename(data: dict[str, Any], mistake: Mistake) -> Key:
    """Take an unknown key as the one that was probably meant, or else leave it out."""
    *above, name = mistake.key
    parent = _at(data, tuple(above))
    value = parent.pop(name)
    if meant := re.match(r"Did you mean '(.*)'", mistake.advice):
        parent.setdefault(meant[1], value)
    return (*above, meant[1] if meant else name)


def _replace(data: dict[str, Any], key: Key) -> list[Key]:
    """Put something harmless in place of the step or entry that holds `key`."""
    try:
        if (key[:1] == ("steps",) and len(key) > 1) or (key[:2] == ("game", "phases") and len(key) > 3):
            first = 1 if key[0] == "steps" else 3
            depth = max(
                n
                for n in range(first, len(key), 2)
                if n == first or (key[n - 1] == "steps" and isinstance(key[n], int))
            )
            step = key[: depth + 1]
            old = _at(data, step)
            new: list[Any] = [{"set": dict.fromkeys(_names_made(old))}]
            if isinstance(old, dict) and isinstance(old.get("record"), dict):
                new += [{"record": {name: None}} for name in old["record"] if str(name).isidentifier()]
            _at(data, step[:-1])[step[-1]] = {"steps": new} if new[1:] else new[0]
            return [step]
        if len(key) > 1 and key[0] in _STAND_INS:
            data[str(key[0])][key[1]] = _STAND_INS[key[0]]
            return [key[:2]]
        if key and key[0] not in ("seats", "steps", "game", *_STAND_INS):
            data.pop(str(key[0]), None)
    except (KeyError, IndexError, TypeError, ValueError):  # already inside a part that was replaced
        return []
    return [key] if key else []


def _names_made(step: Any) -> Iterator[str]:
    if isinstance(step, dict):
        made = [step.get("save"), *(step["set"] if isinstance(step.get("set"), dict) else ())]
        yield from (name for name in made if isinstance(name, str) and name.isidentifier())
        for inner in step["steps"] if isinstance(step.get("steps"), list) else ():
            yield from _names_made(inner)
