"""Checks every item before a run, where the dry run plays only a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from aschlab.core.cells import number_in, truth_in
from aschlab.core.errors import Key, Mistake, StudyError, TrialError
from aschlab.core.notices import notice
from aschlab.core.questions import Options
from aschlab.core.spec import Spec
from aschlab.core.templates import templates_in, uses
from aschlab.graphs.ask_from_spec import question_from
from aschlab.graphs.node import Node
from aschlab.graphs.services import RunServices
from aschlab.graphs.spec import Asks
from aschlab.graphs.steps import Step
from aschlab.graphs.trial import set_up
from aschlab.study.design import Cell, Design, Slot
from aschlab.study.loading import Blueprint
from aschlab.study.warnings import near_twins

MOST_PAIRS = 500  # of an item and a cell. Past this, each item meets fewer cells, but at least one
MOST_PASSES = 50
MOST_MISTAKES = 20


def odd_items(design: Design) -> Iterator[str]:
    """The items after the first that bring a new kind of value to a column, such as an empty cell or "0"."""
    seen: set[tuple[Any, ...]] = set()
    for name, item in design.items.items():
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


def question_mistakes(blueprint: Blueprint, cells: list[Cell], services: RunServices) -> list[Mistake]:
    """Build each item's texts and questions, as far as they do not depend on earlier answers."""
    design, study = blueprint.design, blueprint.compiled
    width, found = max(1, min(len(cells), MOST_PAIRS // len(design.items))), dict[tuple[Key, str], Mistake]()
    keys = {
        column
        for _, text in templates_in([_dumped(one) for one in blueprint.spec.measures.values()], ())
        for name, column in uses(text, ()).lookups
        if name == "item"
    }
    for number, item in enumerate(design.items):
        for cell in (cells[(number + n) % len(cells)] for n in range(width)):
            try:
                node = Node(
                    study, services, set_up(study, services, design.trial_at(Slot(cell, item, 1))), ""
                )
                for question in _questions(node, blueprint.spec.steps, ("steps",), {}):
                    _compare_keys(question, {key: design.items[item].get(key) for key in sorted(keys)})
            except StudyError as error:
                found |= {(one.key, item): one for one in naming(item, design, error.mistakes)}
            except TrialError:
                continue
        if len(found) >= MOST_MISTAKES:
            break
    return list(found.values())


def _questions(node: Node, steps: Sequence[Step], key: Key, bound: dict[str, Any]) -> Iterator[Options]:
    def known(value: Any) -> bool:
        texts = templates_in(_dumped(value), ())
        return all(name in node.names or name in bound for _, text in texts for name in uses(text, ()).names)

    for index, step in enumerate(steps):
        own = (*key, index)
        if not known(step.when) or not node.holds(step.when, (*own, "when"), **bound):
            continue
        for name in ("tell", "text", "set"):
            if known(value := getattr(step, name, None)):
                node.render(value, (*own, name), **bound)
        if isinstance(step, Asks) and known(
            [getattr(step, name) for name in (*step.answer_types(), "labels", "show", "rotate")]
        ):
            question = question_from(node, step, own, **bound)
            yield from [question] if isinstance(question, Options) else ()
        if step.inner() and known(passes := getattr(step, "repeat", None)):
            passes, loop = node.render(passes, (*own, "repeat"), **bound), step.loop_name()
            elements = passes if isinstance(passes, list) else [1] if passes else []
            for element in elements[: MOST_PASSES if loop and getattr(step, "until", False) is False else 1]:
                yield from _questions(node, step.inner(), (*own, "steps"), bound | {loop or "": element})


def _dumped(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_dumped, value))
    return value.model_dump(exclude_unset=True) if isinstance(value, Spec) else value


def _compare_keys(question: Options, cells: dict[str, Any]) -> None:
    """Warn of options that are nearly the same, and of a measured cell that is nearly an option."""
    if twins := near_twins(question.options, len(question.options)):
        notice(f"The options {twins[0]!r} and {twins[1]!r} differ only by case. They count as different.")
    for column, value in cells.items():
        for option in question.options if isinstance(value, str) and value not in question.options else ():
            if near_twins([option, value], 2):
                notice(
                    f"The items' column {column} has {value!r}, which does not equal the option {option!r}."
                )
