"""Holds calls back for the next batch, in place of sending them."""

from aschlab.core.journal import Call
from aschlab.models.backend import Postponed
from aschlab.models.gateway.calls import PendingCall
from aschlab.models.gateway.in_flight import RunningCall
from aschlab.models.gateway.recording import Send


class BatchQueue:
    """`direct` sends the calls that cannot go in a batch."""

    def __init__(self, direct: Send) -> None:
        self._direct = direct
        self._waiting: dict[object, PendingCall] = {}

    async def send(self, pending: PendingCall, running: RunningCall) -> Call:
        if not pending.state.model.takes_batches or pending.request.probe:
            return await self._direct(pending, running)
        pending.state.shared.backend.write(pending.request)  # type: ignore[union-attr]  # it may refuse
        self._waiting[pending.place] = pending
        raise Postponed("The call waits for its batch.")

    def take(self) -> list[PendingCall]:
        waiting, self._waiting = self._waiting, {}
        return list(waiting.values())
