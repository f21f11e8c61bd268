"""The backend of an embedded model: checks needs, loads once, and hands requests to the worker."""

import asyncio
import threading
from importlib import import_module
from typing import TYPE_CHECKING

from aschlab.core.errors import InputError
from aschlab.models.backend import ModelInfo, Need, Reply, Request
from aschlab.models.backends.embedded.files import ModelFiles

if TYPE_CHECKING:
    from aschlab.models.backends.embedded.embedding import Encoder
    from aschlab.models.backends.embedded.worker import Worker

RUNTIMES = {"local": "aschlab.models.backends.embedded.local", "hf": "aschlab.models.backends.embedded.hf"}


class EmbeddedBackend:
    def __init__(self, service: str, repo: str, precision: str) -> None:
        self._service, self._repo, self._precision = service, repo, precision
        self._lock = threading.Lock()
        self._files: ModelFiles | None = None
        self._worker: Worker | None = None
        self._encoder: Encoder | None = None

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        return await asyncio.to_thread(self._load, needs)

    async def answer(self, request: Request) -> Reply:
        if request.extra:
            raise InputError(
                f"{self._service}:{self._repo} would ignore {', '.join(request.extra)}. `extra` is for "
                "endpoints; an embedded model takes temperature, max_tokens and stop."
            )
        if request.schema:
            spec = f"{self._service}:{self._repo}"
            raise InputError(f"{spec} cannot be held to a JSON schema. Use `read: logprobs`, which is exact.")
        if not (self._encoder if request.kind == "embed" else self._worker):
            await self.prepare(frozenset({Need(request.kind, isinstance(request.prompt, str))}))
        if request.kind == "embed":
            assert self._encoder
            return await asyncio.to_thread(self._encoder.embed, request.texts)
        assert self._worker
        return await asyncio.wrap_future(self._worker.submit(request))

    async def close(self) -> None:
        worker, self._worker, self._encoder = self._worker, None, None
        if worker:
            await asyncio.to_thread(worker.close)

    def _load(self, needs: frozenset[Need]) -> ModelInfo:
        """Load the model. All that the small files can decide is checked before the weights download."""
        from aschlab.models.backends.embedded.worker import Worker

        with self._lock:
            runtime = import_module(RUNTIMES[self._service])
            files = self._files = self._files or ModelFiles(self._service, self._repo)
            if files.is_encoder:
                if any(need.kind != "embed" for need in needs):
                    raise InputError(
                        f"{files.spec} is an encoder or another model that does not continue text, so it "
                        "cannot answer. Name a causal model, such as "
                        "local:HuggingFaceTB/SmolLM2-360M-Instruct."
                    )
                if self._precision != "float32":
                    raise InputError(
                        f"{files.spec} is an encoder, which runs in float32. Leave out `precision`."
                    )
                self._encoder = self._encoder or runtime.load_encoder(files)
                return ModelInfo(files.revision)
            if any(need.kind == "embed" for need in needs):
                raise InputError(
                    f"{files.spec} writes text and cannot embed it. Name a sentence encoder, such as "
                    "local:Xenova/all-MiniLM-L6-v2."
                )
            if any(not need.completion for need in needs):
                files.chat_template()
            self._worker = self._worker or Worker(*runtime.load_causal(files, self._precision))
            always_thinks = any(not need.completion for need in needs) and self._worker.text.thinks(False)
            return ModelInfo(files.revision, None if always_thinks else "exact", "exact")
