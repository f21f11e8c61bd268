"""Asks a person until the answer is legal."""

from typing import Any

from langgraph.types import interrupt

from aschlab.agents.human.browser import KIND, Browsers, answer_from_browser, persons_attempt
from aschlab.agents.human.open_answers import open_answer
from aschlab.agents.human.screen import screen_of
from aschlab.agents.prompting.cues import shown_options, worded
from aschlab.agents.prompting.views import line
from aschlab.agents.turn import Answer, Turn
from aschlab.core.answers import Reading
from aschlab.core.journal import MemoryJournal
from aschlab.core.questions import Options, Text
from aschlab.core.reading import read
from aschlab.core.templates import as_text


async def answer_by_person(turn: Turn, browsers: Browsers | None = None) -> Answer:
    outside_a_run = isinstance(turn.caller.journal, MemoryJournal)
    record = {"typed": _by_interrupt(turn)} if outside_a_run else await _journaled(turn, browsers)
    if "typed" not in record:
        return await answer_from_browser(turn, record)
    given = record["typed"]
    readings = [_read(turn, one) for one in given]
    attempts = [persons_attempt(turn, *pair) for pair in zip(readings, map(as_text, given), strict=True)]
    return Answer(attempts, readings[-1].reason)


def _by_interrupt(turn: Turn) -> list[Any]:
    """Ask through LangGraph's interrupt.

    Not journaled: the checkpointer keeps the answers, and a fork should ask again. LangGraph matches answers
    to interrupts by their order, so nothing here may wait.
    """
    given: list[Any] = []
    while not given or _read(turn, given[-1]).status != "valid":
        shown = {
            "name": turn.seat["name"],
            "profile": turn.seat["profile"],
            "heard": [line(turn, event) for event in turn.view],
            "question": _question(turn, again=bool(given)),
        }
        images = {name: picture.url for name, picture in turn.caller.pictures.items()}
        shown |= {"panel": panel} if (panel := turn.panel()) else {}
        given.append(interrupt(shown | {"images": images} if images else shown))
    return given


async def _journaled(turn: Turn, browsers: Browsers | None) -> dict[str, Any]:
    async def at_the_terminal() -> dict[str, Any]:
        typed: list[str] = []
        async with screen_of(turn.caller.gateway).seating(turn) as screen:
            while not typed or _read(turn, typed[-1]).status != "valid":
                typed.append(await screen.ask(_question(turn, again=bool(typed))))
            if not isinstance(turn.question, Text):
                await screen.show(f"Your answer: {turn.question.say(_read(turn, typed[-1]).value)}")
        return {"typed": typed}

    heard = [line(turn, event) for event in turn.view]
    request = {"profile": turn.seat["profile"], "heard": heard, "question": repr(turn.question)}
    if browsers:
        return await browsers.ask(turn, request)
    return await turn.caller.remember(KIND, request, at_the_terminal)


def _question(turn: Turn, *, again: bool) -> str:
    if turn.answering.cue is not None and not again:
        return turn.answering.cue
    options = shown_options(turn.question, turn.prompts)
    lines = [worded(turn, "person_again") if again else "", options]
    return "\n".join(filter(None, [*lines, worded(turn, "person", explain=turn.answering.explain)]))


def _read(turn: Turn, given: Any) -> Reading:
    """Take a legal value as it is, and read text as a model's reply would be read."""
    question, text = turn.question, as_text(given).strip()
    if isinstance(question, Text):
        return Reading("valid", text) if text else Reading("unreadable")
    if question.allows(given := question.completed(given)):
        return Reading("valid", given)
    answer, _, reason = text.partition(";") if turn.answering.explain else (text, "", "")
    if (
        isinstance(question, Options)
        and question.show == "hidden"
        and isinstance(given, str)
        and answer.strip()
    ):
        return Reading("valid", open_answer(answer.strip(), question, turn.prompts.language), reason.strip())
    reading = read(
        ", ".join(map(as_text, given)) if isinstance(given, list) else answer,
        question,
        language=turn.prompts.language,
    )
    return Reading(reading.status, reading.value, reason.strip() or reading.reason)
