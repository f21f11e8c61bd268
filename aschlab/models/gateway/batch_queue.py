"""Holds calls back for the next batch, in place of sending them."""

from aschlab.core.journal import Call
from aschlab.models.backend import Postponed, Queued, Request, Transient
from aschlab.models.gateway.calls import PendingCall
from aschlab.models.gateway.in_flight import RunningCall
from aschlab.models.gateway.recording import Send


class BatchQueue:
    """`direct` sends the calls that cannot go in a batch, and the first one with each set of settings.

    That call shows in seconds which settings the model rejects, where a batch could take a day for each.
    """

    def __init__(self, direct: Send) -> None:
        self._direct = direct
        self._waiting: dict[object, PendingCall] = {}
        self._tried: set[object] = set()
        self.left_out: dict[object, Postponed] = {}  # by place, the calls that this command has given up

    async def send(self, pending: PendingCall, running: RunningCall) -> Call:
        if not pending.state.model.takes_batches or pending.request.probe:
            return await self._direct(pending, running)
        if pending.place in self.left_out:
            raise self.left_out[pending.place]
        if (
            any(settings := _settings_of(pending.request))
            and (pending.state.shaping, settings) not in self._tried
        ):
            self._tried.add((pending.state.shaping, settings))
            try:
                return await self._direct(pending, running)
            except Transient:
                self._tried.remove((pending.state.shaping, settings))
                raise
        pending.state.shared.backend.write(pending.request)  # type: ignore[union-attr]  # it may refuse
        self._waiting[pending.place] = pending
        raise Queued("The call waits for its batch.")

    def trials(self) -> set[str]:
        return {pending.key.trial for pending in self._waiting.values()}

    def take(self) -> list[PendingCall]:
        waiting, self._waiting = self._waiting, {}
        return list(waiting.values())


def _settings_of(request: Request) -> tuple[bool, ...]:
    """Which of the things that a model may reject a request holds."""
    is_text = request.kind != "embed" and isinstance(request.prompt, str)
    chosen = (request.max_tokens or request.cap, request.stop, request.schema, request.extra, request.scoring)
    return is_text, request.temperature not in (None, 1), *map(bool, chosen)
