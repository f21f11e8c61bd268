"""Keeps other web pages from using the server, which asks for no password and spends the user's keys."""

import os

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

STUDIO = ["https://smith.langchain.com", "https://eu.smith.langchain.com"]


def allowed_origins() -> list[str]:
    """Studio's own, unless the user has set the server's CORS_ALLOW_ORIGINS."""
    return [one.strip() for one in os.getenv("CORS_ALLOW_ORIGINS", "").split(",") if one.strip()] or STUDIO


def _only_studio(inner: ASGIApp) -> ASGIApp:
    """Refuse other origins outright. CORS alone hides the response, but lets a plain POST start a run."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (origin := Headers(scope=scope).get("origin")):
            own = [f"http://{host}:{scope['server'][1]}" for host in ("127.0.0.1", "localhost")]
            if not {origin, "*"} & {*allowed_origins(), *own}:
                return await PlainTextResponse("Only LangGraph Studio may use this server.", 403)(
                    scope, receive, send
                )
        await inner(scope, receive, send)

    return guarded


app = Starlette(middleware=[Middleware(_only_studio)])
"""LangGraph's server takes over this app's middleware."""

for _hooks in ("on_startup", "on_shutdown"):  # Starlette 1 dropped these, and langgraph-api 0.4 reads them
    vars(app.router).setdefault(_hooks, [])
