"""A model behind an endpoint that speaks OpenAI's protocol or Anthropic's."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aschlab.core.errors import InputError, TrialError
from aschlab.models.backend import Allowance, ModelInfo, Need, Reply, Request, Scoring, Transient
from aschlab.models.backends.endpoints.batch_api import AnthropicBatches, OpenAIBatches
from aschlab.models.backends.endpoints.connection import Connection
from aschlab.models.backends.endpoints.dialect import Dialect, blamed_extra
from aschlab.models.backends.endpoints.replies import billed, read_reply
from aschlab.models.backends.endpoints.scoring import begin_differently
from aschlab.models.catalog import PROVIDERS
from aschlab.models.keys import Access, check_key, find_access
from aschlab.models.providers.error_classes import Fault, outcome
from aschlab.models.spec import ModelSpec

_REJECTIONS_IN_A_ROW = 3  # from then on, the trouble is not with single prompts


class EndpointBackend:
    """Calls an endpoint. It reads .env, so build it off the event loop."""

    def __init__(self, model: ModelSpec, warn: Callable[[str], None]) -> None:
        self._model = model
        self._warn = warn
        self._access = access = find_access(model.service, model.base_url, model.api_key_env)
        check_key(model.spec, access, bool(model.api_key_env), warn)
        self.dialect = Dialect(model, warn)
        own_settings = model.service == "openai" and access.trusted
        self.connection = Connection(access, own_settings, self.dialect.speaks_messages)
        self.batches = (AnthropicBatches if self.dialect.speaks_messages else OpenAIBatches)(self.connection)
        self._rejections = _REJECTIONS_IN_A_ROW

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        return ModelInfo()

    def scorings(self, completion: bool) -> tuple[Scoring, ...]:
        if not PROVIDERS[self._model.service].logprobs:
            return ()
        return ("echo", "first_token") if completion and self.dialect.takes_text else ("first_token",)

    async def answer(self, request: Request) -> Reply:
        while True:
            path, body = self.write(request)
            given = await self.connection.post(*self.dialect.on_the_wire(request, path, body))
            if reply := self.read(request, path, body, *given):
                return reply

    def write(self, request: Request) -> tuple[str, dict[str, Any]]:
        """The request's path and body."""
        if request.scoring == "first_token" and not begin_differently(request.options):
            raise TrialError(
                f"{self._model.spec} gives probabilities for the first token only, and the options "
                f"{[option.strip() for option in request.options]} do not begin differently. "
                "Use `show: letters` or `read: text`, or reword them.",
                "unscored",
            )
        return self.dialect.write(request)

    def read(
        self,
        request: Request,
        path: str,
        body: dict[str, Any],
        given: dict[str, Any] | Fault,
        allowances: dict[str, Allowance] | None = None,
    ) -> Reply | None:
        """The reply in what the service gave. None if the request must be written and sent again."""
        if isinstance(given, dict):
            try:
                reply = read_reply(given, request, body)
            except Fault as error:
                given = error
            else:
                self._rejections = 0
                self.dialect.answered(request, path)
                return replace(reply, allowances=allowances) if allowances else reply
        fault = given.without(request.prompt)
        if fault.status == 200 and fault.cause == "passing":
            with suppress(ValueError):
                if isinstance(data := json.loads(given.text), dict) and "error" not in data:
                    paid = billed(Reply(allowances=fault.allowances), data, request, body)
                    raise Transient("Its last reply held no answer.", "empty", reply=paid)
        adapted = self.dialect.adapt(fault, request, path, body)
        if not adapted or (request.scoring == "echo" and not self.dialect.takes_text):
            return self._outcome(fault, request, body, no_echo=adapted)
        return None

    async def close(self) -> None:
        await self.connection.close()

    def _outcome(self, fault: Fault, request: Request, body: dict[str, Any], no_echo: bool) -> Reply:
        spec = self._model.spec
        rejected = fault.cause == "rejected"
        if rejected and (named := blamed_extra(fault, request)):
            raise InputError(f"{spec} rejected `{named}` ({fault}). Change it under the model's `extra`.")
        if rejected and fault.status == 404 and not request.probe:
            raise InputError(f"No provider of {spec} takes all the settings that the study needs ({fault}).")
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


def _key_advice(access: Access) -> str:
    if access.key:
        return f"Check {access.key_variable}."
    if access.key_variable:
        return f"Set {access.key_variable} in the environment or in a .env file."
    return f"None was sent to {access.place}. Name the variable that holds it in the model's `api_key_env`."
