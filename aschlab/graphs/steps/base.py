"""What every kind of step can do: name its node, yield moves, and tell the checks about its keys."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from langgraph.graph import END, START, StateGraph

from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.langgraph_compat import direct_entry
from aschlab.core.spec import Condition, Spec
from aschlab.core.templates import names_used
from aschlab.games.driver import drive
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.driver import TrialTable
from aschlab.graphs.moves import Moves
from aschlab.graphs.node import Node
from aschlab.graphs.node_functions import Builder, make_node
from aschlab.graphs.players import agent_graph
from aschlab.graphs.scope import Scope
from aschlab.graphs.split import Subgraph
from aschlab.graphs.state import WholeState
from aschlab.graphs.winning import game_over, winner

MOST_STEPS = 50_000
MOST_NODES = 1000 * MOST_STEPS  # for LangGraph, which also counts the steps that are skipped


class Step(Spec):
    """A new kind of step subclasses this and is listed in `STEP_KINDS`."""

    when: Condition = True
    """The step is skipped unless this gives true."""

    binds: ClassVar[Mapping[str, Sequence[str]]] = {}
    """The keys whose templates see further names, with those names."""
    seat_keys: ClassVar[Sequence[str]] = ()
    """The keys that name seats."""
    model_keys: ClassVar[Sequence[str]] = ()
    """The keys that name a model."""
    is_a_move: ClassVar[bool] = False
    """Whether a game's `wins` are tried before it."""

    @abstractmethod
    def title(self) -> str:
        """A few words for the name of its node."""

    @abstractmethod
    def moves(self, scope: Scope, key: Key) -> Moves:
        """Yield what the step does. `key` is its place in the study."""

    def names_in(self, part: str) -> Sequence[str]:
        """The further names that the templates under one of its keys see."""
        return self.binds.get(part, ())

    def defines(self) -> dict[str, Key]:
        """The names that later templates can use, each with the key inside this step that sets it."""
        return dict.fromkeys(self.saves(), ("save",))

    def saves(self) -> list[str]:
        """The names whose answers a `per:` measure can go through."""
        return [name] if (name := getattr(self, "save", None)) else []

    def by_seat(self) -> list[str]:
        """The names under which it stores a value for each seat. They outlast a `groups` step."""
        return []

    def leaves(self) -> list[str]:
        """The names that the steps after this one can use."""
        held = (*self.inner(), *self.offered().values())
        return [*self.defines(), *(name for step in held for name in step.leaves())]

    def offered(self) -> Mapping[str, "Step"]:
        """The entries of its key `actions`. Each holds steps, as a block does."""
        return getattr(self, "actions", None) or {}

    def inner(self) -> Sequence["Step"]:
        """The steps that this one holds under its key `steps`."""
        return getattr(self, "steps", ())

    def loop_name(self) -> str | None:
        """The name that this step binds for its inner steps."""
        return None

    def least_steps(self) -> int:
        """How many steps a trial is sure to take here."""
        return int(self.when is True)

    def mistakes(self) -> Iterator[Mistake]:
        """What would run, and not do what it seems to. The keys are inside this step."""
        yield from ()

    def records(self) -> list[str]:
        """The measures that it writes rows of."""
        return []

    def among(self, scope: Scope, seats: list[str], key: Key) -> list[str]:
        """The seats for which its `when` holds, where that speaks of the seat."""
        if not scope.varies_by_seat(self.when):
            return seats
        return [seat for seat in seats if scope.holds(self.when, (*key, "when"), apart=seat, seat=seat)]

    def script(self, scope: Scope, key: Key) -> Moves:
        if scope.varies_by_seat(self.when) or scope.holds(self.when, (*key, "when")):
            yield from self.moves(scope, key)

    async def run(self, key: Key, node: Node, subgraph: Subgraph | None = None) -> None:
        if leaving := node.state["leaving"]:
            node.change(leaving=None if leaving == node.place.step else leaving, entered=False)
            return
        if self.is_a_move and node.place.game and node.group is None and (side := winner(node)):
            node.change(**game_over(node, side))
            return
        await drive(self.script(node, key), partial(TrialTable(node, subgraph).carry_out, node.place))
        if self.when is True or node.update.keys() - {"entered"}:  # one that was skipped does not count
            node.change(steps_taken=node.state["steps_taken"] + 1)
        if node.state["steps_taken"] > MOST_STEPS:
            advice = "Check the loops' `until`, or split the work into several trials."
            raise StudyError(Mistake(f"A trial took over {MOST_STEPS:,} steps.", ("steps",), advice))

    def add_node(self, builder: Builder, study: CompiledStudy, key: Key, name: str) -> None:
        draws = agent_graph(study) if "ask" in self.seat_keys else None
        builder.add_node(name, make_node(study, dotted(key), partial(self.run, key), draws=draws))

    def add_edges(self, builder: Builder, study: CompiledStudy, key: Key, name: str, following: str) -> None:
        builder.add_edge(name, following)


def placed(steps: Sequence[Step] | Mapping[str, Step]) -> Iterable[tuple[int | str, Step]]:
    """Steps with their positions, or actions with their names."""
    return steps.items() if isinstance(steps, Mapping) else enumerate(steps)


def walk(steps: Sequence[Step] | Mapping[str, Step], key: Key = ("steps",)) -> Iterator[tuple[Key, Step]]:
    """Every step with its key, nested ones included, in the order written."""
    for index, step in placed(steps):
        yield (*key, index), step
        yield from walk(step.offered(), (*key, index, "actions"))
        yield from walk(step.inner(), (*key, index, "steps"))


def around(key: Key, steps: Mapping[Key, Step]) -> list[Key]:
    """The keys of the steps that hold this one, from the outermost."""
    return [key[:n] for n in range(2, len(key)) if key[:n] in steps]


def steering_in(steps: Mapping[Key, Step]) -> dict[str, set[str]]:
    """A step's place -> the names that the `when` of the blocks and loops around it read."""
    found: dict[str, set[str]] = {}
    for key, step in steps.items():
        for inner, _ in walk(step.inner(), (*key, "steps")):
            found.setdefault(dotted(inner), set()).update(names_used(step.when))
    return found


def add_steps(
    builder: Builder,
    study: CompiledStudy,
    steps: Sequence[Step],
    then: str,
    key: Key = ("steps",),
    start: int = 0,
) -> str:
    """Add the steps in a row that leads to the node `then`, and give the name of the first."""
    keys = [(*key, index) for index in range(start, start + len(steps))]
    names = [*map(_node_name, steps, keys), then]
    for step, own, name, following in zip(steps, keys, names, names[1:], strict=False):
        step.add_node(builder, study, own, name)
        step.add_edges(builder, study, own, name, following)
    return names[0]


def subgraph_of(study: CompiledStudy, steps: Sequence[Step], key: Key, name: str) -> tuple[Subgraph, Any]:
    """Some steps as a subgraph to run, and one to draw.

    It is replayed from the journal and needs no checkpoints, but LangGraph draws only one that takes them.
    """
    inner: Builder = StateGraph(WholeState)  # type: ignore[arg-type]
    inner.add_edge(START, add_steps(inner, study, steps, END, key))
    running = inner.compile(name=name, checkpointer=False).with_config(recursion_limit=MOST_NODES)
    return direct_entry(running), inner.compile(name=name)


def _node_name(step: Step, key: Key) -> str:
    number = ".".join(str(part + 1) for part in key if isinstance(part, int))
    tidy = " ".join(re.sub(r"[^\w,]", " ", step.title()).split()).replace(" ,", ",")
    return f"{number} {tidy[:40]}".strip()
