"""The `groups` step: draws groups of seats, and plays its steps in all of them at once, as a subgraph."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from langgraph.graph import END, START, StateGraph
from pydantic import Field, StrictInt

from aschlab.core.concurrency import all_of
from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.events import Event
from aschlab.core.langgraph_compat import direct_entry
from aschlab.core.spec import Name, OrTemplate, Spec
from aschlab.core.validation import validated
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.history import history_of_group
from aschlab.graphs.matching import draw_groups, draw_neighbors
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.nodes import Builder, make_node
from aschlab.graphs.spec import Seats
from aschlab.graphs.state import APPENDED, Loop, TrialState, WholeState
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
        work = partial(self._play, direct_entry(running), key)
        builder.add_node(name, make_node(study, dotted(key), work, draws=inner.compile(name="group")))

    async def run(self, node: NodeContext, key: Key) -> None:
        raise NotImplementedError("A `groups` step runs the subgraph that `add_node` compiles.")

    async def _play(self, run_group: Any, key: Key, node: NodeContext) -> None:
        if not node.holds(self.when, (*key, "when")):
            return
        groups = self._draw(node, (*key, "groups"))
        pasts = _heard_in(groups, node.state["events"])
        starts = [
            _start(node, Loop(step=node.step, name=self.name, elements=groups, index=n, group=True), past)
            for n, past in enumerate(pasts)
        ]
        ends = await all_of(run_group(start, node.services) for start in starts)
        _merge(node, self.leaves(), groups, [len(past) for past in pasts], ends)

    def _draw(self, node: NodeContext, key: Key) -> list[list[str]]:
        spec = validated(GroupsSpec, node.render(self.groups.model_dump(), key), key)
        seats, rng = node.seats_in(spec.of, (*key, "of")), node.rng("groups")
        if spec.along:
            return draw_neighbors(seats, spec.size, node.state["neighbors"], rng, spec.count)[: spec.count]
        if (spec.count or 0) * spec.size > len(seats):
            problem = f"{spec.count} groups of {spec.size} need more than the {len(seats)} seats."
            raise StudyError(Mistake(problem, (*key, "count")))
        return draw_groups(seats, spec.size, rng)[: spec.count]


def _heard_in(groups: Sequence[list[str]], events: list[Event]) -> list[list[Event]]:
    """For each group, the events that any of its seats has heard."""
    numbers = {seat: number for number, group in enumerate(groups) for seat in group}
    heard: list[list[Event]] = [[] for _ in groups]
    for event in events:
        for number in {numbers[seat] for seat in event["audience"] if seat in numbers}:
            heard[number].append(event)
    return heard


def _start(node: NodeContext, loop: Loop, past: list[Event]) -> dict[str, Any]:
    state = node.state
    minds = {seat: state["minds"][seat] for seat in loop["elements"][loop["index"]] if seat in state["minds"]}
    own = {"events": past, "loops": [*state["loops"], loop], "minds": minds}
    return {**state, **{key: [] for key in APPENDED}, **own}


def _merge(
    node: NodeContext, names: list[str], groups: list[list[str]], pasts: list[int], ends: list[TrialState]
) -> None:
    """Bring back what the groups did, in their order. Of their values, only each seat's own are kept."""
    before, minds = node.state["values"], dict(node.state["minds"])
    merged = {name: dict(old) if isinstance(old := before.get(name), dict) else {} for name in names}
    skipped = {name: list(node.state["skipped"].get(name, ())) for name in names}
    for group, past, end in zip(groups, pasts, ends, strict=True):
        saved = len(node.state["saved"])
        history = [one | {"after": one["after"] + saved} for one in history_of_group(end, before)]
        node.change(events=end["events"][past:], answers=end["answers"], saved=end["saved"], replaced=history)
        minds |= end["minds"]
        for name in (name for name in names if end["values"].get(name) is not before.get(name)):
            own, lost = end["values"][name], end["skipped"].get(name, ())
            merged[name] |= {seat: own[seat] for seat in group if isinstance(own, dict) and seat in own}
            skipped[name] = [seat for seat in skipped[name] if seat not in group] + [
                seat for seat in group if seat in lost
            ]
            for seat in lost:
                merged[name].pop(seat, None)
    node.change(minds=minds)
    node.assign(merged, skipped)
    if failed := next((end for end in ends if end["status"] == "invalid"), None):
        node.change(status="invalid", error=failed["error"], cause=failed["cause"])
