"""The `groups` step: draws groups of seats, and plays its steps in all of them at once, as a subgraph."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from langgraph.graph import END, START, StateGraph
from pydantic import Field, StrictInt

from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.langgraph_compat import direct_entry
from aschlab.core.spec import Name, OrTemplate, Spec
from aschlab.core.validation import validated
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.matching import draw_groups, draw_neighbors
from aschlab.graphs.moves import Moves, Split
from aschlab.graphs.node_functions import Builder, make_node
from aschlab.graphs.scope import Scope
from aschlab.graphs.spec import Seats
from aschlab.graphs.state import WholeState
from aschlab.graphs.steps.base import MOST_STEPS, Step, add_steps, walk

if TYPE_CHECKING:
    from aschlab.graphs.steps import AnyStep


class GroupsSpec(Spec):
    of: Seats
    """The seats to draw from."""
    size: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=1)])] = 2
    count: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0)] | None)] = None
    """Default: as many as fit."""
    along: Annotated[Any, OrTemplate(Literal["topology"] | None)] = None
    """With `topology`, a group is a seat and some of its neighbors."""


class GroupsStep(Step):
    groups: GroupsSpec
    name: Name | None = Field(None, alias="as")
    """A name for the list of the group's seats."""
    steps: list["AnyStep"] = Field(min_length=1)

    def title(self) -> str:
        return f"groups {self.name or self.groups.of}"

    def loop_name(self) -> str | None:
        return self.name

    def leaves(self) -> list[str]:
        return list(dict.fromkeys(name for _, step in walk(self.steps) for name in step.by_seat()))

    def add_node(self, builder: Builder, study: CompiledStudy, key: Key, name: str) -> None:
        inner: Builder = StateGraph(WholeState)  # type: ignore[arg-type]
        inner.add_edge(START, add_steps(inner, study, self.steps, END, (*key, "steps")))
        # A group is replayed from the journal and needs no checkpoints, but LangGraph draws only subgraphs
        # that take them.
        running = inner.compile(name="group", checkpointer=False).with_config(recursion_limit=MOST_STEPS)
        work = partial(self.run, key, subgraph=direct_entry(running))
        builder.add_node(name, make_node(study, dotted(key), work, draws=inner.compile(name="group")))

    def moves(self, scope: Scope, key: Key) -> Moves:
        yield Split(self._draw(scope, (*key, "groups")), self.name, self.leaves())

    def _draw(self, scope: Scope, key: Key) -> list[list[str]]:
        spec = validated(GroupsSpec, scope.render(self.groups.model_dump(), key), key)
        seats, rng = scope.seats_in(spec.of, (*key, "of")), scope.rng("groups")
        if spec.along:
            return draw_neighbors(seats, spec.size, scope.state["neighbors"], rng, spec.count)[: spec.count]
        if (spec.count or 0) * spec.size > len(seats):
            problem = f"{spec.count} groups of {spec.size} need more than the {len(seats)} seats."
            raise StudyError(Mistake(problem, (*key, "count")))
        return draw_groups(seats, spec.size, rng)[: spec.count]
