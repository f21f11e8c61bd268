"""Services for a graph that is invoked directly, from a script or Studio, with no run around it."""

import asyncio
import atexit
import threading
from collections import OrderedDict
from collections.abc import AsyncGenerator, Awaitable
from functools import cache
from typing import TypeVar

from aschlab.core.journal import MemoryJournal
from aschlab.core.langgraph_compat import hide_checkpointer
from aschlab.graphs.services import RunServices
from aschlab.memory import open_store
from aschlab.models.gateway.gateway import ModelGateway

T = TypeVar("T")

KEPT_JOURNALS = 256

_gateways: dict[asyncio.AbstractEventLoop, tuple[ModelGateway, AsyncGenerator[None, None]]] = {}
_journals: OrderedDict[str, MemoryJournal] = OrderedDict()
_store = open_store(None)  # safe to share: a seat searches only among the ids that it holds
_starting = threading.Lock()


async def services_for(invocation: str) -> RunServices:
    """Give an invocation its own journal in memory, so that a node rerun after an interrupt pays once."""
    journal = _journals.setdefault(invocation, MemoryJournal())
    _journals.move_to_end(invocation)
    if len(_journals) > KEPT_JOURNALS:
        _journals.popitem(last=False)
    return RunServices(await _gateway(), journal, _store)


async def _gateway() -> ModelGateway:
    """The gateway of the running event loop, to which its HTTP connections belong."""
    loop = asyncio.get_running_loop()
    if loop not in _gateways:
        gateway = ModelGateway(stop_on_failure=False)
        _gateways[loop] = (gateway, _closing(loop, gateway))
        await anext(_gateways[loop][1])
    return _gateways[loop][0]


async def _closing(loop: asyncio.AbstractEventLoop, gateway: ModelGateway) -> AsyncGenerator[None, None]:
    """Close the gateway when its loop shuts down. Finalizing generators is a loop's only hook for that."""
    try:
        yield
    finally:
        if loop in _gateways and _gateways[loop][0] is gateway:
            del _gateways[loop]
        await gateway.close()


def wait_for(job: Awaitable[T]) -> T:
    """Run a node's coroutine for a blocking `invoke`, on one loop that lasts as long as the process."""

    async def run() -> T:
        hide_checkpointer()  # a blocking caller's may have no async methods
        return await job

    with _starting:
        loop = _background_loop()
    future = asyncio.run_coroutine_threadsafe(run(), loop)
    try:
        return future.result()
    finally:
        future.cancel()


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="aschlab", daemon=True).start()
    atexit.register(lambda: asyncio.run_coroutine_threadsafe(loop.shutdown_asyncgens(), loop).result(10))
    return loop
