"""Checks every item that a run will play, where the dry run plays only a sample."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aschlab.core.cells import number_in, truth_in
from aschlab.core.errors import Key, Mistake, StudyError, TrialError
from aschlab.core.questions import Question
from aschlab.core.templates import names_used
from aschlab.graphs.ask_from_spec import question_from
from aschlab.graphs.scope import Scope
from aschlab.graphs.services import RunServices
from aschlab.graphs.spec import Asks
from aschlab.graphs.steps import AskStep, Step
from aschlab.graphs.trial import set_up
from aschlab.runner.key_checks import KeyCheck, Questions
from aschlab.study.design import Cell, Design, Slot
from aschlab.study.loading import Blueprint

MOST_PAIRS = 500  # of an item and a cell. Past this, each item meets fewer cells, but at least one
MOST_PASSES = 50
MOST_SEATS = 20
MOST_MISTAKES = 20


def odd_items(items: Mapping[str, dict[str, Any]]) -> Iterator[str]:
    """The items after the first that bring a new kind of value to a column, such as an empty cell or "0"."""
    seen: set[tuple[Any, ...]] = set()
    for name, item in items.items():
        kinds = {(column, *_kind(value)) for column, value in item.items() if column != "id"} | {
            tuple(sorted(item))
        }
        if seen and not kinds <= seen:
            yield name
        seen |= kinds


def _kind(value: Any) -> tuple[Any, ...]:
    number = number_in(value)
    return type(value), bool(value), truth_in(value), None if number is None else bool(number)


def naming(item: str, design: Design, mistakes: Sequence[Mistake]) -> list[Mistake]:
    """The mistakes with the item that met them, if the study has several."""
    named = f" (item '{item}')" if len(design.items) > 1 else ""
    return [replace(one, advice=f"{one.advice}{named}".strip()) for one in mistakes]


def question_mistakes(
    blueprint: Blueprint, items: Collection[str], cells: list[Cell], services: RunServices
) -> list[Mistake]:
    """Build each item's texts and questions, as far as they do not depend on earlier answers."""
    design, study, keys = blueprint.design, blueprint.compiled, KeyCheck(blueprint.spec)
    width, found = max(1, min(len(cells), MOST_PAIRS // len(items))), dict[tuple[Key, str], Mistake]()

    def check(item: str, cell: Cell) -> None:
        try:
            scope = Scope(study, set_up(study, services, design.trial_at(Slot(cell, item, 1))), "", True)
            keys.see(scope, item, _saved_questions(scope, blueprint))
        except StudyError as error:
            found.update({(one.key, item): one for one in naming(item, design, error.mistakes)})
        except TrialError:
            return

    for number, item in enumerate(items):
        for turn in range(len(cells)):  # a key that fits no option here may fit one in another cell
            if turn < width or keys.doubts(item):
                check(item, cells[(number + turn) % len(cells)])
        if len(found) + len(keys.unmatched) >= MOST_MISTAKES + keys.count:
            break
    unmatched = [
        one
        for item, mistake in keys.mistakes()
        for one in (naming(item, design, [mistake]) if item else [mistake])
    ]
    return [*found.values(), *unmatched][:MOST_MISTAKES]


def _saved_questions(scope: Scope, blueprint: Blueprint) -> Questions:
    """The questions whose answers each name can hold. A name is left out if any of them is unknown."""
    built: dict[Key, list[Question]] = {}
    skipped: list[Key] = []
    for key, question in _questions(scope, blueprint.spec.steps, ("steps",), {}):
        built.setdefault(key, []).append(question) if question else skipped.append(key)
    saved: Questions = {}
    unknown = set[str]()
    for key, step in blueprint.spec.all_steps().items():
        for name in step.defines():
            saved.setdefault(name, []).extend(built.get(key, ()))
            unknown |= set() if key in built or any(key[: len(one)] == one for one in skipped) else {name}
    for name, measure in blueprint.spec.measures.items():
        saved.pop(name, None)
        if measure.judge and names_used(measure.answer_keys()) <= scope.names.keys():
            saved[name] = [question_from(scope, measure, ("measures", name))]
    return {name: questions for name, questions in saved.items() if name not in unknown}


def _questions(
    scope: Scope, steps: Sequence[Step], key: Key, bound: dict[str, Any], sure: bool = True
) -> Iterator[tuple[Key, Question | None]]:
    """Each question that can be built already, and None for a step that this trial skips.

    Unless the steps are `sure` to be taken, a failure to build one is no mistake.
    """

    def known(value: Any, *more: str) -> bool:
        return all(name in scope.names or name in bound or name in more for name in names_used(value))

    for index, step in enumerate(steps):
        own, taken = (*key, index), sure and known(step.when)
        with suppress(*[] if taken else [StudyError]):
            if known(step.when) and not scope.holds(step.when, (*own, "when"), **bound):
                yield own, None
                continue
            for name in ("tell", "text", "set") if taken else ():
                if known(value := getattr(step, name, None)):
                    scope.render(value, (*own, name), **bound)
            if isinstance(step, Asks) and known([step.show, step.rotate]):
                if known(step.answer_keys()):
                    yield own, question_from(scope, step, own, **bound)
                elif isinstance(step, AskStep) and known([step.answer_keys(), step.ask], "seat", "others"):
                    with suppress(StudyError):  # the dry run meets it with the seats that are really asked
                        seats = scope.seats_in(step.ask, (*own, "ask"), **bound)
                        for seat in seats if len(seats) <= MOST_SEATS else ():
                            yield own, question_from(scope, step, own, seat=seat, **bound)
            passes, loop = getattr(step, "repeat", None), step.loop_name()
            if passes is not None and known(passes) and getattr(step, "until", False) is False:
                passes = scope.render(passes, (*own, "repeat"), **bound)
                for element in (passes if isinstance(passes, list) else range(1, passes + 1))[
                    : MOST_PASSES if loop else 1
                ]:
                    yield from _questions(
                        scope, step.inner(), (*own, "steps"), bound | {loop or "": element}, taken
                    )
            elif step.inner():
                once = (
                    taken
                    and not hasattr(step, "groups")
                    and (passes is None or (isinstance(passes, int) and passes > 0))
                )
                yield from _questions(scope, step.inner(), (*own, "steps"), bound, once)
