"""The `groups` step: draws groups of seats, and plays its steps in all of them at once, as a subgraph."""

from collections import Counter
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.spec import Name, OrTemplate, Spec, is_template
from aschlab.core.validation import validated
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.matching import draw_groups, draw_neighbors
from aschlab.graphs.moves import Moves, Split
from aschlab.graphs.node_functions import Builder, make_node
from aschlab.graphs.scope import Scope
from aschlab.graphs.spec import Seats
from aschlab.graphs.steps.base import Step, subgraph_of, walk

if TYPE_CHECKING:
    from aschlab.graphs.steps import AnyStep


class GroupsSpec(Spec):
    of: Seats | None = None
    """The seats to draw from."""
    each_of: Annotated[Any, OrTemplate(Annotated[list[Seats], Field(min_length=1)] | None)] = None
    """In place of `of`: a group is one seat of each of these kinds."""
    size: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=1)])] = 2
    count: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0)] | None)] = None
    """Default: as many as fit."""
    along: Annotated[Any, OrTemplate(Literal["topology"] | None)] = None
    """With `topology`, a group is a seat and some of its neighbors."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.of is None) == (self.each_of is None):
            raise ValueError("Give either `of` or `each_of`.")
        if self.each_of is not None and self.model_fields_set & {"size", "along"}:
            raise ValueError(
                "With `each_of`, a group has one seat of each kind. Leave out `size` and `along`."
            )
        return self


def _drawn_or_given(value: Any) -> Any:
    return value if isinstance(value, list) or is_template(value) else GroupsSpec.model_validate(value)


class GroupsStep(Step):
    groups: Annotated[
        Any, BeforeValidator(_drawn_or_given, json_schema_input_type=GroupsSpec | list[Any] | str)
    ]
    """How to draw the groups, or a list of them."""
    name: Name | None = Field(None, alias="as")
    """A name for the list of the group's seats."""
    steps: list["AnyStep"] = Field(min_length=1)

    is_a_move: ClassVar = True

    def title(self) -> str:
        return f"groups {self.name or getattr(self.groups, 'of', None) or ''}"

    def loop_name(self) -> str | None:
        return self.name

    def leaves(self) -> list[str]:
        return list(dict.fromkeys(name for _, step in walk(self.steps) for name in step.by_seat()))

    def add_node(self, builder: Builder, study: CompiledStudy, key: Key, name: str) -> None:
        running, drawn = subgraph_of(study, self.steps, (*key, "steps"), "group")
        builder.add_node(
            name, make_node(study, dotted(key), partial(self.run, key, subgraph=running), draws=drawn)
        )

    def moves(self, scope: Scope, key: Key) -> Moves:
        yield Split(self._draw(scope, (*key, "groups")), self.name, self.leaves())

    def _draw(self, scope: Scope, key: Key) -> list[list[str]]:
        written = self.groups.model_dump(exclude_unset=True) if isinstance(self.groups, Spec) else self.groups
        rng = scope.rng("groups")
        if isinstance(given := scope.render(written, key), list):
            return _disjoint(scope, given, key)
        spec = validated(GroupsSpec, given, key)
        if spec.each_of is not None:
            kinds = _disjoint(scope, spec.each_of, (*key, "each_of"), may_be_empty=True)
            if (spec.count or 0) > (fewest := min(map(len, kinds))):
                problem = f"{spec.count} groups need more than the {fewest} seats of the smallest kind."
                raise StudyError(Mistake(problem, (*key, "count")))
            shuffled = [rng.sample(seats, len(seats)) for seats in kinds]
            return list(map(list, zip(*shuffled, strict=False)))[: spec.count]
        seats = scope.still_in(scope.seats_in(spec.of, (*key, "of")))
        if spec.along:
            return draw_neighbors(seats, spec.size, scope.state["neighbors"], rng, spec.count)[: spec.count]
        if (spec.count or 0) * spec.size > len(seats):
            problem = f"{spec.count} groups of {spec.size} need more than the {len(seats)} seats."
            raise StudyError(Mistake(problem, (*key, "count")))
        return draw_groups(seats, spec.size, rng)[: spec.count]


def _disjoint(scope: Scope, written: list[Any], key: Key, may_be_empty: bool = False) -> list[list[str]]:
    """The seats of each entry. The entries are values by now, and are not rendered again."""
    groups = [scope.still_in(scope.seats_named(one, key)) for one in written]
    if twice := [seat for seat, count in Counter(chain(*groups)).items() if count > 1]:
        raise StudyError(Mistake(f"{twice[0]} is listed twice.", key, "A seat plays in one group at a time."))
    return [group for group in groups if group or may_be_empty]
