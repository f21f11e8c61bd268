"""The base class and the field types of the study language."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    StrictBool,
    StrictInt,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema


class Spec(BaseModel):
    """A frozen part of a study. Unknown keys are mistakes; field docstrings reach the JSON Schema."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def is_template(value: object) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


def copied(value: Any) -> Any:
    """Copy the plain parts deeply. YAML aliases are copied too; functions and models are not."""
    if isinstance(value, Mapping):
        return {key: copied(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return [copied(inner) for inner in value]
    return str(value) if isinstance(value, Path) else value


class OrTemplate:
    """In `Annotated[Any, OrTemplate(int)]`: a value of that type, or a template that will give one."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind

    def __get_pydantic_core_schema__(self, _source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_wrap_validator_function(
            lambda value, validate: value if is_template(value) else validate(value),
            handler.generate_schema(self.kind),
            serialization=core_schema.simple_ser_schema("any"),
        )

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return {"anyOf": [handler(schema), {"type": "string", "pattern": r"\{[{%]"}]}


def _identifier(name: Any) -> Any:
    if isinstance(name, str) and not name.isidentifier():
        raise ValueError(f"'{name}' cannot be used in a template. Use letters, digits and underscores.")
    return name


Name = Annotated[str, BeforeValidator(_identifier)]
Words = Annotated[str, Field(coerce_numbers_to_str=True)]
Condition = Annotated[Any, OrTemplate(StrictBool)]
Whole = Annotated[Any, OrTemplate(StrictInt)]
