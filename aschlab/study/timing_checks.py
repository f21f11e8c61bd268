"""Refuses a `per:` measure that would read a name at another moment than it seems to."""

from collections.abc import Iterator
from typing import Any

from aschlab.core.errors import Key, Mistake
from aschlab.core.templates import names_used, templates_in, uses
from aschlab.evaluation.measures.spec import MeasureSpec, names_in, templates_of
from aschlab.graphs.steps import Step, around
from aschlab.study.name_checks import recorded_in
from aschlab.study.spec import StudySpec


def timing_mistakes(spec: StudySpec) -> Iterator[Mistake]:
    steps, earlier = spec.all_steps(), {*recorded_in(spec)}
    shown = names_used([[seat.profile, seat.script] for seat in spec.seats.values()])
    for name, measure in spec.measures.items():
        if asks := [key for key, step in steps.items() if measure.per in step.saves()]:
            own = {"seat", "value", "reason", *measure.each, *earlier}
            for used in sorted(names_in(measure) - own):
                if _changes_after(used, asks, steps):
                    problem = f"`{used}` changes after the first answer, and a measure is taken at the end."
                    advice = (
                        f"Write `then.{used}` for its value at each answer, or `final.{used}` for the last. "
                        "For what follows from an answer, add a `record` step where it is known."
                    )
                    yield Mistake(problem, ("measures", name), advice)
            for used in sorted(_looked_up_then(measure)):
                if any(_is_a_pass_late(used, ask, steps, shown) for ask in asks):
                    problem = (
                        f"`{used}` is set after the answer, so `then.{used}` is that of the pass before."
                    )
                    advice = (
                        f"Add `record: {{{name}: ...}}` after the step that sets it. If you mean the pass "
                        "before, copy it to another name with a `set` before the ask."
                    )
                    yield Mistake(problem, ("measures", name), advice)
        for used in sorted(names_in(measure) & earlier & spec.measures.keys()):
            other = spec.measures[used]
            if (
                other.per == measure.per
                and other.each.keys() == measure.each.keys()
                and other.each != measure.each
            ):
                problem = f"`{used}` has the same `each` names with other lists, so its rows are not matched."
                advice = (
                    "Write the lists alike to read it row by row, or use other names to read it as a list."
                )
                yield Mistake(problem, ("measures", name, "each"), advice)
        earlier.add(name)


def _changes_after(name: str, asks: list[Key], steps: dict[Key, Step]) -> bool:
    """Whether a name has several values from the first answer on. Getting its first is none."""
    setters, first, order = _setters(name, steps), asks[0], list(steps)
    later = [
        key
        for key in setters
        if order.index(key) >= order.index(first)
        or set(_loops_around(key, steps)) & {*_loops_around(first, steps)}
    ]
    if name == "neighbors" or not later:
        return bool(later)
    repeated = any(_loops_around(key, steps) for key in later)
    return repeated or len(later) < len(setters) or (len(later) > 1 and (len(asks) > 1 or first in later))


def _is_a_pass_late(name: str, ask: Key, steps: dict[Key, Step], shown: frozenset[str]) -> bool:
    """Whether the loop works the name out after the ask, and carries nothing of it into the next pass."""
    for loop in _loops_around(ask, steps)[:1]:
        inside = {key: step for key, step in steps.items() if key[: len(loop)] == loop and key != loop}
        setters, order = _setters(name, inside), list(inside)
        if setters and order.index(setters[0]) > order.index(ask) and name not in ("neighbors", *shown):
            before = list(inside.values())[: order.index(setters[0]) + 1]
            return not any(name in names_used(_written(step)) for step in before)
    return False


def _setters(name: str, steps: dict[Key, Step]) -> list[Key]:
    rewires = name == "neighbors"
    return [
        key
        for key, step in steps.items()
        if name in step.defines() or (rewires and hasattr(step, "topology"))
    ]


def _loops_around(key: Key, steps: dict[Key, Step]) -> list[Key]:
    rounds: list[Key] = [key[:2]] if key[0] == "game" else []
    return rounds + [outer for outer in around(key, steps) if hasattr(steps[outer], "repeat")]


def _looked_up_then(measure: MeasureSpec) -> set[str]:
    texts = templates_in(templates_of(measure), ())
    return {part for key, text in texts for name, part in uses(text, key).lookups if name == "then"}


def _written(step: Step) -> Any:
    return step.model_dump(exclude_unset=True, exclude={"steps"})
