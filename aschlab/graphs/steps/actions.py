"""One entry of an ask's `actions`, and the subgraph that plays its steps for the seat that chose it."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar
from weakref import WeakKeyDictionary

from pydantic import Field

from aschlab.core.actions import ACTION
from aschlab.core.errors import Key, Mistake, suggest
from aschlab.core.spec import Name, OrTemplate, Words
from aschlab.core.templates import templates_in, uses
from aschlab.games.moves import Answers
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.moves import Moves, Record
from aschlab.graphs.scope import Scope
from aschlab.graphs.services import RunServices
from aschlab.graphs.split import Subgraph
from aschlab.graphs.state import Recorded
from aschlab.graphs.steps.base import Step, subgraph_of, walk

if TYPE_CHECKING:
    from aschlab.graphs.steps import AnyStep

_subgraphs: WeakKeyDictionary[CompiledStudy, dict[Key, Subgraph]] = WeakKeyDictionary()


class ActionSpec(Step):
    """Something that a seat can do. With `when`, it is on offer only while that holds."""

    description: Words = ""
    """What the seat is told of it."""
    fields: Annotated[Any, OrTemplate(dict[Name, Any])] = Field(default_factory=dict)
    """What the seat must give with it, written as an ask's `fields`."""
    steps: list["AnyStep"] = Field(default_factory=list)
    """What follows from it. They see `seat`, who acted, and `value`, the answer."""

    binds: ClassVar = {
        "when": ["seat"],
        "description": ["seat"],
        "fields": ["seat"],
        "steps": ["seat", "value"],
    }

    def title(self) -> str:
        return ACTION

    def moves(self, scope: Scope, key: Key) -> Moves:
        yield from ()  # its ask plays its steps

    def written_steps(self) -> Iterator[tuple[Key, Any]]:
        """The keys of its steps that see its `value`."""
        for key, step in walk(self.steps):
            if "actions" not in key:
                yield (
                    key,
                    step.model_dump(by_alias=True, exclude_unset=True, exclude={"steps", "actions", "keep"}),
                )

    def mistakes(self) -> Iterator[Mistake]:
        if not isinstance(self.fields, dict):
            return
        for name, written in self.fields.items():
            if name == ACTION:
                yield Mistake(f"`{ACTION}` holds the action's name.", ("fields", name), "Rename this field.")
            if isinstance(written, dict) and "heard" in written:
                advice = "Give the action a `tell` step."
                yield Mistake("An action is heard only through its steps.", ("fields", name, "heard"), advice)
        known = [ACTION, *self.fields]
        for key, written in self.written_steps():
            for place, text in templates_in(written, key):
                for name, part in sorted(uses(text, place).lookups):
                    if name == "value" and part not in known and not hasattr(dict, part):
                        yield Mistake(f"This action has no field '{part}'.", place, suggest(part, known))


def steps_of(study: CompiledStudy, actions: Mapping[str, ActionSpec], key: Key) -> Subgraph:
    """A function that plays the steps of whichever action its state names. `key` is that of the ask."""

    async def play(state: Any, services: RunServices) -> Any:
        name = state["loops"][-1]["actor"]["value"][ACTION]
        known, own = _subgraphs.setdefault(study, {}), (*key, "actions", name, "steps")
        if not actions[name].steps:
            return state
        if own not in known:
            known[own] = subgraph_of(study, actions[name].steps, own, ACTION)[0]
        return await known[own](state, services)

    return play


def lost_rows(scope: Scope, actions: Mapping[str, ActionSpec], answers: Answers) -> Moves:
    """Where an action was skipped, the rows that its steps would record are lost."""
    names = dict.fromkeys(name for _, step in walk(actions) for name in step.records())
    skipped = [seat for seat in answers.fallbacks if seat not in answers]
    places = [
        {"seat": seat, **scope.loop_names, **(scope.role_of(seat) if scope.place.game else {})}
        for seat in skipped
    ]
    yield Record(
        [Recorded(measure=name, columns=one, value=None, doubted=True) for name in names for one in places]
    )
