"""Tells what a service's error means. Services disagree on statuses, so the words count too."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime
from typing import Any

from aschlab.core.errors import InputError, Outage
from aschlab.models.backend import (
    Allowance,
    LimitRefused,
    Overflow,
    Prompt,
    Rejected,
    Reply,
    Request,
    Transient,
)
from aschlab.models.catalog import SIGNS, Cause
from aschlab.models.providers.rate_headers import seconds_in

_SAID_WAIT = re.compile(
    r"(?:(?:retry|try again) in |retryDelay\W+)((?:\d+(?:\.\d+)? ?(?:ms|s|[mh](?![a-z])))+)"
)
_MASKED_KEY = re.compile(r"[\w-]+\*{3,}[\w-]*|\bsk-[\w-]{16,}|(?<=//)[^/\s@]+(?=@)")
_LONGEST_MESSAGE = 400
_SHORTEST_QUOTE = 20
_AFTER_THE_WORK = (200, 408, 504, 524)  # a reply that broke off, or a proxy that gave up waiting for one


@dataclass(eq=False)
class Fault(Exception):
    """An error that a service sent. `text` is its whole body, with secrets removed."""

    status: int  # 0 where it did not come over HTTP
    text: str
    retry_after: float = 0.0
    allowances: dict[str, Allowance] = field(default_factory=dict)

    @property
    def cause(self) -> Cause:
        # A service that names a wait in a header has a passing limit, as one that names it in words does.
        text = self.text + " retry in 1s" * bool(self.retry_after)
        found = (one for one in SIGNS if self.status in one.statuses and re.search(one.words, text, re.I))
        return next((sign.cause for sign in found), "rejected")

    @property
    def wait(self) -> float:
        if not self.retry_after and (said := _SAID_WAIT.findall(self.text.replace("Try", "try"))):
            return max(map(seconds_in, said))
        return self.retry_after

    @property
    def error(self) -> dict[str, Any]:
        try:
            return error_in(json.loads(self.text))
        except ValueError:
            return {}

    def without(self, prompt: Prompt) -> "Fault":
        """Remove the prompt from the error's text, or its words could be taken for the service's."""
        text = self.text
        for said in [prompt] if isinstance(prompt, str) else [message["content"] for message in prompt]:
            if len(said) >= _SHORTEST_QUOTE:
                for quoted in (said, json.dumps(said)[1:-1], json.dumps(said, ensure_ascii=False)[1:-1]):
                    text = text.replace(quoted, "...")
        return replace(self, text=text)

    def __str__(self) -> str:
        error = self.error
        # OpenRouter's own message only says that the provider's is in the metadata.
        said = self.text if "metadata" in error else str(error.get("message") or self.text)
        said = " ".join(_MASKED_KEY.sub("[secret]", said).split())[:_LONGEST_MESSAGE]
        return f'HTTP {self.status}, "{said}"' if self.status >= 200 else f'"{said}"'


def refuse_if_unable(spec: str, fault: Fault, request: Request) -> None:
    """Raise `InputError` if the service says that the model takes no tools or no pictures."""

    def denies(what: str) -> bool:
        before = rf"(not|n't|no endpoints).{{0,30}}support.{{0,20}}({what})"
        return bool(re.search(rf"{before}|({what}).{{0,40}}(not|only|un) ?support", fault.text, re.I))

    if request.pictures and denies("image|vision|multimodal"):
        raise InputError(f"{spec} cannot see pictures ({fault}). Use a model that can.")
    if request.tools and (denies("tool|function") or re.search(r"--jinja|enable-auto-tool", fault.text)):
        raise InputError(f"{spec} cannot call functions ({fault}). Actions also work with `read: text`.")


def outcome(fault: Fault, spec: str, sent: dict[str, Any], key_advice: str) -> Reply:
    """The reply that a fault stands for. Most stand for none, and raise what the gateway should do."""
    match fault.cause:
        case "filtered":
            return Reply(finish="filtered", sent=sent)
        case "cut":
            return Reply(finish="length", sent=sent)
        case "crowded":
            raise Transient(
                f"Its last error was {fault}.", "crowded", fault.wait, allowances=fault.allowances
            )
        case "passing":
            worked_on = fault.status in _AFTER_THE_WORK
            raise Transient(f"Its last error was {fault}.", "fault", fault.wait, worked_on=worked_on)
        case "overflow":
            raise Overflow(f"The prompt does not fit the context of {spec} ({fault}).")
        case "quota":
            raise Outage(f"The quota or credit for {spec} is spent ({fault}).")
        case "key":
            raise InputError(f"{spec} did not accept the key ({fault}). {key_advice}")
        case "address":
            raise InputError(f"The server of {spec} has no such path ({fault}). Does the address lack /v1?")
        case "responses":
            raise InputError(
                f"{spec} is served only by the Responses API ({fault}). Name it as "
                f"langchain:openai:{spec.partition(':')[2]}."
            )
        case "missing":
            raise InputError(
                f"The model {spec} was not found ({fault}). Check its name, and that any address ends as "
                "the server expects, usually in /v1."
            )
    raise Rejected(f"{spec} rejected a request ({fault}).")


def limit_refused(spec: str, why: object) -> LimitRefused:
    return LimitRefused(
        f"--max-cost needs a limit on each reply, and {spec} did not take it ({why}). Give the model a "
        "`max_tokens` that it takes, or use --max-calls."
    )


def error_in(body: Any) -> dict[str, Any]:
    """The error's fields, wherever this service puts them."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {}
    error = body.get("error") or body
    return error if isinstance(error, dict) else {"message": error}


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds to wait that a response asks for, in any of its three forms."""
    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", value):
            return float(value) / scale
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return 0.0


def redact(text: str, secrets: Iterable[str], shortest: int = 4) -> str:
    """Remove secrets from a text. One under `shortest` characters is a placeholder, and is kept."""
    for secret in secrets:
        if len(secret) >= shortest:
            text = text.replace(secret, "[secret]").replace(secret.replace("/", "\\/"), "[secret]")
    return text
