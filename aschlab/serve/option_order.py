"""Keeps a person's options in place from one ask to the next, so that habit does not tap the wrong one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from aschlab.core.actions import Actions
from aschlab.core.chance import fingerprint
from aschlab.core.questions import Fields, Options, Question


def seats_among(question: Options, names: Mapping[str, str]) -> list[Any]:
    """The options that stand for seats, in table order."""
    return [seat for seat, name in names.items() if seat in question.options and question.label(seat) == name]


def in_steady_order(question: Question, names: Mapping[str, str], orders: dict[str, list[int]]) -> Any:
    """Seats go in table order, and other options as this person first met them. That is noted in `orders`."""
    match question:
        case Actions():
            offered = (
                one._replace(fields=in_steady_order(one.fields, names, orders)) for one in question.offered
            )
            return replace(
                question, offered=tuple(offered), menu=in_steady_order(question.menu, names, orders)
            )
        case Fields():
            fields = ((name, in_steady_order(one, names, orders)) for name, one in question.fields)
            return replace(question, fields=tuple(fields))
        case Options() if question.rotate and question.show != "hidden":
            seats = seats_among(question, names)
            rest = [option for option in question.options if option not in seats]
            if rest[1:]:
                by_label = sorted(rest, key=question.label)
                key = fingerprint(list(map(question.label, by_label)))
                rest = [by_label[at] for at in orders.setdefault(key, list(map(by_label.index, rest)))]
            return question.in_order([*seats, *rest])
    return question
