"""AutoGen's model client, over the one gateway."""

import logging
from collections import Counter
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NoReturn

from autogen_agentchat.messages import TextMessage
from autogen_core.models import (
    AssistantMessage,
    ChatCompletionClient,
    CreateResult,
    FinishReasons,
    LLMMessage,
    ModelInfo,
    RequestUsage,
    SystemMessage,
)

from aschlab.agents.turn import Turn
from aschlab.core.chance import fingerprint, seed_from
from aschlab.core.errors import InputError, Mistake, Stopped, StudyError, TrialError, suggest
from aschlab.core.questions import Question
from aschlab.core.reading import split_reasoning
from aschlab.models.backend import CHARACTERS_PER_TOKEN, Message, Reply

MOST_CALLS = 500  # for one answer; a team with no end would never get through the dry run

_SOURCES = {"system": "seat_profile", "user": "user", "assistant": "this_seat"}
_ROLES: dict[str, Any] = {source: role for role, source in _SOURCES.items()}
_FINISHES: dict[str, FinishReasons] = {"stop": "stop", "length": "length", "filtered": "content_filter"}

_current: ContextVar["SharedCalls | None"] = ContextVar("calls", default=None)


class SharedCalls:
    """The calls and failures that all clients of an agent or team share during one answer."""

    def __init__(self, turn: Turn, names: Mapping[str, str] | None = None) -> None:
        self.turn = turn
        self.names = names or {}  # AutoGen's name for a speaker -> the name that models see
        self.replies: list[Reply] = []
        self.asked: Counter[str] = Counter()
        self._failure: Exception | None = None

    def refuse(self, problem: str, advice: str = "") -> NoReturn:
        with self.watching():
            raise StudyError(Mistake(problem, ("seats", self.turn.seat["group"], "autogen"), advice))

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Remember a failure of ours, since a team turns it into text and an agent may swallow it."""
        if self._failure:
            raise self._failure
        try:
            yield
        except Exception as error:
            self._failure = self._failure or error
            raise

    @contextmanager
    def running(self) -> Iterator[None]:
        """Wrap AutoGen's work: raise our failures as they are, and any other as the study's mistake."""
        token = _current.set(self)
        try:
            yield
        except (InputError, Stopped, TrialError) as error:
            self._failure = self._failure or error
        except Exception as error:
            words = str(error).partition("\nTraceback")[0]
            wrapped = isinstance(error, RuntimeError) and words != str(error)
            self.refuse(f"The agent failed: {words if wrapped else f'{type(error).__name__}: {words}'}")
        finally:
            _current.reset(token)
        if self._failure:
            raise self._failure


class GatewayClient(ChatCompletionClient):
    """Sends AutoGen's calls to the gateway, labeled `module`. `question` lets `random` answer legally."""

    def __init__(self, calls: SharedCalls, model: str | None, module: str, question: Question | None) -> None:
        self._calls, self._model, self._module, self._question = calls, model, module, question

    def __deepcopy__(self, _memo: Any) -> "GatewayClient":
        return self

    async def create(
        self,
        messages: Sequence[LLMMessage],
        *,
        tools: Sequence[Any] = (),
        tool_choice: Any = "auto",
        json_output: Any = None,
        extra_create_args: Mapping[str, Any] | None = None,
        cancellation_token: Any = None,
    ) -> CreateResult:
        calls = self._calls
        if tools and tool_choice != "none":
            calls.refuse("The agent has tools or handoffs, which a seat cannot use.", "Leave them out.")
        if json_output:
            calls.refuse("The agent asks for JSON output.", "Leave that out: the study reads the reply.")
        if extra_create_args:
            calls.refuse(f"The agent sets {', '.join(extra_create_args)}.", "Set it under `models`.")
        with calls.watching():
            reply = await self._generate(merged(map(self._plain, messages)))
        calls.replies.append(reply)
        return CreateResult(
            content=split_reasoning(reply.text)[0],
            finish_reason=_FINISHES[reply.finish],
            usage=_usage([reply]),
            cached=False,
        )

    async def _generate(self, chat: list[Message]) -> Reply:
        calls, turn = self._calls, self._calls.turn
        if self._model is None:
            calls.refuse("The agent calls a model, but the seat has none.", "Give the seat a `model`.")
        if self._model not in turn.models:
            calls.refuse(f"No model is named '{self._model}'.", suggest(self._model, turn.models))
        if calls.asked.total() >= MOST_CALLS:
            calls.refuse(f"One answer took over {MOST_CALLS} calls.", "Give the team `max_turns`.")
        # An agent may make its calls side by side, so they are told apart by prompt and not by order.
        mark = fingerprint(self._module, chat)
        calls.asked[mark] += 1
        caller = turn.caller.at(module=self._module)
        caller = replace(caller, seed=seed_from(caller.seed, mark, calls.asked[mark]))
        return await caller.generate(turn.models[self._model], chat, question=self._question)

    def _plain(self, message: LLMMessage) -> Message:
        if not isinstance(message.content, str):
            self._calls.refuse("The agent sent an image or a tool's result.", "A seat sends text only.")
        if isinstance(message, SystemMessage | AssistantMessage):
            own = isinstance(message, AssistantMessage)
            return Message(role="assistant" if own else "system", content=message.content)
        source: str = getattr(message, "source", "user")
        if source in _ROLES:
            return Message(role=_ROLES[source], content=message.content)
        name = self._calls.names.get(source, source)
        heard = self._calls.turn.prompts.render("heard", name=name, text=message.content)
        return Message(role="user", content=heard)

    async def create_stream(
        self, messages: Sequence[LLMMessage], **settings: Any
    ) -> AsyncGenerator[str | CreateResult, None]:
        result = await self.create(messages, **settings)
        yield str(result.content)
        yield result

    async def close(self) -> None:
        """Do nothing: the gateway outlives its clients."""

    def actual_usage(self) -> RequestUsage:
        return _usage(self._calls.replies)

    total_usage = actual_usage

    def count_tokens(self, messages: Sequence[LLMMessage], *, tools: Sequence[Any] = ()) -> int:
        return sum(len(str(message.content)) for message in messages) // CHARACTERS_PER_TOKEN

    def remaining_tokens(self, messages: Sequence[LLMMessage], *, tools: Sequence[Any] = ()) -> int:
        self._calls.refuse("The size of the model's context is not known.", "Give the agent a token_limit.")

    @property
    def model_info(self) -> ModelInfo:
        # Tools are let in here so that `create` can refuse them in plain words.
        return ModelInfo(
            vision=False, function_calling=True, json_output=False, structured_output=False, family="unknown"
        )

    @property
    def capabilities(self) -> Any:
        return self.model_info


def as_task(chat: Iterable[Message]) -> list[TextMessage]:
    """A chat as AutoGen's messages. The client gives them their roles back by their source."""
    return [TextMessage(source=_SOURCES[message["role"]], content=message["content"]) for message in chat]


def merged(messages: Iterable[Message]) -> list[Message]:
    """One system message and then alternating roles, as many chat templates demand."""
    chat: list[Message] = []
    for message in sorted(messages, key=lambda message: message["role"] != "system"):
        if chat and chat[-1]["role"] == message["role"]:
            chat[-1] = Message(role=message["role"], content=f"{chat[-1]['content']}\n{message['content']}")
        elif message["content"].strip():
            chat.append(message)
    return chat


def _usage(replies: Sequence[Reply]) -> RequestUsage:
    read, written = (one.input_tokens or 0 for one in replies), (one.output_tokens or 0 for one in replies)
    return RequestUsage(sum(read), sum(written))


def _is_not_ours(record: logging.LogRecord) -> bool:
    """Filter AutoGen's log: in a seat, its errors are raised anyway and its warnings become the run's."""
    calls = _current.get()
    if calls and record.levelno == logging.WARNING:
        calls.turn.caller.gateway.warn(f"AutoGen: {record.getMessage()}")
    return calls is None


for _logger in ("autogen_core", "autogen_core.events", "autogen_agentchat", "autogen_agentchat.events"):
    logging.getLogger(_logger).addFilter(_is_not_ours)
