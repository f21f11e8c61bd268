"""Any LangChain chat model, given from Python or named by a spec. It is sampled; it is not scored."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, ToolMessage, message_to_dict, messages_from_dict
from langchain_core.runnables import RunnableBinding
from pydantic import SecretStr

from aschlab.core.errors import InputError, TrialError
from aschlab.models.backend import Message, ModelInfo, Need, Reply, Request, Transient
from aschlab.models.backends.integrations import build_client
from aschlab.models.providers.anthropic import output_format
from aschlab.models.providers.blocks import explicit_caching, in_blocks, with_pictures
from aschlab.models.providers.chat_tools import call_of, chat_messages
from aschlab.models.providers.error_classes import (
    Fault,
    limit_refused,
    outcome,
    redact,
    refuse_if_unable,
    retry_after,
)
from aschlab.models.providers.finish_reasons import (
    finish_of,
    has_failed,
    is_blocked,
    text_and_reasoning,
    unless_empty,
)
from aschlab.models.providers.rate_headers import allowances_in
from aschlab.models.providers.settings import ignored_by, refuse_factor, thinking_budget, true_spec
from aschlab.models.spec import ModelSpec

_FIELDS = {
    "temperature": ("temperature",),
    "max_tokens": ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens"),
}
_LOST = re.compile(r"Connect|Timeout|Transport|Network|RateLimit|Overloaded|Unavailable")
_NEVER_SENT = re.compile(r"Connect(Error|Timeout)|EndpointConnection|RateLimit|Overloaded|Unavailable")
_CONTENT = ("messages", "input", "system", "instructions", "model", "stream")
_REJECTIONS_IN_A_ROW = 3


class LangChainBackend:
    def __init__(self, model: ModelSpec, warn: Callable[[str], None]) -> None:
        self._spec = model.spec
        self._warn = warn
        self._true_spec = true_spec(model)
        self._built = model.client is None  # and so it has the study's `extra` already
        self._client = build_client(model, warn) if self._built else model.client
        self._rejections = _REJECTIONS_IN_A_ROW
        inner = self._client.bound if isinstance(self._client, RunnableBinding) else self._client
        if not isinstance(inner, BaseChatModel):
            raise InputError(f"A {type(inner).__name__} is not a LangChain chat model, nor a spec.")
        self._model: BaseChatModel = inner
        secrets = (value for value in vars(self._model).values() if isinstance(value, SecretStr))
        self._secrets = [secret.get_secret_value() for secret in secrets]
        self._takes_no_zero = False  # it rejected a reader's temperature
        self._copies: dict[tuple[tuple[str, Any], ...], Any] = {(): self._client}

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        if any(need.kind == "embed" for need in needs):
            raise InputError(f"{self._spec} is a chat model, and cannot embed. Name an embedding model.")
        return ModelInfo()

    async def answer(self, request: Request) -> Reply:
        prompt = request.prompt
        messages = [Message(role="user", content=prompt)] if isinstance(prompt, str) else prompt
        settings = self._settings(request)
        client = self._with(settings)
        extra = explicit_caching(request.marks) | self._held_to(request)
        extra |= {} if self._built else request.extra
        sent = {"messages": messages, **self._really_sent(client, request, settings, extra)}
        chat = list(map(_as_langchain, with_pictures(in_blocks(messages, request.marks), request.pictures)))
        if request.tools:
            sent["tools"], extra = list(request.tools), extra | self._tool_fields(request)
        try:
            message = await client.ainvoke(chat, **extra)
        except Exception as error:
            if unfinished := _unfinished(error, sent):
                return unfinished
            fault = self._fault(error).without(prompt)
        else:
            self._rejections = 0
            reply = self._read(message, sent)
            calls = _calls(message) if request.tools and reply.finish == "stop" else {}
            return unless_empty(replace(reply, **calls), request)
        refuse_if_unable(self._spec, fault, request)
        if request.any_temperature and "temperature" in settings and "temperature" in fault.text:
            self._takes_no_zero = True
            return await self.answer(request)
        if request.cap and fault.cause == "rejected" and re.search(r"max\w*tokens", fault.text, re.I):
            raise limit_refused(self._spec, fault)
        of_a_setting = any(
            re.search(rf"\b{re.escape(name)}\b", fault.text) for name in sent.keys() - _CONTENT
        )
        if fault.cause == "rejected" and fault.status and not of_a_setting:
            self._rejections += 1
            if self._rejections <= _REJECTIONS_IN_A_ROW:
                raise TrialError(f"{self._spec} rejected this trial's request ({fault}).", "rejected")
        return outcome(fault, self._spec, sent, "Check the key that the model was built with.")

    async def close(self) -> None:
        """Do nothing: the model is the user's to close."""

    def _tool_fields(self, request: Request) -> dict[str, Any]:
        """The arguments that `bind_tools` would add. Not every integration can be told to call none."""
        tools = [{"type": "function", "function": one} for one in request.tools]
        closed = not request.may_call and any(
            kind.__name__ == "BaseChatOpenAI" for kind in type(self._model).__mro__
        )
        try:
            bound = self._model.bind_tools(tools, tool_choice="none" if closed else None)
        except NotImplementedError:
            raise InputError(
                f"{self._spec} cannot call functions. Actions also work with `read: text`."
            ) from None
        return dict(getattr(bound, "kwargs", {}))

    def _held_to(self, request: Request) -> dict[str, Any]:
        """The arguments that hold a reply to the request's schema."""
        kinds = {kind.__name__ for kind in type(self._model).__mro__}
        if not request.schema or "BaseChatOpenAI" in kinds:
            return request.response_format()
        if "ChatAnthropic" in kinds:
            return {"output_config": output_format(request.schema)}
        raise InputError(f"aschlab cannot hold {self._spec} to a JSON schema. Use `read: text`.")

    def _really_sent(
        self, client: Any, request: Request, settings: dict[str, Any], extra: dict[str, Any]
    ) -> dict[str, Any]:
        """The settings that will take effect. Raises `InputError` if the integration drops a factor."""
        model, bound = (client.bound, client.kwargs) if isinstance(client, RunnableBinding) else (client, {})
        sent = settings | request.extra | extra
        if payload_of := getattr(model, "_get_request_payload", None):  # OpenAI's and Anthropic's have it
            try:
                payload = payload_of([HumanMessage("?")], **{**bound, **extra})
            except (ValueError, TypeError) as error:
                raise InputError(f"{self._spec} does not take the study's settings: {error}") from None
            payload |= payload.pop("extra_body", None) or {}
            for setting in {"temperature", "top_p", "top_k"} & sent.keys() - payload.keys():
                problem = f"is never sent `{setting}` by LangChain"
                refuse_factor(self._spec, setting, request.essential, problem)
                if not request.any_temperature:
                    self._warn(f"{self._spec} {problem}, so its own default holds.")
            sent = {name: value for name, value in payload.items() if not name.startswith("extra_")}
        unsent = {*_CONTENT, "prompt_cache_options", *ignored_by(self._true_spec, sent)}
        return {name: value for name, value in sent.items() if name not in unsent and value is not None}

    def _settings(self, request: Request) -> dict[str, Any]:
        settings = {}
        limit = request.max_tokens or request.cap or 4 * thinking_budget(request.extra) or None
        for setting, value in (("temperature", request.temperature), ("max_tokens", limit)):
            field = next((name for name in _FIELDS[setting] if name in type(self._model).model_fields), None)
            own = self._own(field) if field else None
            if field is None and setting in request.essential:
                raise InputError(f"The study varies `{setting}`, and {self._spec} has no such setting.")
            if setting == "max_tokens":
                if field is None and request.cap:
                    raise limit_refused(self._spec, "it has no such setting")
                chosen = own if own and own > 0 and not (self._built and value) else None
                value = min(filter(None, (value, chosen)), default=None)
            elif request.any_temperature and (self._takes_no_zero or field is None):
                continue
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
        reasons = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
        reason = next(filter(None, map(about.get, reasons)), None)
        finish = finish_of(f"{reason} {(about.get('incomplete_details') or {}).get('reason')}")
        finish = "filtered" if is_blocked(about) else finish
        parts = [part for part in message.content if isinstance(part, dict) and part.get("type") == "refusal"]
        if refusal := message.additional_kwargs.get("refusal") or (parts and parts[0].get("refusal")):
            text, finish = refusal, "filtered"
        details = usage.get("input_token_details", {})

        def counted(*endings: str) -> int:  # at other tiers, the tier's name comes first
            return sum(count or 0 for name, count in details.items() if name.endswith(endings))

        reply = Reply(
            redact(text, self._secrets, 12),
            thinking or message.additional_kwargs.get("reasoning_content") or "",
            finish,
            sent=sent,
            served_by=str(about.get("model_name") or about.get("model") or ""),
            input_tokens=usage.get("input_tokens"),
            output_tokens=usage.get("output_tokens"),
            reasoning_tokens=sum(
                count or 0
                for name, count in usage.get("output_token_details", {}).items()
                if name.endswith("reasoning")
            ),
            cached_tokens=counted("cache_read") if details else None,
            cache_writes=(counted("cache_creation", "5m_input_tokens"), counted("1h_input_tokens")),
            tier=str(about.get("service_tier") or ""),
            allowances=allowances_in(about.get("headers") or {}),
        )
        if has_failed(reason):  # it is billed all the same
            raise Transient(f"Its last reply ended as {reason}.", "empty", reply=reply)
        return reply

    def _fault(self, error: Exception) -> Fault:
        """Each integration has its own exceptions, but most carry an HTTP status."""
        text = redact(f"{type(error).__name__}: {error} {getattr(error, 'code', None) or ''}", self._secrets)
        response = getattr(error, "response", None)
        boto = response.get("ResponseMetadata", {}) if isinstance(response, dict) else {}
        statuses = [
            getattr(part, name, None) for part in (error, response) for name in ("status_code", "code")
        ]
        for status in (*statuses, boto.get("HTTPStatusCode")):
            if isinstance(status, int) and 400 <= status < 600:
                headers = getattr(response, "headers", None) or boto.get("HTTPHeaders") or {}
                return Fault(status, text, retry_after(headers), allowances_in(headers))
        if "choices" in text or "server_error" in text or isinstance(error, IndexError):  # inside a 200
            raise Transient(
                f"Its last reply held no answer ({Fault(0, text)}).", "empty", reply=Reply()
            ) from None
        if any(_LOST.search(kind.__name__) for kind in type(error).__mro__):
            never_sent = _NEVER_SENT.search(f"{type(error).__name__} {type(error.__cause__).__name__}")
            raise Transient(f"Its last error was {Fault(0, text)}.", worked_on=not never_sent) from None
        return Fault(0, text)


def _as_langchain(message: Any) -> Any:
    if call := message.get("call"):
        status = "error" if message.get("failed") else "success"
        return ToolMessage(message["content"], tool_call_id=call["id"], name=call["name"], status=status)
    if whole := message.get("whole", {}).get("langchain"):
        return messages_from_dict([whole])[0]
    return chat_messages([message])[0]


def _calls(message: Any) -> dict[str, Any]:
    made = [*message.tool_calls, *message.invalid_tool_calls]
    calls = [call_of(number, one.get("id"), one["name"], one["args"]) for number, one in enumerate(made)]
    about = {name: value for name, value in message.response_metadata.items() if name != "headers"}
    whole = json.dumps(message_to_dict(message.model_copy(update={"response_metadata": about})), default=str)
    return {"calls": calls, "whole": {"langchain": json.loads(whole)}} if calls else {}


def _unfinished(error: Exception, sent: dict[str, Any]) -> Reply | None:
    """The cut or filtered reply that OpenAI's client raises as an error when a schema was asked for."""
    if not type(error).__name__.endswith("FinishReasonError"):
        return None
    completion = getattr(error, "completion", None)
    reply = Reply(
        finish=finish_of(type(error).__name__), sent=sent, served_by=getattr(completion, "model", "")
    )
    if choices := getattr(completion, "choices", None):
        reply = replace(reply, text=choices[0].message.content or "")
    if usage := getattr(completion, "usage", None):
        return replace(reply, input_tokens=usage.prompt_tokens, output_tokens=usage.completion_tokens)
    return reply
