"""An MCP server that counts its calls, and notes each start in a file. With "http", it speaks that."""

import socket
import sys
from pathlib import Path

from mcp.server.fastmcp import FastMCP

server, counted = FastMCP("counter", log_level="ERROR"), []


@server.tool()
def count(by: int) -> int:
    """Add to the count, and give its new value."""
    counted.append(by)
    return sum(counted)


if __name__ == "__main__":
    with Path("starts").open("a") as starts:
        starts.write("start\n")
    if sys.argv[1:] == ["http"]:
        import uvicorn

        listening = socket.create_server(("127.0.0.1", 0))
        print(listening.getsockname()[1], flush=True)
        uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listening])
    else:
        server.run()
