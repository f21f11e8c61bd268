"""Describes a question as controls for the page, and reads what comes back from them."""

from typing import Any

from aschlab.agents.answering import kept
from aschlab.agents.human.open_answers import open_answer
from aschlab.agents.turn import Turn
from aschlab.core.actions import ACTION, Actions
from aschlab.core.answers import Reading
from aschlab.core.questions import Fields, Number, Options, Pick, Question, Scale, Text
from aschlab.core.reading import read
from aschlab.serve.numbers import notation, read_number, write_number
from aschlab.serve.option_order import seats_among
from aschlab.study.page_words import PageWords

MOST_CHARACTERS = 2_000
MOST_POINTS = 21  # a longer scale gets a box for a number


class NotAccepted(Exception):
    """What a participant sent cannot be used. The message is shown to them."""


class Form:
    """One turn's controls. Options travel as their positions, so that no seat's id or value is sent."""

    def __init__(self, turn: Turn, question: Question, words: PageWords) -> None:
        """`question` is the turn's, with its options in the order that the page shows."""
        self._turn, self._question, self._words = turn, question, words
        self._explains = turn.answering.explain and not isinstance(question, Text)

    def shown(self) -> dict[str, Any]:
        control = self._control(self._question)
        return {"control": control, "explain": self._explains, "cue": self._turn.answering.cue}

    def record(self, given: Any, reason: Any) -> dict[str, Any]:
        """Give the journal's record of an answer, or raise `NotAccepted`."""
        question = self._question
        why = self._text(reason or "", may_be_empty=True) if self._explains else ""
        value = self._value(question, given)
        typed = isinstance(given, str) and self._control(question)["kind"] in ("text", "number")
        if (reading := kept(self._turn, Reading("valid", value))).status != "valid":
            raise self._refusal("need_other")
        record = {"value": reading.value, "reply": self._text(given) if typed else question.say(value)}
        if isinstance(menu := getattr(question, "menu", question), Options):
            record["options"] = list(menu.options)
        return record | {"reason": why}

    def _refusal(self, key: str, **blanks: object) -> NotAccepted:
        return NotAccepted(self._words.say(key, **blanks))

    def _control(self, question: Question) -> dict[str, Any]:
        match question:
            case Actions():
                actions = [
                    {"name": name, "description": description, "form": self._control(own)}
                    for name, description, own in question.in_order()
                ]
                return {"kind": "actions", "actions": actions}
            case Fields():
                fields = [
                    {"name": name, "heard": name in question.heard, "optional": name in question.optional}
                    | self._control(one)
                    for name, one in question.fields
                ]
                return {"kind": "fields", "fields": fields}
            case Options() if question.show != "hidden":
                control: dict[str, Any] = {"kind": "choice", "options": question.labels}
                if (me := self._turn.seat["id"]) in seats_among(question, self._turn.names):
                    control["own"] = question.options.index(me)
                if isinstance(question, Pick):
                    control |= {"kind": "pick", "count": question.count, "least": question.least}
                return control
            case Scale() if question.high - question.low < MOST_POINTS:
                return {
                    "kind": "scale",
                    "min": question.low,
                    "max": question.high,
                    "labels": dict(question.labels),
                }
            case Scale() | Number():
                parts = question.parts()
                return {
                    "kind": "number",
                    "min": parts["low"],
                    "max": parts["high"],
                    "whole": parts["whole"],
                    "hint": self._about_number(question),
                    "labels": dict(getattr(question, "labels", ())),
                    **notation(self._words.language),
                }
        wanted = question.parts().get("wanted")
        return {"kind": "text", "long": isinstance(question, Text), "most": MOST_CHARACTERS, "wanted": wanted}

    def _about_number(self, question: Question, prefix: str = "") -> str:
        parts, words = question.parts(), self._words
        ends = {"min": parts["low"], "max": parts["high"]}
        ends = {end: write_number(one, words.language) for end, one in ends.items() if one is not None}
        bounds = words.say(f"range_{'both' if len(ends) == 2 else min(ends)}", **ends) if ends else ""
        return words.say(prefix + ("whole_number" if parts["whole"] else "number"), range=bounds)

    def _value(self, question: Question, given: Any) -> Any:
        match question:
            case Actions():
                name = self._chosen(question.menu, given.get(ACTION) if isinstance(given, dict) else None)
                return {ACTION: name, **self._value(question.action(name).fields, given.get("fields"))}
            case Fields():
                if not isinstance(given, dict):
                    raise self._refusal("need_parts")
                return {
                    name: None
                    if name in question.optional and _is_blank(given.get(name))
                    else self._value(one, given.get(name))
                    for name, one in question.fields
                }
            case Options() if question.show == "hidden":
                return open_answer(self._text(given), question, self._words.language)
            case Options():
                return self._chosen(question, given)
            case Scale() | Number():
                return self._number(question, given)
            case Text():
                return self._text(given)
        if (reading := read(self._text(given), question, language=self._words.language)).status != "valid":
            raise self._refusal("need_other")
        return reading.value

    def _chosen(self, question: Options, given: Any) -> Any:
        several, count = isinstance(question, Pick), getattr(question, "count", 1)
        least = getattr(question, "least", 1)
        places = given if several and isinstance(given, list) else [given]
        legal = all(type(place) is int and 0 <= place < len(question.options) for place in places)
        if not legal or not least <= len(set(places)) == len(places) <= count:
            key = "need_between" if least < count else "need_count" if count > 1 else "need_one"
            raise self._refusal(key, least=least, count=count)
        chosen = [question.options[place] for place in places]
        return chosen if several else chosen[0]

    def _number(self, question: Question, given: Any) -> float:
        number: Any = read_number(given, self._words.language) if isinstance(given, str) else given
        if number is None and isinstance(given, str):
            raise self._refusal("need_digits")
        if not question.allows(number):
            raise NotAccepted(self._about_number(question, "need_"))
        return int(number) if number == int(number) else float(number)

    def _text(self, given: Any, may_be_empty: bool = False) -> str:
        if not isinstance(given, str) or not (given.strip() or may_be_empty):
            raise self._refusal("need_text")
        if len(given) > MOST_CHARACTERS:
            raise self._refusal("need_shorter", count=MOST_CHARACTERS)
        return given.encode(errors="replace").decode().strip()


def as_understood(question: Question, value: Any, language: str) -> str:
    """An answer as it is shown back to the person who gave it."""
    match question:
        case Actions():
            return as_understood(question.as_fields(value[ACTION]), value, language)
        case Fields():
            given = ((name, one) for name, one in question.fields if value[name] is not None)
            return "; ".join(f"{name}: {as_understood(one, value[name], language)}" for name, one in given)
        case Number():
            return write_number(value, language)
    return question.say(value)


def _is_blank(given: Any) -> bool:
    return given in (None, []) or (isinstance(given, str) and not given.strip())
