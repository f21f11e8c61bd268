"""Turns pydantic's errors into mistakes in a researcher's words."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, Tag, ValidationError
from pydantic_core import ErrorDetails

from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.core.spec import OrTemplate

Model = TypeVar("Model", bound=BaseModel)

_SECRET_PRONE = ("base_url", "api_key_env", "api_key")


def validated(model: type[Model], data: Any, under: Key = ()) -> Model:
    """Validate the data found at the key `under` of a study. Raises `StudyError` with every mistake."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        raise StudyError(*(mistake_from(one, data, model, under) for one in failure.errors())) from None


def mistake_from(error: ErrorDetails, data: Any, root: type[BaseModel], under: Key = ()) -> Mistake:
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
    """The keys that are allowed at an error's location."""
    models = {"": root}
    for part in location:
        fields = {
            field.alias or name: field for name, field in next(iter(models.values())).model_fields.items()
        }
        if part in models:
            models = {"": models[str(part)]}
        elif field := fields.get(str(part)):
            models = dict(_models_in([field.annotation, *field.metadata])) or models
    return [field.alias or name for name, field in next(iter(models.values())).model_fields.items()]


def _models_in(annotations: Any) -> Iterator[tuple[str, type[BaseModel]]]:
    """The models inside some annotations, each with its tag in a tagged union or else its name."""
    tags = [one.tag for one in annotations if isinstance(one, Tag)]
    for one in annotations:
        if isinstance(one, type) and issubclass(one, BaseModel):
            yield tags[0] if tags else one.__name__, one
        yield from _models_in([one.kind] if isinstance(one, OrTemplate) else get_args(one))
