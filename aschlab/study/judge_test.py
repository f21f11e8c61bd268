"""A study's `judge_test`: cases with known answers, which its judges must get right before a run."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic import Field

from aschlab.core.errors import Key, Mistake, suggest
from aschlab.core.spec import Condition, Name, Spec, Words
from aschlab.core.templates import names_used
from aschlab.graphs.steps import JudgeStep, Step


class Expectation(Spec):
    that: Condition
    """Sees `case`, the names of `set`, and what the `judge` steps save."""
    label: Words
    """What a judge that meets it does, such as "tells a refusal from an answer"."""
    share: float = Field(1.0, gt=0, le=1)
    """The least share of the cases for which it must hold."""


class JudgeTest(Spec):
    """Cases with known answers. A run does not start unless its judges get them right."""

    cases: str
    """A name under `data`. Each of its rows is a `case`."""
    set: dict[Name, Any] = Field(default_factory=dict)
    """The names that the judges' texts read, worked out from `case`."""
    expect: list[Expectation] = Field(min_length=1)

    def judges(self, steps: Mapping[Key, Step]) -> list[tuple[Key, JudgeStep]]:
        """The steps whose saved values the expectations read."""
        read = names_used([one.that for one in self.expect])
        return [(key, one) for key, one in steps.items() if isinstance(one, JudgeStep) and one.save in read]

    def mistakes(self, steps: Mapping[Key, Step], pools: Collection[str]) -> Iterator[Mistake]:
        if self.cases not in pools:
            problem = f"`data` has no '{self.cases}'."
            yield Mistake(problem, ("judge_test", "cases"), suggest(self.cases, pools))
        saved = [step.save for _, step in self.judges(steps)]
        if not saved:
            advice = "Use the name that a `judge` step saves."
            yield Mistake("No expectation reads a judge's answer.", ("judge_test", "expect"), advice)
        if twice := [name for name in saved if saved.count(name) > 1]:
            problem = f"Several `judge` steps save '{twice[0]}', so it is unclear which one is tested."
            yield Mistake(problem, ("judge_test", "expect"), "Give each its own name.")
