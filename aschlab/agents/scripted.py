"""Seats that cost no call: a scripted value, a Python function, and the random bot."""

import asyncio
import inspect
from dataclasses import dataclass
from typing import Any

from aschlab.agents.answering import attempt_of, kept
from aschlab.agents.prompting.views import line
from aschlab.agents.turn import Answer, Turn
from aschlab.core.answers import Reading
from aschlab.core.errors import Mistake, StudyError
from aschlab.core.questions import Options, Text
from aschlab.core.reading import read
from aschlab.core.templates import as_text
from aschlab.core.templates.sandbox import plain


@dataclass(frozen=True)
class View:
    """What a function in a scripted seat is given."""

    seat: str
    name: str
    heard: list[str]
    """All that the seat has heard, oldest first, with speakers' names."""
    text: str
    """The text of this ask."""
    options: list[Any]
    """In the order shown; empty unless the ask is a choice or a pick."""


def view_of(turn: Turn) -> View:
    options = list(turn.question.options) if isinstance(turn.question, Options) else []
    heard = [line(turn, event) for event in turn.view]
    return View(turn.seat["id"], turn.seat["name"], heard, turn.text, options)


async def answer_by_script(turn: Turn) -> Answer:
    """Answer with the script's value. One that is not legal is read as a model's reply would be."""
    value = await _call(turn) if callable(turn.script) else turn.script
    reply = as_text(value)
    value = turn.question.completed(value)
    if isinstance(turn.question, Text):
        reading = kept(turn, Reading("valid", reply))
    elif turn.question.allows(value):
        reading = Reading("valid", value)
    else:
        reading = read(reply, turn.question, language=turn.prompts.language, asked=turn.text)
    return Answer([attempt_of(turn, reading, reply, "script")], reading.reason, reading.named)


async def _call(turn: Turn) -> Any:
    """Call the seat's function, and journal its value, since it may not give the same one twice."""
    view = view_of(turn)

    async def produce() -> dict[str, Any]:
        try:
            value = await asyncio.to_thread(turn.script, view)
            return {"value": plain(await value if inspect.isawaitable(value) else value)}
        except Exception as error:
            problem = f"The function failed: {type(error).__name__}: {error}"
            raise StudyError(Mistake(problem, ("seats", turn.seat["group"], "script"))) from error

    request = {"heard": view.heard, "options": view.options}
    return (await turn.caller.remember("script", request, produce))["value"]
