"""A model behind an OpenAI-compatible endpoint."""

import re
from collections.abc import Callable
from typing import Any

from aschlab.core.errors import InputError, TrialError
from aschlab.models.backend import ModelInfo, Need, Reply, Request, Scoring
from aschlab.models.endpoints.connection import Connection
from aschlab.models.endpoints.dialect import Dialect
from aschlab.models.endpoints.replies import read_reply
from aschlab.models.endpoints.scoring import begin_differently
from aschlab.models.error_classes import Fault, outcome
from aschlab.models.providers import PROVIDERS, Access, find_access
from aschlab.models.spec import ModelSpec

_REJECTIONS_IN_A_ROW = 3  # from then on, the trouble is not with single prompts


class EndpointBackend:
    """Calls an OpenAI-compatible endpoint. It reads .env, so build it off the event loop."""

    def __init__(self, model: ModelSpec, warn: Callable[[str], None]) -> None:
        self._model = model
        self._warn = warn
        self._access = access = find_access(model.service, model.base_url, model.api_key_env)
        _check_key(model, access)
        if access.key and not (access.trusted or access.loopback):
            warn(f"The key in {access.key_variable} is sent to {access.place}, as `api_key_env` says.")
        if model.service == "ollama":
            warn(
                "Ollama may shorten a long prompt without saying so. Set OLLAMA_CONTEXT_LENGTH on its server."
            )
        self._dialect = Dialect(model, warn)
        self._connection = Connection(access, own_settings=model.service == "openai" and access.trusted)
        self._rejections = _REJECTIONS_IN_A_ROW

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        return ModelInfo()

    def scorings(self, completion: bool) -> tuple[Scoring, ...]:
        if not PROVIDERS[self._model.service].logprobs:
            return ()
        return ("echo", "first_token") if completion and self._dialect.takes_text else ("first_token",)

    async def answer(self, request: Request) -> Reply:
        if request.scoring == "first_token" and not begin_differently(request.options):
            raise TrialError(
                f"{self._model.spec} gives probabilities for the first token only, and the options "
                f"{[option.strip() for option in request.options]} do not begin differently. "
                "Use `show: letters` or `read: text`, or reword them.",
                "unscored",
            )
        while True:
            path, body = self._dialect.write(request)
            try:
                reply = read_reply(await self._connection.post(path, body), request, body)
            except Fault as error:
                fault = error.without(request.prompt)
            else:
                self._rejections = 0
                self._dialect.answered(request, path)
                return reply
            adapted = self._dialect.adapt(fault, request, path, body)
            if not adapted or (request.scoring == "echo" and not self._dialect.takes_text):
                return self._outcome(fault, request, body, no_echo=adapted)

    async def close(self) -> None:
        await self._connection.close()

    def _outcome(self, fault: Fault, request: Request, body: dict[str, Any], no_echo: bool) -> Reply:
        spec = self._model.spec
        rejected = fault.cause == "rejected"
        if rejected and (
            named := [field for field in request.extra if re.search(rf"\b{re.escape(field)}\b", fault.text)]
        ):
            raise InputError(f"{spec} rejected `{named[0]}` ({fault}). Change it under the model's `extra`.")
        if request.kind == "score" and (
            no_echo
            or (rejected and request.probe)
            or (
                fault.cause in ("rejected", "key", "passing")
                and re.search(r"logprob|\becho\b", fault.text, re.I)
            )
        ):
            return Reply(sent=body, input_tokens=0, output_tokens=0)  # it cannot score in this way
        if rejected and self._rejections < _REJECTIONS_IN_A_ROW:
            self._rejections += 1
            raise TrialError(f"{spec} rejected this trial's request ({fault}).", "rejected")
        return outcome(fault, spec, body, _key_advice(self._access))


def _check_key(model: ModelSpec, access: Access) -> None:
    variable, key = access.key_variable, access.key
    if variable and not key and (access.official or model.api_key_env):
        raise InputError(f"{model.spec} needs a key. Set {variable} in the environment or in a .env file.")
    if key and not re.fullmatch(r"[!-~]+", key):
        raise InputError(f"{variable} holds a space or a character that no key has. Copy the key again.")


def _key_advice(access: Access) -> str:
    if access.key:
        return f"Check {access.key_variable}."
    if access.key_variable:
        return f"Set {access.key_variable} in the environment or in a .env file."
    return f"None was sent to {access.place}. Name the variable that holds it in the model's `api_key_env`."
