"""The options and the answer-format line that close a prompt."""

from functools import lru_cache
from typing import Any

from aschlab.agents.prompting.prompts import Prompts
from aschlab.agents.turn import Turn
from aschlab.core.questions import Question, Text


def worded(turn: Turn, prompt: str, **names: Any) -> str:
    """A prompt that can speak of the question, its `shown` options and its answer `format`."""
    return turn.prompts.render(prompt, **(_parts(turn.question, turn.prompts) | names))


def cue(turn: Turn, line: str | None = None) -> str:
    """The options, then `line` or the line that suits this turn. Free text has no cue."""
    if turn.manner.cue is not None:
        return turn.manner.cue
    if isinstance(turn.question, Text):
        return ""
    line = line or ("cue_steps" if thinks_aloud(turn) else "cue_explain" if turn.manner.explain else "cue")
    if turn.prompts.replaced.keys() & {"options", "format", line}:
        return _cue(turn.question, line, turn.prompts)
    return _default_cue(turn.question, line)


def _cue(question: Question, line: str, prompts: Prompts) -> str:
    parts = _parts(question, prompts)
    return f"{parts['shown']}\n{prompts.render(line, **parts)}".strip()


@lru_cache(maxsize=1024)
def _default_cue(question: Question, line: str) -> str:
    return _cue(question, line, Prompts())


def _parts(question: Question, prompts: Prompts) -> dict[str, Any]:
    parts = question.parts()
    shown = prompts.render("options", **parts) if parts["show"] != "hidden" else ""
    return parts | {
        "shown": shown,
        "format": "" if isinstance(question, Text) else prompts.render("format", **parts),
    }


def thinks_aloud(turn: Turn) -> bool:
    return turn.seat["settings"].get("reasoning") == "steps" and not isinstance(turn.question, Text)
