"""Keeps templates from quietly misusing text that spells a number or a truth value, as table cells do.

Such text is put in order as a number. Wherever else it would give a wrong result, that is a mistake.
"""

import operator
from collections.abc import Callable, Container, Iterable, Mapping
from contextvars import ContextVar
from typing import Any

from jinja2.exceptions import TemplateRuntimeError

from aschlab.core.cells import number_in, truth_in

IS_REPLY = "is a reply"
"""In a template's names, a function of the template and a text. It is true if a player may have written the
text. No guard objects to such text, since no reply may stop a run."""

is_reply: ContextVar[Callable[[str], bool] | None] = ContextVar("is_reply", default=None)

SEATS = "the seats' ids"
"""In a template's names, the ids by which a mapping by seat is known."""

seat_ids: ContextVar[Container[Any]] = ContextVar("seat_ids", default=())

_ADVICE = "Give its column `types`, or convert it with `| int` or `| float`"


class Joined(str):
    """Text that a template has put together, and so surely means as text."""


class InOrder(str):
    """Text that sorts as the number that it spells, beside other such text."""

    def __lt__(self, other: str) -> bool:
        return bool(operator.lt(*in_order(self, other)))

    def __gt__(self, other: str) -> bool:
        return bool(operator.gt(*in_order(self, other)))

    def lower(self) -> str:  # Jinja's filters sort by it
        return self


def in_order(left: Any, right: Any) -> tuple[Any, Any]:
    """Two values as they are to be compared by size."""
    numbers = number_in(left), number_in(right)
    if None not in numbers:
        return numbers
    for text, other in ((left, right), (right, left)):
        if number_in(text) is not None and isinstance(other, int | float):
            _refuse(text, f"is compared by size with {other!r}. {_ADVICE}")
            return (numbers[0], right) if text is left else (left, numbers[1])
    return str(left) if isinstance(left, str) else left, str(right) if isinstance(right, str) else right


def sortable(value: Any, depth: int = 2) -> Any:
    """A list, a mapping or a list of rows, with each text that spells a number made to sort as one."""
    if isinstance(value, dict):
        return {key: sortable(one, depth - 1) for key, one in value.items()} if depth else value
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [sortable(one, depth - 1) for one in value] if depth else value
    return InOrder(value) if number_in(value) is not None else value


def truth(value: Any) -> Any:
    """Pass on a value that is tested for truth. All text but the empty one would count as true."""
    if (
        isinstance(value, str)
        and not isinstance(value, Joined)
        and (number_in(value) == 0 or truth_in(value) is False)
    ):
        advice = "Give its column `types`, or compare it with what you mean, as in `x != ''` or `x == 'yes'`"
        _refuse(value, f"is tested for truth, and all text counts as true. {advice}")
    return value


def equals(left: Any, right: Any, literal: bool = False) -> bool:
    """Compare two values. `literal` says that the template itself spells one of them."""
    if type(left) is not type(right):
        for text, other in ((left, right), (right, left)):
            if isinstance(text, str | int | float) and text != "":
                check_by_seat(other, f"compared with {text!r}")
            spells = truth_in(text) if isinstance(other, bool) else None
            if isinstance(other, int | float) and (spells is not None or number_in(text) is not None):
                if _replied(text):
                    return bool(other == (number_in(text) if spells is None else spells))
                problem = f"it compares {other!r} with the text {text!r}, which is never equal"
                raise TemplateRuntimeError(f"{problem}. {_ADVICE}, or the other side with `| string`")
    elif isinstance(left, str) and left != right:
        near = (
            left.strip().casefold() == right.strip().casefold() if literal else left.strip() == right.strip()
        )
        if near and not (_replied(left) or _replied(right)):
            advice = (
                "Spell them alike, or add `| trim | lower`. If they do differ, put the word under `values`"
            )
            _refuse(left, f"is compared with {right!r}, and differs only by case or spaces. {advice}")
    elif isinstance(left, list) and len(left) == len(right):
        return all(map(equals, left, right))
    return bool(left == right)


def contains(value: Any, container: Any, literal: bool = False) -> bool:
    if value in container:
        return True
    if literal and value not in seat_ids.get():
        check_by_seat(container, f"searched for {value!r}")
    if isinstance(container, list | tuple | range | Mapping) or type(container).__name__.startswith("dict_"):
        for one in container[:1] if isinstance(container, range) else container:
            equals(value, one, literal)
    return False


def check_by_seat(value: Any, use: str) -> None:
    """Refuse a use of a mapping by seat that would meet its ids, and seems to mean its answers."""
    if isinstance(value, dict) and value and next(iter(dict.keys(value))) in seat_ids.get():
        advice = "Write `x[seat]` for one seat's value, `x.values()` for all, or `x.keys()` for the seats"
        raise TemplateRuntimeError(f"a mapping with a value for each seat is {use}. {advice}")


def check_arithmetic(sign: str, left: Any, right: Any) -> None:
    """Refuse '9' + '10', which would join, and '9' * 2, which would repeat."""
    for text, other in () if Joined in (type(left), type(right)) else ((left, right), (right, left)):
        numeric = isinstance(other, int | float) or number_in(other) is not None
        if number_in(text) is not None and numeric and not _replied(other):
            _refuse(text, f"is calculated with by {sign}. {_ADVICE}. To join texts, write ~")


def _replied(value: Any) -> bool:
    return isinstance(value, str) and (test := is_reply.get()) is not None and test(value)


def _refuse(text: str, problem: str) -> None:
    if not _replied(text):
        raise TemplateRuntimeError(f"the text {str(text)!r} {problem}")


TESTS: dict[str, Callable[..., bool]] = {
    "eq": equals,
    "ne": lambda left, right, literal=False: not equals(left, right, literal),
    "in": contains,
    "notin": lambda value, container, literal=False: not contains(value, container, literal),
    "lt": lambda left, right, _=False: operator.lt(*in_order(left, right)),
    "lteq": lambda left, right, _=False: operator.le(*in_order(left, right)),
    "gt": lambda left, right, _=False: operator.gt(*in_order(left, right)),
    "gteq": lambda left, right, _=False: operator.ge(*in_order(left, right)),
}
"""The comparisons, by the names of Jinja's operators."""

ALIASES = {
    "eq": "== equalto", "ne": "!=", "lt": "< lessthan", "lteq": "<= le",
    "gt": "> greaterthan", "gteq": ">= ge",
}  # fmt: skip
"""The names of the same comparisons as tests, which `select` and `is` use."""
