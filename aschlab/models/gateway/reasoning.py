"""Watches models' hidden reasoning: gives it room, keeps it hidden, and stops a run that it would spoil."""

import re
from dataclasses import dataclass, replace

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError, TrialError
from aschlab.core.journal import Call, CallKey, Journal
from aschlab.core.reading.reasoning import begins_in_reasoning, split_reasoning
from aschlab.models.backend import Reply, Request
from aschlab.models.gateway.backend_pool import probe_for
from aschlab.models.gateway.calls import PROBING, Fail, ModelState
from aschlab.models.gateway.recording import Recording
from aschlab.models.providers.settings import thinking_budget
from aschlab.models.spec import REASONING_TOKENS, ModelSpec

_SILENT = 6  # replies with no visible word before the run stops, and four more for each that had one
_UNTHINKING = 8  # replies with `thinking: true` and no sign of it before the run stops
_FEWEST_UNTHINKING = 3  # the same, at the end of a run
_TEMPLATE = "template"  # the journal's kind for what a probe showed of a server's chat template
_NO_TEMPLATE_OF_ITS_OWN = re.compile(r"openai:(?:gpt-\d|o\d|chatgpt)|anthropic:|gemini:")


@dataclass
class _Seen:
    """What one model's replies have shown so far."""

    needs_room: bool = False
    spoken: int = 0
    thought: int = 0
    silent: int = 0
    why_silent: str = ""


class Reasoning:
    """Every reply passes through here, recorded or new, so that a resumed run cannot get past a check."""

    def __init__(self, recording: Recording, fail: Fail) -> None:
        self._recording, self._fail = recording, fail
        self._seen: dict[ModelSpec, _Seen] = {}

    async def reply(self, state: ModelState, request: Request, key: CallKey, journal: Journal) -> Reply:
        if request.kind != "generate":
            return await self._recording.reply(state, request, key, journal)
        seen = self._seen.setdefault(state.model, _Seen())
        reply = await self._with_room(seen, state, request, key, journal)
        counts = reply.finish != "filtered" and reply.served_by != "random"
        if counts and (problem := _problem(seen, state.model, request, reply)):
            self._fail(state, error := InputError(problem))
            raise error
        return reply

    def as_sent(self, model: ModelSpec, request: Request) -> Request:
        """A model that has run out once gets the higher limit at once. The call is filed as it was asked."""
        needs_room = self._seen.get(model, _Seen()).needs_room or thinking_budget(request.extra)
        return replace(request, max_tokens=request.room) if request.room and needs_room else request

    def only_silence(self) -> str | None:
        """Why some model has given nothing but hidden reasoning so far."""
        return next((one.why_silent for one in self._seen.values() if one.silent and not one.spoken), None)

    def never_thought(self) -> str | None:
        """That `thinking` was a factor with no effect, in a run too short to have been stopped for it."""
        found = (_unthinking(seen, model, _FEWEST_UNTHINKING) for model, seen in self._seen.items())
        return next(filter(None, found), None)

    async def _with_room(
        self, seen: _Seen, state: ModelState, request: Request, key: CallKey, journal: Journal
    ) -> Reply:
        """Make a call again with the higher limit, if reasoning used up the lower one."""
        reply = await self._tagged(state, request, key, journal)
        if not request.room or reply.finish != "length" or (_visible(reply) and not _shows_reasoning(reply)):
            return reply
        seen.needs_room = True
        if (reply.output_tokens or 0) >= request.room:  # it had the higher limit already
            return reply
        return await self._tagged(state, replace(request, max_tokens=request.room), key, journal)

    async def _tagged(self, state: ModelState, request: Request, key: CallKey, journal: Journal) -> Reply:
        """A reply that was cut inside reasoning which the server's template opened gets the missing tag."""
        reply, model = await self._recording.reply(state, request, key, journal), state.model
        if (
            reply.finish != "length"
            or isinstance(request.prompt, str)
            or not model.is_remote
            or _NO_TEMPLATE_OF_ITS_OWN.search(model.spec)
            or _shows_reasoning(reply)
            or not reply.text.strip()
        ):
            return reply
        digest = fingerprint(_TEMPLATE, state.shaping)
        if (found := journal.find(key, digest)) is None:  # kept with the trial, which replays by itself
            found = {"opens_reasoning": await self._opens_reasoning(state, journal)}
            await journal.record(Call(key, digest, _TEMPLATE, {}, found))
        return replace(reply, text=f"<think>{reply.text}") if found["opens_reasoning"] else reply

    async def _opens_reasoning(self, state: ModelState, journal: Journal) -> bool:
        """Nothing in a cut reply tells, so one short question shows how the model's whole replies begin."""
        probe = Request("generate", probe_for(False)[0], temperature=state.model.temperature)
        probe = replace(probe, max_tokens=REASONING_TOKENS // 4, thinking=state.model.thinking)
        try:
            return begins_in_reasoning((await self._recording.reply(state, probe, PROBING, journal)).text)
        except TrialError:  # a context too small for the probe leaves no room to reason
            return False


def _problem(seen: _Seen, model: ModelSpec, request: Request, reply: Reply) -> str | None:
    """Count a reply, and say why the run cannot go on, if it cannot."""
    seen.thought += _shows_reasoning(reply) or _unseen_tokens(reply) > 16
    if _visible(reply):
        seen.spoken += 1
    elif reply.finish == "length" or _shows_reasoning(reply):
        seen.silent, seen.why_silent = seen.silent + 1, f"{model.spec}: {why_silent(reply, model)}"
        if seen.silent >= _SILENT + 4 * seen.spoken:
            return (
                f"{seen.silent} of {seen.silent + seen.spoken} replies had no visible word. {seen.why_silent}"
            )
        if reply.finish == "stop":  # what stands as reasoning may be the answer
            return None
    if model.thinking is False and _thought_unasked(request, reply):
        return (
            f"{model.spec} reasoned although it has `thinking: false`, so its server or template ignores "
            "that switch. Leave `thinking` out, and give the server's own field under `extra`, such as "
            "`reasoning_effort`. For Ollama, write ollama:NAME."
        )
    return _unthinking(seen, model, _UNTHINKING)


def why_silent(reply: Reply, model: ModelSpec) -> str:
    """Why a reply that was cut off or holds reasoning has no visible word, and what to change."""
    if reply.finish == "length":
        return (
            "Hidden reasoning used up max_tokens before any answer. Give the model "
            f"`reasoning_tokens: {REASONING_TOKENS}` or a higher max_tokens, or set `thinking: false`."
        )
    if model.stop:
        return (
            "The reply ended before any visible word. Did a `stop` text of the model occur in its reasoning?"
        )
    return (
        "The whole reply came as hidden reasoning, which is never read as the answer. The server's "
        "reasoning parser does not fit this model or its `thinking`: change one of them."
    )


def _unthinking(seen: _Seen, model: ModelSpec, enough: int) -> str | None:
    if not model.thinking or "thinking" not in model.essential or seen.thought or seen.spoken < enough:
        return None
    return (
        f"{model.spec} showed no reasoning in {seen.spoken} replies with `thinking: true`. The study varies "
        "`thinking`, so its conditions would not differ. Use a model that reasons, or vary the server's own "
        "field under `extra`."
    )


def _thought_unasked(request: Request, reply: Reply) -> bool:
    """Reasoning in tags that the prompt itself names is the study's, and not the model's switch."""
    if reply.reasoning.strip() or reply.reasoning_tokens or _unseen_tokens(reply) > 200:
        return True
    tags = re.findall(r"</?([\w:]+)>", reply.text)
    asked = any(f"<{tag}>" in text for tag in tags[:4] for text in request.contents())
    return bool(split_reasoning(reply.text)[1]) and not asked


def _visible(reply: Reply) -> str:
    return split_reasoning(reply.text)[0] or "".join(call["name"] for call in reply.calls)


def _shows_reasoning(reply: Reply) -> bool:
    return bool(reply.reasoning.strip() or reply.reasoning_tokens or split_reasoning(reply.text)[1])


def _unseen_tokens(reply: Reply) -> int:
    """The billed tokens that the text cannot account for, which is all that some services show."""
    return (reply.output_tokens or 0) - len(f"{reply.text}{reply.calls or ''}".encode())
