"""Parting hidden reasoning from the visible reply."""

import re

_NAMES = (
    r"(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratch_?pad|inner_monologue)"
)
# gpt-oss names its channels. A server that drops special tokens leaves the bare names, run into the text.
_CHANNEL = r"(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>{}[^\n]{{0,60}}?<\|message\|>"
_TAG = re.compile(
    rf"(?P<open><{_NAMES}(?: [^<>\n]{{0,80}})?>|\[think\]|◁think▷|<\|begin_of_thought\|>|<\|start_thinking\|>"
    rf"|{_CHANNEL.format('(?:analysis|commentary)')}|<\|channel>(?:thought)?|<unused94>|<\|inner_prefix\|>"
    r"|(?-i:\A\s*(?:assistant)?analysis(?=[A-Z\d\"(])|assistant(?:analysis|commentary)|\A\s*thought\n))"
    rf"|</{_NAMES} ?>|\[/think\]|◁/think▷|<\|end_of_thought\|>|<\|end_thinking\|>"
    rf"|{_CHANNEL.format('final')}|<channel\|>|<unused95>|<\|inner_suffix\|>|\[BEGIN FINAL RESPONSE\]"
    r"|(?-i:assistantfinal|\Afinal(?=[A-Z\d]))",
    re.IGNORECASE,
)
_KIND = re.compile(r"think|reasoning|reflection|scratch|monologue|(?<=[</_:])thought(?!\n)|(?<=[</])analysis")
_ENDING = re.compile(r"(?:<\|return\|>|\[END FINAL RESPONSE\]|<turn\|>)\s*\Z")


def opened_by(prompt: str) -> str:
    """The tag at the end of a rendered prompt that leaves the reply inside its reasoning, or nothing."""
    tail = prompt[-120:].rstrip()
    return next((tag[0] for tag in _TAG.finditer(tail) if tag["open"] and tag.end() == len(tail)), "")


def begins_in_reasoning(text: str) -> bool:
    """Whether a reply closes reasoning that it did not open, as after a template that opens it."""
    first = _TAG.search(text)
    return first is not None and not first["open"] and bool(text[: first.start()].strip())


def split_reasoning(text: str) -> tuple[str, str]:
    """The visible reply and its hidden reasoning, both stripped.

    A closing tag that nothing opened hides all before it. A tag that is never closed hides all after it.
    """
    visible: list[str] = []
    hidden: list[str] = []
    inside = None
    position, text = 0, _ENDING.sub("", text)
    for tag in _TAG.finditer(text):
        kind = _KIND.findall(tag[0].lower())[-1:]  # empty for a channel
        before = text[position : tag.start()]
        if inside is not None:
            if tag["open"] or kind != inside:
                continue
            hidden.append(before)
            inside = None
        elif tag["open"]:
            visible.append(before)
            inside = kind
        else:
            hidden += [*visible, before]
            visible.clear()
        position = tag.end()
    (visible if inside is None else hidden).append(text[position:])
    return _joined(visible), _joined(hidden)


def _joined(parts: list[str]) -> str:
    return "\n".join(part.strip() for part in parts if part.strip())
