"""A seat's view, written out as a prompt."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from aschlab.agents.turn import Turn
from aschlab.core.events import Event
from aschlab.core.pictures import mark
from aschlab.models.backend import Message, Prompt

_LINE_HEAD = re.compile(r"(?m)^[^\w\n]{0,8}_{0,2}(\w[^:：\n]{0,60})[:：]")


def line(turn: Turn, event: Event) -> str:
    """An event as one of its audience reads it. The marks of its pictures come first."""
    if "images" not in event:
        return _words(turn, event)
    return "\n".join(filter(None, [*map(mark, event["images"]), _words(turn, event)]))


def _words(turn: Turn, event: Event) -> str:
    if event["speaker"] is None:
        return event["text"]
    name, text = turn.names[event["speaker"]], event["text"]
    if text[:8].lstrip("*_[ ").startswith(name[:4]):
        text = re.sub(
            rf"\A(?:[*_[]*{re.escape(name)}[*_\]]*:[*_]*\s*)+(?=\S)", "", text
        )  # or it is there twice
    if speaks_for_another(text, name, turn.names.values()):
        first, *rest = filter(str.strip, text.splitlines())
        text = "\n".join(
            [first, *(turn.prompts.render("heard_further", name=name, text=one) for one in rest)]
        )
    if "heard" in turn.prompts.replaced:
        return turn.prompts.render("heard", name=name, text=text)
    return f"{name}: {text}"  # the default prompt, without a rendering for every event of every view


def speaks_for_another(text: str, speaker: str, names: Iterable[str]) -> bool:
    """Whether a line of a speech begins as another seat's would: "Bob:", "**Bob** (softly):"."""
    heads = {head.casefold() for head in _LINE_HEAD.findall("\n".join(text.splitlines()))}
    others = (name.casefold() for name in names if heads and name != speaker)
    return any(
        re.match(rf"{re.escape(name)}(?!\w|'s)", head)
        for name in others
        for head in heads
        if head.startswith(name)
    )


def prompt_from(turn: Turn, view: Sequence[Event]) -> Prompt:
    completion = turn.seat["settings"].get("style") == "completion"
    return as_record(turn, view) if completion else as_chat(turn, view)


def as_chat(turn: Turn, view: Sequence[Event]) -> list[Message]:
    """The profile, then alternating turns: what the seat heard, and what it said."""
    runs: list[tuple[Literal["user", "assistant"], list[str]]] = []
    unanswered = False
    for event in view:
        if event["kind"] == "ask" and unanswered:  # or the seat might answer the skipped question
            runs[-1][1].append(turn.prompts.render("skipped"))
        unanswered = event["kind"] == "ask" or (unanswered and event["speaker"] != turn.seat["id"])
        own = event["speaker"] == turn.seat["id"] and "images" not in event  # only a user can show one
        if own and (not runs or runs[-1][0] == "assistant"):
            runs.append(("user", [turn.prompts.render("go_on")]))
        if own:
            runs.append(("assistant", [event["text"]]))
        elif runs and runs[-1][0] == "user":
            runs[-1][1].append(line(turn, event))
        else:
            runs.append(("user", [line(turn, event)]))
    profile = [Message(role="system", content=turn.seat["profile"])] if turn.seat["profile"] else []
    return profile + [Message(role=role, content="\n".join(lines)) for role, lines in runs]


def as_record(turn: Turn, view: Sequence[Event]) -> str:
    """The profile and the heard texts, one per line, ending with the ask's text.

    The seat's earlier answers stay on the line that they completed, or the record would teach the model
    to break the line before it answers.
    """
    lines = [turn.seat["profile"]] if turn.seat["profile"] else []
    here = (turn.caller.key.step, list(turn.caller.key.loop))
    opening: tuple[int, Event] | None = None
    for event in view:
        place = (event["step"], event["loop"])
        if event["kind"] == "ask" and place == here:
            continue
        if (
            event["speaker"] == turn.seat["id"]
            and opening
            and place == (opening[1]["step"], opening[1]["loop"])
        ):
            begun, text = lines.pop(opening[0]), event["text"]
            lines.append(text if text[:1].isupper() and begun in text else f"{begun} {text}")
            opening = None
            continue
        if event["kind"] == "ask":
            opening = (len(lines), event)
        lines.append(event["text"])
    return "\n".join([*lines, turn.text] if turn.text else lines)


def then_user(prompt: list[Message], text: str) -> list[Message]:
    """The chat with more words from the user, keeping the roles alternating."""
    if not text:
        return prompt
    if prompt and prompt[-1]["role"] == "user":
        return [*prompt[:-1], Message(role="user", content=f"{prompt[-1]['content']}\n{text}")]
    return [*prompt, Message(role="user", content=text)]


def then_assistant(chat: list[Message], text: str) -> list[Message]:
    return [*chat, Message(role="assistant", content=text)] if text.strip() else chat
