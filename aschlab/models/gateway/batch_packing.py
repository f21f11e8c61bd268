"""Puts the waiting calls into batches that fit the budget and the service's queue."""

import json
from dataclasses import replace

from aschlab.models.backends.endpoints.backend import EndpointBackend
from aschlab.models.gateway.batch_files import Line, OpenBatch
from aschlab.models.gateway.budget import Budget
from aschlab.models.gateway.caching import marked_for_a_batch
from aschlab.models.gateway.calls import PendingCall
from aschlab.models.providers.settings import thinking_budget

TIER = "batch"
MOST_LINES, MOST_BYTES = 50_000, 180_000_000  # OpenAI takes 200 MB; the rest is for each line's frame

_LOWEST_CAP = 256
_HEADROOM = 4  # a lowered cap is at least so many times the model's longest reply


class Packing:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._most_lines = self._last_accepted = MOST_LINES

    def refused(self, batch: OpenBatch) -> bool:
        """Hear that the service's queue had no room for a batch. True if the next can be smaller."""
        size = len(batch.lines)
        self._most_lines = self._last_accepted if self._last_accepted < size else max(1, size // 2)
        return size > 1

    def accepted(self, batch: OpenBatch) -> None:
        """Try the full size again: others' batches may have left the queue, and a refusal costs nothing."""
        self._most_lines, self._last_accepted = MOST_LINES, len(batch.lines)

    async def pack(self, calls: list[PendingCall]) -> list[tuple[OpenBatch, list[float]]]:
        """One batch for each model and endpoint, with what each line has reserved."""
        packed: dict[tuple[int, str], tuple[OpenBatch, list[float]]] = {}
        full, sizes = [], dict[str, int]()
        for call in self._with_caps_that_fit(marked_for_a_batch(calls)):
            path, body = backend_of(call).write(call.request)
            body.pop("service_tier", None)
            place = (id(call.state.shared), path)
            if place in packed:
                lines = packed[place][0].lines
                if len(lines) >= self._most_lines and self._most_lines < MOST_LINES:
                    continue  # the service's queue takes no more at once
                if len(lines) >= MOST_LINES or sizes[packed[place][0].name] > MOST_BYTES:
                    full.append(packed.pop(place))
            most = call.ceiling(tier=TIER)
            if not (packed or full):
                await self._budget.reserve(most)
            elif not self._budget.hold(most, if_it_fits=True):
                break
            batch, reserved = packed.setdefault(place, (OpenBatch(path, []), []))
            batch.lines.append(Line(call, body))
            reserved.append(most)
            sizes[batch.name] = sizes.get(batch.name, 0) + len(json.dumps(body))
        return [*full, *packed.values()]

    def _with_caps_that_fit(self, calls: list[PendingCall]) -> list[PendingCall]:
        """Lower the budget's caps until all calls fit one batch. A reply that this cuts is asked again."""
        while self._budget.max_cost and sum(call.ceiling(tier=TIER) for call in calls) > self._budget.left:
            lowered = list(map(_with_half_its_cap, calls))
            if all(new is old for new, old in zip(lowered, calls, strict=True)):
                break
            calls = lowered
        return calls


def _with_half_its_cap(call: PendingCall) -> PendingCall:
    request = call.request
    lowest = max(_LOWEST_CAP, _HEADROOM * call.state.longest_reply, 2 * thinking_budget(request.extra))
    if request.max_tokens or not request.cap or request.cap // 2 < lowest:
        return call
    return call._replace(request=replace(request, cap=request.cap // 2))


def backend_of(call: PendingCall) -> EndpointBackend:
    assert isinstance(call.state.shared.backend, EndpointBackend)
    return call.state.shared.backend
