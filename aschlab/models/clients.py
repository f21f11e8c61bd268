"""Names the Python objects that stand as models, and says what in them shapes their replies."""

from functools import partial
from types import CodeType
from typing import Any

from aschlab.core.chance import fingerprint

_NAMES = ("model_name", "model", "model_id", "deployment_name", "repo_id")
_SETTINGS = ("max_tokens", "max_output_tokens", "num_predict", "top_p", "top_k", "reasoning_effort")


def is_client(model: Any) -> bool:
    return hasattr(model, "ainvoke") or callable(model)


def spec_of(client: Any) -> str:
    """The spec that stands for a function, or for a LangChain chat model: its class and its model's name."""
    if not hasattr(client, "ainvoke"):
        function = client.func if isinstance(client, partial) else client
        return f"function:{getattr(function, '__name__', type(function).__name__).strip('<>')}"
    while hasattr(client, "bound"):  # .bind() and .with_config() wrap the model
        client = client.bound
    names = (getattr(client, attribute, None) for attribute in _NAMES)
    name = next((f"/{name}" for name in names if name and isinstance(name, str)), "")
    return f"langchain:{type(client).__name__}{name}"


def setting_of(client: Any, name: str) -> Any:
    bound = client.kwargs if hasattr(client, "bound") else {}
    return bound.get(name, getattr(client, name, None))


def settings_of(client: Any) -> dict[str, Any]:
    """The sampling settings that a LangChain model was built with, or a fingerprint of a function."""
    if not hasattr(client, "ainvoke"):
        return {"code": fingerprint(_described(client))}
    settings = {name: setting_of(client, name) for name in _SETTINGS}
    return {name: value for name, value in settings.items() if isinstance(value, str | int | float)}


def _described(value: Any, depth: int = 4) -> Any:
    """A function's code, and the constants and functions that it uses. Lists and objects may be its state."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | frozenset):
        inner = [_described(one, depth) for one in value]
        return inner if isinstance(value, tuple) else sorted(inner, key=repr)
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, _described(value.co_consts, depth)]
    if not depth or not callable(value) or isinstance(value, type):
        return None
    if isinstance(value, partial):
        return _described((value.func, value.args, tuple(value.keywords.items())), depth - 1)
    if (code := getattr(value, "__code__", None)) is None:
        code = getattr(type(value).__call__, "__code__", None)
        return _described(code)
    cells = tuple(cell.cell_contents for cell in value.__closure__ or ())
    used = tuple(value.__globals__.get(name) for name in code.co_names)
    return _described((code, value.__defaults__, cells, used), depth - 1)
