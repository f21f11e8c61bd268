"""Refuses a comparison of an answer with something that no option can equal, such as a letter."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from aschlab.core.actions import ACTION, Actions
from aschlab.core.errors import Key, Mistake, StudyError, TrialError
from aschlab.core.option_letters import LETTERS
from aschlab.core.questions import Fields, Options, Pick, Question, Scale
from aschlab.core.templates import names_used, templates_in
from aschlab.core.templates.comparisons import Comparison, comparisons_in
from aschlab.graphs.scope import Scope
from aschlab.graphs.steps import JudgeStep
from aschlab.study.spec import StudySpec

Questions = dict[str, list[Question]]
"""A saved name -> the questions whose answers it can hold in one trial."""


class _Use(NamedTuple):
    key: Key
    saved: str
    field: Any
    comparison: Comparison
    by_item: bool  # it must fit in each item, and not only in some


class KeyCheck:
    """An option may be offered in some cells only, so a comparison must fit in at least one."""

    def __init__(self, spec: StudySpec) -> None:
        self._uses = list(_uses(spec))
        self.count = len(self._uses)
        self._matched: set[tuple[_Use, str]] = set()
        self.unmatched: dict[tuple[_Use, str], Mistake] = {}

    def see(self, scope: Scope, item: str, questions: Questions) -> None:
        for use in self._uses:
            place, other = (use, item if use.by_item else ""), use.comparison.other
            if place in self._matched or not names_used(other) <= scope.given.keys():
                continue
            try:
                value = scope.render(other, use.key)
            except (StudyError, TrialError):  # the template may test for the column first
                continue
            options = _options(questions[use.saved], use.field) if use.saved in questions else None
            if options and _is_in_any_order(value, questions[use.saved], use):
                problem = "A pick lists its options in the order of the reply, so this would depend on it."
                advice = "Write `| sort` on both sides. If the order matters, compare `| join(',')` of each."
                self.unmatched.setdefault(place, Mistake(problem, use.key, advice))
            elif options is None or _fits(value, options, use.comparison):
                self._matched.add(place)
                self.unmatched.pop(place, None)
            elif options:
                self.unmatched.setdefault(place, _mistake(use.key, value, options, scope))

    def doubts(self, item: str) -> bool:
        return any((use, item) in self.unmatched for use in self._uses)

    def mistakes(self) -> Iterator[tuple[str, Mistake]]:
        """Each with its item, or with "" if it holds for all."""
        return ((item, mistake) for (_, item), mistake in self.unmatched.items())


def _uses(spec: StudySpec) -> Iterator[_Use]:
    steps = spec.all_steps()
    plain = {one.save for one in steps.values() if isinstance(one, JudgeStep)} | spec.measures.keys()
    saved = {name for one in steps.values() for name in one.saves()} | {
        name for name, one in spec.measures.items() if one.judge
    }
    parts: list[tuple[Key, Any, str | None]] = [
        (key, one, getattr(one, "save", None)) for key, one in steps.items()
    ]
    parts += [(("measures", name), one, one.per) for name, one in spec.measures.items()]
    for place, part, own in parts:
        for key, text in templates_in(
            part.model_dump(by_alias=True, exclude_unset=True, exclude={"steps", "actions"}), place
        ):
            for comparison in comparisons_in(text):
                name, *keys = comparison.path[
                    comparison.path[0] in ("then", "final") and len(comparison.path) > 1 :
                ]
                if name == "value" and own:
                    name = own
                elif name not in plain:
                    name, keys = (name, keys[1:]) if keys else (None, [])  # the first key is the seat
                if name in saved and len(keys) < 2 and None not in keys:
                    by_item = "item" in names_used(comparison.other)
                    yield _Use(
                        key[:2] if key[2:] == ("value",) else key,
                        name,
                        next(iter(keys), None),
                        comparison,
                        by_item,
                    )


def _options(questions: list[Question], field: Any) -> list[Any] | None:
    """Every value that an answer can have. None if they are not a short list."""
    options: list[Any] = []
    for whole in questions:
        question = dict(whole.fields).get(field) if isinstance(whole, Fields) else None if field else whole
        if isinstance(whole, Actions) and field == ACTION:
            options += (*whole.menu.options, *whole.withheld)
        elif isinstance(question, Options):
            options += question.options
        elif isinstance(question, Scale) and question.candidates():
            options += range(question.low, question.high + 1)
        else:
            return None
    return list(dict.fromkeys(options))


def _is_in_any_order(value: Any, questions: list[Question], use: _Use) -> bool:
    asked = (dict(one.fields).get(use.field) if isinstance(one, Fields) else one for one in questions)
    several = isinstance(value, list) and len(value) > 1 and not use.comparison.other_is_list
    return several and any(isinstance(one, Pick) for one in asked)


def _fits(value: Any, options: list[Any], comparison: Comparison) -> bool:
    if value is None or value in ("", []) or isinstance(value, dict):
        return True
    values = value if isinstance(value, list) else [value]
    if comparison.tidied:
        values, options = ([str(one).strip().casefold() for one in some] for some in (values, options))
    if comparison.other_is_list and not isinstance(value, list):
        return any(str(one) in str(values[0]) for one in options)
    return any(one in options for one in values)


def _mistake(key: Key, value: Any, options: list[Any], scope: Scope) -> Mistake:
    shown = ", ".join(map(repr, options[:8])) + (", ..." if options[8:] else "")
    advice = "Spell it as the option is spelled. An item with no right answer leaves its key empty."
    if value in scope.seat_names.values():
        advice = "An answer that names a seat is that seat's id. Compare `names[...]` of it with the name."
    elif isinstance(value, str) and len(letter := value.strip("(). ").upper()) == 1 and letter in LETTERS:
        advice = (
            "An answer is the option itself, and never its letter. Look the key up among the options, "
            "as in `{'A': item.a, 'B': item.b}[item.answer]`."
        )
    elif str(value).strip() in map(str, options) and isinstance(value, str) != isinstance(options[0], str):
        advice = "One is text and the other a number. Give the column `types`, or convert it with `| int`."
    return Mistake(
        f"This compares an answer with {value!r}, which no option can equal ({shown}).", key, advice
    )
