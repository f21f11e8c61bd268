"""From the keys of an ask or a judge to what is put to the player."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from aschlab.agents.players import play
from aschlab.agents.prompting.cues import describe
from aschlab.agents.turn import Answer, Manner, Seat, Turn
from aschlab.core.errors import Key, Mistake, StudyError
from aschlab.core.events import Event
from aschlab.core.questions import Choice, Number, Pick, Question, Scale, Text, candidates
from aschlab.core.templates import as_text
from aschlab.graphs.ask import SKIP, Asking, Fallback, at_random, settle, turn_for, usable
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.spec import ANSWER_TYPES, Asks

_MANNER = ("read", "retries", "explain")
_ALLOWED: dict[str, tuple[Any, ...]] = {
    "show": ("letters", "words", "hidden"),
    "read": ("text", "logprobs", "auto"),
    "rotate": (True, False),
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
    """Everything but the hearing and the order, which only an ask has."""
    question = question_from(node, spec, key, **bound)
    manner = Manner(**{name: setting(node, spec, name, key, **bound) for name in _MANNER})
    if manner.read == "logprobs" and (manner.explain or candidates(question) is None):
        problem = "Only a choice, a pick, or up to 101 whole numbers can be scored, and not with `explain`."
        raise StudyError(Mistake(problem, (*key, "read"), "Use `read: auto` or `read: text`."))

    def cue(turn: Turn) -> str:
        names = {"options": describe(turn.question)["options"], "seat": turn.seat["id"]} | bound
        return as_text(node.render(spec.cue, (*key, "cue"), **names))

    fallback = _fallback(node.render(spec.fallback, (*key, "fallback"), **bound), question, key)
    return Asking(texts, question, manner, fallback=fallback, cue=None if spec.cue is None else cue)


def question_from(node: NodeContext, spec: Asks, key: Key, /, **bound: Any) -> Question:
    kind = next((kind for kind in ANSWER_TYPES if getattr(spec, kind) is not None), None)
    if kind is None:
        return Text()
    written = getattr(spec, kind)
    if kind in ("number", "pick"):
        written = written.model_dump(by_alias=True)
    value = node.render(written, (*key, kind), **bound)
    try:
        if kind == "number":
            return Number(**value)
        listed = value["from"] if kind == "pick" else value
        if not isinstance(listed, list) or (kind == "scale" and len(listed) != 2):
            raise ValueError(
                f"Expected {'[low, high]' if kind == 'scale' else 'a list'}, but got {listed!r}."
            )
        if kind == "scale":
            return Scale(*listed)
        shown = {name: setting(node, spec, name, key, **bound) for name in ("show", "rotate")}
        question = Choice(*listed, **shown) if kind == "choice" else Pick(listed, value["count"], **shown)
        question.shown(node.seat_names, 0)  # seats that share a name could not be told apart
        return question
    except ValueError as error:
        raise StudyError(Mistake(str(error), (*key, kind))) from None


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
    answer = settle(node, asking, turn, await play(turn))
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
