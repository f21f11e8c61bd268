"""What the gateway asks of a backend, and what comes back."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, NotRequired, Protocol, runtime_checkable

from typing_extensions import TypedDict

from aschlab.core.errors import InputError, Stopped, TrialError
from aschlab.core.pictures import Picture
from aschlab.core.questions import Question

CHARACTERS_PER_TOKEN = 4  # for estimates that need no tokenizer

Kind = Literal["generate", "score", "embed"]
Scoring = Literal["exact", "echo", "first_token"]


class Tool(TypedDict):
    """A function that a model may call, as it is described to the model."""

    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema


class ToolCall(TypedDict):
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, which may be broken


class Message(TypedDict):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: NotRequired[list[ToolCall]]  # of the assistant
    whole: NotRequired[dict[str, Any]]  # with `calls`: see `Reply.whole`
    call: NotRequired[ToolCall]  # the one that a tool's message answers
    failed: NotRequired[bool]  # its content is that call's error


Prompt = str | list[Message]
"""Text is continued verbatim; messages go through the model's chat template."""


class Marks(NamedTuple):
    """Where a chat is cut into blocks for a service's cache, in characters from the start of its contents."""

    cuts: tuple[int, ...] = ()
    cached: tuple[int, ...] = ()  # the cuts that get a marker
    marker: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Request:
    kind: Kind
    prompt: Prompt = ""
    options: tuple[str, ...] = ()  # score: each is appended verbatim, so a leading space is the caller's
    texts: tuple[str, ...] = ()  # embed
    temperature: float | None = None
    max_tokens: int | None = None
    stop: tuple[str, ...] = ()
    seed: int = 0
    question: Question | None = None  # lets `random` answer legally; never sent
    schema: dict[str, Any] | None = None  # generate: the JSON schema that the reply is held to
    scoring: Scoring | None = None  # score: the method that the gateway settled on
    thinking: bool | None = None  # for the chat template of an embedded model
    probe: bool = False  # score: made before the run, to see whether that method works
    extra: dict[str, Any] = field(default_factory=dict)  # further fields for an endpoint
    essential: frozenset[str] = frozenset()  # settings that must not be adapted away
    room: int | None = None  # generate: takes the place of `max_tokens` once reasoning has used that up
    any_temperature: bool = False  # a reader's call, which the model's own temperature will do for
    cap: int | None = None  # generate: the longest reply that --max-cost allows for. It must be sent
    seams: Mapping[str, int] = field(default_factory=dict)  # named ends of prefixes that may come again
    marks: Marks | None = None
    tools: tuple[Tool, ...] = ()
    may_call: bool = True  # otherwise the tools are described, since the chat holds calls, and are closed
    pictures: Mapping[str, Picture] = field(default_factory=dict)  # those whose marks the prompt holds
    picture_tokens: int = 0  # an estimate for all of them

    def beside_contents(self) -> int:
        """How many bytes of tools and of earlier calls the model reads as well."""
        chat = [] if isinstance(self.prompt, str) else self.prompt
        parts = [*self.tools, *(one.get("whole") or one["calls"] for one in chat if "calls" in one)]
        return len(json.dumps(parts)) if parts else 0

    def tokens_beside_contents(self) -> int:
        """An estimate for its tools, earlier calls and pictures."""
        return self.beside_contents() // CHARACTERS_PER_TOKEN + self.picture_tokens

    def contents(self) -> list[str]:
        """The texts that the model is given to read."""
        prompt = self.prompt
        return [prompt, *self.texts] if isinstance(prompt, str) else [one["content"] for one in prompt]

    def response_format(self) -> dict[str, Any]:
        """The field of OpenAI's protocol that holds a reply to the schema, if there is one."""
        held = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": True, "schema": self.schema},
        }
        return {"response_format": held} if self.schema else {}


class Allowance(NamedTuple):
    """What a service says is left of one rate limit."""

    remaining: float
    reset: float  # seconds until it is whole again
    limit: float = 0.0


@dataclass(frozen=True)
class Reply:
    text: str = ""  # as the model wrote it, think tags included
    reasoning: str = ""  # hidden reasoning that the service gave apart from the text
    finish: Literal["stop", "length", "filtered"] = "stop"
    # score: the raw log probability of each option, None where the model did not give it. Where one
    # option's tokens begin another's (1 and 10), the longer one's share is taken out of the shorter.
    logprobs: list[float | None] = field(default_factory=list)
    vectors: list[list[float]] = field(default_factory=list)  # embed: unit length
    sent: dict[str, Any] = field(default_factory=dict)  # the request as it really went; never a key
    served_by: str = ""  # the model version that the service reports
    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int = 0  # of the output, where the service says so
    cached_tokens: int | None = None
    cache_writes: tuple[int, int] = (0, 0)  # input tokens written to the cache: for minutes, for an hour
    tier: str = ""  # the service tier that the service says it used
    cost: float | None = None  # US dollars, where the service states it
    allowances: dict[str, Allowance] = field(default_factory=dict)
    calls: list[ToolCall] = field(default_factory=list)
    # With `calls`: the message as the service wrote it, under the name of its protocol. It goes back
    # unchanged, since it may hold signed reasoning.
    whole: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Need:
    """One way in which a study will use a model."""

    kind: Kind
    completion: bool = False  # the prompt is text, not messages


@dataclass(frozen=True)
class ModelInfo:
    """What a model turned out to be. A run records it and keeps to it when it resumes."""

    revision: str | None = None
    chat_scoring: Scoring | None = None
    completion_scoring: Scoring | None = None


class Overflow(TrialError):
    """The prompt does not fit the model's context."""

    cause = "overflow"


class Rejected(InputError):
    """A request was rejected for no known reason, by a model that has answered nothing lately."""


class LimitRefused(InputError):
    """The model does not take the limit on its reply that --max-cost depends on."""


class Postponed(Stopped):
    """A trial has to wait for a call, and is played again from its journal after the others."""


class Queued(Postponed):
    """The call waits for its batch."""


class CutByCap(Postponed):
    """A reply ran into the limit that --max-cost set, so its trial is left for a later command."""


FaultKind = Literal["fault", "crowded", "unreachable", "timeout", "empty", "rejected"]


class Transient(Exception):
    """A call failed in a way that may pass, so the gateway tries it again.

    Of the kind `empty`, `reply` has what the service billed, and `blank` says that it held a message.
    With `worked_on`, no reply arrived, but the service may have made one and bill it.
    """

    def __init__(
        self,
        problem: str,
        kind: FaultKind = "fault",
        retry_after: float = 0.0,
        *,
        reply: Reply | None = None,
        blank: bool = False,
        worked_on: bool = False,
        allowances: dict[str, Allowance] | None = None,
    ) -> None:
        super().__init__(problem)
        self.kind = kind
        self.retry_after = retry_after
        self.reply, self.blank = reply, blank
        self.worked_on = worked_on or kind in ("timeout", "empty")
        self.allowances = allowances or (reply.allowances if reply else {})


@runtime_checkable
class Probed(Protocol):
    """A backend that cannot know how it scores until it is tried."""

    def scorings(self, completion: bool) -> tuple[Scoring, ...]:
        """The methods to try, best first. One that does not work gives a reply with empty `logprobs`."""


class Backend(Protocol):
    """Serves one model. Neither method may block the event loop."""

    async def prepare(self, needs: frozenset[Need]) -> ModelInfo:
        """Download and load what the needs call for. Raises `InputError` if this model cannot serve."""

    async def answer(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...


def alternating(messages: list[Message]) -> list[Message]:
    """The same words with no system message, and with no two plain turns of one role in a row."""
    turns: list[Message] = []
    for message in messages:
        turn = message | {"role": "user"} if message["role"] == "system" else message.copy()
        if turns and turns[-1]["role"] == turn["role"] != "tool" and "calls" not in turns[-1]:
            turn["content"] = f"{turns.pop()['content']}\n\n{turn['content']}"
        turns.append(turn)
    return turns
