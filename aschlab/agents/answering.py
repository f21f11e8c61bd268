"""Gets one typed answer from a model: by reading a sampled reply, or by scoring the options."""

import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from aschlab.agents.json_answers import read_json, schema_for
from aschlab.agents.prompting.cues import cue, directly, thinks_aloud, worded
from aschlab.agents.prompting.views import then_assistant, then_user
from aschlab.agents.reader import read_by_model
from aschlab.agents.scored_actions import score_action
from aschlab.agents.tools.exchange import Exchange
from aschlab.agents.turn import Answer, Turn
from aschlab.core.actions import Actions
from aschlab.core.answers import CUT, Attempt, Reading
from aschlab.core.chance import rng_from
from aschlab.core.errors import InputError
from aschlab.core.questions import Options, Pick, Text
from aschlab.core.reading import read, read_completion, split_reasoning
from aschlab.models.backend import Message, Prompt, Reply
from aschlab.models.gateway.reasoning import why_silent
from aschlab.models.spec import EMBEDDED

TRUNCATED = "The reply was cut off before its answer. Raise the model's max_tokens."
UNSCORED = "The options held too little of the likeliest tokens' probability. `read: text` needs none."


async def answer_from(turn: Turn, prompt: Prompt, seams: Mapping[str, int] | None = None) -> Answer:
    """Ask the seat's model. A chat gets the turn's cue; a text to be completed is sent as it is.

    `seams` are those of `Caller.generate`. By default they end before the ask's text, and before its cue.
    """
    if seams is None and not isinstance(prompt, str):
        length = sum(len(message["content"]) for message in prompt)
        seams = {"before the ask": length - len(turn.text), "before the cue": length}
    if isinstance(prompt, str):
        return await _completed(turn, prompt)
    exchange, schema = Exchange(turn), schema_for(turn)
    if await is_scored(turn, completion=False):
        if turn.answering.tools:
            prompt, turn = await _after_tools(turn, exchange, prompt, seams)
        if isinstance(turn.question, Actions):
            return await score_action(turn, turn.question, prompt, answer_from)
        return await _scored(turn, prompt)
    if (turn.answering.explain or schema or turn.answering.read == "tools") and thinks_aloud(turn):
        prompt = await _thought_through(turn, prompt, seams, exchange)  # or it would be heard as the reason
        turn = directly(turn)
    chat = cued(turn, prompt)

    async def sample(attempt: int, failed: list[str]) -> Reply:
        nonlocal chat
        chat = then_user(then_assistant(chat, failed[-1]), worded(turn, "again")) if failed else chat
        options = {"question": turn.question, "schema": schema, "seams": seams}
        chat, reply = await exchange.reply(turn.caller.at(attempt=attempt), chat, acting=True, **options)
        return reply

    return await until_readable(turn, sample)


async def _completed(turn: Turn, text: str) -> Answer:
    if isinstance(turn.question, Actions) or turn.answering.tools:
        raise InputError("`actions` and `tools` need a chat, and this seat has `style: completion`.")
    if await is_scored(turn, completion=True):
        return await _scored(turn, text)
    if schema_for(turn):
        raise InputError("`read: json` needs a chat, and this seat or judge has `style: completion`.")
    return await until_readable(
        turn,
        lambda attempt, _: turn.caller.at(attempt=attempt).generate(turn.model, text, question=turn.question),
    )


async def _after_tools(
    turn: Turn, exchange: Exchange, prompt: list[Message], seams: Mapping[str, int] | None
) -> tuple[list[Message], Turn]:
    """Let a model call its tools before its options are scored. The answer that it then writes is dropped."""
    done = directly(replace(turn, answering=replace(turn.answering, tools=None)))
    if thinks_aloud(turn):
        return await _thought_through(turn, prompt, seams, exchange), done
    asked = cued(turn, prompt)
    chat, _ = await exchange.reply(turn.caller, asked, question=turn.question, seams=seams)
    return (chat if len(chat) > len(asked) else prompt), done


async def is_scored(turn: Turn, *, completion: bool) -> bool:
    """Whether to score the options. `auto` does so only where each is sure to get a probability."""
    if (
        turn.answering.read in ("text", "json", "tools")
        or turn.answering.explain
        or turn.question.candidates() is None
    ):
        return False
    if turn.answering.read == "auto" and not completion and turn.model.service not in (*EMBEDDED, "random"):
        return False  # no probe is needed to know this of a chat endpoint
    if not completion and (turn.model.thinking or "thinking" in turn.model.essential):
        if turn.answering.read == "auto":  # in both arms of a factor, so that they are read alike
            return False
        raise InputError(
            f"{turn.model.spec} is to think before it answers, and options are scored before any thought. "
            "Use `read: text`, or `thinking: false` throughout."
        )
    scoring = await turn.caller.scoring(turn.model, completion)
    if scoring is None and turn.answering.read == "logprobs":
        raise InputError(
            f"{turn.model.spec} gives no log probabilities, or thinks before it answers. "
            "Use `read: text` or `read: auto`."
        )
    return turn.answering.read == "logprobs" or scoring in ("exact", "echo")


async def until_readable(turn: Turn, reply_to: Callable[[int, list[str]], Awaitable[Reply]]) -> Answer:
    """Ask until a reply can be read or the retries are spent. `reply_to` gets the attempt's number and the
    visible text of the replies that failed. A refusal is never asked again."""
    attempts: list[Attempt] = []
    failed: list[str] = []
    while True:
        reply = await reply_to(len(attempts) + 1, failed)
        visible = split_reasoning(reply.text)[0]
        as_json = read_json(turn, visible) if schema_for(turn) and reply.finish == "stop" else None
        reading, how = (
            (as_json, "json") if as_json else (_read(turn, reply), "tools" if reply.calls else "text")
        )
        too_many = turn.answering.trim_extra_picks and len(reading.named) > getattr(turn.question, "count", 1)
        left = reading.doubtful or (reading.status in ("unreadable", "truncated") and not reading.named)
        if left and visible:
            by_reader = await read_by_model(turn, visible, len(attempts) + 1, cut=reply.finish == "length")
            reading, how = (by_reader, "reader") if by_reader else (reading, how)
        reading = kept(turn, reading, cut=reply.finish == "length")
        attempts.append(attempt_of(turn, reading, reply.text, how))
        whole = turn.keep or reply.finish != "length"
        if reading.status == "valid" and not whole and isinstance(turn.question, Text):
            attempts[-1]["note"] = CUT
        if not visible and turn.seat["model"] and _was_silenced(reply, turn):
            attempts[-1]["note"] = why_silent(reply, turn.model)
        if too_many or reading.status in ("valid", "refused") or len(attempts) > turn.answering.retries:
            return Answer(attempts, reading.reason, reading.named)
        failed.append(visible)


def kept(turn: Turn, reading: Reading, *, cut: bool = False) -> Reading:
    """The part of a free-text answer that its ask keeps. If that is nothing, there is no answer."""
    if turn.keep is None or reading.status != "valid" or not isinstance(turn.question, Text):
        return reading
    part = turn.keep(reading.value, cut).strip()
    return Reading("valid", part) if part else Reading("truncated" if cut else "unreadable")


def attempt_of(turn: Turn, reading: Reading, reply: str | None, how: str) -> Attempt:
    attempt = Attempt(status=reading.status, value=reading.value, reply=reply, read=how)
    if isinstance(turn.question, Options):
        attempt["options"] = list(turn.question.options)
        if turn.question.show == "hidden":
            attempt["hidden"] = True
    elif isinstance(turn.question, Actions):
        attempt["options"] = list(turn.question.menu.options)
    if reading.status == "truncated":
        attempt["note"] = TRUNCATED
    return attempt


def cued(turn: Turn, prompt: list[Message], line: str | None = None) -> list[Message]:
    """The chat closed by the turn's cue, so that it ends with the user."""
    closed = then_user(prompt, cue(turn, line))
    if closed and closed[-1]["role"] == "user":
        return closed
    return then_user(closed, turn.prompts.render("go_on"))


def _read(turn: Turn, reply: Reply) -> Reading:
    if reply.finish == "filtered":
        return Reading("refused")
    truncated = reply.finish == "length"
    language = turn.prompts.language
    if turn.seat["settings"].get("style") == "completion":
        return read_completion(reply.text, turn.text, turn.question, truncated=truncated, language=language)
    return read(reply.text, turn.question, truncated=truncated, language=language, asked=turn.text)


def _was_silenced(reply: Reply, turn: Turn) -> bool:
    if reply.finish == "stop":
        return bool(reply.text.strip() or reply.reasoning or turn.model.stop)
    return reply.finish == "length"


async def _scored(turn: Turn, prompt: Prompt) -> Answer:
    replies = turn.question.candidates() or {}
    if isinstance(prompt, str):
        options = [f" {reply}" for reply in replies]
    else:
        options, prompt = list(replies), await _chat_to_score(turn, prompt)
    scored = await turn.caller.score(turn.model, prompt, options)
    values = list(replies.values())
    attempt = Attempt(
        status="unreadable", value=None, reply=scored.text or None, read="logprobs", options=values
    )
    logprobs = [logprob for logprob in scored.logprobs if logprob is not None]
    if scored.finish == "filtered":
        attempt["status"] = "refused"
    elif len(logprobs) < len(options) or not math.isfinite(max(logprobs)):
        attempt["note"] = UNSCORED
    else:
        weights = [math.exp(logprob - max(logprobs)) for logprob in logprobs]
        attempt["probabilities"] = [weight / sum(weights) for weight in weights]
        attempt["validity"] = sum(map(math.exp, logprobs))
        attempt["status"], attempt["value"] = "valid", _draw(turn, values, logprobs)
    return Answer([attempt])


async def _chat_to_score(turn: Turn, prompt: list[Message]) -> list[Message]:
    """Build the chat to score. With `reasoning: steps` the model thinks aloud first."""
    if not thinks_aloud(turn):
        return cued(turn, prompt)
    return then_user(await _thought_through(turn, prompt, None, Exchange(turn)), worded(turn, "cue"))


async def _thought_through(
    turn: Turn, prompt: list[Message], seams: Mapping[str, int] | None, exchange: Exchange
) -> list[Message]:
    caller = turn.caller.at(module=f"{turn.caller.key.module} reasoning".strip())
    chat, thought = await exchange.reply(caller, cued(turn, prompt), seams=seams)
    return then_assistant(chat, split_reasoning(thought.text)[0])


def _draw(turn: Turn, values: list[Any], logprobs: list[float]) -> Any:
    """Draw options without replacement, by Gumbel noise. At temperature 0, take the likeliest."""
    rng = rng_from(turn.caller.seed, turn.caller.key)
    noise = 0 if turn.model.temperature == 0 else 1
    scores = [logprob - noise * math.log(rng.expovariate(1) or 1e-300) for logprob in logprobs]
    ranked = [values[index] for index in sorted(range(len(values)), key=lambda index: -scores[index])]
    return ranked[: turn.question.count] if isinstance(turn.question, Pick) else ranked[0]
