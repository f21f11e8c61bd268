"""Services for a graph that is invoked directly, from a script or Studio, with no run around it."""

import asyncio
import atexit
import threading
from collections import OrderedDict
from collections.abc import AsyncGenerator, Awaitable
from functools import cache
from typing import TypeVar

from langchain_core.runnables.config import var_child_runnable_config

from aschlab.core.journal import MemoryJournal
from aschlab.graphs.context import Services
from aschlab.memory import open_store
from aschlab.models.gateway import ModelGateway

T = TypeVar("T")

KEPT_JOURNALS = 256

_gateways: dict[asyncio.AbstractEventLoop, tuple[ModelGateway, AsyncGenerator[None, None]]] = {}
_journals: OrderedDict[str, MemoryJournal] = OrderedDict()
_store = open_store(None)  # safe to share: a seat searches only among the ids that it holds
_starting = threading.Lock()


async def services_for(invocation: str) -> Services:
    """Each invocation has a journal in memory, so a node that runs again after an interrupt pays once."""
    journal = _journals.setdefault(invocation, MemoryJournal())
    _journals.move_to_end(invocation)
    if len(_journals) > KEPT_JOURNALS:
        _journals.popitem(last=False)
    return Services(await _gateway(), journal, _store)


async def _gateway() -> ModelGateway:
    """One per event loop, because HTTP connections belong to a loop."""
    loop = asyncio.get_running_loop()
    if loop not in _gateways or _gateways[loop][0].stopped:
        gateway = ModelGateway()
        _gateways[loop] = (gateway, _closing(loop, gateway))
        await anext(_gateways[loop][1])
    return _gateways[loop][0]


async def _closing(loop: asyncio.AbstractEventLoop, gateway: ModelGateway) -> AsyncGenerator[None, None]:
    """A loop finalizes its suspended generators as it shuts down, which is the only such hook it has."""
    try:
        yield
    finally:
        if loop in _gateways and _gateways[loop][0] is gateway:
            del _gateways[loop]
        await gateway.close()


def wait_for(job: Awaitable[T]) -> T:
    """Run a node's coroutine for a blocking `invoke`, on one loop that lasts as long as the process."""

    async def run() -> T:
        if config := var_child_runnable_config.get():
            # A blocking caller's checkpointer may have no async methods, so subgraphs go without it.
            inner = {**config.get("configurable", {}), "__pregel_checkpointer": None}
            var_child_runnable_config.set({**config, "configurable": inner})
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
