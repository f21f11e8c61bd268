"""A seat's tools, behind the journal: each call runs once, and a recorded trial starts nothing."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from aschlab.agents.tools.servers import Session
from aschlab.agents.tools.spec import Server
from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError, TrialError
from aschlab.core.journal import TOOL, Journal
from aschlab.models.backend import Tool, ToolCall
from aschlab.models.gateway.caller import Caller
from aschlab.models.providers.chat_tools import arguments_of

_INTERRUPTED = "The call was interrupted, and may or may not have taken effect."
_LOST = "The run was stopped within this trial, and its MCP server no longer has what the earlier calls left."


@dataclass
class _InTrial:
    """What a trial holds while it is played."""

    journal: Journal  # held, so that its id stays its own
    listing: asyncio.Lock = field(default_factory=asyncio.Lock)
    sessions: dict[str, Session] = field(default_factory=dict)
    made: set[str] = field(default_factory=set)  # the calls made since this trial was started or resumed
    behind: set[str] = field(default_factory=set)  # servers that were called before the trial was resumed


_trials: dict[tuple[int, str], _InTrial] = {}


async def close_tools(journal: Journal, trial: str) -> None:
    """End a trial's sessions."""
    if held := _trials.pop((id(journal), trial), None):
        await asyncio.gather(*(session.close() for session in held.sessions.values()))


def _held_by(caller: Caller) -> _InTrial:
    return _trials.setdefault(
        (id(caller.journal), caller.trial or caller.key.trial), _InTrial(caller.journal)
    )


@dataclass(frozen=True)
class Toolbox:
    group: str  # its key under `seats`
    sources: Sequence[Any]  # functions, LangChain tools and servers
    most: int  # calls before one answer
    seconds: float  # for one call
    dry_run: bool = False  # so no server is started

    async def offered(self, caller: Caller) -> dict[str, tuple[Tool, Any]]:
        """Name -> a tool's description, with the source that has it. The descriptions are journaled."""

        async def describe() -> dict[str, Any]:
            running = await _running()
            return {
                "tools": [
                    list(map(running.described, await self._tools_of(one, caller))) for one in self.sources
                ]
            }

        async with _held_by(caller).listing:
            listed = await caller.at(step="tools", loop=(), seat="", module=self.group, attempt=1).remember(
                "tools", {}, describe
            )
        offered: dict[str, tuple[Tool, Any]] = {}
        for source, tools in zip(self.sources, listed["tools"], strict=True):
            for tool in tools:
                if tool["name"] in offered:
                    raise InputError(f"{caller.key.seat} has two tools named {tool['name']}. Rename one.")
                offered[tool["name"]] = tool, source
        return offered

    async def call(
        self, caller: Caller, number: int, call: ToolCall, source: Any, refusal: str = ""
    ) -> dict[str, Any]:
        """The record of a call, with its `result` or `error`. With a `refusal`, that is its error.

        Its start is journaled too, so that a kill in between does not make it run twice.
        """
        caller = caller.at(module=f"{caller.key.module} tools".strip())
        held, request = (
            _held_by(caller),
            {"number": number, "tool": call["name"], "arguments": call["arguments"]},
        )
        place, server = fingerprint(caller.key, request), source.spec if isinstance(source, Server) else None

        tool: Any = None

        async def finish() -> dict[str, Any]:
            error = refusal or (None if place in held.made else _INTERRUPTED)
            if not refusal and server and not server.stateless and (error or server.label in held.behind):
                error = _LOST
            outcome = {"result": None, "error": error} if error else await self._run(tool, call)
            return {"tool": call["name"], "arguments": call["arguments"]} | outcome

        async def start() -> dict[str, Any]:
            nonlocal tool
            tool = next(
                (one for one in await self._tools_of(source, caller) if one.name == call["name"]), None
            )
            if tool is None:
                raise InputError(f"The tool {call['name']} is gone since this trial began. Restore it.")
            held.made.add(place)
            return {}

        if not refusal:
            await caller.remember("tool start", request, start)
        record = await caller.remember(TOOL, request, finish)
        if record["error"] == _LOST:
            raise TrialError(
                f"{_LOST} --retry-invalid plays it anew. "
                "If the server keeps nothing between calls, give it `stateless: true`."
            )
        if server and not refusal and place not in held.made:
            held.behind.add(server.label)
        return record

    async def _run(self, tool: Any, call: ToolCall) -> dict[str, Any]:
        running = await _running()
        try:
            result = await running.run(tool, arguments_of(call), self.seconds)
        except running.ToolFailed as error:
            return {"result": None, "error": _encodable(str(error)) or "It failed."}
        return {"result": _encodable(result), "error": None}

    async def _tools_of(self, source: Any, caller: Caller) -> list[Any]:
        if not isinstance(source, Server):
            return [(await _running()).as_tool(source)]
        if self.dry_run:
            return []
        sessions, label = _held_by(caller).sessions, source.spec.label
        if label not in sessions:
            sessions[label] = Session(source)
        return await sessions[label].tools()


async def _running() -> Any:
    """LangChain's tools are slow to import, so only a study with tools does it."""
    return await asyncio.to_thread(import_module, "aschlab.agents.tools.running")


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
