"""A Python function in a model's place: it gets the messages, and gives the reply."""

import asyncio
import inspect

from aschlab.core.errors import InputError
from aschlab.models.backend import Message, ModelInfo, Need, Reply, Request
from aschlab.models.providers.blocks import with_pictures
from aschlab.models.spec import ModelSpec


class FunctionBackend:
    def __init__(self, model: ModelSpec) -> None:
        self._spec, self._function = model.spec, model.client

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        if any(need.kind == "embed" for need in needs):
            raise InputError(f"{self._spec} gives text, and cannot embed. Name an embedding model.")
        return ModelInfo()

    async def answer(self, request: Request) -> Reply:
        if request.essential:
            raise InputError(
                f"The study varies `{min(request.essential)}`, which {self._spec} is never given."
            )
        prompt = request.prompt
        messages = [Message(role="user", content=prompt)] if isinstance(prompt, str) else prompt
        try:
            text = await asyncio.to_thread(
                self._function, with_pictures([message.copy() for message in messages], request.pictures)
            )
            text = await text if inspect.isawaitable(text) else text
        except Exception as error:
            raise InputError(f"{self._spec} failed: {type(error).__name__}: {error}") from error
        if not isinstance(text, str):
            raise InputError(f"{self._spec} returned {text!r}. Return the reply as text.")
        for stop in request.stop:
            text = text.partition(stop)[0]
        return Reply(text, sent={"messages": messages})

    async def close(self) -> None:
        pass
