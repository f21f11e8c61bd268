"""Describes and runs LangChain tools. A Python function is made into one, and so is an MCP server's."""

import asyncio
import inspect
import threading
from concurrent.futures import Future
from functools import lru_cache
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import ValidationError

from aschlab.core.errors import InputError
from aschlab.models.backend import Tool


class ToolFailed(Exception):
    """A call gave no result. The message goes back to the model."""


def as_tool(source: Any) -> BaseTool:
    return source if isinstance(source, BaseTool) else _from_function(source)


@lru_cache(maxsize=256)
def _from_function(function: Any) -> BaseTool:
    name = getattr(function, "__name__", "")
    if not (callable(function) and name.isidentifier() and not inspect.isclass(function)):
        raise InputError(f"{function!r} is no tool. Name a function made with `def`, or a LangChain tool.")
    if not inspect.getdoc(function):
        raise InputError(f"The tool {name} needs a docstring, which tells the model what it does.")
    kind = "coroutine" if inspect.iscoroutinefunction(function) else "func"
    return StructuredTool.from_function(**{kind: function})


def described(tool: BaseTool) -> Tool:
    try:
        found = convert_to_openai_tool(tool)["function"]
    except Exception as error:  # pydantic has several kinds
        raise InputError(f"The arguments of the tool {tool.name} have no JSON schema: {error}") from None
    return Tool(name=found["name"], description=found.get("description", ""), parameters=found["parameters"])


async def run(tool: BaseTool, arguments: dict[str, Any], seconds: float) -> str:
    """The tool's result as text. Raises `ToolFailed` for whatever goes wrong in it."""
    call: Any = {"type": "tool_call", "id": "call", "name": tool.name, "args": arguments}
    try:
        async with asyncio.timeout(seconds) as limit:
            message = await (tool.ainvoke(call) if _is_async(tool) else _in_own_thread(tool, call))
    except Exception as error:
        if limit.expired():
            raise ToolFailed(f"It gave no result within {seconds:g} seconds.") from None
        raise ToolFailed(_in_words(error)) from None
    text = _as_text(getattr(message, "content", message))
    if getattr(message, "status", "") == "error":
        raise ToolFailed(text)
    return text


def _is_async(tool: BaseTool) -> bool:
    return bool(getattr(tool, "coroutine", type(tool)._arun is not BaseTool._arun))


async def _in_own_thread(tool: BaseTool, call: Any) -> Any:
    """A thread of a pool would keep the process alive for as long as the tool hangs."""
    result: Future[Any] = Future()

    def work() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(tool.invoke(call))
            except BaseException as error:  # not even sys.exit in a tool may end the run
                result.set_exception(ToolFailed(_in_words(error)))

    threading.Thread(target=work, name=f"aschlab tool {tool.name}", daemon=True).start()
    return await asyncio.wrap_future(result)


def _in_words(error: BaseException) -> str:
    if isinstance(error, ValidationError):
        return " ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}." for one in error.errors())
    return str(error) if isinstance(error, ToolFailed) else f"{type(error).__name__}: {error}"


def _as_text(content: Any) -> str:
    """Of content blocks, the texts. Their ids are random."""
    if isinstance(content, list):
        return "\n".join(map(_as_text, content)) if content else "[]"
    if isinstance(content, dict):
        return str(content["text"]) if "text" in content else f"[{content.get('type')} left out]"
    return str(content)
