"""Any LangChain chat model, given from Python. It is sampled; it is not scored."""

import re
from collections.abc import Callable
from typing import Any

from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableBinding
from pydantic import SecretStr

from aschlab.core.errors import InputError
from aschlab.models.backend import Message, ModelInfo, Need, Reply, Request, Transient
from aschlab.models.error_classes import Fault, outcome, redact, retry_after
from aschlab.models.finish_reasons import cut_at_stop, finish_of, text_and_reasoning
from aschlab.models.spec import ModelSpec

_FIELDS = {
    "temperature": ("temperature",),
    "max_tokens": ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens"),
}
_LOST = re.compile(r"Connect|Timeout|Transport|Network|RateLimit|Overloaded|Unavailable")


class LangChainBackend:
    def __init__(self, model: ModelSpec, warn: Callable[[str], None]) -> None:
        self._spec = model.spec
        self._warn = warn
        self._client = model.client
        inner = model.client.bound if isinstance(model.client, RunnableBinding) else model.client
        if not isinstance(inner, BaseChatModel):
            raise InputError(f"A {type(inner).__name__} is not a LangChain chat model, nor a spec.")
        self._model: BaseChatModel = inner
        secrets = (value for value in vars(self._model).values() if isinstance(value, SecretStr))
        self._secrets = [secret.get_secret_value() for secret in secrets]
        self._copies: dict[tuple[tuple[str, Any], ...], Any] = {(): self._client}

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        if any(need.kind == "embed" for need in needs):
            raise InputError(f"{self._spec} is a chat model, and cannot embed. Name an embedding model.")
        return ModelInfo()

    async def answer(self, request: Request) -> Reply:
        prompt = request.prompt
        messages = [Message(role="user", content=prompt)] if isinstance(prompt, str) else prompt
        settings = self._settings(request)
        extra = request.response_format() | request.extra
        sent = {"messages": messages, **settings, **extra}
        try:
            message = await self._with(settings).ainvoke(messages, **extra)
        except Exception as error:
            fault = self._fault(error).without(prompt)
        else:
            return cut_at_stop(self._read(message, sent), request.stop)
        return outcome(fault, self._spec, sent, "Check the key that the model was built with.")

    async def close(self) -> None:
        """Do nothing: the model is the user's to close."""

    def _settings(self, request: Request) -> dict[str, Any]:
        settings = {}
        for setting, value in (("temperature", request.temperature), ("max_tokens", request.max_tokens)):
            field = next((name for name in _FIELDS[setting] if name in type(self._model).model_fields), None)
            own = self._own(field) if field else None
            if field is None and setting in request.essential:
                raise InputError(f"The study varies `{setting}`, and {self._spec} has no such setting.")
            if setting == "max_tokens":
                value = min(filter(None, (value, own if own and own > 0 else None)), default=None)
            elif own is None and value == 1 and setting not in request.essential:
                continue  # nobody chose one, and some models take none
            if value is not None and field is None:
                self._warn(f"{self._spec} has no setting for `{setting}`, so its own default holds.")
            elif value is not None and field is not None:
                settings[field] = value
        return settings

    def _own(self, field: str) -> Any:
        bound = {} if self._client is self._model else self._client.kwargs
        return bound.get(field, getattr(self._model, field))

    def _with(self, settings: dict[str, Any]) -> Any:
        """The model with these settings. The user's object is never changed."""
        changes = {name: value for name, value in settings.items() if self._own(name) != value}
        if self._model.cache or get_llm_cache() is not None:
            changes["cache"] = False  # it would turn twenty repetitions into one sample
        key = tuple(changes.items())
        if key not in self._copies:
            changed = self._model.model_copy(update=changes)
            if self._client is not self._model:
                kwargs = {name: value for name, value in self._client.kwargs.items() if name not in changes}
                changed = self._client.model_copy(update={"bound": changed, "kwargs": kwargs})
            self._copies[key] = changed
        return self._copies[key]

    def _read(self, message: Any, sent: dict[str, Any]) -> Reply:
        about, usage = message.response_metadata, message.usage_metadata or {}
        text, thinking = text_and_reasoning(message.content)
        finish = finish_of(about.get("finish_reason") or about.get("stop_reason") or about.get("done_reason"))
        if refusal := message.additional_kwargs.get("refusal"):
            text, finish = refusal, "filtered"
        return Reply(
            redact(text, self._secrets, 12),
            thinking or message.additional_kwargs.get("reasoning_content") or "",
            finish,
            sent=sent,
            served_by=str(about.get("model_name") or about.get("model") or ""),
            input_tokens=usage.get("input_tokens"),
            output_tokens=usage.get("output_tokens"),
            cached_tokens=usage.get("input_token_details", {}).get("cache_read"),
        )

    def _fault(self, error: Exception) -> Fault:
        """Each integration has its own exceptions, but most carry an HTTP status."""
        text = redact(f"{type(error).__name__}: {error} {getattr(error, 'code', None) or ''}", self._secrets)
        response = getattr(error, "response", None)
        statuses = (
            getattr(part, name, None) for part in (error, response) for name in ("status_code", "code")
        )
        if status := next((one for one in statuses if isinstance(one, int) and 400 <= one < 600), None):
            return Fault(status, text, retry_after(getattr(response, "headers", None) or {}))
        if any(_LOST.search(kind.__name__) for kind in type(error).__mro__):
            raise Transient(f"Its last error was {Fault(0, text)}.") from None
        return Fault(0, text)
