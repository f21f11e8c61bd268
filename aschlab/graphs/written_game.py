"""The `game` part of the study language, where it holds its own rules."""

from typing import Annotated, Any

from pydantic import Discriminator, Field, StrictInt, Tag, field_validator

from aschlab.agents.spec import MOST_SEATS
from aschlab.core.spec import Condition, Name, OrTemplate, Spec, Words
from aschlab.games.rules import END
from aschlab.graphs.game_spec import GameSpec, SeriesSpec
from aschlab.graphs.state import DEAL, LEARN
from aschlab.graphs.steps import AnyStep

MOST_ROUNDS = 10_000


class RoleSpec(Spec):
    count: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0, le=MOST_SEATS)])] = 1
    side: str | None = None
    """Default: the role's name."""
    goal: Words = ""
    """Told to whoever is dealt the role."""
    strategy: Words = ""
    """Where an agent with the profile module starts, and what learning revises."""
    knows: list[str] = Field(default_factory=list)
    """The roles or sides whose holders it is shown, as one list of names."""


class WrittenGame(SeriesSpec):
    """A game in YAML. Further keys set its `options`."""

    roles: dict[str, RoleSpec] = Field(default_factory=dict)
    """Dealt by lot. Without them, the study's own seats play."""
    rulebook: Words = ""
    """What everyone is told first."""
    options: dict[Name, Any] = Field(default_factory=dict)
    """Names with the values that they have at the start of each game."""
    phases: dict[str, Annotated[list[AnyStep], Field(min_length=1)]] = Field(min_length=1)
    """Each phase's steps. After the last phase, `round` goes up and the first begins again."""
    wins: dict[str, Condition] = Field(default_factory=dict)
    """Each side's condition, tried in order before each ask and at each phase's end."""
    rounds: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=1, le=MOST_ROUNDS)])] = 100
    """The most rounds. Then nobody has won."""
    score: Any = None
    """A template for each seat at the end. Default: 1 for the winning side, and 0 for the rest."""

    @field_validator("roles", mode="before")
    @classmethod
    def _may_be_bare(cls, roles: Any) -> Any:
        return (
            {name: {} if one is None else one for name, one in roles.items()}
            if isinstance(roles, dict)
            else roles
        )

    @field_validator("phases")
    @classmethod
    def _have_free_names(cls, phases: dict[str, Any]) -> dict[str, Any]:
        for name in phases:
            if name in (DEAL, LEARN, END, "measure", "probe", "set up") or {*name} & {*":|."}:
                raise ValueError(f"A phase cannot be named '{name}'. Choose another plain word.")
        return phases

    @property
    def sides(self) -> dict[str, str]:
        return {name: role.side or name for name, role in self.roles.items()}


def _kind_of(game: Any) -> str:
    has_rules = "rules" in game if isinstance(game, dict) else isinstance(game, GameSpec)
    return "<rules>" if has_rules else "<phases>"


AnyGame = Annotated[
    Annotated[GameSpec, Tag("<rules>")] | Annotated[WrittenGame, Tag("<phases>")], Discriminator(_kind_of)
]
