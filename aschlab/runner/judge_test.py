"""Puts a study's judges to its `judge_test`, and refuses a run whose judges fail."""

import asyncio
from collections.abc import Iterator
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError, Key, Mistake, StudyError, TrialError, dotted
from aschlab.core.templates.gaps import MissingValue
from aschlab.graphs.ask_from_spec import judge_from
from aschlab.graphs.driver import judge
from aschlab.graphs.node import Node
from aschlab.graphs.services import RunServices
from aschlab.graphs.trial import set_up
from aschlab.study.design import Slot
from aschlab.study.judge_test import JudgeTest
from aschlab.study.loading import Blueprint

KEY = "judge_test"


async def require_good_judges(blueprint: Blueprint, services: RunServices) -> None:
    """Raise `InputError` if a judge fails. In a dry run the calls are made, and nobody fails.

    The calls belong to no trial. They are recorded, so a run that resumes does not pay for them again.
    """
    if (test := blueprint.spec.judge_test) is None:
        return
    if not (cases := blueprint.compiled.library["data"][test.cases]):
        raise StudyError(Mistake(f"`data.{test.cases}` has no rows.", (KEY, "cases")))
    for mark, (start, models) in _panels(blueprint, test, services, cases[0]).items():
        nodes = [_with_case(start, test, mark, number, case) for number, case in enumerate(cases, 1)]
        # Every case is asked before an error is raised, so that one batch holds them all.
        asked = (
            _ask(node, blueprint, test, key)
            for node in nodes
            for key, _ in test.judges(blueprint.spec.all_steps())
        )
        for error in await asyncio.gather(*asked, return_exceptions=True):
            if error is not None:
                raise error
        failures = list(_failures(test, nodes, cases))
        if failures and not services.dry_run:
            names = ", ".join(f"{name} ({spec})" for name, spec in models.items())
            raise InputError(
                f"The judge {names} failed the study's `judge_test`, so no trial was played. "
                f"{' '.join(failures)} Name a stronger one with --model {next(iter(models))}=SPEC."
            )


def _panels(
    blueprint: Blueprint, test: JudgeTest, services: RunServices, case: Any
) -> dict[str, tuple[Node, dict[str, str]]]:
    """The start of a trial for each different set of judges and questions, with the judges' specs."""
    design, panels = blueprint.design, dict[str, tuple[Node, dict[str, str]]]()
    addresses: dict[str, list[list[str | None]]] = {}
    for cell in design.cells:
        trial = design.trial_at(Slot(cell, next(iter(design.items)), 1))
        state = set_up(blueprint.compiled, services, trial)
        state["trial"] = trial | {"id": ""}
        start = Node(blueprint.compiled, services, state, KEY)
        if all(model.is_random for model in start.models.values()) and not services.dry_run:
            continue
        node = _with_case(start, test, "", 1, case)
        moves = [
            judge_from(node, step, key, step.save) for key, step in test.judges(blueprint.spec.all_steps())
        ]
        models = {move.model: start.models[move.model] for move in moves}
        mark = fingerprint(
            [model.shaping() for model in models.values()],
            [[move.style, move.ask.text_for("")] for move in moves],
        )[:8]
        # Addresses tell judges apart, but stay out of the mark, which seeds the calls.
        known = addresses.setdefault(mark, [])
        if (own := [model.base_url for model in models.values()]) not in known:
            panels[mark + "'" * len(known)] = start, {name: model.spec for name, model in models.items()}
            known.append(own)
    return panels


def _with_case(start: Node, test: JudgeTest, mark: str, number: int, case: Any) -> Node:
    node = start.aside(f"{KEY}.{mark}", (number,))
    node.assign({"case": case})
    node.assign({name: node.render(value, (KEY, "set", name)) for name, value in test.set.items()})
    return node


async def _ask(node: Node, blueprint: Blueprint, test: JudgeTest, key: Key) -> None:
    """Save one judge's answer to one case, whatever the step's `when`. An unreadable one is missing."""
    step = dict(test.judges(blueprint.spec.all_steps()))[key]
    own = node.aside(f"{node.place.step}.{dotted(key)}", node.place.loop)
    try:
        answer = await judge(own, judge_from(own, step, key, step.save))
    except TrialError:
        answer = None
    node.save(str(step.save), {"": answer} if answer and answer.status != "fallback" else {}, [""])


def _failures(test: JudgeTest, nodes: list[Node], cases: list[Any]) -> Iterator[str]:
    for index, expected in enumerate(test.expect):
        key = (KEY, "expect", index, "that")
        wrong = [
            case for node, case in zip(nodes, cases, strict=True) if not _holds(node, expected.that, key)
        ]
        if (right := len(cases) - len(wrong)) < expected.share * len(cases) - 1e-9:
            yield (
                f"It {expected.label} in {right} of {len(cases)} cases, "
                f"where {expected.share:.0%} are needed. The first miss: {wrong[0]}."
            )


def _holds(node: Node, condition: Any, key: Key) -> bool:
    try:
        return node.holds(condition, key)
    except MissingValue:
        return False
