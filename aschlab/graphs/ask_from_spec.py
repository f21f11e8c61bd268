"""Builds the question for a player from the keys of an ask or a judge."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from aschlab.core.actions import Action, Actions
from aschlab.core.errors import Key, Mistake, StudyError
from aschlab.core.questions import ANSWER_TYPES, Choice, Fields, Question, Text
from aschlab.core.spec import Spec
from aschlab.core.templates import as_text, names_used
from aschlab.games.moves import Ask
from aschlab.graphs.moves import Judge
from aschlab.graphs.scope import Scope
from aschlab.graphs.spec import Asks

Q = TypeVar("Q", bound=Question)

_ALLOWED: dict[str, tuple[Any, ...]] = {
    "show": ("letters", "words", "hidden"),
    "read": ("text", "json", "logprobs", "auto", "tools"),
    "rotate": (True, False, "each"),
    "explain": (True, False),
    "retries": tuple(range(21)),
    "style": ("chat", "completion"),
    "order": ("listed", "shuffled", "together", "bids"),
}


def setting(scope: Scope, spec: Any, name: str, key: Key, /, **bound: Any) -> Any:
    """One of a step's settings, which may be a template."""
    value = scope.render(getattr(spec, name), (*key, name), **bound)
    if value not in _ALLOWED[name]:
        advice = f"Use one of: {', '.join(map(as_text, _ALLOWED[name]))}."
        raise StudyError(Mistake(f"The template gave {value!r}.", (*key, name), advice))
    return value


def ask_from(scope: Scope, spec: Asks, key: Key, texts: Mapping[str, str], /, **bound: Any) -> Ask:
    """Build the parts that an ask and a judge share: the question, how it is read, and the fallback."""
    if "" not in texts and scope.varies_by_seat(spec.answer_keys()):
        own = {seat: question_from(scope, spec, key, apart=seat, seat=seat) for seat in texts}
        questions = list(own.values())
    else:
        own, questions = {}, [question_from(scope, spec, key, **bound)]
    read, retries, explain = (
        setting(scope, spec, name, key, **bound) for name in ("read", "retries", "explain")
    )
    fallback = scope.render(spec.fallback, (*key, "fallback"), **bound)
    for question in questions:
        if read == "logprobs" and (explain or question.candidates() is None):
            problem = (
                "Only a choice, a pick of one size, or up to 101 whole numbers can be scored, "
                "and not with `explain`."
            )
            raise StudyError(Mistake(problem, (*key, "read"), "Use `read: auto` or `read: text`."))
        if read == "tools" and not isinstance(question, Actions):
            raise StudyError(Mistake("`read: tools` is for `actions`.", (*key, "read"), "Use `read: json`."))
        fallback = question.completed(fallback)
        _check_fallback(fallback, question, (*key, "fallback"))
    scope.refuse_shared_draw(list(texts), spec.cue, (*key, "cue"))

    def cue(seat: str, options: list[str]) -> str:
        names: dict[str, Any] = {"options": options, "seat": seat} | bound
        return scope.text(spec.cue, (*key, "cue"), [seat], **names)

    return Ask(
        list(texts),
        texts,
        questions[0] if questions else Text(),
        own_questions=own,
        explain=explain,
        retries=retries,
        fallback=fallback,
        read=read,
        cue=None if spec.cue is None else cue,
    )


def question_from(scope: Scope, spec: Asks, key: Key, /, **bound: Any) -> Question:
    if not (types := spec.answer_types()):
        return Text()
    written, place = getattr(spec, types[0]), (*key, types[0])
    settings = {name: setting(scope, spec, name, key, **bound) for name in ("show", "rotate")}
    settings["labels"] = scope.render(spec.labels, (*key, "labels"), **bound)
    settings["of_seats"] = not names_used(spec.answer_keys()).isdisjoint(
        ("seat", "seats", "others", "neighbors", "roles")
    )
    if types == ["actions"]:
        return _actions(scope, written, place, settings, **bound)
    written = written.model_dump(by_alias=True) if isinstance(written, Spec) else written
    return _built(scope, ANSWER_TYPES[types[0]], scope.render(written, place, **bound), place, settings)


def _built(scope: Scope, kind: type[Q], value: Any, place: Key, settings: Mapping[str, Any]) -> Q:
    try:
        question = kind.from_yaml(value, settings)
        question.shown(scope.seat_names, 0)  # raises where seats share a name and could not be told apart
    except (ValueError, TypeError) as error:
        raise StudyError(Mistake(str(error), place)) from None
    return question


def _actions(
    scope: Scope, written: Mapping[str, Any], key: Key, settings: Mapping[str, Any], /, **bound: Any
) -> Actions:
    offered = []
    for name, one in written.items():
        if scope.holds(one.when, (*key, name, "when"), **bound):
            place = (*key, name, "fields")
            fields = _built(scope, Fields, scope.render(one.fields, place, **bound), place, settings)
            described = scope.text(one.description, (*key, name, "description"), [""], **bound)
            offered.append(Action(name, described, fields))
    if not (names := [action.name for action in offered]):
        raise StudyError(
            Mistake("No action is on offer.", key, "Add one with no `when`, such as `pass: {}`.")
        )
    menu = _built(scope, Choice, names, key, {"show": "words", "rotate": settings["rotate"]})
    return Actions(tuple(offered), menu, tuple(name for name in written if name not in names))


def judge_from(scope: Scope, spec: Any, key: Key, name: str | None, /, **bound: Any) -> Judge:
    model = scope.model_name(scope.render(spec.judge, (*key, "judge"), **bound), (*key, "judge"))
    text = scope.by_name(as_text(scope.render(spec.text, (*key, "text"), **bound)))
    style = setting(scope, spec, "style", key, **bound)
    return Judge(model, style, replace(ask_from(scope, spec, key, {"": text}, **bound), save=name))


def _check_fallback(value: Any, question: Question, key: Key) -> None:
    if value in ("skip", "random") and isinstance(question, Choice) and question.allows(value):
        problem = f"'{value}' is both an option and a kind of fallback."
        raise StudyError(Mistake(problem, key, "Reword the option."))
    if value not in (None, "skip", "random") and not question.allows(value):
        problem = f"The fallback {value!r} is not a legal answer."
        raise StudyError(Mistake(problem, key, "Use a legal answer, `random` or `skip`."))
