"""The steps that lead into others: a loop, whose passes return to its node, and a block."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.spec import Condition, Name, OrTemplate, is_template
from aschlab.core.templates.gaps import NOT_GIVEN, watching
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.moves import Change, EndPass, Moves, Record, StartLoop
from aschlab.graphs.node_functions import Builder, router
from aschlab.graphs.scope import Scope
from aschlab.graphs.state import Recorded, TrialState
from aschlab.graphs.steps.base import MOST_STEPS, Step, add_steps, walk

if TYPE_CHECKING:
    from aschlab.graphs.steps import AnyStep


def _passes(value: Any) -> Any:
    if not isinstance(value, list) and (type(value) is not int or value < 0):
        raise ValueError(f"Expected a whole number of passes or a list, but found {value!r}.")
    return value


class RepeatStep(Step):
    repeat: Annotated[Any, OrTemplate(Annotated[int | list[Any], BeforeValidator(_passes)])]
    """A number of passes, or a list to go through."""
    name: Name | None = Field(None, alias="as")
    """A name for the pass's number (from 1) or element."""
    until: Condition = False
    """Tested after each pass."""
    steps: list["AnyStep"] = Field(min_length=1)

    def title(self) -> str:
        return f"repeat {self.name or self.repeat}"

    def loop_name(self) -> str | None:
        return self.name

    def least_steps(self) -> int:
        if self.when is not True or is_template(self.repeat):
            return super().least_steps()
        passes = len(self.repeat) if isinstance(self.repeat, list) else int(self.repeat)
        one_pass = 1 + sum(step.least_steps() for step in self.steps)
        return 1 + one_pass * (passes if self.until is False else 1)

    def add_edges(self, builder: Builder, study: CompiledStudy, key: Key, name: str, following: str) -> None:
        body = add_steps(builder, study, self.steps, name, (*key, "steps"))
        choose = router(partial(_next_edge, dotted(key)))
        builder.add_conditional_edges(name, choose, {"next pass": body, "done": following})

    def script(self, scope: Scope, key: Key) -> Moves:
        if _is_inside(scope.place.step, scope.state):
            yield EndPass(None if self.until is False else partial(scope.holds, self.until, (*key, "until")))
        else:
            yield from super().script(scope, key)

    def moves(self, scope: Scope, key: Key) -> Moves:
        passes = scope.render(self.repeat, (*key, "repeat"))
        if type(passes) is int and 0 <= passes <= MOST_STEPS:
            passes = list(range(1, passes + 1))
        if not isinstance(passes, list):
            problem = f"Expected a list, or from 0 to {MOST_STEPS:,} passes, but got {passes!r}."
            raise StudyError(Mistake(problem, (*key, "repeat")))
        yield StartLoop(self.name, passes)


class BlockStep(Step):
    steps: list["AnyStep"] = Field(min_length=1)
    """Steps that are taken once, if `when` holds."""

    def title(self) -> str:
        return "block"

    def least_steps(self) -> int:
        return sum(step.least_steps() for step in self.steps) if self.when is True else 0

    def add_edges(self, builder: Builder, study: CompiledStudy, key: Key, name: str, following: str) -> None:
        body = add_steps(builder, study, self.steps, following, (*key, "steps"))
        choose = router(lambda state: "yes" if state["entered"] and state["status"] != "invalid" else "no")
        builder.add_conditional_edges(name, choose, {"yes": body, "no": following})

    def script(self, scope: Scope, key: Key) -> Moves:
        return self.moves(scope, key)

    def moves(self, scope: Scope, key: Key) -> Moves:
        with watching() as read:
            holds = scope.holds(self.when, (*key, "when"))
        if not holds and read & NOT_GIVEN:  # the rows that its steps would record are lost
            names = dict.fromkeys(name for _, step in walk(self.steps) for name in step.records())
            columns = {"seat": None, **scope.loop_names}
            yield Record(
                [Recorded(measure=name, columns=columns, value=None, doubted=True) for name in names]
            )
        yield Change({"entered": holds})


def _is_inside(step: str, state: TrialState) -> bool:
    return bool(state["loops"]) and state["loops"][-1]["step"] == step


def _next_edge(step: str, state: TrialState) -> str:
    return "next pass" if state["status"] != "invalid" and _is_inside(step, state) else "done"
