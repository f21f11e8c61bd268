"""A study's data with its Python objects described, so that it can be saved and compared."""

import ast
import dis
import inspect
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any

from aschlab.agents.autogen.spec import outline

_SCALAR = str | int | float


def written(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): written(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [written(inner) for inner in value]
    if value is None or isinstance(value, _SCALAR):
        return value
    if hasattr(value, "run_stream") and not isinstance(value, type):
        return outline(value)
    if isinstance(value, partial):
        return written([value.func, value.args, value.keywords])
    if isinstance(value, FunctionType):
        constants = [one for one in value.__code__.co_consts if isinstance(one, _SCALAR)]
        return [_source(value) or [value.__qualname__, constants], _bound(value)]
    return _source(value) or f"<{getattr(value, '__qualname__', type(value).__qualname__)}>"


def _source(value: Any) -> str | None:
    """Give a function's source without its comments and layout."""
    try:
        return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(value))))
    except (OSError, TypeError, SyntaxError):
        return None


def _bound(function: FunctionType) -> list[Any]:
    """The plain values that a function was made with. One that it changes itself, a counter say, is none."""
    changed = {one.argval for one in dis.get_instructions(function) if one.opname == "STORE_DEREF"}
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            values += [] if name in changed else [cell.cell_contents]
    return [value for value in values if isinstance(value, _SCALAR)]
