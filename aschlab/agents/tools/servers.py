"""A trial's own session with an MCP server. It opens at the first use that the journal cannot answer."""

import asyncio
from importlib.util import find_spec
from typing import Any

from aschlab.agents.tools.spec import Server
from aschlab.core.errors import InputError

_SECONDS_TO_START = 60


def require_adapters() -> None:
    if find_spec("langchain_mcp_adapters") is None:
        raise InputError(
            "MCP servers need the mcp extra. Install aschlab again with [mcp] after its name or folder, "
            "as in: pip install '.[mcp]'"
        )


class Session:
    """One task opens the session and closes it, as MCP's client requires."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._closing = asyncio.Event()
        self._tools: asyncio.Future[list[Any]] = asyncio.get_running_loop().create_future()
        self._holding = asyncio.create_task(self._hold())

    async def tools(self) -> list[Any]:
        """Its tools, as LangChain's. Raises `InputError` if the server does not start."""
        return await asyncio.shield(self._tools)

    async def close(self) -> None:
        self._closing.set()
        await self._holding

    async def _hold(self) -> None:
        spec, folder = self._server
        connection: Any = {"transport": "streamable_http", "url": spec.url}
        if spec.command:
            connection = {
                "transport": "stdio",
                "command": spec.command[0],
                "args": spec.command[1:],
                "cwd": folder,
            }
        try:
            create_session, load_mcp_tools = await asyncio.to_thread(_adapters)
            async with create_session(connection) as session:
                async with asyncio.timeout(_SECONDS_TO_START):
                    await session.initialize()
                    self._tools.set_result(await load_mcp_tools(session))
                await self._closing.wait()
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            if not self._tools.done():
                problem = f"The MCP server `{spec.label}` did not start ({type(cause).__name__}: {cause})."
                self._tools.set_exception(InputError(problem))


def _adapters() -> tuple[Any, Any]:
    from langchain_mcp_adapters.sessions import create_session
    from langchain_mcp_adapters.tools import load_mcp_tools

    return create_session, load_mcp_tools
