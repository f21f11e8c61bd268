"""Describes a question as controls for the page, and reads what comes back from them."""

import re
from dataclasses import replace
from typing import Any

from aschlab.agents.answering import kept
from aschlab.agents.turn import Turn
from aschlab.core.actions import ACTION, Actions
from aschlab.core.answers import Reading
from aschlab.core.questions import Fields, Number, Options, Pick, Question, Scale, Text
from aschlab.core.reading import read

MOST_CHARACTERS = 2_000
MOST_POINTS = 21  # a longer scale gets a box for a number


class NotAccepted(Exception):
    """What a participant sent cannot be used. The message is shown to them."""


class _Unmatched(Exception):
    """A typed answer matches none of the hidden options."""


class Form:
    """One turn's controls. Options travel as their positions, so that no seat's id or value is sent."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self._question = turn, turn.question
        self._explains = turn.answering.explain and not isinstance(turn.question, Text)
        self._unread: list[str] = []

    def shown(self) -> dict[str, Any]:
        turn = self._turn
        return {
            "control": _control(self._question),
            "explain": self._explains,
            "cue": turn.answering.cue,
            "step": len(self._unread),
        }

    def record(self, given: Any, reason: Any) -> dict[str, Any]:
        """Give the journal's record of an answer, or raise `NotAccepted`."""
        question, turn = self._question, self._turn
        why = _text(reason or "", may_be_empty=True) if self._explains else ""
        try:
            value = _value(question, given, turn.prompts.language)
        except _Unmatched as typed:
            self._unread.append(str(typed))
            self._question = _revealed(question)
            raise NotAccepted("That answer was not recognized. Please choose from the list.") from None
        reply = _text(given) if _control(question)["kind"] == "text" else question.say(value)
        if (reading := kept(turn, Reading("valid", value))).status != "valid":
            raise NotAccepted("That answer could not be used. Please put it another way.")
        return {"value": reading.value, "reply": reply, "reason": why, "unread": self._unread}


def _control(question: Question) -> dict[str, Any]:
    match question:
        case Actions():
            actions = [
                {"name": name, "description": description, "form": _control(own)}
                for name, description, own in question.in_order()
            ]
            return {"kind": "actions", "actions": actions}
        case Fields():
            fields = [
                {
                    "name": name,
                    "heard": name in question.heard,
                    "optional": name in question.optional,
                    **_control(one),
                }
                for name, one in question.fields
            ]
            return {"kind": "fields", "fields": fields}
        case Pick() if question.show != "hidden":
            return {
                "kind": "pick",
                "options": question.labels,
                "count": question.count,
                "least": question.least,
            }
        case Options() if question.show != "hidden":
            return {"kind": "choice", "options": question.labels}
        case Scale():
            kind = "scale" if question.high - question.low < MOST_POINTS else "number"
            bounds = {"min": question.low, "max": question.high, "whole": True}
            return {"kind": kind, **bounds, "labels": dict(question.labels)}
        case Number():
            return {"kind": "number", "min": question.min, "max": question.max, "whole": question.whole}
    wanted = question.parts().get("wanted")
    return {"kind": "text", "long": isinstance(question, Text), "most": MOST_CHARACTERS, "wanted": wanted}


def _revealed(question: Question) -> Any:
    if isinstance(question, Actions):
        offered = (one._replace(fields=_revealed(one.fields)) for one in question.offered)
        return replace(question, offered=tuple(offered))
    if isinstance(question, Fields):
        return replace(question, fields=tuple((name, one.in_words()) for name, one in question.fields))
    return question.in_words()


def _value(question: Question, given: Any, language: str) -> Any:
    match question:
        case Actions():
            name = _chosen(question.menu, given.get(ACTION) if isinstance(given, dict) else None)
            return {ACTION: name, **_value(question.action(name).fields, given.get("fields"), language)}
        case Fields():
            if not isinstance(given, dict):
                raise NotAccepted("Please fill in every part.")
            return {
                name: None
                if name in question.optional and _is_blank(given.get(name))
                else _value(one, given.get(name), language)
                for name, one in question.fields
            }
        case Options() if question.show != "hidden":
            return _chosen(question, given)
        case Scale() | Number():
            return _number(question, given)
        case Text():
            return _text(given)
    reading = read(typed := _text(given), question, language=language)
    if reading.status == "valid":
        return reading.value
    if isinstance(question, Options):
        raise _Unmatched(typed)
    raise NotAccepted("That is not a possible answer.")


def _is_blank(given: Any) -> bool:
    return given in (None, []) or (isinstance(given, str) and not given.strip())


def _chosen(question: Options, given: Any) -> Any:
    several, count = isinstance(question, Pick), getattr(question, "count", 1)
    least = getattr(question, "least", 1)
    places = given if several and isinstance(given, list) else [given]
    legal = all(type(place) is int and 0 <= place < len(question.options) for place in places)
    if not legal or not least <= len(set(places)) == len(places) <= count:
        size = f"{least} to {count}" if least < count else count
        raise NotAccepted(f"Please choose {'one option' if size == 1 else f'{size} options'}.")
    chosen = [question.options[place] for place in places]
    return chosen if several else chosen[0]


def _number(question: Question, given: Any) -> float:
    text = str(given).strip() if type(given) in (str, int, float) else ""
    if not re.fullmatch(r"[-+]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?", text):
        raise NotAccepted("Please give a number.")
    number = int(text) if text.lstrip("+-").isdecimal() else float(text)
    if not question.allows(number):
        parts = question.parts()
        ends = [f"{words} {parts[end]}" for end, words in _BOUNDS.items() if parts[end] is not None]
        kind = "a whole number" if parts["whole"] else "a number"
        raise NotAccepted(f"Please give {kind}{' of ' * bool(ends)}{' and '.join(ends)}.")
    return int(number) if number == int(number) else number


_BOUNDS = {"low": "at least", "high": "at most"}


def _text(given: Any, may_be_empty: bool = False) -> str:
    if not isinstance(given, str) or not (given.strip() or may_be_empty):
        raise NotAccepted("Please write something.")
    if len(given) > MOST_CHARACTERS:
        raise NotAccepted(f"Please keep to {MOST_CHARACTERS:,} characters.")
    return given.encode(errors="replace").decode().strip()
