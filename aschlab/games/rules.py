"""What a game is made of. Each phase is a generator: it tells, it asks, and it names the next phase."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ClassVar, Self

from pydantic import field_validator

from aschlab.core.errors import suggest
from aschlab.core.spec import Spec
from aschlab.games.moves import Bot

END = "end"
"""What a phase returns when the game is over."""

Counts = dict[str, dict[str, list[int]]]
"""name -> role -> [numerator, denominator]"""


class State(SimpleNamespace):
    """A game in progress. Rules add attributes as they need, in plain data, so that it can be saved."""

    seats: list[str]
    names: dict[str, str]
    roles: dict[str, str]
    sides: dict[str, str]
    round: int
    """What agents summarize at a time. What is told in round 0 is the briefing, and is never summarized."""
    winner: str | None


def has_won(state: State, seat: str) -> bool:
    """Where all are on one side, the rules list the winners as `winning_seats`."""
    return (
        seat in state.winning_seats if hasattr(state, "winning_seats") else state.sides[seat] == state.winner
    )


@dataclass(frozen=True)
class Role:
    side: str
    goal: str = ""
    """Told to whoever is dealt the role."""
    strategy: str = ""
    """Where an agent with the profile module starts, and what learning revises."""


class Rules(Spec):
    """Subclass this for a game. Its fields are the options that a study sets under `game`.

    Each phase is a method `(self, state, rng)` that yields Tell or Ask and returns the next phase's name, or
    sets `state.winner` to a side and returns END.
    """

    roles_by_name: ClassVar[Mapping[str, Role]]
    """Every role that the game knows."""
    phases: ClassVar[Mapping[str, Sequence[str]]]
    """Each phase with those that may follow it. Play starts at the first."""
    bots: ClassVar[Mapping[str, Bot]] = {}
    """Players that cost no calls, beside `random`, which every game has."""
    saves: ClassVar[Sequence[str]] = ()
    """The names under which its asks `save` answers, for `per:` measures."""
    texts: ClassVar[Mapping[str, Any]] = {}
    """Wording that is installed with aschlab and not beside the study. A run folder keeps a copy of it."""

    counts_from: ClassVar[int] = 1
    """The number in the first player's name."""

    strategies: dict[str, str] = {}  # noqa: RUF012
    """Role -> the strategy that its agents start with, in place of the game's own."""

    @field_validator("strategies")
    @classmethod
    def _known_roles(cls, strategies: dict[str, str]) -> dict[str, str]:
        require_known(strategies, cls.roles_by_name, "role")
        return strategies

    @classmethod
    def with_texts(cls, texts: Mapping[str, Any]) -> type[Self]:
        """These rules with the `texts` that a run folder kept."""
        return cls

    def cast(self) -> list[str]:
        """The roles to deal, one for each seat."""
        raise NotImplementedError

    def deal(self, cast: list[str], rng: random.Random) -> list[str]:
        """The roles in the order of the seats."""
        return rng.sample(cast, len(cast))

    def rulebook(self) -> str:
        """The rules as the players are told them."""
        raise NotImplementedError

    def introduce(self, name: str, role: str) -> str:
        """What a player is told about itself."""
        card = self.roles_by_name[role]
        return f"You are {name}. Your secret role is {role}, on the {card.side} side. {card.goal}".strip()

    def panel(self, state: State, seat: str) -> str:
        """What stays in the sight of a person in this seat. It must hold only what the seat was told."""
        return self.introduce(state.names[seat], state.roles[seat])

    def conclude(self, state: State) -> str:
        """What everyone is told when the game is over."""
        roles = "; ".join(f"{state.names[seat]} was {role}" for seat, role in state.roles.items())
        result = f"The {state.winner} side wins" if state.winner else "Nobody wins"
        return f"The game is over. {result}. {roles}."

    def counts(self, state: State) -> Counts:
        """A finished game's rates, as counts that can be pooled over games."""
        return {}

    def tables(self, state: State) -> list[dict[str, Any]]:
        """A finished game for the report: each table has a `title`, `columns` and `rows`."""
        return []

    def details(self, state: State) -> dict[str, Any]:
        """Further keys of the game's record, for measures to read."""
        return {}


def require_known(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    choices = list(known)
    for name in names:
        if name not in choices:
            raise ValueError(f"There is no {kind} '{name}'. {suggest(name, choices)}")


def tally(marks: Iterable[tuple[str, bool]]) -> dict[str, list[int]]:
    """(role, did it happen) pairs as role -> [times that it did, chances]."""
    totals: dict[str, list[int]] = {}
    for role, happened in marks:
        total = totals.setdefault(role, [0, 0])
        total[0] += happened
        total[1] += 1
    return totals
