"""Services that answer from a run's journal alone, and so can call no model."""

import json
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

from aschlab.core.errors import TrialError
from aschlab.core.journal import Call, CallKey
from aschlab.graphs.services import RunServices
from aschlab.memory.store import ChromaStore, Entry
from aschlab.models.backend import ModelInfo, Need
from aschlab.models.backends.random import RandomBackend
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.results.journal_codec import dumps
from aschlab.results.journal_reader import Recorded


class Playback:
    """A journal that ends the trial at the first request that it lacks."""

    def __init__(
        self, recorded: list[Recorded], afresh: Callable[[Recorded], bool] = lambda _: False
    ) -> None:
        """`afresh` picks the records that are worked out again, and compared."""
        self.recorded, self._afresh = recorded, afresh
        self.missed: CallKey | None = None
        self.changed = False
        self._calls = {(one.key, one.digest): one for one in recorded}

    def find(self, key: CallKey, digest: str) -> dict[str, Any] | None:
        if (call := self._calls.get((key, digest))) is None:
            self.missed = self.missed or key
            raise TrialError("The journal lacks this request.")
        return None if self._afresh(call) else call.reply

    @property
    def request_differs(self) -> bool:
        """Whether the journal has another request at the place where one was missed."""
        return any(one.key == self.missed for one in self.recorded)

    def lacking(self) -> str:
        where = " for ".join(filter(None, (self.missed.step, self.missed.seat))) if self.missed else ""
        if self.request_differs:
            return f"the journal lacks the request that it makes at {where}, and has another there."
        return f"the journal lacks the request that it makes at {where}."

    async def record(self, call: Call) -> None:
        self.changed |= self._calls[call.key, call.digest].reply != call.reply


class _Unwritten(ChromaStore):
    async def put(self, entries: Sequence[Entry]) -> None:
        """Keep nothing, since every search is in the journal."""


class _AsKnown(RandomBackend):
    """Scores as the run's model did. It is never asked for a reply."""

    def __init__(self, info: ModelInfo | None) -> None:
        super().__init__()
        self._info = info or ModelInfo()

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        return self._info


@asynccontextmanager
async def playing_back(known: Mapping[str, ModelInfo]) -> AsyncIterator[Callable[[Playback], RunServices]]:
    """Give a function that makes one trial's services. `known` is what the run learned of its models."""
    gateway = ModelGateway(open_backend=lambda model: _AsKnown(known.get(model.spec)), warn=lambda _: None)
    try:
        yield lambda journal: RunServices(gateway, journal, _Unwritten())
    finally:
        await gateway.close()


def as_stored(value: Any) -> Any:
    """A value as it comes back from the journal."""
    return json.loads(dumps(value))
