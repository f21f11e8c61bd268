"""The options and the answer-format line that close a prompt."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from aschlab.agents.prompting.prompts import Prompts
from aschlab.agents.turn import Turn
from aschlab.core.actions import Actions
from aschlab.core.questions import Fields, Question, Text

_FORMATS: dict[type[Question], str] = {Fields: "format_fields", Actions: "format_action"}
_PARTS = ("options", "options_lead", "actions_lead", "format", "field", "optional", *_FORMATS.values())


def worded(turn: Turn, prompt: str, **names: Any) -> str:
    """A prompt that can speak of the question, its `shown` options and its answer `format`."""
    return turn.prompts.render(prompt, **(parts_of(turn.question, turn.prompts) | names))


def cue(turn: Turn, line: str | None = None) -> str:
    """The options, then `line` or the line that suits this turn. Free text has no cue."""
    if turn.answering.cue is not None:
        return turn.answering.cue
    if isinstance(turn.question, Text):
        return ""
    if turn.answering.read == "json" and not line and not thinks_aloud(turn):
        asked = worded(turn, "cue_json", explain=turn.answering.explain)
        return f"{shown_options(turn.question, turn.prompts)}\n{asked}".strip()
    calls = turn.answering.read == "tools" and turn.seat["player"] == "model"
    if calls and isinstance(turn.question, Actions) and not thinks_aloud(turn):
        line = line or "cue_tools"
    line = line or ("cue_steps" if thinks_aloud(turn) else "cue_explain" if turn.answering.explain else "cue")
    if turn.prompts.replaced.keys() & {*_PARTS, line}:
        return _cue(turn.question, line, turn.prompts)
    return _default_cue(turn.question, line, turn.prompts.language)


def _cue(question: Question, line: str, prompts: Prompts) -> str:
    parts = parts_of(question, prompts)
    return f"{parts['shown']}\n{prompts.render(line, **parts)}".strip()


@lru_cache(maxsize=1024)
def _default_cue(question: Question, line: str, language: str) -> str:
    return _cue(question, line, Prompts(language=language))


def parts_of(question: Question, prompts: Prompts) -> dict[str, Any]:
    """What a prompt can say of a question."""
    parts, named = question.parts(), _FORMATS.get(type(question), "format")
    return parts | {
        "shown": shown_options(question, prompts),
        "format": "" if isinstance(question, Text) else prompts.render(named, **parts),
    }


def shown_options(question: Question, prompts: Prompts) -> str:
    if isinstance(question, Actions):
        lines = [prompts.render("actions_lead")]
        for name, description, own in question.in_order():
            lines.append(f"- {name}: {description}" if description else f"- {name}")
            lines += (f"    {line}" for line in shown_options(own, prompts).splitlines())
        return "\n".join(lines)
    if isinstance(question, Fields):
        fields = ((name, parts_of(inner, prompts)) for name, inner in question.fields)
        return "\n".join(
            prompts.render("field", name=name, heard=name in question.heard, **parts)
            + (f" {prompts.render('optional')}" if name in question.optional else "")
            for name, parts in fields
        )
    parts = question.parts()
    return (
        ""
        if parts["show"] == "hidden"
        else prompts.render("options", lead=prompts.render("options_lead"), **parts)
    )


def thinks_aloud(turn: Turn) -> bool:
    return turn.seat["settings"].get("reasoning") == "steps" and not isinstance(turn.question, Text)


def directly(turn: Turn) -> Turn:
    """The turn of a seat that has done its thinking aloud."""
    return replace(turn, seat=turn.seat | {"settings": turn.seat["settings"] | {"reasoning": "direct"}})
