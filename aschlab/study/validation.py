"""From a study's plain data to its spec, gathering every mistake on the way.

A part that is wrong is patched in a copy, so that the later checks can run and report too.
"""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from aschlab.core.errors import Key, Mistake, suggest
from aschlab.core.spec import OrTemplate
from aschlab.graphs.spec import STEP_KINDS, AskStep, JudgeStep, RepeatStep, SetStep, TellStep
from aschlab.study.document import copied
from aschlab.study.spec import StudySpec

_STEPS: dict[str, Any] = dict(
    zip(STEP_KINDS, (TellStep, AskStep, JudgeStep, SetStep, RepeatStep), strict=True)
)
_STAND_INS: dict[object, Any] = {
    "models": {"spec": "random"},
    "seats": {"script": ""},
    "measures": {"value": 0},
    "analysis": {"measure": ""},
}
_SECRET_PRONE = ("base_url", "api_key_env", "api_key")
_ROUNDS = 4


def parse(data: dict[str, Any]) -> tuple[StudySpec | None, list[Mistake], list[Key]]:
    """The spec (None if it is past patching), the mistakes, and the keys of the parts that were replaced."""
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


def mistake_from(error: ErrorDetails, data: Any, root: type[BaseModel], under: Key = ()) -> Mistake:
    """A pydantic error in a researcher's words."""
    key, found = _key_in(data, error), error["input"]
    shown = "this" if key and key[-1] in _SECRET_PRONE else _brief(found)
    match error["type"]:
        case "extra_forbidden":
            problem, advice = f"Unknown key '{key[-1]}'.", suggest(key[-1], _keys_at(root, error["loc"][:-1]))
        case "missing":
            problem, advice = "This is required.", "Add it."
        case "value_error":
            problem, advice = error["msg"].removeprefix("Value error, "), ""
        case "literal_error":
            allowed = re.findall(r"'([^']*)'", error["ctx"]["expected"])
            problem, advice = f"Found {shown}.", suggest(found, allowed)
        case "model_type" | "dict_type":
            problem, advice = f"Found {shown}.", "Write a mapping of keys to values."
        case "bool_type" | "bool_parsing":
            problem, advice = f"Found {shown}.", 'Write true or false, or a template such as "{{ x > 0 }}".'
        case _:
            wanted = re.sub(r"^\w+ should", "It should", error["msg"]).replace(" after validation", "")
            wanted = (
                wanted.replace("a valid ", "a ")
                .replace("a integer", "a whole number")
                .replace("tuple", "list")
            )
            problem, advice = f"Found {shown}.", f"{wanted.replace('a string', 'text')}."
    return Mistake(problem, (*under, *key), advice)


def _brief(value: Any) -> str:
    text = "nothing" if value is None else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _key_in(data: Any, error: ErrorDetails) -> Key:
    """The error's location without the names that pydantic gives to the members of unions."""
    key: list[str | int] = []
    for part in error["loc"]:
        in_list = isinstance(data, list) and isinstance(part, int) and part < len(data)
        if in_list or (isinstance(data, dict) and part in data):
            data = data[part]
            key.append(part)
    return (*key, error["loc"][-1]) if error["type"] == "missing" else tuple(key)


def _keys_at(root: type[BaseModel], location: Key) -> list[str]:
    model = root
    for part in location:
        field = {field.alias or name: field for name, field in model.model_fields.items()}.get(str(part))
        if str(part).strip("<>") in _STEPS and str(part).startswith("<"):
            model = _STEPS[str(part).strip("<>")]
        elif field is not None and part != "steps":
            model = next(_models_in([field.annotation, *field.metadata]), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotations: Any) -> Iterator[type[BaseModel]]:
    for annotation in annotations:
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            yield annotation
        yield from _models_in(
            [annotation.kind] if isinstance(annotation, OrTemplate) else get_args(annotation)
        )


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
        if key[:1] == ("steps",) and len(key) > 1:
            depth = max(n for n in range(1, len(key), 2) if key[n - 1] == "steps" and isinstance(key[n], int))
            step = key[: depth + 1]
            _at(data, step[:-1])[step[-1]] = {"set": dict.fromkeys(_names_made(_at(data, step)))}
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
