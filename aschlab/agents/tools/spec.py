"""The entries of a seat's `tools`."""

import shlex
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from aschlab.core.spec import Spec, Words, is_template
from aschlab.models.keys import is_address


class McpSpec(Spec):
    command: Annotated[list[Words], Field(min_length=1)] | None = None
    """A program and its arguments. It is started in the study's folder, once for each trial."""
    url: str | None = None
    """The address of a server that speaks streamable HTTP."""
    stateless: bool = False
    """It keeps nothing between calls, so a trial that was stopped can go on in a new session."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("Give either `command` or `url`.")
        if is_template(self.label):
            raise ValueError("This is no template. For a factor, make the whole seat one.")
        if self.url is not None and (not is_address(self.url) or "@" in self.url or "?" in self.url):
            raise ValueError(
                "Write it like http://HOST:PORT/mcp. It is saved, so it may hold no password or query."
            )
        return self

    @property
    def label(self) -> str:
        return self.url or shlex.join(self.command or ())


class McpEntry(Spec):
    mcp: McpSpec


class Server(NamedTuple):
    spec: McpSpec
    folder: Path


def _entry(value: Any) -> Any:
    if isinstance(value, dict):
        return McpEntry.model_validate(value)
    if is_template(value):
        raise ValueError(
            "This is no template. For a factor, write one under `tool_calls`: 0 offers no tools."
        )
    if not (isinstance(value, str | McpEntry) or callable(value) or hasattr(value, "invoke")):
        raise ValueError(f"Expected module:name or {{mcp: ...}}, but found {value!r}.")
    return value


ToolEntry = Annotated[Any, BeforeValidator(_entry, json_schema_input_type=str | McpEntry)]
