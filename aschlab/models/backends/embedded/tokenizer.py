"""Prompts and options as tokens, and tokens as text."""

import json
import logging
from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property, partial
from typing import Any, NoReturn, Protocol

from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from aschlab.core.errors import InputError
from aschlab.core.reading.reasoning import opened_by
from aschlab.models.backend import Message, Prompt, Request, Tool, alternating
from aschlab.models.backends.embedded.files import ModelFiles
from aschlab.models.backends.embedded.tool_calls import CALL_CLOSES, CALL_OPENS, as_written

Tokens = tuple[int, ...]
log = logging.getLogger(__name__)

# Some templates print today's date. A fixed one keeps a study's prompts the same from day to day.
TEMPLATE_DATE = date(2025, 1, 1)

_HELLO = [Message(role="user", content="Hello")]

# Tokens around hidden reasoning, which decoding drops where a tokenizer lists them as special
_OPENERS = ("<think>", "[THINK]", "<|channel>", "<|channel|>", "<seed:think>")
_MARKERS = (
    *_OPENERS,
    "</think>",
    "[/THINK]",
    "<channel|>",
    "<|message|>",
    "</seed:think>",
    CALL_OPENS,
    CALL_CLOSES,
)


class Encode(Protocol):
    def __call__(self, text: str, *, add_special_tokens: bool) -> list[int]: ...


def frame(encode: Encode) -> tuple[list[int], list[int]]:
    """The special tokens that a tokenizer puts before and after a text."""
    bare, framed = encode("a", add_special_tokens=False), encode("a", add_special_tokens=True)
    start = framed.index(bare[0])
    return framed[:start], framed[start + len(bare) :]


def shared_length(*sequences: Sequence[int]) -> int:
    """How many tokens all the sequences begin with."""
    columns = enumerate(zip(*sequences, strict=False))
    return next((n for n, column in columns if len(set(column)) > 1), min(map(len, sequences)))


class Text:
    """A causal model's tokenizer and chat template."""

    def __init__(self, files: ModelFiles, encode: Encode, decode: Callable[[list[int]], str]) -> None:
        self.spec = files.spec
        self._files, self._encode, self._decode = files, encode, decode
        self._opening = frame(encode)[0]
        self._warned = False
        named = files.read("special_tokens_map.json") | files.read("tokenizer_config.json")
        self._special = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in named.items()
            if name.endswith("_token") and isinstance(token, str | dict)
        }
        end = encode(self._special.get("eos_token", ""), add_special_tokens=False)
        self.ends = files.end_tokens() | set(end if len(end) == 1 else ())
        start = files.config.get("bos_token_id")
        self._start = min(self.ends, default=0) if start is None else start
        single = [(row[0], one) for one in _MARKERS if len(row := encode(one, add_special_tokens=False)) == 1]
        unknown = encode("<no such token>", add_special_tokens=False)
        self._markers = {token: one for token, one in single if token not in unknown}
        self.openers = {token for token, one in self._markers.items() if one in _OPENERS}

    def thinks(self, thinking: bool | None) -> bool:
        """Whether the chat template leaves the reply inside hidden reasoning."""
        return bool(opened_by(self._render(_HELLO, thinking)))

    @cached_property
    def has_switch(self) -> bool:
        """Whether the chat template reads `enable_thinking`."""
        return self._render(_HELLO, True) != self._render(_HELLO, False)

    def tokens_of(self, request: Request, thinking: bool | None) -> tuple[str, list[Tokens]]:
        """`tokens` for a request's prompt, options and tools."""
        if request.pictures:
            raise InputError(
                f"{self.spec} cannot see pictures here. Under hf:, SmolVLM and Idefics3 can; serve any "
                "other model that sees behind an OpenAI-compatible endpoint."
            )
        return self.tokens(request.prompt, request.options, thinking, request.tools)

    def tokens(
        self,
        prompt: Prompt,
        endings: Sequence[str] = (),
        thinking: bool | None = None,
        tools: Sequence[Tool] = (),
    ) -> tuple[str, list[Tokens]]:
        """The prompt's text, and the tokens of that text alone and then with each ending.

        Each is tokenized whole, because an ending may merge with the prompt's last token.
        """
        text, opening = (
            (prompt, self._opening)
            if isinstance(prompt, str)
            else (self._render(as_written(prompt), thinking, tools), [])
        )
        rows = [(*opening, *self._encode(text + end, add_special_tokens=False)) for end in ("", *endings)]
        if not shared_length(*rows):  # a first token has nothing to be predicted from
            rows = [(self._start, *row) for row in rows]
        return text, rows

    def continuation(self, prompt: Tokens, written: Sequence[int]) -> str:
        """Decodes after the prompt's last token, since some tokenizers drop a space that comes first."""
        for at, token in enumerate(written):
            if token in self._markers and not self._decode([token]):
                rest = self.continuation((token,), written[at + 1 :])
                return self.continuation(prompt, written[:at]) + self._markers[token] + rest
        return self._decode([prompt[-1], *written]).removeprefix(self._decode([prompt[-1]]))

    def _render(self, messages: list[Message], thinking: bool | None, tools: Sequence[Tool] = ()) -> str:
        names: dict[str, Any] = self._special | ({} if thinking is None else {"enable_thinking": thinking})
        if tools:
            names["tools"] = [{"type": "function", "function": one} for one in tools]
        for attempt in (messages, alternating(messages)):
            try:
                text = self._template.render(messages=attempt, add_generation_prompt=True, **names)
            except TemplateError as error:
                problem = error
                continue
            if tools and (CALL_OPENS not in text or '"arguments"' not in text):
                raise InputError(
                    f"{self.spec}: its chat template does not ask for calls as JSON in {CALL_OPENS} tags. "
                    "Use SmolLM3 or Qwen3, or serve it with llama-server. Actions also take `read: auto`."
                )
            if attempt is not messages and not self._warned:
                self._warned = True
                log.warning(
                    "%s's chat template refused the messages (%s), so system text goes in as the user's "
                    "and turns of one role are joined.",
                    self.spec,
                    problem,
                )
            return text
        raise InputError(f"{self.spec}: its chat template failed ({problem}). Use another model.")

    @cached_property
    def _template(self) -> Template:
        """Set up as transformers does it, which is what templates are written for."""
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        jinja.filters["tojson"] = partial(json.dumps, ensure_ascii=False)
        names = {"raise_exception": _refuse, "strftime_now": TEMPLATE_DATE.strftime}
        source = self._files.chat_template()
        for mark, plain in ((" endgeneration ", " endif "), (" generation ", " if true ")):  # for training
            for opening in ("{%", "{%-"):
                source = source.replace(opening + mark, opening + plain)
        return jinja.from_string(source, {**names, "tools": None, "documents": None})


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
