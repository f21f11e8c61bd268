"""Services that answer from a run's journal alone, and so can call no model."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Container, Mapping, Sequence
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from aschlab.core.errors import TrialError
from aschlab.core.journal import Call, CallKey, Journal
from aschlab.graphs.services import RunServices
from aschlab.memory.store import ChromaStore, Entry
from aschlab.models.backend import ModelInfo, Need, Reply, Request
from aschlab.models.backends.random import RandomBackend
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.spec import ModelSpec
from aschlab.results.journal_codec import dumps
from aschlab.results.journal_reader import Recorded, read_trials
from aschlab.results.outcome import Outcome
from aschlab.study.design import Design, Slot

_TRIALS_AT_ONCE, _CALLS_AT_ONCE = 500, 5_000

Asked = tuple[ModelSpec, Request]


class Playback:
    """A journal that ends the trial at the first request that it lacks."""

    def __init__(
        self, recorded: list[Recorded], afresh: Callable[[Recorded], bool] = lambda _: False
    ) -> None:
        """`afresh` picks the records that are worked out again, and compared."""
        self.recorded, self._afresh = recorded, afresh
        self.missed: CallKey | None = None
        self.changed = False
        self.asking: dict[CallKey, Asked] = {}
        self.used: dict[tuple[CallKey, str], Asked | None] = {}
        """The key and digest of each record that was looked for, in order, with the model call behind it."""
        self._calls = {(one.key, one.digest): one for one in recorded}

    def find(self, key: CallKey, digest: str) -> dict[str, Any] | None:
        self.used[key, digest] = self.asking.get(key)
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


class _Noting(ModelGateway):
    """Tells the journal what is being asked, since a digest does not."""

    async def call(self, model: ModelSpec, request: Request, key: CallKey, journal: Journal) -> Reply:
        if isinstance(journal, Playback):
            journal.asking[key] = model, request
        return await super().call(model, request, key, journal)


@asynccontextmanager
async def playing_back(known: Mapping[str, ModelInfo]) -> AsyncIterator[Callable[[Playback], RunServices]]:
    """Give a function that makes one trial's services. `known` is what the run learned of its models."""
    gateway = _Noting(open_backend=lambda model: _AsKnown(known.get(model.spec)), warn=lambda _: None)
    try:
        yield lambda journal: RunServices(gateway, journal, _Unwritten())
    finally:
        await gateway.close()


async def recorded_trials(
    folder: Path, design: Design, wanted: Container[str]
) -> AsyncIterator[tuple[Slot, Outcome | None, list[Recorded]]]:
    """The design's trials that are `wanted`, each with its outcome, if it has one, and its calls."""
    slots = (slot for slot in design.slots() if slot.id in wanted)
    while waiting := await asyncio.to_thread(lambda: list(islice(slots, _TRIALS_AT_ONCE))):
        while waiting:
            found = await asyncio.to_thread(
                read_trials, folder, [slot.id for slot in waiting], _CALLS_AT_ONCE
            )
            for slot, (outcome, calls) in zip(waiting, found, strict=False):
                yield slot, outcome, calls
            waiting = waiting[len(found) :]


def as_stored(value: Any) -> Any:
    """A value as it comes back from the journal."""
    return json.loads(dumps(value))
