"""Writes requests for one model, and learns from its errors what it will not take."""

import re
from collections.abc import Callable
from typing import Any

from aschlab.core.errors import InputError
from aschlab.models.backend import Message, Request, alternating
from aschlab.models.catalog import PROVIDERS, REQUIRED
from aschlab.models.providers.anthropic import messages_body
from aschlab.models.providers.blocks import explicit_caching, in_blocks, with_pictures
from aschlab.models.providers.chat_tools import chat_messages, tool_fields
from aschlab.models.providers.error_classes import Fault, limit_refused, refuse_if_unable
from aschlab.models.providers.responses import responses_body
from aschlab.models.providers.settings import ignored_by, refuse_factor, routing, true_spec
from aschlab.models.spec import ModelSpec

CHAT, COMPLETIONS, EMBEDDINGS, RESPONSES = "/chat/completions", "/completions", "/embeddings", "/responses"

_TEXT_REPLY = 256  # left to itself, a completions endpoint stops after 16 tokens, or never
_TOP_TOKENS, _FEWER_TOP_TOKENS = 20, 5
_NO_SYSTEM = re.compile(
    r"(system|developer)\W{1,3}(role|message|prompt|instruction)|(role|support)\b.{0,40}\bsystem\b"
    r"|roles must alternate",
    re.I,
)
_OF_SCORING = re.compile(r"logprob|\becho\b", re.I)
_MOST_IN_FLIGHT = 256
_CLASH = re.compile(r"\bboth\b|only one|together|same time|mutually|\beither\b", re.I)
_NAMED = {
    "temperature": r"\btemperature\b",
    "max_tokens": r"\bmax_(completion_|output_)?tokens\b",
    "seed": r"\b(random_)?seed\b",
    "stop": r"""['"`]stop\\?['"`]|\bstop[_ ]?seq|parameter:? stop\b|\bstop (is|parameter)""",
}


class Dialect:
    def __init__(self, model: ModelSpec, warn: Callable[[str], None]) -> None:
        self._model = model
        self._spec = true_spec(model)
        self._service = PROVIDERS[self._spec.partition(":")[0]]
        self._warn = warn
        # The other services have no completions endpoint, or put a chat template around the text.
        self.takes_text = model.api == "completions" or (model.api == "auto" and model.service == "openai")
        self._text_is_settled = model.api != "auto"
        self._takes_system = True
        self._path_for_tools = CHAT
        self._refusals_of_markers = 0
        self.speaks_messages = PROVIDERS[model.service].messages
        self._length_field = "max_tokens"
        self._top = _TOP_TOKENS
        self._rejected: set[tuple[str, object]] = set()

    def write(self, request: Request) -> tuple[str, dict[str, Any]]:
        """The path and the body. Raises `InputError` if a factor would have to be left out."""
        body: dict[str, Any] = {"model": self._model.name}
        prompt = request.prompt
        if request.kind == "embed":
            return EMBEDDINGS, body | {"input": list(request.texts)} | request.extra
        if isinstance(prompt, str) and self.takes_text:
            path = COMPLETIONS
            if request.scoring == "echo":
                body |= {
                    "prompt": [prompt + option for option in request.options],
                    "echo": True,
                    "logprobs": 1,
                }
            else:
                body |= {"prompt": prompt} | ({"logprobs": self._top} if request.kind == "score" else {})
        else:
            path = self._path_for_tools if request.tools else CHAT
            messages = [Message(role="user", content=prompt)] if isinstance(prompt, str) else prompt
            body["messages"] = messages if self._takes_system else alternating(messages)
            if request.kind == "score":
                body |= {"logprobs": True, "top_logprobs": self._top}
        for setting, value in self._settings(request, path).items():
            if _mark(setting, value) not in self._rejected:
                body[self._field(setting, path)] = value
            elif setting != "stop":  # the reply is cut at the stop all the same
                self._refuse_if_essential(request, setting, f"does not take {setting} {value}")
        if request.schema and self._service.messages and not self.speaks_messages:
            raise InputError(f"{self._model.spec} would ignore a JSON schema. Write anthropic:NAME.")
        body |= self._service.always | request.response_format() | request.extra | tool_fields(request)
        for setting in ignored_by(self._spec, body):  # left out, so that no record claims it
            body.pop(setting, None)
        return path, self._routed(body, request) if self._service.routes else body

    def on_the_wire(self, request: Request, path: str, body: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """What `write` gave, in the service's own protocol, with its pictures and its cache's markers."""
        if path not in (CHAT, RESPONSES):
            return path, body
        if request.marks and self._takes_system and not self._refusals_of_markers:
            blocks = in_blocks(body["messages"], request.marks)
            body = explicit_caching(request.marks) | body | {"messages": blocks}
        if request.pictures:
            body = body | {"messages": with_pictures(body["messages"], request.pictures)}
        if self.speaks_messages:
            return "/messages", messages_body(body)
        if path == RESPONSES:
            return path, responses_body(body)
        return path, body | {"messages": chat_messages(body["messages"])}

    def _routed(self, body: dict[str, Any], request: Request) -> dict[str, Any]:
        """Keep a router to the providers that take every field, where the study depends on one."""
        if request.essential or request.schema or request.tools:
            body["provider"] = {REQUIRED: True} | routing(body)
        if routing(body).get(REQUIRED):  # what nobody asked for must not rule providers out
            body.pop("seed", None)
            if body.get("temperature") == 1 and "temperature" not in request.essential:
                del body["temperature"]
        own, always = request.extra.get("plugins"), self._service.always.get("plugins", [])
        if isinstance(own, list):
            named = [one.get("id") for one in own if isinstance(one, dict)]
            body["plugins"] = [*own, *(one for one in always if one["id"] not in named)]
        return body

    def answered(self, request: Request, path: str) -> None:
        self._text_is_settled |= path == COMPLETIONS
        if path == CHAT and isinstance(request.prompt, str) and self._model.api == "auto":
            self._warn(
                f"{self._model.spec} takes no plain text, so each text prompt goes as one user message."
            )

    def adapt(self, fault: Fault, request: Request, path: str, body: dict[str, Any]) -> bool:
        """Learn from an error. True if the request will now be written differently."""
        spec, cause = self._model.spec, fault.cause
        if path == COMPLETIONS and not self._text_is_settled:
            if fault.status not in (404, 405, 501) and (
                cause != "rejected" or _OF_SCORING.search(fault.text)
            ):
                return self._adapt_scoring(fault, body)
            if cause == "rejected" and self._leave_out(fault, request, path, body):
                return True
            self.takes_text = False  # each server has its own words for this
            return True
        if request.tools and path == CHAT and re.search(r"v1/responses|Responses API", fault.text):
            self._path_for_tools = RESPONSES
            return True
        refuse_if_unable(spec, fault, request)
        if request.marks and cause == "rejected" and re.search(r"cache_control|prompt_cache", fault.text):
            self._refusals_of_markers += 1  # the calls in flight had markers too
            return self._refusals_of_markers <= _MOST_IN_FLIGHT
        # llama-server gives 500 for what its chat template refuses.
        if path == CHAT and cause in ("rejected", "passing") and _NO_SYSTEM.search(fault.text):
            if alternating(body["messages"]) != body["messages"]:
                self._refuse_if_essential(request, "system", "takes no system message")
                self._takes_system = False
                self._warn(f"{spec} takes no system message, so its text now opens the first user message.")
                return True
            return False
        if cause != "rejected" or request.kind == "embed":
            return False
        if request.schema and re.search(r"response_format|schema", fault.text, re.I):
            raise InputError(f"{spec} cannot be held to a JSON schema ({fault}). Use `read: text`.")
        return self._adapt_scoring(fault, body) or self._leave_out(fault, request, path, body)

    def _adapt_scoring(self, fault: Fault, body: dict[str, Any]) -> bool:
        too_many = fault.cause == "rejected" and "logprobs" in fault.text
        if too_many and _TOP_TOKENS in (body.get("top_logprobs"), body.get("logprobs")):
            self._top = _FEWER_TOP_TOKENS
            return True
        return False

    def _leave_out(self, fault: Fault, request: Request, path: str, body: dict[str, Any]) -> bool:
        spec = self._model.spec
        fields = {setting: self._field(setting, path) for setting in _NAMED}
        if "max_tokens" in body:  # another call may have renamed it meanwhile
            fields["max_tokens"] = "max_tokens"
        blamed = str(fault.error.get("param"))
        sent = [setting for setting, field in fields.items() if field in body]
        named = [s for s in sent if fields[s] == blamed] or [
            s for s in sent if re.search(_NAMED[s], fault.text)
        ]
        if not named:
            return False
        setting, field = named[0], fields[named[0]]
        chosen = setting != "seed" and (setting, body[field]) != ("temperature", 1)
        if chosen and blamed_extra(fault, request) and _CLASH.search(fault.text):
            return False  # the study must say which of the two goes
        if field == "max_tokens" and path == CHAT and "max_completion_tokens" in fault.text:
            self._length_field = "max_completion_tokens"
            return True
        if request.kind == "score" and setting == "max_tokens":
            return False
        if setting == "max_tokens" and request.cap:
            raise limit_refused(spec, fault)
        if setting != "stop":
            self._refuse_if_essential(request, setting, f"does not take {setting} {body[field]} ({fault})")
        self._rejected.add(_mark(setting, body[field]))
        # Replies are cut at a stop text after they arrive, so nothing is lost without it.
        if request.kind == "generate" and setting != "stop" and not request.any_temperature:
            self._warn(f"{spec} rejected `{setting}`. It is left out, and its own default holds.")
        return True

    def _settings(self, request: Request, path: str) -> dict[str, Any]:
        if request.kind == "score":
            return {"temperature": 1.0, "max_tokens": 1}  # some servers scale probabilities by temperature
        temperature, hottest = request.temperature, self._service.hottest
        if temperature is not None and hottest is not None and temperature > hottest:
            self._refuse_if_essential(request, "temperature", f"takes no temperature above {hottest:g}")
            self._warn(
                f"{self._model.spec} takes no temperature above {hottest:g}, so it is lowered to that."
            )
            temperature = hottest
        settings = {
            "temperature": temperature,
            "max_tokens": request.max_tokens
            or min(filter(None, (request.cap, _TEXT_REPLY * (path == COMPLETIONS))), default=None),
            "seed": request.seed if self._service.seed_field else None,
            "stop": list(request.stop) or None,
        }
        unknown = ("seed", "stop") if path == RESPONSES else ()
        return {name: value for name, value in settings.items() if value is not None and name not in unknown}

    def _field(self, setting: str, path: str) -> str:
        if setting == "max_tokens" and path == CHAT:
            return self._length_field
        return self._service.seed_field or setting if setting == "seed" else setting

    def _refuse_if_essential(self, request: Request, setting: str, problem: str) -> None:
        if request.kind == "generate":
            refuse_factor(self._model.spec, setting, request.essential, problem)


def blamed_extra(fault: Fault, request: Request) -> str | None:
    """The field of `extra` that an error names."""
    return next((name for name in request.extra if re.search(rf"\b{re.escape(name)}\b", fault.text)), None)


def _mark(setting: str, value: object) -> tuple[str, object]:
    """Name a setting with its value, since a model may refuse one value and take another."""
    return setting, value if setting in ("temperature", "max_tokens") else None
