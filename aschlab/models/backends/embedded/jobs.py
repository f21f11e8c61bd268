"""Scoring and generating, as jobs that ask a causal model for logits one step at a time."""

import math
from collections import OrderedDict
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError
from aschlab.core.reading.reasoning import opened_by
from aschlab.models.backend import Overflow, Reply, Request
from aschlab.models.backends.embedded.tokenizer import Text, Tokens, shared_length
from aschlab.models.backends.embedded.tool_calls import with_calls
from aschlab.models.backends.embedded.weights import Floats

DEFAULT_MAX_TOKENS = 256
SCORES_KEPT = 200_000


@dataclass(frozen=True)
class Row:
    """Asks for the logits that follow each of the last `wanted` tokens."""

    tokens: Tokens
    wanted: int = 1


@dataclass(frozen=True)
class Prediction:
    logits: Floats  # [wanted, vocabulary]
    reused: int  # leading tokens that did not have to be computed


class CausalModel(Protocol):
    window: int  # the most tokens in a row
    capacity: int  # the most tokens that stay cached
    precision: str

    def predict(self, rows: Sequence[Row]) -> list[Prediction]: ...


Steps = Generator[list[Row], list[Prediction], Reply]

Scores = OrderedDict[str, list[float]]
"""The latest scores by a fingerprint of prompt and options. They outlast the model's cache."""


def score(request: Request, text: Text, model: CausalModel, known: Scores) -> Steps:
    _check_switch(request, text)
    is_chat = not isinstance(request.prompt, str)
    rendered, (prompt, *wholes) = text.tokens_of(request, thinking=False)
    if is_chat and (request.thinking or opened_by(rendered)):
        raise _thinks_first(text)
    _check_fit(max(map(len, (prompt, *wholes))), text, model)
    # All options are scored from one point, so that their probabilities can be compared.
    start = shared_length(prompt, *wholes)
    endings = [whole[start:] for whole in wholes]
    scored = sorted({ending for ending in endings if ending})
    key, reused = fingerprint(prompt[:start], scored), len(prompt)
    if scored and key not in known:
        predictions = yield [Row(prompt[:start] + ending[:-1], len(ending)) for ending in scored]
        if is_chat and predictions[0].logits[0].argmax() in text.openers:
            raise _thinks_first(text)
        known[key] = [_logprob(ending, p.logits) for ending, p in zip(scored, predictions, strict=True)]
        reused = min(start, *(prediction.reused for prediction in predictions))
        if len(known) > SCORES_KEPT:
            known.popitem(last=False)
    logprobs = dict.fromkeys(endings, 0.0) | dict(zip(scored, known.get(key, ()), strict=True))
    return Reply(
        logprobs=[own_share(ending, logprobs) for ending in endings],
        sent=_sent(request, rendered, model, options=list(request.options)),
        input_tokens=len(prompt),
        output_tokens=0,
        cached_tokens=reused,
    )


def _thinks_first(text: Text) -> InputError:
    return InputError(
        f"{text.spec} thinks before it answers, so its options cannot be scored. Use `read: text`."
    )


def _check_switch(request: Request, text: Text) -> None:
    """Refuse a `thinking` that the chat template would ignore, unless the model behaves so anyway."""
    is_chat, varied = not isinstance(request.prompt, str), "thinking" in request.essential
    if (request.thinking is None and not varied) or (is_chat and text.has_switch):
        return
    if varied or (is_chat and request.thinking != text.thinks(None)):
        why = "its chat template has no such switch" if is_chat else "a completion has no chat template"
        raise InputError(
            f"{text.spec} would ignore `thinking`, as {why}. Leave it out, or use another model."
        )


def _logprob(tokens: Tokens, logits: Floats) -> float:
    shifted = logits - logits.max(axis=1, keepdims=True)
    totals = np.exp(shifted).sum(axis=1, dtype=np.float64)
    return float((shifted[np.arange(len(tokens)), tokens] - np.log(totals)).sum())


def own_share(option: Tokens, logprobs: dict[Tokens, float]) -> float:
    """An option's log probability less that of the options that begin with it, each counted once."""
    longer = [other for other in logprobs if other != option and other[: len(option)] == option]
    nearest = [a for a in longer if not any(a != b and a[: len(b)] == b for b in longer)]
    taken = sum(math.exp(logprobs[other] - logprobs[option]) for other in nearest)
    return logprobs[option] + math.log(max(1 - taken, 1e-12))  # rounding may leave nothing


def generate(request: Request, text: Text, model: CausalModel) -> Steps:
    _check_switch(request, text)
    rendered, (prompt,) = text.tokens_of(replace(request, options=()), request.thinking)
    _check_fit(len(prompt) + 1, text, model)
    limit = request.max_tokens or DEFAULT_MAX_TOKENS
    temperature = 1.0 if request.temperature is None else request.temperature
    rng = np.random.default_rng(request.seed % 2**64)
    written: list[int] = []
    reply, stopped, reused = "", False, 0
    while not stopped and len(written) < limit:
        # A reply cut short by the context is not one that a higher max_tokens would complete.
        _check_fit(len(prompt) + len(written) + 1, text, model)
        (prediction,) = yield [Row((*prompt, *written))]
        reused = reused if written else prediction.reused
        written.append(_sample(prediction.logits[0], temperature, rng))
        if written[-1] in text.ends:
            stopped = True
            continue
        reply = text.continuation(prompt, written)
        if cuts := [reply.index(stop) for stop in request.stop if stop and stop in reply]:
            reply, stopped = reply[: min(cuts)], True
    settings = {"temperature": temperature, "max_tokens": limit, "seed": request.seed}
    made = Reply(
        text=reply if isinstance(request.prompt, str) else opened_by(rendered) + reply,
        finish="stop" if stopped else "length",
        sent=_sent(request, rendered, model, stop=list(request.stop), **settings),
        input_tokens=len(prompt),
        output_tokens=len(written),
        cached_tokens=reused,
    )
    return with_calls(made) if request.tools else made


def _sample(logits: Floats, temperature: float, rng: np.random.Generator) -> int:
    """Sample a token.

    The Gumbel trick. Rounding in the logits matters only at a tie, where with a cumulative sum it would shift
    every boundary.
    """
    if not temperature:
        return int(logits.argmax())
    return int((logits - temperature * np.log(rng.standard_exponential(len(logits)))).argmax())


def _check_fit(length: int, text: Text, model: CausalModel) -> None:
    if length > model.window:
        raise Overflow(
            f"The prompt and its answer need at least {length:,} tokens, and {text.spec} takes "
            f"{model.window:,}."
        )


def _sent(request: Request, rendered: str, model: CausalModel, **settings: Any) -> dict[str, Any]:
    messages = {} if isinstance(request.prompt, str) else {"messages": request.prompt}
    return {**messages, "prompt": rendered, **settings, "precision": model.precision}
