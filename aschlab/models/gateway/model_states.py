"""Keeps what is known of each model. Specs that differ only in sampling share a backend and its limits."""

from collections.abc import Callable, Iterable

from aschlab.core.chance import fingerprint
from aschlab.models.backend import Backend
from aschlab.models.gateway.backend_pool import SharedBackend
from aschlab.models.gateway.calls import ModelState
from aschlab.models.gateway.limits import ModelLimits
from aschlab.models.spec import EMBEDDED, ModelSpec

CONCURRENCY = 16


class ModelStates:
    def __init__(self, open_backend: Callable[[ModelSpec], Backend], concurrency: int | None) -> None:
        self._open, self._concurrency = open_backend, concurrency
        self._states: dict[ModelSpec, ModelState] = {}
        self._backends: dict[tuple[object, ...], SharedBackend] = {}
        self._policies: dict[tuple[object, ...], ModelLimits] = {}
        self._retired: list[SharedBackend] = []

    def of(self, model: ModelSpec) -> ModelState:
        if state := self._states.get(model):
            return state
        place = (model.spec, model.base_url, model.api_key_env, id(model.client))
        policy = self._policies.get(place)
        if policy is None:
            policy = self._policies[place] = ModelLimits(
                model.spec, model.concurrency or self._concurrency or CONCURRENCY
            )
        stated = [one.model.concurrency for one in self._states.values() if one.policy is policy]
        policy.slots.most = min(filter(None, [*stated, model.concurrency]), default=policy.slots.most)
        for limit in ("rpm", "tpm"):
            limits = (getattr(model, limit), getattr(policy.pace, limit))
            setattr(policy.pace, limit, min(filter(None, limits), default=None))
        route = model.precision if model.service in EMBEDDED else model.api
        built_with = fingerprint(model.extra, model.thinking, model.tier) if model.integration else ""
        shared = self._backends.setdefault((*place, route, built_with), SharedBackend(self._open))
        return self._states.setdefault(model, ModelState(model, fingerprint(model.shaping()), shared, policy))

    def width(self, models: Iterable[ModelSpec]) -> int:
        """How many trials to keep in flight: some more than the calls, as trials also do other things."""
        policies = {self.of(model).policy for model in models}
        calls = sum(policy.slots.most for policy in policies) or CONCURRENCY
        calls = min(calls, self._concurrency or calls)
        return calls + calls // 4

    def retire(self, state: ModelState) -> None:
        """Have a model that failed opened afresh at its next call."""
        if state.model.service in EMBEDDED and state.shared.met:  # loaded weights are worth keeping
            return
        self._retired.append(state.shared)  # other calls may still be using it
        self._states = {key: one for key, one in self._states.items() if one.shared is not state.shared}
        self._backends = {key: one for key, one in self._backends.items() if one is not state.shared}
        state.policy.reset()

    async def close(self) -> None:
        for shared in [*self._backends.values(), *self._retired]:
            backend, shared.backend = shared.backend, None
            if backend is not None:
                await backend.close()
