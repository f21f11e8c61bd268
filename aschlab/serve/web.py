"""The web application: the pages, each participant's socket, and the monitor's requests."""

import asyncio
import html
import json
import time
from contextlib import suppress
from importlib.resources import files
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from aschlab.core.pictures import media_type
from aschlab.serve import screens
from aschlab.serve.forms import NotAccepted
from aschlab.serve.host import Host
from aschlab.serve.register import same
from aschlab.serve.visit import Allowance, Entrance, Visit
from aschlab.study.page_words import BLANK

MOST_BYTES = 65_536  # in one message
MESSAGES = (100, 20)  # from one page: at once, and then each second
HELLO_SECONDS = 10
PULSE_SECONDS = 10  # a page that hears nothing for longer connects again

_BROKE_A_RULE = 1008
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def monitor_path(host: Host) -> str:
    return f"/monitor/{host.register.sign('monitor')}"


def application(host: Host) -> Starlette:
    entrance = Entrance(host)
    pages = {file.name: file.read_bytes() for file in (files(__package__) / "page").iterdir()}
    pages["participant.html"] = _in_its_language(host, pages["participant.html"])

    def page(name: str) -> Response:
        if name not in pages:
            raise HTTPException(404)
        return Response(pages[name], media_type=_TYPES[name.rpartition(".")[2]], headers=_HEADERS)

    def require_secret(request: Request) -> None:
        if not same(f"/monitor/{request.path_params['secret']}", monitor_path(host)):
            raise HTTPException(404)

    async def static(request: Request) -> Response:
        return page(request.path_params.get("name", "participant.html"))

    async def picture(request: Request) -> Response:
        """A picture's name is its hash, which only the pages of those who were shown it know."""
        if (found := host.trials.pictures.get(request.path_params["name"])) is None:
            raise HTTPException(404)
        return Response(found.data, media_type=media_type(found.name), headers=_HEADERS)

    async def monitor(request: Request) -> Response:
        require_secret(request)
        return page("monitor.html")

    async def state(request: Request) -> Response:
        require_secret(request)
        return JSONResponse(screens.monitor(host), headers=_HEADERS)

    async def remove(request: Request) -> Response:
        require_secret(request)
        if (person := host.register.people.get(request.path_params["person"])) is None:
            raise HTTPException(404)
        host.end(person, "removed")
        host.match()
        return await state(request)

    async def socket(connection: WebSocket) -> None:
        await connection.accept()
        with suppress(WebSocketDisconnect):
            try:
                await _converse(entrance, connection)
            except (_BadMessage, TimeoutError):
                await connection.close(_BROKE_A_RULE)

    return Starlette(
        routes=[
            Route("/", static),
            Route("/page/{name}", static),
            Route("/picture/{name}", picture),
            WebSocketRoute("/socket", socket),
            Route("/monitor/{secret}", monitor),
            Route("/monitor/{secret}/state", state),
            Route("/monitor/{secret}/remove/{person}", remove, methods=["POST"]),
        ]
    )


def _in_its_language(host: Host, page: bytes) -> bytes:
    words = screens.words_for_the_page(host)
    blanks = words | {"language": host.words.language, "words": json.dumps(words, ensure_ascii=False)}
    return BLANK.sub(lambda found: html.escape(blanks[found[1]]), page.decode()).encode()


class _BadMessage(Exception):
    """No page of ours sends this, or sends this fast."""


async def _converse(entrance: Entrance, connection: WebSocket) -> None:
    changed, allowance, problems = asyncio.Event(), Allowance(*MESSAGES), list[str]()
    visit = Visit(entrance, await asyncio.wait_for(_next(connection), HELLO_SECONDS), changed.set)
    if visit.turned_away:
        await connection.send_text(_as_sent(visit.screen()))
        await connection.close()
        return
    sending = asyncio.create_task(_keep_sending(visit, connection, changed, problems))
    try:
        while True:
            message = await _next(connection)
            if not allowance.take():
                raise _BadMessage
            try:
                visit.receive(message)
            except NotAccepted as problem:
                problems.append(str(problem))
            changed.set()
    finally:
        sending.cancel()
        visit.close()


async def _next(connection: WebSocket) -> dict[str, Any]:
    received = await connection.receive()
    if received["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(received.get("text") or ""), dict):
            return message
    raise _BadMessage


async def _keep_sending(
    visit: Visit, connection: WebSocket, changed: asyncio.Event, problems: list[str]
) -> None:
    """Send the screen only when it has changed, since a bare message would tell of others' secret moves."""
    last, pulse = None, time.monotonic() + PULSE_SECONDS
    with suppress(WebSocketDisconnect, RuntimeError):  # the receiving side sees the same end
        while True:
            changed.clear()
            if (screen := visit.screen()) != last or problems:
                last, problem = screen, {"problem": problems.pop()} if problems else {}
                await connection.send_text(_as_sent(screen | problem))
            try:
                async with asyncio.timeout(pulse - time.monotonic()):
                    await changed.wait()
            except TimeoutError:
                pulse = time.monotonic() + PULSE_SECONDS
                await connection.send_text("{}")


def _as_sent(screen: screens.Screen) -> str:
    sent = dict(screen)
    if (deadline := sent.pop("deadline", None)) is not None:
        sent["seconds_left"] = round(max(deadline - time.monotonic(), 0), 1)
    return json.dumps(sent)
