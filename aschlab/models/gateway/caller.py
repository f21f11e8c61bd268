"""Makes model calls for one trial, step and seat."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from aschlab.core.chance import fingerprint, seed_from
from aschlab.core.errors import InputError
from aschlab.core.journal import Call, CallKey, Journal
from aschlab.core.pictures import Picture, in_parts
from aschlab.core.questions import Question
from aschlab.models.backend import Prompt, Reply, Request, Scoring, Tool
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.providers.sight import tokens_of
from aschlab.models.spec import ModelSpec

_TEXTS_PER_CALL = 64  # services cap a batch of texts to embed


@dataclass(frozen=True)
class Caller:
    """Makes the calls of one place. A call that the journal holds is replayed."""

    gateway: ModelGateway
    journal: Journal
    key: CallKey
    seed: int
    trial: str = ""  # under which calls are filed, where `key` names a past that several trials share
    pictures: Mapping[str, Picture] = field(default_factory=dict)  # those that its seat has been shown

    @property
    def _filed(self) -> CallKey:
        return self.key._replace(trial=self.trial) if self.trial not in ("", self.key.trial) else self.key

    def at(self, **key_fields: Any) -> "Caller":
        """The same caller at another step, loop, seat, module or attempt."""
        if "loop" in key_fields:
            key_fields["loop"] = tuple(key_fields["loop"])
        key = self.key._replace(**key_fields)
        return Caller(self.gateway, self.journal, key, self.seed, self.trial, self.pictures)

    async def generate(
        self,
        model: ModelSpec,
        prompt: Prompt,
        *,
        question: Question | None = None,
        max_tokens: int | None = None,
        schema: dict[str, Any] | None = None,
        seams: Mapping[str, int] | None = None,
        tools: Sequence[Tool] = (),
        may_call: bool = True,
    ) -> Reply:
        """Sample a reply. The smaller of this `max_tokens` and the model's holds.

        `seams` names the lengths of the prompt's prefixes that a later prompt may begin with.
        """
        if tools and model.service == "function":
            raise InputError(f"{model.spec} gives text, and cannot call tools. Use a LangChain chat model.")
        limit = min(filter(None, (max_tokens, model.max_tokens)), default=None)
        request = Request(
            "generate",
            prompt,
            temperature=model.temperature,
            max_tokens=limit,
            room=model.room_over(limit),
            any_temperature=model.is_reader,
            stop=model.stop,
            seed=seed_from(self.seed, self.key),
            question=question,
            schema=schema,
            seams=seams or {},
            thinking=model.thinking,
            essential=model.essential,
            tools=tuple(tools),
            may_call=may_call,
        )
        return await self._call(model, request)

    async def _call(self, model: ModelSpec, request: Request) -> Reply:
        if self.pictures and not isinstance(request.prompt, str):
            texts = (message["content"] for message in request.prompt if message["role"] == "user")
            shown = [
                one for text in texts for one in in_parts(text, self.pictures) if isinstance(one, Picture)
            ]
            pictures = {one.name: one for one in shown}
            request = replace(request, pictures=pictures, picture_tokens=tokens_of(model, shown))
        return await self.gateway.call(model, request, self._filed, self.journal)

    async def score(self, model: ModelSpec, prompt: Prompt, options: Iterable[str]) -> Reply:
        """The raw log probability of each option after the prompt; None where the model gave none."""
        request = Request(
            "score",
            prompt,
            options=tuple(options),
            thinking=model.thinking,
            seed=seed_from(self.seed, self.key),
            essential=model.essential,
        )
        reply = await self._call(model, request)
        return reply if reply.logprobs else replace(reply, logprobs=[None] * len(request.options))

    async def embed(self, model: ModelSpec, texts: Iterable[str]) -> list[list[float]]:
        """One vector of unit length for each text."""
        listed = tuple(texts)
        vectors = []
        for start in range(0, len(listed), _TEXTS_PER_CALL):
            request = Request("embed", texts=listed[start : start + _TEXTS_PER_CALL])
            vectors += (await self.gateway.call(model, request, self._filed, self.journal)).vectors
        return vectors

    async def scoring(self, model: ModelSpec, completion: bool) -> Scoring | None:
        """How the model scores options after text (`completion`) or messages; None if it cannot."""
        return await self.gateway.scoring(model, completion, self.journal)

    async def remember(
        self, kind: str, request: dict[str, Any], produce: Callable[[], Awaitable[dict[str, Any]]]
    ) -> dict[str, Any]:
        """Journal something that is no model call but cannot be worked out again. Both are plain data."""
        digest = fingerprint(kind, request)
        if (recorded := self.journal.find(self._filed, digest)) is not None:
            return recorded
        start = time.perf_counter()
        reply = await produce()
        call = Call(self._filed, digest, kind, request, reply, seconds=time.perf_counter() - start)
        await asyncio.shield(self.journal.record(call))
        return reply
