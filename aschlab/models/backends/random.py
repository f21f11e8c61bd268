"""`random`: seeded legal answers from no model at all, for dry runs."""

import json
import math
import random
import re
import zlib
from typing import Any

from aschlab.core.chance import rng_from
from aschlab.core.questions import Text
from aschlab.models.backend import CHARACTERS_PER_TOKEN, ModelInfo, Need, Reply, Request

_DIMENSIONS = 256


class RandomBackend:
    """Gives seeded legal answers. `words` is the length of a free text. Token counts are estimates."""

    def __init__(self, words: int = 12) -> None:
        self._words = words

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        return ModelInfo(chat_scoring="exact", completion_scoring="exact")

    async def answer(self, request: Request) -> Reply:
        if request.kind == "embed":
            return Reply(
                vectors=[_bag_of_words(text) for text in request.texts],
                sent={"input": list(request.texts)},
                served_by="random",
                input_tokens=sum(map(_tokens, request.texts)),
                output_tokens=0,
            )
        prompt, rng = request.prompt, rng_from(request.seed)
        sent: dict[str, Any] = {"prompt" if isinstance(prompt, str) else "messages": prompt}
        read = _tokens(prompt) if isinstance(prompt, str) else sum(4 + _tokens(m["content"]) for m in prompt)
        read += request.tokens_beside_contents()
        if request.kind == "score":
            weights = [rng.uniform(0.01, 1) for _ in request.options]
            return Reply(
                logprobs=[math.log(weight / sum(weights)) for weight in weights],
                sent=sent | {"options": list(request.options)},
                served_by="random",
                input_tokens=read,
                output_tokens=1,
            )
        text = self._say(request, rng)
        sent |= {"temperature": request.temperature, "max_tokens": request.max_tokens, "seed": request.seed}
        written = min(_tokens(text), request.max_tokens or len(text))
        return Reply(text, sent=sent, served_by="random", input_tokens=read, output_tokens=written)

    async def close(self) -> None:
        pass

    def _say(self, request: Request, rng: random.Random) -> str:
        question = request.question or Text()
        if not isinstance(question, Text):
            reply = question.as_reply(question.draw(rng))
            return json.dumps({"answer": reply}) if request.schema else reply
        fitting = max(1, request.max_tokens * 3 // 4) if request.max_tokens else self._words
        return question.draw(rng, min(self._words, fitting))


def _tokens(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


def _bag_of_words(text: str) -> list[float]:
    counts = [0.0] * _DIMENSIONS
    for word in re.findall(r"\w+", text.casefold()) or [""]:
        counts[zlib.crc32(word.encode()) % _DIMENSIONS] += 1
    length = math.hypot(*counts)
    return [count / length for count in counts]
