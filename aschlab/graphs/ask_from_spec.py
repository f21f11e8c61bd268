"""Builds the question for a player from the keys of an ask or a judge."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from aschlab.agents.turn import Answer, AnswerSettings, Seat, Turn
from aschlab.core.errors import Key, Mistake, StudyError
from aschlab.core.events import Event
from aschlab.core.questions import ANSWER_TYPES, Choice, Question, Text
from aschlab.core.spec import Spec
from aschlab.core.templates import as_text
from aschlab.graphs.ask import SKIP, Asking, Fallback, at_random, settle, turn_for, usable
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.players import answer_turn
from aschlab.graphs.spec import Asks

_ALLOWED: dict[str, tuple[Any, ...]] = {
    "show": ("letters", "words", "hidden"),
    "read": ("text", "json", "logprobs", "auto"),
    "rotate": (True, False, "each"),
    "explain": (True, False),
    "retries": tuple(range(21)),
    "style": ("chat", "completion"),
    "order": ("listed", "shuffled", "together"),
}


def setting(node: NodeContext, spec: Any, name: str, key: Key, /, **bound: Any) -> Any:
    """One of a step's settings, which may be a template."""
    value = node.render(getattr(spec, name), (*key, name), **bound)
    if value not in _ALLOWED[name]:
        advice = f"Use one of: {', '.join(map(as_text, _ALLOWED[name]))}."
        raise StudyError(Mistake(f"The template gave {value!r}.", (*key, name), advice))
    return value


def asking_from(node: NodeContext, spec: Asks, key: Key, texts: Mapping[str, str], /, **bound: Any) -> Asking:
    """Build the parts that an ask and a judge share: the question, how it is read, and the fallback."""
    question = question_from(node, spec, key, **bound)
    answering = AnswerSettings(
        *(setting(node, spec, name, key, **bound) for name in ("read", "retries", "explain"))
    )
    if answering.read == "logprobs" and (answering.explain or question.candidates() is None):
        problem = "Only a choice, a pick, or up to 101 whole numbers can be scored, and not with `explain`."
        raise StudyError(Mistake(problem, (*key, "read"), "Use `read: auto` or `read: text`."))

    def cue(turn: Turn) -> str:
        names = {"options": turn.question.parts()["options"], "seat": turn.seat["id"]} | bound
        return as_text(node.render(spec.cue, (*key, "cue"), **names))

    fallback = _fallback(node.render(spec.fallback, (*key, "fallback"), **bound), question, key)
    return Asking(texts, question, answering, fallback=fallback, cue=None if spec.cue is None else cue)


def question_from(node: NodeContext, spec: Asks, key: Key, /, **bound: Any) -> Question:
    if not (types := spec.answer_types()):
        return Text()
    written, place = getattr(spec, types[0]), (*key, types[0])
    value = node.render(
        written.model_dump(by_alias=True) if isinstance(written, Spec) else written, place, **bound
    )
    settings = {name: setting(node, spec, name, key, **bound) for name in ("show", "rotate")}
    settings["labels"] = node.render(spec.labels, (*key, "labels"), **bound)
    try:
        question = ANSWER_TYPES[types[0]].from_yaml(value, settings)
        question.shown(node.seat_names, 0)  # raises where seats share a name and could not be told apart
    except (ValueError, TypeError) as error:
        raise StudyError(Mistake(str(error), place)) from None
    return question


async def judged(node: NodeContext, spec: Any, key: Key, name: str | None, /, **bound: Any) -> Answer | None:
    """Ask a model that sees only the text. None if its answer was skipped."""
    model = node.model_name(node.render(spec.judge, (*key, "judge"), **bound), (*key, "judge"))
    text = as_text(node.render(spec.text, (*key, "text"), **bound))
    settings = {"style": setting(node, spec, "style", key, **bound)}
    seat = Seat(id="", group="", name="", player="judge", model=model, profile="", settings=settings)
    asking = replace(asking_from(node, spec, key, {"": text}, **bound), name=name)
    shown = Event(
        kind="ask", speaker=None, audience=[""], text=text, step=node.step, loop=list(node.loop), round=0
    )
    turn = replace(turn_for(node, asking, seat), view=[shown], caller=node.caller(module="judge"))
    answer = settle(node, asking, turn, await answer_turn(node, turn))
    return answer if usable(turn, answer) else None


def _fallback(value: Any, question: Question, key: Key) -> Fallback | None:
    if value is None:
        return None
    if value in ("skip", "random") and isinstance(question, Choice) and question.allows(value):
        problem = f"'{value}' is both an option and a kind of fallback."
        raise StudyError(Mistake(problem, (*key, "fallback"), "Reword the option."))
    if value == "random":
        return at_random
    if value != "skip" and not question.allows(value):
        problem = f"The fallback {value!r} is not a legal answer."
        raise StudyError(Mistake(problem, (*key, "fallback"), "Use a legal answer, `random` or `skip`."))
    return lambda _turn, _answer: SKIP if value == "skip" else value
