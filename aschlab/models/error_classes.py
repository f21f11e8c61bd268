"""Tells what a service's error means. Services disagree on statuses, so the words count too."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from aschlab.core.errors import InputError, Stopped
from aschlab.models.backend import Overflow, Prompt, Reply, Transient

Cause = Literal["quota", "crowded", "passing", "overflow", "filtered", "cut", "key", "missing", "rejected"]

_QUOTA = re.compile(
    r"insufficient[_ ](quota|credit|balance|funds)|credit balance|billing_(hard_limit|not_active)"
    r"|usage limits?\b|spend(ing)? limit|PerDay|limit: 0\b|request too large for .* per min",
    re.I,
)
# Gemini says this of its per-minute limits too, and then names a wait.
_MAYBE_QUOTA = re.compile(r"exceeded your current quota", re.I)
_CAUSES: dict[Cause, str] = {
    "overflow": r"context[_ ]?(length|size|window|overflow)|(prompt|input)( is)? too (long|large)"
    r"|input token count.*exceeds|maximum (prompt|input|model) length|`inputs` tokens|above_max_length",
    "filtered": r"content[_ ](filter(?!_result)|policy|management)|ResponsibleAIPolicy|requires moderation"
    r"|(input|prompt|content|message|request) (was|is|has been) flagged|flagged_input"
    r"|prohibited_content|block_?reason|data_inspection_failed",
    "cut": r"output limit was reached",
    "key": r"(invalid|incorrect|valid|missing)[_ ](x-)?api[_ -]?key"
    r"|api[_ ]key[_ ](not valid|invalid|expired)",
    "missing": r"model_not_found|(invalid|unknown|no such)[_ ]model|not a valid model"
    r"|model\b.{0,100}(not found|does not exist)",
}
_SAID_WAIT = re.compile(r"(?:retry|try again) in (\d+(?:\.\d+)?) ?(ms|s)", re.I)
_MASKED_KEY = re.compile(r"[\w-]+\*{3,}[\w-]*|\bsk-[\w-]{16,}|(?<=//)[^/\s@]+(?=@)")
_LONGEST_MESSAGE = 400
_SHORTEST_QUOTE = 20


@dataclass(eq=False)
class Fault(Exception):
    """An error that a service sent. `text` is its whole body, with secrets removed."""

    status: int  # 0 where it did not come over HTTP
    text: str
    retry_after: float = 0.0

    @property
    def cause(self) -> Cause:
        status, text = self.status, self.text
        if status == 402 or (status < 500 and _QUOTA.search(text)):
            return "quota"
        if _MAYBE_QUOTA.search(text) and not self.wait:
            return "quota"
        if status in (429, 503, 529):
            return "crowded"
        if (status >= 500 and status != 501) or status in (408, 409, 425):
            return "passing"
        if status in (401, 413):
            return "key" if status == 401 else "overflow"
        for cause, pattern in _CAUSES.items():
            if re.search(pattern, text, re.I):
                return cause
        if status == 403:
            return "key"
        return "missing" if status in (404, 405, 410) else "passing" if 200 <= status < 300 else "rejected"

    @property
    def wait(self) -> float:
        if not self.retry_after and (said := _SAID_WAIT.search(self.text)):
            return float(said[1]) / (1000 if said[2] == "ms" else 1)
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
        return Fault(self.status, text, self.retry_after)

    def __str__(self) -> str:
        error = self.error
        # OpenRouter's own message only says that the provider's is in the metadata.
        said = self.text if "metadata" in error else str(error.get("message") or self.text)
        said = " ".join(_MASKED_KEY.sub("[secret]", said).split())[:_LONGEST_MESSAGE]
        return f'HTTP {self.status}, "{said}"' if self.status >= 200 else f'"{said}"'


def outcome(fault: Fault, spec: str, sent: dict[str, Any], key_advice: str) -> Reply:
    """The reply that a fault stands for. Most stand for none, and raise what the gateway should do."""
    match fault.cause:
        case "filtered":
            return Reply(finish="filtered", sent=sent)
        case "cut":
            return Reply(finish="length", sent=sent)
        case "crowded":
            raise Transient(f"Its last error was {fault}.", "crowded", fault.wait)
        case "passing":
            raise Transient(f"Its last error was {fault}.", "fault", fault.wait)
        case "overflow":
            raise Overflow(f"The prompt does not fit the context of {spec} ({fault}).")
        case "quota":
            raise Stopped(f"The quota or credit for {spec} is spent ({fault}).")
        case "key":
            raise InputError(f"{spec} did not accept the key ({fault}). {key_advice}")
        case "missing":
            raise InputError(
                f"The model {spec} was not found ({fault}). Check its name, and that any address ends as "
                "the server expects, usually in /v1."
            )
    raise InputError(f"{spec} rejected a request ({fault}).")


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
