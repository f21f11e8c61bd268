"""Opens the backend behind a model, and finds out before the run what it can do."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from aschlab.core.errors import InputError
from aschlab.models.backend import Backend, Message, ModelInfo, Need, Probed, Prompt, Reply, Request, Scoring
from aschlab.models.backends.function import FunctionBackend
from aschlab.models.backends.random import RandomBackend
from aschlab.models.gateway.prompt_counts import PromptCounts
from aschlab.models.spec import EMBEDDED, ModelSpec

Ask = Callable[[Request], Awaitable[Reply]]

PROBE = "Is snow white? Answer yes or no.\nAnswer:"


def probe_for(completion: bool) -> tuple[Prompt, tuple[str, ...]]:
    """A prompt that any working model answers, with its options."""
    return (PROBE, (" yes", " no")) if completion else ([Message(role="user", content=PROBE)], ("yes", "no"))


def backend_for(model: ModelSpec, warn: Callable[[str], None]) -> Backend:
    """Open a model's backend. It imports heavy libraries, so keep it off the event loop."""
    if model.client is not None and model.service == "function":
        return FunctionBackend(model)
    if model.client is not None or model.integration:
        from aschlab.models.backends.langchain import LangChainBackend

        return LangChainBackend(model, warn)
    if model.service in ("langchain", "function"):
        raise InputError(f"{model.spec} stands for a Python object. Pass that model to aschlab.load().")
    if model.is_random:
        return RandomBackend()
    if model.service in EMBEDDED:
        from aschlab.models.backends.embedded import open_backend

        return open_backend(model.service, model.name, model.precision)
    from aschlab.models.backends.endpoints.backend import EndpointBackend

    return EndpointBackend(model, warn)


class SharedBackend:
    """One backend, shared by the specs that differ only in sampling settings."""

    def __init__(self, open_backend: Callable[[ModelSpec], Backend]) -> None:
        self.backend: Backend | None = None
        self.info = ModelInfo()
        self.met: set[Need] = set()
        self.counts = PromptCounts()
        self._open = open_backend
        self._lock = asyncio.Lock()

    def scoring(self, completion: bool) -> Scoring | None:
        return self.info.completion_scoring if completion else self.info.chat_scoring

    async def prepare(
        self, model: ModelSpec, needs: frozenset[Need], known: ModelInfo | None, ask: Ask
    ) -> ModelInfo:
        async with self._lock:
            if self.backend is not None and needs <= self.met and known is None:
                return self.info
            if self.backend is None:
                self.backend = await asyncio.to_thread(self._open, model)
            found = await self.backend.prepare(needs | self.met)
            known = known or self.info
            if known.revision and found.revision and known.revision != found.revision:
                raise InputError(
                    f"This run began with revision {known.revision} of {model.spec}, but the model is now at "
                    f"{found.revision}. Start a new run with another --out."
                )
            self.info = ModelInfo(
                found.revision or known.revision,
                found.chat_scoring if model.service in EMBEDDED else known.chat_scoring or found.chat_scoring,
                known.completion_scoring or found.completion_scoring,
            )
            for completion in (False, True):
                if Need("score", completion) in needs - self.met and not self.scoring(completion):
                    await self._probe(model, completion, ask)
            self.met |= needs
            return self.info

    async def _probe(self, model: ModelSpec, completion: bool, ask: Ask) -> None:
        if not isinstance(self.backend, Probed):
            return
        prompt, options = probe_for(completion)
        for method in self.backend.scorings(completion):
            if (await ask(Request("score", prompt, options, scoring=method, probe=True))).logprobs:
                if completion:
                    self.info = replace(self.info, completion_scoring=method)
                else:
                    self.info = replace(self.info, chat_scoring=method)
                return
